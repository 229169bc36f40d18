"""Saves a dataclass of arrays as a folder: a versioned manifest and one ``.npy`` file an array.

A folder appears whole or not at all, loads by memory map, and is never unpickled. The class's
own annotations say what to load, so a file can't choose what gets built.
"""

import json
import os
import shutil
import uuid
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from tokenize import TokenError
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from wantads.core.arrays import Array
from wantads.core.errors import InputError, ModelError

Saved = TypeVar("Saved")
MANIFEST = "manifest.json"


def save(value: object, folder: Path, version: int) -> None:
    """Write a new folder. One that exists is never changed, since others may have it mapped."""
    draft = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
    draft.mkdir(parents=True)
    try:
        arrays: dict[str, Array] = {}
        stored = _flattened(value, "", arrays)
        digests = {name: _digest(array) for name, array in arrays.items()}
        manifest = {"version": version, "fields": stored, "digests": digests}
        for name, array in arrays.items():
            with (draft / f"{name}.npy").open("wb") as file:
                np.save(file, array, allow_pickle=False)
                file.flush()
                os.fsync(file.fileno())
        with (draft / MANIFEST).open("w", encoding="utf-8") as text:
            json.dump(manifest, text, indent=1)
            text.flush()
            os.fsync(text.fileno())
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def replace(value: object, folder: Path, version: int) -> None:
    """Save in place of an earlier save, but never of anything else."""
    try:
        held = list(folder.iterdir()) if folder.exists() else []
        if any(path.suffix != ".npy" and path.name != MANIFEST for path in held) or (
            held and not (folder / MANIFEST).exists()
        ):
            raise InputError(f"{folder} holds other files. Name a new folder.")
        place = folder.resolve()
        new, old = (place.with_name(f".{place.name}.{uuid.uuid4().hex}") for _ in range(2))
        save(value, new, version)
        if place.exists():
            place.rename(old)
        new.rename(place)
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise InputError(f"{folder} can't be written: {error.strerror}.") from error


def load(kind: type[Saved], folder: Path, version: int, remedy: str = "Build it again.") -> Saved:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["version"] != version:
            raise ModelError(
                f"{folder} has format version {manifest['version']}, and this release reads "
                f"version {version}. Upgrade wantads. Or: {remedy}"
            )
        value: Saved = _rebuilt(
            kind, manifest["fields"], partial(_mapped, folder, manifest["digests"])
        )
    except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
        raise ModelError(f"{folder} is missing or damaged ({error}). {remedy}") from error
    return value


def plain_fields(folder: Path) -> dict[str, Any]:
    """All but the arrays, which is quick however large they are."""
    try:
        return dict(json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["fields"])
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"{folder} is missing or damaged ({error}).") from error


def _flattened(value: object, name: str, arrays: dict[str, Array]) -> object:
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    if is_dataclass(value):
        return {
            field.name: _flattened(
                getattr(value, field.name), f"{name}.{field.name}".lstrip("."), arrays
            )
            for field in fields(value)
        }
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        items = value if isinstance(value, dict) else value._asdict()
        return {
            key: _flattened(item, f"{name}.{key.replace(' ', '-')}", arrays)
            for key, item in items.items()
        }
    return value


def _digest(array: Array) -> str:
    return (
        xxh3_64_hexdigest(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        + f" {array.dtype.str}{array.shape}"
    )


def _mapped(folder: Path, digests: dict[str, str], name: str) -> Array:
    """Checked in full: the kernels trust their indices, so a changed byte could crash them."""
    path = folder / f"{Path(name).name}.npy"
    try:
        array = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path.name} can't be read") from error
    if _digest(array) != digests[name]:
        raise ValueError(f"{path.name} has changed since it was saved")
    return array


def _rebuilt(kind: Any, stored: Any, mapped: Callable[[str], Array]) -> Any:
    if stored is None:
        return None
    if isinstance(kind, UnionType) or type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        # A field that came in a later release has a default.
        names = [field.name for field in fields(kind) if field.name in stored]
        return kind(**{name: _rebuilt(hints[name], stored[name], mapped) for name in names})
    if hasattr(kind, "_fields"):
        return kind(
            *(_rebuilt(hint, stored[name], mapped) for name, hint in get_type_hints(kind).items())
        )
    if get_origin(kind) is dict:
        return {key: _rebuilt(get_args(kind)[1], item, mapped) for key, item in stored.items()}
    if get_origin(kind) in (np.ndarray, NDArray):  # which of them depends on NumPy's version
        return mapped(stored)
    return tuple(stored) if get_origin(kind) is tuple else stored
