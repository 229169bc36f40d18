"""The commands that learn from clicks: `train` and `recommend`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wantads.cli.output import print_line, print_record, print_table, print_wrapped
from wantads.cli.shared_options import Encoder, Json, Scheduler, SiteFolder, open_site, paper_option
from wantads.core.errors import InputError
from wantads.core.parallel import cluster
from wantads.recommending.training_options import Chinese, ClickMethod, ThresholdRule

if TYPE_CHECKING:
    from wantads.recommending.click_model import Training
    from wantads.recommending.recommendations import Recommendations

_SPLITS = {"later": "the latest clicks", "random": "a random fifth of the clicks"}


def train(
    site: SiteFolder = None,
    window: Annotated[
        str | None,
        Option(help="The months to learn from: long (12), mid (6), short (5) or any number."),
    ] = None,
    seed: Annotated[int, Option(help="The same data and seed give the same model.")] = 0,
    again: Annotated[bool, Option("--again", help="Reuse the last training's options.")] = False,
    scheduler: Scheduler = None,
    encoder: Encoder = None,
    scores: Annotated[
        list[str] | None,
        paper_option(metavar="NAMES", help="Which of cbf, cf, sf, cbcf and sfcf the learners use."),
    ] = None,
    chinese: Annotated[Chinese, paper_option(help="CBF's terms in Chinese text.")] = "words",
    cf_k: Annotated[int, paper_option(help="CF's neighbours.")] = 5,
    sf_k: Annotated[int, paper_option(help="SF's neighbours.")] = 80,
    boosted_k: Annotated[int, paper_option(help="CBCF's and SFCF's neighbours.")] = 5,
    as_json: Json = False,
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
    print_record(training, _print_training, as_json)


def _print_training(training: "Training") -> None:
    if training.posts_read:
        print_line(f"Read {training.posts_read:,} posts.")
    print_line(
        f"Trained. Members: {training.members:,}. Ads: {training.ads:,}. "
        f"Clicks: {training.clicks:,}. Visits: {training.visits:,}."
    )
    if training.served_views:
        print_line(
            f"Served views: {training.served_views:,}. Their clicks: {training.served_clicks:,}."
        )
    ndcg = training.ndcg_at_10
    if not any(ndcg.values()):
        print_line("There are too few clicks to learn from. The ranker keeps its starting weights.")
        return
    split = _SPLITS[training.split]
    print_line(f"\nnDCG@10 on {split}, held out, for {training.held_out_members:,} members:")
    print_table(((name, f"{score:.4f}") for name, score in Counter(ndcg).most_common()), 2)
    ranker = "a blend of the scores"
    if training.ranker != "blend":
        ranker = f"{training.ranker!r} alone, as the blend was no better"
    popular = ndcg.get("popular", 0)
    print_line()
    print_wrapped(f"best is {ranker}: {ndcg['best']:.4f}, against {popular:.4f} for popularity.")


def recommend(
    site: SiteFolder = None,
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
        paper_option(
            help="For the five filters: how a member's clicked ads' scores set their threshold."
        ),
    ] = "mean",
    scheduler: Scheduler = None,
    encoder: Encoder = None,
    as_json: Json = False,
) -> None:
    """Show the ads that a member is likeliest to click, and why.

    Example: wantads recommend --user ann --site mysite
    """
    if bool(user) == everyone:
        raise InputError("Name a member with --user ID, or pass --all.")
    recommender = open_site(site, encoder).recommender()
    with cluster(scheduler):
        for result in recommender.stream(user or None, top=top, method=method, threshold=threshold):
            print_record(result, _print_recommendations, as_json)


def _print_recommendations(result: "Recommendations") -> None:
    print_line(result.user)
    rows = (
        (
            f"{ad.score:.3f}",
            ad.id,
            ad.title[:60],
            f"{ad.why} (predicted click)" if ad.click else ad.why,
        )
        for ad in result.ads
    )
    print_table(rows, 2)
    print_line("" if result.ads else "  No ad is left that this member hasn't clicked.\n")
