"""Where Claude Code's turns start and end, and what the user said during them."""

from collections.abc import Iterator

from handover import events
from handover.agents.base import Json, remember, table, text_of, whole
from handover.agents.claude import prompts
from handover.events import Ending, Event
from handover.text import digest

_REWINDABLE, _QUEUED = 200, 20
_UNKNOWN_PARENTS = ("", "REDACTED")


class Turns:
    def __init__(self, state: Json) -> None:
        self.state = state
        # The parent record of each recent prompt: a second prompt under one of them is a rewind.
        self._parents: list[str] = state.setdefault("parents", [])
        self._queued: list[str] = state.setdefault("queued", [])

    def continues(self, session: str, at: float) -> Iterator[Event]:
        """Name the session that this one carries on, once and before its first request."""
        if session and not self._parents and not self.state.get("has_parent"):
            self.state["has_parent"] = True
            yield events.Label(at, "parent", session)

    def prompt(self, record: Json, texts: list[str], at: float) -> Iterator[Event]:
        # The record's origin is the client, but it stands for the user's approval.
        if plan := prompts.plan_prompt(texts[-1]):
            yield from self.continues(plan.parent, at)
            yield from self._start(plan.words, _key(record, prompts.typed_words(texts[-1])), record, at)
            yield events.Plan(at, plan.plan)
        elif words := prompts.record_words(record, texts):
            yield from self._start(words, _key(record, words), record, at)

    def aside(self, words: str, at: float) -> Iterator[Event]:
        if words:
            yield events.Request(at, words, attended=self.state["attended"])

    def enqueued(self, record: Json, text: str, at: float) -> Iterator[Event]:
        """At a usage limit the queue is the only place that words typed during the turn ever reach."""
        if self.state.get("busy") and (words := prompts.record_words(record, [text])):
            remember(self._queued, digest(words), _QUEUED)
            yield from self.aside(words, at)

    def delivered(self, record: Json, text: str, at: float) -> Iterator[Event]:
        """The client handed queued words to the model."""
        words = prompts.record_words(record["attachment"], [text])
        is_known = digest(words) in self._queued
        if is_known:
            self._queued.remove(digest(words))
        if words and not self.state.get("busy"):
            yield from self._start(words, _key(record, words), record, at)
        elif not is_known:
            yield from self.aside(words, at)

    def agent_spoke(self, is_done: bool) -> None:
        self.state.pop("unanswered", None)
        self.state["busy"] = not is_done

    def end(self, ended: events.Ended) -> Iterator[Event]:
        was_busy = self.state.pop("busy", False)
        if was_busy or ended.how is not Ending.ANSWERED:
            yield ended

    def _start(self, words: str, key: str, record: Json, at: float) -> Iterator[Event]:
        parent = self._parent(record)
        if parent in self._parents and parent not in (*_UNKNOWN_PARENTS, record.get("uuid")):
            index = self._parents.index(parent)
            yield events.Rewind(at, len(self._parents) - index)
            del self._parents[index:]
        if not parent and not self._parents:
            parent = "root"
        remember(self._parents, parent, _REWINDABLE)
        self.state.update(busy=True, unanswered=True)
        yield events.Request(at, words, key, attended=self.state["attended"])

    def _parent(self, record: Json) -> str:
        parent = text_of(record.get("parentUuid"))
        if parent or "parentUuid" not in record:
            return parent
        # A missing parent alone proves nothing: the first prompt must also be unanswered or counted anew.
        counted_anew = whole(table(record.get("turnPosition")).get("promptIndex")) == 1
        unanswered = self.state.get("unanswered") and "uuid" in record
        return "root" if counted_anew or unanswered else ""


def _key(record: Json, words: str) -> str:
    """A fork copies records with their uuids, so this key is the same in both files."""
    return digest(str(record.get("uuid")), str(record.get("timestamp")), words, length=16)
