import pandas as pd
import polars as pl
import pytest

import wantads
from tests.conftest import EXAMPLES
from wantads import InputError, Page
from wantads.core.remedies import Remedy
from wantads.reading.sentence_network import WEIGHTS
from wantads.text.page import LONGEST_TEXT

FILLER = " ".join(f"Train number {n} leaves from the second platform." for n in range(150))


def read(text, **options):
    [reading] = wantads.read(Page(text), **options)
    return reading


def roles(reading):
    return {target.text: target.role for target in reading.targets}


def test_wants_likes_and_avoids():
    reading = read("I need a new tent. I love sushi. I cancelled my gym membership.")
    assert roles(reading) == {"tent": "want", "sushi": "like", "gym membership": "avoid"}
    assert [s.intent for s in reading.sentences] == [True, False, False]
    assert reading.sentences[1].sentiment == "positive"
    assert (reading.level, reading.sensitive) == ("intention", False)


@pytest.mark.parametrize(
    "text", ["I wanted a bike, so I bought one.", "My sister needs a car.", "I don't need a car."]
)
def test_a_past_or_borrowed_or_denied_want_is_none(text):
    assert "want" not in roles(read(text)).values()


def test_grief_is_sensitive_and_a_figure_of_speech_is_not():
    assert wantads.read(EXAMPLES / "posts/a-hard-week.txt")[0].sensitive
    assert not read("My laptop died last night. I need a new one with a better battery.").sensitive


def test_html_is_read_without_menus_and_comments():
    [reading] = wantads.read(EXAMPLES / "posts/summer-plans.html")
    text = " ".join(sentence.text for sentence in reading.sentences)
    assert "two-person tent" in text
    assert "guitar" not in text
    assert "Laptops" not in text
    assert text.count("Summer plans") == 1


def test_a_long_post_is_read_to_its_end():
    assert roles(read(f"{FILLER} I need a kayak."))["kayak"] == "want"
    ending = (EXAMPLES / "posts/a-hard-week.txt").read_text(encoding="utf-8")
    assert read(f"{FILLER} {ending}").sensitive
    assert not read(FILLER).sensitive


def test_a_text_reads_the_same_alone_and_in_any_batch():
    pages = [Page(text) for text in ("I want a kayak!", FILLER[:900], "Tea is great. " * 3, "")]
    alone = [wantads.read(page)[0] for page in pages]
    assert wantads.read(pages) == alone
    assert wantads.read(pages[::-1] * 20)[:4] == alone[::-1]


def test_an_unknown_language_is_not_read_and_counts_as_sensitive_until_allowed():
    text = "Ninatafuta baiskeli mpya kwa ajili ya kwenda kazini kila siku na mke wangu."
    reading = read(text)
    assert (reading.read, reading.sensitive, reading.targets) == (False, True, ())
    for note in (reading.note, reading.to_dict()["note"]):
        assert (note.remedies, note.facts) == ((Remedy.ALLOW_LANGUAGE,), {"language": "sw"})
    assert not read(text, allow_languages=["sw-KE"]).sensitive
    with pytest.raises(InputError, match=r"'german' is no(t a)? language code"):
        read(text, allow_languages=["german"])


@pytest.mark.parametrize(
    ("text", "wanted", "avoided"),
    [
        ("Ich brauche ein neues Zelt. Ich hasse Hotels.", "Zelt", "Hotels"),
        ("Je cherche une tente pour cet été. Je déteste les hôtels.", "tente", "hôtels"),
        ("我想买一顶帐篷。我再也不住酒店了。", "帐篷", "酒店"),
        ("新しいテントが欲しいです。ホテルはもう嫌です。", "テント", "ホテル"),
    ],
)
def test_wants_and_avoids_are_read_in_other_languages(text, wanted, avoided):
    reading = read(text)
    assert (roles(reading), reading.sensitive) == ({wanted: "want", avoided: "avoid"}, False)


def test_a_refusal_by_pronoun_rules_out_the_thing_before_it():
    text = "I've had a gym membership for three years. I'm done with it."
    assert roles(read(text)) == {"gym membership": "avoid"}
    assert "avoid" not in roles(read("I have a gym membership. I hate that he left.")).values()


def test_without_the_word_vectors_only_foreign_pages_wait(tmp_path, monkeypatch):
    monkeypatch.setenv("WANTADS_MULTILINGUAL", str(tmp_path))
    german, english = wantads.read(
        [Page("Ich suche ein Zelt für den Urlaub."), Page("I need a tent.")]
    )
    assert (german.read, german.sensitive, english.level) == (False, True, "intention")
    assert "model.safetensors" in german.note


@pytest.mark.parametrize("frame", [list, pd.DataFrame, pl.DataFrame])
def test_pages_come_as_dicts_or_frames(frame):
    readings = wantads.read(frame([{"id": 7, "text": "I need a tent."}, {"id": 8, "text": ""}]))
    assert [(r.id, r.level) for r in readings] == [("7", "intention"), ("8", "page")]


def test_a_lone_bad_page_raises_and_one_in_a_batch_is_reported():
    huge = Page("word " * (LONGEST_TEXT // 5 + 2), id="huge")
    with pytest.raises(InputError, match=r"huge has .* the limit is 200,000"):
        wantads.read(huge)
    bad, good = wantads.read([huge, Page("I need a tent.")])
    assert (bad.read, good.level) == (False, "intention")
    assert "limit" in bad.error


def test_the_network_is_within_its_size_limit():
    assert (WEIGHTS / "english/reader.onnx").stat().st_size <= 30_000_000


def test_an_empty_record_still_gets_its_result():
    assert len(wantads.read([{"text": None}, {"text": "Hello."}, {"text": ""}])) == 3
