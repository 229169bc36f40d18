"""Signing in and out, and the few things that a browser needs before it has signed in."""

from functools import partial

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, RedirectResponse

from wantads.serving.visitors import household
from wantads.store import passwords
from wantads.web.access import Access, Policy, Router
from wantads.web.console import sessions
from wantads.web.console.console_request import SignedIn
from wantads.web.rate_limits import RateLimit
from wantads.web.replies import STATIC, page_reply
from wantads.web.worker import ServedSite, worker_of

router = Router(Policy(Access.ANYONE, body_limit=16_000, html_errors=True), include_in_schema=False)
_from_one_address = RateLimit(5, "wrong passwords")
_from_all_strangers = RateLimit(60, "wrong passwords")
_familiar_addresses: set[str] = set()


@router.get("/")
@router.get("/console")
def go_to_console() -> Response:
    """Redirect to the console's first screen."""
    return RedirectResponse("/console/")


@router.get("/console/style.css")
def style_sheet() -> Response:
    """Return the style sheet that all pages share."""
    return FileResponse(STATIC / "console.css", headers={"Cache-Control": "max-age=600"})


@router.get("/console/login")
def show_login(site: ServedSite) -> Response:
    """Ask for the password, or say that none is set."""
    has_password = "password" in sessions.read_site_values(site.storage)
    return page_reply("login", has_password=has_password, error=None)


@router.post("/console/login")
async def sign_in(site: ServedSite, request: Request) -> Response:
    """Check the password and start a session. Too many wrong passwords get a 429."""
    sessions.refuse_other_sites(request)
    worker = worker_of(request)
    address = household(worker.address_of(request))
    limits = [(_from_one_address, address)]
    if address not in _familiar_addresses:  # strangers must not lock out a returning owner
        limits.append((_from_all_strangers, ""))
    for limit, caller in limits:
        limit.take(caller)
    password = str((await request.form(max_files=0)).get("password"))
    values = await run_in_threadpool(sessions.read_site_values, site.storage)
    check = partial(passwords.is_correct_password, password, values.get("password", ""))
    if not await worker.run_in_lane("login", check):
        error = "That is not the password."
        return page_reply("login", 403, has_password="password" in values, error=error)
    for limit, caller in limits:
        limit.give_back(caller)
    _familiar_addresses.add(address)
    # The browser's Origin header has the true scheme, whatever proxy is in between.
    secure = request.headers.get("origin", worker.base_url(request)).startswith("https:")
    cookie = sessions.start_session(values)
    reply = RedirectResponse("/console/", 303)
    reply.set_cookie(sessions.COOKIE, cookie, path="/console", secure=secure, httponly=True)
    return reply


@router.post("/console/logout")
@router.with_policy(access=Access.SIGNED_IN)
def sign_out(console: SignedIn) -> Response:
    """End the session."""
    sessions.end_session(console.storage, console.session)
    reply = console.redirect("login")
    reply.delete_cookie(sessions.COOKIE, "/console")
    return reply
