"""Claude Code."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from handover import config
from handover.agents import homes
from handover.agents.capabilities import Agent, context_for, prompt_argument
from handover.agents.claude import settings
from handover.agents.claude.headless import ClaudeHeadless
from handover.agents.claude.installer import ClaudeInstaller, ClaudeMeter, ClaudeServers
from handover.agents.readers import Json, Reader
from handover.host import presence

_FIRST_RECORDS = ("summary", "file-history-snapshot", "queue-operation", "last-prompt", "permission-mode")


class ClaudeSource:
    def home(self) -> Path:
        return settings.home()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        if named := os.environ.get("SESSION_HANDOVER_CLAUDE_DIR"):
            found = [*Path(named).glob("*.jsonl"), *Path(named).glob("*/*.jsonl")]
        else:
            # A folder is named after the launch folder, lossily and cut to 200 characters.
            prefix = re.sub(r"[^A-Za-z0-9]", "-", re.split(r"[^\x00-\x7f]", str(root or ""))[0])[:200]
            found = list(homes.transcripts("claude", f"projects/{prefix}*/*.jsonl"))
        return (path for path in found if not path.name.startswith("agent-"))

    def recognizes(self, record: Json) -> bool:
        if record.get("type") in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return record.get("type") in _FIRST_RECORDS

    def reader(self, state: Json) -> Reader:
        from handover.agents.claude.transcript import ClaudeReader  # Most commands read no transcript.

        return ClaudeReader(state)


class ClaudeHooks:
    events: tuple[str, ...] = (
        "SessionStart",
        "Stop",
        "StopFailure",
        "Interrupt",
        "SessionEnd",
        "PreCompact",
        "SubagentStart",
    )
    steerable = True
    brief_cap = 10_000

    def brief_size(self, text: str) -> int:
        return len(text.encode("utf-16-le", "replace")) // 2

    def is_unattended(self) -> bool:
        # Editors drive the client through its SDK too, under other entry points.
        is_cli = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
        return is_cli and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"

    def give_context(self, event: str, text: str) -> Json:
        return context_for(event, text)

    def answer_prompt(self, message: str) -> Json:
        hide_echo = {"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": True}
        return {"decision": "block", "reason": message, "hookSpecificOutput": hide_echo}

    def compacts_at(self, window: int, root: Path | None = None, model: str = "") -> int:
        facts = config.load("agents")["claude"]
        largest = settings.compaction_window(root, model) or facts["largest_window"]
        return int(max(min(window or facts["default_window"], largest - facts["reserve"]), 1))


class ClaudeLauncher:
    def start(self, prompt: str) -> list[str]:
        return prompt_argument(prompt)

    def resume(self, session: str, prompt: str) -> list[str]:
        return ["--resume", session, *prompt_argument(prompt)]

    def unattended(self, flags: list[str], session: str, prompt: str) -> list[str]:
        if session:
            return ["--print", *flags, *self.resume(session, prompt)]
        return ["--print", *flags, *self.start(prompt)]

    def within_reach(self, program: str) -> list[str]:
        return []


def _probe(session: str, transcript: Path) -> str:
    home = transcript.parent.parent.parent
    return presence.by_status_file(str(home / "sessions"), session)


def _successor(session: str, transcript: Path) -> Path | None:
    """`/cd` and a move into a worktree take the file to the new project's folder."""
    if transcript.is_file() or not re.fullmatch(r"[\w-]+", session):
        return None
    own = [folder.parent for folder in transcript.parents[1:2] if folder.name == "projects"]
    found = (path for home in own or [settings.home()] for path in home.glob(f"projects/*/{session}.jsonl"))
    return next(found, None)


AGENT = Agent(
    "claude",
    "Claude Code",
    ClaudeSource(),
    ClaudeHooks(),
    ClaudeInstaller(),
    ClaudeLauncher(),
    ClaudeHeadless(),
    ClaudeMeter(),
    mcp=ClaudeServers(),
    probe=_probe,
    keeps_answered_prompt=True,
    successor=_successor,
    session_variable="CLAUDE_CODE_SESSION_ID",
    script_signs='CLAUDE_CODE_ENTRYPOINT=sdk-cli "entrypoint":"sdk-cli"',
)
