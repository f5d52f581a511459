"""`compact-matrix`: how eight harnesses compact, from `config/matrix.toml`."""

import re
from typing import Any

from handover import config
from handover.errors import HandoverError

FIELDS = {
    "trigger": "Trigger",
    "mechanism": "Mechanism",
    "survives": "What survives",
    "dropped": "What is dropped",
    "pin": "Where to pin state",
    "audit": "How far handover can audit",
}


def compact_matrix(names: list[str]) -> dict[str, Any]:
    """The named harnesses, or all of them. "Claude Code", "claude-code" and "claude" are one."""
    matrix = config.load("matrix")
    chosen = {}
    for name in names:
        wanted = re.sub(r"[\s_]+", "-", name.strip().lower())
        match = next((key for key in matrix if wanted in (key, key.partition("-")[0])), None)
        if match is None:
            raise HandoverError(f"There is no harness {name}. Choose from {', '.join(matrix)}.")
        chosen[match] = matrix[match]
    return chosen or matrix


def matrix_as_markdown(harnesses: dict[str, Any], by_field: bool) -> str:
    lines = ["# How coding agents compact their context"]
    if by_field:
        for field, label in FIELDS.items():
            lines += ["", f"## {label}", ""]
            lines += [f"- **{each['name']}:** {_statement(each[field])}" for each in harnesses.values()]
    else:
        for key, harness in harnesses.items():
            lines += ["", f"## {harness['name']} ({key})", ""]
            lines += [f"- **{label}:** {_statement(harness[field])}" for field, label in FIELDS.items()]
    return "\n".join(lines) + "\n"


def _statement(entry: dict[str, str]) -> str:
    if entry["source"]:
        return f"{entry['text']} ({entry['basis']}: {entry['source']})"
    return entry["text"]
