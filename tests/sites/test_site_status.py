from wantads.core.remedies import Remedy


def test_next_steps_are_worded_for_python_and_keep_their_remedies(site):
    site.import_("ads", [{"id": "a", "title": "Tea", "campaign": "c"}])
    steps = site.status().to_dict()["next_steps"]
    assert [step.remedies[0] for step in steps] == [
        Remedy.IMPORT_TABLE,
        Remedy.TRAIN,
        Remedy.IMPORT_TABLE,
    ]
    assert steps[0] == 'The site has no posts. Add posts with site.import_("posts", FILE).'
    assert "unknown campaign 'c'" in steps[2]
