import re
import zipfile

from tests.web.console.conftest import fill, press


def test_an_experiment_runs_and_a_judge_marks_blind(server, console, tmp_path):
    tab = console("experiments")
    fill(tab, "#live", name="spring")
    assert "too early" in press(tab, "Start")
    assert "stopped" in press(tab, "Stop")
    fill(tab, "#blind", name="blind", pages="2")
    press(tab, "Create a study")
    fill(tab, judge="ann")
    press(tab, "Make their link")
    invitation = tab.inner_text("#invitation")
    tab.goto(invitation)
    while tab.locator("[name=welcome]").count():
        assert not re.search(
            "best|bcca|pca", tab.locator("form").inner_html().replace("best posts", "")
        )
        tab.locator("[name=welcome]").first.check()
        press(tab, "Next")
    assert server.get(invitation + "x").status == 404
    assert "Judges: 1." in console("study?name=blind").inner_text("main")
    with tab.expect_download() as download:
        tab.get_by_text("Download the judgments").click()
    assert "judged/pages.jsonl" in zipfile.ZipFile(download.value.path()).namelist()
