"""Signing in and out, and what each of the console's requests is given once it is let in."""

import hmac
import json
import secrets
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

import jwt
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.responses import FileResponse, RedirectResponse

from wantads.core.errors import InputError
from wantads.core.times import HOUR, SECOND, now
from wantads.python_api.site import Site
from wantads.serving.visitors import household
from wantads.store import passwords
from wantads.store.api_keys import hash_token, set_site_value, site_value
from wantads.store.site_schema import facts
from wantads.web.demo.sample_community import DEMO
from wantads.web.rendering import STATIC, link, page
from wantads.web.worker import Limit, Worker, worker_of

router = APIRouter()
_COOKIE, _LIFE, _SIGNED_OUT = "wantads_console", 12 * HOUR, "signed out"
_from_one_address, _from_all = Limit(5, "wrong passwords"), Limit(60, "wrong passwords")
_familiar: set[str] = set()
# By name, so that a link from elsewhere can't put its own words on a page.
_NOTICES = {
    "saved": "Saved.",
    "imported": "The file was imported.",
    "training": "Training will start in a moment.",
    "revoked": "The key is revoked.",
}


@dataclass(frozen=True)
class ConsoleRequest:
    request: Request
    worker: Worker
    facts: dict[str, str]
    session: dict[str, Any]
    form: FormData

    @property
    def site(self) -> Site:
        return self.worker.site

    def text(self, name: str) -> str:
        """From the form, or else the query."""
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value.replace("\0", "").strip() if isinstance(value, str) else ""

    def number(self, name: str, default: int = 0) -> int:
        typed = self.text(name)
        if typed and not (typed.isascii() and typed.isdecimal() and len(typed) < 8):
            raise InputError(f"{name} must be a whole number.")
        return int(typed or default)

    def page(
        self, template: str, /, status: int = 200, error: object = None, **values: Any
    ) -> Response:
        shared = {
            "here": self.request.url.path,
            "csrf": self.session["csrf"],
            "notice": _NOTICES.get(self.text("done")),
            "is_demo": DEMO in self.facts,
            "settings": self.worker.settings,
        }
        return page(template, 422 if error else status, error=error, **shared, **values)

    def redirect(self, path: str, /, **query: object) -> Response:
        return RedirectResponse(link(f"/console/{path}", **query), 303)


def refuse_other_sites(request: Request) -> None:
    """Beside the form's token, which a form before the login can't have."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        ours = site in ("same-origin", "none")
    else:
        hosts = headers.get("host"), urlsplit(worker_of(request).settings.public_url).netloc
        ours = "origin" not in headers or (headers["origin"].partition("://")[2] or None) in hosts
    if not ours:
        raise HTTPException(403, "This form was sent from another site.")


def _facts(site: Site) -> dict[str, str]:
    with site.storage.database.reading() as connection:
        return dict(connection.execute(facts.select()).all())


def _signing_key(known: dict[str, str]) -> str:
    """It changes with the password, which ends every session."""
    return hash_token(f"{known['link secret']} {known.get('password')}")


async def _let_in(request: Request) -> ConsoleRequest:
    worker = worker_of(request)
    known = await run_in_threadpool(_facts, worker.site)
    try:
        session = jwt.decode(request.cookies.get(_COOKIE, ""), _signing_key(known), ["HS256"])
    except jwt.PyJWTError:
        session = {}
    if not session or session["csrf"] in json.loads(known.get(_SIGNED_OUT, "{}")):
        raise HTTPException(303, "Sign in first.", {"Location": "/console/login"})
    form = FormData()
    if request.method == "POST":
        refuse_other_sites(request)
        form = await request.form(max_files=1)
        if not hmac.compare_digest(
            str(form.get("csrf")).encode(errors="replace"), session["csrf"].encode()
        ):
            raise HTTPException(403, "This form is out of date. Load its page again.")
    return ConsoleRequest(request, worker, known, session, form)


SignedIn = Annotated[ConsoleRequest, Depends(_let_in)]


@router.get("/style.css")
def style() -> Response:
    return FileResponse(STATIC / "console.css", headers={"Cache-Control": "max-age=600"})


@router.get("/login")
def login_page(request: Request) -> Response:
    return page("login", has_password="password" in _facts(worker_of(request).site), error=None)


@router.post("/login")
async def log_in(request: Request) -> Response:
    refuse_other_sites(request)
    worker = worker_of(request)
    address = household(worker.address_of(request))
    # Strangers share a limit too, which must not lock out an owner who has signed in before.
    tries = [(_from_one_address, address), *[(_from_all, "")] * (address not in _familiar)]
    for limit, key in tries:
        limit.take(key)
    typed = str((await request.form(max_files=0)).get("password"))
    known = await run_in_threadpool(_facts, worker.site)
    if not await worker.in_lane(
        "login", lambda: passwords.matches(typed, known.get("password", ""))
    ):
        return page(
            "login", 403, has_password="password" in known, error="That is not the password."
        )
    for limit, key in tries:
        limit.give_back(key)
    _familiar.add(address)
    session = {"csrf": secrets.token_urlsafe(18), "exp": (now() + _LIFE) // SECOND}
    reply = RedirectResponse("/console/", 303)
    # The browser's own word on the scheme holds behind any proxy.
    secure = request.headers.get("origin", worker.base_url(request)).startswith("https:")
    token = jwt.encode(session, _signing_key(known), "HS256")
    reply.set_cookie(_COOKIE, token, path="/console", secure=secure, httponly=True)
    return reply


@router.post("/logout")
def log_out(console: SignedIn) -> Response:
    with console.site.storage.database.writing() as connection:
        ended = json.loads(site_value(connection, _SIGNED_OUT) or "{}") | {
            console.session["csrf"]: console.session["exp"]
        }
        current = {name: expiry for name, expiry in ended.items() if expiry * SECOND > now()}
        set_site_value(connection, _SIGNED_OUT, json.dumps(current))
    reply = console.redirect("login")
    reply.delete_cookie(_COOKIE, "/console")
    return reply
