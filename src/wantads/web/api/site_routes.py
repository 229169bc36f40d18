"""Keyed calls for rules, images, reports, members' rights and metrics."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from wantads.python_api.site import Site
from wantads.serving.decision_messages import Id, StrictModel
from wantads.sites.privacy import Erasure
from wantads.web.metrics import metrics_text
from wantads.web.worker import worker_of

router = APIRouter(tags=["Running a site"])


async def _site(request: Request) -> Site:
    return worker_of(request).site


TheSite = Annotated[Site, Depends(_site)]
_IMAGE = {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}


class Picks(StrictModel):
    ads: Annotated[list[Id], Field(max_length=3)]


class BlockRequest(StrictModel):
    """Where (an author or a post, else the site) and what (one thing, else every ad)."""

    author: Id | None = None
    post: Id | None = None
    ad: Id | None = None
    campaign: Id | None = None
    advertiser: Id | None = None
    category: Id | None = None


class Override(StrictModel):
    sensitive: bool | None = Field(description="Null leaves the post to the guard.")


class Days(StrictModel):
    from_: date | None = Field(default=None, alias="from")
    to: date | None = None


class ReportRequest(Days):
    by: Id = Field(default="campaign", description="Such as campaign,day.")
    advertiser: Id | None = None


class Voiding(Days):
    reason: Id
    event: Id | None = None
    visitor: Id | None = None
    campaign: Id | None = None
    ad: Id | None = None


@router.get("/v1/report")
def report(asked: Annotated[ReportRequest, Query()], site: TheSite) -> list[dict[str, Any]]:
    """Decisions, views, clicks, invalid events, click rate and spend."""
    return [row.to_dict() for row in site.report(**asked.model_dump())]


@router.post("/v1/voids")
def void(body: Voiding, site: TheSite) -> dict[str, Any]:
    """Take back the events that meet every filter."""
    return site.void(**body.model_dump())


@router.put("/v1/picks/{author:path}")
def pick(author: Id, body: Picks, site: TheSite) -> dict[str, list[str]]:
    """Set the ads that an author has picked for their own pages."""
    return {"ads": site.pick(author, body.ads)}


@router.get("/v1/blocks")
def blocks(site: TheSite) -> list[dict[str, str]]:
    """Every block."""
    return [each._asdict() for each in site.blocks()]


@router.post("/v1/blocks")
def block(body: BlockRequest, site: TheSite) -> dict[str, str]:
    """Keep some ads, or all, off an author's pages, a post or the site."""
    return site.block(**body.model_dump())._asdict()


@router.delete("/v1/blocks", status_code=204)
def unblock(asked: Annotated[BlockRequest, Query()], site: TheSite) -> None:
    """Remove a block."""
    site.block(**asked.model_dump(), remove=True)


@router.put("/v1/overrides/{post:path}", status_code=204)
def override(post: Id, body: Override, site: TheSite) -> None:
    """Overrule the guard on a post."""
    site.override(post, body.sensitive)


@router.put("/v1/ad-images/{ad:path}", openapi_extra={"requestBody": _IMAGE})
async def set_image(ad: Id, request: Request, site: TheSite) -> dict[str, str]:
    """Upload an ad's image: PNG, JPEG, GIF or WebP."""
    name = await run_in_threadpool(site.image, ad, await request.body())
    return {"image_url": f"{worker_of(request).base_url(request)}/v1/images/{name}"}


@router.delete("/v1/ad-images/{ad:path}", status_code=204)
def remove_image(ad: Id, site: TheSite) -> None:
    """Remove an ad's image."""
    site.image(ad, None)


@router.get("/v1/member-data/{member:path}")
def export_member(member: Id, site: TheSite) -> dict[str, Any]:
    """All that the site holds about a member."""
    return site.export_member(member)


@router.delete("/v1/members/{member:path}")
def erase_member(member: Id, site: TheSite) -> Erasure:
    """Erase a member for good. The server then trains again without them."""
    return site.erase(member, train=False)


@router.get("/metrics", response_class=Response)
def metrics() -> Response:
    """For Prometheus."""
    return Response(metrics_text(), media_type="text/plain; version=0.0.4")
