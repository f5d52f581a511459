"""Codex's rollout records as events."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from handover.agents import homes, readers
from handover.agents.codex import prompts, settings
from handover.agents.codex.tools import PendingCalls, command_of, patched
from handover.agents.codex.turns import CodexTurns
from handover.agents.readers import Json, UnknownRecordError, remember, table, text_of, whole
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.events import Event
from handover.text import lazy_regex

_Handler = Callable[[Json, float], Iterator[Event]]

_BOOKKEEPING = ("world_state", "token_usage_record", "inter_agent_communication_metadata", "state")
_BARE_ITEMS = ("message", "reasoning", "function_call", "function_call_output", "local_shell_call")
_USELESS = lazy_regex(
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:world_state|token_usage_record|'
    rb'(?:response_item|event_msg)","payload":\{"type":"(?:reasoning|agent_reasoning|additional_tools|'
    rb'thread_settings_applied|(message)))"'
)
_THREAD = lazy_regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CHILDREN, _HEADER_BYTES = 64, 600


class CodexReader:
    def __init__(self, state: Json) -> None:
        self.state = state
        state.setdefault("attended", True)
        self._turns, self._pending = CodexTurns(state), PendingCalls(state)
        self._records: dict[object, _Handler] = {
            "event_msg": self._event,
            "response_item": self._item,
            "turn_context": self._context,
            "compacted": _compacted,
        }
        self._events = self._event_handlers()

    def _event_handlers(self) -> dict[object, _Handler]:
        """Most events have two names: their own, and that of the item which later versions write."""
        turns = self._turns
        names: dict[tuple[str, ...], _Handler] = {
            ("user_message", "UserMessage"): turns.user_said,
            ("agent_message", "AgentMessage"): turns.agent_said,
            ("Plan",): turns.proposed,
            ("entered_review_mode", "EnteredReviewMode"): turns.review_entered,
            ("exited_review_mode", "ExitedReviewMode"): turns.review_exited,
            ("thread_goal_updated",): turns.goal_updated,
            ("token_count",): turns.counted,
            ("task_started",): turns.started,
            ("task_complete",): turns.completed,
            ("turn_aborted",): turns.aborted,
            ("error",): turns.failed,
            ("exec_command_end", "CommandExecution"): self._executed,
            ("patch_apply_end", "FileChange"): self._patched,
            ("thread_rolled_back",): _rolled_back,
            ("thread_name_updated",): _named,
            ("collab_agent_spawn_end", "SubAgentActivity", "CollabAgentToolCall"): self._spawned,
        }
        return {name: handle for group, handle in names.items() for name in group}

    def skips(self, line: bytes) -> bool:
        match = _USELESS.match(line)
        if match is None or not match[1]:
            return match is not None
        return bool(self.state.get("has_events")) and line.find(b'"text":"<skill>', 0, _HEADER_BYTES) < 0

    def subagents(self, transcript: Path) -> list[Path]:
        return [path for thread in self.state.get("children", []) if (path := _rollout(transcript, thread))]

    def ancestor(self, transcript: Path) -> tuple[Path, int] | None:
        thread, size = self.state.get("base", ("", 0))
        parent = _rollout(transcript, thread)
        if not parent or parent == transcript:
            return None
        return parent, size

    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind, payload = _kind(record), table(record.get("payload"))
        if kind == "session_meta":
            return self._learn(payload or record, at)
        if kind in _BOOKKEEPING or self._is_inherited(record):
            return iter(())
        if payload.get("type") == "task_started":
            was_imported = self.state.get("imported")
            self.state["imported"] = text_of(payload.get("turn_id")).startswith("external-import-turn-")
            if self.state["imported"] and not was_imported:
                return _original(self.state.get("session", ""), at)
        if self.state.get("imported"):  # These are lossy copies of another client's turns.
            return iter(())
        if kind in _BARE_ITEMS:
            return self._item(payload or record, at)
        if kind not in self._records:
            raise UnknownRecordError
        return self._records[kind](payload, at)

    def _is_inherited(self, record: Json) -> bool:
        """A subagent's file starts with a copy of its parent's history."""
        own_from = self.state.get("own_from")
        return bool(own_from and whole(record.get("ordinal")) < own_from)

    def _learn(self, meta: Json, at: float) -> Iterator[Event]:
        if "session" in self.state:
            return
        self.state.update(
            session=text_of(meta.get("id")),
            cwd=text_of(meta.get("cwd")),
            branch=text_of(table(meta.get("git")).get("branch")),
            commit=text_of(table(meta.get("git")).get("commit_hash")),
            # Versions that name themselves write the dialogue as events too, free of injected text.
            has_events="cli_version" in meta,
            own_from=whole(meta.get("subagent_history_start_ordinal")),
            helper=meta.get("thread_source") == "subagent" or "subagent" in table(meta.get("source")),
        )
        self._learn_attendance(meta)
        base = table(meta.get("history_base"))
        if base:
            self.state["base"] = [text_of(base.get("thread_id")), whole(base.get("end_byte_offset"))]
        parent = text_of(meta.get("forked_from_id") or base.get("thread_id"))
        if meta.get("thread_source") == "tui_side_chat":
            # It runs beside its parent's turn, and is no part of it.
            self.state["side_chat"] = True
        elif parent not in ("", self.state["session"]):
            yield events.Label(at, "parent", parent)

    def _learn_attendance(self, meta: Json) -> None:
        is_exec, originator = meta.get("source") == "exec", meta.get("originator")
        is_script = originator == "codex_exec" or (is_exec and not originator)
        # An app that is built on the SDK runs `codex exec` under a name of its own.
        self.state.update(attended=not is_script, embedded=is_exec and not is_script)

    def _context(self, context: Json, at: float) -> Iterator[Event]:
        self.state["cwd"] = text_of(context.get("cwd")) or self.state.get("cwd", "")
        return self._turns.context(context, at)

    def _event(self, event: Json, at: float) -> Iterator[Event]:
        if event.get("type") == "item_completed":
            event = table(event.get("item"))
        if handle := self._events.get(event.get("type")):
            return handle(event, at)
        return iter(())

    def _executed(self, event: Json, at: float) -> Iterator[Event]:
        if event.get("source") != "user_shell":
            return self._pending.executed(event, at)
        run = command_of(event, at)
        readers.keep_user_command(self.state, run.line, run.exit, run.output, run.cwd)
        return iter(())

    def _patched(self, event: Json, at: float) -> Iterator[Event]:
        self.state.pop("side_chat", None)
        return patched(event, at)

    def _spawned(self, event: Json, at: float) -> Iterator[Event]:
        children = self.state.setdefault("children", [])
        for thread in _THREAD.findall(str([value for key, value in event.items() if "thread" in key])):
            if thread not in (*children, self.state.get("session")):
                remember(children, thread, _CHILDREN)
        return iter(())

    def _item(self, item: Json, at: float) -> Iterator[Event]:
        kind = text_of(item.get("type"))
        if kind.endswith("_call"):
            yield self._turns.working(at)
        if kind in ("function_call", "custom_tool_call", "local_shell_call"):
            yield from self._pending.called(item, at)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._pending.returned(item, at)
        elif kind == "message" and not self.state.get("has_events"):
            yield from self._message(item, at)
        elif kind == "message" and item.get("role") == "user":
            yield from prompts.references_in_skill(text_of(item.get("content")), at)

    def _message(self, item: Json, at: float) -> Iterator[Event]:
        if item.get("role") == "assistant":
            yield from self._turns.agent_said(item, at)
        elif item.get("role") == "user":
            parts = item["content"]
            if not isinstance(parts, list):
                parts = [{"text": parts}]
            own = filter(None, (prompts.typed_words(text_of([part])) for part in parts))
            yield from self._turns.user_said({"message": "\n".join(own)}, at)


def _kind(record: Json) -> object:
    kind = record.get("type") or record.get("record_type")
    if kind is None and "id" in record:  # The oldest rollouts start with a bare header.
        return "session_meta"
    return kind


def _original(thread: str, at: float) -> Iterator[Event]:
    """The session that `/import` made this one from. Only a list beside the rollouts names it."""
    for home in homes.of("codex"):
        with contextlib.suppress(OSError, ValueError, RecursionError):
            imports = table(decode_json((home / "external_agent_session_imports.json").read_bytes()))
            for entry in map(table, imports.get("records", [])):
                if entry.get("imported_thread_id") == thread:
                    yield events.Label(at, "parent", Path(text_of(entry.get("source_path"))).stem)
                    return


def _rolled_back(event: Json, at: float) -> Iterator[Event]:
    yield events.Rewind(at, whole(event.get("num_turns")))


def _named(event: Json, at: float) -> Iterator[Event]:
    yield events.Label(at, "title", text_of(event.get("thread_name")))


def _compacted(payload: Json, at: float) -> Iterator[Event]:
    summary = text_of(payload.get("message")).strip()
    if summary.startswith("Another language model"):  # The first line is the client's preamble.
        summary = summary.partition("\n")[2]
    history = map(table, payload.get("replacement_history") or [])
    typed = [
        prompts.typed_words(text_of(item.get("content"))) for item in history if item.get("role") == "user"
    ]
    kept = tuple(text for text in typed if text and not (summary and summary in text))
    yield events.Compaction(at, summary or None, kept)


def _rollout(sibling: Path, thread: str) -> Path | None:
    """Find another thread's file under the same Codex home."""
    if not _THREAD.fullmatch(thread):
        return None
    pattern = f"rollout-*{thread}.jsonl*"
    if near := next(sibling.parent.glob(pattern), None):
        return near
    home = settings.home_of(sibling)
    if home is None:
        return None
    return next(
        chain(home.glob(f"sessions/*/*/*/{pattern}"), home.glob(f"archived_sessions/{pattern}")), None
    )
