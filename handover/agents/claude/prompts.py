"""The user's words among all that Claude Code files under the user's role, and what they point at."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from handover import config
from handover.agents import readers
from handover.agents.readers import Json, table, text_of, whole
from handover.model.events import Reference, Referent
from handover.text import lazy_regex

KNOWN = config.load("clients/claude-records")
_CLIENT_TEXT = tuple(KNOWN["client_text"])
_REFUSALS = tuple(KNOWN["refusals"])
_CLIENT_COMMANDS = frozenset(KNOWN["client_commands"])
_BLOCKED = lazy_regex(KNOWN["blocked"])
# Only at the edges of a message: users also quote these tags inside real prompts.
_WRAPPER = lazy_regex(r"\s*<(ide_\w+|system-reminder|system_instruction)>.*?</\1>\s*", re.DOTALL)
_COMMAND = lazy_regex(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)
_TASK_NOTICE = lazy_regex(r'\{\s*"task_id"\s*:.*\}', re.DOTALL)
_TYPED_RUN = lazy_regex(r"<bash-input>(.*)</bash-input>\s*", re.DOTALL)
_RUN_OUTPUT = lazy_regex(r"<bash-(stdout|stderr)>(.*?)</bash-\1>", re.DOTALL)
_IMAGE = lazy_regex(r"^\[Image: [^\n]*\]$", re.MULTILINE)
PLAN_HEADING = "Implement the following plan:"
_PLAN_FOOTER = "\n\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan:"
_PLAN_SESSION = lazy_regex(r"[/\\]([\w-]+)\.jsonl$", re.MULTILINE)
_FEEDBACK = lazy_regex(r"(?:the user said|reason for the rejection):\s*(.+?)(?:\n\nNote: .*)?\Z", re.DOTALL)
_ANSWERED = lazy_regex(r'^\s*- "(.+)"\n +Answer: (.+(?:\n(?!- ").+)*)', re.MULTILINE)
_MACHINE_TALK = lazy_regex(
    r"error|fail|fatal|denied|not found|no such|exit code|timed out|traceback|usage:|permission|"
    r"does not exist|invalid|cannot|unable|exceeds|blocked|^\W|^[\w./-]+:|\n.*\n.*\n",
    re.IGNORECASE,
)

ATTACHMENTS = (
    "file",
    "directory",
    "already_read_file",
    "pdf_reference",
    "mcp_resource",
    "selected_lines_in_ide",
    "opened_file_in_ide",
)
_SOURCE = lazy_regex(r"^\[Image:? source: (.+?)(?:, original \d+x\d+.*)?\]$", re.MULTILINE)
_LABEL = lazy_regex(r"\[Image #\d+\]")
_SKILL = lazy_regex(r"Base directory for this skill: (.+)\n+")
_COMMAND_NAME = lazy_regex(r"<command-name>/?(.+?)</command-name>")
_SELECTED = lazy_regex(
    r"\s*<ide_selection>The user selected the lines (\d+) to (\d+) from (.+?):\n(.*?)"
    r"(?:\s*This may or may not be related to the current task\.)?</ide_selection>",
    re.DOTALL,
)
_OPENED = lazy_regex(r"\s*<ide_opened_file>The user opened the file (.+?) in the IDE\.")
_BODY_OF_NO_COMMAND = ("<system-reminder>", "<local-command-", "Caveat: ")


class PlanPrompt(NamedTuple):
    """The prompt with which the client hands an approved plan to a fresh session."""

    words: str
    plan: str
    parent: str


def by_person(record: Json) -> bool:
    """Tell whether a record's own fields allow that a person wrote it."""
    if record.get("isMeta") or record.get("promptSource") == "system":
        return False
    origin = table(record.get("origin")).get("kind", "human")
    return bool(origin == "human" and record.get("commandMode", "prompt") == "prompt")


def record_words(record: Json, texts: list[str]) -> str:
    """What a person typed in the text blocks of one record."""
    if not by_person(record):
        return ""
    if record.get("rowSource") == "local" and texts[0].startswith("<command-name>"):
        command = _command(texts[0])
        if not _carries_task(command):
            return ""
        return command
    read = _own_words if record.get("promptSource") == "typed" else typed_words
    words = "\n".join(filter(None, map(read, texts)))
    if is_client_command(words):
        return ""
    return words


def without_remarks(results: list[Json], texts: list[str]) -> list[str]:
    """The texts of a record, less the client's own remarks on its results. A tool search gets no other."""
    contents = (result.get("content") for result in results)
    blocks = [table(block) for content in contents if isinstance(content, list) for block in content]
    if any(block.get("type") == "tool_reference" for block in blocks):
        return [text for text in texts if text.startswith("[Request interrupted")]
    return [text for text in texts if not (results and text.strip() in KNOWN["beside_results"])]


def typed_words(text: str) -> str:
    """What the user typed in one text block: nothing, if the client wrote it."""
    text = _unwrapped(text)
    if text.startswith("<command-"):
        command = _command(text)
        if is_client_command("/" + command.lstrip("/")):
            return ""
        return command
    if is_client_text(text):
        return ""
    return _own_words(text.partition(_PLAN_FOOTER)[0])


def is_client_text(text: str) -> bool:
    return text.startswith(_CLIENT_TEXT) or _TASK_NOTICE.fullmatch(text) is not None


def is_client_command(text: str) -> bool:
    if not text.startswith("/"):
        return False
    name = text.split(maxsplit=1)[0][1:]
    return name in _CLIENT_COMMANDS or (name in KNOWN["task_commands"] and not _carries_task(text))


def is_review(words: str) -> bool:
    return words.startswith("/") and words.split(maxsplit=1)[0][1:] in KNOWN["reviews"]


def typed_run(text: str) -> str:
    """The command that the user typed after `!`."""
    run = _TYPED_RUN.fullmatch(text)
    return run[1].strip() if run else ""


def run_output(text: str) -> str | None:
    if not text.startswith(("<bash-stdout>", "<bash-stderr>")):
        return None
    return html.unescape("\n".join(output.strip("\n") for _, output in _RUN_OUTPUT.findall(text) if output))


def plan_prompt(text: str) -> PlanPrompt | None:
    heading, _, rest = _unwrapped(text).partition("\n")
    if heading.rstrip() != PLAN_HEADING:
        return None
    rest, _, feedback = rest.partition(_PLAN_FEEDBACK)
    plan, _, footer = rest.partition(_PLAN_FOOTER)
    session = _PLAN_SESSION.search(footer)
    words = f"{PLAN_HEADING}\n{feedback.strip()}".strip()
    parent = session[1] if session else ""
    return PlanPrompt(words, plan.strip(), parent)


def is_refusal(result: str) -> bool:
    return result.startswith(_REFUSALS)


def is_blocked(result: str) -> bool:
    return _BLOCKED.match(result) is not None


def refusal_feedback(result: str) -> str:
    """The words that the user typed when refusing a tool call."""
    match = _FEEDBACK.search(result)
    if not match or is_client_text(match[1].strip()):
        return ""
    return match[1].strip()


def answers_so_far(result: str) -> list[tuple[str, str]]:
    """The questions that the user had answered on leaving a dialog, each with its answer."""
    return _ANSWERED.findall(result)


def is_bare_feedback(result: str, version: str) -> bool:
    """Early 2.0 versions store that feedback as an error with no label, so only its look gives it away."""
    if not version.startswith("2.0.") or has(version, "marked_feedback") or len(result.split()) < 3:
        return False
    return not (is_blocked(result) or is_client_text(result) or _MACHINE_TALK.search(result))


def has(version: str, feature: str) -> bool:
    return _numbers(version) >= _numbers(KNOWN["since"][feature])


class References:
    """What a request only points at. Most of it is in the records that follow the request's own.

    In `state`, `awaited` says what the latest request has pointed at, until the agent speaks.
    """

    def __init__(self, state: Json) -> None:
        self.state = state

    def in_prompt(self, record: Json, texts: list[str], at: float) -> Iterator[Reference]:
        labels = _labels(record, texts)
        command = ""
        if texts[0].startswith("<command-") and (name := _COMMAND_NAME.search(texts[0])):
            command = f"/{name[1]}"
        self.state["awaited"] = {"pictures": labels, "command": command}
        for index, label in enumerate(labels):
            yield Reference(at, Referent.PICTURE, label, index=index)
        yield from (reference for text in texts for reference in _in_editor_text(text, at))

    def close(self) -> None:
        """Files that are attached later, as after a compaction, are the client's choice."""
        self.state.pop("awaited", None)

    def in_meta(self, texts: list[str], at: float) -> Iterator[Reference]:
        awaited, text = table(self.state.get("awaited")), "\n".join(texts)
        if paths := _SOURCE.findall(text):
            yield from _pictures(awaited.get("pictures", []), paths, at)
        elif not text.startswith(_BODY_OF_NO_COMMAND):
            yield from _text_of_command(awaited.pop("command", ""), text, at)

    def in_attachment(self, attachment: Json, at: float) -> Iterator[Reference]:
        kind = attachment.get("type")
        if kind not in ATTACHMENTS or "awaited" not in self.state:
            return
        path = text_of(attachment.get("filename") or attachment.get("path"))
        if kind == "mcp_resource":
            name = f"@{text_of(attachment.get('server'))}:{text_of(attachment.get('uri'))}"
            text = text_of(table(attachment.get("content")).get("contents"))
            yield Reference(at, Referent.TEXT, name, text=text)
        elif kind == "selected_lines_in_ide":
            lines = f"{whole(attachment.get('lineStart'))}-{whole(attachment.get('lineEnd'))}"
            yield Reference(at, Referent.SELECTION, lines, path, text_of(attachment.get("content")))
        elif path and kind == "opened_file_in_ide":
            yield Reference(at, Referent.OPEN, "", path)
        elif path:
            yield Reference(at, Referent.FILE, "", path)


def references_in_queued(attachment: Json, text: str, at: float) -> Iterator[Reference]:
    labels, paths = _labels(attachment, [text]), attachment.get("inlinedImagePaths") or []
    return _pictures(labels, list(map(text_of, paths)), at)


def references_in_skill(texts: list[str], at: float) -> Iterator[Reference]:
    """A skill that runs as a subagent has its text in that one's transcript."""
    return _text_of_command("", "\n".join(texts), at)


def _labels(record: Json, texts: list[str]) -> list[str]:
    if isinstance(ids := record.get("imagePasteIds"), list):
        return [f"[Image #{whole(id)}]" for id in ids]
    parts = table(record.get("message")).get("content")
    if not isinstance(parts, list):
        return []
    count = sum(table(part).get("type") == "image" for part in parts)
    if not count:
        return []
    return _LABEL.findall("\n".join(texts))[:count]


def _pictures(labels: list[str], paths: list[str], at: float) -> Iterator[Reference]:
    """A picture from the clipboard may have no path, and then the others' cannot be told apart."""
    if len(labels) == len(paths):
        for index, (label, path) in enumerate(zip(labels, paths, strict=True)):
            yield Reference(at, Referent.PICTURE, label, path, index=index)
        return
    yield from (Reference(at, Referent.PICTURE, label, index=index) for index, label in enumerate(labels))
    yield from (Reference(at, Referent.FILE, "", path) for path in paths)


def _text_of_command(command: str, text: str, at: float) -> Iterator[Reference]:
    if skill := _SKILL.match(text):
        name = command or "/" + re.split(r"[/\\]", skill[1].strip())[-1]
        yield Reference(at, Referent.TEXT, name, skill[1].strip(), text[skill.end() :])
    elif command:
        yield Reference(at, Referent.TEXT, command, text=text)


def _in_editor_text(text: str, at: float) -> Iterator[Reference]:
    if selected := _SELECTED.match(text):
        yield Reference(at, Referent.SELECTION, f"{selected[1]}-{selected[2]}", selected[3], selected[4])
    elif opened := _OPENED.match(text):
        yield Reference(at, Referent.OPEN, "", opened[1])


def _own_words(text: str) -> str:
    words = readers.without_brief(_IMAGE.sub("", _unwrapped(text)))
    return readers.with_pastes_apart(words).strip()


def _unwrapped(text: str) -> str:
    start = 0
    while wrapped := _WRAPPER.match(text, start):
        start = wrapped.end()
    text = text[start:].strip()
    if text.endswith("</system-reminder>"):
        return text.partition("\n<system-reminder>")[0].rstrip()
    return text


def _command(text: str) -> str:
    parts = {name: value.strip() for name, value in _COMMAND.findall(text)}
    return readers.with_pastes_apart(f"{parts.get('name', '')} {parts.get('args', '')}").strip()


def _carries_task(command: str) -> bool:
    name, _, argument = command.lstrip("/").partition(" ")
    others = KNOWN["task_commands"].get(name)
    return others is not None and argument.strip().lower() not in others


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", version)]
