"""One old release of each real client, as `scripts/test` installs them."""

import json
import time

import pytest

from support import CHECKOUT
from support import clients as real
from support.machine import wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]
RULE = "Never push to main"


@pytest.fixture
def old(monkeypatch, request):
    monkeypatch.setattr(real, "INSTALLED", real.INSTALLED.parent.parent / "old/node_modules/.bin")
    return request.getfixturevalue("clients")


def test_an_old_claude_code_keeps_its_deny_rules_and_summarizes(repo, machine, old):
    settings = {"permissions": {"defaultMode": "acceptEdits", "deny": ["Edit(denied.py)"]}}
    machine.hook_file("claude").write_text(json.dumps(settings))
    (machine.home / ".claude/CLAUDE.md").write_text("My zebra crossing")
    repo.run("on", "--claude")
    steps = old.write("claude", "denied.py"), old.write("claude", "cart.py"), {"text": "Added the tax."}
    old.ask("claude", f"Add the tax. {RULE}.", *steps)
    assert (repo.root / "cart.py").exists() and not (repo.root / "denied.py").exists()
    repo.run("flush")
    assert RULE in repo.note and set(repo.job_states()) == {"done"}
    assert {tool["name"] for tool in json.loads(old.anthropic.summaries[0])["tools"]} <= {
        "StructuredOutput"
    } and "zebra" not in old.anthropic.summaries[0]
    assert repo.json("doctor")["ok"]


def test_an_old_codex_is_trusted_and_summarizes_with_no_shell_and_no_images(repo, machine, old):
    repo.run("on", "--codex")
    assert "Interrupt" not in machine.hook_file("codex").read_text()
    old.ask("codex", f"Add the tax. {RULE}.", {"text": "Added the tax."})
    requests = []

    def look_then_answer(body, turn):
        requests.append(body)
        return {"text": '{"add": []}'} if len(requests) > 1 else {"view_image": True}

    plain = old.openai.events
    old.openai.summarize = look_then_answer
    old.openai.events = lambda step, body: viewing(plain, body) if "view_image" in step else plain(step, body)
    repo.run("flush")
    assert RULE in repo.note and set(repo.job_states()) == {"done"}
    assert {tool["name"] for tool in requests[0]["tools"]} <= {
        "update_plan",
        "request_user_input",
        "apply_patch",
        "view_image",
    }
    assert "do not support image" in json.dumps(requests[1]["input"][-1])
    assert repo.json("doctor")["ok"]


def viewing(events, body):
    call = {"type": "function_call", "name": "view_image", "call_id": "c1", "arguments": '{"path": "a.png"}'}
    return ({**event, "item": call} if "item" in event else event for event in events({"text": ""}, body))


def test_a_server_with_a_dot_in_its_name_does_not_start_for_the_summarizer(repo, machine, clients):
    repo.run("on", "--codex")
    with clients.codex_config.open("a") as config:
        config.write(f'\n[mcp_servers."a.b"]\ncommand = "touch"\nargs = ["{machine.home}/started"]\n')
    repo.queue(repo.codex().turn("Add the tax", files=["cart.py"]))
    repo.run("flush")
    assert len(clients.openai.summaries) == 1 and not (machine.home / "started").exists()


def test_the_plugin_reports_a_limit_to_a_release_that_does_not_know_all_of_its_hooks(repo, machine, old):
    repo.run("on", "--claude", "--no-model")
    repo.run("pin", RULE)
    machine.hook_file("claude").write_text("{}")
    flags = ("--plugin-dir", str(CHECKOUT / "plugin"))
    old.anthropic.steps = [old.anthropic.limit(time.time() + 3600)]
    terminal = old.terminal("claude", *flags, "--", "Add the tax")
    wait_for(lambda: repo.flag("claude-StopFailure") is not None, terminal.screen)
    assert RULE in old.anthropic.turns[0]
