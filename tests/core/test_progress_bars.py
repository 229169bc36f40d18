import os
import select
import subprocess
import sys

import pytest

SCRIPT = """
import time
from wantads.core.parallel import progress
with progress("Quick", 1) as advance:
    advance(1)
with progress("Outer [/b]", 2) as outer:
    with progress("Inner", None) as inner:
        time.sleep(1.05)
        outer(1)
        inner(1234)
        time.sleep(0.5)
        print("result")
"""
COMMAND = [sys.executable, "-c", SCRIPT]


def test_bars_nest_on_a_terminal_after_a_second_and_are_erased():
    terminal, end = pytest.importorskip("pty").openpty()
    done = subprocess.run(
        COMMAND, stdout=subprocess.PIPE, stderr=end, env=os.environ | {"TERM": "xterm"}, check=True
    )
    chunks = []
    while select.select([terminal], [], [], 0.2)[0]:  # one read gives at most 4 KB
        chunks.append(os.read(terminal, 4096))
    drawn = b"".join(chunks).decode()
    os.close(end)
    os.close(terminal)
    assert done.stdout == b"result\n"
    assert all(text in drawn for text in ("Outer [/b]", "1/2", "Inner", "1,234"))
    assert "Quick" not in drawn
    assert "Outer" not in drawn.rpartition("\x1b[2K")[2]


def test_nothing_is_drawn_without_a_terminal():
    assert subprocess.run(COMMAND, capture_output=True, check=True).stderr == b""
