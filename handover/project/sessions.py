"""Sessions read straight from the agents' folders, with no set-up and no database."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.agents.transcript import Cursor
from handover.errors import HandoverError
from handover.extract.context import Progress, SessionContext
from handover.extract.paths import Paths
from handover.extract.session import Extractor, sifted, without_unshown_text
from handover.host import child_process, folders, git
from handover.host.child_process import ChildFailedError
from handover.host.folders import branch_label
from handover.model import events
from handover.model.items import Item
from handover.model.ledger import Ledger
from handover.privacy import Cleaner, cleaned, erase
from handover.project import Project

Watch = Callable[[events.Event, Extractor], None]

# In bytes: a shorter transcript is read before a child process has started.
_WORTH_A_CHILD = 8_000_000
_SLICE_EVENTS = 300


class SessionFile(Struct, frozen=True):
    agent: Agent
    path: Path
    id: str
    cwd: str
    started: float
    changed: float
    first_request: str
    # Where it began, if its client says so.
    branch: str = ""
    commit: str = ""


class WholeSession(Struct, frozen=True):
    """One whole session as a ledger."""

    agent: Agent
    id: str
    branch: str
    items: list[Item]
    progress: Progress
    cursor: Cursor


class _Slice(Struct, frozen=True):
    """Some redacted events, and what was known of the session by then. Only the last has the cursor."""

    events: list[events.Event]
    session: str
    paths: Paths
    cursor: Cursor | None = None


def peek(agent: Agent, path: Path, changed: float) -> SessionFile | None:
    """Read up to the first request. A file without one, or a subagent's, is no session to hand over."""
    cursor = Cursor()
    with contextlib.suppress(OSError, HandoverError):
        for event in transcript.read(path, agent, cursor):
            if cursor.state.get("helper"):
                break
            if isinstance(event, events.Request):
                name = cursor.learned("session") or path.name.partition(".")[0]
                cwd, branch, commit = map(cursor.learned, ("cwd", "branch", "commit"))
                return SessionFile(agent, path, name, cwd, event.at, changed, event.text, branch, commit)
    return None


def find(project: Project | None) -> Iterator[SessionFile]:
    """The sessions of a project's worktrees, or of every project, most recently changed first."""
    roots: list[Path | None] = [None]
    if project:
        roots = [Path(root) for root in git.worktree_roots(project.worktree)]
    paths = {
        path: agent for agent in agents.every() for root in roots for path in agent.source.transcripts(root)
    }
    dated = [(path.stat().st_mtime, path) for path in paths if path.is_file()]
    for changed, path in sorted(dated, reverse=True):
        found = peek(paths[path], path, changed)
        if found and (project is None or _belongs(found.cwd, project)):
            yield found


def _belongs(cwd: str, project: Project) -> bool:
    if not cwd:
        return False
    worktree = folders.locate(cwd)
    return worktree.state == project.worktree.state or (
        not worktree.git and Path(worktree.root).is_relative_to(project.root)
    )


def choose(project: Project, prefix: str | None = None, path: Path | None = None) -> Path:
    """The transcript that was named, the session that starts with `prefix`, or the project's latest."""
    if path is not None:
        return path
    if prefix is None:
        if latest := next(find(project), None):
            return latest.path
        raise HandoverError(
            f"No session was found for {project.root}. `handover list --all` shows the others."
        )
    matches = {found.id: found.path for found in find(None) if found.id.startswith(prefix)}
    if prefix in matches or len(matches) == 1:
        return matches.get(prefix) or next(iter(matches.values()))
    if matches:
        raise HandoverError(f"Several sessions start with {prefix}: {', '.join(sorted(matches)[:5])}.")
    raise HandoverError(f"No session starts with {prefix}. `handover list --all` shows them.")


def count_messages(found: SessionFile) -> int:
    said = transcript.read(found.path, found.agent, Cursor())
    return sum(isinstance(event, events.Request | events.Reply) for event in said)


def read_whole(path: Path, clean: Cleaner, watch: Watch | None = None) -> WholeSession:
    """Take a whole transcript as one topic. `watch` sees each redacted event before it is applied.

    A long one is read and redacted in a child process, while this one extracts.
    """
    agent = transcript.require_agent(path)
    arguments = (path, clean, watch is not None)
    if watch is None and path.stat().st_size >= _WORTH_A_CHILD and child_process.cores() > 1:
        with (
            contextlib.suppress(ChildFailedError),
            child_process.running(_whole_slices, *arguments) as slices,
        ):
            return _extract(path, agent, slices, clean, None)
    return _extract(path, agent, _whole_slices(*arguments), clean, watch)


def read_end(path: Path, clean: Cleaner) -> WholeSession:
    """Take only a transcript's first record, which says whose it is, and its last turns."""
    agent, cursor = transcript.require_agent(path), Cursor()
    transcript.skip_to_end(path, agent, cursor)
    slices = _slices(path, cursor, transcript.read(path, agent, cursor), clean, is_watched=False)
    return _extract(path, agent, slices, clean, None)


def _whole_slices(path: Path, clean: Cleaner, is_watched: bool) -> Iterator[_Slice]:
    cursor = Cursor()
    found = transcript.read_whole(path, transcript.require_agent(path), cursor)
    return _slices(path, cursor, found, clean, is_watched)


def _slices(
    path: Path, cursor: Cursor, found: Iterator[events.Event], clean: Cleaner, is_watched: bool
) -> Iterator[_Slice]:
    session, paths = "", Paths()
    redacted: list[events.Event] = []
    for raw in found:
        if not paths.root:
            if redacted:
                yield _Slice(redacted, session, paths)
                redacted = []
            session = session or cursor.learned("session") or path.stem
            if cwd := cursor.learned("cwd"):
                paths = Paths(folders.locate(cwd).root if os.path.isdir(cwd) else cwd)
        for event in sifted(raw, paths, cursor.state.get("cwd", "")):
            if not is_watched:
                event = without_unshown_text(event)
            redacted.append(cleaned(event, clean))
        if len(redacted) >= _SLICE_EVENTS:
            yield _Slice(redacted, session, paths)
            redacted = []
    yield _Slice(redacted, session, paths, cursor)


def _extract(
    path: Path, agent: Agent, slices: Iterator[_Slice], clean: Cleaner, watch: Watch | None
) -> WholeSession:
    context = SessionContext(Ledger(), Progress(), agent.name, "", "session")
    extractor, cursor = Extractor(context), Cursor()
    for part in slices:
        context.session, context.paths, cursor = part.session, part.paths, part.cursor or cursor
        for event in part.events:
            if watch:
                watch(event, extractor)
            extractor.apply(event)
        context.ledger.changes.clear()  # Nothing stores them, and they would grow with the transcript.
    extractor.flush()
    branch = erase(branch_label(cursor.learned("branch") or folders.NO_GIT), clean.forgotten)
    items = [replace(item, branch=item.branch and branch) for item in context.ledger.all()]
    return WholeSession(agent, context.session or path.stem, branch, items, context.progress, cursor)
