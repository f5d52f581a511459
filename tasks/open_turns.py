"""Following the open turns of a client that fires no hook at its usage limit, so that the limit is read at once."""

import contextlib
import threading
import time
from pathlib import Path

from handover import agents
from handover.agents import transcript
from handover.errors import HandoverError
from handover.host import presence
from handover.model import events
from handover.project import Project
from handover.store import journal, unread
from handover.store.flags import Flags
from handover.store.inbox import Inbox, job_for

_EVERY = 0.25
# How long a transcript may be still: if its client is alive, and if nobody can tell.
_STILL_SECONDS, _STILL_UNSEEN_SECONDS = 3600, 15
# A turn that ends as usual has a hook that reports it by then.
_HOOK_SECONDS = 0.5


def open_turns(flags: Flags) -> list[str]:
    """The sessions that are to be followed."""
    turns = flags.open_turns().items()
    return [
        session for session, agent in turns if agent in agents.NAMES and agents.get(agent).is_silent_at_limit
    ]


class _OpenTurn:
    def __init__(self, entry: journal.SessionEntry, opened: float) -> None:
        self.entry, self.opened = entry, opened
        self.agent, self.path = agents.get(entry.agent), Path(entry.transcript)
        self._cursor, self._seen = transcript.Cursor(), ""
        self._moved = time.monotonic()
        self._has_ended = False

    def is_over(self) -> bool:
        """Only the transcript's end is looked at, and nothing is stored."""
        if (seen := unread.signature(str(self.path))) != self._seen:
            self._seen, self._moved = seen, time.monotonic()
            if not self._cursor.offset:
                transcript.skip_to_end(self.path, self.agent, self._cursor)
            for event in transcript.read(self.path, self.agent, self._cursor):
                if isinstance(event, events.Ended | events.Request | events.Working):
                    self._has_ended = isinstance(event, events.Ended) and event.at >= self.opened - 1
        still = time.monotonic() - self._moved
        answer = presence.ask(self.agent.probe(self.entry.session, self.path))
        if self._has_ended or answer == presence.GONE:
            return still > _HOOK_SECONDS
        if answer == presence.UNKNOWN:
            return still > _STILL_UNSEEN_SECONDS
        return still > _STILL_SECONDS


class OpenTurns(threading.Thread):
    """A thread of its own, so that a file that hangs holds up nothing else."""

    def __init__(self, project: Project) -> None:
        super().__init__(daemon=True)
        self.project, self._turns = project, dict[str, _OpenTurn]()
        self.wanted, self.ended = threading.Event(), threading.Event()

    def run(self) -> None:
        while self.wanted.wait() and not self.ended.is_set():
            with Inbox(self.project.worktree) as inbox:
                sessions = open_turns(inbox.flags)
                self._turns = {name: turn for name, turn in self._turns.items() if name in sessions}
                for session in sessions:
                    self._look(inbox, session)
            if not sessions:
                self.wanted.clear()
            time.sleep(_EVERY)

    def _look(self, inbox: Inbox, session: str) -> None:
        opened, turn = inbox.flags.opened_at(session), self._turns.get(session)
        if turn is None or turn.opened != opened:
            entry = journal.session_entry(self.project, session)
            if entry is None:
                inbox.flags.close_turn(session)
                return
            turn = self._turns[session] = _OpenTurn(entry, opened)
        is_over = True
        with contextlib.suppress(HandoverError, OSError):  # Its job says why it cannot be read.
            is_over = turn.is_over()
        if is_over:
            worktree = (self.project.sibling(turn.entry.root) or self.project).worktree
            if unread.signature(str(turn.path)):
                inbox.submit(job_for(worktree, turn.entry.agent, session, "Followed", str(turn.path)))
            inbox.flags.close_turn(session, opened_before=opened + 1e-6)
