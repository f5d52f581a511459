"""All that a brief depends on outside the database, as one text that changes whenever any of it does.

The hook for a session's start imports this: standard library only, and little of that.
"""

import os
import zlib

import handover
from handover.host import checks, note_files, places, system
from handover.host.places import Place

_BRANCH_NOTES = "docs/handoff"
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--")
_VARIABLES = ("HANDOVER_", "PBHANDOVER_")
# These say where things are or how a hook runs, and nothing about a brief.
_NO_SETTINGS = ("_DIR", "_NO_WORKER", "_DEBUG", "_BIN")


def of(place: Place, note: str, names: list[str]) -> str | None:
    """`names` are the topic's files. None if git does not answer."""
    questions = [("show-ref", "--head"), *([(*_STATUS, *names)] if names else [])]
    answers = _ask_git(place, questions) if place.git else []
    if None in answers:
        return None
    times = [written(os.path.join(place.root, name)) for name in names]
    contents = [_content(path) for path in _texts(place, note)]
    checksums = [zlib.crc32(part) for part in (*answers, ascii(_variables()).encode()) if part is not None]
    return ascii([handover.__version__, written(__file__), place.branch(), checksums, times, contents])


def _variables() -> list[tuple[str, str]]:
    names = (name for name in os.environ if name.startswith(_VARIABLES) and not name.endswith(_NO_SETTINGS))
    return [(name, os.environ[name]) for name in sorted(names)]


def _texts(place: Place, note: str) -> list[str]:
    user, shared = places.config_folder(), os.path.join(place.root, _BRANCH_NOTES)
    return [
        *(os.path.join(user, name) for name in ("config.toml", "rules.txt")),
        *(place.file(name) for name in ("config.toml", places.ERASING)),
        *(os.path.join(place.root, name) for name in (".handover/config.toml", note)),
        *(os.path.join(root, note) for root in note_files.other_roots(place)),
        *note_files.all_in_state(place),
        *(
            os.path.join(shared, name)
            for name in (sorted(os.listdir(shared)) if os.path.isdir(shared) else ())
        ),
        os.path.join(place.common, "refs", "remotes", "origin", "HEAD"),
    ]


def _content(path: str) -> int | None:
    """By content, because two saves can fall within one tick of the file system's clock."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    with open(path, "rb") as file:
        return zlib.crc32(file.read(1 << 22))


def written(path: str) -> int:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return 0


def _ask_git(place: Place, questions: list[tuple[str, ...]]) -> list[bytes | None]:
    git = system.find_program("git")
    if git is None:
        return [None]
    start = (git, "-C", place.root, "--no-optional-locks", "--literal-pathspecs")
    return checks.outputs_of([[*start, *question] for question in questions], system.git_environment())


def signature(transcript: str) -> str:
    """Changes whenever a transcript does, or one in the folder of its name. Empty while there is nothing to read."""
    try:
        status = os.stat(transcript)
    except OSError:
        return ""
    folders = _entries(os.path.splitext(transcript)[0])
    helpers = (
        entry for folder in folders for entry in _entries(folder.path) if entry.name.endswith(".jsonl")
    )
    more = sum(entry.stat().st_size for entry in helpers)
    return f"{status.st_size}:{status.st_mtime_ns}:{more}" if status.st_size else ""


def _entries(folder: str) -> "list[os.DirEntry[str]]":
    return list(os.scandir(folder)) if os.path.isdir(folder) else []
