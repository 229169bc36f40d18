"""The calls that every page view makes: decisions, the tag, and the tracking links."""

import asyncio
import logging
from functools import partial
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Field

from wantads.auction.billing import Hit
from wantads.core.errors import InputError, WantadsError
from wantads.serving.ad_server import PREVIEW
from wantads.serving.decision_messages import (
    Count,
    Decision,
    DecisionRequest,
    Line,
    StrictModel,
    Url,
    Visitor,
)
from wantads.serving.visitors import household, invalid_request, member_of
from wantads.sites.ad_images import image_named
from wantads.web.metrics import EVENTS
from wantads.web.rendering import STATIC
from wantads.web.replies import ANY_ORIGIN, NO_STORE, json_reply
from wantads.web.worker import Limit, Worker, worker_of

log = logging.getLogger("wantads")
keyed = APIRouter(tags=["Decisions"])
public = APIRouter(tags=["Without a key"])
_TAG = (STATIC / "tag.js").read_bytes()
_VIEW_WAITS, _CLICK_WAITS = 25.0, 3.0  # seconds; a slow ledger must not strand a reader
_EMBEDDABLE = {"Cross-Origin-Resource-Policy": "cross-origin"}
_USUAL = (WantadsError, TimeoutError)
_tag_calls = Limit(1200, "requests from one address")


class TagRequest(StrictModel):
    url: Url
    count: Count = 1
    member: Line | None = Field(default=None, description="A token that the publisher signed.")
    consent: bool | None = None


@keyed.post("/v1/decisions", response_model=Decision)
async def decide(asked: DecisionRequest, request: Request) -> Response:
    """Choose ads for a page and a viewer, for the publisher's own back end."""
    worker = worker_of(request)
    if _sent_gpc(request):
        asked.visitor = (asked.visitor or Visitor()).model_copy(update={"gpc": True})
    return json_reply(await worker.decide(asked, worker.base_url(request)))


@public.api_route("/v1/view/{token}", methods=["HEAD"], include_in_schema=False)
@public.get("/v1/view/{token}", status_code=204)
async def view(token: str, request: Request) -> Response:
    """Record a view. The header X-Wantads-Outcome says what became of it."""
    worker = worker_of(request)
    try:
        outcome = await _recorded(worker, _hit(worker, request, token, "view"), _VIEW_WAITS)
    except TimeoutError:
        raise HTTPException(503, "The view is not confirmed. Try again.") from None
    return Response(None, 204, ANY_ORIGIN | {"X-Wantads-Outcome": outcome})


@public.api_route("/v1/click/{token}", methods=["HEAD"], include_in_schema=False)
@public.get("/v1/click/{token}", status_code=302, response_class=Response)
async def click(token: str, request: Request) -> Response:
    """Record a click, and redirect to the ad's url even if it can't be recorded."""
    worker = worker_of(request)
    hit = _hit(worker, request, token, "click")
    try:
        outcome = await _recorded(worker, hit, _CLICK_WAITS)
    except Exception as error:
        outcome = "unconfirmed"
        log.error("A click is unconfirmed: %s", error, exc_info=not isinstance(error, _USUAL))
    url = worker.ad_server.known_url(hit.payload.ad) or await worker.in_lane(
        "store", partial(worker.ad_server.stored_url, hit.payload.ad)
    )
    location = quote(url, safe="!#$%&'()*+,/:;=?@[]~|^")
    headers = {"Location": location, "X-Wantads-Outcome": outcome, "X-Robots-Tag": "noindex"}
    return Response(None, 302, NO_STORE | headers)


_TAG_BODY = {"content": {"application/json": {"schema": TagRequest.model_json_schema()}}}


@public.post("/v1/tag", response_model=Decision, openapi_extra={"requestBody": _TAG_BODY})
async def tag(request: Request) -> Response:
    """The tag's own call. It sends JSON as text/plain, which needs no preflight."""
    worker = worker_of(request)
    address = worker.address_of(request)
    _tag_calls.take(household(address))
    sent, viewer, note = TagRequest.model_validate_json(await request.body()), None, None
    if sent.member:
        try:
            viewer = member_of(sent.member, worker.ad_server.token_secret)
        except InputError as error:  # a cached page's old token must not cost it its ads
            note = str(error)
    visitor = {
        "ip": address,
        "user_agent": request.headers.get("user-agent", "")[:1000],
        "gpc": _sent_gpc(request),
        "consent": sent.consent,
    }
    asked = DecisionRequest.of(
        page={"url": sent.url}, viewer=viewer, visitor=visitor, count=sent.count
    )
    # The links are relative to the script. Whether a post exists or is sensitive isn't told.
    decision = await worker.decide(asked, "")
    return json_reply(Decision(decision.ads, note=note), headers=ANY_ORIGIN)


@public.get("/tag.js", response_class=Response)
async def script() -> Response:
    """The tag."""
    headers = {"Cache-Control": "public, max-age=3600", "Access-Control-Allow-Origin": "*"}
    return Response(_TAG, 200, headers | _EMBEDDABLE, "text/javascript")


@public.get("/v1/images/{name}", response_class=Response)
def image(name: str, request: Request) -> Response:
    """An uploaded image."""
    content = image_named(worker_of(request).site.storage.database, name)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(
        content, 200, ANY_ORIGIN | headers | _EMBEDDABLE, f"image/{name.partition('.')[2]}"
    )


@public.api_route("/health", methods=["HEAD"], include_in_schema=False)
@public.get("/health")
async def health() -> dict[str, str]:
    """Answers once the server can decide."""
    return {"status": "ok"}


def _sent_gpc(request: Request) -> bool:
    return request.headers.get("sec-gpc", "").strip() == "1"


def _hit(worker: Worker, request: Request, token: str, kind: str) -> Hit:
    invalid = invalid_request(request.method, request.headers)
    return worker.ad_server.hit(token, kind, worker.address_of(request), invalid)


async def _recorded(worker: Worker, hit: Hit, seconds: float) -> str:
    if hit.payload.flag == PREVIEW:
        return PREVIEW
    async with asyncio.timeout(seconds):
        outcome = await asyncio.wrap_future(worker.ad_server.event_writer.submit(hit))
    EVENTS.labels(hit.kind, outcome).inc()
    return outcome
