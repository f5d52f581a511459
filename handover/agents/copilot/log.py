"""Copilot CLI's log of events."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from handover import events
from handover.agents.base import Json, UnknownRecordError, number, table, text_of, whole
from handover.agents.reading import Call, CallReader, failure, said
from handover.events import Ending, Event

_QUIET = ("session.", "assistant.", "tool.", "hook.", "system.", "permission.", "subagent.", "skill.")
_TRAILER = re.compile(r"\n?<shellId: [^<>\n]*>\s*\Z")


class CopilotReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind, data = record["type"], table(record.get("data"))
        is_subagents = record.get("agentId") or data.get("parentToolCallId")
        if kind in ("session.start", "session.resume"):
            self._place(data)
        elif kind not in _READERS:
            _pass_over(kind)
        elif kind.startswith("tool.") or not is_subagents:
            yield from _READERS[kind](self, {"id": record.get("id"), **data}, at)

    def _place(self, data: Json) -> None:
        found = {"session": data.get("sessionId"), **table(data.get("context"))}
        self.state.update(
            {key: found[key] for key in ("session", "cwd", "branch") if text_of(found.get(key))}
        )

    def asked(self, data: Json, at: float) -> Iterator[Event]:
        """What a hook adds is in `transformedContent`. The client's own messages name their source."""
        if data.get("source") in (None, "user"):
            key = "" if data.get("delivery") == "steering" else str(data["id"])
            yield from self.request(at, text_of(data["content"]), key)

    def replied(self, data: Json, at: float) -> Iterator[Event]:
        return said(at, text_of(data.get("content")), final=not data.get("toolRequests"))

    def called(self, data: Json, at: float) -> Iterator[Event]:
        is_shell = data["toolName"] in ("bash", "powershell")
        line = text_of(table(data.get("arguments")).get("command")) if is_shell else ""
        return self.begin(at, data["toolCallId"], Call(line))

    def completed(self, data: Json, at: float) -> Iterator[Event]:
        exit = number(table(data.get("shellExecution")).get("exitCode"))
        output = _TRAILER.sub("", text_of(table(data.get("result")).get("content")))
        yield from self.finish(at, self.take(data["toolCallId"]), not data.get("success"), exit, output)
        for edit in data.get("fileEdits", []) if data.get("success") else []:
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
        if data.get("success"):
            yield events.Compaction(at, text_of(data.get("summaryContent")))


def _pass_over(kind: str) -> None:
    if not kind.startswith(_QUIET):
        raise UnknownRecordError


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
