"""The console's password. There is none until one is set."""

import hashlib
import hmac
import secrets

import sqlalchemy as sa

from wantads.core.errors import InputError
from wantads.store.api_keys import set_site_value, site_value

SHORTEST, LONGEST = 10, 500


def set_password(connection: sa.Connection, password: str) -> None:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"The password must have {SHORTEST} to {LONGEST} characters.")
    salt = secrets.token_hex(16)
    set_site_value(connection, "password", f"{salt} {_stretched(password, salt)}")


def stored_password(connection: sa.Connection) -> str:
    return site_value(connection, "password")


def matches(password: str, stored: str) -> bool:
    salt, _, expected = stored.partition(" ")
    return bool(stored) and hmac.compare_digest(_stretched(password, salt), expected)


def _stretched(password: str, salt: str) -> str:
    typed = password.encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**15, r=8, p=3, maxmem=2**26).hex()
