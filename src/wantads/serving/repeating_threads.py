"""Background work that outlasts any failure of one round."""

import logging
import threading
from collections.abc import Callable

from wantads.core.errors import WantadsError

log = logging.getLogger("wantads")
_AFTER_FAILURE = 1.0  # seconds


def repeat(job: Callable[[], object], seconds: float, stop: threading.Event) -> threading.Thread:
    """Run `job` on a thread until `stop`, and again at once when it returns something true."""

    def rounds() -> None:
        pause, last_failure = 0.0, ""
        while not stop.wait(pause):
            try:
                pause, last_failure = 0 if job() else seconds, ""
            except Exception as error:
                if str(error) != last_failure:
                    log.error("%s", error, exc_info=not isinstance(error, WantadsError))
                pause, last_failure = max(seconds, _AFTER_FAILURE), str(error)

    thread = threading.Thread(target=rounds, name=job.__name__, daemon=True)
    thread.start()
    return thread
