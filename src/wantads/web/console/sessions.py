"""The console's sessions. Each is a signed cookie that holds the token which its forms repeat."""

import json
import secrets
from typing import Any
from urllib.parse import urlsplit

import jwt
from fastapi import HTTPException, Request

from wantads.core.times import HOUR, SECOND, now
from wantads.sites.site_storage import SiteStorage
from wantads.store.api_keys import hash_token
from wantads.store.console_queries import site_values
from wantads.store.site_values import set_site_value, site_value
from wantads.web.worker import worker_of

COOKIE = "wantads_console"
_LIFETIME = 12 * HOUR
_SIGNED_OUT = "signed out"  # the site value that lists the sessions which were ended early


def read_site_values(storage: SiteStorage) -> dict[str, str]:
    """Return the site's named values, which hold all that is needed to check a session."""
    with storage.database.reading() as connection:
        return site_values(connection)


def start_session(values: dict[str, str]) -> str:
    """Return the cookie of a new session, signed with a key from the site's `values`."""
    session = {"csrf": secrets.token_urlsafe(18), "exp": (now() + _LIFETIME) // SECOND}
    return jwt.encode(session, _signing_key(values), "HS256")


def open_session(cookie: str, values: dict[str, str]) -> dict[str, Any] | None:
    """Return the session in `cookie`, or None if it is forged, expired or signed out."""
    try:
        session = jwt.decode(cookie, _signing_key(values), ["HS256"])
    except jwt.PyJWTError:
        return None
    return None if session["csrf"] in json.loads(values.get(_SIGNED_OUT, "{}")) else session


def end_session(storage: SiteStorage, session: dict[str, Any]) -> None:
    """Make every worker refuse `session` from now until it expires."""
    with storage.database.writing() as connection:
        ended = json.loads(site_value(connection, _SIGNED_OUT) or "{}")
        ended[session["csrf"]] = session["exp"]
        unexpired = {token: expiry for token, expiry in ended.items() if expiry * SECOND > now()}
        set_site_value(connection, _SIGNED_OUT, json.dumps(unexpired))


def refuse_other_sites(request: Request) -> None:
    """Raise a 403 if another site sent this form. This also guards forms that have no token."""
    headers = request.headers
    if headers.get("sec-fetch-site"):
        is_ours = headers["sec-fetch-site"] in ("same-origin", "none")
    elif "origin" in headers:
        host = headers["origin"].partition("://")[2]
        public_host = urlsplit(worker_of(request).settings.public_url).netloc
        is_ours = host != "" and host in (headers.get("host"), public_host)
    else:
        is_ours = True  # a browser would have sent one of the two
    if not is_ours:
        raise HTTPException(403, "This form was sent from another site.")


def _signing_key(values: dict[str, str]) -> str:
    """Return a key that depends on the password, so that a new password ends every session."""
    return hash_token(f"{values['link secret']} {values.get('password')}")
