"""A member's rights: a copy of their data, and its erasure."""

from dataclasses import asdict, dataclass
from typing import Any

from wantads.core.errors import NotFoundError
from wantads.sites.exports import exported_rows, format_events
from wantads.sites.member_profiles import author_profile
from wantads.sites.site_storage import SiteStorage
from wantads.store import ledger_events, member_erasure, model_folders, rule_queries
from wantads.store.member_queries import OWNER_COLUMNS, member_in_other_case
from wantads.store.pseudonyms import ErasedMembers, Pseudonyms
from wantads.store.table_queries import count_where
from wantads.tables.table_schemas import schema_named


@dataclass(frozen=True)
class Erasure:
    """How many rows of a `member` were `deleted`, by table, and how many `events` were changed."""

    member: str
    deleted: dict[str, int]
    events: int

    def to_dict(self) -> dict[str, Any]:
        """Return the fields for JSON."""
        return asdict(self)


def export_member(storage: SiteStorage, member: str) -> dict[str, Any]:
    """Return all that the site holds about `member`, ready for JSON.

    Who visited them, or saw ads on their pages, is other people's data and is left out.
    """
    data: dict[str, Any] = {"member": member}
    with storage.database.reading() as connection:
        for name in ("members", "posts", "clicks", "visits"):
            rows = exported_rows(connection, schema_named(name), {OWNER_COLUMNS[name]: member})
            data[name] = rows.to_dicts()
        data["picks"] = rule_queries.picks_of(connection, member)
        blocks = rule_queries.list_blocks(connection, scope="author", place=member)
        data["blocks"] = [{"kind": block.kind, "value": block.value} for block in blocks]
        pseudonyms = Pseudonyms.of(connection).of_member(member)
    data["profile"] = asdict(author_profile(storage, member))
    with storage.ledger.reading() as connection:
        events = ledger_events.raw_events(connection, visitors=pseudonyms)
        data["events"] = format_events(events).to_dicts()
        data["page_visits"] = ledger_events.served_visits(connection, user=member).to_dicts()
    return data


def erase_member(storage: SiteStorage, member: str, train: bool) -> Erasure:
    """Erase `member`, and with `train` replace the model too. It is safe to repeat.

    Raises:
        NotFoundError: The site has the id only in another letter case. An erased id can never be
            used again, so a slip of the shift key must not pass.
    """
    with storage.database.reading() as connection:  # it may scan every click, so not as the writer
        erased = ErasedMembers.of(connection)
        if not erased.is_erased(member) and (similar := member_in_other_case(connection, member)):
            raise NotFoundError(
                f"The site has no member {member!r}, but has {similar!r}. Nothing was erased."
            )
    pseudonyms = erased.pseudonyms.of_member(member)
    # The site's tables come first: once the pseudonyms are stored, nothing new is recorded.
    with storage.database.writing() as connection:
        deleted = member_erasure.delete_member(connection, member, pseudonyms)
    events = member_erasure.anonymize_member(storage.ledger, member, pseudonyms)
    drop_history(storage)
    if train and model_folders.current_model(storage.folder):
        _replace_model(storage)
        drop_history(storage)
    return Erasure(member, deleted, events)


def drop_history(storage: SiteStorage) -> bool:
    """Empty both journals. Return False if a long read kept one; a server then tries again."""
    return all([storage.database.drop_history(), storage.ledger.drop_history()])


def _replace_model(storage: SiteStorage) -> None:
    from wantads.sites.site_training import train_site

    with storage.database.reading() as connection:
        can_train = count_where(connection, "ads") or count_where(connection, "clicks")
    if can_train:
        train_site(storage)
    else:
        model_folders.delete_all(storage.folder)
