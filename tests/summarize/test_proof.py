"""A call needs proof of the account. The clients are stand-ins that run the installed hook and log their calls."""

import json
import os
import sys
import time

import pytest

from handover.host import accounts
from support import transcripts
from support.scenes import scene

_ANSWERS = {
    "claude": '{"result": "{}"}',
    "codex": '{"type": "item.completed", "item": {"type": "agent_message", "text": "{}"}}\n{"type": "turn.completed"}',
}
_RUN_HOOK = "import os, subprocess; subprocess.run(os.environ.pop('HOOK'), shell=True)"
CONFIG = 'model = "a"\nmodel_provider = "gw"\n\n[model_providers.gw]\nbase_url = "https://a.test"\nenv_key = "GW_KEY"\n'


@scene
def desk(repo, machine):
    repo.on("--model")
    for agent, answer in _ANSWERS.items():
        log = f'case "$1" in -p|exec) echo "$@" >> {machine.folder}/calls;; esac'
        (machine.bin / agent).write_text(f"#!/bin/sh\n{log}\necho '{answer}'\n")
        (machine.bin / agent).chmod(0o755)
    machine.env |= {"HANDOVER_NO_WORKER": "1", "GW_KEY": "dummy"}
    repo.write("../.claude.json", json.dumps({"oauthAccount": transcripts.OWNER}))
    repo.write("../.codex/config.toml", CONFIG)
    return repo


def work(project, session, *arguments, **env):
    """One turn, in a client with this command line."""
    project.write("../client.py", _RUN_HOOK)
    payload = project.payload(session.turn("Add the tax"))
    command = [sys.executable, "-S", str(project.machine.home / "client.py"), *arguments]
    project.call(command, payload, {"HOOK": project.machine.hook_command(session.agent), **env})
    return session


def outcome(project):
    """The arguments of the call, or why there was none."""
    project.run("flush")
    assert set(project.job_states()) == {"done"}
    calls, reason = project.machine.folder / "calls", project.json("status")["no_call"]
    assert calls.exists() is not bool(reason)
    return reason or "called " + calls.read_text()


def change_settings(project, **fields):
    path = project.machine.hook_file("claude")
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


def test_an_unchanged_login_gets_its_call_whatever_else_the_files_gain(desk):
    work(desk, desk.claude().owned(), "--settings", '{"model": "opus"}')
    change_settings(desk, theme="dark")
    desk.write("../.claude.json", json.dumps({"tips": 3, "oauthAccount": transcripts.OWNER}, indent=2))
    assert outcome(desk).startswith("called")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace('"a"', '"b"') + '\n[projects."/a/login"]\ntrust_level = "trusted"\n',
        lambda text: "\ufeff# Mine\r\n" + text.replace("\n", "\r\n").strip(),
    ],
)
def test_an_unchanged_provider_gets_its_call_whatever_else_the_configuration_gains(desk, edit):
    work(desk, desk.codex(model_provider="gw"), "-c", "model_reasoning_effort=high")
    desk.write("../.codex/config.toml", edit(CONFIG))
    assert outcome(desk).startswith("called")


def test_a_transcript_that_names_no_login_gets_no_call(desk):
    work(desk, desk.claude())
    assert "does not name the stored login" in outcome(desk)


def test_the_same_person_in_another_organization_gets_no_call(desk):
    work(desk, desk.claude().owned())
    desk.write(
        "../.claude.json", json.dumps({"oauthAccount": {**transcripts.OWNER, "organizationUuid": "b"}})
    )
    assert "no longer the one" in outcome(desk)


@pytest.mark.parametrize(
    "later",
    [
        {"apiKeyHelper": "./other"},
        {"env": {"ANTHROPIC_BASE_URL": "https://b.test"}},
        {"env": {"ANTHROPIC_API_KEY": "dummy"}},
        {"env": {"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}},
        {"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}},
    ],
)
def test_a_server_or_key_that_claudes_settings_gained_since_gets_no_call(desk, later):
    work(desk, desk.claude().owned())
    change_settings(desk, **later)
    assert "settings" in outcome(desk)


def test_a_key_that_was_replaced_in_the_settings_gets_no_call(desk):
    work(desk, desk.claude(), ANTHROPIC_API_KEY="dummy-first")
    change_settings(desk, env={"ANTHROPIC_API_KEY": "dummy-second"})
    assert "ANTHROPIC_API_KEY" in outcome(desk)


def test_the_users_own_key_helper_gets_its_call(desk):
    change_settings(desk, apiKeyHelper='cat "my key"')
    work(desk, desk.claude())
    assert outcome(desk).startswith("called")


@pytest.mark.parametrize(
    "arguments", [["--settings", "helper.json"], ["--settings=gone.json"], ["--setting-sources", "project"]]
)
def test_claude_settings_that_a_call_would_not_have_get_none(desk, arguments):
    desk.write("helper.json", '{"apiKeyHelper": "./key"}')
    work(desk, desk.claude().owned(), *arguments)
    assert "started with `--setting" in outcome(desk)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "model_providers.gw.experimental_bearer_token=dummy-secret"],
        ["--config=openai_base_url=https://dummy-secret.test"],
        ['-cmodel_providers={gw={base_url="https://dummy-secret.test"}}'],
        ["exec", "--ignore-user-config"],
    ],
)
def test_codex_options_that_choose_a_server_get_no_call_and_are_not_stored(desk, arguments):
    work(desk, desk.codex(model_provider="gw"), *arguments)
    assert "started with" in outcome(desk) and b"dummy-secret" not in desk.stored_bytes()


def test_a_local_model_is_summarized_locally(desk):
    work(desk, desk.codex(model_provider="ollama"), "--oss")
    assert "model_provider=ollama" in outcome(desk)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("../.codex/config.toml", CONFIG.replace("a.test", "b.test")),
        ("../.codex/work.config.toml", 'model_providers.gw.base_url = "https://b.test"'),
        ("../.codex/.env", "GW_KEY=other"),
    ],
)
def test_a_codex_configuration_that_changed_since_gets_no_call(desk, name, text):
    work(desk, desk.codex(model_provider="gw"), "-p", "work")
    desk.write(name, text)
    assert "have changed since" in outcome(desk)


def test_a_running_codex_is_not_taken_to_follow_its_changed_configuration(desk):
    session = work(desk, desk.codex(model_provider="gw"))
    desk.write("../.codex/config.toml", CONFIG.replace("a.test", "b.test"))
    work(desk, session)
    assert "have changed since" in outcome(desk)


def test_a_change_before_the_first_prompt_gets_no_call(desk):
    work(desk, desk.codex(model_provider="gw", timestamp="2020-01-01T00:00:00Z"))
    assert "its first prompt" in outcome(desk)


def test_an_earlier_session_shows_that_a_change_before_the_first_prompt_was_harmless(desk):
    work(desk, desk.codex(model_provider="gw"))
    soon = time.time() + 10
    os.utime(desk.machine.home / ".codex/config.toml", (soon + 10, soon + 10))
    work(
        desk,
        desk.codex(model_provider="gw", timestamp=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(soon))),
    )
    assert outcome(desk).count("--ephemeral") == 2


@pytest.mark.parametrize(("later", "start"), [("dummy-first", "called"), ("dummy-second", "codex: no call")])
def test_only_the_key_that_codex_had_stored_gets_the_call(desk, later, start):
    desk.write("../.codex/auth.json", '{"OPENAI_API_KEY": "dummy-first"}')
    work(desk, desk.codex(model_provider="openai"))
    desk.write("../.codex/auth.json", json.dumps({"OPENAI_API_KEY": later}))
    assert outcome(desk).startswith(start) and b"dummy-first" not in desk.stored_bytes()


def test_a_session_that_was_resumed_with_another_server_gets_no_call(desk):
    session = work(desk, desk.claude().owned(), ANTHROPIC_BASE_URL="https://a.test")
    work(desk, session)
    assert "ANTHROPIC_BASE_URL changed" in outcome(desk)


def test_a_program_that_drives_codexs_server_gets_no_call(desk):
    work(desk, desk.codex(model_provider="gw", originator="my-bot"), "app-server")
    assert "its own server" in outcome(desk)


def test_a_session_that_no_hook_reported_gets_no_call(desk):
    desk.claude().owned().turn("Add the tax")
    desk.run("on", "--claude", "--latest")
    assert "no hook saw" in outcome(desk)


def test_a_job_that_the_last_release_queued_gets_no_call(desk):
    work(desk, desk.claude().owned())
    desk.sql("update account set marks = ?", f"HOME\t={desk.machine.home}\n")
    assert "no hook saw" in outcome(desk)


def test_a_key_that_never_comes_leaves_no_failed_job(desk):
    work(desk, desk.claude(), ANTHROPIC_API_KEY="dummy")
    desk.run("flush", exit=1)
    desk.sql("update job set created = created - 90000")
    assert "not in this environment" in outcome(desk)


def test_a_summarizer_that_the_user_named_needs_no_proof(desk):
    desk.machine.configure('[summarizer]\nagent = "claude"')
    work(desk, desk.claude(), "--settings", '{"apiKeyHelper": "./key"}')
    assert outcome(desk).startswith("called")


def test_psutil_shows_the_same_as_proc(desk, monkeypatch):
    waiting = [sys.executable, "-S", "-c", "print(flush=True); input()", "--settings", "gone.json"]
    with desk.start(waiting, {"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}) as process:
        process.stdout.readline()
        monkeypatch.setenv("CLAUDE_PID", str(process.pid))
        seen = accounts.of_client("claude", "s")
        monkeypatch.setattr(accounts, "HAS_PROC", False)
        assert seen == accounts.of_client("claude", "s") and {"override", "CLAUDE_CODE_OAUTH_TOKEN"} < set(
            seen
        )
