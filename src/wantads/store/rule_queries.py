"""Campaigns, picks and blocks, as the campaigns package wants them."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from wantads.auction.campaigns import Campaign
from wantads.auction.publisher_rules import MOST_PICKS, Block, PublisherRules
from wantads.core.errors import InputError, NotFoundError
from wantads.store.bulk_statements import insert_rows
from wantads.store.database import record_change
from wantads.store.site_schema import ads, blocks, campaigns, picks, posts
from wantads.store.table_queries import id_in_other_case

_NAMED = {"author": posts.c.author, "post": posts.c.id, "ad": ads.c.id, "campaign": campaigns.c.id}
_SOME = campaigns.select().where(campaigns.c.id.in_(sa.bindparam("ids", expanding=True)))


def campaigns_of(
    connection: sa.Connection, ids: Collection[str] | None = None
) -> dict[str, Campaign]:
    found = (
        connection.execute(campaigns.select().order_by(campaigns.c.id))
        if ids is None
        else connection.execute(_SOME, {"ids": list(ids)})
    )
    return {row["id"]: Campaign.of(row) for row in found.mappings()}


def rules_of(connection: sa.Connection) -> PublisherRules:
    picked = connection.execute(sa.select(picks.c.author, picks.c.ad))
    return PublisherRules.of(picked, listed_blocks(connection))


def listed_blocks(connection: sa.Connection) -> list[Block]:
    return [Block(*row) for row in connection.execute(blocks.select().order_by(*blocks.c))]


def set_block(connection: sa.Connection, block: Block, wanted: bool) -> None:
    if wanted:
        _check_names(connection, block)
        insert_rows(connection, blocks, [block], "NOTHING")
    elif not connection.execute(blocks.delete().filter_by(**block._asdict())).rowcount:
        raise NotFoundError(f"Nothing blocks {block}.")
    record_change(connection, "rules")


def _check_names(connection: sa.Connection, block: Block) -> None:
    """A block may come before what it names, but one in the wrong case would never hold."""
    for kind, key in (block[:2], block[2:]):
        if kind in _NAMED and (twin := id_in_other_case(connection, key, _NAMED[kind])):
            raise NotFoundError(f"The site has no {kind} {key!r}, but has {twin!r}.")


def picks_of(connection: sa.Connection, author: str) -> list[str]:
    own = sa.select(picks.c.ad).where(picks.c.author == author).order_by(picks.c.ad)
    return list(connection.scalars(own))


def set_picks(connection: sa.Connection, author: str, chosen: Sequence[str]) -> None:
    if len(set(chosen)) > MOST_PICKS:
        raise InputError(
            f"An author can pick up to {MOST_PICKS} ads, and {len(chosen)} were named."
        )
    known = connection.scalars(sa.select(ads.c.id).where(ads.c.id.in_(chosen)))
    if unknown := set(chosen) - set(known):
        raise NotFoundError(f"The site has no ad {min(unknown)!r}.")
    stamp = record_change(connection, "rules")
    connection.execute(picks.delete().where(picks.c.author == author, picks.c.ad.not_in(chosen)))
    insert_rows(connection, picks, [(author, ad, stamp) for ad in set(chosen)], "NOTHING")
