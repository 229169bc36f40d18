"""Background work that outlasts any failure of one round."""

import logging
import threading
from collections.abc import Callable

from wantads.core.errors import WantadsError

log = logging.getLogger("wantads")
_AFTER_FAILURE = 1.0  # seconds


def repeat(job: Callable[[], object], seconds: float, stop: threading.Event) -> threading.Thread:
    """Run `job` on a thread every so many `seconds`, until `stop` is set.

    It runs again at once if it returns true. A failure is logged once, and the job goes on.
    """

    def rounds() -> None:
        pause = 0.0
        last_failure = ""
        while not stop.wait(pause):
            try:
                pause = 0 if job() else seconds
                last_failure = ""
            except Exception as error:
                if str(error) != last_failure:
                    # A full disk, for one, is no bug, and its message says all that there is.
                    is_expected = isinstance(error, WantadsError | OSError)
                    log.error("%s", error, exc_info=not is_expected)
                pause = max(seconds, _AFTER_FAILURE)
                last_failure = str(error)

    thread = threading.Thread(target=rounds, name=job.__name__, daemon=True)
    thread.start()
    return thread
