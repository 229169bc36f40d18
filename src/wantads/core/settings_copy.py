"""The copy of a site's last good settings file.

A file that was cut short is often still valid TOML, and only the copy shows that it had more.
"""

import tomllib
from contextlib import suppress
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.files import atomic_write


def copy_path(settings_file: Path) -> Path:
    """Return where the copy of `settings_file` is kept."""
    return settings_file.with_name(f"{settings_file.name}.last-good")


def read_copy(settings_file: Path) -> str:
    """Return the last good text of `settings_file`, or "" if there is no usable copy."""
    try:
        text = copy_path(settings_file).read_bytes().decode()
        tomllib.loads(text)
    except (OSError, ValueError):
        return ""
    return text


def save_copy(settings_file: Path, text: str) -> None:
    """Keep `text` as the last good one. On a full or read-only disk, the earlier copy stays."""
    if text != read_copy(settings_file):
        with suppress(InputError), atomic_write(copy_path(settings_file), private=True) as file:
            file.write(text.encode())


def is_cut_short(text: str, last_good: str) -> bool:
    """Return whether the valid TOML `text` is the `last_good` one without its end."""
    values, earlier = tomllib.loads(text), tomllib.loads(last_good)
    if last_good.startswith(text):
        return values != earlier
    # The same save may have changed a value too. A file that was written anew opens differently.
    opens_alike = text.partition("\n")[0] == last_good.partition("\n")[0]
    names, earlier_names = list(values), list(earlier)
    return opens_alike and names != earlier_names and names == earlier_names[: len(names)]
