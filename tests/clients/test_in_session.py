"""Compaction, typed commands, trust and the plugin, with the real clients."""

import json
import tomllib

import pytest

from support import CHECKOUT
from support.machine import section, wait_for

pytestmark = [pytest.mark.clients, pytest.mark.stories]
RULE = "Never touch legacy/"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_compaction_that_drops_everything_loses_nothing(repo, clients, agent):
    repo.write("CLAUDE.md", "Run the tests.\n")
    repo.write("check.sh", "echo 'FAILED: expected 1199'; exit 1\n")
    repo.run("on", "--no-model")
    api = clients.api(agent)
    steps = [
        clients.shell(agent, "sh check.sh"),
        {**clients.shell(agent, "true"), "tokens": 900_000},
        {"text": "Going on."},
    ]

    clients.ask(agent, f"Add the tax. {RULE}. Keep the old flag working.", *steps)

    assert len(api.compactions) == 1
    brief = api.turns[-1].partition("<handover-note>")[2]
    assert all(
        fact in brief
        for fact in (RULE, "Keep the old flag working", "Add the tax", "sh check.sh", "had not finished")
    )
    assert (f"The user's rule: {RULE}" in api.compactions[0]) == (agent == "claude")
    audit = wait_for(lambda: repo.json("status")["compaction"])
    verdicts = {item["kind"]: item["verdict"] for item in audit["items"]}
    assert (
        verdicts["rule"] == {"claude": "dropped", "codex": "kept"}[agent] and verdicts["failure"] == "dropped"
    )
    snapshots = [json.loads(path.read_text()) for path in repo.state.glob("snapshots/*/*.json")]
    (snapshot,) = [snapshot for snapshot in snapshots if snapshot["cause"] == "compaction"]
    assert (
        snapshot["instructions"][0]["content"] == "Run the tests.\n"
        and "check.sh" in snapshot["git"]["changed"]
    )


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_typed_commands_run_with_no_model_call(repo, clients, agent):
    repo.run("setup")
    terminal = clients.interface(agent)
    for command, shown in (
        ("on --no-model", "Switched on for"),
        ("pin Never run $(touch pwned)", "Pinned on"),
        ("status ", "Worker"),
    ):
        terminal.type(f"@handover {command}")
        terminal.wait(shown)
        terminal.keys("C-u")  # Claude Code leaves a blocked prompt in the input box.
    if agent == "claude":
        terminal.type("/handover board ")
        terminal.wait("No branch has a note")
        terminal.keys("C-u")
    assert clients.api(agent).turns == []
    assert "$(touch pwned)" in repo.note and not (repo.root / "pwned").exists()

    terminal.type("handover off to Codex please, summarize first")
    terminal.wait("Nothing to add.")
    assert repo.json("status")["enabled"]


def test_handoff_has_the_agent_write_down_its_reasons(repo, clients):
    repo.run("on", "--no-model")
    repo.run("pin", RULE)
    reason = "- Cents, because floats drift."
    edit = {
        "file_path": str(repo.note_file),
        "old_string": "## Rules",
        "new_string": f"## Decisions\n\n{reason}\n\n## Rules",
    }
    clients.anthropic.steps = [
        {"tool": "Read", "input": {"file_path": str(repo.note_file)}},
        {"tool": "Edit", "input": edit},
        {"text": "Written down."},
    ]
    terminal = clients.interface("claude")
    terminal.type("/handoff money")
    terminal.wait("Written down.")

    assert "Topic, if the user gave one: money" in clients.anthropic.turns[0]
    assert f"The handover note is the file {repo.note_file}" in clients.anthropic.turns[0]
    assert repo.json("why", "floats drift")["origin"] == "model"
    assert reason in section(repo.note, "Decisions")


def test_codex_trusts_ours_alone_and_keeps_the_users_own_trust(repo, clients):
    def own_hook(name):
        return {"hooks": [{"type": "command", "command": f"touch {repo.root}/{name}"}]}

    path = repo.machine.hook_file("codex")
    path.write_text(json.dumps({"hooks": {"Stop": [own_hook("never-trusted")]}}))
    repo.run("on", "--no-model")
    hooks = json.loads(path.read_text())
    hooks["hooks"]["Stop"].append(own_hook("trusted"))
    path.write_text(json.dumps(hooks))
    from handover.agents.codex import trust

    with pytest.MonkeyPatch.context() as patch:
        for name, value in repo.machine.env.items():
            patch.setenv(name, value)
        assert (
            trust.grant(
                str(repo.machine.bin / "codex"), repo.root, lambda command: command.endswith("/trusted")
            )
            == 1
        )
    tail = '\n# my servers\n[mcp_servers.x]\ncommand = "true"  # a comment\nenabled = false\n'
    clients.codex_config.write_text(before := clients.codex_config.read_text() + tail)
    repo.run("on", "--no-model")
    assert clients.codex_config.read_text() == before

    repo.run("uninstall")

    assert clients.codex_config.read_text().endswith(tail)
    assert list(tomllib.loads(clients.codex_config.read_text())["hooks"]["state"]) == [f"{path}:stop:1:0"]
    clients.ask("codex", "hello")
    assert (repo.root / "trusted").exists() and not (repo.root / "never-trusted").exists()


def test_doctor_mends_lost_trust(repo, clients):
    repo.run("on")
    assert repo.json("doctor")["ok"]
    clients.codex_config.write_text(clients.codex_config.read_text().replace("sha256:", "sha256:0", 1))
    assert "(modified)" in repo.out("doctor", exit=1)
    assert repo.json("doctor", "--fix")["ok"]


def test_doctor_sees_a_missing_login(repo, clients):
    repo.run("on")
    (repo.machine.home / ".claude/.credentials.json").unlink()
    assert "Claude Code is logged out" in repo.out("doctor", exit=1)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_hooks_in_the_project_too_record_and_inject_once(repo, clients, agent):
    repo.run("on", "--no-model", "--track-hooks")
    repo.run("pin", RULE)
    assert clients.ask(agent, "Add the tax").count("<handover-note>") == 1
    assert repo.show().count("> Add the tax") == 1 and repo.sql("select count(*) from turn") == [(1,)]


def test_the_plugin_is_valid_and_works_from_a_local_clone(repo, clients):
    clone = repo.machine.home / "clone"
    repo.call(["sh", "-c", f'mkdir {clone} && cp -RL "$0/.claude-plugin" "$0/plugin" {clone}', str(CHECKOUT)])
    for folder in (clone, clone / "plugin"):
        repo.call(["claude", "plugin", "validate", "--strict", str(folder)])
    repo.call(["claude", "plugin", "marketplace", "add", str(clone)])
    repo.call(["claude", "plugin", "install", "handover@handover"])

    assert clients.ask("claude", "@handover on --claude --no-model") == ""
    settings = json.loads(repo.machine.hook_file("claude").read_text())
    del settings["hooks"]  # From here on the plugin's hooks work alone.
    repo.machine.hook_file("claude").write_text(json.dumps(settings))
    clients.ask("claude", f"Add the tax. {RULE}.")

    repo.wait_for_note(RULE)
    assert RULE in clients.ask("claude", "What now?")
