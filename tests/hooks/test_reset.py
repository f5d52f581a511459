"""Claude Code goes on by itself at its reset, unless the work is no longer its own."""

import json

import pytest

from support.presence import Alive
from support.scenes import scene

RESET = "Your claude.ai usage limit has reset. Continue the task you were working on."


@scene
def cut(shop):
    session = shop.claude()
    shop.brief(session)
    shop.show(session.user("Add the tax to the cart").edit("cart.py").limit())
    return session


def objection(shop, session, prompt=RESET):
    answer = json.loads(shop.queue(session, "UserPromptSubmit", prompt=prompt) or "{}")
    return answer["reason"] if answer.get("decision") == "block" else ""


def taken_over(shop):
    codex = shop.codex()
    shop.brief(codex)
    shop.queue(codex, "UserPromptSubmit", prompt="continue")
    return codex


def test_it_goes_on_if_nobody_took_the_work(shop, cut):
    shop.show(shop.codex().turn("How do I list open ports?"))
    assert objection(shop, cut) == ""


def test_it_goes_on_if_the_other_agent_was_cut_too(shop, cut):
    shop.show(taken_over(shop).user("continue").edit("tax.py").limit())
    assert objection(shop, cut) == ""


def test_it_is_stopped_while_another_agent_is_at_work(shop, machine, cut):
    codex = taken_over(shop)
    client = Alive(machine, codex)
    assert "Codex is at work on this task" in objection(shop, cut)
    codex.user("continue").edit("tax.py")
    assert "Codex is at work on this task" in objection(shop, cut)
    client.kill()
    assert objection(shop, cut) == ""


def test_the_user_is_not_stopped_while_another_agent_is_at_work(shop, machine, cut):
    client = Alive(machine, taken_over(shop).user("continue").edit("tax.py"))
    assert objection(shop, cut, "What is left to do?") == ""
    client.kill()


@pytest.mark.parametrize("end", ["answered", "stopped"])
def test_it_is_stopped_once_another_agent_has_ended_the_turn(shop, cut, end):
    codex = taken_over(shop).user("continue").edit("tax.py")
    shop.queue(codex.reply("The tax is in.") if end == "answered" else codex.interrupt())
    reason = objection(shop, cut)
    assert "Codex took this task over" in reason and end in reason


def test_it_is_stopped_once_the_user_has_called_the_work_done(shop, cut):
    shop.run("done")
    assert "marked as done" in objection(shop, cut)
