"""`python -m handover.hooks.scout AGENT EVENT SESSION TRANSCRIPT FOLDER ACCOUNT`: report a turn where it worked."""

import contextlib
import os
import sys
import time
from pathlib import Path

from handover.agents import transcript
from handover.commands import everywhere as everywhere_command
from handover.errors import HandoverError
from handover.hooks import locate
from handover.host import accounts, everywhere, files, folders, system
from handover.project import Project, repositories
from handover.store import inbox, journal

_KEPT_SECONDS = 90 * 86400
# After this long, the client of an open turn has most likely been killed.
_OPEN_SECONDS = 3 * 86400


def scout(agent: str, event: str, session: str, path: Path, folder: str, process: dict[str, str]) -> None:
    Path(locate.open_turn_file(session)).unlink(missing_ok=True)
    file = Path(locate.offset_file(session))
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(file.with_name(".lock")):
        offset, _, last = folders.read_small(str(file)).partition(" ")
        roots, end = repositories.since(path, transcript.require_agent(path), folder, int(offset or 0))
        for project in map(Project.at, roots):
            if everywhere.is_undecided(project.worktree):
                project = everywhere_command.settled(project, take=True)
            if agent in project.agents:
                last = str(project.root)
                entry = journal.SessionEntry(
                    agent, session, str(path), last, project.worktree.branch(), above=folder
                )
                _report(project, entry, event, process)
        files.write_atomic(file, f"{end} {last}", 0o600)
        for other in file.parent.glob("[!.]*"):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def look_into_open_turns(worktree: folders.Worktree) -> None:
    """Register the sessions from above whose unreported turn has worked here, so that the brief has it."""
    project = Project(worktree)
    for agent, session, path, folder in locate.open_turns_above(worktree):
        file = Path(locate.open_turn_file(session))
        with contextlib.suppress(HandoverError, OSError):
            if file.stat().st_mtime < time.time() - _OPEN_SECONDS:
                file.unlink()
            elif agent in project.agents and worktree.root in _unreported(session, Path(path), folder):
                journal.write_session_entry(
                    project,
                    journal.SessionEntry(
                        agent, session, path, worktree.root, worktree.branch(), above=folder
                    ),
                )


def _unreported(session: str, path: Path, folder: str) -> list[str]:
    offset = folders.read_small(locate.offset_file(session)).partition(" ")[0]
    return repositories.since(path, transcript.require_agent(path), folder, int(offset or 0))[0]


def _report(project: Project, entry: journal.SessionEntry, event: str, process: dict[str, str]) -> None:
    worktree = project.worktree
    if journal.session_entry(project, entry.session) is None:
        journal.write_session_entry(project, entry)
    with inbox.Inbox(worktree) as opened:
        opened.note_account(entry.agent, entry.session, "", process)
        opened.submit(inbox.job_for(worktree, entry.agent, entry.session, event, entry.transcript))
    inbox.wake(worktree)


if __name__ == "__main__":
    system.close_inherited(keep=2)
    system.collect_seldom()
    os.chdir(Path(sys.argv[5]).anchor)
    with contextlib.suppress(HandoverError):  # Another client's transcript.
        scout(
            sys.argv[1],
            sys.argv[2],
            sys.argv[3],
            Path(sys.argv[4]),
            sys.argv[5],
            accounts.from_text(sys.argv[6]),
        )
