import pytest

from tests.servers import POSTS
from tests.web.console.conftest import fill, press
from wantads.web.console.playground import _split_at_targets


def test_the_playground_marks_the_text_and_says_why_not(console):
    tab = console("playground")
    fill(tab, text="I hate the gym. I need a new tent.", why_not="gym", viewer="finch")
    press(tab, "Show the ads")
    assert "tent" in tab.inner_text("mark.want")
    assert "gym" in tab.inner_text("mark.avoid")
    assert "ruled out" in tab.inner_text("#why-not")
    assert tab.locator(".columns h2").all_inner_texts() == ["Default", "BCCA", "PCA"]
    assert "Dutch oven" in console("playground?post=sunday-bread").inner_text(".columns")


def test_the_playground_shows_the_class_its_grounds_and_what_was_skimmed(console):
    tab = console("playground")
    filler = " ".join(f"The meeting in room {n} was moved to the afternoon." for n in range(80))
    fill(tab, text=f"{POSTS[2]['text']} {filler}")
    assert "of its 83 sentences were read" in press(tab, "Show the ads")
    assert "distress" in tab.inner_text(".classes")
    assert "died" in tab.inner_text(".grounds")


@pytest.mark.parametrize(
    ("text", "target"),
    [("我想买一顶帐篷去露营", "帐篷"), ("I am content with a tent.", "tent")],
)
def test_a_target_is_marked_with_or_without_gaps_between_words(text, target):
    pieces = _split_at_targets({"text": text, "targets": [{"text": target, "role": "want"}]})
    assert pieces.count((target, "want")) == 1
    assert "".join(piece for piece, _ in pieces) == text
