"""Codex."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from handover import config
from handover.agents.base import Json, Position, Reader, table, whole
from handover.agents.capabilities import Agent, context_for, prompt_argument
from handover.host import system

if TYPE_CHECKING:
    from handover.agents.calls import Completion, Runner

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def _config() -> Json:
    try:
        return tomllib.loads((_home() / "config.toml").read_text("utf-8-sig"))
    except (OSError, ValueError):
        return {}


class CodexSource:
    def home(self) -> Path:
        return _home()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        named = os.environ.get("SESSION_HANDOVER_CODEX_DIR")
        folders = [Path(named)] if named else [_home() / "sessions", _home() / "archived_sessions"]
        for folder in folders:
            yield from (path for path in folder.rglob("*.jsonl*") if path.suffix in (".jsonl", ".zst"))

    def recognizes(self, record: Json) -> bool:
        if record.get("type") in _ENVELOPES:
            return isinstance(record.get("payload"), dict)
        return "record_type" in record or (record.get("type") == "message" and "role" in record)

    def reader(self, state: Json) -> Reader:
        from handover.agents.codex.rollout import CodexReader

        return CodexReader(state)


class CodexHooks:
    events: tuple[str, ...] = ("SessionStart", "Stop", "Interrupt", "SessionEnd", "PreCompact")
    steerable = False
    brief_cap = 10_000

    def brief_size(self, text: str) -> int:
        return len(text.encode("utf-8", "replace"))

    def is_unattended(self) -> bool:
        """Only the rollout tells."""
        return False

    def give_context(self, event: str, text: str) -> Json:
        return context_for(event, text)

    def answer_prompt(self, message: str) -> Json:
        return {"decision": "block", "reason": message}

    def compacts_at(self, window: int) -> int:
        facts = config.load("agents")["codex"]
        usual = int((window or facts["default_window"]) * facts["compacts_at_share"])
        return max(min(whole(_config().get("model_auto_compact_token_limit")) or usual, usual), 1)


class CodexInstaller:
    project_hook_files: tuple[str, ...] = (".codex/hooks.json",)

    def hook_file(self) -> Path:
        return _home() / "hooks.json"

    def command_folder(self) -> Path | None:
        return None

    def handler(self, argv: list[str], event: str) -> Json:
        # Codex warns on every run about a longer timeout for these two.
        timeout = 3 if event in ("SessionEnd", "Interrupt") else 30
        return {"type": "command", "command": system.shell_line(argv) + system.NEVER_FAIL, "timeout": timeout}

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        from handover.agents.codex import trust

        return trust.grant(program, folder, ours)

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        from handover.agents.codex import trust

        return trust.skipped(program, folder, ours)

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None:
        from handover.agents.codex import trust

        trust.follow(_home() / "config.toml", file, moves)


class CodexLauncher:
    def start(self, prompt: str) -> list[str]:
        return prompt_argument(prompt)

    def resume(self, session: str, prompt: str) -> list[str]:
        return ["resume", session, *prompt_argument(prompt)]


class CodexHeadless:
    def logged_in(self, program: str) -> bool:
        # Another provider has its own key, of which `codex login` knows nothing.
        own_key = _config().get("model_provider", "openai") != "openai" or "CODEX_API_KEY" in os.environ
        return own_key or system.succeeds([program, "login", "status"])

    def complete(self, run: "Runner", program: str, model: str, prompt: str) -> "Completion":
        from handover.agents.codex import headless

        return headless.complete(run, program, model, prompt, list(table(_config().get("mcp_servers"))))


AGENT = Agent(
    "codex", "Codex", CodexSource(), CodexHooks(), CodexInstaller(), CodexLauncher(), CodexHeadless()
)
