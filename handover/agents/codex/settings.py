"""Codex's settings."""

import os
import tomllib
from pathlib import Path

from handover.agents.readers import Json


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def read(path: Path | None = None) -> Json:
    """The user's `config.toml`, or another file. One that cannot be read sets nothing."""
    try:
        return tomllib.loads((path or home() / "config.toml").read_text("utf-8-sig"))
    except (OSError, ValueError):
        return {}
