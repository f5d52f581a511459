"""Write the commands, the settings and the promised JSON into docs/reference.md, from the code."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import click

from handover import settings
from handover.cli.app import handover

_ROOT = Path(__file__).resolve().parent.parent
PAGE = _ROOT / "docs/reference.md"
_SAID_ONCE = ("--json", "--help")


def _described(command: click.Command, context: click.Context) -> Iterator[str]:
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)]).replace(" [OPTIONS]", "")
    yield f"### `{usage.removeprefix('handover ')}`\n"
    yield " ".join((command.help or "").replace("\b", "").split()) + "\n"
    options = [
        option.get_help_record(context)
        for option in command.params
        if isinstance(option, click.Option) and not set(option.opts) & set(_SAID_ONCE)
    ]
    lines = [f"- `{name}` {words}".rstrip() for name, words in filter(None, options)]
    if lines:
        yield "\n".join(lines) + "\n"
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from _described(inner, click.Context(inner, context, name))


def commands() -> str:
    top, parts = click.Context(handover, info_name="handover"), []
    for name in handover.list_commands(top):
        command = handover.get_command(top, name)
        assert command is not None
        parts += _described(command, click.Context(command, top, name))
    return "\n".join(parts)


def settings_table() -> str:
    rows, section, meaning = ["| Key | Default | Meaning |", "|---|---|---|"], "", ""
    for line in (_ROOT / "config/defaults.toml").read_text("utf-8").splitlines():
        if line.startswith("# "):
            meaning = line.removeprefix("# ")
        elif line.startswith("["):
            section = line.strip("[]") + "."
        elif line:
            name, _, default = line.partition(" = ")
            in_projects = " (P)" if section + name in settings.PROJECT_KEYS else ""
            rows.append(f"| `{section}{name}`{in_projects} | `{default}` | {meaning} |")
    return "\n".join(rows) + "\n"


def promised_json() -> str:
    """The keys that the tests hold every release to."""
    surface = json.loads((_ROOT / "tests/released/surface.json").read_text("utf-8"))["keys"]
    rows = ["| Command | Keys |", "|---|---|"]
    for command, paths in surface.items():
        leaves = [
            path for path in paths if not any(re.match(re.escape(path) + r"[.\[]", other) for other in paths)
        ]
        keys = (re.sub(r"^agents\.\w+", "agents.NAME", path.lstrip(".")) for path in leaves)
        rows.append(
            f"| `{command.split()[0]} --json` | {', '.join(f'`{key}`' for key in dict.fromkeys(keys))} |"
        )
    return "\n".join(rows) + "\n"


def current() -> str:
    text = PAGE.read_text("utf-8")
    for name, part in {"commands": commands(), "settings": settings_table(), "json": promised_json()}.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        text = before + start + part + rest[rest.index(f"<!-- /{name} -->") :]
    return text


if __name__ == "__main__":
    PAGE.write_text(current(), "utf-8")
