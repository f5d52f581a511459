"""Paths as a note names them: relative to the repository, with forward slashes."""

import posixpath
import re
from functools import cached_property
from urllib.parse import unquote

from msgspec import Struct

from handover.text import lazy_regex

_SCRATCH = lazy_regex(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|dev)/|.*/\.claude/plans/|(?:.*/)?(?:\.git(?!/handover/notes/)|node_modules|__pycache__)(?:/|$)"
)
_HOME = lazy_regex(r"^(?:/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:/Users/[^/]+)(?=/)")
_DRIVE = lazy_regex(r"[A-Za-z]:/")
# Of a file URL, or of a long path.
_BEFORE_DRIVE = lazy_regex(r"^(?://\?)?/(?=[A-Za-z]:/)")
_ABSOLUTE = lazy_regex(r"[/~]|[A-Za-z]:/")


# `cached_property` needs the instance's dict.
class Paths(Struct, frozen=True, dict=True):
    root: str = ""
    # The same folder as the transcript spells it: through a link, or from before a move.
    alias: str = ""

    @cached_property
    def spellings(self) -> list[str]:
        return [_slashed(folder).rstrip("/") for folder in (self.root, self.alias) if folder]

    def relative(self, path: str, cwd: str = "") -> str:
        path = _slashed(path)
        if not _ABSOLUTE.match(path):
            path = posixpath.join(_slashed(cwd or self.root), path)
        path = posixpath.normpath(path)
        for folder in self.spellings:
            if _starts_with(path, folder + "/"):
                return path[len(folder) + 1 :]
        return self._outside(path)

    def _outside(self, path: str) -> str:
        beside = posixpath.dirname(_slashed(self.root)) + "/"
        if len(beside) > 5 and path.startswith(beside) and _HOME.sub("", beside) != "/":
            return "../" + path[len(beside) :]
        return _HOME.sub("~", path)

    def root_of(self, cwd: str) -> str:
        """The repository's folder, spelled as in `cwd`."""
        return next((folder for folder in self.spellings if _starts_with(_slashed(cwd), folder)), self.root)

    def shortened(self, text: str) -> str:
        """Text without the repository's folder in the paths that it names."""
        for folder in filter(None, self.spellings):
            text = text.replace(f"cd {folder} && ", "").replace(f"{folder}/", "")
            if _DRIVE.match(folder):
                inside = re.escape(folder.replace("/", "\\") + "\\") + r"([^\s`'\")]*)"
                text = re.sub(inside, lambda path: _slashed(path[1]), text, flags=re.IGNORECASE)
        return text


def is_scratch(name: str) -> bool:
    return _SCRATCH.match(name) is not None


def is_outside(name: str) -> bool:
    return name.startswith("../") or _ABSOLUTE.match(name) is not None


def _slashed(path: str) -> str:
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://"))
    path = path.replace("\\", "/")
    if ":" in path:
        return _BEFORE_DRIVE.sub("", path)
    return path


def _starts_with(path: str, folder: str) -> bool:
    """Windows does not tell capitals from small letters, and clients spell the drive either way."""
    if _DRIVE.match(folder):
        return path.lower().startswith(folder.lower())
    return path.startswith(folder)
