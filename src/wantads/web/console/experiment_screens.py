"""Live experiments and blind judging."""

import shutil
import tempfile
from pathlib import Path

from fastapi import APIRouter, Response

from wantads.evaluation.live.experiment import METHODS, Experiment, listed_experiments
from wantads.evaluation.live.judging import Judging, listed_studies
from wantads.web.console.session import ConsoleRequest, SignedIn
from wantads.web.console.uploads import saved_upload
from wantads.web.replies import download

router = APIRouter()
_SHOWN = 5


@router.get("/experiments")
def experiments(console: SignedIn) -> Response:
    site = console.site
    latest = [
        (row, Experiment(site, row.name).report()) for row in listed_experiments(site)[:_SHOWN]
    ]
    return console.page(
        "experiments", experiments=latest, studies=listed_studies(site), methods=METHODS
    )


@router.post("/experiments")
def start(console: SignedIn) -> Response:
    Experiment(console.site, console.text("name")).start(_methods(console))
    return console.redirect("experiments", done="saved")


@router.post("/experiments/stop")
def stop(console: SignedIn) -> Response:
    Experiment(console.site, console.text("name")).stop()
    return console.redirect("experiments", done="saved")


@router.post("/studies")
def create_study(console: SignedIn) -> Response:
    _study(console).create(_methods(console), console.number("pages", 20))
    return console.redirect("study", name=console.text("name"))


@router.api_route("/study", methods=["GET", "POST"])
def study(console: SignedIn) -> Response:
    """Posted to, it invites a judge."""
    judge, found = str(console.form.get("judge", "")), _study(console)
    invitation = judge and found.invite(judge, console.worker.base_url(console.request))
    return console.page(
        "study", name=found.name, report=found.report(), judge=judge, invitation=invitation
    )


@router.post("/study/add")
def add_method(console: SignedIn) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        _study(console).add(console.text("method"), saved_upload(console, Path(folder)))
    return console.redirect("study", name=console.text("name"), done="imported")


@router.get("/study.zip")
def export(console: SignedIn) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        _study(console).export(judged := Path(folder, "judged"))
        packed = Path(shutil.make_archive(str(judged), "zip", folder, judged.name))
        return download(packed.read_bytes(), "judged.zip", "application/zip")


def _study(console: ConsoleRequest) -> Judging:
    return Judging(console.site, console.text("name"))


def _methods(console: ConsoleRequest) -> list[str]:
    return [str(name) for name in console.form.getlist("methods")]
