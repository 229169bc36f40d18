"""The error for a table with rows that can't be used. Importing it needs no Polars."""

from collections.abc import Iterable
from typing import NamedTuple

from wantads.core.errors import InputError


class RowProblem(NamedTuple):
    """What is wrong with one row.

    Attributes:
        line: The row's line or number in its source, from 1.
        column: The source's name for the column, or None if the whole row is at fault.
        cause: What is wrong, such as "is empty".
    """

    line: int
    column: str | None
    cause: str


class BadRowsError(InputError):
    """A table has bad rows.

    Args:
        message: The description of the first few problems, as a `Message` if remedies apply.
        problems: Every problem, in the order of the rows. It is kept as the list `problems`.
    """

    kind = "bad_rows"

    def __init__(self, message: str, problems: Iterable[RowProblem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)
