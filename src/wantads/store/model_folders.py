"""Where a site's models lie: a folder each, and a pointer to the current one."""

import shutil
from pathlib import Path

from wantads.core.files import atomic_write
from wantads.core.times import now

FOLDER, POINTER = "models", "current"
_KEPT = 2  # the one before may still be loading somewhere


def current_model(site: Path) -> Path | None:
    try:
        name = (site / FOLDER / POINTER).read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None
    return site / FOLDER / Path(name).name


def trained_at(site: Path) -> int | None:
    """The stamp of the latest change that the current model knows."""
    return _stamp_of(current_model(site) or Path())


def saved_at(site: Path) -> int | None:
    moment = (current_model(site) or Path()).name.partition("-")[0]
    return int(moment) if moment.isdecimal() else None


def _stamp_of(model: Path) -> int | None:
    stamp = model.name.rpartition("-")[2]
    return int(stamp) if stamp.isdecimal() else None


def new_model_folder(site: Path, stamp: int) -> Path:
    (site / FOLDER).mkdir(mode=0o700, exist_ok=True)
    return site / FOLDER / f"{now()}-{stamp}"


def point_to(model: Path, erased: int = 0) -> None:
    """Older models go, and at once those from before the stamp of the latest erasure."""
    with atomic_write(model.with_name(POINTER)) as file:
        file.write(model.name.encode())
    found = sorted(path for path in model.parent.iterdir() if path.name[0].isdecimal())
    for old in found:
        if old != model and (old in found[:-_KEPT] or (_stamp_of(old) or 0) < erased):
            shutil.rmtree(old, ignore_errors=True)


def delete_all(site: Path) -> None:
    shutil.rmtree(site / FOLDER, ignore_errors=True)


def copy_current(site: Path, target: Path) -> None:
    if model := current_model(site):
        (target / FOLDER).mkdir(mode=0o700)
        point_to(Path(shutil.copytree(model, target / FOLDER / model.name)))
