"""Snapshots: the skills and instruction files at one moment, with the state of the work."""

import gzip
import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from handover import agents
from handover.agents.transcript import records
from handover.errors import HandoverError
from handover.host import files, git
from handover.host.json_decoder import decode_json
from handover.privacy import Cleaner
from handover.project import Project
from handover.store import inbox
from handover.text import digest, epoch, iso

FORMAT, VERSION = "handover-snapshot", 1
_THEIR_FORMAT = "session-handover-snapshot"
_KEPT = 3
_MOST_SKILLS = 500
_SIZE_LIMIT = 64 * 1024 * 1024

Json = dict[str, Any]


class Watched(Struct, frozen=True):
    """Paths that the user named, in place of the usual ones."""

    skills: Sequence[Path] = ()
    claude_md: Path | None = None
    memory: Path | None = None


_USUAL = Watched()


def skill_folders(project: Project, watched: Watched) -> list[Path]:
    usual = [
        *(agent.source.home() / "skills" for agent in agents.every()),
        Path.home() / ".agents" / "skills",
    ]
    usual += [project.root / name for name in ("skills", ".claude/skills", ".agents/skills", ".codex/skills")]
    return [folder.absolute() for folder in watched.skills] or [folder for folder in usual if folder.is_dir()]


def skill_files(folders: Sequence[Path]) -> list[Path]:
    return [
        path for folder in folders for path in (*folder.glob("SKILL.md"), *sorted(folder.glob("*/SKILL.md")))
    ]


def _instruction_files(project: Project, watched: Watched) -> Iterator[Path]:
    homes = [project.root, *(agent.source.home() for agent in agents.every()), Path.home()]
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    memories = [home / "projects" / slug / "memory" for home in homes[1:]]
    if watched.claude_md:
        yield watched.claude_md
    else:
        yield from (home / "CLAUDE.md" for home in [*homes, project.root / ".claude"])
    yield from (home / "AGENTS.md" for home in homes)
    if watched.memory:
        yield watched.memory
    else:
        yield from (home / "MEMORY.md" for home in [*homes, *memories])


def describe(path: Path, project: Project, clean: Cleaner, named: bool = False) -> Json | None:
    """A file's record, or None if it is missing. A repository's link to somewhere else is not followed."""
    try:
        if (
            not named
            and path.is_relative_to(project.root)
            and not path.resolve().is_relative_to(project.root)
        ):
            return None
        data = files.read_bytes(path)
        changed = path.stat().st_mtime
    except (OSError, HandoverError):
        return None
    content = clean(files.decode_loosely(data))
    return {
        "path": str(path.absolute()),
        "sha256": hashlib.sha256(data).hexdigest(),
        "bytes": len(data),
        "mtime": changed,
        "content": content,
    }


def take(project: Project, watched: Watched = _USUAL) -> Json:
    for path in (*watched.skills, watched.claude_md, watched.memory):
        if path and not path.exists():
            raise HandoverError(f"{path} does not exist.")
    clean, folders = project.cleaner, skill_folders(project, watched)
    changed = sorted(git.dirty_files(project.worktree) or ())
    return {
        "format": FORMAT,
        "format_version": VERSION,
        "taken_at": iso(now := time.time()),
        "time": now,
        "git": {
            "branch": project.worktree.branch(),
            "commit": git.head(project.worktree),
            "changed": clean.deep(changed[:500]),
        },
        "skills_dirs": [str(folder) for folder in folders],
        "skills": list(_skills(project, folders, clean, bool(watched.skills))),
        "instructions": _instructions(project, watched, clean),
    }


def _skills(project: Project, folders: list[Path], clean: Cleaner, named: bool) -> Iterator[Json]:
    for path in skill_files(folders)[:_MOST_SKILLS]:
        if record := describe(path, project, clean, named):
            yield {"name": path.parent.name, **record}


def _instructions(project: Project, watched: Watched, clean: Cleaner) -> list[Json]:
    paths, named = dict.fromkeys(_instruction_files(project, watched)), (watched.claude_md, watched.memory)
    return list(filter(None, (describe(path, project, clean, path in named) for path in paths)))


def load(path: Path) -> Json:
    """Open a snapshot of ours, or one that session-handover wrote."""
    try:
        snapshot = decode_json(files.read_text(path, _SIZE_LIMIT))
        if snapshot["format"] not in (FORMAT, _THEIR_FORMAT):
            raise ValueError
        if snapshot["format_version"] > VERSION:
            raise HandoverError(f"{path} is a snapshot from a newer release. Upgrade handover.")
        return _in_our_form(snapshot)
    except FileNotFoundError:
        raise HandoverError(f"{path} does not exist. `handover snapshot -o FILE` takes a snapshot.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise HandoverError(
            f"{path} is not a whole snapshot. `handover snapshot -o FILE` takes one."
        ) from None


def _in_our_form(snapshot: Json) -> Json:
    theirs = [record for key in ("claude_md", "memory_md") if (record := snapshot.get(key))]
    snapshot = {"instructions": theirs, "skills_dirs": [], **snapshot}
    for record in (*snapshot["skills"], *snapshot["instructions"]):
        if not all(isinstance(record[key], str) for key in ("path", "sha256", "content")):
            raise ValueError
        record["mtime"] = float(record.get("mtime") or 0)
    snapshot["time"] = float(snapshot.get("time") or epoch(snapshot.get("taken_at")))
    return snapshot


def _folder(project: Project, branch: str) -> Path:
    return project.state / "snapshots" / digest(branch, length=12)


def automatic(project: Project, branch: str | None = None) -> list[Path]:
    """The automatic snapshots of one branch, or of all, oldest first."""
    if branch:
        found = _folder(project, branch).glob("*.json")
    else:
        found = project.state.glob("snapshots/*/*.json")
    return sorted(found, key=lambda path: path.name)


def keep(project: Project, snapshot: Json, transcript: Path | None = None) -> Path:
    """Store an automatic snapshot, with a backup of `transcript` if given, and drop all but the last three."""
    branch = snapshot["git"]["branch"]
    inbox.subfolder(project.worktree, "snapshots")
    (folder := _folder(project, branch)).mkdir(mode=0o700, exist_ok=True)
    newest = max((int(path.stem) for path in automatic(project, branch)), default=0)
    path = folder / f"{max(time.time_ns(), newest + 1):020}.json"
    files.write_atomic(path, json.dumps(snapshot, ensure_ascii=False), 0o600)
    if transcript:
        back_up(transcript, path.with_suffix(".jsonl.gz"), project.cleaner)
    for old in automatic(project, branch)[:-_KEPT]:
        old.with_suffix(".jsonl.gz").unlink(missing_ok=True)
        old.unlink()
    return path


def back_up(transcript: Path, target: Path, clean: Cleaner) -> None:
    """Write a redacted, compressed copy. Lines that cannot be parsed cannot be redacted, and are left out."""
    aside = target.with_suffix(".tmp")
    with gzip.open(aside, "wt", compresslevel=3, encoding="utf-8") as backup:
        for record in records(transcript):
            backup.write(json.dumps(clean.deep(record), ensure_ascii=False) + "\n")
    aside.replace(target)
