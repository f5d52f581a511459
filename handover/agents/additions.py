"""What a tool added to a memory file. Of any other file, no text is taken."""

import re

from handover import config, events
from handover.agents.base import Json, table, text_of

_OLD, _NEW = ("old_string", "oldString", "oldText"), ("new_string", "newString", "newText", "fact")


def _is_memory(path: str) -> bool:
    return path.endswith(".md") and bool(re.search(config.load("memory")["files"], path.replace("\\", "/")))


def _new_lines(old: list[str], new: list[str]) -> str:
    """A blank stands for each line that was there, so that separate additions stay apart."""
    known = {line.strip() for line in old}
    return "\n".join("" if line.strip() in known else line for line in new).strip("\n")


def _in_diff(lines: list[str]) -> str:
    removed = [line[1:] for line in lines if line.startswith("-")]
    return _new_lines(removed, [line[1:] if line.startswith("+") else "" for line in lines])


def by_tool(path: str, fields: Json) -> tuple[str, bool]:
    """From a tool's arguments or result: the text, and whether some of it may have been there before."""
    if not _is_memory(path):
        return "", False
    if hunks := fields.get("structuredPatch"):
        return _in_diff([text_of(line) for hunk in hunks for line in table(hunk).get("lines", [])]), False
    if "unified_diff" in fields:
        return _in_diff(text_of(fields["unified_diff"]).splitlines()), False
    if "content" in fields:
        before = text_of(fields.get("originalFile")).splitlines()
        is_known = bool(before) or fields.get("type") == "create"
        return _new_lines(before, text_of(fields["content"]).splitlines()), not is_known
    edits = [table(edit) for edit in fields.get("edits") or [fields]]
    old = [line for edit in edits for name in _OLD for line in text_of(edit.get(name)).splitlines()]
    new = [line for edit in edits for name in _NEW for line in text_of(edit.get(name)).splitlines()]
    return _new_lines(old, new), False


def change(at: float, path: str, fields: Json, deleted: bool = False) -> events.FileChange:
    return events.FileChange(at, path, deleted, *by_tool(path, fields))
