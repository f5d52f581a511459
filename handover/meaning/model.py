"""Where the model lies, and whether it can be used. Nothing here loads it."""

import hashlib
import importlib.util
from pathlib import Path

from handover import config
from handover.errors import HandoverError
from handover.host import places

SETTING = "search.meaning"
NO_EXTRA = (
    "Search by meaning needs the extra [meaning]. Install handover again with it, as in "
    "`pipx install --force './FOLDER[meaning]'`, and run `handover on --meaning`."
)
DOWNLOAD = "`handover on --meaning` downloads it."
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


def folder() -> Path:
    return Path(places.data_folder(), "meaning-model")


def has_extra() -> bool:
    return all(importlib.util.find_spec(name) for name in _LIBRARIES)


def checksums() -> dict[str, str]:
    return dict(config.load("search")["model"]["sha256"])


def lack() -> str:
    """What keeps the model from being loaded, with the remedy, or nothing."""
    if not has_extra():
        return NO_EXTRA
    if not all((folder() / name).is_file() for name in checksums()):
        return f"The model for search by meaning is not in {folder()}. {DOWNLOAD}"
    return ""


def unsound_files(within: Path) -> list[str]:
    """The model's files that are missing from a folder, or are not the pinned ones."""
    return [name for name, checksum in checksums().items() if _checksum(within / name) != checksum]


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def require_extra() -> None:
    if not has_extra():
        raise HandoverError(NO_EXTRA)
