import json


def hook(command):
    return [{"hooks": [{"type": "command", "command": command}]}]


def test_migrate_takes_over_from_all_four_and_deletes_no_data(repo, machine):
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

    def everything():
        return {path: path.read_bytes() for path in machine.home.rglob("*") if path.is_file()}

    before = everything()
    assert "Remove the hooks of baton" in repo.out("migrate", "--dry-run") and everything() == before
    repo.run("migrate", env={"HANDOVER_NO_WORKER": "1"})

    assert all((repo.root / name).read_text() == text for name, text in data.items())
    assert all(
        words in repo.note
        for words in (
            "最終更新: 20",
            "証明書を更新する",
            "A pending request",
            "From cc-handoff",
            "Polling was too slow",
        )
    )
    assert b"secret" not in repo.note.encode() and repo.job_states() == ["pending"]
    settings = {key: entry["value"] for key, entry in repo.json("config")["settings"].items()}
    assert [
        settings[key] for key in ("claude.model", "summarizer.timeout", "redact", "share.per_branch")
    ] == ["sonnet", 30, True, True]
    left = machine.hook_file("claude").read_text() + (repo.root / ".claude/settings.local.json").read_text()
    assert '"mine"' in left and not any(
        name in left for name in ("pbhandover", "session-handover", "auto-handoff", '": true')
    )
    assert "nothing to take over" in repo.out("migrate")


def test_on_and_doctor_mention_another_tool(repo):
    repo.write(".codex/hooks.json", json.dumps({"hooks": {"Stop": hook("pbcodex-handover enqueue")}}))
    assert "handover migrate" in repo.out("on", "--claude") and "pbhandover is active too" in repo.out(
        "doctor", exit=1
    )
