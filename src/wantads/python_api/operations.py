"""The half of the front door that runs a site's ads: deciding, counting, reporting and access."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wantads.auction.publisher_rules import Block
from wantads.core.errors import InputError
from wantads.core.files import PathLike, read_bytes
from wantads.core.times import HOUR, now
from wantads.sites import ad_images, reports
from wantads.sites.reports import DayLike, ReportRow
from wantads.sites.site_storage import SiteStorage
from wantads.store import api_keys, passwords, rule_queries
from wantads.store.api_keys import Key

if TYPE_CHECKING:
    from wantads.serving.decision_messages import Decision
    from wantads.serving.in_process import InProcessServer
    from wantads.sites.unmet_demand import Demand

LOCAL_URL = "http://127.0.0.1:8000"


class Operations:
    def __init__(self, storage: SiteStorage) -> None:
        self.storage = storage
        self._ad_server: InProcessServer | None = None
        self._opening = threading.Lock()

    def decide(
        self,
        page: Mapping[str, Any] | None = None,
        *,
        viewer: str | None = None,
        visitor: Mapping[str, Any] | None = None,
        count: int = 1,
        explain: bool = False,
        why_not: str | None = None,
        preview: bool | None = None,
    ) -> "Decision":
        """As POST /v1/decisions. The links lead to the `public_url` of the settings."""
        from wantads.serving.decision_messages import DecisionRequest

        request = DecisionRequest.of(
            page=page,
            viewer=viewer,
            visitor=visitor,
            count=count,
            explain=explain,
            why_not=why_not,
            preview=preview,
        )
        return self._in_process().decide(
            request, self.storage.settings.public_url.rstrip("/") or LOCAL_URL
        )

    def follow(self, url: str, *, ip: str = "") -> str:
        """Record a view or click without a server. Returns "counted", "repeated" or why not."""
        return self._in_process().follow(url, ip)

    def flush(self) -> None:
        """Write the counts of this object's decisions now. They also go when Python exits."""
        if self._ad_server:
            self._ad_server.flush()

    def report(
        self,
        by: str | Iterable[str] = "campaign",
        *,
        from_: DayLike = None,
        to: DayLike = None,
        advertiser: str | None = None,
    ) -> list[ReportRow]:
        """By any mix of campaign, advertiser, ad, day, post and author. Both days are included."""
        self.flush()
        days = reports.days_of(from_, to, self.storage.settings.time_zone)
        return reports.report(self.storage, reports.groupings_of(by), days, advertiser)

    def invalid_events(self, *, from_: DayLike = None, to: DayLike = None) -> dict[str, int]:
        """How many there were for each reason."""
        days = reports.days_of(from_, to, self.storage.settings.time_zone)
        return reports.invalid_by_reason(reports.daily_tallies(self.storage, days))

    def void(
        self,
        reason: str,
        *,
        event: str | None = None,
        visitor: str | None = None,
        campaign: str | None = None,
        ad: str | None = None,
        from_: DayLike = None,
        to: DayLike = None,
    ) -> dict[str, Any]:
        """Take back the events that meet every filter, and return their charges to the budget."""
        from wantads.sites.voids import void_events

        days = reports.days_of(from_, to, self.storage.settings.time_zone)
        return void_events(
            self.storage, reason, days, event=event, visitor=visitor, campaign=campaign, ad=ad
        )

    def pick(self, author: str, ads: Sequence[str]) -> list[str]:
        """Set the ads that an author has picked for their own pages; none clears them."""
        chosen = [ads] if isinstance(ads, str) else [checked_id(ad) for ad in ads]
        with self.storage.database.writing() as connection:
            if not api_keys.ErasedMembers.of(connection).spares(author := checked_id(author)):
                raise InputError(f"The member {author!r} was erased.")
            rule_queries.set_picks(connection, author, chosen)
            return rule_queries.picks_of(connection, author)

    def block(
        self,
        *,
        author: str | None = None,
        post: str | None = None,
        ad: str | None = None,
        campaign: str | None = None,
        advertiser: str | None = None,
        category: str | None = None,
        remove: bool = False,
    ) -> Block:
        """Keep some ads, or all, off an author's pages, a post or the whole site."""
        block = Block.of(
            author, post, ad=ad, campaign=campaign, advertiser=advertiser, category=category
        )
        with self.storage.database.writing() as connection:
            rule_queries.set_block(connection, block, not remove)
        return block

    def blocks(self) -> list[Block]:
        with self.storage.database.reading() as connection:
            return rule_queries.listed_blocks(connection)

    def image(self, ad: str, file: PathLike | bytes | None) -> str | None:
        """Set an ad's image, or with None remove it. Returns the name that it is served under."""
        if file is not None and not isinstance(file, bytes):
            file = read_bytes(Path(file), ad_images.LARGEST_IMAGE)
        return ad_images.set_image(self.storage.database, checked_id(ad), file)

    def override(self, post: str, sensitive: bool | None) -> None:
        """Overrule the guard on a post, or with None leave it to the guard again."""
        from wantads.sites.row_edits import override

        override(self.storage, checked_id(post), sensitive)

    def demand(self) -> "list[Demand]":
        """What several authors want and no running ad offers, the commonest first."""
        from wantads.sites.site_inventory import site_catalog
        from wantads.sites.unmet_demand import unmet_demand

        return unmet_demand(self.storage, site_catalog(self.storage.database, self.storage.cache))

    def export_member(self, member: str) -> dict[str, Any]:
        from wantads.sites.privacy import member_data

        self.flush()
        return member_data(self.storage, checked_id(member))

    def create_key(self, name: str = "") -> Key:
        """Only a hash is stored, so the key can't be shown again."""
        with self.storage.database.writing() as connection:
            return api_keys.create_key(connection, name and checked_id(name))

    def list_keys(self) -> list[Key]:
        with self.storage.database.reading() as connection:
            return api_keys.listed_keys(connection)

    def revoke_key(self, key_or_id: str) -> None:
        with self.storage.database.writing() as connection:
            api_keys.revoke_key(connection, checked_id(key_or_id))

    def set_password(self, password: str) -> None:
        """For the console. Whoever is signed in must sign in again."""
        with self.storage.database.writing() as connection:
            passwords.set_password(connection, password)

    def token_secret(self) -> str:
        """What the publisher's back end signs members' tokens with."""
        with self.storage.database.reading() as connection:
            return api_keys.site_value(connection, "token secret")

    def token(self, member: str, hours: float = 24) -> str:
        """Names a signed-in member to the tag."""
        from wantads.serving.visitors import member_token

        return member_token(self.token_secret(), checked_id(member), now() + int(hours * HOUR))

    def _in_process(self) -> "InProcessServer":
        from wantads.serving.in_process import InProcessServer

        with self._opening:
            self._ad_server = self._ad_server or InProcessServer(self.storage)
        return self._ad_server


def checked_id(key: object) -> str:
    text = str(key).strip()
    if not 0 < len(text) <= 500 or "\0" in text or text != text.encode(errors="replace").decode():
        raise InputError(f"{text[:40]!r} is no id. An id is text of 1 to 500 characters.")
    return text
