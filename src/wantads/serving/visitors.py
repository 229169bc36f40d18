"""Who is behind a request: a crawler or a person, at which address, and signed in as whom."""

import re
from collections.abc import Mapping
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import jwt
from crawlerdetect import CrawlerDetect

from wantads.core.errors import InputError
from wantads.core.times import SECOND
from wantads.store.pseudonyms import Pseudonyms

Address = IPv4Address | IPv6Address
_PREFETCH_HEADERS = ("sec-purpose", "purpose", "x-purpose", "x-moz")
# New crawlers appear faster than any list grows, so a user agent must also look like a person's:
# it names a browser's engine, a text browser, or the network library of a phone's app.
_PERSONS_SOFTWARE = re.compile(
    r"AppleWebKit/|Gecko/|Trident/|Presto/|MSIE |^(Lynx|w3m|E?Links)|CFNetwork/|Dalvik/|Android|iOS"
)
# A crawler that imitates a browser still says who it is, or how to reach its owner.
_CRAWLERS_SIGNATURE = re.compile(r"compatible; (?!MSIE)|https?://|mailto:")


@lru_cache(maxsize=4096)
def is_crawler(user_agent: str) -> bool:
    """Return whether a user agent is anything but a person's browser or app."""
    user_agent = user_agent[:500]
    if not _PERSONS_SOFTWARE.search(user_agent) or _CRAWLERS_SIGNATURE.search(user_agent):
        return True
    return bool(CrawlerDetect().is_crawler(user_agent))


def invalid_request(method: str, headers: Mapping[str, str]) -> str:
    """Return why a request for a link is not a person's view or click, or "" if it may be."""
    purposes = " ".join(headers.get(name, "") for name in _PREFETCH_HEADERS).lower()
    if method == "HEAD":
        return "head"
    if any(word in purposes for word in ("prefetch", "prerender", "preview")):
        return "prefetch"
    return "crawler" if is_crawler(headers.get("user-agent", "")) else ""


def household(address: Address | None) -> str:
    """Return a name for an address. For IPv6 it is the /56, since one home gets all of that."""
    if isinstance(address, IPv6Address):
        return address.packed[:7].hex()
    return str(address)


def browser_pseudonym(pseudonyms: Pseudonyms, address: Address | None, user_agent: str) -> int:
    """Return the pseudonym of a guest. The user agent tells apart people who share an address."""
    return pseudonyms("address", f"{household(address)} {user_agent}")


def network_pseudonym(pseudonyms: Pseudonyms, address: Address | None) -> int:
    """Return the pseudonym of an address, or 0 for this machine, which only passes visits on."""
    if address is None or address.is_loopback:
        return 0
    return pseudonyms("network", household(address))


@lru_cache(maxsize=4096)
def parsed_address(text: str) -> Address | None:
    """Return the address in `text`, without the port that some proxies add, or None."""
    text = text.strip()
    host = text[1:].partition("]")[0] if text.startswith("[") else text
    try:
        found = ip_address(host.partition(":")[0] if host.count(":") == 1 else host)
    except ValueError:
        return None
    return getattr(found, "ipv4_mapped", None) or found


@lru_cache(maxsize=4096)
def is_proxy(address: Address | None, proxies: tuple[str, ...]) -> bool:
    """Return whether an `address` is in one of the networks of trusted `proxies`."""
    return address is not None and any(address in ip_network(p, strict=False) for p in proxies)


def client_address(peer: str, forwarded: str, proxies: tuple[str, ...]) -> Address | None:
    """Return the nearest hop that isn't a trusted proxy. The client could forge earlier ones."""
    found = parsed_address(peer)
    for hop in reversed(forwarded.split(",") if forwarded else ()):
        if not is_proxy(found, proxies):
            break
        found = parsed_address(hop[:64])
    return found


def member_token(secret: str, member: str, expiry: int) -> str:
    """Return a signed token that names a `member` to the tag until `expiry`."""
    return jwt.encode({"sub": member, "exp": expiry // SECOND}, secret, "HS256")


def member_of(token: str, secret: str) -> str:
    """Return the member whom a `token` names, or raise `InputError` if it is bad or expired."""
    try:
        needed: jwt.types.Options = {"require": ["sub", "exp"], "verify_sub": False}
        return str(jwt.decode(token, secret, ["HS256"], needed, leeway=60)["sub"])
    except jwt.PyJWTError as error:
        raise InputError(f"The member's token was ignored: {error}.") from None
