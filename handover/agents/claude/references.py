"""What a request to Claude Code only points at. Most of it is in the records that follow the request's own."""

import re
from collections.abc import Iterator

from handover.agents.base import Json, table, text_of, whole
from handover.events import Reference, Referent
from handover.text import lazy_regex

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
_COMMAND = lazy_regex(r"<command-name>/?(.+?)</command-name>")
_SELECTED = lazy_regex(
    r"\s*<ide_selection>The user selected the lines (\d+) to (\d+) from (.+?):\n(.*?)"
    r"(?:\s*This may or may not be related to the current task\.)?</ide_selection>",
    re.DOTALL,
)
_OPENED = lazy_regex(r"\s*<ide_opened_file>The user opened the file (.+?) in the IDE\.")
_BODY_OF_NO_COMMAND = ("<system-reminder>", "<local-command-", "Caveat: ")


class References:
    """In `state`, `awaited` says what the latest request has pointed at, until the agent speaks."""

    def __init__(self, state: Json) -> None:
        self.state = state

    def in_prompt(self, record: Json, texts: list[str], at: float) -> Iterator[Reference]:
        labels = _labels(record, texts)
        command = _COMMAND.search(texts[0]) if texts[0].startswith("<command-") else None
        self.state["awaited"] = {"pictures": labels, "command": f"/{command[1]}" if command else ""}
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
            yield from _behind(awaited.pop("command", ""), text, at)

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
        elif path:
            yield Reference(at, Referent.OPEN if kind == "opened_file_in_ide" else Referent.FILE, "", path)


def in_queued(attachment: Json, text: str, at: float) -> Iterator[Reference]:
    labels, paths = _labels(attachment, [text]), attachment.get("inlinedImagePaths") or []
    return _pictures(labels, list(map(text_of, paths)), at)


def in_skill(texts: list[str], at: float) -> Iterator[Reference]:
    """A skill that runs as a subagent has its text in that one's transcript."""
    return _behind("", "\n".join(texts), at)


def _labels(record: Json, texts: list[str]) -> list[str]:
    if isinstance(ids := record.get("imagePasteIds"), list):
        return [f"[Image #{whole(id)}]" for id in ids]
    parts = table(record.get("message")).get("content")
    count = sum(table(part).get("type") == "image" for part in parts) if isinstance(parts, list) else 0
    return _LABEL.findall("\n".join(texts))[:count] if count else []


def _pictures(labels: list[str], paths: list[str], at: float) -> Iterator[Reference]:
    """A picture from the clipboard may have no path, and then the others' cannot be told apart."""
    if len(labels) == len(paths):
        for index, (label, path) in enumerate(zip(labels, paths, strict=True)):
            yield Reference(at, Referent.PICTURE, label, path, index=index)
        return
    yield from (Reference(at, Referent.PICTURE, label, index=index) for index, label in enumerate(labels))
    yield from (Reference(at, Referent.FILE, "", path) for path in paths)


def _behind(command: str, text: str, at: float) -> Iterator[Reference]:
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
