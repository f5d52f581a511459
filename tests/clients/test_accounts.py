"""The ways to another login or server, with the real clients."""

import base64
import json
import time

import pytest

from support import apis, transcripts
from support.machine import wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]
NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
OTHER = {**transcripts.OWNER, "accountUuid": "44444444-aaaa-4aaa-8aaa-444444444444"}


@pytest.fixture
def on(repo, clients):
    repo.machine.env |= NO_WORKER
    repo.run("on")
    return repo


@pytest.fixture
def elsewhere():
    started = []
    yield lambda kind: started.append(kind()) or started[-1]
    for api in started:
        api.close()


def withheld(project, clients):
    """Why no call was made."""
    project.run("flush")
    assert not (clients.anthropic.summaries or clients.openai.summaries)
    assert set(project.job_states()) == {"done"} and "tax" in project.out("show")
    return project.json("status")["no_call"]


def claude_login(project, account):
    state = project.machine.home / ".claude.json"
    state.write_text(json.dumps({**json.loads(state.read_text()), "oauthAccount": account}))


def chatgpt_login(project, account, user="ann"):
    claims = {"chatgpt_account_id": account, "chatgpt_user_id": user, "chatgpt_plan_type": "plus"}
    parts = ({"alg": "none"}, {"exp": 4 * 10**9, "https://api.openai.com/auth": claims}, {})
    token = ".".join(
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts
    )
    tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": account}
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    project.write(
        "../.codex/auth.json", json.dumps({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": now})
    )


def use_the_login(clients):
    """With no server for ChatGPT's own services, each run would wait 20 s for it."""
    text = clients.codex_config.read_text().replace('env_key = "SCRIPTED_KEY"', "requires_openai_auth = true")
    clients.codex_config.write_text(f'chatgpt_base_url = "{clients.openai.url}"\n{text}')


def test_another_claude_login_gets_no_call_and_doctor_knows_the_owner_record(on, clients):
    clients.ask("claude", "Add the tax")
    claude_login(on, OTHER)
    assert "no longer the one" in withheld(on, clients) and "no call was made" in on.out("status")
    assert "format" not in on.out("doctor", exit=None)


def test_a_turn_that_was_resumed_under_another_login_does_not_go_to_the_first(on, clients):
    clients.ask("claude", "Add the tax")
    claude_login(on, OTHER)
    clients.ask("claude", "Add the private tax", flags=["-c"])
    claude_login(on, transcripts.OWNER)
    assert "login changed" in withheld(on, clients)


@pytest.mark.parametrize("resumed", [False, True])
def test_a_token_that_claude_hides_from_its_hooks_is_noticed(on, clients, resumed):
    if resumed:
        clients.ask("claude", "Add the tax")
    on.call(["claude", "-p", *["-c"] * resumed], "Add the tax", {"CLAUDE_CODE_OAUTH_TOKEN": "dummy-hidden"})
    assert "CLAUDE_CODE_OAUTH_TOKEN" in withheld(on, clients) and b"dummy-hidden" not in on.stored_bytes()


def test_a_key_helper_on_the_command_line_gets_no_call(on, clients):
    clients.ask("claude", "Add the tax", flags=["--settings", '{"apiKeyHelper": "echo dummy-helper"}'])
    assert "--settings" in withheld(on, clients) and b"dummy-helper" not in on.stored_bytes()


def test_a_server_from_claudes_command_line_is_the_one_that_is_called(on, clients, elsewhere):
    gateway = elsewhere(apis.Anthropic)
    settings = json.dumps({"env": {"ANTHROPIC_BASE_URL": gateway.url}})
    clients.ask("claude", "Add the tax", flags=["--settings", settings])
    on.run("flush")
    assert len(gateway.summaries) == 1 and not clients.anthropic.summaries


@pytest.mark.parametrize(
    ("account", "user", "calls"), [("work", "ann", 1), ("home", "ann", 0), ("work", "bob", 0)]
)
def test_only_the_sessions_chatgpt_login_gets_the_call(on, clients, account, user, calls):
    use_the_login(clients)
    chatgpt_login(on, "work")
    clients.ask("codex", "Add the tax")
    chatgpt_login(on, account, user)
    on.run("flush")
    assert len(clients.openai.summaries) == calls and bool(on.json("status")["no_call"]) is not bool(calls)


@pytest.mark.parametrize("key", ["model_providers.scripted.base_url", "openai_base_url"])
def test_a_server_from_codexs_command_line_gets_no_call(on, clients, elsewhere, key):
    gateway = elsewhere(apis.OpenAi)
    if key == "openai_base_url":
        text = clients.codex_config.read_text().replace(
            'model_provider = "scripted"', f'{key} = "{clients.openai.url}/v1"'
        )
        clients.codex_config.write_text(text)
        on.write("../.codex/auth.json", '{"OPENAI_API_KEY": "dummy"}')
    clients.ask("codex", "Add the tax", flags=["-c", f'{key}="{gateway.url}/v1"'])
    assert gateway.turns and f"-c {key.partition('.')[0]}" in withheld(on, clients)


def test_a_profile_that_moves_the_default_provider_is_followed(on, clients, elsewhere):
    gateway = elsewhere(apis.OpenAi)
    on.write("../.codex/work.config.toml", f'[model_providers.scripted]\nbase_url = "{gateway.url}/v1"\n')
    clients.ask("codex", "Add the tax", flags=["--profile", "work"])
    on.run("flush")
    assert len(gateway.summaries) == 1 and not clients.openai.summaries


def test_codexs_daemon_gets_its_calls_until_it_holds_an_older_key_than_the_stored_one(on, clients):
    def work(prompt):
        terminal, before = clients.terminal("codex"), len(on.job_states())
        terminal.wait("Ask Codex")
        terminal.type(prompt)
        wait_for(lambda: len(on.job_states()) > before)
        on.run("flush")

    use_the_login(clients)
    on.call(["codex", "login", "--with-api-key"], "dummy-first")
    work("Add the tax")
    on.call(["codex", "login", "--with-api-key"], "dummy-second")
    work("Add the refund")
    assert (
        clients.openai.summary_keys == ["Bearer dummy-first"]
        and "daemon stop" in on.json("status")["no_call"]
    )
