"""Claude Code's tool calls and their results as events."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handover import events
from handover.agents import additions
from handover.agents.base import Json, call_key, remember, table, text_of, whole
from handover.agents.claude import background, prompts
from handover.agents.todos import todo_list
from handover.events import Event, Fate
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
_SUBJECTS = {"Edit": "file_path", "Bash": "command", "TaskCreate": "subject", "ExitPlanMode": "plan"}
_EXIT = lazy_regex(r"(?:Error: )?Exit code (-?\d{1,9})\n?")
_APPROVED_PLAN = lazy_regex(r"^## Approved Plan[^\n]*\n(.*)", re.MULTILINE | re.DOTALL)
_PENDING, _TASKS = 64, 200


class _Result(NamedTuple):
    at: float
    subject: str
    text: str
    details: Json
    cwd: str


class Tools:
    def __init__(self, state: Json) -> None:
        self.state = state
        self.background = background.Background(state)
        # Calls that await their result. A list, because ids can repeat in redacted transcripts.
        self._calls: list[tuple[int, str, str]] = state.setdefault("calls", [])
        self._tasks: dict[str, list[str]] = state.setdefault("tasks", {})

    def call(self, block: Json, record: Json, at: float) -> Iterator[Event]:
        name, arguments = text_of(block["name"]), table(block.get("input"))
        name = _SAME_AS.get(name, name)
        subject = text_of(arguments.get(_SUBJECTS.get(name, "")) or arguments.get("notebook_path", ""))
        remember(self._calls, (call_key(block["id"]), name, subject), _PENDING)
        if name == "TodoWrite":
            yield from _written_todos(arguments.get("todos"), at)
        elif name == "TaskUpdate":
            yield from self._task_updated(arguments, at)
        elif name == "Bash" and subject:
            self.background.forget_ended(subject)
            yield events.Started(at, subject, text_of(record.get("cwd")))
        elif name == "ExitPlanMode" and subject:
            # No result follows if the user clears the context to implement it.
            yield events.Plan(at, subject.strip(), text_of(arguments.get("planFilePath")), approved=False)

    def result(self, block: Json, record: Json, at: float) -> Iterator[Event]:
        name, subject = self._take(call_key(block.get("tool_use_id")))
        if not block.get("is_error") and not self._matters(name):
            return
        text, details = text_of(block.get("content")), table(record.get("toolUseResult"))
        result = _Result(at, subject, text, details, text_of(record.get("cwd")))
        if name and block.get("is_error"):
            yield from self._error(name, result, text_of(record.get("version")))
        elif handle := _HANDLERS.get(name):
            yield from handle(self, result)

    def _matters(self, name: str) -> bool:
        return bool(self.background.tasks) if name == "Read" else name in _HANDLERS

    def _take(self, key: int) -> tuple[str, str]:
        for index, (known, name, subject) in enumerate(self._calls):
            if known == key:
                del self._calls[index]
                return _SAME_AS.get(name, name), subject
        return "", ""

    def _edited(self, result: _Result) -> Iterator[Event]:
        if result.subject:
            self.background.forget_ended()
            yield additions.change(result.at, result.subject, result.details)

    def _ran(self, result: _Result) -> Iterator[Event]:
        if not result.subject:
            return
        if task := background.task_id(result.text, result.details):
            self.background.add(task, result.subject, result.cwd)
            yield events.Background(result.at, result.subject, Fate.RUNNING)
        elif not result.details.get("interrupted"):
            yield events.Command(result.at, result.subject, 0, _output(result), result.cwd)
            if background.detaches(result.subject):
                yield events.Background(result.at, result.subject, Fate.RUNNING)

    def _stopped(self, result: _Result) -> Iterator[Event]:
        return self.background.stopped(result.details, result.at)

    def _fetched(self, result: _Result) -> Iterator[Event]:
        return self.background.fetched(result.details, result.at)

    def _read(self, result: _Result) -> Iterator[Event]:
        return self.background.read(result.details)

    def _searched(self, result: _Result) -> Iterator[Event]:
        yield events.Working(result.at, whole(result.details.get("numFiles")))

    def _delegated(self, result: _Result) -> Iterator[Event]:
        agent = text_of(result.details.get("agentId"))
        if agent.isalnum():
            remember(self.state.setdefault("agents", []), agent, _TASKS)
        return iter(())

    def _answered(self, result: _Result) -> Iterator[Event]:
        for question, answer in table(result.details.get("answers")).items():
            words = ", ".join(answer) if isinstance(answer, list) else str(answer)
            yield events.Answer(result.at, question, words)

    def _planned(self, result: _Result) -> Iterator[Event]:
        # The user can edit a plan before approving it, so the call's own text comes last.
        quoted = _APPROVED_PLAN.search(result.text)
        earlier = quoted[1] if quoted else result.subject
        plan = text_of(result.details.get("plan")) or earlier
        if plan and result.text.startswith("User has approved"):
            yield events.Plan(result.at, plan.strip(), text_of(result.details.get("filePath")))

    def _task_created(self, result: _Result) -> Iterator[Event]:
        task = table(result.details.get("task")).get("id", len(self._tasks) + 1)
        self._tasks[str(task)] = [result.subject, "pending"]
        if len(self._tasks) > _TASKS:
            del self._tasks[next(iter(self._tasks))]
        yield todo_list(result.at, self._tasks.values())

    def _task_updated(self, arguments: Json, at: float) -> Iterator[Event]:
        if task := self._tasks.get(str(arguments.get("taskId"))):
            task[0] = text_of(arguments.get("subject")) or task[0]
            task[1] = text_of(arguments.get("status")) or task[1]
            yield todo_list(at, self._tasks.values())

    def _error(self, name: str, result: _Result, version: str) -> Iterator[Event]:
        if name == "AskUserQuestion":
            yield from (events.Answer(result.at, *pair) for pair in prompts.answers_so_far(result.text))
        if prompts.is_refusal(result.text):
            yield from self._refused(name, result, prompts.refusal_feedback(result.text), doubtful=False)
        elif prompts.is_bare_feedback(result.text, version):
            yield from self._refused(name, result, result.text, doubtful=True)
        elif name == "Bash" and result.subject:
            yield _failure(result, version)

    def _refused(self, name: str, result: _Result, words: str, doubtful: bool) -> Iterator[Event]:
        if name in ("Bash", "Edit") and result.subject:
            yield events.Declined(result.at, result.subject)
        if words:
            yield events.Request(result.at, words, doubtful=doubtful, attended=self.state["attended"])


_HANDLERS = {
    "Edit": Tools._edited,
    "Bash": Tools._ran,
    "TaskOutput": Tools._fetched,
    "TaskStop": Tools._stopped,
    "Read": Tools._read,
    "Grep": Tools._searched,
    "Agent": Tools._delegated,
    "AskUserQuestion": Tools._answered,
    "ExitPlanMode": Tools._planned,
    "TaskCreate": Tools._task_created,
}


def _written_todos(todos: object, at: float) -> Iterator[Event]:
    if isinstance(todos, list):
        yield todo_list(at, ((text_of(todo["content"]), text_of(todo.get("status"))) for todo in todos))


def _output(result: _Result) -> str:
    """Of a large output the result holds only a short preview, and its details much more."""
    if result.text.startswith("<persisted-output>"):
        return text_of(result.details.get("stdout")) or result.text
    return result.text


def _failure(result: _Result, version: str) -> Event:
    """A command that failed, or one that never ran or was stopped."""
    code = _EXIT.match(result.text)
    output = result.text[code.end() :] if code else result.text
    if code and not prompts.is_refusal(output):
        return events.Command(result.at, result.subject, int(code[1]), output, result.cwd)
    if code or prompts.has(version, "exit_codes") or prompts.is_blocked(output):
        return events.Declined(result.at, result.subject)
    return events.Command(result.at, result.subject, 1, output, result.cwd)
