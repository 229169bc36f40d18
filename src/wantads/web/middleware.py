"""What every request passes first: the key, the size limit, and the log and metrics."""

import base64
import logging
from contextlib import suppress
from time import perf_counter

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wantads.core.errors import WantadsError
from wantads.core.files import MB
from wantads.sites.ad_images import LARGEST_IMAGE
from wantads.store.api_keys import hash_token
from wantads.web.metrics import REQUESTS, SECONDS
from wantads.web.rendering import problem_reply
from wantads.web.replies import Problem, json_reply
from wantads.web.worker import Worker

log = logging.getLogger("wantads")
# Whatever isn't listed needs a key. The console and the judges' pages have logins of their own.
_OPEN_PATHS = ("/health", "/tag.js", "/v1/tag")
_OPEN_FOLDERS = ("/v1/view/", "/v1/click/", "/v1/images/", "/console/", "/judge/", "/demo/")
_FOR_BROWSERS = ("/docs", "/openapi.json", "/metrics")
_QUIET = ("/v1/decisions", *_OPEN_PATHS, *_OPEN_FOLDERS[:3], "/metrics")
_LARGEST = {
    "/v1/decisions": 2 * MB,
    "/v1/tag": 16_000,
    "/v1/ad-images/": LARGEST_IMAGE,
    "/v1/": 10 * MB,
    **dict.fromkeys(("/console/upload", "/console/ads/edit", "/console/study/add"), 50 * MB),
    "/console/login": 16_000,
    "/console/": 2 * MB,
    "/": 200_000,
}
_BETWEEN_LOOKS = 0.05  # seconds, for a key that this worker doesn't know yet
_LONGEST_URL = 16_000
_SAFE = [(b"x-content-type-options", b"nosniff")]


class RequestMiddleware:
    def __init__(self, app: ASGIApp, worker: Worker, access_log: bool) -> None:
        self._app, self._worker, self._access_log = app, worker, access_log
        self._next_look = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, path, received = perf_counter(), 0, scope["path"], 0
        largest = next((size for start, size in _LARGEST.items() if path.startswith(start)), 0)

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > largest:
                raise HTTPException(413, _too_large(largest))
            return message

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_SAFE]
            await send(message)

        try:
            await (await self._refusal(scope, largest) or self._app)(scope, limited, noting)
        except Exception:
            log.exception("A request failed.")
            if not status:
                await json_reply(Problem("The server failed. See its log."), 500)(
                    scope, receive, noting
                )
        return self._observe(scope, status, perf_counter() - started)

    async def _refusal(self, scope: Scope, largest: int) -> ASGIApp | None:
        path, headers = scope["path"], dict(scope["headers"])
        if len(path) + len(scope["query_string"]) > _LONGEST_URL:
            return json_reply(Problem(f"The url is longer than {_LONGEST_URL:,} characters."), 414)
        if "\0" in path or b"%00" in scope["query_string"]:
            return json_reply(Problem("The url holds a NUL character.", "url"), 422)
        is_open = path in _OPEN_PATHS or f"{path}/".startswith(_OPEN_FOLDERS) or path == "/"
        if not is_open and not await self._has_key(path, headers.get(b"authorization", b"")):
            scheme = 'Basic realm="wantads"' if path in _FOR_BROWSERS else "Bearer"
            advice = (
                "Send a valid key as Authorization: Bearer KEY. Make one with: wantads key create"
            )
            return json_reply(Problem(advice, "Authorization"), 401, {"WWW-Authenticate": scheme})
        if (stated := headers.get(b"content-length", b"")).isdigit() and int(stated) > largest:
            return problem_reply(path, 413, Problem(_too_large(largest), "body"))
        return None

    async def _has_key(self, path: str, header: bytes) -> bool:
        """A browser gives the key as a password, and resends it, so that is for reading alone."""
        scheme, _, key = header.decode("latin-1").partition(" ")
        if scheme.lower() == "basic" and path in _FOR_BROWSERS:
            with suppress(ValueError):
                key = base64.b64decode(key).decode("latin-1").partition(":")[2]
        elif scheme.lower() != "bearer":
            return False
        watch, digest = self._worker.ad_server.snapshots, hash_token(key.strip())
        if digest not in watch.snapshot.tables.keys and perf_counter() > self._next_look:
            self._next_look = perf_counter() + _BETWEEN_LOOKS
            with suppress(WantadsError, HTTPException):  # it may have been made a moment ago
                await self._worker.in_lane("store", watch.follow)
        return digest in watch.snapshot.tables.keys

    def _observe(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's pattern, since a path holds links, ids and urls."""
        route = getattr(scope.get("route"), "path", "none")
        REQUESTS.labels(route, status).inc()
        SECONDS.labels(route).observe(seconds)
        changes = scope["method"] not in ("GET", "HEAD") and not scope["path"].startswith(_QUIET)
        if self._access_log or (changes and status < 400):
            fields = {"method": scope["method"], "route": route, "status": status}
            log.info("request", extra={"fields": fields | {"ms": round(1000 * seconds, 2)}})


def _too_large(limit: int) -> str:
    return f"The body is larger than the limit of {limit:,} bytes."
