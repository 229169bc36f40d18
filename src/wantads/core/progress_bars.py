"""Draws progress bars on standard error. Bars that are open at once share one display."""

import threading
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

DELAY = 1.0  # seconds of work before a bar appears
_lock = threading.Lock()
_display = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TextColumn("{task.completed:,}{task.fields[of_total]}"),
    TimeRemainingColumn(),
    console=Console(stderr=True),
    transient=True,
    redirect_stdout=False,  # results must stay on standard output
    redirect_stderr=False,
)


class ProgressBar:
    """A bar named `label` for `total` steps, or for an unknown number if that is None."""

    def __init__(self, label: str, total: int | None) -> None:
        self._label = label
        self._total = total
        self._done = 0
        self._show_at = time.monotonic() + DELAY
        self._task: TaskID | None = None

    def advance(self, steps: int) -> None:
        """Count `steps` more as done, and show the bar if the work has lasted long enough."""
        self._done += steps
        with _lock:
            if self._task is None and time.monotonic() >= self._show_at:
                of_total = f"/{self._total:,}" if self._total else ""
                self._task = _display.add_task(self._label, total=self._total, of_total=of_total)
                _display.start()
                _display.console.show_cursor()  # a killed process would leave it hidden
            if self._task is not None:
                _display.update(self._task, completed=self._done)

    def close(self) -> None:
        """Remove the bar from the terminal."""
        with _lock:
            if self._task is not None:
                _display.remove_task(self._task)
                if not _display.tasks:
                    _display.stop()
