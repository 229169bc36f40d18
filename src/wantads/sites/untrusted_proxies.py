"""The proxies whose X-Forwarded-For a server has ignored, kept so that `status` can name them."""

import json
from ipaddress import ip_address, ip_network

from wantads.core.settings import Settings
from wantads.core.times import DAY, now
from wantads.store.database import Connection
from wantads.store.site_values import set_site_value, site_value

_SITE_VALUE = "untrusted proxies"
_REMEMBERED_FOR = 7 * DAY
_MOST_KEPT = 5


def record_proxy(connection: Connection, address: str) -> None:
    """Record that a proxy at `address` was met just now."""
    others = [(known, time) for known, time in _recently_met(connection) if known != address]
    set_site_value(connection, _SITE_VALUE, json.dumps([(address, now()), *others][:_MOST_KEPT]))


def untrusted_proxies(connection: Connection, settings: Settings) -> list[str]:
    """Return the addresses of the proxies that were met lately, and that `settings` don't trust."""
    trusted = [ip_network(proxy, strict=False) for proxy in settings.proxies]
    return [
        address
        for address, _ in _recently_met(connection)
        if not any(ip_address(address) in network for network in trusted)
    ]


def advice_about(address: str) -> str:
    """Return what the log and `status` say about an untrusted proxy at `address`."""
    return (
        f"Requests came through a proxy at {address} that is not trusted, so all its readers "
        "count as one visitor. If it is yours, add it to the setting trusted_proxies."
    )


def _recently_met(connection: Connection) -> list[tuple[str, int]]:
    met = json.loads(site_value(connection, _SITE_VALUE) or "[]")
    return [(address, time) for address, time in met if now() - time < _REMEMBERED_FOR]
