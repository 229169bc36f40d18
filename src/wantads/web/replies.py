"""JSON replies, and the one shape of an error."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from wantads.core.errors import InputError, NotFoundError, WantadsError
from wantads.serving.decision_messages import describe_invalid_field

NO_STORE = {"Cache-Control": "no-store"}
ANY_ORIGIN = NO_STORE | {"Access-Control-Allow-Origin": "*"}


@dataclass(frozen=True)
class Problem:
    error: str
    field: str | None = None


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is at fault, as the message says."},
    503: {"model": Problem, "description": "The store can't be used just now. Try again."},
}
_FLAGS = {
    "Set --date-order dmy or --date-order mdy": "Write it like 2026-03-31, or choose the order",
    "set --decimal point or --decimal comma": "write it like 1200.50",
    "Pass the shop's address with --base-url": "Give the shop's address",
    r", or (pass --rejects|choose it with --column) [^.]*": "",
    r" If it isn't, set --encoding\.": " If it isn't, save it as UTF-8.",
}
EXPECTED = (HTTPException, RequestValidationError, ValidationError, WantadsError)


def json_reply(
    content: object, status: int = 200, headers: Mapping[str, str] = NO_STORE
) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def download(content: bytes, name: str, kind: str) -> Response:
    return Response(
        content, 200, NO_STORE | {"Content-Disposition": f'attachment; filename="{name}"'}, kind
    )


def without_flags(message: str) -> str:
    """The importer's advice names options of the command line, which are of no use here."""
    for flag, words in _FLAGS.items():
        message = re.sub(flag, words, message)
    return message


def status_and_problem(error: Exception) -> tuple[int, Problem]:
    if isinstance(error, RequestValidationError | ValidationError):
        field, message = describe_invalid_field(error.errors()[0])
        return 422, Problem(message, field)
    if isinstance(error, HTTPException):
        return error.status_code, Problem(error.detail)
    if isinstance(error, InputError):
        text = without_flags(str(error)).encode(errors="replace").decode()
        return 404 if isinstance(error, NotFoundError) else 422, Problem(text)
    # The cause names files and hosts, so it goes to the log alone.
    return 503, Problem("The site's store or model can't be used just now. Nothing was recorded.")
