"""Whether a list of patterns matches a path, by git's rules or by Docker's."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from handover.errors import HandoverError
from handover.host import files

# The patterns may be a stranger's, and one with more stars could take for ever.
_MOST_STARS = 8


def lines_of(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    """As the tools read an ignore file: one in UTF-16 means nothing to them."""
    try:
        return files.read_bytes(path).decode(encoding, "replace").replace("\r\n", "\n").split("\n")
    except (OSError, HandoverError):
        return []


def like_git(lines: Iterable[str], path: str) -> bool | None:
    """Whether the lines match a path, or take it back with `!`. None if they say nothing of it."""
    usable = [_tamed(line) for line in lines]
    try:
        return GitIgnoreSpec.from_lines(usable).check_file(path).include
    except (ValueError, re.error):
        return GitIgnoreSpec.from_lines(filter(_is_valid, usable)).check_file(path).include


def _tamed(line: str) -> str:
    if line.count("*") <= _MOST_STARS:
        return line
    return "!*" if line.startswith("!") else ""


def _is_valid(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def like_docker(lines: Iterable[str], path: str) -> bool:
    """Every pattern starts at the root, a final slash means nothing, and the last one that fits decides."""
    for line in reversed([line.strip() for line in lines if not line.startswith("#")]):
        if line and from_root(line.removeprefix("!").strip().replace("[!", "[\\!"), path):
            return not line.startswith("!")
    return False


def from_root(pattern: str, path: str) -> bool:
    """Whether a glob fits a path, or a folder that it is in."""
    anchored = posixpath.normpath("/" + pattern.lstrip("/"))
    parts = [path, *map(str, PurePosixPath(path).parents[:-1])]
    return anchored != "/" and any(like_git([anchored], part) for part in parts)


def ignored(root: Path, path: str, names: tuple[str, ...]) -> bool | None:
    """By the first of these ignore files in each folder on the way to a path. The deepest that speaks decides."""
    for folder in (root / path).parents[: path.count("/") + 1]:
        file = next((folder / name for name in names if (folder / name).exists()), None)
        if file is None:
            continue
        lines, rest = lines_of(file), (root / path).relative_to(folder).as_posix()
        # npm ignores case, as git does on some disks, and so `!*.MD` takes a note back.
        if like_git([line.lower() for line in lines], rest.lower()) is False:
            return False
        if (verdict := like_git(lines, rest)) is not None:
            return verdict
    return None
