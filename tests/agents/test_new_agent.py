"""An agent that can only be read takes one file, and its name in the registry."""

import json

import pytest

AGENT = """
from pathlib import Path

from handover.model import events
from handover.agents.capabilities import Agent


class QuillReader:
    def __init__(self, state):
        self.state = state

    def skips(self, line):
        return False

    def feed(self, record, at):
        self.state.update(session=record["quill"], cwd=record["folder"])
        yield events.Request(at, record["asked"], key=record["quill"] + record["asked"])
        yield events.Reply(at, record["said"])

    def subagents(self, transcript):
        return []

    def ancestor(self, transcript):
        return None


class QuillSource:
    def home(self):
        return Path.home() / ".quill"

    def transcripts(self, root):
        return self.home().glob("*.jsonl")

    def recognizes(self, record):
        return "quill" in record

    def reader(self, state):
        return QuillReader(state)


AGENT = Agent("quill", "Quill", QuillSource())
"""
# What adding the file to `agents/` and the name to `NAMES` would do, without touching the checkout.
WITH_QUILL = """
import sys
from handover import agents
from handover.cli.main import main

agents.__path__.append(sys.argv.pop(1))
agents.NAMES += ("quill",)
main()
"""


@pytest.fixture
def run(repo, machine):
    """Runs a command that knows Quill, which has had one session."""
    (machine.folder / "quill.py").write_text(AGENT)
    (machine.home / ".quill").mkdir()
    record = {"quill": "q-1", "folder": str(repo.root), "asked": "Add the tax", "said": "It is added."}
    (machine.home / ".quill/one.jsonl").write_text(json.dumps(record) + "\n")

    def run(*arguments, exit=0):
        return repo.call([machine.python, "-P", "-c", WITH_QUILL, str(machine.folder), *arguments], exit=exit)

    return run


def test_its_sessions_are_listed(run):
    (listed,) = json.loads(run("list", "--json").stdout)["sessions"]
    assert (listed["agent"], listed["session"]) == ("quill", "q-1")


def test_its_sessions_are_read(run):
    assert "Add the tax" in run("make").stdout


def test_it_cannot_be_switched_on(run):
    assert "--quill" in run("on", "--quill", exit=2).stderr


def test_doctor_says_what_it_can_do(shop, run):
    assert "Quill: source." in run("doctor", exit=None).stdout


def test_status_leaves_it_out(shop, run):
    assert "quill" not in json.loads(run("status", "--json").stdout)["agents"]
