"""Where Claude Code's turns start and end, and what the user said during them."""

from collections.abc import Iterator

from handover.agents import readers
from handover.agents.claude import prompts
from handover.agents.readers import Json, remember, table, text_of, whole
from handover.model import events
from handover.model.events import Ended, Ending, Event
from handover.model.topic import PLAN
from handover.text import digest

_REWINDABLE, _QUEUED = 200, 20
_HOOK_SECONDS = 2
_UNKNOWN_PARENTS = ("", "REDACTED")


class ClaudeTurns:
    def __init__(self, state: Json) -> None:
        self.state = state
        # The parent record of each recent prompt: a second prompt under one of them is a rewind.
        self._parents: list[str] = state.setdefault("parents", [])
        self._queued: list[str] = state.setdefault("queued", [])
        self.references = prompts.References(state)
        if state.pop("recalled", False):
            del self._parents[-1:]
            state.update(busy=False, unanswered=False)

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
            yield from self.references.in_prompt(record, texts, at)
        else:
            yield from self._without_words(record, texts[0], at)

    def _without_words(self, record: Json, text: str, at: float) -> Iterator[Event]:
        if line := prompts.typed_run(text):
            yield from self.unqueued(line, at)  # In the queue it looks like a message.
            yield from self.rewound_to(text_of(record.get("parentUuid")), at)
            self.state["run"] = line
        elif (output := prompts.run_output(text)) is not None and "run" in self.state:
            readers.keep_user_command(
                self.state, self.state.pop("run"), None, output, text_of(record.get("cwd"))
            )
            if record.get("turnOrigin"):
                yield self._unasked(record, at)
                self.state["answers_run"] = _key(record, "!")
        elif text.startswith("<command-name>/clear<"):
            self.state["cleared"] = True
        elif text.startswith("<task-notification>") and self.state.get("cut"):
            yield self._unasked(record, at)

    def _unasked(self, record: Json, at: float) -> Event:
        """A turn that has no request. Unless the agent sets to work in it, the one before stays as it ended."""
        remember(self._parents, "", _REWINDABLE)
        self.state.update(busy=True, recallable=0)
        return events.Request(at, "", _key(record, ""), attended=self.state["attended"])

    def agent_works(self, at: float) -> Iterator[Event]:
        """If the agent acts on a command that the user ran, that command is the request."""
        self.state.pop("cut", None)
        if (key := self.state.pop("answers_run", "")) and self.state.get("runs"):
            remember(self._parents, "", _REWINDABLE)
            yield events.Request(at, f"!{self.state['runs'][-1][0]}", key, doubtful=True, aside=True)
            yield from readers.take_user_commands(self.state, at)

    def meta(self, record: Json, texts: list[str], at: float) -> Iterator[Event]:
        if texts[0].startswith("<local-command-caveat>"):
            yield from self.rewound_to(text_of(record.get("parentUuid")), at)
        yield from self.references.in_meta(texts, at)

    def aside(self, words: str, at: float) -> Iterator[Event]:
        if words:
            yield events.Request(at, words, attended=self.state["attended"])

    def enqueued(self, record: Json, text: str, at: float) -> Iterator[Event]:
        """At a usage limit the queue is the only place that words typed during the turn ever reach."""
        if not self.state.get("busy"):
            return
        words = prompts.record_words(record, [text])
        if words and digest(words) != self.state.get("asked"):
            remember(self._queued, digest(words), _QUEUED)
            yield from self.aside(words, at)

    def unqueued(self, words: str, at: float) -> Iterator[Event]:
        """The user took queued words back, or they are about to get a turn of their own."""
        if digest(words) in self._queued:
            self._queued.remove(digest(words))
            yield events.Retracted(at, words)

    def delivered(self, record: Json, text: str, at: float) -> Iterator[Event]:
        """The client handed queued words to the model."""
        words = prompts.record_words(record["attachment"], [text])
        if not words:
            return
        if not self.state.get("busy"):
            yield from self._start(words, _key(record, words), record, at)
        elif digest(words) in self._queued:
            self._queued.remove(digest(words))
        else:
            yield from self.aside(words, at)
        yield from prompts.references_in_queued(record["attachment"], text, at)

    def mode_changed(self, name: object, at: float) -> Iterator[Event]:
        return readers.mode_change(self.state, _mode(name), at, bool(self.state.get("busy")))

    def agent_spoke(self, is_done: bool) -> None:
        self.state.pop("unanswered", None)
        self.state.update(busy=not is_done, recallable=0)
        if is_done:
            self.state.pop("answers_run", None)
        self.references.close()

    def compacted(self) -> None:
        self.state["recallable"] = 0
        self.references.close()

    def end(self, ended: Ended) -> Iterator[Event]:
        was_busy = self.state.pop("busy", False)
        self.state.pop("answers_run", None)
        self.state["recallable"] = 0
        if ended.how is Ending.INTERRUPTED:
            self.state["interrupted"] = ended.at
        if ended.how in (Ending.LIMIT, Ending.ERROR):
            self.state["cut"] = True
        if was_busy or ended.how is not Ending.ANSWERED:
            yield ended

    def rewound_to(self, parent: str, at: float) -> Iterator[Event]:
        """After a rewind, whatever the user does next hangs where the first abandoned prompt does."""
        if parent in self._parents and parent not in _UNKNOWN_PARENTS:
            index = self._parents.index(parent)
            yield events.Rewind(at, len(self._parents) - index)
            del self._parents[index:]
            self.state.update(busy=False, recallable=0, interrupted=at, runs=[])

    def _start(self, words: str, key: str, record: Json, at: float) -> Iterator[Event]:
        parent = self._parent(record)
        yield from self.unqueued(words, at)
        if parent != record.get("uuid"):
            yield from self.rewound_to(parent, at)
        if not parent and not self._parents:
            parent = "root"
        remember(self._parents, parent, _REWINDABLE)
        # The hook of an earlier interrupt may run only after this prompt was written.
        self.state["recallable"] = 0
        if record.get("promptSource") == "typed":
            self.state["recallable"] = max(at, self.state.get("interrupted", 0) + _HOOK_SECONDS)
        self.state.update(busy=True, unanswered=True, cut=False, asked=digest(words), answers_run="")
        yield events.Request(at, words, key, attended=self.state["attended"], aside=prompts.is_review(words))
        if "permissionMode" in record:
            self.state["mode"] = _mode(record["permissionMode"])
        yield from readers.mode_of_new_turn(self.state, at)
        yield from readers.take_user_commands(self.state, at)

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


def _mode(name: object) -> str:
    return PLAN if name == "plan" else ""
