import pytest

import wantads
from tests.reading.paper.example_sentences import DOCTOR, LAPTOP, NOKIA
from wantads import InputError, Page
from wantads.core.remedies import Remedy


@pytest.mark.parametrize("method", ["best", "bcca"])
def test_the_papers_examples(method):
    laptop, doctor, nokia = wantads.read([Page(LAPTOP), Page(DOCTOR), Page(NOKIA)], method=method)
    for reading, level, thing in (
        (laptop, "intention", "laptop"),
        (doctor, "intention", "doctor"),
        (nokia, "sentiment", "Nokia N95"),
    ):
        assert reading.level == level
        assert any(thing in target.text for target in reading.targets)


def test_an_unknown_reader_and_misplaced_classifiers_are_refused(tmp_path):
    with pytest.raises(InputError, match="Choose best or bcca"):
        wantads.read(Page(LAPTOP), method="pca")
    with pytest.raises(InputError) as caught:
        wantads.read(Page(LAPTOP), classifiers=tmp_path)
    assert caught.value.message.remedies == (Remedy.CHOOSE_METHOD,)
