"""The pages at which an invited judge marks ads. The link is their login."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse

from wantads.evaluation.live.judging import Judging
from wantads.web.console.session import refuse_other_sites
from wantads.web.rendering import page
from wantads.web.worker import worker_of

router = APIRouter(prefix="/judge", include_in_schema=False)


@router.get("/{token}")
def sheet(token: str, request: Request) -> Response:
    study, judge = Judging.of_invitation(worker_of(request).site, token)
    return page("judge", sheet=study.sheet(judge))


@router.post("/{token}")
async def mark(token: str, request: Request) -> Response:
    refuse_other_sites(request)
    study, judge = await run_in_threadpool(Judging.of_invitation, worker_of(request).site, token)
    form = await request.form(max_files=0)
    shown, welcome = (list(map(str, form.getlist(name))) for name in ("shown", "welcome"))
    await run_in_threadpool(study.mark, judge, str(form.get("post")), shown, welcome)
    return RedirectResponse(f"/judge/{token}", 303)
