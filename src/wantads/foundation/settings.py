"""A site's settings file."""

import json
import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from wantads.foundation.errors import InputError
from wantads.foundation.files import MB, decode, read_bytes

SETTINGS_FILE = "wantads.toml"
_COMMENTS = {
    "time_zone": "For imported times that name no zone. Set it before importing them.",
    "currency": 'Such as "EUR". Once it is set, a price in another currency is refused.',
    "languages": "Pages in these languages get ads although the guard can't read them.",
    "personalize": "Privacy: whether a member who hasn't said either way has a profile.",
    "want_half_life_days": "How quickly what a post wants, and what it likes, fade from a profile.",
}


@dataclass(frozen=True)
class Settings:
    time_zone: str = "UTC"
    currency: str = ""
    languages: tuple[str, ...] = ()
    personalize: bool = True
    want_half_life_days: int = 30
    like_half_life_days: int = 180

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(
                f"{self.time_zone!r} is no time zone. Use one such as Europe/Berlin."
            ) from None
        if not re.fullmatch("([A-Z]{3})?", self.currency):
            raise InputError(f"{self.currency!r} is no currency code. Use one such as USD or EUR.")
        if min(self.want_half_life_days, self.like_half_life_days) < 1:
            raise InputError("A half-life must be at least one day.")

    def to_toml(self) -> str:
        lines = []
        for field in fields(self):
            lines += [f"\n# {_COMMENTS[field.name]}"] if field.name in _COMMENTS else []
            lines.append(f"{field.name} = {json.dumps(getattr(self, field.name))}")
        return "\n".join(lines).lstrip() + "\n"


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    text = decode(read_bytes(path, MB), path)
    try:
        return Settings(**{key: _checked(key, value) for key, value in tomllib.loads(text).items()})
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from error


def _checked(key: str, value: Any) -> Any:
    """A misspelt setting is an error: ignoring it could switch off a privacy choice."""
    kinds = {field.name: field.type for field in fields(Settings)}
    if key not in kinds:
        raise InputError(f"there is no setting {key!r}. The settings are: {', '.join(kinds)}.")
    if get_origin(kinds[key]) is tuple:
        value = [value] if isinstance(value, str) else value
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return tuple(value)
    elif type(value) is kinds[key]:
        return value
    raise InputError(
        f"{key} can't be {value!r}. Its default is {json.dumps(getattr(Settings, key))}."
    )
