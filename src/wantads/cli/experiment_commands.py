"""`experiment`, `judging` and `demand`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_table, show
from wantads.cli.site_commands import open_site
from wantads.cli.study_commands import Html, show_report

if TYPE_CHECKING:
    from wantads.evaluation.live.experiment import Experiment
    from wantads.evaluation.live.judging import Judging

Methods = Annotated[str, Option(metavar="NAMES", help="Of best, bcca, pca and random.")]
Latest = Annotated[str | None, Argument(help="By default the latest.")]


def _experiment(site: Path | None, name: str | None) -> "Experiment":
    from wantads.evaluation.live.experiment import Experiment

    return Experiment(open_site(site), name)


def _judging(site: Path | None, name: str) -> "Judging":
    from wantads.evaluation.live.judging import Judging

    return Judging(open_site(site), name)


def start_experiment(
    name: str,
    methods: Methods = "best,pca",
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Split the traffic evenly among methods. The first is compared with the others.

    Example: wantads experiment start spring --methods best,pca --site mysite
    """
    _experiment(site, name).start(methods)
    show({"started": name}, "Started. See how it goes with: wantads experiment report", as_json)


def stop_experiment(
    site: shared_options.SiteFolder = None, as_json: shared_options.Json = False
) -> None:
    """Give all traffic back to the default.

    Example: wantads experiment stop --site mysite
    """
    _experiment(site, None).stop()
    show({"stopped": True}, "Stopped.", as_json)


def report_experiment(
    name: Latest = None,
    site: shared_options.SiteFolder = None,
    html: Html = None,
    as_json: shared_options.Json = False,
) -> None:
    """Show each arm's click rate and the lift, or how much more traffic is needed.

    Example: wantads experiment report spring --site mysite
    """
    show_report(_experiment(site, name).report(), html, as_json)


def create_judging(
    name: str,
    methods: Methods = "best,bcca,pca",
    pages: Annotated[int, Option(help="How many posts to draw at random.")] = 20,
    post: Annotated[list[str] | None, Option(metavar="ID", help="These posts instead.")] = None,
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Pool each method's top five ads for some posts, to be judged blind.

    Example: wantads judging create spring --pages 30 --site mysite
    """
    count = _judging(site, name).create(methods, post or pages)
    show({"pages": count}, f"Pooled ads for {count} pages. Next: wantads judging invite", as_json)


def add_to_judging(
    name: str,
    method: Annotated[str, Argument(help="What to call the other system.")],
    file: Annotated[Path, Argument(help="With the columns post, and ad or title.")],
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Add another system's ads to a study, as a method.

    Example: wantads judging add spring network theirs.csv --site mysite
    """
    added = _judging(site, name).add(method, file)
    show({"added": added}, f"Pooled {added:,} more ads.", as_json)


def invite_judge(
    name: str,
    judge: str,
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Print the link at which a judge marks the ads.

    Example: wantads judging invite spring ann --site mysite
    """
    url = _judging(site, name).invite(judge)
    show({"judge": judge, "url": url}, url, as_json)


def report_judging(
    name: str,
    site: shared_options.SiteFolder = None,
    html: Html = None,
    as_json: shared_options.Json = False,
) -> None:
    """Show the blogger paper's Table 3 from the judges' marks.

    Example: wantads judging report spring --site mysite
    """
    show_report(_judging(site, name).report(), html, as_json)


def export_judging(
    name: str,
    folder: Path,
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Write the judgments as a folder that `evaluate matching` reads.

    Example: wantads judging export spring judged/ --site mysite
    """
    written = _judging(site, name).export(folder)
    show({"written": written}, f"Wrote {written} pages to {folder}.", as_json)


def demand(site: shared_options.SiteFolder = None, as_json: shared_options.Json = False) -> None:
    """Show what several authors want and no running ad offers.

    Example: wantads demand --site mysite
    """
    found = open_site(site).demand()
    if as_json:
        for each in found:
            print_json(each.to_dict())
    elif found:
        rows = ((each.want, each.authors, each.posts, ", ".join(each.also)) for each in found)
        say_table([("want", "authors", "posts", "also"), *rows])
    else:
        say("No want of three authors or more is unmet.")
