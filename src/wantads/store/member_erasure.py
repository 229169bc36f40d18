"""Deletes a member from the site's tables, and takes them out of the ledger."""

import secrets

import sqlalchemy as sa

from wantads.store import ledger_schema, site_schema
from wantads.store.bulk_statements import add_to_counters, delete_rows, replace_row
from wantads.store.change_stamps import record_change
from wantads.store.database import Database
from wantads.store.ledger_pruning import delete_in_batches, event_batches, row_batches
from wantads.store.ledger_schema import COUNTERS, events, page_visits, totals
from wantads.store.site_schema import MEMBER_COLUMNS, TABLES, blocks, posts

_TABLES_BY_POST = ("readings", "briefs", "shortlists", "overrides", "pooled", "marks")


def delete_member(
    connection: sa.Connection, member: str, pseudonyms: tuple[int, int]
) -> dict[str, int]:
    """Mark the `pseudonyms` as erased and delete the rows of `member`. Return counts by table."""
    for pseudonym in pseudonyms:
        replace_row(connection, site_schema.erased, member=pseudonym)
    their_posts = sa.select(posts.c.id).filter_by(author=member)
    for name in _TABLES_BY_POST:
        delete_rows(connection, TABLES[name], TABLES[name].c.post.in_(their_posts))
    delete_rows(connection, blocks, blocks.c.place.in_(their_posts), scope="post")
    delete_rows(connection, blocks, scope="author", place=member)
    deleted = {}
    for name, columns in MEMBER_COLUMNS.items():
        names_them = sa.or_(*(column == member for column in TABLES[name].c[columns]))
        deleted[name] = delete_rows(connection, TABLES[name], names_them)
    for subject in ("erased", "members", "posts", "rules"):
        record_change(connection, subject)
    return deleted


def anonymize_member(ledger: Database, member: str, pseudonyms: tuple[int, int]) -> int:
    """Take `member` and their `pseudonyms` out of the ledger. Return how many events changed.

    The events stay under random visitors, so that totals add up and no link counts again.
    """
    random_visitor = secrets.randbits(62)

    def new_visitor(table: sa.Table) -> sa.Case[int]:
        # The two pseudonyms must stay apart, since the visitor is part of some tables' keys.
        return sa.case((table.c.visitor == pseudonyms[0], random_visitor), else_=random_visitor ^ 1)

    changed = 0
    for connection, batch in event_batches(ledger):
        by_them = events.update().where(batch, events.c.visitor.in_(pseudonyms))
        on_their_pages = events.update().where(batch, events.c.author == member)
        for update in (
            by_them.values(viewer="", visitor=new_visitor(events)),
            on_their_pages.values(author="", post=""),
        ):
            changed += connection.execute(update).rowcount
    for table in (ledger_schema.visitors, ledger_schema.subjects):
        for connection, batch in row_batches(ledger, table, table.c.visitor.in_(pseudonyms)):
            connection.execute(table.update().where(batch).values(visitor=new_visitor(table)))
    names_them = (page_visits.c.user == member) | (page_visits.c.visited == member)
    delete_in_batches(ledger, page_visits, names_them)
    for connection, batch in row_batches(ledger, totals, totals.c.author == member):
        for row in connection.execute(totals.delete().where(batch).returning(totals)).all():
            without_page = row.day, row.campaign, row.ad, "", ""
            amounts = [getattr(row, name) for name in COUNTERS]
            add_to_counters(connection, totals, {without_page: amounts})
    return changed
