import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import EXAMPLES, lines_of, run

ADS = EXAMPLES / "ads.csv"
POST = EXAMPLES / "posts/summer-plans.html"


def test_read_from_standard_input():
    [line] = lines_of(run("read", "-", "--json", stdin="I need a tent."))
    assert (line["id"], line["level"], line["sensitive"]) == ("-", "intention", False)
    assert [(t["text"], t["role"]) for t in line["sentences"][0]["targets"]] == [("tent", "want")]


def test_a_warm_match_opens_no_connection_and_turns_telemetry_off(matcher):
    script = (
        "import os, sys\n"
        "def refuse(event, arguments):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'): os._exit(9)\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'\n"
        "sys.addaudithook(refuse)\n"
        "import wantads\n"
        "print(wantads.match(*sys.argv[1:])[0].ads[0].id)"
    )
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", script, ADS, POST]
    assert subprocess.check_output(command, env=environment, text=True) == "tent\n"


def test_a_failed_download_says_how_to_use_a_folder(tmp_path):
    empty = {name: str(tmp_path) for name in ("HF_HUB_CACHE", "WANTADS_CACHE")}
    done = run("match", "--ads", ADS, POST, env=os.environ | empty | {"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 2
    assert "--encoder or WANTADS_ENCODER" in done.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.txt", None, "does not exist"),
        ("photo.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary file"),
        ("long.txt", b"word " * 50_000, "the limit is 200,000"),
        ("bomb.html.gz", gzip.compress(b" " * 11_000_000), "limit of 10 MB"),
        ("posts.csv", b"id,words\n1,hello\n", "no text column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_page_gives_one_message(write, name, content, message):
    done = run("match", "--ads", ADS, write(name, content) if content else Path(name), "--json")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert name in done.stderr
    assert message in done.stderr


def test_a_table_without_titles(write):
    done = run("match", "--ads", write("ads.csv", "id,slogan\n1,Tents\n"), POST)
    assert done.returncode == 2
    assert "no title column. Its columns are: id, slogan" in done.stderr


def test_one_bad_page_in_a_batch_loses_no_other(write):
    pages = write(
        "pages.jsonl", '{"id": "a", "text": "I need a tent."}\n{broken\n{"id": "c", "text": ""}\n'
    )
    done = run("match", "--ads", ADS, pages, "--json", "--top", 1)
    assert [[ad["id"] for ad in line["ads"]] for line in lines_of(done)] == [["tent"], [], []]
    assert done.returncode == 2
    assert "line 2 is not valid JSON" in done.stderr


def test_a_title_cannot_drive_the_terminal(write):
    ads = write("ads.jsonl", '{"title": "[red]Camping tents\\u001b[2J"}')
    assert "[red]Camping tents [2J" in run("match", "--ads", ads, POST).stdout


def test_read_and_match_print_the_classes():
    grief = "My father died of cancer last night. I can't stop crying. The funeral is soon."
    for command in (["read"], ["match", "--ads", EXAMPLES / "ads.csv"]):
        assert "sensitive: distress)" in run(*command, "-", stdin=grief).stdout
