import pytest

import wantads
from tests.web.console.conftest import press


def test_an_upload_is_previewed_with_its_errors_and_then_imported(server, console, write):
    tab = console("upload")
    tab.set_input_files(
        "[name=file]", write("my ads.csv", "SKU;Headline;Link\nu1;Maps;a.example\nu2;Bad;ftp://x\n")
    )
    text = press(tab, "Preview")
    assert "line 3, column Link" in text
    assert "Maps" in text
    assert str(server.site.folder) not in text
    with pytest.raises(wantads.InputError):
        server.site.get("ads", "u1")
    assert "was imported" in press(tab, "Import, leaving out the rows with errors")
    assert server.site.get("ads", "u1")["url"] == "https://a.example"
    assert not list(server.site.folder.glob("uploads/*"))
