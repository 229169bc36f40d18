"""The files through which the workers share their metrics.

Prometheus's client maps sparse files, and a write to one kills the process if the disk is full.
So each worker fills its files beforehand, and without room for them it counts in memory.
"""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_FILE_BYTES = 2**20  # several times what all the routes and statuses need, so that none ever grows


@contextmanager
def metrics_folder() -> Iterator[Path | None]:
    """Yield a temporary folder for one server's metrics, or None if there is no room for it."""
    with ExitStack() as stack:
        folder = None
        with suppress(OSError):
            temporary = tempfile.TemporaryDirectory(prefix="wantads-metrics-")
            folder = Path(stack.enter_context(temporary))
        yield folder


def share_metrics(folder: Path | None) -> None:
    """Keep this worker's metrics in `folder`. Call it before Prometheus's client is imported."""
    if folder and _reserve_files(folder):
        os.environ[METRICS_FOLDER] = str(folder)
        return
    os.environ.pop(METRICS_FOLDER, None)
    logging.getLogger("wantads").warning(
        "The temporary folder is full or missing, so this worker's metrics cover only itself."
    )


def _reserve_files(folder: Path) -> bool:
    paths = [folder / f"{kind}_{os.getpid()}.db" for kind in ("counter", "histogram")]
    new = [path for path in paths if not path.exists()]  # an earlier worker may have had this id
    try:
        for path in new:
            path.write_bytes(bytes(_FILE_BYTES))
    except OSError:
        for path in new:
            path.unlink(missing_ok=True)
        return False
    return True
