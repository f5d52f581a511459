"""One run of a hook: what the client sent, and the steps that the handlers share. Standard library only."""

import os
import sys

from handover.hooks.payload import Payload
from handover.host import folders
from handover.host.folders import Worktree
from handover.store import inbox
from handover.store.inbox import Inbox, JobFields

TURN_ENDS = ("Stop", "StopFailure", "Interrupt", "SessionEnd")


class Delivery:
    # Set once the payload has been read.
    worktree: Worktree

    def __init__(self, agent: str) -> None:
        self.agent = agent
        self.event = ""
        self.payload = Payload(None)
        # Whether the project is on for this agent.
        self.is_recorded = False
        self._inbox: Inbox | None = None

    @property
    def session(self) -> str:
        return self.payload.text("session_id")

    @property
    def inbox(self) -> Inbox:
        """Only a job is worth waiting for, and a start that `run` or `switch` must hear of."""
        if self._inbox is None:
            is_launched = "HANDOVER_RUN" in os.environ or "HANDOVER_LAUNCH" in os.environ
            patience = 0.1
            if self.event in TURN_ENDS:
                patience = 0.5
            elif self.event == "SessionStart" and is_launched:
                patience = 5
            self._inbox = Inbox(self.worktree, patience)
        return self._inbox

    def close(self) -> None:
        if self._inbox is not None:
            self._inbox.close()

    def load_library(self) -> None:
        """Make the dependencies importable. The library may replace the database, so our connection is closed."""
        from handover.host import system

        self.close()
        system.collect_seldom()
        if sys.flags.no_site and "site" not in sys.modules:
            import site

            site.main()

    def complete_payload(self, ask_finder: bool = False) -> None:
        """Fill in a missing id or transcript. With `ask_finder`, only correct the transcript."""
        if not ask_finder and self.session and os.path.isfile(self.payload.text("transcript_path")):
            return
        self.load_library()
        from handover.hooks import repair

        if ask_finder:
            repair.ask_finder(self)
        else:
            repair.complete(self)

    def job(self) -> JobFields:
        transcript = self.payload.text("transcript_path")
        return inbox.job_for(
            self.worktree, self.agent, self.session, self.event, transcript, self.payload.window
        )

    def register(self) -> JobFields:
        """Allow the session to be read, and note its account. Returns this delivery as a job, not yet queued."""
        from handover.host import accounts

        job, is_start = self.job(), self.event == "SessionStart"
        if job["transcript"] or is_start:
            inbox.register(self.worktree, job)
            process = {}
            # Without /proc a look at the client is slow, and its command line can change only with a start.
            if accounts.HAS_PROC or is_start:
                process = accounts.of_client(self.agent, self.session)
            self.inbox.note_account(self.agent, self.session, self.payload.text("model"), process)
        return job

    def queue(self, job: JobFields) -> None:
        self.inbox.submit(job)
        inbox.wake(self.worktree)
        self.debug("queued")

    def queue_nothing(self) -> None:
        self.inbox.wake_if_due()
        self.debug("passed")

    def debug(self, decision: str) -> str:
        """Log what was decided, if the user asked for that. Returns the empty output."""
        if inbox.switched_on("DEBUG") or os.environ.get("AUTO_HANDOFF_DEBUG") == "1":
            self._log("debug", decision)
        return ""

    def log_error(self, error: BaseException) -> None:
        """Leave a line for `doctor`, but nothing at all for a project that is not enabled."""
        if not self.is_recorded:
            self.worktree = folders.locate(os.getcwd())
            self.is_recorded = bool(self.worktree.switched_on())
        detail = f"{type(error).__name__}: {error}"
        if self.is_recorded:
            self._log("error", detail)
        else:
            self.debug(detail)

    def _log(self, action: str, detail: str) -> None:
        from handover.host import log

        if self.is_recorded:
            folder = self.worktree.state
        else:
            folder = folders.state_folder()
            os.makedirs(folder, mode=0o700, exist_ok=True)
        log.trace(folder, action, f"{self.agent} {self.event}: {detail}")
