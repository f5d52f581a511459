"""Claude Code's transcript records as events."""

from collections.abc import Iterator
from pathlib import Path

from handover.agents.claude import limits, prompts
from handover.agents.claude.tools import ClaudeTools
from handover.agents.claude.turns import ClaudeTurns
from handover.agents.readers import Json, UnknownRecordError, table, text_of, whole
from handover.model import events
from handover.model.events import Ending, Event
from handover.text import digest, lazy_regex

_BOOKKEEPING = frozenset(prompts.KNOWN["bookkeeping"])
_LEADING_TYPE = lazy_regex(rb'\{\s*"type"\s*:\s*"([\w-]+)"')
_BULK = lazy_regex(
    rb'\{(?:"\w+":(?:"[^"\\]*+"|\w++),)*+'
    rb'(?:"attachment":\{"type":"(?!(?:queued_command|plan_mode|plan_mode_exit|%b)")|"data":\{"type":"(?:hook|bash|mcp)_progress")'
    % "|".join(prompts.ATTACHMENTS).encode()
)
_HEADER_BYTES = 600
_SUMMARY_START = lazy_regex(r"\AThis session is being continued[^\n]*\n+")
_SUMMARY_END = "\n\nIf you need specific details from before compaction"
_MODES = {"plan_mode": "plan", "plan_mode_exit": "default"}
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
_SUBAGENTS_WORK = (events.FileChange, events.Command, events.Reference)
_CONTEXT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeReader:
    def __init__(self, state: Json) -> None:
        self.state = state
        state.setdefault("attended", True)
        self._turns, self._tools = ClaudeTurns(state), ClaudeTools(state)

    def skips(self, line: bytes) -> bool:
        if match := _LEADING_TYPE.match(line):
            return match[1].decode() in _BOOKKEEPING
        if line.find(b'"message":{', 0, _HEADER_BYTES) > 0:
            return False
        # Before the first prompt, only an attachment can say whether a person attends.
        return "session" in self.state and _BULK.match(line) is not None

    def subagents(self, transcript: Path) -> list[Path]:
        beside = [transcript.with_name(f"agent-{name}.jsonl") for name in self.state.get("agents", [])]
        below = sorted(transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"))
        return [*filter(Path.is_file, beside), *below]

    def ancestor(self, transcript: Path) -> tuple[Path, int] | None:
        return None

    def feed(self, record: Json, at: float) -> Iterator[Event]:
        if entrypoint := record.get("entrypoint"):
            # Editors and desktop apps, which a person attends, have other SDK entry points.
            self.state["attended"] = entrypoint != "sdk-cli"
        kind = record.get("type", "")
        handle = _HANDLERS.get(kind)
        if handle is None:
            if kind not in _BOOKKEEPING:
                raise UnknownRecordError
            return iter(())
        found = handle(self, record, at)
        if record.get("isSidechain"):
            return (event for event in found if isinstance(event, _SUBAGENTS_WORK))
        return found

    def _learn(self, record: Json) -> None:
        if "cwd" not in self.state and isinstance(record.get("cwd"), str):
            self.state["cwd"] = record["cwd"]
        if isinstance(session := record.get("sessionId"), str):
            self.state["session"] = session
        if isinstance(branch := record.get("gitBranch"), str) and branch != "HEAD":
            self.state["branch"] = branch

    def _assistant(self, record: Json, at: float) -> Iterator[Event]:
        self._learn(record)
        message = record["message"]
        text, calls = _text_and_calls(message["content"])
        if record.get("isApiErrorMessage"):
            if not record.get("isSidechain"):
                yield from self._turns.end(limits.ending_of_error(record, text, at))
        elif message.get("model") != "<synthetic>":
            yield from self._message(record, text, calls, at)
            if tokens := _context_tokens(table(message.get("usage"))):
                yield events.Usage(at, tokens, model=text_of(message.get("model")))

    def _message(self, record: Json, text: str, calls: list[Json], at: float) -> Iterator[Event]:
        stop = record["message"].get("stop_reason")
        is_answer = bool(text) and not calls
        if not record.get("isSidechain"):
            if calls:
                yield from self._turns.agent_works(at)
            self._turns.agent_spoke(is_done=is_answer and stop == "end_turn")
        if text:
            yield events.Reply(at, text, final=is_answer and stop != "tool_use")
        for call in calls:
            yield events.Working(at)
            if call["type"] == "tool_use":
                yield from self._tools.call(call, record, at)

    def _user(self, record: Json, at: float) -> Iterator[Event]:
        self._learn(record)
        if fork := record.get("forkedFrom"):
            yield from self._turns.continues(text_of(table(fork).get("sessionId")), at)
        texts, results = _parts(record["message"]["content"])
        for block in results:
            yield from self._tools.result(block, record, at)
        for text in texts:
            yield from self._tools.background.notified(text, at)
        texts = prompts.without_remarks(results, texts)
        if texts and not record.get("isSidechain"):
            yield from self._user_text(record, texts, bool(results), at)
        elif texts and record.get("isMeta") and not record.get("parentUuid"):
            yield from prompts.references_in_skill(texts, at)

    def _user_text(self, record: Json, texts: list[str], answers_call: bool, at: float) -> Iterator[Event]:
        if record.get("isCompactSummary"):
            if self.state.pop("compacted", False):
                summary = _SUMMARY_START.sub("", "\n".join(texts)).partition(_SUMMARY_END)[0]
                yield events.Compaction(at, summary)
        elif texts[0].startswith("[Request interrupted by user"):
            yield from self._turns.end(events.Ended(at, Ending.INTERRUPTED))
        elif answers_call:
            yield from self._turns.aside(prompts.record_words(record, texts), at)
        elif record.get("isMeta"):
            yield from self._turns.meta(record, texts, at)
        else:
            yield from self._turns.prompt(record, texts, at)

    def _attachment(self, record: Json, at: float) -> Iterator[Event]:
        attachment = table(record.get("attachment"))
        if attachment.get("type") == "queued_command":
            text = text_of(attachment.get("prompt"))
            yield from self._tools.background.notified(text, at)
            if not record.get("isSidechain"):
                yield from self._turns.delivered(record, text, at)
        elif attachment.get("type") in _MODES and not record.get("isSidechain"):
            yield from self._turns.mode_changed(_MODES[attachment["type"]], at)
        elif not record.get("isSidechain"):
            yield from self._turns.references.in_attachment(attachment, at)

    def _queue(self, record: Json, at: float) -> Iterator[Event]:
        operation, text = text_of(record.get("operation")), text_of(record.get("content"))
        if operation == "enqueue":
            yield from self._tools.background.notified(text, at)
            yield from self._turns.enqueued(record, text, at)
        elif operation.startswith("pop"):
            yield from self._turns.unqueued(prompts.record_words(record, [text]), at)

    def _relocated(self, record: Json, at: float) -> Iterator[Event]:
        self._move(text_of(record.get("relocatedCwd")))
        return iter(())

    def _move(self, folder: str) -> None:
        if folder and folder != self.state.setdefault("cwd", folder):
            self.state.update(cwd=folder, moved=True, runs=[])

    def _progress(self, record: Json, at: float) -> Iterator[Event]:
        """For some versions the only trace of a subagent's work."""
        inner = table(table(record.get("data")).get("message"))
        if inner.get("type") in ("user", "assistant"):
            yield from self.feed({"version": record.get("version"), **inner, "isSidechain": True}, at)

    def _system(self, record: Json, at: float) -> Iterator[Event]:
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            self.state["compacted"] = True
            self._turns.compacted()
        elif subtype == "local_command":
            yield from self._turns.rewound_to(text_of(record.get("parentUuid")), at)
            # A fork has no copy of the record that names the new folder.
            if table(record.get("commandRun")).get("command") == "cd":
                self._move(text_of(record.get("cwd")))
        elif subtype in ("turn_duration", "stop_hook_summary"):
            yield from self._turns.end(events.Ended(at, Ending.ANSWERED))

    def _title(self, record: Json, at: float) -> Iterator[Event]:
        title = text_of(record.get("customTitle") or record.get("aiTitle"))
        if "cwd" not in self.state:
            self.state["first_title"] = digest(title)
        is_left_over = self.state.get("cleared") and digest(title) == self.state.get("first_title")
        # A fork is named after its first prompt, which may be the client's.
        if not (is_left_over or title.startswith(prompts.PLAN_HEADING)):
            kind = "name" if record.get("customTitle") else "title"
            yield events.Label(at, kind, title)

    def _permission_mode(self, record: Json, at: float) -> Iterator[Event]:
        return self._turns.mode_changed(record.get("permissionMode"), at)

    def _pull_request(self, record: Json, at: float) -> Iterator[Event]:
        yield events.Label(at, "pr", text_of(record.get("prUrl")))


_HANDLERS = {
    "assistant": ClaudeReader._assistant,
    "user": ClaudeReader._user,
    "attachment": ClaudeReader._attachment,
    "queue-operation": ClaudeReader._queue,
    "relocated": ClaudeReader._relocated,
    "progress": ClaudeReader._progress,
    "system": ClaudeReader._system,
    "ai-title": ClaudeReader._title,
    "custom-title": ClaudeReader._title,
    "permission-mode": ClaudeReader._permission_mode,
    "pr-link": ClaudeReader._pull_request,
}


def _text_and_calls(content: str | list[Json]) -> tuple[str, list[Json]]:
    if isinstance(content, str):
        return content.strip(), []
    texts, calls = [], []
    for block in content:
        if block.get("type") in _CALLS:
            calls.append(block)
        elif "text" in block:
            texts.append(text_of(block["text"]))
    return "\n".join(texts).strip(), calls


def _parts(content: str | list[Json]) -> tuple[list[str], list[Json]]:
    """The texts and the tool results in a message of the user's role."""
    if isinstance(content, str):
        return [content], []
    texts, results = [], []
    for block in content:
        if block.get("type") == "tool_result":
            results.append(block)
        elif block.get("type") == "text":
            texts.append(text_of(block.get("text")))
    return texts, results


def _context_tokens(usage: Json) -> int:
    return sum(map(whole, map(usage.get, _CONTEXT)))
