"""The keyed hashes that stand for people, and the list of those that were erased."""

import hashlib
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from wantads.store.site_schema import erased
from wantads.store.site_values import site_value


@dataclass(frozen=True)
class Pseudonyms:
    """Makes the keyed hashes that stand in the ledger for members, visitors and addresses."""

    secret: bytes

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        """Load the site's secret for hashing."""
        return cls(bytes.fromhex(site_value(connection, "hash secret")))

    def __call__(self, kind: str, name: str) -> int:
        """Return the pseudonym of `name` among those of its `kind`: 63 bits, and never 0."""
        digest = hashlib.blake2b(f"{kind} {name}".encode(), key=self.secret, digest_size=8).digest()
        return int.from_bytes(digest) >> 1 | 1

    def of_member(self, member: str) -> tuple[int, int]:
        """Return the pseudonyms for the events that name `member`, and for those that don't."""
        return self("member", member), self("unnamed member", member)


@dataclass(frozen=True)
class ErasedMembers:
    """The pseudonyms of erased members. Nothing else is kept, and these stop their return."""

    members: frozenset[int]
    pseudonyms: Pseudonyms

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        """Load the site's erased members."""
        return cls(frozenset(connection.scalars(erased.select())), Pseudonyms.of(connection))

    def is_erased(self, member: str) -> bool:
        """Return whether the member with this id was erased."""
        return bool(self.members) and self.pseudonyms("member", member) in self.members
