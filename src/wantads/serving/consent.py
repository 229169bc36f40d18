"""Which members allow personalization, kept in memory for requests."""

from wantads.core.settings import Settings
from wantads.sites.member_profiles import allows_profile
from wantads.store.database import Connection
from wantads.store.serving_queries import privacy_choices


class Consent:
    """Holds only the members who differ from the default in the `settings`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._stamp: int | None = None
        self._exceptions: set[str] = set()

    def allows(self, member: str) -> bool:
        """Return whether a member's data may be used and kept."""
        return self.settings.personalize != (member in self._exceptions)

    def catch_up(self, connection: Connection, stamp: int) -> None:
        """Read the choices that were made since the last call, up to `stamp`."""
        for member in privacy_choices(connection, self._stamp):
            if allows_profile(member, self.settings) == self.settings.personalize:
                self._exceptions.discard(member["id"])
            else:
                self._exceptions.add(member["id"])
        self._stamp = stamp
