"""`train` and `recommend`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_table, say_wrapped
from wantads.cli.site_commands import open_site
from wantads.core.errors import InputError
from wantads.core.parallel import cluster
from wantads.recommending.training_options import Chinese, ClickMethod, ThresholdRule

if TYPE_CHECKING:
    from wantads.recommending.click_model import Training
    from wantads.recommending.recommendations import Recommendations

_SPLITS = {"later": "the latest clicks", "random": "a random fifth of the clicks"}


def train(
    site: shared_options.SiteFolder = None,
    window: Annotated[
        str | None,
        Option(help="Learn from the last 12 (long), 6 (mid), 5 (short) or any number of months."),
    ] = None,
    seed: Annotated[int, Option(help="The same data and seed give the same model.")] = 0,
    again: Annotated[bool, Option("--again", help="With the last training's options.")] = False,
    scheduler: shared_options.Scheduler = None,
    encoder: shared_options.Encoder = None,
    scores: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="Which of cbf, cf, sf, cbcf and sfcf the learners use.",
            rich_help_panel=shared_options.PAPER,
        ),
    ] = None,
    chinese: Annotated[
        Chinese, Option(help="CBF's terms in Chinese text.", rich_help_panel=shared_options.PAPER)
    ] = "words",
    cf_k: Annotated[int, Option(help="CF's neighbours.", rich_help_panel=shared_options.PAPER)] = 5,
    sf_k: Annotated[
        int, Option(help="SF's neighbours.", rich_help_panel=shared_options.PAPER)
    ] = 80,
    boosted_k: Annotated[
        int, Option(help="CBCF's and SFCF's neighbours.", rich_help_panel=shared_options.PAPER)
    ] = 5,
    as_json: shared_options.Json = False,
) -> None:
    """Read the remaining posts, and learn which ads each member will click.

    Example: wantads train --site mysite
    """
    training = open_site(site, encoder).train(
        again=again,
        scheduler=scheduler,
        window=window,
        scores=scores,
        chinese=chinese,
        cf_k=cf_k,
        sf_k=sf_k,
        boosted_k=boosted_k,
        seed=seed,
    )
    if as_json:
        print_json(training.to_dict())
    else:
        _show_training(training)


def _show_training(found: "Training") -> None:
    if found.posts_read:
        say(f"Read {found.posts_read:,} posts.")
    say(
        f"Trained. Members: {found.members:,}. Ads: {found.ads:,}. "
        f"Clicks: {found.clicks:,}. Visits: {found.visits:,}."
    )
    if found.served_views:
        say(f"Served views: {found.served_views:,}. Their clicks: {found.served_clicks:,}.")
    if not any(found.ndcg_at_10.values()):
        say("There are too few clicks to learn from, so the ranker keeps its starting weights.")
        return
    figures = found.ndcg_at_10
    say(f"\nnDCG@10 on {_SPLITS[found.split]}, held out, for {found.held_out_members:,} members:")
    say_table(
        ((name, f"{figures[name]:.4f}") for name in sorted(figures, key=lambda n: -figures[n])), 2
    )
    ranker = (
        "a blend of the scores"
        if found.ranker == "blend"
        else f"{found.ranker!r} alone, as the blend was no better"
    )
    say()
    say_wrapped(
        f"best is {ranker}: {figures['best']:.4f}, "
        f"against {figures.get('popular', 0):.4f} for popularity.",
        0,
    )


def recommend(
    site: shared_options.SiteFolder = None,
    user: Annotated[list[str] | None, Option(metavar="ID", help="A member, known or not.")] = None,
    everyone: Annotated[bool, Option("--all", help="Every member that the site knows.")] = False,
    top: Annotated[int, Option(help="The most ads for a member.")] = 10,
    method: Annotated[
        ClickMethod,
        Option(
            metavar="NAME",
            help="best, or the paper's cbf, cf, sf, cbcf, sfcf, lr, svm, tree or bayes-net.",
        ),
    ] = "best",
    threshold: Annotated[
        ThresholdRule,
        Option(
            help="For the five filters: how a member's clicked ads' scores set their threshold.",
            rich_help_panel=shared_options.PAPER,
        ),
    ] = "mean",
    scheduler: shared_options.Scheduler = None,
    encoder: shared_options.Encoder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Show the ads that a member is likeliest to click, and why.

    Example: wantads recommend --user ann --site mysite
    """
    if bool(user) == everyone:
        raise InputError("Name a member with --user ID, or pass --all.")
    recommender = open_site(site, encoder).recommender()
    with cluster(scheduler):
        for found in recommender.stream(user or None, top=top, method=method, threshold=threshold):
            if as_json:
                print_json(found.to_dict())
            else:
                _show_recommendations(found)


def _show_recommendations(found: "Recommendations") -> None:
    say(found.user)
    rows = (
        (f"{a.score:.3f}", a.id, a.title[:60], a.why + " (predicted click)" * bool(a.click))
        for a in found.ads
    )
    say_table(rows, 2)
    say("" if found.ads else "  No ad is left that this member hasn't clicked.\n")
