"""The pages on which an invited judge marks ads. The token in their link is their login."""

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse

from wantads.evaluation.live.judging import Judging
from wantads.web.access import Access, Policy, Router
from wantads.web.console.sessions import refuse_other_sites
from wantads.web.replies import page_reply
from wantads.web.worker import ServedSite

router = Router(Policy(Access.ANYONE, html_errors=True), prefix="/judge", include_in_schema=False)


@router.get("/{token}")
def show_sheet(token: str, site: ServedSite) -> Response:
    """Show the judge's next post with its pooled ads."""
    study, judge = Judging.of_invitation(site, token)
    return page_reply("judge", sheet=study.sheet(judge))


@router.post("/{token}")
async def save_marks(token: str, site: ServedSite, request: Request) -> Response:
    """Record which of the ads shown the judge would click, and go on to the next post."""
    refuse_other_sites(request)
    study, judge = await run_in_threadpool(Judging.of_invitation, site, token)
    form = await request.form(max_files=0)
    shown, welcome = (list(map(str, form.getlist(name))) for name in ("shown", "welcome"))
    await run_in_threadpool(study.mark, judge, str(form.get("post")), shown, welcome)
    return RedirectResponse(f"/judge/{token}", 303)
