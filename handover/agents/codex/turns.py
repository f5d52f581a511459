"""Codex's dialogue: where turns start, what was said in them, and how they end."""

import re
from collections.abc import Iterator

from handover.agents import readers
from handover.agents.codex import limits, prompts
from handover.agents.readers import Json, table, text_of, whole
from handover.model import events
from handover.model.events import Ending, Event
from handover.model.topic import PLAN, READ_ONLY
from handover.text import digest, lazy_regex

_DIRECTIVE = lazy_regex(r"^::[\w-]+\{.*\}[ \t]*$", re.MULTILINE)
_PROPOSED = lazy_regex(r"^<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.MULTILINE | re.DOTALL)


class CodexTurns:
    """In `state`, `task` tells how far the client's task has come, and `answer` whether it owes one."""

    def __init__(self, state: Json) -> None:
        self.state = state

    def started(self, event: Json, at: float) -> Iterator[Event]:
        self.state["plans"] = event.get("collaboration_mode_kind") == "plan"
        self.state["mode"] = self._mode()
        self.state.update(task="started", spent=False)
        trigger = table(event.get("turn_attribution")).get("turn_trigger")
        if trigger in ("user", "exec"):
            self.state["attended"] = trigger == "user" or self.state.get("embedded", False)
        return iter(())

    def context(self, context: Json, at: float) -> Iterator[Event]:
        if collaboration := table(context.get("collaboration_mode")):
            self.state["plans"] = collaboration.get("mode") == "plan"
        sandbox = table(context.get("sandbox_policy"))
        self.state["only_reads"] = (sandbox.get("type") or sandbox.get("mode")) == "read-only"
        return readers.mode_change(self.state, self._mode(), at, self.state.get("task") == "asked")

    def _mode(self) -> str:
        if self.state.get("plans"):
            return PLAN
        return READ_ONLY if self.state.get("only_reads") else ""

    def working(self, at: float) -> Event:
        self.state["answer"] = "owed"
        return events.Working(at)

    def user_said(self, message: Json, at: float) -> Iterator[Event]:
        if self.state.get("reviewing"):  # A review's prompt is the client's.
            return
        words = prompts.typed_words(_text(message))
        if not self._is_new("user", words):
            return
        plan = prompts.approved_plan(words, at)
        typed = prompts.APPROVAL if plan else prompts.as_typed(words)
        yield self._request(typed, self._key(words), at)
        yield from readers.mode_of_new_turn(self.state, at)
        yield from prompts.references_in_message(message, _text(message), at)
        yield from readers.take_user_commands(self.state, at)
        if plan:
            yield plan

    def _key(self, words: str) -> str:
        if self.state.get("task") == "asked":  # Typed while the turn runs.
            return ""
        self.state["task"] = "asked" if self.state.get("task") else ""
        self.state["turns"] = self.state.get("turns", 0) + 1
        # The file that follows a rewind counts its turns anew.
        number = f"{self.state['turns']}{self.state.get('revision', '')}"
        return digest(self.state.get("session", ""), number, words, length=16)

    def _request(self, words: str, key: str, at: float) -> Event:
        if key:
            self.state.pop("failed", None)
        self.state["answer"] = "owed"
        is_aside = bool(self.state.get("reviewing") or self.state.get("side_chat"))
        return events.Request(at, words, key, attended=self.state["attended"], aside=is_aside)

    def _command(self, words: str, at: float) -> Event:
        """A command that starts a turn with no message."""
        return self._request(words, digest(self.state.get("session", ""), str(at), words, length=16), at)

    def review_entered(self, event: Json, at: float) -> Iterator[Event]:
        self.state["reviewing"] = True
        what = table(event.get("target")).get("instructions") or event.get("user_facing_hint")
        yield self._command(f"/review {text_of(what)}".strip(), at)

    def review_exited(self, event: Json, at: float) -> Iterator[Event]:
        self.state["reviewing"] = False
        if event.get("review_output"):
            self.state["answer"] = "given"
        return iter(())

    def goal_updated(self, event: Json, at: float) -> Iterator[Event]:
        goal = table(event.get("goal"))
        objective = text_of(goal.get("objective")).strip()
        fingerprint = digest(objective, str(goal.get("createdAt")))
        is_new, self.state["goal"] = fingerprint != self.state.get("goal"), fingerprint
        # The agent can set itself a goal, and then the event names the turn in which it did.
        if objective and is_new and not event.get("turnId"):
            yield self._command(f"/goal {objective}", at)

    def agent_said(self, message: Json, at: float) -> Iterator[Event]:
        text = _DIRECTIVE.sub("", _text(message).partition("<oai-mem-citation>")[0]).strip()
        if not self._is_new("assistant", text):
            return
        if proposed := _PROPOSED.search(text):
            text = (text[: proposed.start()] + text[proposed.end() :]).strip()
            yield from self.proposed({"text": proposed[1]}, at)
        if text:
            final = message.get("phase") != "commentary"
            self.state["answer"] = "given" if final else "owed"
            yield events.Reply(at, text, final)

    def proposed(self, item: Json, at: float) -> Iterator[Event]:
        self.state["answer"] = "given"
        plan = text_of(item.get("text")).strip()
        if plan and digest(plan) != self.state.get("plan"):
            self.state["plan"] = digest(plan)
            yield events.Plan(at, plan, approved=False)

    def _is_new(self, role: str, text: str) -> bool:
        """Some versions write each message twice."""
        fingerprint = digest(role, text)
        if not text or fingerprint == self.state.get("said"):
            return False
        self.state["said"] = fingerprint
        return True

    def counted(self, event: Json, at: float) -> Iterator[Event]:
        quota = table(event.get("rate_limits"))
        limits.remember_quota(self.state, quota)
        if windows := tuple(limits.windows(quota)):
            yield events.Quota(at, windows)
        info = table(event.get("info"))
        if tokens := whole(table(info.get("last_token_usage")).get("total_tokens")):
            yield events.Usage(at, tokens, whole(info.get("model_context_window")))

    def aborted(self, event: Json, at: float) -> Iterator[Event]:
        is_asked = self._is_asked()
        self._close()
        if is_asked:
            yield events.Ended(at, Ending.INTERRUPTED)
            yield from self._drop_side_question(at)

    def _is_asked(self) -> bool:
        """A command that the user runs, and a compaction, are tasks too. Their end is not that of a request."""
        return self.state.get("task") != "started" or bool(self.state.get("answer"))

    def _drop_side_question(self, at: float) -> Iterator[Event]:
        """One that got no answer is not work that waits for the next agent."""
        if self.state.get("side_chat"):
            yield events.Rewind(at, 1)

    def failed(self, error: Json, at: float) -> Iterator[Event]:
        self._close()
        self.state["failed"] = True
        yield limits.ending_of_error(self.state, error, at)

    def completed(self, event: Json, at: float) -> Iterator[Event]:
        if error := table(event.get("error")):
            yield from self.failed(error, at)
            yield from self._drop_side_question(at)
            return
        is_asked = self._is_asked() or self.state.get("spent")
        answer, is_reported = self._close(), self.state.pop("failed", False)
        if event.get("last_agent_message"):
            yield events.Ended(at, Ending.ANSWERED)
        elif is_asked and not is_reported:
            if "last_agent_message" not in event:
                answer = "given"
            yield self._silent_end(answer, at)

    def _silent_end(self, answer: str, at: float) -> Event:
        """Version 0.142 records no error: a turn that fails just completes, with no last message."""
        if answer != "given" and self.state.get("spent"):
            return events.Ended(at, Ending.LIMIT, resets=self.state.get("resets", 0))
        if answer == "owed":
            return events.Ended(at, Ending.ERROR)
        return events.Ended(at, Ending.ANSWERED)

    def _close(self) -> str:
        self.state.update(said="", task="", plan="")
        return str(self.state.pop("answer", ""))


def _text(message: Json) -> str:
    return text_of(message.get("message") or message.get("content"))
