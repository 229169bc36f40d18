"""API keys, of which only hashes are stored."""

import hashlib
import secrets
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from wantads.core.errors import NotFoundError
from wantads.core.remedies import Remedy
from wantads.core.times import format_time, now
from wantads.store.change_stamps import record_change
from wantads.store.site_schema import keys


@dataclass(frozen=True)
class Key:
    """An API key.

    Attributes:
        id: The public part, by which the key is listed and revoked.
        name: What the key is for.
        created: When it was created, in ISO 8601.
        revoked: When it was revoked, or None while it is valid.
        key: The secret itself, which is known only when the key is created.
    """

    id: str
    name: str
    created: str
    revoked: str | None = None
    key: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the fields for JSON, without `key` where it isn't known."""
        return {name: value for name, value in asdict(self).items() if value or name != "key"}


def hash_token(token: str) -> str:
    """Return the hash to store for `token`. A token is random and long, so a quick hash is safe."""
    return hashlib.sha256(token.encode()).hexdigest()


def create_key(connection: sa.Connection, name: str) -> Key:
    """Create a key called `name`, and return it with its secret."""
    key_id = secrets.token_hex(4)
    secret = f"wa_{key_id}_{secrets.token_hex(24)}"
    created = now()
    connection.execute(
        keys.insert().values(id=key_id, name=name, digest=hash_token(secret), created=created)
    )
    record_change(connection, "keys")
    return Key(key_id, name, format_time(created), key=secret)


def list_keys(connection: sa.Connection) -> list[Key]:
    """Return all keys, revoked ones too, the oldest first."""
    return [
        Key(row.id, row.name, format_time(row.created), row.revoked and format_time(row.revoked))
        for row in connection.execute(keys.select().order_by(keys.c.created))
    ]


def revoke_key(connection: sa.Connection, key_or_id: str) -> None:
    """Revoke the key with this secret or id. Raises `NotFoundError` if there is none."""
    named = (keys.c.id == key_or_id) | (keys.c.digest == hash_token(key_or_id))
    revoked = sa.func.coalesce(keys.c.revoked, now())
    if not connection.execute(keys.update().where(named).values(revoked=revoked)).rowcount:
        raise NotFoundError("The site has no such key.", Remedy.LIST_KEYS)
    record_change(connection, "keys")


def valid_digests(connection: sa.Connection) -> frozenset[str]:
    """Return the hashes of the keys that are not revoked."""
    return frozenset(connection.scalars(sa.select(keys.c.digest).filter_by(revoked=None)))
