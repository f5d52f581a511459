"""Handovers between Claude Code and each further agent, with both real programs.

A client takes many seconds to start, so one test follows each through two starts: by `run`, and by `switch`.
"""

import json
import re
import time

import pytest

from handover import agents
from handover.extract.requests import CONTINUE
from support.machine import wait_for
from support.more_clients import CLIENTS

pytestmark = pytest.mark.agents
FAILING, REMARK = "sh check.sh", "The rates are in three places."


@pytest.fixture(params=CLIENTS)
def other(request, clients):
    client = CLIENTS[request.param](clients.project)
    client.project.commit("check.sh", "echo rate is off; exit 3\n")
    client.project.git("checkout", "-qb", "rates")
    launch = f"[launch]\n{client.name} = {json.dumps(client.flags)}"
    client.machine.configure(f'[sessions]\nunattended = "record"\n{launch}\n')
    client.project.run("on", "--claude", f"--{client.name}", "--no-model")
    yield client
    client.machine.close()
    client.api.close()


def test_cut_turns_are_handed_over_both_ways_and_the_resumed_session_hears_news_and_compacts(other, clients):
    run_until_both_are_limited(other, clients)
    assert all(part in other.api.turns[0] for part in ("Add the tax to the cart", "tax.py"))
    assert re.search(re.escape(CONTINUE) + r" \(topic \w+\)", other.api.turns[0])
    check_the_brief_of_claude_code(other, clients)

    terminal, first = resume(other, clients)
    assert REMARK in first and "cents.py" in first
    other.project.queue(other.project.claude().turn("Rename the basket"))
    assert "Rename the basket" in say(other, terminal, "Always round down", "It rounds down.")

    terminal.type(other.compact)
    check_what_was_recorded(other, terminal)


def test_work_that_was_cut_in_plan_mode_is_not_carried_out(other, clients):
    shop = other.project
    shop.queue(shop.claude().user("Add the tax to the cart", permissionMode="plan").limit())
    other.api.steps = [other.write(str(shop.root / "rates.py")), {"text": "The plan has three steps."}]
    terminal = clients.terminal("handover", "switch", other.name)
    if other.folder() == "opencode2":
        terminal.wait("scripted")
        assert not other.api.turns
        return
    wait_for(lambda: other.api.turns[1:], terminal.screen, 90)
    assert "change no file" in other.api.turns[0] and not (shop.root / "rates.py").exists()


def run_until_both_are_limited(other, clients):
    shop = other.project
    clients.anthropic.steps = [clients.write("claude", "tax.py"), clients.anthropic.limit(time.time() + 3600)]
    writing = {"text": REMARK, **other.write(str(shop.root / "rates.py"))}
    other.api.steps = [
        *other.plan(),
        writing,
        other.shell("echo fine"),
        other.shell(FAILING),
        other.api.limit,
    ]
    tells = agents.get(other.name).tells_of_limits
    request = ("--print", "--prompt", "Add the tax to the cart", "--max-wait", "0")
    done = shop.call(["handover", "run", "claude", other.name, *request], exit=75 if tells else 1)
    assert (f"{agents.title(other.name)} hit its usage limit" in done.stderr) == tells


def check_the_brief_of_claude_code(other, clients):
    first = clients.ask("claude", CONTINUE, clients.write("claude", "cents.py"))
    brief = first[first.index("<handover-note") : first.index("</handover-note")]
    parts = (agents.title(other.name), "Add the tax to the cart", REMARK, "rates.py", FAILING, "rate is off")
    assert all(part in brief for part in parts), brief
    assert ("Fix the check" in brief) == bool(other.plan())


def resume(other, clients):
    """Returns the terminal, and the first request from it."""
    prompt, reply = "Move the rates into a table", "The table is done."
    if not other.resumes_with_prompt:
        terminal = clients.terminal("handover", "switch", other.name)
        terminal.wait(REMARK)
        return terminal, say(other, terminal, prompt, reply)
    other.api.steps, before = [{"text": reply}], len(other.api.turns)
    terminal = clients.terminal("handover", "switch", other.name, prompt)
    return terminal, answered(other, terminal, reply, before)


def say(other, terminal, prompt, reply):
    other.api.steps, before = [{"text": reply}], len(other.api.turns)
    terminal.type(prompt)
    return answered(other, terminal, reply, before)


def answered(other, terminal, reply, before):
    """The note has the reply only once the hook at the turn's end has run."""
    terminal.wait(reply)
    other.project.wait_for_note(reply)
    return other.api.turns[before]


def check_what_was_recorded(other, terminal):
    shop = other.project
    (own,) = (found["session"] for found in shop.json("list")["sessions"] if found["agent"] == other.name)
    (compaction,) = wait_for(
        lambda: shop.json("audit-compact", "--session", own)["boundaries"], terminal.screen, 60
    )
    assert "Always round down" in [item["text"] for item in compaction["items"]]
    made = shop.json("make", "--session", own)
    assert made["skipped"] == {"broken": 0, "unknown": 0} and "Move the rates into a table" in json.dumps(
        made
    )
    assert "The table is done." in shop.out("search", "table")
    turns = shop.sql("select agent, branch from turn where session = ?", own)
    assert turns == [(other.name, "rates")] * 3
    assert shop.sql("select count(*) from turn") == [(6,)]
