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
            front = markdown.split_front(
                files.read_text(files.inside(project.root, path), markdown.SIZE_LIMIT)
            )[0]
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
    name = f"{slug}-{digest(branch, length=6)}.md" if f"{slug}.md".casefold() in taken else f"{slug}.md"
    return project.root / BRANCH_NOTES / name


def public(items: list[Item], project: Project) -> list[Item]:
    """The items as a shared note shows them: no absolute path, no user name, and no title cut from a prompt."""
    if not project.settings.share.prompts:
        items = [_retitled(item, items) if _quotes_a_request(item) else item for item in items]
    return [
        item_row.reworded(item, partial(_anonymous, root=project.root, kind=item.kind))
        for item in items
        if item.text
    ]


def _quotes_a_request(item: Item) -> bool:
    return (
        isinstance(item, GoalItem)
        and item.origin is Origin.EXTRACTED
        and item.taken_from in (None, TitleSource.REQUEST)
    )


def _retitled(goal: Item, items: list[Item]) -> Item:
    """Say what the work is by what was done: its first commit, its first to-do, or its files."""
    own = oldest_first(item for item in items if item.topic == goal.topic)
    commits = [item.text for item in only(DoneItem, own) if item.commit]
    steps = [item.text for item in sorted(only(StepItem, own), key=lambda step: step.position)]
    return replace(goal, text=clip(next(iter([*commits, *steps, _by_files(own)])), 90))


def _by_files(items: list[Item]) -> str:
    names = [item.text for item in items if item.kind is Kind.FILE and not paths.is_outside(item.text)]
    return f"Work on {', '.join(names[:3])}" if names else ""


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
    is_home = len(parts) > 1 and parts[-2] in ("home", "Users")
    return "~" if is_home else f"…/{parts[-1]}"


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return Path.home().name


def legacy_note(project: Project) -> Path:
    """The single note of cc-handoff's first versions."""
    return project.root / BRANCH_NOTES / LEGACY
