import json
import re

import pytest

from handover import config
from handover.commands import other_tools
from handover.commands.migrate import pbhandover
from handover.project import Project
from handover.text import digest
from support.scenes import scene


def hook(command):
    return [{"hooks": [{"type": "command", "command": command}]}]


@scene
def four_tools(repo, machine):
    """Returns the files of their data."""
    pending = repo.claude().turn("A pending request")
    stranger = machine.home / "other.jsonl"
    stranger.write_bytes(repo.claude().turn("Another project's secret").path.read_bytes())
    config = {
        "enabled": True,
        "workerTimeoutMs": 30000,
        "redactSecrets": False,
        "agents": {"claude": {"enabled": True, "model": "sonnet"}},
    }
    data = {
        ".pbhandover/config.json": json.dumps(config),
        ".pbhandover/template.md": "最終更新: -\n\n## 2. 現在やっている作業、タスク\n-\n\n## 8. 次にやること\n-\n",
        ".pbhandover/prompt.md": "簡潔に。",
        ".pbhandover/queue/1.json": json.dumps({"agent": "claude", "transcriptPath": str(pending.path)}),
        ".pbhandover/queue/2.json": json.dumps({"agent": "claude", "transcriptPath": str(stranger)}),
        ".claude/handoffs/l2.md": "# Handoff\n## Failed Approaches\n- Polling was too slow\n",
        "docs/handoff/HANDOFF.md": "## Next steps\n- [ ] From cc-handoff\n",
    }
    for name, text in {**data, "HANDOVER.md": "## 8. 次にやること\n- 証明書を更新する\n"}.items():
        repo.write(name, text)
    repo.write(
        ".claude/settings.local.json",
        json.dumps({"hooks": {"Stop": hook("node /x/pbhandover.js enqueue") + hook("mine")}}),
    )
    hooks = {
        "PreCompact": hook("python3 ~/.cache/session-handover/hooks/precompact.py"),
        "PostToolUse": hook("node /y/auto-handoff.mjs"),
    }
    machine.hook_file("claude").write_text(
        json.dumps({"hooks": hooks, "enabledPlugins": {"handoff@cc-handoff": True}})
    )
    return data


@scene
def migrated(repo, four_tools):
    repo.run("migrate", env={"HANDOVER_NO_WORKER": "1"})


def test_a_dry_run_changes_nothing(repo, machine, four_tools):
    def everything():
        return {path: path.read_bytes() for path in machine.home.rglob("*") if path.is_file()}

    before = everything()
    assert "Remove the hooks of baton" in repo.out("migrate", "--dry-run") and everything() == before


def test_migrate_deletes_no_data(repo, four_tools, migrated):
    assert {name: (repo.root / name).read_text() for name in four_tools} == four_tools


def test_migrate_takes_in_each_tools_notes(repo, migrated):
    wanted = ("最終更新: 20", "証明書を更新する", "From cc-handoff", "Polling was too slow")
    assert [words for words in wanted if words not in repo.note] == []


def test_migrate_takes_the_queued_turns_of_this_project_alone(repo, migrated):
    assert "A pending request" in repo.note and "secret" not in repo.note
    assert repo.job_states() == ["pending"]


def test_migrate_takes_the_settings_except_that_redaction_stays_on(repo, migrated):
    settings = repo.json("config")["settings"]
    keys = ("claude.model", "summarizer.timeout", "redact", "share.per_branch")
    assert [settings[key]["value"] for key in keys] == ["sonnet", 30, True, True]


def test_migrate_removes_only_the_other_tools_hooks(repo, machine, migrated):
    left = machine.hook_file("claude").read_text() + (repo.root / ".claude/settings.local.json").read_text()
    assert '"mine"' in left
    assert [
        name for name in ("pbhandover", "session-handover", "auto-handoff", '": true') if name in left
    ] == []


def test_a_second_migrate_finds_nothing(repo, migrated):
    assert "nothing to take over" in repo.out("migrate")


def test_on_and_doctor_mention_another_tool(repo):
    repo.write(".codex/hooks.json", json.dumps({"hooks": {"Stop": hook("pbcodex-handover enqueue")}}))
    assert "handover migrate" in repo.out("on", "--claude") and "pbhandover is active too" in repo.out(
        "doctor", exit=1
    )


def test_a_summary_and_an_issue_from_cc_handoff_stay_what_they_are(repo):
    front = "---\nbranch: main\nstatus: active\nupdated: 2026-12-20\nissue: 42\n---\n"
    repo.commit("docs/handoff/main.md", front + "## Restore in 30s\nThe form has moved.\n\n- It renders\n")
    repo.write(".claude/settings.json", "{}")
    repo.run("config", "set", "note.template", "classic")
    repo.run("migrate")
    assert dict(repo.sql("select text, kind from item where kind != 'goal'")) == {
        "The form has moved.": "note",
        "It renders": "note",
        "42": "issue",
    }
    assert "#42" in repo.note and "#42" not in "".join(
        re.findall(r"(?ims)^## [^\n]*(?:done|success).*?(?=^## |\Z)", repo.note)
    )
    assert "enforce" in (repo.state / "journal.jsonl").read_text()


def test_lines_deleted_from_the_legacy_note_do_not_come_back_in_a_worktree_or_a_clone(repo):
    repo.commit("docs/handoff/HANDOFF.md", "## Next steps\n- [ ] Drop the cache\n- [ ] Write the docs\n")
    repo.write(".claude/settings.json", "{}")
    repo.run("migrate")
    repo.write("HANDOVER.md", re.sub(r".*Drop the cache.*\n", "", repo.note))
    repo.run("save")
    repo.git("worktree", "add", "-qb", "other", "../tree")
    assert "Drop the cache" not in repo.at("../tree").out("show")
    repo.commit("x")
    repo.git("clone", "-q", ".", "../clone")
    note = repo.at("../clone").on().out("show")
    assert "Write the docs" in note and "Drop the cache" not in note


@pytest.mark.parametrize(
    ("text", "is_copied"),
    [("Update the file.\r\n\r\nBe  brief.\r\n", False), ("Update the file. Be kind.", True)],
)
def test_only_a_prompt_that_the_user_changed_is_kept(repo, monkeypatch, text, is_copied):
    stock = digest("Update", "the", "file.", "Be", "brief.")
    monkeypatch.setitem(config.load("rivals")["pbhandover"], "stock_prompts", [stock])
    repo.write(".pbhandover/prompt.md", text)
    steps = pbhandover.project_settings(Project.at(repo.root))
    assert any("prompt.md" in step.says for step in steps) is is_copied


@pytest.mark.parametrize(
    "name",
    [".claude/commands/handoff.md", ".claude/skills/handoff/SKILL.md", "shop/.claude/commands/handoff.md"],
)
def test_batons_command_gives_way_to_ours_and_is_kept(repo, machine, name):
    (theirs := machine.home / name).parent.mkdir(parents=True)
    theirs.write_text(text := "Save the summary under .claude/handoffs/ and copy it.")
    (earlier := theirs.with_suffix(".md.baton")).write_text("An earlier copy")
    repo.run("migrate")
    assert theirs.with_suffix(".md.baton.2").read_text() == text and earlier.read_text() == "An earlier copy"
    assert "Installed by handover" in (machine.home / ".claude/commands/handoff.md").read_text()
    assert list(other_tools.slash_commands(Project.at(repo.root))) == []
