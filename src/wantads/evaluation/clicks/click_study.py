"""The whole study: each part that the data allows, and the reason for each that it doesn't."""

from collections.abc import Callable, Iterator

from threadpoolctl import threadpool_limits

from wantads.core.errors import InputError
from wantads.evaluation.clicks.deployment import Deployment, deployment_of
from wantads.evaluation.clicks.fold_plan import WHOLE_LOG, SkippedError, plan_for
from wantads.evaluation.clicks.fold_runs import run, study_of
from wantads.evaluation.clicks.impressions import Impressions, impressions_of
from wantads.evaluation.clicks.paper_tables import Paper
from wantads.evaluation.clicks.row_names import BUILT_IN
from wantads.evaluation.clicks.study_data import ClickData, StudyOptions
from wantads.evaluation.report import Report


def evaluate_clicks(data: ClickData, options: StudyOptions) -> Report:
    if taken := BUILT_IN & set(options.scorers):
        raise InputError(f"{min(taken)!r} is a built-in method. Give your scorer another name.")
    skipped = list(data.notes)

    def paper() -> Paper:
        study = study_of(data, plan_for(data, options), options)
        skipped.extend(_gaps(data, list(study.plan.windows), bool(study.tokenizations)))
        return Paper(run(study))

    jobs: list[Callable[[], Deployment | Paper | Impressions]] = [
        lambda: deployment_of(data, options),
        paper,
        lambda: impressions_of(data.views),
    ]
    parts = []
    with threadpool_limits(1, "blas"):
        for job in jobs:
            try:
                parts.append(job())
            except SkippedError as reason:
                skipped.append(str(reason))
    verdict = [line for part in parts for line in part.verdict()]
    sections = [section for part in parts for section in part.sections()]
    nothing = ["The log allows no part of the study."]
    return Report("Click prediction", verdict or nothing, sections, skipped)


def _gaps(data: ClickData, windows: list[str], is_chinese: bool) -> Iterator[str]:
    if "cbf" not in data.filters:
        yield "CBF and CBCF were skipped. They need a table of ads with their text."
    elif not is_chinese:
        yield "The Chinese tokenizations were skipped. The ads are not in Chinese."
    if "sf" not in data.filters:
        yield "SF and SFCF were skipped. They need a table of visits or friendships."
    if not data.log.dated:
        yield "The windows were skipped, and a random fifth of the ads is hidden. Both need times."
    elif windows == [WHOLE_LOG]:
        yield "The windows were skipped. The log is too short, or its last year too thin, for them."
