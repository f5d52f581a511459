"""The consumer's log: JSON lines in a rotated file. Records carry ids and errors, never dialogue."""

import functools
from pathlib import Path
from typing import Any

NAME = "handover.log"


@functools.cache
def _logger(folder: Path) -> Any:
    # structlog takes longer to import than a turn takes to read, so it loads with the first record.
    import logging.handlers

    import structlog

    logging.raiseExceptions = False  # A full disk must not turn logging into a second failure.
    sink = logging.Logger(NAME)
    handler = logging.handlers.RotatingFileHandler(folder / NAME, "a", 1_000_000, 2, "utf-8", delay=True)
    sink.addHandler(handler)
    processors: list[Any] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.JSONRenderer(),
    ]
    return structlog.wrap_logger(sink, processors=processors, wrapper_class=structlog.stdlib.BoundLogger)


def record(folder: Path, action: str, **fields: Any) -> None:
    """Log under a stable action name. An `error` field makes the record an error."""
    from handover.privacy import Cleaner

    logger = _logger(folder)
    (logger.error if fields.get("error") else logger.info)(action, **Cleaner().deep(fields))
