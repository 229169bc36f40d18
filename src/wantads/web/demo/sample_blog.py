"""The demo's sample blog, which carries the real tag. Any other site has no such pages."""

from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Request, Response

from wantads.core.errors import NotFoundError
from wantads.python_api.site import Site
from wantads.store.api_keys import site_value
from wantads.store.post_readings import ACTIVE, WHEN
from wantads.store.site_schema import posts
from wantads.web.demo.sample_community import DEMO, TASTES
from wantads.web.rendering import page
from wantads.web.worker import worker_of

router = APIRouter(prefix="/demo", include_in_schema=False)
_WITH_THE_TAG = {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}


def _demo_site(request: Request) -> Site:
    site = worker_of(request).site
    with site.storage.database.reading() as connection:
        if not site_value(connection, DEMO):
            raise NotFoundError("This site is not the demo.")
    return site


DemoSite = Annotated[Site, Depends(_demo_site)]


def _blog_page(site: Site, reader: str, **content: Any) -> Response:
    token = site.token(reader) if reader in TASTES else ""
    values: dict[str, Any] = {"posts": (), "post": None, "ad": None} | content
    return page("blog", headers=_WITH_THE_TAG, reader=reader, readers=TASTES, token=token, **values)


@router.get("/")
def front(site: DemoSite, reader: str = "") -> Response:
    query = sa.select(*posts.c["url", "title", "author"]).where(
        ACTIVE, posts.c.url.startswith("/demo/")
    )
    with site.storage.database.reading() as connection:
        return _blog_page(site, reader, posts=connection.execute(query.order_by(WHEN.desc())).all())


@router.get("/posts/{key}")
def post(key: str, site: DemoSite, reader: str = "") -> Response:
    return _blog_page(site, reader, post=site.get("posts", key))


@router.get("/shop/{key}")
def shop(key: str, site: DemoSite) -> Response:
    return _blog_page(site, "", ad=site.get("ads", key))
