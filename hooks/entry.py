"""The one entry point of every hook. It decides fast, and exits 0 whatever happens.

The paths that run in every turn, and the brief, import the standard library alone. The rare ones
(catching up, compaction, a typed command) load the library through `_load_library`.
"""

import os
import sys

from handover.hooks.payload import Payload
from handover.host import everywhere, folders, quick_json
from handover.store import inbox

TURN_ENDS = ("Stop", "StopFailure", "Interrupt", "SessionEnd")
EVENTS = (
    *TURN_ENDS,
    "SessionStart",
    "UserPromptSubmit",
    "PreCompact",
    "PostToolUse",
    "SubagentStart",
    "Status",
)
_WORKING = ("UserPromptSubmit", "Stop", "StopFailure", "Interrupt")
# These can show a message to the user.
_SPEAKING = ("Stop", "UserPromptSubmit", "PostToolUse")
_MONITOR_SECONDS = 5
# A longer name of a transcripts' folder is cut, and gets a hash.
_LONGEST_NAME = 200


def main(agent: str, event: str = "", fallback: str = "", complaint: str = "") -> None:
    """Handle the payload on standard input, and end the process.

    `event` overrides the payload's name for it, for a client with other names; `fallback` stands
    in when the payload has none. `complaint` is a fault in the command line, which is only logged.
    """
    hook = Hook(agent)
    try:
        output = hook.run(event, fallback)
        sys.stdout.buffer.write(output.encode("utf-8", "replace"))
        sys.stdout.flush()
        if inbox.switched_on("NO_WORKER"):  # No worker will come to tidy the database's log.
            hook.close()
        if complaint:
            raise ValueError(complaint)
    except BaseException as error:
        hook.report(error)
    finally:
        os._exit(0)


def _load_library() -> None:
    """Make the installed dependencies importable: the installed command starts Python with -S."""
    if sys.flags.no_site and "site" not in sys.modules:  # A session's start comes here twice.
        import site

        site.main()


def _settled(folder: str) -> folders.Worktree:
    worktree = folders.locate(folder)
    if worktree.is_settled:
        return worktree
    _load_library()
    from handover.commands import access

    return access.first_use(folder).worktree


def _letters(path: str) -> str:
    return "".join(char for char in path if char.isascii() and char.isalnum())


class Hook:
    def __init__(self, agent: str) -> None:
        self.agent = agent
        self.event = ""
        self.payload = Payload(None)
        self.enabled: folders.Worktree | None = None
        self._box: inbox.Inbox | None = None

    def _inbox(self, worktree: folders.Worktree) -> inbox.Inbox:
        """Only a job is worth waiting for, and a start that `run` or `switch` must hear of."""
        if self._box is None:
            patience = 0.5 if self.event in TURN_ENDS else 0.1
            if self.event == "SessionStart" and (
                "HANDOVER_RUN" in os.environ or "HANDOVER_LAUNCH" in os.environ
            ):
                patience = 5
            self._box = inbox.Inbox(worktree, patience)
        return self._box

    def _go_the_long_way(self) -> None:
        """The library may replace the database, which must not happen under this connection."""
        self.close()
        _load_library()

    def close(self) -> None:
        if self._box is not None:
            self._box.close()

    def run(self, event: str, fallback: str) -> str:
        if inbox.switched_on("WORKER"):
            return self._decide("ignored: inside the summarizer")
        self.payload = payload = Payload.read()
        self.event = event or payload.text("hook_event_name") or fallback
        if self.event not in EVENTS or payload.is_for_another_client:
            return self._decide("ignored: unknown payload")
        if inbox.switched_on("DISABLE"):
            return self._note_pause()
        worktree = self._locate()
        if self.event == "Status":
            _load_library()
            from handover.hooks import news

            news.status(worktree, self.agent, payload)
            return ""
        worktree = self._adopt(worktree)
        return self._route(worktree) or self._follow_session(worktree)

    def _note_pause(self) -> str:
        """Otherwise an import, or the session's next hook, would read these turns after all."""
        from handover.host import pauses

        if session := self.payload.text("session_id"):
            source, transcript = self.payload.text("source"), self.payload.text("transcript_path")
            pauses.note_disabled_hook(session, self.event, source, transcript)
        return self._decide("ignored: disabled")

    def _adopt(self, worktree: folders.Worktree) -> folders.Worktree:
        """Serve `on --everywhere`, and a session that works in a repository below its own folder."""
        if everywhere.is_undecided(worktree):
            _load_library()
            from handover.commands.everywhere import decide
            from handover.project import Project

            decide(Project(worktree))
            worktree = self._locate()  # A submodule is now part of the repository around it.
        if os.path.isdir(worktree.state):
            self._look_above(worktree)
            return worktree
        from handover.hooks import parent_folder

        if not parent_folder.may_hold_projects(worktree):
            return worktree
        if self.event in TURN_ENDS and self.payload.text("session_id"):
            self._complete_payload(worktree)
            parent_folder.send_scout(worktree, self.agent, self.event, self.payload)
        elif self.event == "UserPromptSubmit":
            parent_folder.note_prompt(worktree, self.agent, self.payload)
        return parent_folder.last_place(self.payload.text("session_id")) or worktree

    def _look_above(self, worktree: folders.Worktree) -> None:
        if self.event != "SessionStart" or not os.path.isdir(
            os.path.join(folders.state_folder(), folders.ABOVE)
        ):
            return
        from handover.hooks import parent_folder

        if parent_folder.open_turns(worktree):
            _load_library()
            from handover.hooks import scout

            scout.look_into_open_turns(worktree)

    def _follow_session(self, worktree: folders.Worktree) -> str:
        marks = worktree.marks()
        if self.agent in marks and self.event in TURN_ENDS:
            self._complete_payload(worktree)
        if not self.payload.text("session_id"):
            return self._decide("ignored: unknown payload")
        if self.agent not in marks:
            return self._record_anywhere()
        self.enabled = worktree
        output = self._start(worktree) if self.event == "SessionStart" else self._serve(worktree, marks)
        self._inbox(worktree).flags.put(f"{self.agent}-{self.event}")
        return output or self._notice(worktree)

    def _start(self, worktree: folders.Worktree) -> str:
        from handover.hooks import start
        from handover.store import inbox

        source, box = self.payload.source, self._inbox(worktree)
        if source not in ("startup", "clear", ""):
            self._find_transcript()
        job = self._job(worktree)
        self._register(worktree, job)
        inbox.report_to_run(box, self.agent, str(job["session"]))
        if (answer := start.answer(box, job, source)) is not None:
            box.wake_if_due()
            self._decide("nothing was unread")
            return answer
        self._go_the_long_way()
        from handover.hooks import catch_up

        self._decide("caught up")
        return catch_up.serve(worktree, self.payload, job)

    def _register(self, worktree: folders.Worktree, job: inbox.Fields) -> None:
        from handover.host import accounts

        if not job["transcript"] and self.event != "SessionStart":
            return
        inbox.register(worktree, job)
        session, process = str(job["session"]), {}
        # Without /proc a look at the client is slow, and its command line can change only with a start.
        if accounts.HAS_PROC or self.event == "SessionStart":
            process = accounts.of_client(self.agent, session)
        self._inbox(worktree).note_account(self.agent, session, self.payload.text("model"), process)

    def _complete_payload(self, worktree: folders.Worktree) -> None:
        if not (self.payload.text("session_id") and os.path.isfile(self.payload.text("transcript_path"))):
            _load_library()
            from handover.hooks import repair

            repair.complete(worktree, self.agent, self.payload)

    def _find_transcript(self) -> None:
        _load_library()
        from handover.hooks import repair

        repair.locate(self.agent, self.payload)

    def _locate(self) -> folders.Worktree:
        worktree = _settled(self.payload.text("cwd") or os.getcwd())
        # The working directory follows the agent's `cd`; the session stays with its own repository.
        if launched := os.environ.get(self.agent.upper() + "_PROJECT_DIR"):
            home = _settled(launched)
            if home.state != worktree.state:
                return _settled(self._moved_to() or launched)
        return worktree

    def _moved_to(self) -> str:
        """After `/cd` the variable stays as it was, and only the transcript's folder is named after the new one."""
        name = _letters(os.path.basename(os.path.dirname(self.payload.text("transcript_path"))))
        folder = self.payload.text("cwd")
        while name and folder != os.path.dirname(folder):
            if _letters(folder) == name or (
                len(folder) > _LONGEST_NAME and name.startswith(_letters(folder[:_LONGEST_NAME]))
            ):
                return folder
            folder = os.path.dirname(folder)
        return ""

    def _serve(self, worktree: folders.Worktree, marks: list[str]) -> str:
        job = self._job(worktree)
        if self.event == "SubagentStart":  # Its payload may name the subagent's transcript.
            self._go_the_long_way()
            from handover.hooks import news

            return news.subagent(worktree, self.agent, self.payload)
        self._register(worktree, job)
        if self.event == "PreCompact":
            self._go_the_long_way()
            from handover.hooks import catch_up

            self._decide("caught up")
            return catch_up.serve(worktree, self.payload, job)
        self._queue(worktree, marks, job)
        if self.event in _WORKING:
            self._inbox(worktree).flags.tell_others(str(job["session"]), str(job["branch"]))
        if self.event == "UserPromptSubmit":
            return self._note_for_handoff(worktree) or self._prompt(worktree, job)
        if self.event in TURN_ENDS:
            self._inbox(worktree).flags.close_turn(str(job["session"]))
        return self._enforce(worktree) if "enforce" in marks else ""

    def _note_for_handoff(self, worktree: folders.Worktree) -> str:
        if not self.payload.text("prompt").lstrip().startswith(("/handoff", "/handover:handoff")):
            return ""
        self._go_the_long_way()
        from handover.hooks import news

        return news.note_for_handoff(worktree, self.agent)

    def _prompt(self, worktree: folders.Worktree, job: inbox.Fields) -> str:
        from handover.hooks.prompt import PromptHook

        if self.payload.text("agent_id"):
            return ""
        prompt = PromptHook(self._inbox(worktree), job, self.payload.text("prompt"))
        prompt.open_turn()
        if (answer := prompt.answer()) is not None:
            return answer
        self._go_the_long_way()
        from handover.hooks import news

        self._decide("looked for news")
        return news.prompt(worktree, prompt)

    def _queue(self, worktree: folders.Worktree, marks: list[str], job: inbox.Fields) -> None:
        if job["transcript"] and (self.event in TURN_ENDS or self._monitors(worktree, marks)):
            self._inbox(worktree).submit(job)
            inbox.wake(worktree)
            self._decide("queued")
        else:
            self._inbox(worktree).wake_if_due()
            self._decide("passed")

    def _enforce(self, worktree: folders.Worktree) -> str:
        if self.event != "Stop" or self.payload.fields.get("stop_hook_active"):
            return ""
        self._go_the_long_way()
        from handover.hooks import enforce

        return enforce.check(worktree, self.payload.text("session_id"))

    def _job(self, worktree: folders.Worktree) -> inbox.Fields:
        session, transcript = self.payload.text("session_id"), self.payload.text("transcript_path")
        return inbox.job_for(worktree, self.agent, session, self.event, transcript, self.payload.window)

    def _monitors(self, worktree: folders.Worktree, marks: list[str]) -> bool:
        # A subagent's tool calls may carry its own transcript under the parent's session id.
        if self.event != "PostToolUse" or "monitor" not in marks or self.payload.text("agent_id"):
            return False
        return self._inbox(worktree).flags.claim("monitor", "", _MONITOR_SECONDS)

    def _route(self, worktree: folders.Worktree) -> str:
        prompt = self.payload.text("prompt").lstrip()
        if self.event != "UserPromptSubmit" or not prompt.startswith(("@handover", "/handover")):
            return ""
        self._go_the_long_way()
        from handover.hooks import router

        answer = router.route(self.agent, worktree, self.payload)
        if not answer:
            return self._decide("not a command")
        self._register_if_on(folders.locate(worktree.root))
        self._decide("routed")
        return answer

    def _register_if_on(self, worktree: folders.Worktree) -> None:
        """After `@handover on` the session counts at once."""
        if self.payload.text("transcript_path") and self.agent in worktree.marks():
            inbox.register(worktree, self._job(worktree))

    def _record_anywhere(self) -> str:
        """Serve `hook-install`, whose two records need no enabled project."""
        transcript = self.payload.text("transcript_path")
        kind = self.event.lower()
        if transcript and os.path.exists(os.path.join(folders.data_folder(), "record-" + kind)):
            from handover.host import system

            system.spawn_detached([*system.PYTHON, "-m", "handover.compaction.records", kind, transcript])
            return self._decide("recording")
        return self._decide("ignored: not enabled")

    def _notice(self, worktree: folders.Worktree) -> str:
        if self.event not in _SPEAKING:
            return ""
        notice = self._inbox(worktree).flags.take_notice(self.payload.text("session_id"))
        return notice and quick_json.dump({"systemMessage": notice})

    def _decide(self, decision: str) -> str:
        debug = inbox.switched_on("DEBUG") or os.environ.get("AUTO_HANDOFF_DEBUG") == "1"
        if debug:
            from handover.host import log

            log.trace(self._log_folder(), "debug", f"{self.agent} {self.event}: {decision}")
        return ""

    def report(self, error: BaseException) -> None:
        """Leave a trace for `doctor`, but nothing at all for a project that is not enabled."""
        if self.enabled is None and (worktree := folders.locate(os.getcwd())).marks():
            self.enabled = worktree
        detail = f"{type(error).__name__}: {error}"
        if self.enabled is None:
            self._decide(detail)
        else:
            from handover.host import log

            log.trace(self.enabled.state, "error", f"{self.agent} {self.event}: {detail}")

    def _log_folder(self) -> str:
        if self.enabled:
            return self.enabled.state
        os.makedirs(folders.state_folder(), mode=0o700, exist_ok=True)
        return folders.state_folder()
