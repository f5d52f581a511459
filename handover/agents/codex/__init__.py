"""Codex."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from handover import config
from handover.agents import homes
from handover.agents.capabilities import Agent, context_for, flag_if_known, prompt_argument
from handover.agents.codex import settings
from handover.agents.codex.headless import CodexHeadless
from handover.agents.codex.installer import CodexInstaller, CodexServers, takes_long_context
from handover.agents.readers import Json, Reader, whole
from handover.agents.readers import table as table
from handover.host import presence

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


class CodexSource:
    def home(self) -> Path:
        return settings.home()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        found = [
            path
            for name in settings.SESSION_FOLDERS
            for path in homes.transcripts("codex", f"{name}/**/*.jsonl*")
        ]
        if named := os.environ.get("SESSION_HANDOVER_CODEX_DIR"):
            found = list(Path(named).rglob("*.jsonl*"))
        return (path for path in found if path.suffix in (".jsonl", ".zst"))

    def recognizes(self, record: Json) -> bool:
        if record.get("type") in _ENVELOPES:
            return isinstance(record.get("payload"), dict)
        return "record_type" in record or (record.get("type") == "message" and "role" in record)

    def reader(self, state: Json) -> Reader:
        from handover.agents.codex.transcript import CodexReader  # Most commands read no transcript.

        return CodexReader(state)


class CodexHooks:
    events: tuple[str, ...] = (
        "SessionStart",
        "Stop",
        "Interrupt",
        "SessionEnd",
        "PreCompact",
        "SubagentStart",
    )
    steerable = False
    brief_cap = 10_000

    def brief_size(self, text: str) -> int:
        if text.isascii() or takes_long_context():
            return len(text)
        return len(text.encode("utf-8", "replace"))

    def is_unattended(self) -> bool:
        """Only the rollout tells."""
        return False

    def give_context(self, event: str, text: str) -> Json:
        return context_for(event, text)

    def answer_prompt(self, message: str) -> Json:
        return {"decision": "block", "reason": message}

    def compacts_at(self, window: int, root: Path | None = None, model: str = "") -> int:
        facts = config.load("agents")["codex"]
        usual = int((window or facts["default_window"]) * facts["compacts_at_share"])
        return max(min(whole(settings.read().get("model_auto_compact_token_limit")) or usual, usual), 1)


class CodexLauncher:
    def start(self, prompt: str) -> list[str]:
        return prompt_argument(prompt)

    def resume(self, session: str, prompt: str) -> list[str]:
        return ["resume", session, *prompt_argument(prompt)]

    def unattended(self, flags: list[str], session: str, prompt: str) -> list[str]:
        if session:
            return ["exec", *flags, *self.resume(session, prompt)]
        return ["exec", *flags, *self.start(prompt)]

    def within_reach(self, program: str) -> list[str]:
        """In its shared daemon a session would outlive the client, and its hooks would not see our variable."""
        return flag_if_known(program, "--no-daemon")


def _probe(session: str, transcript: Path) -> str:
    home = settings.home_of(transcript) or settings.home()
    return presence.by_lock(str(home / "thread-writer-locks" / f"{session}.lock"))


def _successor(session: str, transcript: Path) -> Path | None:
    """After an edit of an earlier message the session goes on in a new file, with a second id in its name."""
    day = transcript.parent
    sessions = day.parent.parent.parent
    if sessions.name != "sessions" or not re.fullmatch(r"[\w-]+", session):
        return None
    days = (folder for folder in sessions.glob("*/*/*") if folder >= day)
    later_files = [path for folder in days for path in folder.glob(f"rollout-*-{session}_*.jsonl")]
    # The ids begin with the time, and unlike the rest of the name do not follow the time zone.
    latest = max(later_files, key=lambda path: path.name.rpartition("_")[2], default=transcript)
    if latest == transcript:
        return None
    return latest


def _is_revision(transcript: Path) -> bool:
    return re.fullmatch(r"rollout-.*-[0-9a-f]{12}_[0-9a-f-]{36}\.jsonl.*", transcript.name) is not None


def _goes_on(session: str) -> list[str]:
    return ["queue", "--thread", session, "--message", config.load("agents")["codex"]["goes_on_with"]]


AGENT = Agent(
    "codex",
    "Codex",
    CodexSource(),
    CodexHooks(),
    CodexInstaller(),
    CodexLauncher(),
    CodexHeadless(),
    mcp=CodexServers(),
    probe=_probe,
    is_silent_at_limit=True,
    goes_on=_goes_on,
    successor=_successor,
    is_revision=_is_revision,
    session_variable="CODEX_THREAD_ID",
    script_signs='"source":"exec" "turn_trigger":"exec"',
)
