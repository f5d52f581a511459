"""Plan mode and read-only carry over to the next agent."""

import json

import pytest

from support import fake_client
from support.fake_client import starts

REQUEST = "Add the tax to the cart"


def planning(shop):
    return shop.claude().user(REQUEST, permissionMode="plan")


def in_codex(shop, kind="default", sandbox="workspace-write"):
    session = shop.codex().payload("event_msg", type="task_started", collaboration_mode_kind=kind)
    return session.payload("turn_context", sandbox_policy={"type": sandbox}).user(REQUEST)


def switch(shop, agent, *flags):
    """What the user is told, and the arguments that the client gets."""
    shop.machine.configure(f"[launch]\n{agent} = {json.dumps(flags)}")
    program = shop.machine.bin / agent
    program.write_text('#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    done = shop.run("switch", agent)
    return done.stderr, done.stdout


@pytest.mark.parametrize(
    ("agent", "flags", "narrowed"),
    [
        ("codex", "--yolo -m big -sdanger-full-access -c sandbox_mode=x", "--sandbox read-only -m big -- "),
        (
            "claude",
            "--dangerously-skip-permissions --allowedTools Edit Bash",
            "--permission-mode plan --resume ",
        ),
        ("gemini", "-y", "--approval-mode=plan --prompt-interactive="),
        ("qwen", "--approval-mode yolo", "--approval-mode=plan --prompt-interactive="),
        ("copilot", "--autopilot --allow-all", "--plan --interactive="),
        ("pi", "-t write", "--tools read,grep,find,ls -- "),
        ("opencode", "--auto", "--agent=plan --prompt="),
    ],
)
def test_plan_mode_carries_over_above_the_users_launch_flags(shop, agent, flags, narrowed):
    shop.queue(planning(shop).limit())
    said, arguments = switch(shop, agent, *flags.split())
    assert arguments.startswith(narrowed) and "Continue the unfinished" in arguments
    assert "The last turn was in plan mode" in said


@pytest.mark.parametrize(
    ("mode", "told"), [({"kind": "plan"}, "plan mode"), ({"sandbox": "read-only"}, "read-only")]
)
def test_codexs_modes_reach_claude_code_also_where_it_is_started_by_hand(shop, mode, told):
    shop.queue(in_codex(shop, **mode).limit())
    brief = shop.brief()
    assert f"**{told}**" in brief and "change no file" in brief
    assert switch(shop, "claude")[1].startswith("--permission-mode plan -- ")


def test_an_ordinary_turn_keeps_the_users_flags(shop):
    shop.queue(in_codex(shop).limit())
    assert "change no file" not in shop.brief()
    assert switch(shop, "claude", "--permission-mode", "auto")[1].startswith("--permission-mode auto -- ")


def test_an_agent_with_no_such_flag_is_not_set_going(shop, machine):
    shop.queue(planning(shop).limit())
    (machine.bin / "opencode").write_text('#!/bin/sh\n[ "$1" = --help ] && echo --standalone || echo "$@"\n')
    (machine.bin / "opencode").chmod(0o755)
    done = shop.run("switch", "opencode")
    assert done.stdout == "--standalone\n" and "nothing is sent until you type" in done.stderr


def test_with_no_terminal_such_an_agent_is_passed_over(shop, machine):
    fake_client.install(machine, "claude", {"limit": 3600, "mode": "plan"})
    fake_client.install(machine, "codex", {"reply": "Three steps."})
    fake_client.install(machine, "gemini")
    shop.run("on", "--gemini", "--no-model")
    assert shop.out("run", "claude", "gemini", "codex", "--print", stdin=REQUEST) == "Three steps.\n"
    assert starts(machine)[1]["arguments"][:3] == ["exec", "--sandbox", "read-only"]


def test_the_mode_is_that_in_which_the_turn_stood_when_it_was_cut(shop):
    session = shop.claude().user(REQUEST, permissionMode="default")
    session.record("attachment", attachment={"type": "plan_mode"}).limit()
    assert "plan mode" in shop.show(session.write({"type": "permission-mode", "permissionMode": "default"}))
    session.user("continue", permissionMode="plan").plan("1. Add the rate")
    session.record("attachment", attachment={"type": "plan_mode_exit"}).edit("cart.py").limit()
    assert "plan mode" not in shop.show(session)


def test_it_outlasts_an_agent_that_only_went_on_until_the_user_asks_for_more(shop):
    shop.queue(planning(shop).limit())
    codex = shop.codex()
    shop.brief(codex)
    assert "plan mode" in shop.show(codex.user("continue").say("Looking at the cart.").limit())
    assert "plan mode" not in shop.show(codex.user("Now write it, in cents").edit("cart.py").limit())


def test_leaving_plan_mode_in_the_same_session_lifts_it(shop):
    session = planning(shop).limit()
    shop.show(session)
    assert "plan mode" not in shop.show(session.user("continue", permissionMode="acceptEdits").limit())
