"""Compare the skills and instruction files with a snapshot of them, and restore one from it."""

import difflib
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from handover.compaction.audit import LOST
from handover.compaction.snapshots import Json, Watched, describe, load, skill_files, skill_folders
from handover.compaction.verdict import judge
from handover.errors import HandoverError
from handover.host import files
from handover.note import markdown
from handover.project import Project
from handover.text import plural

# Some file systems keep times to two seconds.
_TIME_SLACK = 2.0
_WRITTEN_AGAIN = "It was written again after the snapshot with the old content, which may have undone edits."
_LOOK_FOR_EDITS = "The snapshot has only the old text: look for the edits in git or your editor."


class Problem(Struct, frozen=True):
    category: str
    file: str
    detail: str
    remedy: str
    diff: str = ""


def compare(
    project: Project, path: Path, watched: Watched, summary: str | None
) -> tuple[list[Problem], list[str]]:
    """Return the problems, and the files that have none. `summary` is the latest compaction's, if known."""
    snapshot = load(path)
    taken = snapshot["time"]
    moved = {file.parent.name: file for file in skill_files(skill_folders(project, watched))}
    overrides = {"CLAUDE.md": watched.claude_md, "MEMORY.md": watched.memory}
    problems, fine = [], []
    for record in (*snapshot["skills"], *snapshot["instructions"]):
        file = overrides.get(Path(record["path"]).name) or Path(record["path"])
        if "name" in record and not file.exists():
            file = moved.get(record["name"], file)
        now = describe(file, project, project.cleaner, named=True)
        restore = (
            f"handover audit --snapshot {shlex.quote(str(path))} --restore {shlex.quote(record['path'])}"
        )
        found = list(_problems(record, now, str(file), taken, summary, restore))
        problems += found
        if not found:
            fine.append(str(file))
    return problems, fine


def restore(path: Path, file: Path) -> Path | None:
    """Write one file back from a snapshot. Returns where its present content was put, if it had any."""
    snapshot = load(path)
    record = next(
        (r for r in (*snapshot["skills"], *snapshot["instructions"]) if Path(r["path"]) == file.absolute()),
        None,
    )
    if record is None:
        raise HandoverError(f"{path} holds no copy of {file}.")
    kept = None
    if file.exists() and file.stat().st_size:
        kept = file.with_name(file.name + ".bak")
        files.write_atomic(kept, file.read_bytes())
    file.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomic(file, record["content"])
    return kept


def problems_as_markdown(problems: list[Problem], fine: list[str], path: Path) -> str:
    lines = [
        f"# Audit against {path}",
        "",
        f"{plural(len(problems), 'problem')}; {plural(len(fine), 'file')} in order.",
        "",
    ]
    for problem in problems:
        lines += [f"## {problem.category}: {problem.file}", "", f"{problem.detail} {problem.remedy}", ""]
        if problem.diff:
            lines += ["````diff", problem.diff, "````", ""]
    return "\n".join(lines)


def _problems(
    old: Json, now: Json | None, file: str, taken: float, summary: str | None, restore: str
) -> Iterator[Problem]:
    is_skill = "name" in old
    if now is None or (_body(old) and not _body(now)):
        category = "missing-skill-body" if is_skill else "missing-file"
        detail = "It is empty now." if now else "It is gone."
        yield Problem(category, file, detail, f"Run `{restore}`.", _diff(old, now))
    elif now["sha256"] == old["sha256"]:
        if now["mtime"] > max(taken, old["mtime"]) + _TIME_SLACK:
            yield Problem("stale-reattach", file, _WRITTEN_AGAIN, _LOOK_FOR_EDITS)
    elif not is_skill and Path(file).name.upper() != "MEMORY.MD":
        yield from _lost_text(old, now, file, summary)


def _lost_text(old: Json, now: Json, file: str, summary: str | None) -> Iterator[Problem]:
    before, after = old["content"].splitlines(), now["content"].splitlines()
    added = [
        line.strip() for line in after if line.strip() and line not in before and not line.startswith("#")
    ]
    lost = [line for line in added[:200] if summary is None or judge(line, summary) in LOST]
    if not lost:
        return
    where = "the compaction summary lacks them"
    if summary is None:
        where = "no compaction summary was checked for them"
    detail = f"{plural(len(lost), 'line')} added since the snapshot, and {where}: " + " | ".join(lost)
    remedy = f"Ask the agent to read {Path(file).name} again."
    yield Problem("claude-md-new-text-lost", file, detail, remedy, _diff(old, now))


def _diff(old: Json, now: Json | None) -> str:
    before = old["content"].splitlines()
    after = now["content"].splitlines() if now else []
    return "\n".join(difflib.unified_diff(before, after, "snapshot", "now", lineterm="", n=1))


def _body(record: Json) -> str:
    return markdown.split_front(record["content"].replace("\r\n", "\n"))[1].strip()
