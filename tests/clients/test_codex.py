"""What the real Codex does at its reset, and with a session of Claude Code's that it imports."""

import time

import pytest

from handover.agents.codex import trust
from support.machine import wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]


def test_an_open_codex_goes_on_at_its_reset(repo, clients):
    repo.run("on", "--codex", "--no-model", "--resume-at-reset")
    terminal = clients.interface("codex")
    clients.openai.steps = [clients.openai.limit(time.time() + 6)]
    terminal.type("Add the tax")
    terminal.wait("usage limit")
    clients.openai.steps = [{"text": "The tax is in."}]
    note = repo.wait_for_note("The tax is in.")
    assert "has reset" in clients.openai.turns[-1] and "has reset" not in note
    assert repo.sql("select prompt from turn") == [("Add the tax",)]


def test_an_imported_session_gets_the_rules_and_stays_in_its_topic(repo, machine, clients):
    repo.on().show(repo.claude().turn("Add the tax", files=["tax.py"]))
    repo.run("pin", "Never push to main")
    with trust._app_server(str(machine.bin / "codex"), repo.root) as server:
        found = server.ask("externalAgentConfig/detect", {"includeHome": True, "cwds": [str(repo.root)]})[
            "items"
        ]
        server.ask(
            "externalAgentConfig/import",
            {"migrationItems": [i for i in found if i["itemType"] == "SESSIONS"]},
        )
        wait_for((machine.home / ".codex/external_agent_session_imports.json").exists)
    (rollout,) = machine.home.glob(".codex/sessions/*/*/*/*.jsonl")
    terminal = clients.terminal("codex", "--no-daemon", "resume", rollout.stem[-36:], "Now print a receipt")
    assert "Never push to main" in wait_for(lambda: clients.openai.turns, terminal.screen)[0]
    repo.wait_for_note("Now print a receipt")
    assert repo.sql("select count(distinct topic), count(*) from turn") == [(1, 2)]
