"""The console's password, stored as a salt and a slow hash. There is none until one is set."""

import hashlib
import hmac
import secrets

import sqlalchemy as sa

from wantads.core.errors import InputError
from wantads.store.site_values import set_site_value, site_value

SHORTEST, LONGEST = 10, 500


def set_password(connection: sa.Connection, password: str) -> None:
    """Store a hash of `password`. Raises `InputError` if it is too short or too long."""
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"The password must have {SHORTEST} to {LONGEST} characters.")
    salt = secrets.token_hex(16)
    set_site_value(connection, "password", f"{salt} {_hash_password(password, salt)}")


def stored_password(connection: sa.Connection) -> str:
    """Return the stored salt and hash, or "" if no password is set."""
    return site_value(connection, "password")


def is_correct_password(password: str, stored: str) -> bool:
    """Return whether `password` is the one from which `stored` was made."""
    salt, _, expected = stored.partition(" ")
    return bool(stored) and hmac.compare_digest(_hash_password(password, salt), expected)


def _hash_password(password: str, salt: str) -> str:
    encoded = password.encode(errors="replace")
    return hashlib.scrypt(encoded, salt=salt.encode(), n=2**15, r=8, p=3, maxmem=2**26).hex()
