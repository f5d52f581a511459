"""Clients of other releases, played by scripts that only tell their version."""

import json

import pytest

from handover import agents
from handover.agents import versions
from handover.agents.claude import headless, settings
from handover.agents.headless import CallError, Output
from handover.project import Project
from handover.summarize.call_model import Summarizer

ANY_RELEASE = {"SessionStart", "Stop", "SessionEnd", "PreCompact", "UserPromptSubmit"}


def release(machine, version):
    (path := machine.bin / "claude").write_text(f"#!/bin/sh\necho '{version} (Claude Code)'\n")
    path.chmod(0o755)
    return str(path)


def events(path):
    return set(json.loads(path.read_text())["hooks"])


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def test_hooks_follow_an_upgrade(repo, machine):
    path = machine.hook_file("claude")
    release(machine, "2.1.90")
    repo.run("on", "--claude", "--no-model")
    assert events(path) >= {*ANY_RELEASE, "StopFailure"} and "Interrupt" not in events(path)

    release(machine, "2.1.337")
    report = repo.json("doctor", "--fix")
    assert report["fixed"] == ["Claude Code 2.1.337 has hooks that are not installed yet: Interrupt."]
    assert "Interrupt" in events(path)


def test_hooks_follow_a_downgrade(repo, machine):
    path = machine.hook_file("claude")
    release(machine, "2.1.337")
    repo.run("on", "--claude", "--no-model")
    release(machine, "2.0.77")
    assert "2.0.77 does not know the hook StopFailure, Interrupt" in repo.out("doctor", exit=1)
    assert repo.json("doctor", "--fix")["ok"] and events(path) == {*ANY_RELEASE, "SubagentStart"}


def test_an_unknown_release_gets_what_any_can_read(repo, machine):
    repo.run("on", "--claude", "--no-model")
    assert events(machine.hook_file("claude")) == ANY_RELEASE


@pytest.mark.parametrize("version", ["2.0.0", "2.1.90", "2.1.358"])
def test_tracked_hooks_are_those_that_the_installed_release_knows(repo, machine, version):
    release(machine, version)
    said = repo.out("on", "--claude", "--track-hooks")
    tracked = events(repo.root / ".claude/settings.json")
    assert ("StopFailure" in tracked, "Interrupt" in tracked) == (version != "2.0.0", version == "2.1.358")
    assert ("Colleagues then need" in said) == (version != "2.0.0")


def test_tracked_hooks_for_an_unknown_release_are_those_that_any_can_read(repo):
    repo.run("on", "--claude", "--track-hooks")
    assert events(repo.root / ".claude/settings.json") == ANY_RELEASE


def test_a_release_that_is_no_longer_known_loses_no_hook(repo, machine):
    release(machine, "2.1.358")
    repo.run("on", "--claude", "--no-model")
    (machine.bin / "claude").unlink()
    repo.run("on", "--claude")
    assert "Interrupt" in events(machine.hook_file("claude"))


def test_on_and_doctor_say_that_hooks_are_disabled(repo, machine):
    release(machine, "2.1.358")
    write(repo.root / ".claude/settings.local.json", {"disableAllHooks": True})
    assert "settings.local.json sets disableAllHooks" in repo.out("on", "--claude", "--no-model")
    assert "settings.local.json sets disableAllHooks" in repo.out("doctor", exit=1)


@pytest.mark.parametrize(
    ("contents", "named"),
    [
        ({".claude/settings.json": {"disableAllHooks": True}}, "disableAllHooks"),
        ({"shop/.claude/settings.json": {"disableAllHooks": True}}, "disableAllHooks"),
        ({"managed/managed-settings.json": {"disableAllHooks": True}}, "disableAllHooks"),
        ({"managed/managed-settings.d/10.json": {"allowManagedHooksOnly": True}}, "allowManagedHooksOnly"),
        ({".claude/remote-settings.json": {"strictPluginOnlyCustomization": ["hooks"]}}, "strictPlugin"),
        ({".claude/settings.json": {"allowManagedHooksOnly": True}}, None),
        (
            {
                ".claude/settings.json": {"disableAllHooks": True},
                "shop/.claude/settings.json": {"disableAllHooks": False},
            },
            None,
        ),
    ],
)
def test_the_strongest_level_decides_whether_hooks_run(machine, monkeypatch, contents, named):
    monkeypatch.setattr(settings, "managed_folder", lambda: machine.home / "managed")
    for name, value in contents.items():
        write(machine.home / name, value)
    found = list(agents.get("claude").installer.obstacles(machine.home / "shop"))
    assert len(found) == bool(named) and all(named in obstacle.detail for obstacle in found)


def test_codex_with_its_hooks_feature_off_is_named(machine):
    (machine.home / ".codex").mkdir()
    (machine.home / ".codex/config.toml").write_text("[features]\nhooks = false\n")
    [obstacle] = agents.get("codex").installer.obstacles(machine.home / "shop")
    assert "features.hooks = false" in obstacle.detail


def test_the_context_warning_follows_autocompact(shop, machine):
    session = shop.claude().turn("Add the tax")
    records = [json.loads(line) for line in session.path.read_text().splitlines()]
    records[-1]["message"] |= {"model": "claude-opus-5-6-20261101", "usage": {"input_tokens": 500}}
    session.path.write_text("".join(json.dumps(record) + "\n" for record in records))
    chosen = {
        "autoCompactWindow": 190_000,
        "modelSettings": {
            "claude-opus-5-6": {"autoCompactWindow": 133_000},
            "other": {"autoCompactWindow": 1},
        },
    }
    write(shop.root / ".claude/settings.local.json", chosen)
    shop.show(session)
    assert '"compacts_at": 100000' in json.dumps(shop.json("status"))
    assert agents.get("claude").hooks.compacts_at(200_000, shop.root, "unlisted") == 157_000


def refusing_strict_mcp(calls):
    def run(argv, stdin="", env=None):
        calls.append(argv)
        if "--strict-mcp-config" in argv:
            return Output(
                1, "", "You cannot use --strict-mcp-config when an enterprise MCP config is present"
            )
        return Output(0, '{"result": "ok"}', "")

    return run


@pytest.mark.parametrize(("version", "guard"), [("2.1.358", "--safe-mode"), ("2.1.90", "mcp__a_b,mcp__c")])
def test_managed_mcp_servers_give_the_summarizer_no_tools(machine, monkeypatch, version, guard):
    monkeypatch.setattr(settings, "managed_folder", lambda: machine.home)
    write(machine.home / "managed-mcp.json", {"mcpServers": {"a.b": {}, "c": {}}})
    answer = headless.ClaudeHeadless().complete(
        refusing_strict_mcp(calls := []), release(machine, version), "", "Summarize"
    )
    assert answer.text == "ok" and guard in calls[-1] and calls[-1][calls[-1].index("--tools") + 1] == ""


def test_a_release_that_cannot_be_called_safely_is_named(machine):
    release(machine, "2.0.30")
    with pytest.raises(CallError, match=r"Claude Code 2\.0\.30 is too old"):
        Summarizer("claude", Project.at(machine.home).settings).complete("Summarize")


def test_versions_compare_as_numbers():
    assert versions.parse("codex-cli 0.99.0") < versions.parse("0.142.5-alpha.1")


def test_text_without_a_number_is_no_version():
    assert versions.parse("dev") is None
