"""Saves a dataclass of arrays as a folder: a versioned manifest, and a ``.npy`` file for each
array.

A folder appears whole or not at all, loads by memory map, and is never unpickled. The class's own
annotations say what to load, so a file can't choose what gets built.
"""

import json
import shutil
import threading
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from tokenize import TokenError
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from wantads.core.arrays import Array
from wantads.core.errors import InputError, ModelError
from wantads.core.files import flush_to_disk, hidden_sibling
from wantads.core.remedies import Remedy

Saved = TypeVar("Saved")
MANIFEST = "manifest.json"
# NumPy parses a header with `ast`, which in Python 3.11 can fail if two threads use it at once.
_parsing = threading.Lock()


def save(value: object, folder: Path, version: int) -> None:
    """Save the dataclass `value` in a new `folder`, marked with the format `version`.

    A folder that exists is never changed, since other processes may have it mapped.

    Raises:
        OSError: The folder exists or can't be written.
    """
    draft = hidden_sibling(folder)
    draft.mkdir(parents=True)
    try:
        arrays: dict[str, Array] = {}
        stored = _flatten(value, "", arrays)
        digests = {name: _digest(array) for name, array in arrays.items()}
        manifest = {"version": version, "fields": stored, "digests": digests}
        for name, array in arrays.items():
            with (draft / f"{name}.npy").open("wb") as file:
                np.save(file, array, allow_pickle=False)
                flush_to_disk(file)
        with (draft / MANIFEST).open("w", encoding="utf-8") as text:
            json.dump(manifest, text, indent=1)
            flush_to_disk(text)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def replace(value: object, folder: Path, version: int) -> None:
    """Save as `save` does, in place of an earlier save in `folder` if there is one.

    Raises:
        InputError: The folder holds anything but an earlier save, or can't be written.
    """
    try:
        names = [path.name for path in folder.iterdir()] if folder.exists() else []
        if names and [name for name in names if not name.endswith(".npy")] != [MANIFEST]:
            raise InputError(f"{folder} holds other files. Name a new folder.")
        place = folder.resolve()
        new = hidden_sibling(place)
        old = hidden_sibling(place)
        save(value, new, version)
        if place.exists():
            place.rename(old)
        new.rename(place)
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise InputError(f"{folder} can't be written: {error.strerror}.") from error


def load(
    kind: type[Saved], folder: Path, version: int, remedy: str | Remedy = "Build it again."
) -> Saved:
    """Load the instance of the dataclass `kind` that was saved in `folder`.

    Raises:
        ModelError: The folder is missing or damaged, or its format is not `version`. The message
            ends with `remedy`.
    """
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["version"] == version:
            load_array = partial(_map_array, folder, manifest["digests"])
            return cast(Saved, _rebuild(kind, manifest["fields"], load_array))
        cause = (
            f"{folder} has format version {manifest['version']}, and this release reads "
            f"version {version}. Upgrade wantads. Or:"
        )
    except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
        cause = f"{folder} is missing or damaged ({error})."
    if isinstance(remedy, Remedy):
        raise ModelError(cause, remedy)
    raise ModelError(f"{cause} {remedy}")


def map_array_file(path: Path) -> Array:
    """Return the array in the ``.npy`` file at `path`, by memory map. Any thread may call this."""
    with _parsing:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def plain_fields(folder: Path) -> dict[str, Any]:
    """Return what was saved in `folder` without loading its arrays, which is always quick.

    Raises:
        ModelError: The folder is missing or damaged.
    """
    try:
        return dict(json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["fields"])
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"{folder} is missing or damaged ({error}).") from error


def _flatten(value: object, name: str, arrays: dict[str, Array]) -> object:
    """Return `value` as JSON data. Its arrays go into `arrays`, and their names stand for them."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    if is_dataclass(value):
        return {
            field.name: _flatten(
                getattr(value, field.name), f"{name}.{field.name}".lstrip("."), arrays
            )
            for field in fields(value)
        }
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        items = value if isinstance(value, dict) else value._asdict()
        return {
            key: _flatten(item, f"{name}.{key.replace(' ', '-')}", arrays)
            for key, item in items.items()
        }
    return value


def _digest(array: Array) -> str:
    return (
        xxh3_64_hexdigest(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        + f" {array.dtype.str}{array.shape}"
    )


def _map_array(folder: Path, digests: dict[str, str], name: str) -> Array:
    """Map an array and check all of it, as a changed index could crash a kernel."""
    path = folder / f"{Path(name).name}.npy"
    try:
        array = map_array_file(path)
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path.name} can't be read") from error
    if _digest(array) != digests[name]:
        raise ValueError(f"{path.name} has changed since it was saved")
    return array


def _rebuild(kind: Any, stored: Any, load_array: Callable[[str], Array]) -> Any:
    if stored is None:
        return None
    if isinstance(kind, UnionType) or type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        # A field that the save lacks came in a later release, and has a default.
        hints = {name: hint for name, hint in get_type_hints(kind).items() if name in stored}
        values = {name: _rebuild(hint, stored[name], load_array) for name, hint in hints.items()}
        return cast(Any, kind)(**values)
    if get_origin(kind) is dict:
        return {key: _rebuild(get_args(kind)[1], item, load_array) for key, item in stored.items()}
    if get_origin(kind) in (np.ndarray, NDArray):  # which of them depends on NumPy's version
        return load_array(stored)
    return tuple(stored) if get_origin(kind) is tuple else stored
