"""Codex's tool calls, each kept until a later record brings its outcome."""

from collections.abc import Iterator
from urllib.parse import unquote

from handover import events
from handover.agents import additions
from handover.agents.base import Json, call_key, number, remember, table, text_of
from handover.agents.codex import scripts, tools
from handover.agents.todos import todo_list
from handover.events import Event, Fate
from handover.text import lazy_regex

_PENDING = 64
# Whatever else a command leaves behind is ended with it.
_DETACHED = lazy_regex(r"\bsetsid (?:-f\b|[^\n]*(?<![&>|])&(?![&>]))")


class Pending:
    def __init__(self, state: Json) -> None:
        # Each call is under its id, or under the name of its running process.
        self._calls: list[Json] = state.setdefault("calls", [])
        # The lines of the commands that have outlasted their calls.
        self._running: list[str] = state.setdefault("running", [])

    def called(self, item: Json, at: float) -> Iterator[Event]:
        call = tools.parse_call(item)
        if call.todos is not None:
            yield todo_list(at, call.todos)
        for line in call.commands:
            yield events.Started(at, line, call.cwd)
        entry = self._take(call.awaits) or _entry(call)
        if entry["commands"] or entry["files"] or entry["questions"]:
            yield from self._keep(entry, item, at)

    def _keep(self, entry: Json, item: Json, at: float) -> Iterator[Event]:
        script = text_of(item.get("input"))
        if script and scripts.interrupts(script):  # What the command prints as it dies is no result.
            yield from self._ended(entry["commands"], Fate.OVER, at)
            return
        traits = scripts.traits(script)
        if item.get("name") == "wait":  # Its time is only the last part of the script's.
            traits = {**entry.get("script", {}), "waits": 0}
        remember(self._calls, {**entry, "id": call_key(item.get("call_id")), "script": traits}, _PENDING)

    def returned(self, item: Json, at: float) -> Iterator[Event]:
        call = self._take(call_key(item.get("call_id")))
        if call is None:
            return
        if call["questions"]:
            yield from _answers(call["questions"], item.get("output"), at)
            return
        result = tools.parse_result(item.get("output"))
        if _is_alone(call):
            result = scripts.understood(result, call.get("script", {}), call.get("process", ""))
        if result.running.startswith("session:"):
            # A patch in the same script has been applied, whenever the command ends.
            yield from _changes(call, result, at)
            call.update(process=result.running, files=[])
            yield from self._goes_on(call, at)
        if result.running:
            remember(self._calls, {**call, "id": result.running}, _PENDING)
        elif result.refused:
            yield from _declined(call, at)
        else:
            yield from self._ended(call["commands"], Fate.OVER, at)
            yield from _changes(call, result, at)
            yield from _commands(call, result, at)

    def _goes_on(self, call: Json, at: float) -> Iterator[Event]:
        if len(call["commands"]) == 1 and (line := call["commands"][0]) not in self._running:
            remember(self._running, line, _PENDING)
            yield events.Background(at, line, Fate.TIED)

    def _ended(self, lines: list[str], fate: Fate, at: float) -> Iterator[Event]:
        for line in lines:
            if line in self._running:
                self._running.remove(line)
                yield events.Background(at, line, fate)

    def executed(self, event: Json, at: float) -> Iterator[Event]:
        command = command_of(event, at)
        self._strike(command.line)
        # A command that was still running at exit has -1, and one that `/stop` ended has SIGTERM's code.
        was_ended = command.exit == -1 or (command.exit == 143 and command.line in self._running)
        yield from self._ended([command.line], Fate.ENDED if was_ended else Fate.OVER, at)
        if event.get("status") == "declined":
            yield events.Declined(at, command.line)
        elif command.exit is not None and not was_ended:
            yield command
            if "<<" not in command.line and _DETACHED.search(command.line):
                yield events.Background(at, command.line, Fate.RUNNING)

    def _strike(self, line: str) -> None:
        """The call's own output must not report a command again."""
        for call in self._calls:
            if line in call["commands"]:
                call["commands"].remove(line)
                call["mixed"] = True
                return

    def _take(self, name: str | int) -> Json | None:
        for index, call in enumerate(self._calls):
            if call["id"] == name:
                return self._calls.pop(index)
        return None


def command_of(event: Json, at: float) -> events.Command:
    line, exit = tools.command_line(event.get("command")), number(event.get("exit_code"))
    output = text_of(event.get("aggregated_output")) or text_of(event.get("stderr"))
    return events.Command(at, line, exit, output, unquote(text_of(event.get("cwd")).removeprefix("file://")))


def patched(event: Json, at: float) -> Iterator[Event]:
    if event.get("success", event.get("status") == "completed"):
        changes = table(event.get("changes"))
        for path, deleted in tools.changed_files(changes):
            change = {} if deleted else table(changes.get(path))
            yield additions.change(
                at, path, table(change.get("update") or change.get("add") or change), deleted
            )


def _entry(call: tools.Call) -> Json:
    return {"commands": call.commands, "cwd": call.cwd, "files": call.files, "questions": call.questions}


def _is_alone(call: Json) -> bool:
    return len(call["commands"]) == 1 and not call.get("mixed")


def _answers(questions: Json, output: object, at: float) -> Iterator[Event]:
    for name, answer in table(tools.json_object(output).get("answers")).items():
        words = ", ".join(map(str, table(answer).get("answers", [])))
        yield events.Answer(at, questions.get(name, name), words)


def _declined(call: Json, at: float) -> Iterator[Event]:
    for what in call["commands"] or [path for path, _ in call["files"]]:
        yield events.Declined(at, what)


def _changes(call: Json, result: tools.Result, at: float) -> Iterator[Event]:
    # Beside a command, an exit code says nothing of the patch.
    went_well = not result.failed and (not result.exit or call["commands"])
    if went_well or result.output.startswith("Success."):
        yield from (events.FileChange(at, *change) for change in call["files"])


def _commands(call: Json, result: tools.Result, at: float) -> Iterator[Event]:
    if result.failed:
        return
    # What a script with several commands prints cannot be told apart.
    own = result if _is_alone(call) else tools.Result("")
    for line in call["commands"]:
        yield events.Command(at, line, own.exit, own.output, call["cwd"])
