"""Tool calls and their outputs, in the many shapes that Codex has written them."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from handover.agents.base import Json, number, table, text_of
from handover.agents.codex.prompts import KNOWN
from handover.host.json_decoder import decode_json
from handover.text import lazy_regex

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_FIELD = lazy_regex(rf"""\b(cmd|workdir|step|status)["']?\s*:\s*({_STRING})""", re.DOTALL)
_SESSION = lazy_regex(r"""session_id["']?\s*:\s*(\d+)""")
_PATCHED = lazy_regex(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+?)(?=\\n|\n|$)")
_HEADER_EXIT = lazy_regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = lazy_regex(r"^(?:Process|Script) running with (session|cell) ID (\w+)", re.MULTILINE)
_WALL_TIME = lazy_regex(r"^Wall time (\d{1,9}\.\d) seconds", re.MULTILINE)
_SHELLS = ("", "shell", "shell_command", "exec_command", "container.exec")


class Call(NamedTuple):
    commands: list[str]
    cwd: str
    files: list[tuple[str, bool]]
    # The text of each question of a dialog, by its id.
    questions: dict[str, str]
    # The text and status of each to-do, if the call sets the list.
    todos: list[tuple[str, str]] | None
    # The running command or script whose output the call fetches.
    awaits: str


class Result(Struct, frozen=True):
    output: str
    exit: int | None = None
    # Set while the command still runs: the name under which a later call will bring its end.
    running: str = ""
    failed: bool = False
    refused: bool = False
    seconds: float | None = None


def parse_call(item: Json) -> Call:
    name, script = text_of(item.get("name")), text_of(item.get("input"))
    arguments = json_object(item.get("arguments") or item.get("action"))
    lines, cwd = _shell_lines(name, arguments, script)
    patches = [line for line in lines if "*** Begin Patch" in line]
    return Call(
        commands=[line for line in lines if line not in ("", *patches)],
        cwd=cwd,
        files=patched_files("\n".join(patches) or script or text_of(arguments.get("input"))),
        questions=_questions(arguments),
        todos=_todos(name, arguments, script),
        awaits="" if lines else awaited(name, arguments, script),
    )


def _shell_lines(name: str, arguments: Json, script: str) -> tuple[list[str], str]:
    """A call's command lines, and the folder that they run in."""
    if name in _SHELLS:
        line = command_line(arguments.get("cmd") or arguments.get("command"))
        return [line], text_of(arguments.get("workdir"))
    if name != "exec" or "exec_command" not in script:
        return [], ""
    fields = list(script_fields(script))
    return [value for field, value in fields if field == "cmd"], dict(fields).get("workdir", "")


def _questions(arguments: Json) -> dict[str, str]:
    asked = map(table, arguments.get("questions") or [])
    return {str(question.get("id")): text_of(question.get("question")) for question in asked}


def _todos(name: str, arguments: Json, script: str) -> list[tuple[str, str]] | None:
    plan = arguments.get("plan") if name == "update_plan" else None
    if name == "exec" and "update_plan" in script:
        plan = script_plan(script) or None
    if not isinstance(plan, list):
        return None
    return [(text_of(step["step"]), text_of(step.get("status"))) for step in plan]


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return text_of(command)
    words = [str(word) for word in command]
    wrapped = len(words) >= 3 and words[-2].lower() in ("-lc", "-c", "-command")
    return words[-1] if wrapped else shlex.join(words)


def script_fields(script: str) -> Iterator[tuple[str, str]]:
    """The string arguments that matter in code mode's JavaScript, in order."""
    for name, literal in _FIELD.findall(script):
        try:
            yield name, decode_json(literal, lenient=True)
        except ValueError:
            yield name, re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], literal[1:-1])


def script_plan(script: str) -> list[Json]:
    fields = list(script_fields(script))
    steps, states = ([value for name, value in fields if name == wanted] for wanted in ("step", "status"))
    return [{"step": step, "status": state} for step, state in zip(steps, states, strict=False)]


def awaited(name: str, arguments: Json, script: str) -> str:
    """The running command or script whose output this call fetches."""
    if name == "wait":
        return f"cell:{arguments.get('cell_id')}"
    if name == "write_stdin":
        return f"session:{arguments.get('session_id')}"
    session = _SESSION.search(script) if "write_stdin" in script else None
    return f"session:{session[1]}" if session else ""


def patched_files(patch: str) -> list[tuple[str, bool]]:
    """Each path in a patch, and whether the patch removes it."""
    found: list[tuple[str, bool]] = []
    for action, path in _PATCHED.findall(patch):
        if action == "Move to" and found:
            found[-1] = (found[-1][0], True)
        found.append((path.strip(), action == "Delete File"))
    return found


def changed_files(changes: object) -> Iterator[tuple[str, bool]]:
    for path, change in table(changes).items():
        details = table(table(change).get("update") or change)
        moved = text_of(details.get("move_path"))
        yield path, bool(moved) or details.get("type") == "delete" or "delete" in details
        if moved:
            yield moved, False


def parse_result(output: object) -> Result:
    header, body = _header_and_body(output)
    if running := _RUNNING.search(header):
        return Result(body, running=f"{running[1]}:{running[2]}")
    if code := _HEADER_EXIT.search(header):
        return Result(body, int(code[1]))
    return _json_result(body) or _plain_result(header, body)


def _header_and_body(output: object) -> tuple[str, str]:
    text = text_of(output.get("content") if isinstance(output, dict) else output)
    header, marker, body = text.partition("Output:\n")
    return (header, body) if marker and not text.startswith("{") else ("", text)


def _json_result(body: str) -> Result | None:
    fields = json_object(body.strip()) if '"output"' in body[:400] else {}
    exit = number(table(fields.get("metadata")).get("exit_code", fields.get("exit_code")))
    if exit is not None:
        return Result(text_of(fields.get("output")), exit)
    if "session_id" in fields:
        return Result(text_of(fields.get("output")), running=f"session:{fields['session_id']}")
    return None


def _plain_result(header: str, body: str) -> Result:
    """A script that completed says nothing of how the command inside it ended."""
    is_notice = not header or body.lstrip().startswith("Script error:")
    refused = is_notice and any(phrase in body[:200] for phrase in KNOWN["refusals"])
    failed, took = not header.startswith("Script completed"), _WALL_TIME.search(header)
    seconds = float(took[1]) if took else None
    return Result(body.lstrip("\n"), failed=failed, refused=refused, seconds=seconds)


def json_object(text: object) -> Json:
    try:
        return table(decode_json(text)) if isinstance(text, str) else table(text)
    except ValueError:
        return {}
