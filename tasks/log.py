"""The worker's records in the log. They carry ids and errors, never dialogue."""

import contextlib
import functools
from pathlib import Path
from typing import Any

from handover.host import log
from handover.privacy import Cleaner


@functools.cache
def _logger() -> Any:
    """It returns each record as a line."""
    # structlog takes longer to import than a turn takes to read, so it loads with the first record.
    import structlog

    processors: list[Any] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.JSONRenderer(),
    ]
    return structlog.wrap_logger(
        structlog.ReturnLogger(), processors=processors, wrapper_class=structlog.stdlib.BoundLogger
    )


def record(folder: Path, action: str, **fields: Any) -> None:
    """Log under a stable action name. An `error` field makes the record an error."""
    render = _logger().error if fields.get("error") else _logger().info
    line = render(action, **Cleaner().deep(fields))
    with contextlib.suppress(OSError):  # A full disk must not turn logging into a second failure.
        log.append(str(folder), line)
