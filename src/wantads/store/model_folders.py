"""Where a site's models are kept: a folder for each, and a file that names the current one.

A model's folder is named "TIME-STAMP": when it was saved, and the latest change that it knows.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from wantads.core.files import atomic_write
from wantads.core.times import now

FOLDER = "models"
SERVING_PART = "serving"  # the folder, inside a model's, with the part that a server loads
_POINTER = "current"
_MODELS_KEPT = 2  # the one before the current one may still be loading somewhere


def current_model(site: Path) -> Path | None:
    """Return the folder of the current model of `site`, or None if it has none."""
    try:
        name = (site / FOLDER / _POINTER).read_text(encoding="utf-8", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    # An emptied pointer gives a folder that doesn't exist, so that the model counts as damaged.
    return site / FOLDER / (Path(name.replace("\0", "")).name or "unnamed")


def has_serving_part(model: Path | None) -> bool:
    """Return whether a `model` has a part for serving. One from 0.1 has none."""
    return model is not None and (model / SERVING_PART).exists()


def file_states(model: Path) -> frozenset[tuple[Path, int, int]]:
    """Return the path, size and time of each file of `model`, to see cheaply that one changed."""
    states = set()
    for path in model.rglob("*"):
        with suppress(FileNotFoundError):
            stat = path.stat()
            states.add((path, stat.st_size, stat.st_mtime_ns))
    return frozenset(states)


def trained_at(site: Path) -> int | None:
    """Return the stamp of the latest change that the current model of `site` knows, or None."""
    return _number_in_name(current_model(site), -1)


def saved_at(site: Path) -> int | None:
    """Return when the current model of `site` was saved, or None."""
    return _number_in_name(current_model(site), 0)


def new_model_folder(site: Path, stamp: int) -> Path:
    """Return the path in `site` for a new model that knows the changes up to `stamp`."""
    (site / FOLDER).mkdir(mode=0o700, exist_ok=True)
    return site / FOLDER / f"{now()}-{stamp}"


def make_current(model: Path, erased: int = 0) -> None:
    """Make `model` the current one, and delete old models.

    The previous model stays, unless it is from before `erased`, the stamp of the latest erasure.
    """
    with atomic_write(model.with_name(_POINTER)) as file:
        file.write(model.name.encode())
    models = sorted(path for path in model.parent.iterdir() if path.name[0].isdecimal())
    for old in models:
        knows_erased_member = (_number_in_name(old, -1) or 0) < erased
        if old != model and (old in models[:-_MODELS_KEPT] or knows_erased_member):
            shutil.rmtree(old, ignore_errors=True)


def delete_all(site: Path) -> None:
    """Delete every model of `site`."""
    shutil.rmtree(site / FOLDER, ignore_errors=True)


def copy_current(site: Path, target: Path) -> None:
    """Copy the current model of `site`, if it has one, to the new site `target`."""
    if model := current_model(site):
        (target / FOLDER).mkdir(mode=0o700)
        make_current(Path(shutil.copytree(model, target / FOLDER / model.name)))


def _number_in_name(model: Path | None, position: int) -> int | None:
    text = model.name.split("-")[position] if model else ""
    return int(text) if text.isdecimal() else None
