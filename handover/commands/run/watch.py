"""Following the session of a client that `run` started, to see it meet its usage limit."""

import contextlib
import os
import time
import uuid
from pathlib import Path
from types import TracebackType
from typing import Self

from handover.agents import limits, transcript
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import files, observed
from handover.ingest import quota
from handover.model import events
from handover.project import Project
from handover.project.quota import account
from handover.store import inbox, journal, unread

_EVERY = 0.2
# In bytes: enough for a dialog with its colors and frame.
_KEPT_OUTPUT = 16_000


class Watch:
    def __init__(self, project: Project, agent: Agent, attended: bool, variables: dict[str, str]) -> None:
        self._variables = variables
        self.project, self.agent, self._attended = project, agent, attended
        self._id = uuid.uuid4().hex
        self._started, self._looked = time.time(), 0.0
        self._followed: dict[str, _Followed] = {}
        self._output = b""
        # The client's own session, once a hook has named it.
        self.session = ""

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, **self._variables, inbox.RUN_VARIABLE: f"{self.agent.name}-{self._id}"}

    def __enter__(self) -> Self:
        inbox.begin_run(self.project.worktree, self.env[inbox.RUN_VARIABLE])
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        inbox.end_run(self.project.worktree, self.env[inbox.RUN_VARIABLE])

    def limit(self, afresh: bool = False) -> events.Ended | None:
        """The limit at which the session now stands, if it met that since the client started."""
        if afresh or time.monotonic() - self._looked >= _EVERY:
            self._looked = time.monotonic()
            self._look()
        own = self._followed.get(self.session)
        if own and own.limit and own.limit.at >= self._started - 1:
            return own.limit
        return None

    def see(self, output: bytes) -> None:
        """Take some of the client's output, which is all that one client has to show for its limit."""
        if self.agent.limit_in_output:
            self._output = self._output[-_KEPT_OUTPUT:] + output

    def client_failed(self) -> None:
        """Without a terminal a client may fire no hook when it gives up."""
        if self.limit(afresh=True) is None and self.session:
            self._gave_up({observed.GAVE_UP: ""})

    @property
    def account(self) -> str:
        """The account that met the limit."""
        return self._followed[self.session].account

    @property
    def last_prompt(self) -> float:
        """When the client last took words of the user's."""
        return max((followed.last_prompt for followed in self._followed.values()), default=0.0)

    @property
    def last_event(self) -> float:
        return max((followed.last_event for followed in self._followed.values()), default=0.0)

    def _look(self) -> None:
        """The agent's own commands may start more sessions, which inherit the variable. No person attends those."""
        for name in inbox.sessions_of_run(self.project.worktree, f"{self.agent.name}-{self._id}"):
            if name not in self._followed and (entry := journal.session_entry(self.project, name)):
                if path := entry.transcript or self._find(name):
                    self._followed[name] = _Followed(self.agent, name, Path(path))
            if followed := self._followed.get(name):
                with contextlib.suppress(OSError, HandoverError):
                    followed.read()
                if not self.session or (self._attended and followed.is_attended):
                    self.session = name
        self._look_at_output()

    def _look_at_output(self) -> None:
        own, output = self._followed.get(self.session), self._output
        if not (own and output and (words := limits.limit_in_output(self.agent.limit_in_output, output))):
            return
        self._output = b""
        if own.is_in_a_turn:
            self._gave_up({observed.GAVE_UP: "limit", observed.RESETS: limits.reset_time(words)})

    def _gave_up(self, facts: dict[str, object]) -> None:
        """Do what a hook would have done."""
        own, worktree = self._followed[self.session], self.project.worktree
        observed.note(self.session, facts)
        with contextlib.suppress(OSError, HandoverError):
            own.read()
        if own.limit:
            inbox.submit(
                worktree, inbox.job_for(worktree, self.agent.name, self.session, "StopFailure", str(own.path))
            )

    def _find(self, session: str) -> Path | None:
        """For a client whose first hook names no transcript."""
        if self.agent.finder:
            with contextlib.suppress(OSError, HandoverError):
                return self.agent.finder.transcript_of(session)
        return None


class _Followed:
    def __init__(self, agent: Agent, session: str, path: Path) -> None:
        self._agent, self._session, self.path = agent, session, path
        self.is_in_a_turn = False
        self._cursor, self._seen = transcript.Cursor(), ""
        self.limit: events.Ended | None = None
        self.account = ""
        self.last_prompt = self.last_event = 0.0

    @property
    def is_attended(self) -> bool:
        return self._cursor.state.get("attended") is not False

    def read(self) -> None:
        seen = f"{unread.signature(str(self.path))} {files.written(observed.path(self._session))}"
        if seen == self._seen:
            return
        self._seen = seen
        if not transcript.continues(self.path, self._cursor):  # A rewind has cut the file off.
            self._cursor = transcript.Cursor()
        if not self._cursor.offset:
            transcript.skip_to_end(self.path, self._agent, self._cursor)
        found = list(transcript.read(self.path, self._agent, self._cursor))
        for event in found:
            self._see(event)
        if self.limit in found:
            self.account = account(self._agent, str(self.path))
            quota.learn(self._agent, str(self.path), quota.Signs(limit=self.limit), account=self.account)

    def _see(self, event: events.Event) -> None:
        self.last_event = max(self.last_event, event.at)
        if isinstance(event, events.Request | events.Answer):
            self.last_prompt = max(self.last_prompt, event.at)
        if isinstance(event, events.Request | events.Working | events.Ended):
            self.is_in_a_turn = not isinstance(event, events.Ended)
        elif isinstance(event, events.Reply):
            self.is_in_a_turn = not event.final
        if isinstance(event, events.Ended) and event.how is events.Ending.LIMIT:
            # A background command that ends starts a turn, which meets the same limit again.
            if self.limit is None or self.limit.resets != event.resets:
                self.limit = event
        elif isinstance(event, events.Ended | events.Request | events.Reply | events.Working):
            self.limit = None
