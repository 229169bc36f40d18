import os
import re

from tests.conftest import EXAMPLES, lines_of, run

ADS = EXAMPLES / "ads.csv"


def test_a_site_from_import_to_backup(tmp_path):
    site = ["--site", tmp_path / "site"]
    assert "dry run" in run("import", "ads", ADS, *site, "--dry-run").stdout
    assert not site[1].exists()
    [counts] = lines_of(run("import", "ads", ADS, *site, "--json"))
    assert [counts[key] for key in ("read", "added", "updated", "unchanged", "rejected")] == [
        13,
        13,
        0,
        0,
        0,
    ]
    assert run("import", "posts", EXAMPLES / "posts", *site).returncode == 0
    assert run("backup", tmp_path / "copy", *site).returncode == 0
    copy = {"env": os.environ | {"WANTADS_SITE": str(tmp_path / "copy")}}
    assert re.search(r"sensitive posts +1", run("status", **copy).stdout)
    assert "Fellside two-person tent" in run("match", "--post", "summer-plans", **copy).stdout
    assert lines_of(run("export", "posts", tmp_path / "posts.xlsx", "--json", **copy)) == [
        {"written": 4}
    ]


def test_import_takes_an_encoder(tmp_path):
    done = run(
        "import", "ads", ADS, "--site", tmp_path / "site", "--encoder", tmp_path, "--dry-run"
    )
    assert done.returncode == 0
