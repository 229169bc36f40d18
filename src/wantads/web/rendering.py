"""Server-rendered pages. All is escaped, and no page may run script or load from elsewhere."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from wantads.core.money import MICROS, format_money
from wantads.core.times import format_time
from wantads.web.replies import ANY_ORIGIN, NO_STORE, Problem, json_reply

STATIC = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self' data:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'"
)
_HEADERS = NO_STORE | {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin"}


@cache
def _templates() -> Environment:
    found = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: "" if value is None else value,
    )
    found.filters.update(
        money=lambda micros: "" if micros is None else f"{micros / MICROS:,.2f}",
        price=format_money,
        time=format_time,
        number=lambda value: f"{value:,}",
        percent=lambda value, places=2: "–" if value is None else f"{value:.{places}%}",
    )
    found.globals["link"] = link
    return found


def link(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def page(
    template: str, /, status: int = 200, headers: Mapping[str, str] = {}, **values: Any
) -> HTMLResponse:
    text = _templates().get_template(f"{template}.html").render(values)
    return HTMLResponse(text.encode(errors="replace"), status, {**_HEADERS, **headers})


def problem_reply(
    path: str, status: int, problem: Problem, headers: Mapping[str, str] = {}
) -> Response:
    """A page where a person is looking, and JSON elsewhere."""
    if path.startswith(("/console/", "/judge/", "/demo/", "/v1/click/")):
        return page("problem", status, headers, problem=problem.error)
    return json_reply(problem, status, {**ANY_ORIGIN, **headers})
