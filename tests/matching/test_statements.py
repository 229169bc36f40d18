from wantads.matching.statements import WORDINGS
from wantads.text.languages import ENGLISH, MULTILINGUAL


def test_every_language_that_is_read_has_wordings():
    assert set(WORDINGS) == {ENGLISH, *MULTILINGUAL}
