"""Puts one worker's ASGI application together."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp

from wantads.core.files import PathLike
from wantads.core.version import __version__
from wantads.python_api.site import Site
from wantads.web import judging_pages
from wantads.web.api import decision_routes, site_routes, table_routes
from wantads.web.console import (
    editors,
    experiment_screens,
    listings,
    overview,
    playground,
    post_review,
    session,
    setup,
    uploads,
)
from wantads.web.demo import sample_blog
from wantads.web.middleware import RequestMiddleware
from wantads.web.rendering import page, problem_reply
from wantads.web.replies import EXPECTED, PROBLEMS, status_and_problem
from wantads.web.worker import Worker

log = logging.getLogger("wantads")


def create_app(folder: Path, encoder: PathLike | None, access_log: bool) -> ASGIApp:
    worker = Worker(Site(folder, encoder=encoder))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        worker.start()
        yield
        worker.stop()

    # FastAPI's own pages load scripts from a CDN.
    app = FastAPI(
        title="wantads",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=PROBLEMS,
        exception_handlers=dict.fromkeys(EXPECTED, _refused),
    )
    app.state.worker = worker
    # The busiest come first, since routes are tried in order.
    for router in (
        decision_routes.keyed,
        decision_routes.public,
        site_routes.router,
        table_routes.router,
    ):
        app.include_router(router)
    for screen in (
        session,
        overview,
        listings,
        uploads,
        playground,
        post_review,
        setup,
        experiment_screens,
        editors,
    ):
        app.include_router(screen.router, prefix="/console", include_in_schema=False)
    app.include_router(judging_pages.router)
    app.include_router(sample_blog.router)
    for path in ("/", "/console"):
        app.add_api_route(path, lambda: RedirectResponse("/console/"), include_in_schema=False)
    app.add_api_route("/docs", _manual, include_in_schema=False)
    _describe_keys(app)
    return RequestMiddleware(app, worker, access_log)


async def _refused(request: Request, error: Exception) -> Response:
    status, problem = status_and_problem(error)
    if status == 503:
        log.error("%s", error)
    return problem_reply(
        request.scope["path"], status, problem, getattr(error, "headers", None) or {}
    )


def _describe_keys(app: FastAPI) -> None:
    """The gate checks keys, so FastAPI doesn't know of them."""
    generate = app.openapi

    def described() -> dict[str, Any]:
        spec = generate()
        spec["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for operation in (each for path in spec["paths"].values() for each in path.values()):
            operation["security"] = (
                [] if operation["tags"] == decision_routes.public.tags else [{"key": []}]
            )
        return spec

    app.openapi = described  # type: ignore[method-assign]


def _manual(request: Request) -> Response:
    return page("api", spec=request.app.openapi())
