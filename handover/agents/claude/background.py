"""Commands that Claude Code runs in the background, whose end comes in a later record."""

import re
from collections.abc import Iterator

from handover import events
from handover.agents.base import Json, call_key, number, remember, table, text_of
from handover.events import Command, Event, Fate
from handover.text import lazy_regex

_SENT = lazy_regex(r"Command [^\n]{0,80}background[^\n]{0,30}ID: (\w+)")
_NOTICE = lazy_regex(r"<(task|bash)-notification>(.*?)</\1-notification>", re.DOTALL)
_FIELD = lazy_regex(r"<(task-id|shell-id|status|summary)>(.*?)</\1>", re.DOTALL)
_SUMMARY_EXIT = lazy_regex(r"exit code (-?\d{1,9})\W*\Z")
_OUTPUT_FILE = lazy_regex(r"[/\\]tasks[/\\](\w+)\.output\Z")
_EXIT_BY_STATUS = {"completed": 0, "failed": 1}
_DETACHED = lazy_regex(r"\b(?:nohup|setsid) [^\n]*(?<![&>|])&(?![&>])|& *disown\b|\bsetsid -f\b")
_KEPT = 20


def task_id(text: str, details: Json) -> str:
    """The id under which a command goes on in the background, if its result says that it does."""
    named = text_of(details.get("backgroundTaskId") or details.get("shellId"))
    sent = _SENT.match(text)
    return sent[1] if sent and not named else named


def detaches(line: str) -> bool:
    """Such a command outlives the client, which never tells of its end."""
    return "<<" not in line and _DETACHED.search(line) is not None


class Background:
    """A notice gives a command's exit code but no output.

    So a command that has ended is kept, and is reported once more if the agent reads its output.
    """

    def __init__(self, state: Json) -> None:
        self.tasks: list[Json] = state.setdefault("background", [])

    def add(self, task: str, line: str, cwd: str) -> None:
        remember(self.tasks, {"id": call_key(task), "line": line, "cwd": cwd}, _KEPT)

    def forget_ended(self, line: str | None = None) -> None:
        """After an edit, or a new run of `line`, old output would pass for a new result."""
        if self.tasks:
            self.tasks[:] = [t for t in self.tasks if "exit" not in t or line not in (None, t["line"])]

    def notified(self, text: str, at: float) -> Iterator[Event]:
        if not self.tasks:
            return
        for _, notice in _NOTICE.findall(text):
            yield from self._notice(dict(_FIELD.findall(notice)), at)

    def _notice(self, fields: dict[str, str], at: float) -> Iterator[Event]:
        task = self._find(fields.get("task-id") or fields.get("shell-id"))
        code = _SUMMARY_EXIT.search(fields.get("summary", ""))
        exit = _exit(fields.get("status"), code and code[1])
        # One notice is written up to three times: queued, taken from the queue and delivered.
        if task and exit is not None and "exit" not in task:
            task.update(exit=exit, at=at)
            yield events.Background(at, task["line"], Fate.OVER)
            yield Command(at, task["line"], exit, "", task["cwd"])
        # "stopped" is what a resumed client says of a command that it has lost, and that may still run.
        elif task and fields.get("status") == "killed":
            yield from self._gone(task, Fate.ENDED, at)

    def stopped(self, details: Json, at: float) -> Iterator[Event]:
        """The result of TaskStop or KillShell."""
        if task := self._find(details.get("task_id") or details.get("shell_id")):
            yield from self._gone(task, Fate.OVER, at)

    def _gone(self, task: Json, fate: Fate, at: float) -> Iterator[Event]:
        self.tasks.remove(task)
        yield events.Background(at, task["line"], fate)

    def fetched(self, details: Json, at: float) -> Iterator[Event]:
        """The result of BashOutput or TaskOutput."""
        report = table(details.get("task")) or details
        task = self._find(report.get("task_id") or report.get("shellId"))
        exit = _exit(report.get("status"), report.get("exitCode"))
        if task and exit is not None:
            yield events.Background(at, task["line"], Fate.OVER)
            streams = (text_of(report.get(name)) for name in ("output", "stdout", "stderr"))
            yield self._finish({"exit": exit, "at": at} | task, "\n".join(filter(None, streams)))

    def read(self, details: Json) -> Iterator[Command]:
        """The result of Read, which may be of a command's output file."""
        file = table(details.get("file"))
        name = _OUTPUT_FILE.search(text_of(file.get("filePath")))
        task = self._find(name[1]) if name else None
        if task and "exit" in task:
            yield self._finish(task, text_of(file.get("content")))

    def _find(self, task: object) -> Json | None:
        key = call_key(task)
        return next((known for known in self.tasks if known["id"] == key), None)

    def _finish(self, task: Json, output: str) -> Command:
        self.tasks[:] = [other for other in self.tasks if other["id"] != task["id"]]
        return Command(task["at"], task["line"], task["exit"], output, task["cwd"])


def _exit(status: object, code: object) -> int | None:
    """None for a command that still runs, or that was killed."""
    if status not in _EXIT_BY_STATUS:
        return None
    stated = number(code)
    return _EXIT_BY_STATUS[str(status)] if stated is None else stated
