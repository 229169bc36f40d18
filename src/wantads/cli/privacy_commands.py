"""The commands for a member's rights: `member export` and `member erase`."""

import json
from typing import Annotated

from typer import Argument, Option, Typer

from wantads.cli.output import print_result
from wantads.cli.shared_options import Encoder, Json, SiteFolder, open_site

member = Typer(name="member", help="Export or erase one member's data.")
MemberId = Annotated[str, Argument(metavar="MEMBER", help="The member's id.")]


@member.command("export")
def export_member(member_id: MemberId, site: SiteFolder = None, as_json: Json = False) -> None:
    """Print all that the site holds about a member, as JSON.

    Example: wantads member export ann --site mysite
    """
    data = open_site(site).export_member(member_id)
    print_result(data, json.dumps(data, indent=2), as_json)


@member.command("erase")
def erase_member(
    member_id: MemberId,
    site: SiteFolder = None,
    no_train: Annotated[
        bool, Option("--no-train", help="Leave the training to a running server, or to you.")
    ] = False,
    encoder: Encoder = None,
    as_json: Json = False,
) -> None:
    """Delete a member's data and posts for good, and train again without them.

    Example: wantads member erase ann --site mysite
    """
    erasure = open_site(site, encoder).erase(member_id, train=not no_train)
    counts = ", ".join(f"{name}: {count:,}" for name, count in erasure.deleted.items())
    text = f"Erased {member_id}. Deleted {counts}. Events made anonymous: {erasure.events:,}."
    if not erasure.finished:
        text = (
            f"The erasure of {member_id} is not finished. Deleted {counts}. A running server or "
            "the next command does the rest."
        )
    elif not (erasure.events or erasure.counters or any(erasure.deleted.values())):
        text = f"The site held nothing about {member_id}. Later imports will skip this id."
    print_result(erasure.to_dict(), text, as_json)
