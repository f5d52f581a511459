"""Tool calls and their outputs, in the many shapes that Codex has written them."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from handover.agents import readers
from handover.agents.codex.prompts import KNOWN
from handover.agents.readers import Json, call_key, number, remember, table, text_of, todo_list
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.events import Event, Fate
from handover.text import lazy_regex

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_FIELD = lazy_regex(rf"""\b(cmd|workdir|step|status)["']?\s*:\s*({_STRING})""", re.DOTALL)
_SESSION = lazy_regex(r"""session_id["']?\s*:\s*(\d+)""")
_PATCHED = lazy_regex(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+?)(?=\\n|\n|$)")
_HEADER_EXIT = lazy_regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = lazy_regex(r"^(?:Process|Script) running with (session|cell) ID (\w+)", re.MULTILINE)
_WALL_TIME = lazy_regex(r"^Wall time (\d{1,9}\.\d) seconds", re.MULTILINE)
_SHELLS = ("", "shell", "shell_command", "exec_command", "container.exec")

# The words that a script prints before a field of the result, in a template or a concatenation.
_LABEL = lazy_regex(
    r"""(?:`(?:\\n)?([\w :=\[-]{3,30})\$\{|["'](?:\\n)?([\w :=\[-]{3,30})["'] ?\+ ?)\w+\.(session_id|exit_code)"""
)
_YIELD = lazy_regex(r"""yield_time_ms["']?\s*:\s*(\d{1,9})""")
_CTRL_C = lazy_regex(r"\\u0003|\\x03|\x03")
_TYPES_NOTHING = lazy_regex(r"""chars["']?\s*:\s*(?:""|'')""")
# In seconds. The client makes a poll that types nothing wait this long, whatever the script asks for.
_LEAST_POLL = 5
_MARGIN = 0.15

_PENDING = 64
# Whatever else a command leaves behind is ended with it.
_DETACHED = lazy_regex(r"\bsetsid (?:-f\b|[^\n]*(?<![&>|])&(?![&>]))")


class CodexCall(NamedTuple):
    commands: list[str]
    cwd: str
    files: list[tuple[str, bool]]
    # The text of each question of a dialog, by its id.
    questions: dict[str, str]
    # The text and status of each to-do, if the call sets the list.
    todos: list[tuple[str, str]] | None
    # The running command or script whose output the call fetches.
    awaits: str


class CodexResult(Struct, frozen=True):
    output: str
    exit: int | None = None
    # Set while the command still runs: the name under which a later call will bring its end.
    running: str = ""
    failed: bool = False
    refused: bool = False
    seconds: float | None = None


class PendingCalls:
    """Tool calls, each kept until a later record brings its outcome."""

    def __init__(self, state: Json) -> None:
        # Each call is under its id, or under the name of its running process.
        self._calls: list[Json] = state.setdefault("calls", [])
        # The lines of the commands that have outlasted their calls.
        self._running: list[str] = state.setdefault("running", [])

    def called(self, item: Json, at: float) -> Iterator[Event]:
        call = _parse_call(item)
        if call.todos is not None:
            yield todo_list(at, call.todos)
        for line in call.commands:
            yield events.Started(at, line, call.cwd)
        own = {"commands": call.commands, "cwd": call.cwd, "files": call.files, "questions": call.questions}
        entry = self._take(call.awaits) or own
        if entry["commands"] or entry["files"] or entry["questions"]:
            yield from self._keep(entry, item, at)

    def _keep(self, entry: Json, item: Json, at: float) -> Iterator[Event]:
        script = text_of(item.get("input"))
        if "write_stdin" in script and _CTRL_C.search(
            script
        ):  # What the command prints as it dies is no result.
            yield from self._ended(entry["commands"], Fate.OVER, at)
            return
        traits = _script_traits(script)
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
        result = _parse_result(item.get("output"))
        if _is_alone(call):
            result = _with_status(result, call.get("script", {}), call.get("process", ""))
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
        fate = Fate.ENDED if was_ended else Fate.OVER
        yield from self._ended([command.line], fate, at)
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
    line, exit = _command_line(event.get("command")), number(event.get("exit_code"))
    output = text_of(event.get("aggregated_output")) or text_of(event.get("stderr"))
    return events.Command(at, line, exit, output, unquote(text_of(event.get("cwd")).removeprefix("file://")))


def patched(event: Json, at: float) -> Iterator[Event]:
    if event.get("success", event.get("status") == "completed"):
        changes = table(event.get("changes"))
        for path, deleted in _changed_files(changes):
            change = {} if deleted else table(changes.get(path))
            details = table(change.get("update") or change.get("add") or change)
            yield readers.file_change(at, path, details, deleted)


def _parse_call(item: Json) -> CodexCall:
    name, script = text_of(item.get("name")), text_of(item.get("input"))
    arguments = _json_object(item.get("arguments") or item.get("action"))
    lines, cwd = _shell_lines(name, arguments, script)
    patches = [line for line in lines if "*** Begin Patch" in line]
    awaits = "" if lines else _awaited(name, arguments, script)
    return CodexCall(
        commands=[line for line in lines if line not in ("", *patches)],
        cwd=cwd,
        files=_patched_files("\n".join(patches) or script or text_of(arguments.get("input"))),
        questions=_questions(arguments),
        todos=_todos(name, arguments, script),
        awaits=awaits,
    )


def _shell_lines(name: str, arguments: Json, script: str) -> tuple[list[str], str]:
    """A call's command lines, and the folder that they run in."""
    if name in _SHELLS:
        line = _command_line(arguments.get("cmd") or arguments.get("command"))
        return [line], text_of(arguments.get("workdir"))
    if name != "exec" or "exec_command" not in script:
        return [], ""
    fields = list(_script_fields(script))
    return [value for field, value in fields if field == "cmd"], dict(fields).get("workdir", "")


def _questions(arguments: Json) -> dict[str, str]:
    asked = map(table, arguments.get("questions") or [])
    return {str(question.get("id")): text_of(question.get("question")) for question in asked}


def _todos(name: str, arguments: Json, script: str) -> list[tuple[str, str]] | None:
    plan = arguments.get("plan") if name == "update_plan" else None
    if name == "exec" and "update_plan" in script:
        plan = _script_plan(script) or None
    if not isinstance(plan, list):
        return None
    return [(text_of(step["step"]), text_of(step.get("status"))) for step in plan]


def _command_line(command: object) -> str:
    if not isinstance(command, list):
        return text_of(command)
    words = [str(word) for word in command]
    wrapped = len(words) >= 3 and words[-2].lower() in ("-lc", "-c", "-command")
    return words[-1] if wrapped else shlex.join(words)


def _script_fields(script: str) -> Iterator[tuple[str, str]]:
    """The string arguments that matter in code mode's JavaScript, in order."""
    for name, literal in _FIELD.findall(script):
        try:
            yield name, decode_json(literal, lenient=True)
        except ValueError:
            yield name, re.sub(r"\\(.)", lambda escape: escape[1].replace("n", "\n"), literal[1:-1])


def _script_plan(script: str) -> list[Json]:
    fields = list(_script_fields(script))
    steps, states = ([value for name, value in fields if name == wanted] for wanted in ("step", "status"))
    return [{"step": step, "status": state} for step, state in zip(steps, states, strict=False)]


def _awaited(name: str, arguments: Json, script: str) -> str:
    """The running command or script whose output this call fetches."""
    if name == "wait":
        return f"cell:{arguments.get('cell_id')}"
    if name == "write_stdin":
        return f"session:{arguments.get('session_id')}"
    if "write_stdin" in script and (session := _SESSION.search(script)):
        return f"session:{session[1]}"
    return ""


def _patched_files(patch: str) -> list[tuple[str, bool]]:
    """Each path in a patch, and whether the patch removes it."""
    found: list[tuple[str, bool]] = []
    for action, path in _PATCHED.findall(patch):
        if action == "Move to" and found:
            found[-1] = (found[-1][0], True)
        found.append((path.strip(), action == "Delete File"))
    return found


def _changed_files(changes: object) -> Iterator[tuple[str, bool]]:
    for path, change in table(changes).items():
        details = table(table(change).get("update") or change)
        moved = text_of(details.get("move_path"))
        yield path, bool(moved) or details.get("type") == "delete" or "delete" in details
        if moved:
            yield moved, False


def _parse_result(output: object) -> CodexResult:
    header, body = _header_and_body(output)
    if running := _RUNNING.search(header):
        return CodexResult(body, running=f"{running[1]}:{running[2]}")
    if code := _HEADER_EXIT.search(header):
        return CodexResult(body, int(code[1]))
    return _json_result(body) or _plain_result(header, body)


def _header_and_body(output: object) -> tuple[str, str]:
    if isinstance(output, dict):
        output = output.get("content")
    text = text_of(output)
    header, marker, body = text.partition("Output:\n")
    if not marker or text.startswith("{"):
        return "", text
    return header, body


def _json_result(body: str) -> CodexResult | None:
    if '"output"' not in body[:400]:
        return None
    fields = _json_object(body.strip())
    exit = number(table(fields.get("metadata")).get("exit_code", fields.get("exit_code")))
    if exit is not None:
        return CodexResult(text_of(fields.get("output")), exit)
    if "session_id" in fields:
        return CodexResult(text_of(fields.get("output")), running=f"session:{fields['session_id']}")
    return None


def _plain_result(header: str, body: str) -> CodexResult:
    """A script that completed says nothing of how the command inside it ended."""
    is_notice = not header or body.lstrip().startswith("Script error:")
    refused = is_notice and any(phrase in body[:200] for phrase in KNOWN["refusals"])
    failed, took = not header.startswith("Script completed"), _WALL_TIME.search(header)
    seconds = float(took[1]) if took else None
    return CodexResult(body.lstrip("\n"), failed=failed, refused=refused, seconds=seconds)


def _json_object(text: object) -> Json:
    if not isinstance(text, str):
        return table(text)
    try:
        return table(decode_json(text))
    except ValueError:
        return {}


def _script_traits(script: str) -> Json:
    """What it takes to understand the output of a script of code mode, which prints what the model chose."""
    if "_command" not in script and "write_stdin" not in script:
        return {}
    labels = {field: template or joined for template, joined, field in _LABEL.findall(script)}
    waits = 0.0
    if asked := _YIELD.search(script):
        waits = int(asked[1]) / 1000
    if _TYPES_NOTHING.search(script):
        waits = max(waits, _LEAST_POLL)
    return {**labels, "waits": waits}


def _with_status(result: CodexResult, script: Json, polled: str) -> CodexResult:
    """Complete a result that has no status. `polled` names the process, if it was known to be running."""
    if result.exit is not None or result.running or result.refused:
        return result
    if session := _printed(result, script.get("session_id")):
        return replace(result, running=f"session:{session}")
    if exit := _printed(result, script.get("exit_code")):
        return replace(result, exit=int(exit))
    if _has_ended(result, script):
        return result
    return replace(result, running=polled)


def _has_ended(result: CodexResult, script: Json) -> bool:
    """Either the script would have named a running process, or it returned before its wait was over."""
    if result.failed:
        return False
    returned_early = result.seconds is not None and result.seconds + _MARGIN < script.get("waits", 0)
    return "session_id" in script or returned_early


def _printed(result: CodexResult, label: str | None) -> str:
    if label is None:
        return ""
    found = re.findall(rf"^{re.escape(label)}(-?\d{{1,9}})\b", result.output, re.MULTILINE)
    return str(found[-1]) if found else ""


def _is_alone(call: Json) -> bool:
    return len(call["commands"]) == 1 and not call.get("mixed")


def _answers(questions: Json, output: object, at: float) -> Iterator[Event]:
    for name, answer in table(_json_object(output).get("answers")).items():
        words = ", ".join(map(str, table(answer).get("answers", [])))
        yield events.Answer(at, questions.get(name, name), words)


def _declined(call: Json, at: float) -> Iterator[Event]:
    for what in call["commands"] or [path for path, _ in call["files"]]:
        yield events.Declined(at, what)


def _changes(call: Json, result: CodexResult, at: float) -> Iterator[Event]:
    # Beside a command, an exit code says nothing of the patch.
    went_well = not result.failed and (not result.exit or call["commands"])
    if went_well or result.output.startswith("Success."):
        yield from (events.FileChange(at, *change) for change in call["files"])


def _commands(call: Json, result: CodexResult, at: float) -> Iterator[Event]:
    if result.failed:
        return
    # What a script with several commands prints cannot be told apart.
    own = result if _is_alone(call) else CodexResult("")
    for line in call["commands"]:
        yield events.Command(at, line, own.exit, own.output, call["cwd"])
