"""Claude Code's tool calls and their results as events."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handover.agents import readers
from handover.agents.claude import prompts
from handover.agents.readers import Json, call_key, number, remember, table, text_of, todo_list, whole
from handover.model import events
from handover.model.events import Event, Fate
from handover.text import lazy_regex

# Tools that do the same job go by one name.
_SAME_AS = {
    "MultiEdit": "Edit",
    "Write": "Edit",
    "NotebookEdit": "Edit",
    "PowerShell": "Bash",
    "Glob": "Grep",
    "Task": "Agent",
    "BashOutput": "TaskOutput",
    "KillShell": "TaskStop",
    "KillBash": "TaskStop",
}
# The argument that a call's result will be about.
_TARGETS = {"Edit": "file_path", "Bash": "command", "TaskCreate": "subject", "ExitPlanMode": "plan"}
_EXIT = lazy_regex(r"(?:Error: )?Exit code (-?\d{1,9})\n?")
_APPROVED_PLAN = lazy_regex(r"^## Approved Plan[^\n]*\n(.*)", re.MULTILINE | re.DOTALL)
_PENDING, _TASKS = 64, 200

_SENT = lazy_regex(r"Command [^\n]{0,80}background[^\n]{0,30}ID: (\w+)")
_NOTICE = lazy_regex(r"<(task|bash)-notification>(.*?)</\1-notification>", re.DOTALL)
_FIELD = lazy_regex(r"<(task-id|shell-id|status|summary)>(.*?)</\1>", re.DOTALL)
_SUMMARY_EXIT = lazy_regex(r"exit code (-?\d{1,9})\W*\Z")
_OUTPUT_FILE = lazy_regex(r"[/\\]tasks[/\\](\w+)\.output\Z")
_EXIT_BY_STATUS = {"completed": 0, "failed": 1}
_DETACHED = lazy_regex(r"\b(?:nohup|setsid) [^\n]*(?<![&>|])&(?![&>])|& *disown\b|\bsetsid -f\b")
_KEPT = 20


class _ToolResult(NamedTuple):
    at: float
    target: str
    text: str
    details: Json
    cwd: str


class ClaudeTools:
    def __init__(self, state: Json) -> None:
        self.state = state
        self.background = BackgroundCommands(state)
        # Calls that await their result. A list, because ids can repeat in redacted transcripts.
        self._calls: list[tuple[int, str, str]] = state.setdefault("calls", [])
        self._tasks: dict[str, list[str]] = state.setdefault("tasks", {})

    def call(self, block: Json, record: Json, at: float) -> Iterator[Event]:
        name, arguments = text_of(block["name"]), table(block.get("input"))
        name = _SAME_AS.get(name, name)
        target = text_of(arguments.get(_TARGETS.get(name, "")) or arguments.get("notebook_path", ""))
        remember(self._calls, (call_key(block["id"]), name, target), _PENDING)
        if name == "TodoWrite" and isinstance(todos := arguments.get("todos"), list):
            yield todo_list(at, ((text_of(todo["content"]), text_of(todo.get("status"))) for todo in todos))
        elif name == "TaskUpdate":
            yield from self._task_updated(arguments, at)
        elif name == "Bash" and target:
            self.background.forget_ended(target)
            yield events.Started(at, target, text_of(record.get("cwd")))
        elif name == "ExitPlanMode" and target:
            # No result follows if the user clears the context to implement it.
            yield events.Plan(at, target.strip(), text_of(arguments.get("planFilePath")), approved=False)

    def result(self, block: Json, record: Json, at: float) -> Iterator[Event]:
        name, target = self._take(call_key(block.get("tool_use_id")))
        if not block.get("is_error") and not self._matters(name):
            return
        text, details = text_of(block.get("content")), table(record.get("toolUseResult"))
        result = _ToolResult(at, target, text, details, text_of(record.get("cwd")))
        if name and block.get("is_error"):
            yield from self._error(name, result, text_of(record.get("version")))
        elif handle := _HANDLERS.get(name):
            yield from handle(self, result)

    def _matters(self, name: str) -> bool:
        if name == "Read":  # It may be of a background command's output.
            return bool(self.background.tasks)
        return name in _HANDLERS

    def _take(self, key: int) -> tuple[str, str]:
        for index, (known, name, target) in enumerate(self._calls):
            if known == key:
                del self._calls[index]
                return _SAME_AS.get(name, name), target
        return "", ""

    def _edited(self, result: _ToolResult) -> Iterator[Event]:
        if result.target:
            self.background.forget_ended()
            yield readers.file_change(result.at, result.target, result.details)

    def _ran(self, result: _ToolResult) -> Iterator[Event]:
        if not result.target:
            return
        task = text_of(result.details.get("backgroundTaskId") or result.details.get("shellId"))
        if not task and (sent := _SENT.match(result.text)):
            task = sent[1]
        if task:
            self.background.add(task, result.target, result.cwd)
            yield events.Background(result.at, result.target, Fate.RUNNING)
        elif not result.details.get("interrupted"):
            yield events.Command(result.at, result.target, 0, _output(result), result.cwd)
            # A detached command outlives the client, which never tells of its end.
            if "<<" not in result.target and _DETACHED.search(result.target):
                yield events.Background(result.at, result.target, Fate.RUNNING)

    def _stopped(self, result: _ToolResult) -> Iterator[Event]:
        return self.background.stopped(result.details, result.at)

    def _fetched(self, result: _ToolResult) -> Iterator[Event]:
        return self.background.fetched(result.details, result.at)

    def _read(self, result: _ToolResult) -> Iterator[Event]:
        return self.background.read(result.details)

    def _searched(self, result: _ToolResult) -> Iterator[Event]:
        yield events.Working(result.at, whole(result.details.get("numFiles")))

    def _delegated(self, result: _ToolResult) -> Iterator[Event]:
        agent = text_of(result.details.get("agentId"))
        if agent.isalnum():
            remember(self.state.setdefault("agents", []), agent, _TASKS)
        return iter(())

    def _answered(self, result: _ToolResult) -> Iterator[Event]:
        for question, answer in table(result.details.get("answers")).items():
            if isinstance(answer, list):
                answer = ", ".join(answer)
            yield events.Answer(result.at, question, str(answer))

    def _planned(self, result: _ToolResult) -> Iterator[Event]:
        # The user can edit a plan before approving it, so the call's own text comes last.
        quoted = _APPROVED_PLAN.search(result.text)
        proposed = quoted[1] if quoted else result.target
        plan = text_of(result.details.get("plan")) or proposed
        if plan and result.text.startswith("User has approved"):
            yield events.Plan(result.at, plan.strip(), text_of(result.details.get("filePath")))

    def _task_created(self, result: _ToolResult) -> Iterator[Event]:
        task = table(result.details.get("task")).get("id", len(self._tasks) + 1)
        self._tasks[str(task)] = [result.target, "pending"]
        if len(self._tasks) > _TASKS:
            del self._tasks[next(iter(self._tasks))]
        yield todo_list(result.at, self._tasks.values())

    def _task_updated(self, arguments: Json, at: float) -> Iterator[Event]:
        if task := self._tasks.get(str(arguments.get("taskId"))):
            task[0] = text_of(arguments.get("subject")) or task[0]
            task[1] = text_of(arguments.get("status")) or task[1]
            yield todo_list(at, self._tasks.values())

    def _error(self, name: str, result: _ToolResult, version: str) -> Iterator[Event]:
        if name == "AskUserQuestion":
            yield from (events.Answer(result.at, *pair) for pair in prompts.answers_so_far(result.text))
        if prompts.is_refusal(result.text):
            yield from self._refused(name, result, prompts.refusal_feedback(result.text), doubtful=False)
        elif prompts.is_bare_feedback(result.text, version):
            yield from self._refused(name, result, result.text, doubtful=True)
        elif name == "Bash" and result.target:
            yield _failure(result, version)

    def _refused(self, name: str, result: _ToolResult, words: str, doubtful: bool) -> Iterator[Event]:
        if name in ("Bash", "Edit") and result.target:
            yield events.Declined(result.at, result.target)
        if words:
            yield events.Request(result.at, words, doubtful=doubtful, attended=self.state["attended"])


_HANDLERS = {
    "Edit": ClaudeTools._edited,
    "Bash": ClaudeTools._ran,
    "TaskOutput": ClaudeTools._fetched,
    "TaskStop": ClaudeTools._stopped,
    "Read": ClaudeTools._read,
    "Grep": ClaudeTools._searched,
    "Agent": ClaudeTools._delegated,
    "AskUserQuestion": ClaudeTools._answered,
    "ExitPlanMode": ClaudeTools._planned,
    "TaskCreate": ClaudeTools._task_created,
}


class BackgroundCommands:
    """Commands that run in the background, whose end comes in a later record.

    A notice gives the exit code but no output. So a command that has ended is kept, and is reported once more
    if the agent reads its output.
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
            yield events.Command(at, task["line"], exit, "", task["cwd"])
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

    def read(self, details: Json) -> Iterator[events.Command]:
        """The result of Read, which may be of a command's output file."""
        file = table(details.get("file"))
        name = _OUTPUT_FILE.search(text_of(file.get("filePath")))
        task = self._find(name[1]) if name else None
        if task and "exit" in task:
            yield self._finish(task, text_of(file.get("content")))

    def _find(self, task: object) -> Json | None:
        key = call_key(task)
        return next((known for known in self.tasks if known["id"] == key), None)

    def _finish(self, task: Json, output: str) -> events.Command:
        self.tasks[:] = [other for other in self.tasks if other["id"] != task["id"]]
        return events.Command(task["at"], task["line"], task["exit"], output, task["cwd"])


def _exit(status: object, code: object) -> int | None:
    """None for a command that still runs, or that was killed."""
    if status not in _EXIT_BY_STATUS:
        return None
    stated = number(code)
    if stated is None:
        return _EXIT_BY_STATUS[str(status)]
    return stated


def _output(result: _ToolResult) -> str:
    """Of a large output the result holds only a short preview, and its details much more."""
    if result.text.startswith("<persisted-output>"):
        return text_of(result.details.get("stdout")) or result.text
    return result.text


def _failure(result: _ToolResult, version: str) -> Event:
    """A command that failed, or one that never ran or was stopped."""
    if code := _EXIT.match(result.text):
        output = result.text[code.end() :]
        if prompts.is_refusal(output):
            return events.Declined(result.at, result.target)
        return events.Command(result.at, result.target, int(code[1]), output, result.cwd)
    if prompts.has(version, "exit_codes") or prompts.is_blocked(result.text):
        return events.Declined(result.at, result.target)
    return events.Command(result.at, result.target, 1, result.text, result.cwd)
