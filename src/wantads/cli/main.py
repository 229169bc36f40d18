"""The `wantads` command."""

import gc
import io
import os
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from wantads.cli import clicks, demo, experiments, ledger, pages, serving, sites, trials
from wantads.cli.output import say, warn
from wantads.foundation.errors import WantadsError
from wantads.foundation.version import __version__

app = Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
label = Typer(
    no_args_is_help=True, help="Build training sentences from raw text, as the blogger paper does."
)
key = Typer(no_args_is_help=True, help="Make and revoke API keys.")
member = Typer(no_args_is_help=True, help="Export or erase one member's data.")
experiment = Typer(no_args_is_help=True, help="Split live traffic among methods.")
judging = Typer(no_args_is_help=True, help="Let invited judges mark pooled ads, blind.")
evaluate = Typer(no_args_is_help=True, help="Run the papers' experiments on your own data.")


def _show_version(asked: bool) -> None:
    if asked:
        say(f"wantads {__version__}")
        raise Exit


@app.callback()
def _wantads(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Reads what a post's author wants, likes and has ruled out, and chooses ads to suit.

    Example: wantads match --ads ads.csv post.html
    """


app.command(rich_help_panel="Start here")(demo.demo)
for command in (pages.read, pages.match):
    app.command(rich_help_panel="Pages")(command)
for job in (sites.init, sites.import_, sites.export, sites.status, sites.backup, sites.move):
    app.command(job.__name__.rstrip("_"), rich_help_panel="A site")(job)
for step in (clicks.train, clicks.recommend):
    app.command(rich_help_panel="Members")(step)
for duty in (serving.serve, serving.decide, ledger.report, ledger.void, trials.demand):
    app.command(rich_help_panel="Serving")(duty)
for rule in (serving.pick, serving.block, serving.override, serving.image, demo.password):
    app.command(rich_help_panel="Serving")(rule)
key.command("create")(serving.create_key)
key.command("list")(serving.list_keys)
key.command("revoke")(serving.revoke_key)
key.command("secret")(serving.token_secret)
member.command("export")(ledger.export_member)
member.command("erase")(ledger.erase_member)
app.add_typer(key, name="key", rich_help_panel="Serving")
app.add_typer(member, name="member", rich_help_panel="Members")
app.command(rich_help_panel="Experiments")(experiments.fit_classifiers)
label.command("intention")(experiments.label_intention)
label.command("sentiment")(experiments.label_sentiment)
evaluate.command("reading")(experiments.evaluate_reading)
evaluate.command("matching")(experiments.evaluate_matching)
evaluate.command("clicks")(experiments.evaluate_clicks)
experiment.command("start")(trials.start_experiment)
experiment.command("stop")(trials.stop_experiment)
experiment.command("report")(trials.report_experiment)
judging.command("create")(trials.create_judging)
judging.command("add")(trials.add_to_judging)
judging.command("invite")(trials.invite_judge)
judging.command("report")(trials.report_judging)
judging.command("export")(trials.export_judging)
app.add_typer(experiment, name="experiment", rich_help_panel="Experiments")
app.add_typer(judging, name="judging", rich_help_panel="Experiments")
app.add_typer(label, name="label", rich_help_panel="Experiments")
app.add_typer(evaluate, name="evaluate", rich_help_panel="Experiments")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # The work is spread over threads already, and BLAS's own would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Libraries make many lasting objects as they load, which the collector needn't search.
    gc.set_threshold(100_000)
    try:
        app(prog_name="wantads")
    except WantadsError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    finally:
        gc.freeze()  # nor need they be searched on the way out
