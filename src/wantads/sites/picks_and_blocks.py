"""Sets and lists the ads that authors pick, those that are blocked, and the lifted vetoes."""

from collections.abc import Sequence

from wantads.auction.publisher_rules import Block, Lift
from wantads.core.errors import InputError
from wantads.core.id_checks import checked_id
from wantads.store import rule_queries
from wantads.store.database import Database
from wantads.store.pseudonyms import ErasedMembers


def set_picks(database: Database, author: str, ads: Sequence[str]) -> list[str]:
    """Make `ads` the picks of `author`, and return them in order.

    Raises:
        InputError: The author was erased, there are too many ads, or one is unknown.
    """
    chosen = [ads] if isinstance(ads, str) else [checked_id(ad) for ad in ads]
    with database.writing() as connection:
        if ErasedMembers.of(connection).is_erased(author):
            raise InputError(f"The member {author!r} was erased.")
        rule_queries.set_picks(connection, author, chosen)
        return rule_queries.picks_of(connection, author)


def set_block(database: Database, block: Block, remove: bool) -> Block:
    """Add or `remove` a `block`, and return it. Raises `NotFoundError` for a wrong name."""
    change = rule_queries.remove_block if remove else rule_queries.add_block
    with database.writing() as connection:
        change(connection, block)
    return block


def list_blocks(database: Database) -> list[Block]:
    """Return all blocks, in order."""
    with database.reading() as connection:
        return rule_queries.list_blocks(connection)


def set_lift(database: Database, lift: Lift, restore: bool) -> Lift:
    """Add a `lift`, or `restore` its vetoes, and return it. Raises `NotFoundError`."""
    change = rule_queries.remove_lift if restore else rule_queries.add_lift
    with database.writing() as connection:
        change(connection, lift)
    return lift


def list_lifts(database: Database) -> list[Lift]:
    """Return all lifts, in order."""
    with database.reading() as connection:
        return rule_queries.list_lifts(connection)
