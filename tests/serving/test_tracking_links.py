import pytest
from hypothesis import given, strategies as st

from tests.auction.samples import PAYLOAD
from wantads.core.errors import NotFoundError
from wantads.serving.tracking_links import LinkCipher


@given(st.integers(0, 1000), st.permutations("Aa0"), st.text())
def test_a_changed_link_is_refused(place, letters, other):
    links = LinkCipher("ab" * 32)
    token = links.seal(PAYLOAD)
    assert links.open(token)[1] == PAYLOAD
    place %= len(token) - 1  # the last letter has bits to spare
    letter = next(each for each in letters if each != token[place])
    for forged in (token[:place] + letter + token[place + 1 :], token[:place], other):
        with pytest.raises(NotFoundError):
            links.open(forged)
    with pytest.raises(NotFoundError):
        LinkCipher("cd" * 32).open(token)
