"""Notes that git carries: where they live, and what they must not hold."""

import getpass
import re
import time
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from handover.errors import HandoverError
from handover.extract import paths
from handover.host import files, git_command
from handover.model import item_row
from handover.model.items import (
    FROM_GIT,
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
from handover.note import markdown, render
from handover.project import BRANCH_NOTES, Project
from handover.store.store import Store
from handover.text import clip, digest, lazy_regex

LEGACY = "HANDOFF.md"
_ABSOLUTE = lazy_regex(
    r"(?<![\w.:/~-])(?:/(?:home|Users|root|tmp|var|private|mnt|media|opt|srv|work|workspace|Volumes)/|[A-Za-z]:[\\/])[^\s`'\"<>|)]*"
)
_MOST_FILES, _MOST_COMMITS = 500, 20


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
        if _quotes_a_request(item) and not project.settings.share.prompts:
            item = replace(item, text=clip(_title_by_work(item.topic, items), 90))
        if item.text:
            shown.append(item_row.reworded(item, partial(_anonymous, root=project.root, kind=item.kind)))
    return shown


def for_git(store: Store, path: Path, branch: str, topic: str) -> list[Item]:
    """A tracked note's items. Of what the user typed it has only what they pinned, unless they share their prompts."""
    # What another clone put into this file stays, even where the user has typed the same since.
    found, theirs = store.revisions.last_found(branch, path.name), set()
    if found and markdown.split_front(found.text)[0].get("revision", render.SHARED) == render.SHARED:
        theirs = {id for ids in found.sources.values() for id in ids}

    kept = []
    for item in store.items.open_in(branch, topic):
        is_meant = item.pinned or item.came_from == FROM_GIT or item.id in theirs
        is_typed = item.kind is Kind.CONSTRAINT or (item.kind is Kind.DECISION and item.origin is Origin.USER)
        is_private = item.kind is Kind.RULE or (is_typed and not store.project.settings.share.prompts)
        if is_meant or not is_private:
            kept.append(item)
    return public(kept, store.project)


def lacks_title(store: Store, topic: str) -> bool:
    """Whether a tracked note would have to make one up."""
    goals = only(GoalItem, store.items.own_open(topic))
    return all(map(_quotes_a_request, goals)) and not (goals and store.project.settings.share.prompts)


def committed_versions(project: Project, name: str) -> list[tuple[float, str]]:
    """The time and text of a file's latest commits, the newest first, as far back as it has been there."""
    log = git_command.run(
        project.root, "log", "--no-show-signature", f"-{_MOST_COMMITS}", "--format=%H %ct", "--", name
    )
    versions = []
    for commit, at in map(str.split, log.splitlines()):
        text = git_command.ask(project.root, "cat-file", "blob", f"{commit}:{name}")
        if text is None or len(text) > markdown.SIZE_LIMIT:
            break
        versions.append((min(float(at), time.time()), text.replace("\r\n", "\n")))
    return versions


def legacy_note(project: Project) -> Path:
    """The single note of cc-handoff's first versions."""
    return project.root / BRANCH_NOTES / LEGACY


def _quotes_a_request(item: Item) -> bool:
    if not isinstance(item, GoalItem) or item.origin is not Origin.EXTRACTED:
        return False
    return item.taken_from in (None, TitleSource.REQUEST)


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
