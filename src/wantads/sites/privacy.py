"""A member's rights: a copy of their data, and its erasure."""

import secrets
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from wantads.core.errors import NotFoundError
from wantads.sites import exports
from wantads.sites.member_profiles import load_members
from wantads.sites.site_storage import SiteStorage
from wantads.store import ledger_schema, site_schema
from wantads.store.api_keys import ErasedMembers, Pseudonyms
from wantads.store.bulk_statements import add_to_counters, insert_rows
from wantads.store.database import Database, record_change
from wantads.store.ledger_events import by_key, stretches
from wantads.store.ledger_schema import events, page_visits, totals
from wantads.store.rule_queries import picks_of
from wantads.store.site_schema import blocks, posts
from wantads.store.table_queries import id_in_other_case, table_frame
from wantads.tables.table_schemas import schema_named

_OF_A_POST = ("readings", "briefs", "shortlists", "overrides", "pooled", "marks")


@dataclass(frozen=True)
class Erasure:
    member: str
    deleted: dict[str, int]  # rows, by table
    events: int  # which no longer name them

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def member_data(storage: SiteStorage, member: str) -> dict[str, Any]:
    """Who visited them, or saw ads on their pages, is other people's data and is left out."""
    found: dict[str, Any] = {"member": member}
    with storage.database.reading() as connection:
        for name in ("members", "posts", "clicks", "visits"):
            own = site_schema.metadata.tables[name].c[site_schema.MEMBER_COLUMNS[name][0]] == member
            rows = table_frame(connection, name, exports.stored_names(schema_named(name)), own)
            found[name] = exports.exported(rows, schema_named(name)).to_dicts()
        found["picks"] = picks_of(connection, member)
        blocked = sa.select(blocks.c.kind, blocks.c.value).filter_by(scope="author", place=member)
        found["blocks"] = [row._asdict() for row in connection.execute(blocked)]
        found["profile"] = asdict(
            load_members(connection, storage.settings, [member]).profile(member)
        )
        keys = Pseudonyms.of(connection).of_member(member)
    with storage.ledger.reading() as connection:
        found["events"] = exports.raw_events(connection, events.c.visitor.in_(keys)).to_dicts()
        visited = connection.execute(page_visits.select().where(page_visits.c.user == member))
        found["page_visits"] = [row._asdict() for row in visited]
    return found


def erase(storage: SiteStorage, member: str) -> Erasure:
    """Safe to repeat. The pseudonym is stored first, so that nothing new is recorded for them."""
    with storage.database.reading() as connection:  # it may scan every click, so not under the lock
        _check_case(connection, member)
    with storage.database.writing() as connection:
        keys = Pseudonyms.of(connection).of_member(member)
        insert_rows(connection, site_schema.erased, [(key,) for key in keys], "NOTHING")
        deleted = _delete_rows(connection, member)
        for subject in ("erased", "members", "posts", "rules"):
            record_change(connection, subject)
    anonymized = _anonymize(storage.ledger, member, keys)
    drop_history(storage)
    return Erasure(member, deleted, anonymized)


def drop_history(storage: SiteStorage) -> bool:
    """False while a long read keeps erased rows in a journal. A server then tries again."""
    return all([storage.database.drop_history(), storage.ledger.drop_history()])


def _check_case(connection: sa.Connection, member: str) -> None:
    """An erased id can never be used again, so a slip of the shift key must not pass."""
    tables = site_schema.metadata.tables
    named = (tables[name].c[columns[0]] for name, columns in site_schema.MEMBER_COLUMNS.items())
    if ErasedMembers.of(connection).spares(member) and (
        twin := id_in_other_case(connection, member, *named)
    ):
        raise NotFoundError(
            f"The site has no member {member!r}, but has {twin!r}. Nothing was erased."
        )


def _delete_rows(connection: sa.Connection, member: str) -> dict[str, int]:
    tables, theirs = (
        site_schema.metadata.tables,
        sa.select(posts.c.id).where(posts.c.author == member),
    )
    for name in _OF_A_POST:
        connection.execute(tables[name].delete().where(tables[name].c.post.in_(theirs)))
    on_their_posts = (blocks.c.scope == "post") & blocks.c.place.in_(theirs)
    on_their_pages = (blocks.c.scope == "author") & (blocks.c.place == member)
    connection.execute(blocks.delete().where(on_their_posts | on_their_pages))
    return {
        name: connection.execute(
            tables[name].delete().where(sa.or_(*(tables[name].c[c] == member for c in columns)))
        ).rowcount
        for name, columns in site_schema.MEMBER_COLUMNS.items()
    }


def _anonymize(ledger: Database, member: str, keys: tuple[int, int]) -> int:
    """Events stay, so that totals add up and no link counts again, but under a random visitor."""
    mask, changed = secrets.randbits(62), 0

    def stranger(table: sa.Table) -> sa.Case[int]:
        return sa.case((table.c.visitor == keys[0], mask), else_=mask ^ 1)

    for connection, stretch in stretches(ledger):
        own = events.update().where(stretch, events.c.visitor.in_(keys))
        changed += connection.execute(own.values(viewer="", visitor=stranger(events))).rowcount
        on_their_pages = events.update().where(stretch, events.c.author == member)
        changed += connection.execute(on_their_pages.values(author="", post="")).rowcount
    for table in (ledger_schema.visitors, ledger_schema.subjects):
        for connection, rows in by_key(ledger, table, table.c.visitor.in_(keys)):
            connection.execute(table.update().where(rows).values(visitor=stranger(table)))
    named = (page_visits.c.user == member) | (page_visits.c.visited == member)
    for connection, rows in by_key(ledger, page_visits, named):
        connection.execute(page_visits.delete().where(rows))
    for connection, rows in by_key(ledger, totals, totals.c.author == member):
        for row in connection.execute(totals.delete().where(rows).returning(*totals.c)).all():
            add_to_counters(connection, totals, {(*row[:3], "", ""): row[5:]})
    return changed
