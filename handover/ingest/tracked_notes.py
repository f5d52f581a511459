"""Notes that git carries: where they live, and what they must not hold."""

import getpass
import re
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from handover.errors import HandoverError
from handover.extract import paths
from handover.host import files
from handover.model import item_row
from handover.model.items import (
    DoneItem,
    GoalItem,
    Item,
    Kind,
    Origin,
    StepItem,
    TitleSource,
    oldest_first,
    only,
)
from handover.note import markdown
from handover.project import BRANCH_NOTES, Project
from handover.text import clip, digest, lazy_regex

LEGACY = "HANDOFF.md"
_ABSOLUTE = lazy_regex(
    r"(?<![\w.:/~-])(?:/(?:home|Users|root|tmp|var|private|mnt|media|opt|srv|work|workspace|Volumes)/|[A-Za-z]:[\\/])[^\s`'\"<>|)]*"
)
_MOST_FILES = 500


def branch_files(project: Project) -> dict[str, Path]:
    """The per-branch notes in this worktree, by the branch that each names."""
    found: dict[str, Path] = {}
    for path in sorted((project.root / BRANCH_NOTES).glob("*"))[:_MOST_FILES]:
        if path.suffix.lower() != ".md" or path.name.lower() == LEGACY.lower():
            continue
        try:
            text = files.read_text(files.inside(project.root, path), markdown.SIZE_LIMIT)
            front = markdown.split_front(text)[0]
        except (HandoverError, OSError):
            continue
        if branch := front.get("branch"):
            found.setdefault(branch, path)
    return found


def branch_file(project: Project, branch: str) -> Path:
    """`feat/login` is `feat-login.md`, unless another branch's note has that name already."""
    known = branch_files(project)
    if branch in known:
        return known[branch]
    slug = re.sub(r"[^\w.-]+", "-", branch).strip("-.")[:60] or "branch"
    taken = {path.name.casefold() for path in known.values()} | {LEGACY.casefold()}
    if f"{slug}.md".casefold() in taken:
        slug += f"-{digest(branch, length=6)}"
    return project.root / BRANCH_NOTES / f"{slug}.md"


def public(items: list[Item], project: Project) -> list[Item]:
    """The items as a shared note shows them: no absolute path, no user name, and no title cut from a prompt."""
    shown = []
    for item in items:
        if isinstance(item, GoalItem) and not project.settings.share.prompts:
            if item.origin is Origin.EXTRACTED and item.taken_from in (None, TitleSource.REQUEST):
                item = replace(item, text=clip(_title_by_work(item.topic, items), 90))
        if item.text:
            shown.append(item_row.reworded(item, partial(_anonymous, root=project.root, kind=item.kind)))
    return shown


def legacy_note(project: Project) -> Path:
    """The single note of cc-handoff's first versions."""
    return project.root / BRANCH_NOTES / LEGACY


def _title_by_work(topic: str, items: list[Item]) -> str:
    """Say what the work is by what was done: its first commit, its first to-do, or its files."""
    own = oldest_first(item for item in items if item.topic == topic)
    if commits := [item.text for item in only(DoneItem, own) if item.commit]:
        return commits[0]
    if steps := list(only(StepItem, own)):
        return min(steps, key=lambda step: step.position).text
    if names := [item.text for item in own if item.kind is Kind.FILE and not paths.is_outside(item.text)]:
        return f"Work on {', '.join(names[:3])}"
    return ""


def _anonymous(text: str, root: Path, kind: Kind) -> str:
    for folder, short in ((root, "."), (Path.home(), "~")):
        if len(folder.parts) > 1:
            text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}(?![\w.-])", short, text)
    text = _ABSOLUTE.sub(lambda path: _last_part(path[0]), text)
    if kind not in (Kind.RULE, Kind.CONSTRAINT):
        text = re.sub(rf"(?<![\w.-]){re.escape(_user())}(?=@)", "user", text)
    return text


def _last_part(path: str) -> str:
    parts = [part for part in re.split(r"[\\/]", path) if part]
    if len(parts) > 1 and parts[-2] in ("home", "Users"):
        return "~"
    return f"…/{parts[-1]}"


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return Path.home().name
