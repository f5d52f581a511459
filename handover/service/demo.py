"""A sample session through the real hook, queue and consumer, in a home and a repository of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from handover import templates
from handover.errors import HandoverError
from handover.host import system
from handover.install.hookfile import HookFile
from handover.text import iso

_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "LANG", "LC_ALL")
_FILES = ("auth/refresh.py", "tests/test_refresh.py", "migrations/0008_token_family.py")


def run(say: Callable[[str], None]) -> str:
    """Return the note that the sample session leaves."""
    if shutil.which("git") is None:
        raise HandoverError("The demo needs git. Install it and run this again.")
    with tempfile.TemporaryDirectory(prefix="handover-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        root = home / "shop"
        env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home))
        env |= {f"HANDOVER_{name}_DIR": str(home / name.lower()) for name in ("DATA", "STATE", "CONFIG")}

        def call(command: list[str] | str, stdin: str = "") -> None:
            shell = isinstance(command, str)
            done = subprocess.run(
                command, shell=shell, input=stdin.encode(), cwd=root, env=env, capture_output=True
            )
            if done.returncode:
                raise HandoverError(f"The demo failed: {done.stderr.decode('utf-8', 'replace').strip()}")

        for name in _FILES:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
        call(["git", "init", "-q"])
        call(["git", "checkout", "-qb", "feat/refresh-tokens"])
        say("1. `handover on --no-model`, in a scratch repository with a scratch home")
        call([sys.executable, "-m", "handover", "on", "--claude", "--no-model"])
        say("2. A sample session ends at a usage limit, and its hook queues a job")
        transcript = home / "session.jsonl"
        transcript.write_text(_sample(root), "utf-8")
        hook = next(
            handler
            for (event, _, _), handler in HookFile(home / ".claude/settings.json").handlers()
            if event == "StopFailure"
        )
        payload = {
            "hook_event_name": "StopFailure",
            "session_id": "demo",
            "transcript_path": str(transcript),
            "cwd": str(root),
        }
        call([hook["command"], *hook["args"]] if "args" in hook else hook["command"], json.dumps(payload))
        say("3. The consumer reads the job and writes HANDOVER.md\n")
        deadline = time.monotonic() + 20
        while not (root / "HANDOVER.md").exists():
            if time.monotonic() > deadline:
                raise HandoverError("The demo's consumer wrote no note within 20 s.")
            time.sleep(0.02)
        call([*system.PYTHON, "-m", "handover", "flush"])  # Returns once the consumer has gone.
        return (root / "HANDOVER.md").read_text("utf-8")


def _sample(root: Path) -> str:
    text = Path(templates.FOLDER, "demo-session.jsonl").read_text("utf-8")
    text = text.replace("@ROOT@", json.dumps(root.as_posix())[1:-1]).replace("@NOW@", iso(time.time()))
    return text.replace('"@RESETS@"', str(int(time.time()) + 2 * 3600))
