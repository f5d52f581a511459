"""Codex's settings."""

import os
import sys
import tomllib
from pathlib import Path

from handover import config
from handover.agents.readers import Json

SESSION_FOLDERS = ("sessions", "archived_sessions")


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def home_of(rollout: Path) -> Path | None:
    """The config folder under which a session ran."""
    return next((folder.parent for folder in rollout.parents if folder.name in SESSION_FOLDERS), None)


def managed_folder() -> Path:
    folders = config.load("agents")["codex"]["managed"]
    return Path(folders.get(sys.platform, folders["linux"]))


def read(path: Path | None = None) -> Json:
    """The user's `config.toml`, or another file. One that cannot be read sets nothing."""
    try:
        return tomllib.loads((path or home() / "config.toml").read_text("utf-8-sig"))
    except (OSError, ValueError):
        return {}
