"""Edits of a TOML file's text that keep its comments, its byte-order mark and its line ends.

An edit that tomlkit cannot make raises ValueError.
"""

import tomllib
from collections import deque
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import Table

_BOM = "\ufeff"


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set a value. A dict is merged into the table that is there, and a new table goes to the end."""
    document = _parse(text)
    if not isinstance(value, dict):
        parent: Any = document
        for key in keys[:-1]:
            parent = parent.setdefault(key, tomlkit.table())
        parent[keys[-1]] = value
        return _dump(document, text)
    if (present := _find(document, keys)) is not None:
        _merge(present, value)
        return _dump(document, text)

    table = {key: _inline(inner) for key, inner in value.items()}
    header = tomlkit.key([*keys]).as_string()
    addition = f"[{header}]\n{tomlkit.dumps(table)}"
    if text:
        addition = "\n" + addition
    if "\r\n" in text:
        addition = addition.replace("\n", "\r\n")
    if _values(text + addition) is not None:
        return text + addition
    # The parent is an inline table, which no header can add to.
    _find(document, keys[:-1])[keys[-1]] = _inline(value)
    return _dump(document, text)


def remove(text: str, keys: Sequence[str]) -> str:
    """Remove a value or a table, if it is there. This undoes the `put` of a new table, byte for byte."""
    document = _parse(text)
    if _find(document, keys) is None:
        return text
    del _find(document, keys[:-1])[keys[-1]]
    edited = _dump(document, text)

    # To tomlkit, the comments and blank lines above a table belong to the one before it, and go with that.
    repaired = _with_remarks_in_place(text, edited)
    if _values(repaired) == _values(edited):
        return repaired
    remarks = [line for line in text.splitlines(keepends=True) if line.lstrip().startswith("#")]
    lost = "".join(line for line in remarks if line.strip() not in edited)
    return f"{edited}\n{lost}" if lost else edited


def rename(text: str, keys: Sequence[str], name: str) -> str:
    """Give a table another last key. One that has a header of its own stays where it is."""
    document = _parse(text)
    table = _find(document, keys)
    values = table.unwrap()
    if isinstance(table, Table):
        table.display_name = tomlkit.key([*keys[:-1], name]).as_string()
        edited = _dump(document, text)
        parent = _find(_values(edited), keys[:-1]) or {}
        if keys[-1] not in parent and parent.get(name) == values:
            return edited
    new_keys = [*keys[:-1], name]
    return put(remove(remove(text, keys), new_keys), new_keys, values)


def _parse(text: str) -> tomlkit.TOMLDocument:
    return tomlkit.parse(text.removeprefix(_BOM))


def _dump(document: tomlkit.TOMLDocument, original: str) -> str:
    return (_BOM if original.startswith(_BOM) else "") + tomlkit.dumps(document)


def _values(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text.removeprefix(_BOM))
    except tomllib.TOMLDecodeError:
        return None


def _find(table: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if not isinstance(table, dict) or key not in table:
            return None
        table = table[key]
    return table


def _merge(table: Any, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict) and key in table:
            _merge(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _with_remarks_in_place(text: str, edited: str) -> str:
    """`edited` is `text` without some of its lines. Put back those that are comments or blank."""
    remaining = deque(edited.removeprefix(_BOM).splitlines(keepends=True))
    result, first_header_at = "", None
    for line in text.removeprefix(_BOM).splitlines(keepends=True):
        if remaining and line == remaining[0]:
            result += remaining.popleft()
        elif line.lstrip()[:1] in ("", "#"):
            result += line
        elif line.lstrip().startswith("["):
            if first_header_at is None:
                first_header_at = len(result)
            # A table takes along the blank line above it.
            if result.endswith(("\n\n", "\n\r\n")):
                result = result.removesuffix("\n").removesuffix("\r")
    if first_header_at == len(result):
        # With no blank line above it, the last table was added to a file that had no final line end.
        result = result.removesuffix("\n").removesuffix("\r")
    return (_BOM if text.startswith(_BOM) else "") + result
