"""A site's settings file."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, fields, replace
from ipaddress import ip_network
from pathlib import Path
from typing import Any, get_origin
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from wantads.core.errors import InputError
from wantads.core.files import MB, atomic_write, decode, read_bytes

SETTINGS_FILE = "wantads.toml"
_COMMENTS = {
    "time_zone": "Where days begin, and for imported times that name no zone. Set it first.",
    "currency": 'Such as "EUR". Once it is set, a price in another currency is refused.',
    "languages": "Pages in these languages get ads although the guard can't read them.",
    "personalize": "Privacy: whether a member who hasn't said either way has a profile.",
    "want_half_life_days": "How quickly what a post wants, and what it likes, fade from a profile.",
    "name": "Shown as the advertiser of house ads.",
    "public_url": 'Where browsers reach the server, such as "https://ads.example.org".',
    "trusted_proxies": 'Addresses or networks whose X-Forwarded-For counts, such as "127.0.0.1".',
    "other_pages": 'Pages that get ads although they are no posts, such as "/" and "/tag/*".',
    "fill_with_house_ads": "Whether house ads fill a slot to which no ad is relevant.",
    "click_prior": "The click rate to assume until served views show the real one.",
    "exploration": "The share of decisions in which a little-seen ad gets the last slot.",
    "clicks_per_visitor": "What one visitor may do on one campaign in a day. More is a flood.",
    "retention_days": "How long raw events are kept. Totals are kept for good.",
    "author_share": "The part of the spend on their pages that authors earn, for the report.",
    "train_every_hours": "How often the server trains by itself; 0 for never.",
    "database_url": "Set by `wantads move`. Empty for the SQLite files in this folder.",
}
_RANGES = {
    "want_half_life_days": (1, 36_500),
    "like_half_life_days": (1, 36_500),
    "click_prior": (0.000001, 0.5),
    "exploration": (0, 1),
    "clicks_per_visitor": (1, 10**9),
    "views_per_visitor": (1, 10**9),
    "retention_days": (2, 36_500),  # an event must outlive its link, or the link could count again
    "author_share": (0, 1),
    "train_every_hours": (0, 8760),
}


@dataclass(frozen=True)
class Settings:
    time_zone: str = "UTC"
    currency: str = ""
    languages: tuple[str, ...] = ()
    personalize: bool = True
    want_half_life_days: int = 30
    like_half_life_days: int = 180
    name: str = "This site"
    public_url: str = ""
    trusted_proxies: tuple[str, ...] = ()
    other_pages: tuple[str, ...] = ()
    fill_with_house_ads: bool = True
    click_prior: float = 0.001
    exploration: float = 0.05
    clicks_per_visitor: int = 3
    views_per_visitor: int = 300
    retention_days: int = 90
    author_share: float = 0.0
    train_every_hours: float = 0.0
    database_url: str = ""

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(
                f"{self.time_zone!r} is no time zone. Use one such as Europe/Berlin."
            ) from None
        if not re.fullmatch("([A-Z]{3})?", self.currency):
            raise InputError(f"{self.currency!r} is no currency code. Use one such as USD or EUR.")
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"{name} is {value}. Give {least} to {most:,}.")
        if not re.fullmatch(r"(https?://[!-~]+)?", self.public_url):
            raise InputError("public_url must begin with https:// or http://, and hold no space.")
        for proxy in self.trusted_proxies:
            try:
                ip_network(proxy, strict=False)
            except ValueError:
                raise InputError(
                    f"trusted_proxies has {proxy!r}. Give an address, or a network like 10.0.0.0/8."
                ) from None

    def to_toml(self) -> str:
        lines = []
        for field in fields(self):
            lines += [f"\n# {_COMMENTS[field.name]}"] if field.name in _COMMENTS else []
            value = json.dumps(getattr(self, field.name), ensure_ascii=False)
            lines.append(f"{field.name} = {value}")
        return "\n".join(lines).lstrip() + "\n"


def read_settings(path: Path) -> Settings:
    try:
        stored = tomllib.loads(_text_of(path))
        return Settings(**{key: _checked(key, value) for key, value in stored.items()})
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from error


def change_settings(path: Path, **changes: Any) -> None:
    """The file keeps its other lines and comments."""
    import tomlkit

    checked = {key: _checked(key, value) for key, value in changes.items()}
    replace(read_settings(path), **checked)
    document = tomlkit.parse(_text_of(path))
    document.update(checked)
    with atomic_write(path) as file:
        file.write(tomlkit.dumps(document).encode())


def _text_of(path: Path) -> str:
    return decode(read_bytes(path, MB), path) if os.path.exists(path) else ""


def _checked(key: str, value: Any) -> Any:
    """A misspelt setting is an error: ignoring it could switch off a privacy choice."""
    kinds = {field.name: field.type for field in fields(Settings)}
    if key not in kinds:
        raise InputError(f"there is no setting {key!r}. The settings are: {', '.join(kinds)}.")
    if get_origin(kinds[key]) is tuple:
        value = [value] if isinstance(value, str) else value
        if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
            return tuple(value)
    elif type(value) is kinds[key] or (kinds[key] is float and type(value) is int):
        return value
    raise InputError(
        f"{key} can't be {value!r}. Its default is {json.dumps(getattr(Settings, key))}."
    )
