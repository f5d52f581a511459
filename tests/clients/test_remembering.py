"""One real client is told to remember, and the other one hears of it."""

import pytest

pytestmark = pytest.mark.clients


def test_what_claude_adds_to_its_file_reaches_codex(repo, clients):
    repo.run("on", "--no-model")
    repo.write("CLAUDE.md", "- Old line\n")
    path, line = str(repo.root / "CLAUDE.md"), "Deploys go through the staging cluster"
    edit = {"file_path": path, "old_string": "- Old line", "new_string": f"- Old line\n- {line}"}
    clients.anthropic.steps = [
        {"tool": "Read", "input": {"file_path": path}},
        {"tool": "Edit", "input": edit},
    ]
    clients.interface("claude").type("Remember that we deploy to staging first")
    assert line not in repo.wait_for_note("`CLAUDE.md`")
    request = clients.say("codex", "Paint the shed")
    assert f"{line} (Claude Code" in request and "Old line" not in request
