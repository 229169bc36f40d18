"""The server's log: one JSON object a line, on standard error."""

import json
import logging
from typing import Any

from wantads.core.times import SECOND, format_time


def logging_config(quiet: bool) -> dict[str, Any]:
    """Return the workers' logging configuration. A `quiet` one logs only warnings and errors."""
    shared = {"handlers": ["console"], "propagate": False}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": f"{__name__}.JsonLines"}},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
        "loggers": {
            "wantads": shared | {"level": "WARNING" if quiet else "INFO"},
            "_granian": shared,
        },
    }


class JsonLines(logging.Formatter):
    """Formats a record, with any extra `fields`, as JSON."""

    def format(self, record: logging.LogRecord) -> str:
        """Return the `record` as one line."""
        line = {
            "time": format_time(int(record.created * SECOND)),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)
