"""Copilot CLI's log of events."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from handover import config, events
from handover.agents.base import Json, UnknownRecordError, call_key, number, remember, table, text_of, whole
from handover.agents.copilot.todos import todos
from handover.agents.plain import read_again
from handover.agents.quoted import without_brief
from handover.agents.reading import Call, CallReader, failure, said
from handover.events import Ending, Event

_QUIET = (
    *("session.", "assistant.", "model.", "tool.", "hook."),
    *("system.", "permission.", "subagent.", "skill."),
)
_TRAILER = re.compile(r"\n?<shellId: [^<>\n]*>\s*\Z")
_MOST_QUERIES = 16


class CopilotReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind, data = record["type"], table(record.get("data"))
        if kind not in _READERS and not kind.startswith(_QUIET):
            raise UnknownRecordError
        if not kind.startswith("hook."):
            yield from self._release(kind, data)
        if kind in ("session.start", "session.resume"):
            self._place(data)
        elif kind in _READERS and (kind.startswith("tool.") or not _is_subagents(record)):
            yield from _READERS[kind](self, {"id": record.get("id"), **data}, at)

    def _release(self, kind: str, data: Json) -> Iterator[Event]:
        """Only the system prompt says that a script runs the client, and it follows the first request."""
        if held := self.state.pop("held", None):
            opening = text_of(data.get("content")).partition("\n")[0] if kind == "system.message" else ""
            self.state["attended"] = config.load("agents")["copilot"]["scripted"] not in opening
            yield from self.request(*held)

    def _place(self, data: Json) -> None:
        self.state.update(attended=True, starting=True)
        found = {"session": data.get("sessionId"), **table(data.get("context"))}
        self.state.update(
            {key: found[key] for key in ("session", "cwd", "branch") if text_of(found.get(key))}
        )

    def asked(self, data: Json, at: float) -> Iterator[Event]:
        key = "" if data.get("delivery") == "steering" else str(data["id"])
        if (typed := _typed(data)) and self.state.pop("starting", False):
            self.state["held"] = [at, typed, key]
        else:
            yield from self.request(at, typed, key)

    def replied(self, data: Json, at: float) -> Iterator[Event]:
        return said(at, text_of(data.get("content")), final=not data.get("toolRequests"))

    def called(self, data: Json, at: float) -> Iterator[Event]:
        is_shell = data["toolName"] in ("bash", "powershell")
        line = text_of(table(data.get("arguments")).get("command")) if is_shell else ""
        if data["toolName"] == "sql":
            remember(self.state.setdefault("queries", []), call_key(data["toolCallId"]), _MOST_QUERIES)
        return self.begin(at, data["toolCallId"], Call(line))

    def completed(self, data: Json, at: float) -> Iterator[Event]:
        exit = number(table(data.get("shellExecution")).get("exitCode"))
        output = _TRAILER.sub("", text_of(table(data.get("result")).get("content")))
        yield from self.finish(at, self.take(data["toolCallId"]), not data.get("success"), exit, output)
        if data.get("success"):
            yield from self._effects(data, at)

    def _effects(self, data: Json, at: float) -> Iterator[Event]:
        if call_key(data["toolCallId"]) in self.state.get("queries", []) and "path" in self.state:
            yield from todos(Path(self.state["path"]), at)
        for edit in data.get("fileEdits", []):
            path = Path(self.state.get("cwd", ""), edit["path"])
            yield events.FileChange(at, str(path), deleted=edit.get("kind") == "delete")

    def failed(self, data: Json, at: float) -> Iterator[Event]:
        """This is written after the last try, so a rate limit here is no passing one."""
        end = failure(at, text_of(data.get("message")))
        yield replace(end, how=Ending.LIMIT) if data.get("errorType") in ("rate_limit", "quota") else end

    def aborted(self, data: Json, at: float) -> Iterator[Event]:
        yield events.Ended(at, Ending.INTERRUPTED)

    def used(self, data: Json, at: float) -> Iterator[Event]:
        usage = table(data.get("usage"))
        if usage.get("interactionType") == "conversation-agent":
            tokens, window = whole(usage.get("inputTokens")), whole(usage.get("maxPromptTokens"))
            yield events.Usage(at, tokens, window, text_of(usage.get("model")))

    def compacted(self, data: Json, at: float) -> Iterator[Event]:
        """The client puts all of the user's messages before the summary."""
        if data.get("success"):
            before = takewhile(lambda record: record.get("id") != data["id"], read_again(self.state))
            kept = tuple(without_brief(_typed(table(r.get("data")))) for r in filter(_is_request, before))
            yield events.Compaction(at, text_of(data.get("summaryContent")), kept)


def _typed(message: Json) -> str:
    """What a hook adds is in `transformedContent`. The client's own messages name their source."""
    return text_of(message.get("content")) if message.get("source") in (None, "user") else ""


def _is_request(record: Json) -> bool:
    return record.get("type") == "user.message" and not _is_subagents(record)


def _is_subagents(record: Json) -> bool:
    return bool(record.get("agentId") or table(record.get("data")).get("parentToolCallId"))


_READERS = {
    "user.message": CopilotReader.asked,
    "assistant.message": CopilotReader.replied,
    "tool.execution_start": CopilotReader.called,
    "tool.execution_complete": CopilotReader.completed,
    "session.error": CopilotReader.failed,
    "abort": CopilotReader.aborted,
    "session.usage_record": CopilotReader.used,
    "session.compaction_complete": CopilotReader.compacted,
}
