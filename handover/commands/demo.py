"""`demo`: sample sessions through the real hook, queue and worker, in a home and a repository of its own."""

import contextlib
import json
import os
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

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


_BRANCH = "feat/refresh-tokens"


def demo(say: Callable[[str], None]) -> str:
    """Return the story of a round trip: what each agent was told, and the note that is left."""
    say("Sample sessions run through the real hooks, in a scratch repository with a scratch home.")
    cut, codex_starts, codex_answers = (step for step in _story() if step.branch == _BRANCH)
    with _scratch() as scratch:
        scratch.handover("on", "--claude", "--codex", "--no-model")
        scratch.play(replace(cut, event="SessionStart", sample=""))
        scratch.play(cut)
        scratch.handover("flush")
        brief = scratch.play(codex_starts)
        scratch.play(codex_answers)
        news = scratch.play(replace(cut, event="UserPromptSubmit", sample=""))
        scratch.handover("flush")  # Returns once the worker has gone.
        parts = {
            "1. Claude Code meets its usage limit. Codex starts, and is told:": brief,
            "2. Codex finishes. With your next prompt, Claude Code is told:": news,
            "3. HANDOVER.md now reads:": (scratch.root / "HANDOVER.md").read_text("utf-8"),
        }
    return "\n\n".join(
        f"{heading}\n\n{textwrap.indent(text.strip(), '    ')}" for heading, text in parts.items()
    )


def _story() -> list[_Step]:
    return [_Step(**decode_json(line)) for line in _packaged("demo-story.jsonl").splitlines()]


def page(say: Callable[[str], None]) -> str:
    """Return the page of a few days' work, which ends with that session's handover to Codex."""
    with _scratch(HANDOVER_NO_WORKER="1") as scratch:
        say("1. `handover on --no-model`, in a scratch repository with a scratch home")
        scratch.handover("on", "--claude", "--codex", "--no-model")
        say("2. Sample sessions fire their hooks. Claude Code hits a usage limit, and Codex takes over")
        for step in _story():
            scratch.play(step)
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
        self._switch_to(_BRANCH)

    def _switch_to(self, branch: str) -> None:
        self.call([self.git, "symbolic-ref", "HEAD", f"refs/heads/{branch}"])

    def play(self, step: _Step) -> str:
        """Returns what the hook told the agent."""
        self._switch_to(step.branch)
        if step.command:
            self.handover(*step.command)
            return ""
        transcript = self.home / f"{step.session}.jsonl"
        with open(transcript, "a", encoding="utf-8") as file:
            file.write(_records(step, self.root))
        payload = {
            "hook_event_name": step.event,
            "session_id": step.session,
            "transcript_path": str(transcript),
            "cwd": str(self.root),
            "source": "startup",
            "prompt": "Is the rotation ready to ship?",
        }
        command = HookCommand(step.agent, tuple(launcher.argv(step.agent, self.home / "data")))
        printed = self.call(agents.get(step.agent).installer.trial(command), json.dumps(payload))
        return str(decode_json(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", ""))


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
