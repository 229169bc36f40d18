"""The blogger paper's method and experiments, with its own example sentences."""

import bz2
import json
import re
import shutil

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import wantads
from tests.conftest import EXAMPLES, lines_of, run
from wantads import InputError, ModelError, Page
from wantads.evaluation import baselines
from wantads.evaluation.measures import bootstrap_mean, precision_recall_f
from wantads.matching.paper import term_expansion
from wantads.matching.paper.cascade import cascade
from wantads.matching.profiles import Profile, stated_profile
from wantads.reading.paper import svm_classifiers, weak_labels
from wantads.reading.paper.weak_labels import Labelled, Review
from wantads.tables.formats.encyclopedias import read_articles
from wantads.text.part_of_speech import noun_phrases
from wantads.text.tokenizer import TOKENIZER

LAPTOP = "I am looking for a new laptop"
DOCTOR = "We're going to the doctor right now"
NOKIA = "The Nokia N95 is a good cell phone for several reasons"
FACT = "The meeting was on the second floor."
THINGS = ["tent", "kayak", "sofa", "camera", "piano", "bike", "kettle", "lamp"]
SENTENCES = [
    {"text": form.format(thing), "intent": intent, "sentiment": sentiment}
    for thing in THINGS
    for form, intent, sentiment in (
        ("Gimme a {}", True, "neutral"),
        ("The {} is groovy", False, "positive"),
        ("The {} is bogus", False, "negative"),
        ("The {} stands there", False, "neutral"),
    )
]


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


def test_targets_are_noun_phrases():
    assert noun_phrases(NOKIA) == ["Nokia N95", "good cell phone", "several reasons"]
    assert noun_phrases("i need a used mountain bike and I love hiking") == [
        "used mountain bike",
        "hiking",
    ]


def test_the_cascade():
    def found(*sentences, profile="jazz"):
        level, targets = cascade(
            sentences, stated_profile(profile), svm_classifiers.shipped_classifiers()
        )
        return level, targets and targets[0][0]

    assert found(NOKIA, LAPTOP) == ("intention", "new laptop")
    assert found(FACT, NOKIA) == ("sentiment", "Nokia N95")
    assert found(FACT, "I hate this awful printer.") == ("profile", "jazz")
    assert found(FACT, profile="") == ("page", [])


def test_bcca_follows_the_want_where_pca_follows_the_page(matcher):
    story = "He said the hotel rooms were cold, and she told him the hotel breakfast was over."
    assert not svm_classifiers.shipped_classifiers().intention(story)
    page = Page(f"{story} {LAPTOP}.")
    first = {m: matcher.match(page, method=m)[0].ads[0] for m in ("bcca", "pca")}
    assert (first["bcca"].id, first["bcca"].target, first["pca"].id) == (
        "laptop",
        "new laptop",
        "hotel",
    )


def test_requests_need_a_verb_other_than_to_be_and_three_words():
    posts = ["Red vintage teapot. It is blue. Need one. I need a teapot.", "I need a teapot."]
    assert weak_labels.intention_sentences(posts, ["Tea is a drink."]) == [
        Labelled("I need a teapot.", True),
        Labelled("Tea is a drink.", False),
    ]


def test_a_review_sentence_takes_the_label_of_the_modifiers_it_shares():
    body = (
        "Photos are sharp. It starts slowly. It has a lens. Sharp but heavy. I like the sharp lens."
    )
    reviews = [Review("sharp lens", "heavy, focuses slowly", body)]

    def labels(reviews, **options):
        return [
            sentence.sentiment for sentence in weak_labels.sentiment_sentences(reviews, **options)
        ]

    assert labels(reviews) == ["positive", "negative", "neutral", "positive"]
    assert labels(reviews, whole_phrases=True) == [
        "neutral",
        "neutral",
        "neutral",
        "negative",
        "positive",
    ]
    assert labels([Review("", "noisy fan", "")] * 5 + [Review("", "", "So noisy.")]) == ["negative"]


@pytest.mark.parametrize("table", [[[30, 5], [70, 195]], [[2, 9], [98, 191]]])
def test_chi_square_and_log_likelihood_ratio_equal_scipys(table):
    (a, b), (c, d) = table
    one = np.ones(1)
    assert svm_classifiers.chi_square(a * one, b * one, a + c, b + d)[0] == pytest.approx(
        chi2_contingency(table, False)[0]
    )
    ratio = term_expansion.log_likelihood_ratio(
        a * one, (a + b) * one, (a + c) * one, a + b + c + d
    )
    assert ratio[0] == pytest.approx(chi2_contingency(table, False, "log-likelihood")[0])


def test_users_fit_their_own_classifiers(tmp_path):
    counts = wantads.fit_classifiers(SENTENCES, tmp_path / "svms", features=4)
    assert counts == {"intention": 32, "identification": 32, "classification": 16}
    assert "gimme" in list(svm_classifiers.load_classifiers(tmp_path / "svms").intention.unigrams)
    [reading] = wantads.read(
        Page("Gimme a yacht. The van is groovy."), method="bcca", classifiers=tmp_path / "svms"
    )
    assert [(s.intent, s.sentiment) for s in reading.sentences] == [
        (True, "neutral"),
        (False, "positive"),
    ]
    with pytest.raises(InputError, match="holds other files"):
        wantads.fit_classifiers(SENTENCES, tmp_path)
    with pytest.raises(ModelError, match="missing or damaged"):
        wantads.read(Page("Hi"), method="bcca", classifiers=tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"text": "I need tea", "intent": True}], "has only intentional ones"),
        (
            [{"text": "Good", "sentiment": "+"}, {"text": "Tea", "sentiment": "0"}],
            "only positive ones",
        ),
        ([{"text": "Tea"}], "no labelled sentences"),
    ],
)
def test_one_class_or_none_is_an_error(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        wantads.fit_classifiers(rows, tmp_path / "svms")


def test_from_raw_text_to_a_match_on_the_command_line(write, tmp_path):
    wanted = write(
        "wanted.csv", "text\n" + "\n".join(f"Somebody sell me a {thing}" for thing in THINGS)
    )
    articles = write(
        "wiki.txt", "".join(f" = {t} = \n The {t} is an old object . \n" for t in THINGS)
    )
    reviews = write(
        "reviews.csv", "pros,cons,review\nsturdy,heavy,It is sturdy. Too heavy. It came today."
    )
    out = [tmp_path / "intention.csv", tmp_path / "sentiment.jsonl"]
    [line] = lines_of(
        run("label", "intention", wanted, "--encyclopedia", articles, "--out", out[0], "--json")
    )
    assert line == {"written": 16, "intent": {"true": 8, "false": 8}}
    assert run("label", "sentiment", reviews, "--out", out[1]).returncode == 0
    assert run("fit-classifiers", *out, "--out", tmp_path / "svms").returncode == 0
    options = ["--method", "bcca", "--classifiers", tmp_path / "svms", "--json"]
    done = run(
        "match", "--ads", EXAMPLES / "ads.csv", "-", *options, stdin="Somebody sell me a guitar."
    )
    assert lines_of(done)[0]["ads"][0]["id"] == "guitar"


@pytest.mark.parametrize(
    ("name", "found"), [("wordnet", "couch"), ("encyclopedia", "seat"), ("cooccurrence", "cushion")]
)
def test_each_expansion_works_alone(write, name, found):
    matcher = wantads.Matcher(
        [{"id": word, "title": word} for word in ("couch", "seat", "cushion", "tea")]
    )
    sources = {
        "encyclopedia": write("articles.csv", "title,text\nSofa,A sofa is a long seat."),
        "corpus": write("posts.csv", "text\n" + "sofa cushion\n" * 6 + "green tea\n" * 20),
    }
    for expand, ids in (([name], [found]), ("none", [])):
        [matches] = matcher.match(
            Page("I am looking for a sofa."), method="bcca", expand=expand, **sources
        )
        assert [(ad.id, ad.target) for ad in matches.ads] == [(key, "sofa") for key in ids]


def test_a_wikipedia_dump_with_markup_and_redirects(write):
    text = "{{Infobox|a={{b}}}}A '''tent''' is a [[Shelter (x)|shelter]]."
    text += "[[File:a.png|A [[yak]]]]\n==History==\nRomans."
    dump = (
        f'<mediawiki xmlns="x"><page><title>Tent</title><ns>0</ns>'
        f"<revision><text>{text}</text></revision></page>"
        '<page><title>Bivvy</title><ns>0</ns><redirect title="Tent"/></page>'
        "<page><title>Chat</title><ns>1</ns>"
        "<revision><text>Some talk.</text></revision></page></mediawiki>"
    )
    found = term_expansion.leading_terms(
        read_articles(write("dump.xml.bz2", bz2.compress(dump.encode())))
    )
    assert [found.related_to(p) for p in ("cheap tents", "bivvy", "chat")] == [
        ["shelter"],
        ["shelter"],
        [],
    ]


def test_measures():
    assert precision_recall_f(
        [True, True, False, True], [True, False, True, False]
    ) == pytest.approx((1 / 2, 1 / 3, 0.4))
    value, low, high = bootstrap_mean(np.array([1.0] * 120 + [0.0] * 280 + [np.nan]))
    margin = 1.96 * np.sqrt(0.3 * 0.7 / 400)
    assert (value, low, high) == pytest.approx((0.3, 0.3 - margin, 0.3 + margin), abs=0.006)


def test_the_bm25_baseline_equals_its_formula(matcher):
    inventory, query = matcher.engine.inventory, "free coffee, free tea and a folding tent"
    ads = [TOKENIZER.terms(ad.text) for ad in inventory.base.ads]
    lengths, scores = np.array(list(map(len, ads))), np.zeros(len(ads))
    for term in TOKENIZER.terms(query):
        counts = np.array([ad.count(term) for ad in ads])
        idf = np.log(1 + (len(ads) - (counts > 0).sum() + 0.5) / ((counts > 0).sum() + 0.5))
        scores += idf * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    assert baselines.bm25([query], inventory, 4)[0].tolist() == np.argsort(-scores)[:4].tolist()


def test_evaluate_reading(tmp_path):
    report = wantads.evaluate_reading(SENTENCES, train=SENTENCES[:16], features=3)
    f = {(row["method"], row["class"]): row["f"] for row in report.rows}
    assert (
        f["chi-square, your training set", "intentional"]
        == f["unigram, cross-validated", "positive"]
        == 1
    )
    assert {("neural reader", "subjective"), ("shipped SVMs", "negative")} <= set(f)
    report.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<svg") == 2


def test_evaluate_matching(write, tmp_path):
    grief = (EXAMPLES / "posts/a-hard-week.txt").read_text(encoding="utf-8")
    pages = [
        {
            "text": (EXAMPLES / "posts/done-with-the-gym.md").read_text(encoding="utf-8"),
            "kind": "<b>$x$",
            "good": ["cycling"],
            "bad": ["gym"],
        },
        {"text": f"{LAPTOP}.", "kind": "intention", "good": ["laptop"]},
        {"text": grief, "kind": "sensitive"},
    ]
    write("pages.jsonl", "\n".join(map(json.dumps, pages)))
    write("ad-topics.json", '{"bike": "cycling"}')
    shutil.copy(EXAMPLES / "ads.csv", tmp_path)
    rows = lines_of(
        run("evaluate", "matching", tmp_path, "--top", 1, "--json", "--html", tmp_path / "r.html")
    )
    cell = {(row.get("pages", row.get("expansion")), row["method"]): row for row in rows}
    assert (cell["all", "best"]["welcome"], cell["all", "best"]["ruled_out"]) == (1, 0)
    assert (cell["all", "bm25"]["welcome"], cell["all", "bm25"]["ruled_out"]) == (0.5, 1)
    assert [cell["sensitive", m]["any_ad"] for m in ("best", "bcca", "bm25")] == [0, 0, 1]
    assert {("none", "bcca"), ("wordnet", "pca"), ("cooccurrence", "pca")} <= set(cell)
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$x$" in html
    assert not re.search(r'<b>|<script|src=|href="(?!#)', html)


def test_a_profile_adds_up_and_drops_what_is_avoided():
    profile = Profile.of([("Tea", 1), ("golf", 9), ("jazz", 1), ("tea ", 3)], avoids=["Golf"])
    assert profile.interests == (("Tea", 1), ("jazz", 0.25))
