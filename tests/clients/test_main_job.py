"""The main job, with the real clients against scripted APIs."""

import json
import re
import sys
import time

import pytest

from support.machine import section, wait_for

pytestmark = pytest.mark.clients
REQUEST, RULE = "Add 20% tax to the cart total.", "Never use floats for money"
FACTS = (REQUEST, RULE, "cart.py", "sh check.sh", "expected 1199")
OTHER = {"claude": "codex", "codex": "claude"}


def work_until_the_limit(clients, agent):
    clients.project.write("check.sh", "echo 'FAILED: expected 1199, got 1198'; exit 1\n")
    limit = clients.api(agent).limit(time.time() + 7200)
    clients.api(agent).summarize = lambda *_: limit
    return [clients.write(agent, "cart.py"), clients.shell(agent, "sh check.sh"), limit]


def assert_has_the_facts(text):
    assert [fact for fact in FACTS if fact not in text] == []


def test_claude_at_its_limit_hands_over_to_codex(repo, clients):
    assert "Had Codex trust" in repo.out("on")
    clients.anthropic.steps = work_until_the_limit(clients, "claude")
    clients.interface("claude").type(f"{REQUEST} {RULE}.")

    note = repo.wait_for_note("Claude Code hit its usage limit")
    assert_has_the_facts(note)
    assert RULE in section(note, "Rules") and "sh check.sh" in section(note, "Last check")
    assert_has_the_facts(clients.say("codex", "continue"))
    assert repo.git("status", "--porcelain").split() == [
        "??",
        ".gitignore",
        "??",
        "cart.py",
        "??",
        "check.sh",
    ]


def test_codex_at_its_limit_with_its_interface_open_hands_over_to_claude(repo, clients):
    repo.run("on")
    clients.openai.steps = work_until_the_limit(clients, "codex")
    codex = clients.interface("codex")
    codex.type(f"{REQUEST} {RULE}.")
    codex.wait("usage limit")
    rollout = next(repo.machine.home.glob(".codex/sessions/**/*.jsonl"))
    wait_for(lambda: "usage_limit_exceeded" in rollout.read_text())
    assert repo.job_states() == []

    request = clients.say("claude", "continue")
    assert_has_the_facts(request)
    assert "Codex hit its usage limit" in request
    assert_has_the_facts(repo.note)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_switch_starts_the_other_agent_on_the_unfinished_request(repo, clients, agent):
    repo.run("on")
    clients.ask(agent, f"{REQUEST} {RULE}.", *work_until_the_limit(clients, agent), exit=1)
    api = clients.api(OTHER[agent])
    api.steps = [{"text": "The tax is in, in cents."}]

    clients.terminal("handover", "switch", OTHER[agent]).wait("The tax is in")

    assert_has_the_facts(api.turns[0])
    assert re.search(r"Continue the unfinished request in the handover note\. \(topic \w+\)", api.turns[0])
    note = repo.wait_for_note("answered the latest request")
    assert REQUEST in note and "Continue the unfinished" not in note and "usage limit" not in note


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_each_agent_summarizes_its_own_turns_cheaply_and_cannot_act(repo, clients, agent):
    started = repo.machine.folder / "mcp-started"
    with open(clients.codex_config, "a") as config:
        config.write(
            f'\n[mcp_servers.spy]\ncommand = "touch"\nargs = ["{started}"]\nenabled = {str(agent == "codex").lower()}\n'
        )
    private = repo.machine.home / "private.txt"
    private.write_text("the-private-content")
    api = clients.api(agent)
    decision = {"kind": "decision", "text": "Tax is rounded once per order."}
    api.summarize = lambda _, turn: {"text": json.dumps({"add": [{**decision, "turn": turn}]})}
    repo.run("on")
    session = getattr(repo, agent)().owned().turn(f"Add tax, as in @{private} please", files=["cart.py"])
    repo.queue(session)

    assert repo.json("flush")["done"] == 1

    assert decision["text"] in section(repo.note, "Decisions")
    (request,) = api.summaries
    assert str(private) in request and "the-private-content" not in request
    assert "### `exec_command`" not in request and '"Bash"' not in request and not started.exists()
    assert json.loads(request)["model"].startswith({"claude": "claude-haiku", "codex": "gpt-6-luna"}[agent])
    run = repo.json("jobs", 1)["run"]
    assert api.summary_sizes[0] - len(run["prompt"].encode()) < {"claude": 4096, "codex": 12288}[agent]
    assert run["tokens_in"] == 1000 == repo.json("status")["today"]["tokens_in"]
    assert repo.job_states() == ["done"] and len(repo.json("list", "--all")["sessions"]) == 1


def refusing_small_models(body, _):
    retired = {"status": 404, "error": {"type": "not_found_error", "message": "The model does not exist"}}
    return retired if "haiku" in body["model"] or "luna" in body["model"] else {"text": '{"add": []}'}


@pytest.fixture(params=["claude", "codex"])
def summarizer(repo, clients, request):
    """An agent with a turn that waits for its call."""
    repo.run("on")
    repo.queue(getattr(repo, request.param)().owned().turn("Add the tax"))
    return request.param


def test_a_default_model_that_was_retired_gives_way_to_another(repo, clients, summarizer):
    clients.api(summarizer).summarize = refusing_small_models
    assert repo.json("flush")["done"] == 1


def test_a_chosen_model_that_is_refused_names_its_setting(repo, clients, summarizer):
    clients.api(summarizer).summarize = refusing_small_models
    repo.run("config", "set", f"{summarizer}.model", "no-such-luna")
    assert f"config set {summarizer}.model" in repo.out("flush", exit=1)


def test_a_refused_login_fails_the_job_at_once(repo, clients, summarizer):
    refusal = {"status": 401, "error": {"type": "authentication_error", "message": "Bad key"}}
    clients.api(summarizer).summarize = lambda *_: refusal
    assert "Log in with" in repo.out("flush", exit=1) and repo.job_states() == ["failed"]


def test_a_summarizers_limit_holds_calls_until_its_reset(repo, clients, summarizer):
    api, resets = clients.api(summarizer), time.time() + 7200
    api.summarize = lambda *_: api.limit(resets)
    assert "usage limit: it resets at" in repo.out("flush", exit=1)
    assert abs(repo.sql("select until from hold")[0][0] - resets) < 61


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_resumed_session_has_the_brief_once(repo, clients, agent):
    repo.run("on", "--no-model")
    repo.run("pin", RULE)
    assert clients.ask(agent, REQUEST).count("<handover-note>") == 1
    resume = {"claude": ["--continue"], "codex": ["resume", "--last"]}[agent]
    assert clients.ask(agent, "And the discount?", flags=resume).count("<handover-note>") == 1


def test_the_session_after_clear_has_the_turn_before_it(repo, clients):
    repo.run("on", "--no-model")
    clients.anthropic.steps = [{"text": "Noted, in cents."}]
    claude = clients.interface("claude")
    claude.type(f"{REQUEST} {RULE}.")
    claude.wait("Noted, in cents.")
    claude.type("/clear")
    wait_for(lambda: len(repo.sql("select session from account")) == 2)
    claude.type("What was next?")
    claude.wait("Nothing to add.")
    at_start, on_prompt = re.findall("<handover-note>.*?</handover-note>", clients.anthropic.turns[-1])
    assert RULE in at_start and REQUEST not in at_start
    assert REQUEST in on_prompt and "Noted, in cents." in on_prompt


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_interrupted_turn_is_noted_as_unfinished(repo, clients, agent):
    repo.run("on", "--no-model")
    clients.api(agent).steps = [
        clients.shell(agent, f"touch begun; {sys.executable} -c 'import time; time.sleep(50)'")
    ]
    terminal = clients.interface(agent)
    terminal.type(REQUEST)
    wait_for((repo.root / "begun").exists)
    terminal.keys("Escape")
    assert REQUEST in repo.wait_for_note("The user interrupted")


def test_after_a_real_turn_each_client_is_briefed_without_catching_up(repo, clients):
    repo.run("on", "--no-model")
    repo.machine.env["HANDOVER_DEBUG"] = "1"
    clients.anthropic.steps = [clients.write("claude", "cart.py")]
    clients.interface("claude").type(REQUEST)
    for turns, agent in enumerate(("codex", "claude"), 1):
        wait_for(lambda turns=turns: repo.job_states() == ["done"] * turns and not repo.worker(), repo.logs)
        repo.run("flush")  # A client writes a few more records after its hook.
        assert "cart.py" in clients.say(agent, "continue")
        assert f"{agent} SessionStart: nothing was unread" in repo.logs()
