"""`demo`: sample sessions through the real hook, queue and worker, in a home and a repository of its own."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from handover import agents, templates
from handover.agents.hook_command import HookCommand
from handover.errors import HandoverError
from handover.host import system
from handover.host.json_decoder import decode_json
from handover.install import launcher
from handover.text import iso

_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "LANG", "LC_ALL", "TZ")
_WEEK = 7 * 86400
_FILES = ("auth/refresh.py", "tests/test_refresh.py", "migrations/0008_token_family.py")


class _Step(Struct, frozen=True):
    """A line of `demo-story.jsonl`: what an agent writes and the hook that it then fires, or a command."""

    branch: str
    command: tuple[str, ...] = ()
    agent: str = ""
    session: str = ""
    event: str = ""
    minutes_ago: float = 0
    # The records, or the name of a packaged file that has them.
    records: tuple[object, ...] = ()
    sample: str = ""


_CUT = _Step("feat/refresh-tokens", (), "claude", "demo", "StopFailure", sample="demo-session.jsonl")


def demo(say: Callable[[str], None]) -> str:
    """Return the note that the sample session leaves."""
    with _scratch() as scratch:
        say("1. `handover on --no-model`, in a scratch repository with a scratch home")
        scratch.handover("on", "--claude", "--no-model")
        say("2. A sample session ends at a usage limit, and its hook queues a job")
        scratch.play(_CUT)
        say("3. The worker reads the job and writes HANDOVER.md\n")
        return scratch.note()


def page(say: Callable[[str], None]) -> str:
    """Return the page of a few days' work, which ends with that session's handover to Codex."""
    with _scratch(HANDOVER_NO_WORKER="1") as scratch:
        say("1. `handover on --no-model`, in a scratch repository with a scratch home")
        scratch.handover("on", "--claude", "--codex", "--no-model")
        say("2. Sample sessions fire their hooks. Claude Code hits a usage limit, and Codex takes over")
        for line in _packaged("demo-story.jsonl").splitlines():
            scratch.play(_Step(**decode_json(line)))
        say("3. `handover view` writes the page")
        scratch.handover("flush")
        return scratch.handover("view", "--out", "-")


@contextlib.contextmanager
def _scratch(**variables: str) -> Iterator["_Scratch"]:
    git = system.find_program("git")
    if git is None:
        raise HandoverError("The demo needs git. Install it and run this again.")
    with tempfile.TemporaryDirectory(prefix="handover-demo-", ignore_cleanup_errors=True) as folder:
        scratch = _Scratch(Path(folder).resolve(), git, variables)
        scratch.make_repository()
        yield scratch


class _Scratch(Struct, frozen=True):
    home: Path
    git: str
    variables: dict[str, str]

    @property
    def root(self) -> Path:
        return self.home / "shop"

    def _environment(self) -> dict[str, str]:
        env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(self.home))
        env |= {f"HANDOVER_{name}_DIR": str(self.home / name.lower()) for name in ("DATA", "STATE", "CONFIG")}
        env |= {f"HANDOVER_{name.upper()}_BIN": str(self.home / "no-client") for name in agents.NAMES}
        return env | self.variables

    def call(self, argv: list[str], stdin: str = "") -> str:
        done = subprocess.run(
            argv, input=stdin.encode(), cwd=self.root, env=self._environment(), capture_output=True
        )
        if done.returncode:
            raise HandoverError(f"The demo failed: {done.stderr.decode('utf-8', 'replace').strip()}")
        return done.stdout.decode("utf-8", "replace")

    def handover(self, *arguments: str) -> str:
        return self.call([*system.PYTHON, "-m", "handover", *arguments])

    def make_repository(self) -> None:
        for name in _FILES:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).touch()
            # A newer file would pass for the work of every sample turn that ran a command.
            os.utime(self.root / name, (time.time() - _WEEK,) * 2)
        self.call([self.git, "init", "-q"])
        self._switch_to(_CUT.branch)

    def _switch_to(self, branch: str) -> None:
        self.call([self.git, "symbolic-ref", "HEAD", f"refs/heads/{branch}"])

    def play(self, step: _Step) -> None:
        self._switch_to(step.branch)
        if step.command:
            self.handover(*step.command)
            return
        transcript = self.home / f"{step.session}.jsonl"
        with open(transcript, "a", encoding="utf-8") as file:
            file.write(_records(step, self.root))
        payload = {
            "hook_event_name": step.event,
            "session_id": step.session,
            "transcript_path": str(transcript),
            "cwd": str(self.root),
            "source": "startup",
        }
        command = HookCommand(step.agent, tuple(launcher.argv(step.agent, self.home / "data")))
        self.call(agents.get(step.agent).installer.trial(command), json.dumps(payload))

    def note(self) -> str:
        deadline, path = time.monotonic() + 20, self.root / "HANDOVER.md"
        while not path.exists():
            if time.monotonic() > deadline:
                raise HandoverError("The demo's worker wrote no note within 20 s.")
            time.sleep(0.02)
        self.handover("flush")  # Returns once the worker has gone.
        return path.read_text("utf-8")


def _packaged(name: str) -> str:
    return Path(templates.FOLDER, name).read_text("utf-8")


def _records(step: _Step, root: Path) -> str:
    if step.sample:
        text = _packaged(step.sample)
    else:
        text = "".join(f"{json.dumps(record)}\n" for record in step.records)
    text = text.replace("@ROOT@", json.dumps(root.as_posix())[1:-1])
    text = text.replace("@NOW@", iso(time.time() - 60 * step.minutes_ago))
    return text.replace('"@RESETS@"', str(int(time.time()) + 2 * 3600))
