"""What differs on Windows. These need no POSIX tool, so they also run under Wine."""

import json
import sys
from datetime import UTC, datetime

import pytest

from handover.agents.limits import reset_time
from handover.extract.paths import Paths
from handover.host import system

ROOT = r"C:\Users\A B\shop"


@pytest.mark.parametrize(
    ("path", "cwd"),
    [
        (rf"{ROOT}\src\a.py", ""),
        (r"c:\users\a b\shop\src\a.py", ""),
        (rf"\\?\{ROOT}\src\a.py", ""),
        ("file:///C:/Users/A%20B/shop/src/a.py", ""),
        (r"src\a.py", ""),
        ("a.py", "/C:/Users/A B/shop/src"),
    ],
)
def test_a_windows_path_is_shown_relative_and_with_slashes(path, cwd):
    assert Paths(ROOT).relative(path, cwd) == "src/a.py"


def test_a_windows_path_in_a_reply_is_shortened():
    assert Paths(ROOT).shortened(rf"See `{ROOT}\src\a.py`.") == "See `src/a.py`."


def test_a_reset_time_with_a_zone_name_is_understood():
    noon = datetime(2026, 1, 5, 12, tzinfo=UTC).timestamp()
    assert reset_time("You've hit your limit · resets 11pm (Asia/Tokyo)", noon) == noon + 2 * 3600


def test_a_program_in_the_repository_is_not_taken_for_the_one_on_path(machine, monkeypatch):
    for name in ("codex", "codex.cmd", "codex.exe"):
        (machine.home / name).touch(0o755)
    monkeypatch.setenv("PATH", str(machine.bin))
    assert system.find_program("codex") is None


def test_a_turn_goes_from_the_hook_through_flush_to_the_next_brief(machine):
    machine.script_model({"answer": {"add": [{"kind": "decision", "text": "Round half up", "turn": "LAST"}]}})
    project = machine.project("A B 道具", git=False)
    project.run("on", "--claude")
    entry = json.loads(machine.hook_file("claude").read_bytes())["hooks"]["Stop"][0]["hooks"][0]
    assert "handover_launcher" in json.dumps(entry)
    hook = [sys.executable, "-m", "handover", "hook", "--agent", "claude"]
    session = project.claude().turn(
        "Add the tax. Never use tabs.", "We round half up.", ["src/a.py"], todos=["Test"]
    )
    project.call(hook, project.payload(session))
    project.run("flush")
    brief = project.call(hook, project.payload(project.claude(), "SessionStart", source="startup")).stdout
    assert all(words in brief for words in ("Never use tabs", "`src/a.py`", "Round half up"))
    assert project.json("status")["queue"]["pending"] == 0
    project.run("uninstall", "--purge")
    assert not project.note_file.exists()
