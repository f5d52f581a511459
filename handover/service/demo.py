"""A sample session through the real hook, queue and consumer, in a home and a repository of its own."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from handover import agents, templates
from handover.agents.installing.values import Command
from handover.errors import HandoverError
from handover.host import system
from handover.install import launcher
from handover.text import iso

_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "LANG", "LC_ALL")
_FILES = ("auth/refresh.py", "tests/test_refresh.py", "migrations/0008_token_family.py")


def run(say: Callable[[str], None]) -> str:
    """Return the note that the sample session leaves."""
    git = system.find_program("git")
    if git is None:
        raise HandoverError("The demo needs git. Install it and run this again.")
    with tempfile.TemporaryDirectory(prefix="handover-demo-", ignore_cleanup_errors=True) as folder:
        scratch = _Scratch(Path(folder).resolve())
        scratch.make_repository(git)
        say("1. `handover on --no-model`, in a scratch repository with a scratch home")
        scratch.call([*system.PYTHON, "-m", "handover", "on", "--claude", "--no-model"])
        say("2. A sample session ends at a usage limit, and its hook queues a job")
        scratch.end_session()
        say("3. The consumer reads the job and writes HANDOVER.md\n")
        return scratch.note()


@dataclass(frozen=True, slots=True)
class _Scratch:
    home: Path

    @property
    def root(self) -> Path:
        return self.home / "shop"

    def _environment(self) -> dict[str, str]:
        env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(self.home))
        env |= {f"HANDOVER_{name}_DIR": str(self.home / name.lower()) for name in ("DATA", "STATE", "CONFIG")}
        return env | {"HANDOVER_CLAUDE_BIN": str(self.home / "no-client")}

    def call(self, argv: list[str], stdin: str = "") -> None:
        done = subprocess.run(
            argv, input=stdin.encode(), cwd=self.root, env=self._environment(), capture_output=True
        )
        if done.returncode:
            raise HandoverError(f"The demo failed: {done.stderr.decode('utf-8', 'replace').strip()}")

    def make_repository(self, git: str) -> None:
        for name in _FILES:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).touch()
        self.call([git, "init", "-q"])
        self.call([git, "checkout", "-qb", "feat/refresh-tokens"])

    def end_session(self) -> None:
        transcript = self.home / "session.jsonl"
        transcript.write_text(_sample(self.root), "utf-8")
        payload = {
            "hook_event_name": "StopFailure",
            "session_id": "demo",
            "transcript_path": str(transcript),
            "cwd": str(self.root),
        }
        command = Command("claude", tuple(launcher.argv("claude", self.home / "data")))
        self.call(agents.get("claude").installer.trial(command), json.dumps(payload))

    def note(self) -> str:
        deadline, path = time.monotonic() + 20, self.root / "HANDOVER.md"
        while not path.exists():
            if time.monotonic() > deadline:
                raise HandoverError("The demo's consumer wrote no note within 20 s.")
            time.sleep(0.02)
        self.call([*system.PYTHON, "-m", "handover", "flush"])  # Returns once the consumer has gone.
        return path.read_text("utf-8")


def _sample(root: Path) -> str:
    text = Path(templates.FOLDER, "demo-session.jsonl").read_text("utf-8")
    text = text.replace("@ROOT@", json.dumps(root.as_posix())[1:-1]).replace("@NOW@", iso(time.time()))
    return text.replace('"@RESETS@"', str(int(time.time()) + 2 * 3600))
