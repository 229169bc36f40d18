import pytest

from tests.tables.helpers import rows
from wantads import InputError


def test_a_column_can_be_chosen():
    source = [{"Title": "Mr", "Slogan": "Tents", "id": 1}]
    assert rows(source, columns={"title": "slogan"}) == [{"id": "1", "title": "Tents"}]
    with pytest.raises(InputError, match="no column 'motto'"):
        rows(source, columns={"title": "motto"})
