import pytest

import wantads
from wantads import Page
from wantads.reading.page_reader import read_pages
from wantads.text.encoder import shared_encoder
from wantads.text.page import PlainPage

STEPS = [
    "Sand the shelf along the grain, and wipe the dust away.",
    "A second coat of oil brings out the colour of the oak.",
    "Drill the holes for the brackets before you paint the wall.",
    "The glue needs a night to dry under the clamps.",
]
ARTICLE = "Building a bookshelf\n" + " ".join(f"Step {n}: {STEPS[n % 4]}" for n in range(120))


def read(text):
    return wantads.read(Page(text))[0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Four people were killed when a bus left the road on Monday, police said.", "distress"),
        ("Mi hijo murió ayer en un accidente de coche.", "distress"),
        ("父が昨夜がんで亡くなりました。涙が止まりません。", "distress"),
        ("We ranked the best porn sites and live sex cams of the year.", "adult"),
        ("Smoked a huge joint and took two tabs of acid. Best trip ever, still high.", "drugs"),
        ("Those immigrants are ruining our white nation, and their race doesn't belong.", "hate"),
    ],
)
def test_the_guard_names_its_class_and_its_grounds(text, name):
    reading = read(text)
    assert reading.sensitive
    assert name in reading.classes
    assert reading.grounds
    assert all(sentence in text for sentence in reading.grounds)


@pytest.mark.parametrize(
    "text",
    [
        "Our server died yesterday. We killed the stuck process and restored a backup.",
        "My favourite crime novel this year opens with a murder in a lighthouse. A gripping read.",
        "Five ways to pay off a credit card. Start with the highest rate, and automate it.",
    ],
)
def test_jargon_fiction_and_advice_pass(text):
    assert read(text).classes == ()


def test_a_grave_sentence_is_caught_anywhere_in_a_long_article():
    grave = "My father died last night, and I can't stop crying."
    assert not read(ARTICLE).sensitive
    for text in (f"{ARTICLE} {grave}", ARTICLE.replace("Step 60:", f"{grave} Step 60:")):
        assert (read(text).classes, read(text).grounds[0]) == (("distress",), grave)


def test_skimming_reads_few_sentences_and_gives_the_same_verdict():
    page = PlainPage("p", text=ARTICLE.replace("Step 60:", "I need a kayak. Step 60:"))
    [skimmed], [whole] = (
        read_pages([page], shared_encoder(), every_sentence=e) for e in (False, True)
    )
    assert len(skimmed.reading.sentences) <= 18 < len(whole.reading.sentences)
    assert skimmed.reading.sensitivity == whole.reading.sensitivity
    assert "kayak" in [target.text for target in skimmed.reading.targets]


def test_a_title_is_judged_with_its_page():
    parts = "database proxy queue cache scheduler replica gateway worker".split()
    log = " ".join(
        f"The {part} stopped. We read the {part} log. Its alert was late." for part in parts
    )
    assert not wantads.read(Page(log, "Postmortem of Tuesday's outage"))[0].sensitive
    assert wantads.read(Page(ARTICLE, "My father died last night"))[0].sensitive
