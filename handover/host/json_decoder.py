"""Decoding JSON, everywhere but on a hook's path and in the editor of other programs' settings."""

import json
from typing import Any

import msgspec


def decode_json(data: bytes | str, lenient: bool = False) -> Any:
    """Raises ValueError or RecursionError. `lenient` takes raw control characters and bytes that are not UTF-8."""
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        pass  # It refuses what clients do write, and what we then store: half a surrogate pair, NaN.
    if lenient and isinstance(data, bytes):
        data = data.decode("utf-8", "replace")
    return json.loads(data, strict=not lenient)
