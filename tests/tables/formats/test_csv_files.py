import pytest

from tests.tables.helpers import rows
from wantads import InputError


def test_an_open_quote_swallows_no_rows(write):
    with pytest.raises(InputError, match="line 3: a quoted cell is not closed"):
        rows(write("ads.csv", 'id,title\n1,Tea\n2,"Tents\n3,Boots\n'))


def test_a_file_that_was_cut_off_is_refused(write):
    assert len(rows(write("short.csv", "id,title,url\n1,Tea\n"))) == 1
    with pytest.raises(InputError, match="line 2 stops short"):
        rows(write("cut.csv", "id,title,url\n1,Te"))


def test_a_code_page_is_guessed_or_stated(write):
    assert (
        rows(write("a.csv", "title\nTent £20 – Men’s\n", "cp1252"))[0]["title"]
        == "Tent £20 – Men’s"
    )
    assert rows(write("b.csv", "title\nGröße\n", "cp850"), encoding="cp850")[0]["title"] == "Größe"
