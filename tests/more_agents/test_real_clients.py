"""Handovers between Claude Code and each further agent, with both real programs.

A client takes many seconds to start, so each test plays several scenes in one start.
"""

import json
import re
import threading
import time
from pathlib import Path

import psutil
import pytest

from handover import agents
from handover.agents import transcript
from handover.extract.requests import CONTINUE
from handover.model import events
from support.machine import ask, kill, wait_for
from support.more_clients import CLIENTS

pytestmark = pytest.mark.agents
FAILING, REMARK = "sh check.sh", "The rates are in three places."
NOTE = "handover-note"


@pytest.fixture(params=CLIENTS)
def other(request, clients):
    client = CLIENTS[request.param](clients.project)
    # A client may miss the output of a command that ends at once.
    client.project.commit("check.sh", "echo rate is off; sleep 1; exit 3\n")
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

    check_that_a_subagent_gets_the_rules(other, terminal)
    check_that_an_undone_turn_is_gone(other, terminal)
    terminal.type(other.compact)
    check_what_was_recorded(other, terminal)
    check_that_the_brief_comes_again(other, terminal)
    check_that_the_users_own_command_is_read(other, terminal)


def test_the_right_request_arrives_whole_and_fast_and_is_only_planned_until_the_client_is_killed(
    other, clients
):
    shop, held = other.project, threading.Event()
    wishes = [
        f"{n}. Round the rate of region {n} to the cent, and {'keep its old value ' * 5}too."
        for n in range(1, 41)
    ]
    shop.queue(
        shop.claude().user("\n".join(["Add the tax to the cart", *wishes]), permissionMode="plan").limit()
    )
    shop.queue(shop.claude().turn("How do I list open ports?"))
    shop.run("flush")
    other.machine.env["HANDOVER_DEBUG"] = "1"
    other.api.steps = [other.write(str(shop.root / "rates.py")), {"text": "Too late.", "until": held}]
    terminal = clients.terminal("handover", "switch", other.name)
    if (
        other.folder() == "opencode2"
    ):  # It has no flag for plan mode, so nothing is sent until the user types.
        terminal.wait("scripted")
        assert not other.api.turns
        terminal.keys("BTab")
        terminal.wait("Plan")
        terminal.type("continue")
    wait_for(lambda: other.api.turns[1:], terminal.screen, 90)
    assert all(wish in other.api.turns[0] for wish in wishes)
    assert "change no file" in other.api.turns[0] and not (shop.root / "rates.py").exists()
    assert f"{other.name} SessionStart: nothing was unread" in shop.logs()

    def topic():
        shop.show()
        return shop.json("status")["topic"]

    wait_for(lambda: (topic()["agent"], topic()["phase"]) == (other.name, "at work"), topic)
    assert "is at work" in shop.run("switch", "claude", exit=1).stderr
    # The client before its terminal, or it would get a hangup, and might record that as an interruption.
    deepest_first = sorted(
        other.machine.processes(), key=lambda each: -len(ask(each, psutil.Process.parents, []))
    )
    for process in deepest_first:
        kill(process.pid)
    wait_for(lambda: topic()["phase"] == "cut", topic)
    held.set()
    modes = [event.name for event in events_of(other) if isinstance(event, events.Mode)]
    assert modes == ["plan"] * (other.name != "pi")


@pytest.mark.parametrize("other", ["gemini"], indirect=True)
def test_run_moves_on_from_the_dialog_of_geminis_quota(other, clients):
    other.api.steps = [other.api.limit]
    terminal = clients.terminal("handover", "run", "gemini", "claude", "--prompt", "Add the tax to the cart")
    (first, *_) = wait_for(lambda: clients.anthropic.turns, terminal.screen, 90)
    assert "Add the tax to the cart" in first and "Gemini CLI hit its usage limit" in first


@pytest.mark.parametrize("other", ["qwen"], indirect=True)
def test_run_leaves_qwen_alone_while_it_gets_through_a_throttle(other, clients):
    throttle = {
        "code": "insufficient_quota",
        "message": "Allocated quota exceeded, please increase your quota limit.",
    }
    other.api.steps = [{"status": 429, "error": throttle, "for": 15}, {"text": "The tax is in."}]
    terminal = clients.terminal("handover", "run", "qwen", "claude", "--prompt", "Add the tax to the cart")
    wait_for(lambda: "The tax is in." in terminal.screen() or clients.anthropic.turns, terminal.screen, 120)
    assert len(other.api.turns) > 1 and not clients.anthropic.turns


def events_of(other):
    """Those of the client's one session."""
    ((path,),) = other.project.sql("select transcript from session where agent = ?", other.name)
    return list(transcript.read(Path(path), agents.get(other.name), transcript.Cursor()))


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
    request = ("--print", "--prompt", "Add the tax to the cart", "--max-wait", "0")
    done = shop.call(["handover", "run", "claude", other.name, *request], exit=75)
    assert f"{agents.title(other.name)} hit its usage limit" in done.stderr
    assert ("usage limit, which resets" in done.stderr.partition("Handing over")[2]) == other.knows_reset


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


def say(other, terminal, prompt, reply, *steps):
    other.api.steps, before = [*steps, {"text": reply}], len(other.api.turns)
    terminal.type(prompt)
    return answered(other, terminal, reply, before)


def answered(other, terminal, reply, before):
    """The note has the reply only once the hook at the turn's end has run."""
    terminal.wait(reply)
    other.project.wait_for_note(reply)
    return other.api.turns[before]


def check_that_a_subagent_gets_the_rules(other, terminal):
    """The turn also sets the rule that is then undone."""
    delegation, before = other.delegate("Count the rates"), len(other.api.turns)
    steps = [delegation, other.shell("ls"), {"text": "Three."}] if delegation else []
    say(other, terminal, "Never use tabs", "It uses spaces.", *steps)
    if delegation:
        asked = other.api.turns[before + 1 + (other.name == "qwen")]
        assert "Count the rates" in asked and "Always round down" in asked and "Move the rates" not in asked


def check_that_an_undone_turn_is_gone(other, terminal):
    shop, (command, *dialogs) = other.project, other.undo
    assert "Never use tabs" in shop.out("rules")
    if command:
        terminal.type(command)
    for text, *keys in dialogs:
        terminal.wait(text)
        for key in keys:
            time.sleep(0.3)  # Keys that come at once are taken for a paste.
            terminal.keys(key)
    wait_for(lambda: "Never use tabs" not in shop.show(), terminal.screen)
    assert "It uses spaces." not in shop.note and "Always round down" in shop.out("rules")
    terminal.keys("C-e", "C-u")  # The client has put the prompt back into its input box.
    time.sleep(0.3)


def check_that_the_brief_comes_again(other, terminal):
    other.project.run("pin", "Ask before deploying")
    asked = say(other, terminal, "Print the table", "It is printed.").rpartition("The cart gets tax.")[2]
    if other.name != "qwen":  # There the brief is in the system prompt, before the summary.
        assert "# Add the tax to the cart" in asked
    assert "# Add the tax to the cart" in other.api.turns[-1]


def check_that_the_users_own_command_is_read(other, terminal):
    """The prompt after it also shows that the brief came only once."""
    is_recorded = other.name != "qwen"
    if is_recorded:
        terminal.keys("!")
        time.sleep(0.3)
        terminal.type("expr 4200 + 42")
        terminal.wait("4242")
        time.sleep(1)  # No client shows when it has stored the result.
        terminal.keys("Escape")  # Some stay in their shell mode.
        time.sleep(0.7)
    asked = say(other, terminal, "Sort that out", "It is sorted.")
    assert NOTE not in asked.rpartition("It is printed.")[2]
    references = [event for event in events_of(other) if isinstance(event, events.Reference)]
    assert [(run.name, run.text.strip()) for run in references] == [("expr 4200 + 42", "4242")] * is_recorded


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
    assert turns == [(other.name, "rates")] * 4
    assert shop.sql("select count(*) from turn") == [(7,)]
    attended = [event.attended for event in events_of(other) if isinstance(event, events.Request)]
    assert attended[:3] == [False, True, True]
