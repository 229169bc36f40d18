"""The `wantads` command."""

import gc
import io
import os
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from wantads.cli import (
    click_commands,
    demo_commands,
    experiment_commands,
    page_commands,
    report_commands,
    serving_commands,
    site_commands,
    study_commands,
)
from wantads.cli.output import say, warn
from wantads.cli.wording import COMMAND_LINE
from wantads.core.errors import WantadsError
from wantads.core.remedies import worded
from wantads.core.version import __version__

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


app.command(rich_help_panel="Start here")(demo_commands.demo)
for command in (page_commands.read, page_commands.match):
    app.command(rich_help_panel="Pages")(command)
for job in (
    site_commands.init,
    site_commands.import_,
    site_commands.export,
    site_commands.status,
    site_commands.backup,
    site_commands.move,
):
    app.command(job.__name__.rstrip("_"), rich_help_panel="A site")(job)
for step in (click_commands.train, click_commands.recommend):
    app.command(rich_help_panel="Members")(step)
for duty in (
    serving_commands.serve,
    serving_commands.decide,
    report_commands.report,
    report_commands.void,
    experiment_commands.demand,
):
    app.command(rich_help_panel="Serving")(duty)
for rule in (
    serving_commands.pick,
    serving_commands.block,
    serving_commands.override,
    serving_commands.image,
    demo_commands.password,
):
    app.command(rich_help_panel="Serving")(rule)
key.command("create")(serving_commands.create_key)
key.command("list")(serving_commands.list_keys)
key.command("revoke")(serving_commands.revoke_key)
key.command("secret")(serving_commands.token_secret)
member.command("export")(report_commands.export_member)
member.command("erase")(report_commands.erase_member)
app.add_typer(key, name="key", rich_help_panel="Serving")
app.add_typer(member, name="member", rich_help_panel="Members")
app.command(rich_help_panel="Experiments")(study_commands.fit_classifiers)
label.command("intention")(study_commands.label_intention)
label.command("sentiment")(study_commands.label_sentiment)
evaluate.command("reading")(study_commands.evaluate_reading)
evaluate.command("matching")(study_commands.evaluate_matching)
evaluate.command("clicks")(study_commands.evaluate_clicks)
experiment.command("start")(experiment_commands.start_experiment)
experiment.command("stop")(experiment_commands.stop_experiment)
experiment.command("report")(experiment_commands.report_experiment)
judging.command("create")(experiment_commands.create_judging)
judging.command("add")(experiment_commands.add_to_judging)
judging.command("invite")(experiment_commands.invite_judge)
judging.command("report")(experiment_commands.report_judging)
judging.command("export")(experiment_commands.export_judging)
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
        warn(f"Error: {worded(error.message, COMMAND_LINE)}")
        sys.exit(2)
    finally:
        gc.freeze()  # nor need they be searched on the way out
