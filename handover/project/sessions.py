"""Finding sessions in the agents' folders, with no set-up and no database."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from handover import agents
from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.agents.transcript import Cursor
from handover.errors import HandoverError
from handover.host import folders, git
from handover.model import events
from handover.project import Project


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
