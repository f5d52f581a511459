"""There and back again, with the real clients against scripted APIs."""

import json
import subprocess
import time

import pytest

from support.machine import wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]
REQUEST = "Add 20% tax to the cart total."


def until_the_limit(clients, agent, seconds=7200):
    return [clients.write(agent, f"{agent}.py"), clients.api(agent).limit(time.time() + seconds)]


def finishing(clients, agent):
    return [clients.write(agent, "tax.py"), {"text": "The tax is in, in cents."}]


def test_run_goes_on_in_codex_and_the_first_session_is_told_what_it_did(repo, clients):
    repo.run("on", "--no-model")
    clients.anthropic.steps, clients.openai.steps = (
        until_the_limit(clients, "claude"),
        finishing(clients, "codex"),
    )
    terminal = clients.terminal("handover", "run", "claude", "codex")
    terminal.wait("accept edits")
    terminal.type(REQUEST)
    terminal.wait("The tax is in")
    assert all(words in clients.openai.turns[0] for words in (REQUEST, "claude.py", "hit its usage limit"))
    assert 'handover: "Add 20% tax to the cart total" (cut' in terminal.screen()

    repo.wait_for_note("The tax is in")
    session = next(repo.machine.home.glob(".claude/projects/*/*.jsonl")).stem
    request = clients.ask("claude", "Where are we?", flags=["--resume", session])
    assert request.count("Codex took over") == 1 and "The tax is in" in request and "`tax.py`" in request


def test_run_ends_codex_at_its_limit_and_gives_the_terminal_back(repo, clients):
    repo.run("on", "--no-model")
    clients.openai.steps, clients.anthropic.steps = (
        until_the_limit(clients, "codex"),
        finishing(clients, "claude"),
    )
    terminal = clients.terminal("handover", "run", "codex", "claude", "--prompt", REQUEST)
    terminal.wait("The tax is in")
    assert REQUEST in clients.anthropic.turns[0] and "Codex hit its usage limit" in clients.anthropic.turns[0]
    assert not any("codex" in process.name() for process in repo.machine.processes())
    terminal.type("/exit")
    terminal.wait("EXITED 0")


def test_a_session_is_kept_from_going_on_by_itself_with_work_that_codex_finished(repo, clients):
    repo.run("on", "--no-model")
    clients.anthropic.steps = until_the_limit(clients, "claude", seconds=35)
    claude = clients.interface("claude")
    claude.type(REQUEST)
    repo.wait_for_note("hit its usage limit")
    clients.anthropic.steps, before = [], len(clients.anthropic.turns)
    repo.run("config", "set", "--local", "sessions.unattended", "record")
    clients.ask("codex", "continue", *finishing(clients, "codex"))
    wait_for(lambda: "was kept from going on" in claude.screen(), claude.screen, 180)
    assert "Codex took this task over" in claude.screen() and len(clients.anthropic.turns) == before
    claude.type("Where are we?")
    assert "Codex took over" in wait_for(lambda: clients.anthropic.turns[before:])[0]


def test_an_unattended_job_goes_to_claude_and_back_to_codexs_own_session(repo, clients):
    repo.run("on", "--no-model")
    clients.openai.steps = until_the_limit(clients, "codex", seconds=20)
    clients.anthropic.steps = until_the_limit(clients, "claude")
    job = repo.start(
        ["handover", "run", "codex", "claude", "--print", "--prompt", REQUEST], stdin=subprocess.DEVNULL
    )
    wait_for(lambda: clients.anthropic.turns, seconds=60)
    clients.openai.steps = finishing(clients, "codex")
    out, err = job.communicate(timeout=120)
    assert (out, job.returncode) == (b"The tax is in, in cents.\n", 0), err
    assert REQUEST in clients.anthropic.turns[0] and "Claude Code took over" in clients.openai.turns[-1]
    assert len(list(repo.machine.home.glob(".codex/sessions/**/*.jsonl"))) == 1


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_subagent_gets_the_rules(repo, clients, agent):
    repo.run("on", "--no-model")
    repo.run("pin", "Never use floats for money")
    if agent == "claude":
        task = {"description": "Look", "prompt": "Count the carts", "subagent_type": "general-purpose"}
        steps = [{"tool": "Agent", "input": task}]
    else:
        task = {"task_name": "count", "message": "Count the carts", "fork_turns": "none"}
        steps = [
            {"function": "collaboration.spawn_agent", "input": task},
            *[clients.shell(agent, "sleep 1")] * 30,
        ]
    clients.api(agent).steps = steps
    repo.start([agent, "-p" if agent == "claude" else "exec", REQUEST], stdin=subprocess.DEVNULL)
    own = wait_for(
        lambda: [t for t in clients.api(agent).turns if "Count the carts" in t and REQUEST not in t]
    )
    assert "Never use floats for money" in own[0]


def test_claudes_status_line_stays_and_brings_the_warning(repo, clients):
    file = repo.machine.hook_file("claude")
    file.write_text(
        json.dumps(json.loads(file.read_text()) | {"statusLine": {"type": "command", "command": "echo MINE"}})
    )
    repo.run("on", "--no-model", "--quota")
    clients.anthropic.headers = clients.anthropic.quota(0.93, time.time() + 3600)
    claude = clients.interface("claude")
    claude.wait("MINE")

    def is_warned():  # The client now and then leaves the quota out, so this may take several turns.
        turns = len(clients.anthropic.turns)
        claude.type(f"Add the tax of region {turns}.")
        wait_for(lambda: len(clients.anthropic.turns) > turns, claude.screen)
        return "Claude Code has used 93%" in claude.screen()

    wait_for(is_warned, claude.screen, 60)
    assert "93% of the 5-hour quota used" in repo.out("status")
