"""Notices an untrusted proxy in front of the server, without slowing a request."""

import logging
import threading
from collections import defaultdict

from wantads.core.times import HOUR, now
from wantads.serving.visitors import Address
from wantads.sites.untrusted_proxies import advice_about, record_proxy
from wantads.store.database import Database

log = logging.getLogger("wantads")
# A reader can send X-Forwarded-For too, and a reader's address is never stored. So a public
# address counts as a proxy only when it has spoken for this many others.
_READERS_OF_A_PUBLIC_PROXY = 20
_MOST_PEERS = 1000


class ProxyWatch:
    """Collects the peers whose X-Forwarded-For was ignored, and reports each proxy once an hour."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._readers: defaultdict[Address, set[int]] = defaultdict(set)
        self._reported: set[Address] = set()
        self._since = now()

    def note(self, peer: Address, forwarded: str) -> None:
        """Note that `peer` sent the header `forwarded`. This does no I/O."""
        with self._lock:
            if peer in self._readers or len(self._readers) < _MOST_PEERS:
                readers = self._readers[peer]
                if len(readers) < _READERS_OF_A_PUBLIC_PROXY:
                    readers.add(hash(forwarded))

    def report(self) -> None:
        """Log and store the proxies among the peers that were noted."""
        with self._lock:
            proxies = {
                peer
                for peer, readers in self._readers.items()
                if not peer.is_global or len(readers) >= _READERS_OF_A_PUBLIC_PROXY
            }
            new = proxies - self._reported
            self._reported |= new
            if now() - self._since > HOUR:
                self._readers.clear()
                self._reported.clear()
                self._since = now()
        for proxy in new:
            log.warning(advice_about(str(proxy)))
            with self._database.writing() as connection:
                record_proxy(connection, str(proxy))
