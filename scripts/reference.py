"""Write the commands, the settings and the promised JSON into docs/reference.md, from the code."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import click

from handover import agents, settings
from handover.cli.app import handover

_ROOT = Path(__file__).resolve().parent.parent
PAGE = _ROOT / "docs/reference.md"
_SAID_ONCE = ("--json", "--help")
_AGENT_FLAGS = [[f"--{name}"] for name in agents.NAMES]


def _option(option: click.Option, context: click.Context) -> str:
    """Without the other form of a switch, and without click's words for a number and its range."""
    record = option.get_help_record(context)
    if record is None or set(option.opts) & set(_SAID_ONCE):
        return ""
    name = record[0].replace("INTEGER RANGE", "N").replace(" / --no-" + option.opts[0][2:], "")
    if option.secondary_opts:
        name = name.replace("--", "--[no-]")
    return f"`{name}` {option.help or ''}".rstrip()


def _described(command: click.Command, context: click.Context, explained: set[str]) -> Iterator[str]:
    """An option that an earlier command has in the same words is only named."""
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)]).replace(" [OPTIONS]", "")
    words = " ".join((command.help or "").replace("\b", "").split())
    options = [_option(option, context) for option in command.params if isinstance(option, click.Option)]
    for_agents = [option for option in options if option.split("`")[1:2] in _AGENT_FLAGS]
    options = ["`--AGENT` Only for that one, as in `--codex`."] * bool(for_agents) + [
        option for option in options if option and option not in for_agents
    ]
    if known := [
        f"`{option.split('`')[1].split()[0].rstrip(',')}`" for option in options if option in explained
    ]:
        words += f" As above: {', '.join(known)}."
    yield f"### `{usage.removeprefix('handover ')}`\n\n{words}\n"
    if new := [f"- {option}" for option in options if option not in explained]:
        yield "\n".join(new) + "\n"
    explained.update(options)


def commands() -> str:
    top, explained = click.Context(handover, info_name="handover"), set[str]()
    parts: list[str] = []
    for name in handover.list_commands(top):
        command = handover.get_command(top, name)
        assert command is not None
        parts += _described(command, click.Context(command, top, name), explained)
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
        by_parent: dict[str, list[str]] = {}
        for key in dict.fromkeys(keys):
            parent, _, name = key.rpartition(".")
            by_parent.setdefault(parent, []).append(name)
        groups = [f"`{parent}.{{{','.join(names)}}}`" for parent, names in by_parent.items() if parent]
        top = [f"`{name}`" for name in by_parent.get("", [])]
        rows.append(f"| `{command.split()[0]} --json` | {', '.join([*top, *groups])} |")
    return "\n".join(rows) + "\n"


def current() -> str:
    text = PAGE.read_text("utf-8")
    for name, part in {"commands": commands(), "settings": settings_table(), "json": promised_json()}.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        text = before + start + part + rest[rest.index(f"<!-- /{name} -->") :]
    return text


if __name__ == "__main__":
    PAGE.write_text(current(), "utf-8")
