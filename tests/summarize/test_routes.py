"""The way back to a session's account, from a process with another environment."""

import json
import os

import pytest

from handover import agents, config
from handover.agents.account import AccountEvidence, NoRouteError
from handover.agents.headless import classify
from handover.host import accounts


@pytest.fixture
def route(repo, monkeypatch):
    def find(agent, theirs, ours={}, **meta):  # noqa: B006
        with monkeypatch.context() as hook:
            for name, value in theirs.items():
                hook.setenv(name, value)
            marks = accounts.from_text(accounts.as_text(accounts.of_this_process(agent, "s", {})))
        for name, value in ours.items():
            monkeypatch.setenv(name, value)
        path = getattr(repo, agent)(**meta).path
        return agents.get(agent).headless.route(
            AccountEvidence("s", agent, path, str(repo.root), marks, needs_proof=False)
        )

    return find


@pytest.mark.parametrize(
    "name", ["ANTHROPIC_API_KEY", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BASE_URL", "AWS_SECRET_ACCESS_KEY"]
)
def test_a_hook_stores_no_key(shop, name):
    shop.hook(
        shop.claude().turn("Add the tax"),
        env={name: "https://x/0123456789-dummy-value", "HANDOVER_NO_WORKER": "1"},
    )
    assert name.encode() in shop.stored_bytes() and b"dummy-value" not in shop.stored_bytes()


def test_the_hook_notes_every_variable_that_a_route_needs():
    known = config.load("agents")
    names = [
        *known["cloud"]["variables"],
        *(n for a in ("claude", "codex") for n in known[a]["account_variables"]),
    ]
    assert [name for name in names if not accounts.is_noted(name + "TOKEN" * name.endswith("OAUTH_"))] == []


def test_another_sessions_variables_are_not_used(route):
    ours = {"ANTHROPIC_API_KEY": "other", "CLAUDE_CONFIG_DIR": "/other", "CLAUDE_CODE_USE_BEDROCK": "1"}
    found = route("claude", {"ANTHROPIC_BASE_URL": "https://gateway.test/v1"}, ours)
    assert found.env == {
        **dict.fromkeys(ours),
        "ANTHROPIC_BASE_URL": "https://gateway.test/v1",
        "HOME": os.environ["HOME"],
    }


@pytest.mark.parametrize("ours", [{}, {"ANTHROPIC_API_KEY": "other"}])
def test_without_the_sessions_key_there_is_no_route(route, ours):
    with pytest.raises(NoRouteError, match="ANTHROPIC_API_KEY"):
        route("claude", {"ANTHROPIC_API_KEY": "own"}, ours)


def test_a_cloud_key_matters_only_in_that_cloud(route):
    assert "AWS_SESSION_TOKEN" not in route("claude", {"AWS_SESSION_TOKEN": "own"}).env
    with pytest.raises(NoRouteError, match="AWS_SESSION_TOKEN"):
        route("claude", {"AWS_SESSION_TOKEN": "own", "CLAUDE_CODE_USE_BEDROCK": "1"})


@pytest.mark.parametrize(
    "settings", [{"apiKeyHelper": "./key"}, {"env": {"ANTHROPIC_BASE_URL": "https://x.test"}}]
)
def test_a_projects_way_that_cannot_be_followed_is_no_route(route, repo, settings):
    repo.write(".claude/settings.json", json.dumps(settings))
    with pytest.raises(NoRouteError, match="project's"):
        route("claude", {})


def test_a_key_that_the_session_had_emptied_stays_unused(route, repo):
    repo.write("../.claude/settings.json", json.dumps({"env": {"ANTHROPIC_API_KEY": "dummy"}}))
    assert route("claude", {"ANTHROPIC_API_KEY": ""}).overrides == {"ANTHROPIC_API_KEY": ""}


def test_with_no_hook_the_transcripts_place_names_the_account(repo):
    trail = AccountEvidence(
        "s", "claude", repo.root / "work/projects/shop/s.jsonl", str(repo.root), {}, needs_proof=False
    )
    assert agents.get("claude").headless.route(trail).env == {"CLAUDE_CONFIG_DIR": str(repo.root / "work")}


def test_a_codex_provider_must_be_defined(route, repo):
    home = repo.at("../.codex")
    home.write("config.toml", '[model_providers.gw]\nbase_url = "https://a.test"')
    assert route("codex", {}, model_provider="gw").flags == ("-c", "model_provider=gw")
    with pytest.raises(NoRouteError, match="not in your Codex configuration"):
        route("codex", {}, model_provider="gone")


@pytest.mark.parametrize(
    ("message", "is_model"),
    [
        ("403 Project p does not have access to model `small`", True),
        ("401 key not allowed to access model", True),
        ("403 Forbidden", True),
        ("401 invalid x-api-key", False),
    ],
)
def test_a_model_that_is_not_allowed_is_no_lost_login(message, is_model):
    assert classify(message).may_be_the_model is is_model
