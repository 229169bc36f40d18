"""Live experiments and blind judging."""

import shutil
import tempfile
from pathlib import Path

from fastapi import APIRouter, Response

from wantads.trials.experiment import METHODS, Experiment, listed_experiments
from wantads.trials.judging import Judging, listed_studies
from wantads.web.console.session import SignedIn, Visit
from wantads.web.console.uploads import saved_upload
from wantads.web.replies import download

router = APIRouter()
_SHOWN = 5


@router.get("/experiments")
def experiments(visit: SignedIn) -> Response:
    site = visit.site
    latest = [
        (row, Experiment(site, row.name).report()) for row in listed_experiments(site)[:_SHOWN]
    ]
    return visit.page(
        "experiments", experiments=latest, studies=listed_studies(site), methods=METHODS
    )


@router.post("/experiments")
def start(visit: SignedIn) -> Response:
    Experiment(visit.site, visit.text("name")).start(_methods(visit))
    return visit.redirect("experiments", done="saved")


@router.post("/experiments/stop")
def stop(visit: SignedIn) -> Response:
    Experiment(visit.site, visit.text("name")).stop()
    return visit.redirect("experiments", done="saved")


@router.post("/studies")
def create_study(visit: SignedIn) -> Response:
    _study(visit).create(_methods(visit), visit.number("pages", 20))
    return visit.redirect("study", name=visit.text("name"))


@router.api_route("/study", methods=["GET", "POST"])
def study(visit: SignedIn) -> Response:
    """Posted to, it invites a judge."""
    judge, found = str(visit.form.get("judge", "")), _study(visit)
    invitation = judge and found.invite(judge, visit.worker.base_url(visit.request))
    return visit.page(
        "study", name=found.name, report=found.report(), judge=judge, invitation=invitation
    )


@router.post("/study/add")
def add_method(visit: SignedIn) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        _study(visit).add(visit.text("method"), saved_upload(visit, Path(folder)))
    return visit.redirect("study", name=visit.text("name"), done="imported")


@router.get("/study.zip")
def export(visit: SignedIn) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        _study(visit).export(judged := Path(folder, "judged"))
        packed = Path(shutil.make_archive(str(judged), "zip", folder, judged.name))
        return download(packed.read_bytes(), "judged.zip", "application/zip")


def _study(visit: Visit) -> Judging:
    return Judging(visit.site, visit.text("name"))


def _methods(visit: Visit) -> list[str]:
    return [str(name) for name in visit.form.getlist("methods")]
