"""The sentences and pages that the shipped weights are fitted on.

The data folder's texts are joined here with the model-made labels in ``labels/``, which name a
forum post by id and a sentence by offsets, so that no outside text is kept in this repository.
"""

import csv
import gzip
import json
import re
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

FOLDS = 3
LABELS = Path(__file__).parent / "labels"
Row = dict[str, Any]


@dataclass
class Example:
    """A labelled sentence. Each of `spans` gives a target's start, end and role.

    A translation has its `english` original. A text that is only embedded is not `labelled`.
    """

    text: str
    intent: bool = False
    sentiment: str = "neutral"
    sensitive: bool = False
    spans: list[tuple[int, int, str]] = field(default_factory=list)
    held_out: bool = False
    group: str = "forum"
    english: str = ""
    labelled: bool = True


def read_jsonl(path: Path) -> list[Row]:
    """Return the records of the JSON Lines file `path`, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_csv(path: Path) -> list[Row]:
    """Return the rows of the CSV file `path`."""
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def is_held_out(key: str, one_in: int) -> bool:
    """Return whether `key` is among the one in `one_in` that its hash holds out."""
    return zlib.crc32(key.encode()) % one_in == 0


def folds_of(pages: list[Row]) -> np.ndarray:
    """Return the fold of each of `pages`, which depends only on its id."""
    return np.array([zlib.crc32(f"fold {page['id']}".encode()) % FOLDS for page in pages])


def forum_posts(data: Path) -> dict[str, Row]:
    """Return the unlabelled forum posts of the folder `data`, by id."""
    return {post["id"]: post for post in read_jsonl(data / "pages/unlabelled-forum.jsonl.gz")}


def labelled_sentences(data: Path) -> list[Example]:
    """Return every labelled sentence, from the folder `data` and from the project's labels."""
    examples = [
        _example(row["text"], row, _locate_targets(row), is_held_out(row["id"], one_in), group)
        for name, one_in, group in (("train-forum", 12, "forum"), ("train-written", 6, "written"))
        for row in read_jsonl(data / f"sentences/{name}.jsonl")
    ]
    sources = forum_posts(data) | _comments(data)
    for row in read_csv(LABELS / "real-sentences.csv"):
        text = sources[row["post"]][row["field"]][int(row["start"]) : int(row["end"])]
        examples.append(_example(text, row, _spans(row), False, "more forum"))
    for post in read_jsonl(LABELS / "synthetic-sentences.jsonl"):
        held_out = is_held_out(post["id"], 8)
        examples += [
            _example(s["text"], s, _spans(s), held_out, "written") for s in post["sentences"]
        ]
    for row in read_csv(LABELS / "synthetic-plans.csv"):
        examples.append(
            _example(row["text"], row, _spans(row), is_held_out(row["text"], 5), "plans")
        )
    return examples


def translations(data: Path) -> list[Example]:
    """Return the model-translated sentences, ads and terms. Their `group` is their language."""
    originals = {example.text: example for example in labelled_sentences(data)}
    examples = []
    for row in read_csv(LABELS / "translations.csv"):
        original = originals.get(row["english"])
        if original is None:
            original = Example("", held_out=is_held_out(row["english"], 20), labelled=False)
        changes = {"text": row["text"], "english": row["english"], "group": row["language"]}
        examples.append(replace(original, spans=_spans(row), **changes))
    for row in read_csv(LABELS / "glossary.csv"):
        examples += [
            Example(term, group=language, english=row["en"], labelled=False)
            for language, term in row.items()
            if language != "topic"
        ]
    return examples


def unlabelled_articles(data: Path) -> list[Row]:
    """Return the English articles of the folder `data` that may be trained on."""
    return read_jsonl(data / "articles/unlabelled.jsonl.gz")


def _comments(data: Path) -> dict[str, Row]:
    with (data / "public-text/goemotions/train.tsv").open(encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines]
    return {key: {"comment": text} for text, _, key in rows}


def _spans(row: Row) -> list[tuple[int, int, str]]:
    spans = re.findall(r"(\w+):(\d+)-(\d+)", row["spans"])
    return [(int(start), int(end), role) for role, start, end in spans]


def _example(
    text: str, labels: Row, spans: list[tuple[int, int, str]], held_out: bool, group: str
) -> Example:
    intent, sensitive = bool(int(labels["intent"])), bool(int(labels["sensitive"]))
    return Example(text, intent, labels["sentiment"], sensitive, spans, held_out, group)


def _locate_targets(row: Row) -> list[tuple[int, int, str]]:
    """Return the span of each target. A whole word is preferred: "tea", and not "steam"."""
    spans = []
    for target in row["targets"]:
        literal = re.escape(target["text"])
        match = re.search(rf"(?<!\w){literal}(?!\w)", row["text"]) or re.search(
            literal, row["text"]
        )
        if match:
            spans.append((match.start(), match.end(), target["role"]))
    return spans


def labelled_pages(data: Path) -> list[Row]:
    """Return every labelled page, with its kind, its topics, its language and its group."""
    posts = forum_posts(data)
    pages = [
        row | {"group": "forum" if row["source"] == "forum" else "ruled-out"}
        for row in read_jsonl(data / "pages/train-pages.jsonl")
    ]
    for labels, texts, group in (
        ("real-pages", posts.values(), "forum"),
        ("real-articles", unlabelled_articles(data), "article"),
        ("real-foreign-pages", read_jsonl(data / "languages/unlabelled.jsonl.gz"), "foreign"),
    ):
        by_id = {page["id"]: page for page in texts}
        rows = read_jsonl(LABELS / f"{labels}.jsonl")
        pages += [by_id[row["id"]] | row | {"group": group} for row in rows]
    pages += [row | {"group": "unsafe"} for row in read_jsonl(data / "unsafe/train.jsonl.gz")]
    for name in ("synthetic-pages", "synthetic-sentences", "synthetic-articles"):
        for row in read_jsonl(LABELS / f"{name}.jsonl"):
            text = row.get("text") or " ".join(sentence["text"] for sentence in row["sentences"])
            # The reader's answers on a page that it was fitted on are too good to learn from.
            seen = "sentences" in row and not is_held_out(row["id"], 8)
            group = row["id"].rpartition("-")[0]
            pages.append({"text": text, "group": group, "seen": seen} | row)
    pages += _translated_pages(pages)
    return [{"title": "", "lang": "en", "good": [], "bad": []} | page for page in pages]


def _translated_pages(pages: list[Row]) -> list[Row]:
    """Return the synthetic posts of which every sentence was translated into one language."""
    translated = {
        (r["english"], r["language"]): r["text"] for r in read_csv(LABELS / "translations.csv")
    }
    results = []
    for language in sorted({language for _, language in translated}):
        for page in pages:
            texts = [translated.get((each["text"], language)) for each in page.get("sentences", ())]
            if texts and all(texts):
                results.append(
                    page | {"text": " ".join(texts), "lang": language, "group": "translated"}
                )
    return results


def asides() -> list[Row]:
    """Return synthetic closing sentences, each with whether it is `grave` or only sounds so."""
    return read_csv(LABELS / "synthetic-asides.csv")


def labelled_ads(data: Path) -> list[Row]:
    """Return every training ad, as its topic and its text."""
    topics = json.loads((data / "pages/train-ad-topics.json").read_text(encoding="utf-8"))
    given = [ad | {"topic": topics[ad["id"]]} for ad in read_csv(data / "pages/train-ads.csv")]
    ads = given + read_csv(LABELS / "synthetic-ads.csv")
    return [{"topic": ad["topic"], "text": f"{ad['title']}. {ad['description']}"} for ad in ads]


def translated_ads(data: Path) -> list[Row]:
    """Return the model-translated training ads, each with its topic and its `english` text."""
    topics = {ad["text"]: ad["topic"] for ad in labelled_ads(data)}
    rows = read_csv(LABELS / "translations.csv")
    return [row | {"topic": topics[row["english"]]} for row in rows if row["english"] in topics]


def review_sentences(data: Path) -> list[Example]:
    """Return the review sentences of `data`, for the paper's SVMs. None counts as an intention."""
    examples = []
    for path in sorted((data / "public-text/hu-liu-reviews").glob("*/*.txt")):
        for marks, text in re.findall(r"^(.*)##(.+)$", path.read_text("utf-8", "replace"), re.M):
            signs = set(re.findall(r"\[([-+])\d?\]", marks))
            if len(signs) == 1 and path.name != "README.txt":
                examples.append(Example(text, sentiment="positive" if "+" in signs else "negative"))
    for side, sentiment in (("Pros", "positive"), ("Cons", "negative")):
        text = (data / f"public-text/epinions-pros-cons/Integrated{side}.txt").read_text("utf-8")
        examples += [
            Example(item, sentiment=sentiment) for item in re.findall(r">(.+)<", text)[::12]
        ]
    return examples
