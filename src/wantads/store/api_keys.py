"""The site's secrets and API keys."""

import hashlib
import secrets
from dataclasses import asdict, dataclass
from typing import Any, Self

import sqlalchemy as sa

from wantads.core.errors import NotFoundError
from wantads.core.times import format_time, now
from wantads.store.bulk_statements import insert_rows
from wantads.store.database import record_change
from wantads.store.site_schema import erased, facts, keys


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    created: str
    revoked: str | None = None
    key: str | None = None  # known only when it is created

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or name != "key"}


@dataclass(frozen=True)
class Pseudonyms:
    """Keyed hashes, which stand in the ledger for members, visitors and addresses."""

    secret: bytes

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        return cls(bytes.fromhex(site_value(connection, "hash secret")))

    def __call__(self, kind: str, name: str) -> int:
        digest = hashlib.blake2b(f"{kind} {name}".encode(), key=self.secret, digest_size=8).digest()
        return int.from_bytes(digest) >> 1 | 1

    def of_member(self, member: str) -> tuple[int, int]:
        """For the events that name them, and for those that don't."""
        return self("member", member), self("unnamed member", member)


@dataclass(frozen=True)
class ErasedMembers:
    """All that is kept of an erased member is their pseudonym, to keep them from coming back."""

    members: frozenset[int]
    pseudonyms: Pseudonyms

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        return cls(frozenset(connection.scalars(erased.select())), Pseudonyms.of(connection))

    def spares(self, member: str) -> bool:
        return not self.members or self.pseudonyms("member", member) not in self.members


def site_value(connection: sa.Connection, name: str) -> str:
    return connection.scalar(sa.select(facts.c.value).where(facts.c.name == name)) or ""


def set_site_value(connection: sa.Connection, name: str, value: str) -> None:
    insert_rows(connection, facts, [(name, value)], "UPDATE SET value = excluded.value")
    record_change(connection, "facts")


def hash_token(token: str) -> str:
    """A token is random and long, so a quick hash keeps it safe."""
    return hashlib.sha256(token.encode()).hexdigest()


def create_key(connection: sa.Connection, name: str) -> Key:
    key_id, created = secrets.token_hex(4), now()
    key = f"wa_{key_id}_{secrets.token_hex(24)}"
    insert_rows(connection, keys, [(key_id, name, hash_token(key), created, None)])
    record_change(connection, "keys")
    return Key(key_id, name, format_time(created), key=key)


def listed_keys(connection: sa.Connection) -> list[Key]:
    return [
        Key(row.id, row.name, format_time(row.created), row.revoked and format_time(row.revoked))
        for row in connection.execute(keys.select().order_by(keys.c.created))
    ]


def revoke_key(connection: sa.Connection, key_or_id: str) -> None:
    named = (keys.c.id == key_or_id) | (keys.c.digest == hash_token(key_or_id))
    revoked = sa.func.coalesce(keys.c.revoked, now())
    if not connection.execute(keys.update().where(named).values(revoked=revoked)).rowcount:
        raise NotFoundError("The site has no such key. See their ids with: wantads key list")
    record_change(connection, "keys")


def valid_digests(connection: sa.Connection) -> frozenset[str]:
    return frozenset(connection.scalars(sa.select(keys.c.digest).where(keys.c.revoked.is_(None))))
