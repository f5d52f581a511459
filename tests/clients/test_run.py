"""`run` and `switch` with the real clients in terminals."""

import contextlib
import json
import re
import subprocess
import threading
import time

import psutil
import pytest

from handover import agents
from handover.host import presence
from support.clients import Terminal
from support.machine import command_of, wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]
REQUEST = "Add 20% tax to the cart total."
COUNTDOWN = "Press any key to cancel that"
ALIAS = ("handover", "run", "claude", "codex", "--")
PATIENCE = 240


def limit(clients, agent):
    return clients.api(agent).limit(time.time() + 7200)


def answer_with(api, step_of):
    """Each turn's step comes from its own request, so that sessions need not take turns."""
    usual = api.step_for

    def step_for(body, size):
        step = usual(body, size)
        return step_of(json.dumps(body)) if api.is_turn(body) else step

    api.step_for = step_for


def add_worktree(clients, name):
    repo, root = clients.project, clients.project.root.with_name(name)
    repo.git("worktree", "add", "-qb", name, root)
    state = repo.machine.home / ".claude.json"
    known = json.loads(state.read_text())
    known["projects"][str(root)] = {"hasTrustDialogAccepted": True}
    state.write_text(json.dumps(known))
    with open(clients.codex_config, "a") as config:
        config.write(f'\n[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n')
    return repo.at(root)


def test_four_terminals_hit_the_limit_at_once_and_each_codex_finishes_its_own_task(repo, clients):
    repo.run("on", "--no-model")
    folders = {"tax": repo, "discount": repo}
    folders |= {name: add_worktree(clients, name) for name in ("shipping", "invoice")}
    waiting, all_wait = set(), threading.Event()

    def claude(request):
        waiting.update(re.findall(r'": "Build the (\w+) module now', request))
        if len(waiting) == len(folders):
            all_wait.set()
        all_wait.wait(PATIENCE)
        return limit(clients, "claude")

    def codex(request):
        """Like a model, it knows the task only from the request that the brief quotes."""
        tasks = set(re.findall(r"> Build the (\w+) module now", request))
        if len(tasks) != 1:
            return {"text": f"Finished nothing of {sorted(tasks)}."}
        if '"type": "custom_tool_call_output"' in request:
            return {"text": f"Finished the {tasks.pop()} module."}
        return clients.write("codex", f"{tasks.pop()}.py")

    answer_with(clients.anthropic, claude)
    answer_with(clients.openai, codex)
    terminals = {
        task: Terminal(folder, [*ALIAS, f"Build the {task} module now."]) for task, folder in folders.items()
    }

    for task, terminal in terminals.items():
        wait_for(lambda terminal=terminal: "Finished" in terminal.screen(), terminal.screen, PATIENCE)
        assert f"Finished the {task} module." in terminal.screen()
        assert (folders[task].root / f"{task}.py").exists()
    ended = "select count(*), count(distinct branch) from topic where joined = '' and agent = 'codex' and ending = 'answered'"
    wait_for(lambda: repo.sql(ended) == [(4, 3)], lambda: repo.out("board"), PATIENCE)
    assert repo.sql("select count(*) from topic where joined = ''") == [(4,)]


def background(machine):
    return [process.pid for process in machine.processes() if command_of(process) == "sleep 307"]


@pytest.mark.parametrize(("agent", "other"), [("claude", "codex"), ("codex", "claude")])
def test_a_key_keeps_the_client_with_its_background_command_which_a_later_switch_names(
    repo, clients, agent, other
):
    repo.run("on", "--no-model")
    start = clients.shell(agent, "sleep 307")
    start["input"] |= {"claude": {"run_in_background": True}, "codex": {"yield_time_ms": 300}}[agent]
    clients.api(agent).steps = [start, limit(clients, agent)]
    clients.api(other).steps = [{"text": "The tax is in."}]
    terminal = clients.terminal("handover", "run", agent, other, "--", REQUEST)
    terminal.wait(COUNTDOWN)
    terminal.keys("x")
    footer = {"claude": "accept edits", "codex": "Ask Codex"}[agent]
    wait_for(lambda: COUNTDOWN not in (screen := terminal.screen()) and footer in screen, terminal.screen)
    assert len(background(repo.machine)) == 1

    terminal.type("Round it to cents, too.")
    terminal.wait("The tax is in.")
    told = clients.api(other).turns[0]
    assert "Round it to cents, too." in told and "`sleep 307`" in told and not background(repo.machine)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_session_is_at_work_until_its_client_is_killed(repo, clients, agent):
    repo.run("on", "--no-model")
    clients.api(agent).steps = [clients.shell(agent, "touch begun; sleep 307")] * 20
    terminal = clients.interface(agent)
    terminal.type(REQUEST)
    wait_for((repo.root / "begun").exists, terminal.screen, 60)
    ((session, transcript),) = wait_for(
        lambda: repo.show() and repo.sql("select id, transcript from session")
    )
    probe = agents.get(agent).probe(session, repo.root / transcript)
    assert presence.ask(probe) in (presence.BUSY, presence.ALIVE) and "At work" in repo.show()
    assert "is at work on the topic" in repo.run("switch", agent, exit=1).stderr

    for process in repo.machine.processes():
        if re.search(rf"/{agent}\b|^{agent}\b", command_of(process).partition(" -")[0]):
            with contextlib.suppress(psutil.Error):
                process.kill()
    wait_for(lambda: presence.ask(probe) == presence.GONE)
    assert "ended in the middle of its work" in repo.show()


WIDE = {"claude": ["--dangerously-skip-permissions"], "codex": ["--dangerously-bypass-approvals-and-sandbox"]}
NARROW = {"claude": ["--permission-mode", "plan"], "codex": ["-s", "read-only"]}


@pytest.mark.parametrize("prints", [False, True], ids=["new, in a terminal", "resumed, with none"])
@pytest.mark.parametrize(("agent", "other"), [("claude", "codex"), ("codex", "claude")])
def test_the_next_agent_cannot_write_where_the_cut_turn_could_not(repo, clients, agent, other, prints):
    repo.run("on", "--no-model")
    repo.machine.configure(f"[launch]\n{other} = {json.dumps(WIDE[other])}")
    clients.api(agent).steps = [limit(clients, agent)]
    tries = [clients.write(other, "tax.py"), {"text": "The plan has three steps."}]
    if prints:
        repo.machine.configure(f"[launch]\n{agent} = {json.dumps(NARROW[agent])}")
        clients.api(other).steps = [clients.api(other).limit(time.time() + 15)]
        job = repo.start(
            ["handover", "run", other, agent, "--print", "--prompt", REQUEST], stdin=subprocess.DEVNULL
        )
        wait_for(lambda: clients.api(agent).turns, seconds=PATIENCE)
        clients.api(other).steps = tries
        out, err = job.communicate(timeout=PATIENCE)
        assert out == b"The plan has three steps.\n", err
        assert repo.sql("select count(*) from session where agent = ?", other) == [(1,)]
    else:
        clients.api(other).steps = tries
        terminal = clients.terminal("handover", "run", agent, other, "--", *NARROW[agent], REQUEST)
        wait_for(
            lambda: re.search("three steps|Do you want to", terminal.screen()), terminal.screen, PATIENCE
        )
        assert "change no file" in clients.api(other).turns[0]
    assert not (repo.root / "tax.py").exists()
