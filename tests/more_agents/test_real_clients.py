"""Handovers between Claude Code and each further agent, with both real programs."""

import time

import pytest

from support.machine import wait_for
from support.more_clients import CLIENTS

pytestmark = pytest.mark.agents
FAILING = "sh check.sh"


@pytest.fixture(params=CLIENTS)
def other(request, clients):
    client = CLIENTS[request.param](clients.project)
    client.project.commit("check.sh", "echo rate is off; exit 3\n")
    client.machine.configure('[sessions]\nunattended = "record"\n')
    client.project.run("on", "--claude", f"--{client.name}", "--no-model")
    yield client
    client.machine.close()
    client.api.close()


def test_a_cut_turn_is_handed_over_in_both_directions_and_a_resumed_session_hears_the_news(other, clients):
    shop, limit = other.project, clients.anthropic.limit(time.time() + 3600)
    clients.ask("claude", "Add the tax to the cart", clients.write("claude", "tax.py"), limit, exit=1)

    work = (other.write(str(shop.root / "rates.py")), other.shell(FAILING), other.api.limit)
    first = other.ask("Move the rates into a table", *work, exit=None)
    assert "Add the tax to the cart" in first and "tax.py" in first

    brief = clients.ask("claude", "Round the totals to cents", clients.write("claude", "cents.py"))
    brief = brief[brief.index("<handover-note") : brief.index("</handover-note")]
    assert all(part in brief for part in ("Move the rates into a table", "rates.py", FAILING)), brief

    (own,) = (found for found in shop.json("list")["sessions"] if found["agent"] == other.name)
    resumed = other.ask("Go on with the table", session=own["session"])
    assert "Move the rates into a table" in resumed and "Round the totals to cents" in resumed
    shop.wait_for_note("Go on with the table")
    assert sorted(agent for (agent,) in shop.sql("select agent from session")) == [
        "claude",
        "claude",
        other.name,
    ]


def test_switch_starts_the_client_in_a_terminal_on_the_cut_turn(other, clients):
    shop, limit = other.project, clients.anthropic.limit(time.time() + 3600)
    clients.ask("claude", "Add the tax to the cart", limit, exit=1)
    other.api.steps = [{"text": "The tax is added."}]
    terminal = clients.terminal(
        shop.machine.python, "-P", "-m", "handover", "switch", other.name, "--", *other.flags
    )
    wait_for(lambda: other.api.turns, terminal.screen, 60)
    assert "Add the tax to the cart" in other.api.turns[0]
    shop.wait_for_note("The tax is added.")
