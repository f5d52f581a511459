"""Claude Code's settings, at all their levels."""

import os
import sys
from pathlib import Path

from handover import config
from handover.agents.readers import Json, table
from handover.errors import HandoverError
from handover.host import files
from handover.host.json_decoder import decode_json

PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json")


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def managed_folder() -> Path:
    folders = config.load("agents")["claude"]["managed"]
    return Path(folders.get(sys.platform, folders["linux"]))


def managed_files() -> list[Path]:
    """What an administrator sets, weakest first. The last is the client's copy of an organization's settings."""
    added = sorted(managed_folder().glob("managed-settings.d/[!.]*.json"))
    return [managed_folder() / "managed-settings.json", *added, home() / "remote-settings.json"]


def files_for(root: Path | None) -> list[Path]:
    """Every settings file that holds in a project, weakest first."""
    project = [root / name for name in PROJECT_FILES if root]
    return [home() / "settings.json", *project, *managed_files()]


def read(path: Path) -> Json:
    """A file that cannot be read sets nothing."""
    try:
        return table(decode_json(files.read_text(path)))
    except (OSError, ValueError, RecursionError, HandoverError):
        return {}


def strongest(key: str, paths: list[Path]) -> tuple[object, Path | None]:
    """The value that wins, and the file that sets it."""
    found = ((values[key], path) for path in reversed(paths) if key in (values := read(path)))
    return next(found, (None, None))


def compaction_window(root: Path | None, model: str) -> int:
    """The context size that the user chose, by the variable or with `/autocompact`, or else 0."""
    variable, key = "CLAUDE_CODE_AUTO_COMPACT_WINDOW", "autoCompactWindow"
    levels = list(map(read, reversed(files_for(root))))
    values = [*(table(level.get("env")).get(variable) for level in levels), os.environ.get(variable)]
    for level in levels:
        values += [_for_model(level, model).get(key), level.get(key)]
    chosen = next((str(value) for value in values if value), "")
    return int(chosen) if chosen.isdecimal() else 0


def _for_model(level: Json, model: str) -> Json:
    """A model's own name also stands for its dated and its providers' spellings."""
    models = table(level.get("modelSettings"))
    names = [name for name in models if name in model]
    if not names:
        return {}
    return table(models[max(names, key=len)])
