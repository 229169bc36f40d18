"""The sentences and pages that the shipped weights are fitted on.

The data folder's texts are joined here with the model-made labels in ``labels/``, which name a
forum post by id and a sentence by offsets, so that no outside text is kept in this repository.
"""

import csv
import gzip
import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

FOLDS = 3
LABELS = Path(__file__).parent / "labels"
Row = dict[str, Any]


@dataclass
class Example:
    """A labelled sentence. Each of `spans` gives a target's start, end and role."""

    text: str
    intent: bool = False
    sentiment: str = "neutral"
    sensitive: bool = False
    spans: list[tuple[int, int, str]] = field(default_factory=list)
    held_out: bool = False
    group: str = "forum"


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
    """Return every labelled page, with its kind, its topics and the group that it belongs to."""
    posts = forum_posts(data)
    pages = [
        row | {"group": "forum" if row["source"] == "forum" else "ruled-out"}
        for row in read_jsonl(data / "pages/train-pages.jsonl")
    ]
    for row in read_jsonl(LABELS / "real-pages.jsonl"):
        pages.append(posts[row["id"]] | row | {"group": "forum"})
    for name in ("synthetic-pages", "synthetic-sentences"):
        for row in read_jsonl(LABELS / f"{name}.jsonl"):
            text = row.get("text") or " ".join(sentence["text"] for sentence in row["sentences"])
            # The reader's answers on a page that it was fitted on are too good to learn from.
            seen = "sentences" in row and not is_held_out(row["id"], 8)
            group = row["id"].rpartition("-")[0]
            pages.append({"title": "", "text": text, "group": group, "seen": seen} | row)
    return pages


def labelled_ads(data: Path) -> list[Row]:
    """Return every training ad, with its topic."""
    topics = json.loads((data / "pages/train-ad-topics.json").read_text(encoding="utf-8"))
    given = [ad | {"topic": topics[ad["id"]]} for ad in read_csv(data / "pages/train-ads.csv")]
    return given + read_csv(LABELS / "synthetic-ads.csv")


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
