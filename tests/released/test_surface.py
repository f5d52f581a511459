"""What the last release documented, and what it wrote into users' machines. surface.json has the long lists."""

import importlib
import json
import re
from importlib.metadata import entry_points

import click
import pytest

import handover
from handover.cli.app import handover as program
from released import stored

DOCUMENTED = json.loads((stored.FOLDER / "surface.json").read_text())
NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
SLOTS = (
    "state rules constraints todos failures attempts decisions reply done files commands requests goal plan "
    "cut checks facts others"
)
FIELDS = {
    "item": "id kind text state origin branch source",
    "source": "agent session turn at",
    "outcome": "ok done failed waiting goes_on written problems",
    "job": "id state agent session attempts error",
    "session": "agent id branch title note items",
}


@pytest.fixture
def shop(left_by):
    return left_by("format-3")["shop"]


def usage(command):
    """A command's flags, its arguments by position, and the choices of each."""
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
        else:
            value = "" if parameter.is_flag else " VALUE" * parameter.nargs
            names = [flag + value for flag in (*parameter.opts, *parameter.secondary_opts)]
        yield from names
        yield from (f"{names[0]} = {choice}" for choice in getattr(parameter.type, "choices", ()))


def key_paths(value, above=""):
    if isinstance(value, list):
        for entry in value:
            yield from key_paths(entry, above + "[]")
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield f"{above}.{key}"
            yield from key_paths(entry, f"{above}.{key}")


def test_every_command_takes_its_flags():
    lost = {}
    for name, words in DOCUMENTED["commands"].items():
        command = program.get_command(click.Context(program), name) if name else program
        lost[name] = set(words) - set(usage(command))
    assert {name: words for name, words in lost.items() if words} == {}


def test_every_json_key_is_printed(shop):
    for command, keys in DOCUMENTED["keys"].items():
        assert set(keys) - set(key_paths(shop.json(*command.split(), env=NO_WORKER))) == set(), command


def test_every_setting_is_known(shop):
    assert set(DOCUMENTED["settings"]) - set(shop.json("config")["settings"]) == set()


def test_the_python_values_have_their_fields(shop, monkeypatch):
    for name, value in (shop.machine.env | NO_WORKER).items():
        monkeypatch.setenv(name, value)
    project = handover.open(folder=shop.root)
    outcome, rule = project.flush(timeout=60), project.pin(text="Squash before merging")
    values = {
        "item": project.search(words="Squash", limit=30)[0],
        "source": rule.source,
        "outcome": outcome,
        "job": outcome.failed[0],
        "session": handover.read_session(path=shop.json("list")["sessions"][0]["transcript"]),
    }
    fields = [(name, field) for name, listed in FIELDS.items() for field in listed.split()]
    assert [(name, field) for name, field in fields if not hasattr(values[name], field)] == []
    status, keys = project.status(), {key.split(".")[1] for key in DOCUMENTED["keys"]["status"]}
    assert [key for key in keys if not hasattr(status, key.removesuffix("[]"))] == []
    assert rule.text in project.note() and rule.text in project.brief()
    assert issubclass(handover.HandoverError, Exception)


def test_a_template_can_use_every_slot(repo):
    sections = "".join(f"\n## Part {slot}\n\n{{{{{slot}}}}}\n" for slot in SLOTS.split())
    repo.write(".handover/template.md", "# {{title}}\n\n{{updated}} {{agent}} {{branch}}\n" + sections)
    note = repo.on().show(repo.claude().turn("Add the tax. Never push to main.", files=["tax.py"]))
    assert re.search("## Part rules\n+.*Never push to main", note) and "{{" not in note
    assert repo.json("status")["problems"] == []


def test_the_variables_have_their_effects(repo, machine):
    folders = {f"HANDOVER_{name}_DIR": machine.home / name for name in ("CONFIG", "DATA", "STATE")}
    agents = {"CLAUDE_CONFIG_DIR": machine.home / ".claude", "CODEX_HOME": machine.home / "other-codex"}
    machine.env |= {name: str(folder) for name, folder in (folders | agents).items()} | NO_WORKER
    repo.on().run("config", "set", "--user", "notices", "false")
    session = repo.claude().turn("Add the tax")
    for switch in ("HANDOVER_DISABLE", "HANDOVER_WORKER"):
        repo.hook(session, env={switch: "1", "HANDOVER_DEBUG": "1"})
    assert repo.json("jobs")["jobs"] == []
    repo.hook(session, env={"HANDOVER_DEBUG": "1"})
    assert repo.json("status")["queue"]["pending"] == 1 and "debug" in repo.out("logs")
    assert all(folder.is_dir() for folder in folders.values())
    assert (agents["CODEX_HOME"] / "hooks.json").exists()
    assert repo.json("config", env={"HANDOVER_NOTE_LEVEL": "3"})["settings"]["note.level"]["value"] == 3


def test_the_hook_command_is_the_one_that_codex_trusts(shop):
    installed = shop.machine.hook_command("codex")
    shop.run("on", "--codex", env=NO_WORKER)
    assert shop.machine.hook_command("codex") == installed


def test_the_entry_points_are_there():
    """test_stored.py runs the launcher, `python -m handover.tasks` and a queued task."""
    (script,) = entry_points(group="console_scripts", name="handover")
    assert script.value == "handover.cli.main:main" and callable(script.load())
    assert callable(importlib.import_module("handover.hooks.entry").main)
