"""`report`, `void`, and a member's rights: `member export` and `member erase`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_table, say_wrapped, show
from wantads.cli.site_commands import open_site


def report(
    site: shared_options.SiteFolder = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Any of campaign, advertiser, ad, day, post and author."),
    ] = None,
    from_: shared_options.FirstDay = None,
    to: shared_options.LastDay = None,
    advertiser: Annotated[str | None, Option(help="Only this advertiser's campaigns.")] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a table, such as .xlsx.")
    ] = None,
    as_json: shared_options.Json = False,
) -> None:
    """Show decisions, views, clicks, invalid events, click rate and spend.

    Example: wantads report --by campaign,day --from 2026-03-01 --site mysite
    """
    from wantads.sites.reports import groupings_of, report_frame

    opened, groupings = open_site(site), groupings_of(by or "campaign")
    found = opened.report(groupings, from_=from_, to=to, advertiser=advertiser)
    if as_csv or out:
        from wantads.tables.table_writer import csv_of, write_table

        frame = report_frame(found, groupings)
        if out:
            write_table(frame, out)
            show({"written": len(frame)}, f"Wrote {len(frame):,} rows to {out}.", as_json)
        else:
            sys.stdout.buffer.write(csv_of(frame, for_excel=False))
    elif as_json:
        for row in found:
            print_json(row.to_dict())
    else:
        _show_report([row.to_dict() for row in found])
        if not advertiser and (invalid := opened.invalid_events(from_=from_, to=to)):
            say_wrapped(f"Invalid: {', '.join(f'{n:,} {why}' for why, n in invalid.items())}.", 0)


def _show_report(rows: list[dict[str, Any]]) -> None:
    if not rows:
        say("Nothing was served on these days.")
        return
    risks = [(row.get("campaign"), row.pop("at_risk", None)) for row in rows]
    say_table(
        [[name.replace("_", " ") for name in rows[0]], *(map(_cell, row.values()) for row in rows)]
    )
    for campaign, risk in risks:
        if risk:
            say_wrapped(f"At risk: {campaign}. {risk}", 0)


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return f"{value:.2%}" if isinstance(value, float) else f"{value:,}"
    return "-" if value is None else str(value)


def void(
    reason: Annotated[str, Option(help="Kept with each event.")],
    site: shared_options.SiteFolder = None,
    event: Annotated[str | None, Option(help="From: wantads export events FILE")] = None,
    visitor: Annotated[str | None, Option(help="From the same export.")] = None,
    campaign: str | None = None,
    ad: str | None = None,
    from_: shared_options.FirstDay = None,
    to: shared_options.LastDay = None,
    as_json: shared_options.Json = False,
) -> None:
    """Take back the events that meet every filter, and return their charges.

    Example: wantads void --visitor v4811 --reason "click farm" --site mysite
    """
    done = open_site(site).void(
        reason, event=event, visitor=visitor, campaign=campaign, ad=ad, from_=from_, to=to
    )
    show(done, f"Voided {done['voided']:,} events, and returned {done['refunded']}.", as_json)


def export_member(
    member: str, site: shared_options.SiteFolder = None, as_json: shared_options.Json = False
) -> None:
    """Print all that the site holds about a member, as JSON.

    Example: wantads member export ann --site mysite
    """
    found = open_site(site).export_member(member)
    show(found, json.dumps(found, indent=2), as_json)


def erase_member(
    member: str,
    site: shared_options.SiteFolder = None,
    no_train: Annotated[
        bool, Option("--no-train", help="Leave the training to a running server, or to you.")
    ] = False,
    encoder: shared_options.Encoder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Delete a member's data and posts for good, and train again without them.

    Example: wantads member erase ann --site mysite
    """
    done = open_site(site, encoder).erase(member, train=not no_train)
    counts = ", ".join(f"{name}: {count:,}" for name, count in done.deleted.items())
    text = f"Erased {member}. Deleted {counts}. Events made anonymous: {done.events:,}."
    if not done.events and not any(done.deleted.values()):
        text = f"The site held nothing about {member}. Later imports will skip this id."
    show(done.to_dict(), text, as_json)
