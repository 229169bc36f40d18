"""Prints results as JSON Lines or as plain columns."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

from rich.cells import cell_len

# A title or an id could otherwise send commands to the terminal, or reverse the line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(row: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(row) + "\n")


def show(row: dict[str, Any], text: str, as_json: bool) -> None:
    if as_json:
        print_json(row)
    else:
        say(text)


def say(text: str = "") -> None:
    sys.stdout.write(_CONTROL.sub(" ", text) + "\n")


def say_wrapped(text: str, indent: int) -> None:
    width = max(shutil.get_terminal_size((100, 0)).columns, indent + 30)
    say(textwrap.fill(text, width, initial_indent=" " * indent, subsequent_indent=" " * indent))


def warn(text: str) -> None:
    sys.stdout.flush()
    sys.stderr.write(_CONTROL.sub(" ", text) + "\n")


def columns(rows: Iterable[Iterable[object]], indent: int = 0) -> list[str]:
    """One line a row, with the columns aligned."""
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return [
        " " * indent
        + "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]


def say_table(rows: Iterable[Iterable[object]], indent: int = 0) -> None:
    for line in columns(rows, indent):
        say(line)
