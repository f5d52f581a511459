"""The model pass with the real clients against scripted APIs: what it adds, and whose account it uses."""

import json
import shutil

import pytest

from support import apis
from support.machine import section, wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]
NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
KEY = "sk-ant-dummy-0123456789abcdefghijklmnop"
LINES = {
    "decision": "Tax is rounded once per order, so that invoices add up.",
    "attempt": "Rounding each line was a cent off.",
    "fact": "The integration tests need `make db` first.",
}


@pytest.fixture
def second():
    """Another provider's API."""
    started = []
    yield lambda kind: started.append(kind()) or started[-1]
    for api in started:
        api.close()


def answering(agent, answer):
    return (
        {"tool": "StructuredOutput", "input": answer} if agent == "claude" else {"text": json.dumps(answer)}
    )


def change_json(path, **fields):
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


@pytest.mark.parametrize(("agent", "other"), [("claude", "codex"), ("codex", "claude")])
def test_what_the_model_adds_reaches_the_next_session_and_the_rules_stay(repo, clients, agent, other):
    def summarize(body, turn):
        lines = [
            {"kind": kind, "text": text, "turn": turn}
            for kind, text in {**LINES, "rule": "Always use tabs"}.items()
        ]
        closing = {"id": rule, "turn": turn, "as": "dropped", "quote": "Add 20% tax"}
        return answering(
            agent, {"title": "Sales tax", "state": "Refunds are untested.", "add": lines, "close": [closing]}
        )

    repo.run("on")
    repo.run("pin", "Never use floats for money")
    rule, api = repo.sql("select id from item where kind = 'rule'")[0][0], clients.api(agent)
    api.summarize = summarize
    clients.ask(
        agent, "Add 20% tax to the cart total.", clients.write(agent, "cart.py"), {"text": "It is in."}
    )
    repo.wait_for_note("Sales tax")

    (request,) = api.summaries
    assert '"enum"' in request and '"dropped"' in request
    brief = clients.ask(other, "What is next?")
    assert [
        text for text in ("Sales tax", "Refunds are untested.", *LINES.values()) if text not in brief
    ] == []
    assert "Never use floats for money" in brief and "Always use tabs" not in brief


def test_an_answer_that_misses_claudes_schema_costs_one_request_and_keeps_its_good_entries(repo, clients):
    lines = [{"kind": "insight", "text": "Odd"}, {"kind": "decision", "text": LINES["decision"]}]
    clients.anthropic.summarize = lambda *_: answering("claude", {"add": lines})
    repo.run("on")
    repo.queue(repo.claude().owned().turn("Add the tax"))
    repo.run("flush")
    assert LINES["decision"] in section(repo.note, "Decisions") and len(clients.anthropic.summaries) == 1


def test_a_provider_with_no_structured_output_is_asked_without(repo, clients):
    refusal = {"status": 400, "error": {"message": "text.format of type json_schema is not supported"}}
    clients.openai.summarize = lambda body, _: (
        refusal if body.get("text", {}).get("format") else {"text": "{}"}
    )
    repo.run("on")
    repo.queue(repo.codex().turn("Add the tax"))
    assert repo.json("flush")["done"] == 1


def test_two_sessions_under_two_config_folders_are_each_summarized_on_their_own_account(repo, clients):
    repo.run("on")
    home = repo.machine.home
    for name in ("work", "play"):
        folder = shutil.copytree(home / ".claude", home / name, ignore=shutil.ignore_patterns("projects"))
        shutil.copy(home / ".claude.json", folder)
        login = json.loads((folder / ".credentials.json").read_text())["claudeAiOauth"]
        change_json(folder / ".credentials.json", claudeAiOauth={**login, "accessToken": f"dummy-{name}"})
        repo.call(
            ["claude", "-p"], f"Add the tax for {name}", {"CLAUDE_CONFIG_DIR": str(folder), **NO_WORKER}
        )

    repo.run("flush", env={"CLAUDE_CONFIG_DIR": str(home / "play"), "ANTHROPIC_API_KEY": KEY})

    api = clients.anthropic
    sent = {
        key: "tax for work" in text.rpartition("[turn")[2]
        for key, text in zip(api.summary_keys, api.summaries, strict=True)
    }
    assert sent == {"Bearer dummy-work": True, "Bearer dummy-play": False}


def test_a_key_that_the_user_refused_is_not_used(repo, clients):
    repo.run("on")
    change_json(
        repo.machine.home / ".claude.json", customApiKeyResponses={"approved": [], "rejected": [KEY[-20:]]}
    )
    repo.machine.env["ANTHROPIC_API_KEY"] = KEY
    clients.interface("claude").type("Add the tax")
    wait_for(lambda: repo.sql("select id from job where read"))
    repo.run("flush")
    assert clients.anthropic.summary_keys == ["Bearer dummy"]


def test_a_call_waits_for_a_process_that_has_the_sessions_key(repo, clients):
    repo.run("on")
    repo.call(["claude", "-p"], "Add the tax", {"ANTHROPIC_API_KEY": KEY, **NO_WORKER})
    repo.run("flush", exit=1)
    assert "no call was made" in repo.out("status") and not clients.anthropic.summaries
    repo.run("flush", env={"ANTHROPIC_API_KEY": KEY})
    assert clients.anthropic.summary_keys == [KEY] and KEY.encode() not in repo.stored_bytes()


def test_a_projects_gateway_beats_the_users_provider(repo, clients, second):
    gateway = second(apis.Anthropic)
    repo.run("on")
    change_json(repo.machine.hook_file("claude"), env={"ANTHROPIC_BASE_URL": clients.anthropic.url})
    env = {"ANTHROPIC_BASE_URL": gateway.url, "ANTHROPIC_AUTH_TOKEN": "dummy-gateway"}
    repo.write(".claude/settings.local.json", json.dumps({"env": env}))
    repo.call(["claude", "-p"], "Add the tax", NO_WORKER)
    repo.run("flush")
    assert gateway.summary_keys == ["Bearer dummy-gateway"] and not clients.anthropic.summaries


def test_a_codex_profile_keeps_its_provider_and_falls_back_to_its_model(repo, clients, second):
    gateway = second(apis.OpenAi)
    barred = {"status": 403, "error": {"message": "This key does not have access to model gpt-6-luna"}}
    gateway.summarize = lambda body, _: {"text": "{}"} if body["model"] == "in-house" else barred
    (repo.machine.home / ".codex/work.config.toml").write_text(
        f'model_provider = "gateway"\nmodel = "unused"\n[model_providers.gateway]\nname = "gateway"\nbase_url = "{gateway.url}/v1"\n'
        'env_key = "SCRIPTED_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0\n'
    )
    repo.run("on")
    repo.call(["codex", "exec", "--profile", "work", "-m", "in-house", "-"], "Add the tax", NO_WORKER)
    repo.run("flush")
    assert [json.loads(text)["model"] for text in gateway.summaries] == ["gpt-6-luna", "in-house"]
    assert not clients.openai.summaries and "gpt-6-luna was refused" in repo.out("status")
