"""Who may use a site: API keys, the console's password, and the secret for members' tokens."""

from wantads.core.id_checks import checked_id
from wantads.store import api_keys, passwords
from wantads.store.database import Database
from wantads.store.site_values import site_value


def create_key(database: Database, name: str) -> api_keys.Key:
    """Create an API key with a `name`, which may be empty, and return it with its secret."""
    with database.writing() as connection:
        return api_keys.create_key(connection, checked_id(name) if name else "")


def list_keys(database: Database) -> list[api_keys.Key]:
    """Return all API keys, without their secrets."""
    with database.reading() as connection:
        return api_keys.list_keys(connection)


def revoke_key(database: Database, key_or_id: str) -> None:
    """Revoke the key with this secret or id. Raises `NotFoundError` if there is none."""
    with database.writing() as connection:
        api_keys.revoke_key(connection, checked_id(key_or_id))


def set_password(database: Database, password: str) -> None:
    """Set the console's `password`. Raises `InputError` if it is too short or too long."""
    with database.writing() as connection:
        passwords.set_password(connection, password)


def token_secret(database: Database) -> str:
    """Return the secret with which members' tokens are signed."""
    with database.reading() as connection:
        return site_value(connection, "token secret")
