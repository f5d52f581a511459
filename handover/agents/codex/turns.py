"""Codex's dialogue: where turns start, what was said in them, and how they end."""

import re
from collections.abc import Iterator

from handover import config
from handover.agents import readers
from handover.agents.readers import Json, table, text_of, whole
from handover.model import events
from handover.model.events import Ending, Event, Plan, Reference, Referent
from handover.model.topic import PLAN, READ_ONLY
from handover.text import digest, lazy_regex

_WEEK = 7 * 24 * 60
_DIRECTIVE = lazy_regex(r"^::[\w-]+\{.*\}[ \t]*$", re.MULTILINE)
_PROPOSED = lazy_regex(r"^<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.MULTILINE | re.DOTALL)

KNOWN = config.load("clients/codex-records")
APPROVAL = "Implement the plan."
_INJECTED = lazy_regex(
    r"\s*(?:<([a-z_ ]+)[ >]|# AGENTS\.md instructions|The following is the Codex agent history)"
)
_REQUEST_HEADING = lazy_regex(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
_IMAGE = lazy_regex(r"<image name=[^>\n]*>|</?image>")
_APPROVALS = [re.compile(pattern, re.DOTALL) for pattern in KNOWN["approvals"]]

_LABEL = lazy_regex(r"\[Image #\d+\]")
_SKILL = lazy_regex(r"<skill>\s*<name>(.+?)</name>\s*<path>(.+?)</path>\s*(.*?)\s*</skill>\s*\Z", re.DOTALL)
_ACTIVE = lazy_regex(r"^## Active file: (.+)$", re.MULTILINE)
_SELECTION = lazy_regex(
    r"^## Active selection of the file:\n(.*?)(?=^## Open tabs:|^# Files mentioned|\Z)",
    re.MULTILINE | re.DOTALL,
)
_MENTIONED = lazy_regex(r"^## [^\n]+?: (\S.*)$", re.MULTILINE)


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
        # A review's prompt is the client's.
        words = "" if self.state.get("reviewing") else typed_words(_text(message))
        if not self._is_new("user", words):
            return
        plan = approved_plan(words, at)
        yield self._request(APPROVAL if plan else as_typed(words), self._key(words), at)
        yield from readers.mode_of_new_turn(self.state, at)
        yield from references_in_message(message, _text(message), at)
        yield from readers.take_user_commands(self.state, at)
        if plan:
            yield plan

    def _key(self, words: str) -> str:
        if self.state.get("task") == "asked":  # Typed while the turn runs.
            return ""
        self.state["task"] = "asked" if self.state.get("task") else ""
        self.state["turns"] = self.state.get("turns", 0) + 1
        # A revision counts its turns anew.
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
        subject = table(event.get("target")).get("instructions") or event.get("user_facing_hint")
        yield self._command(f"/review {text_of(subject)}".strip(), at)

    def review_exited(self, event: Json, at: float) -> Iterator[Event]:
        self.state["reviewing"] = False
        if event.get("review_output"):
            self.state["answer"] = "given"
        return iter(())

    def goal_updated(self, event: Json, at: float) -> Iterator[Event]:
        goal = table(event.get("goal"))
        objective = text_of(goal.get("objective")).strip()
        mark = digest(objective, str(goal.get("createdAt")))
        is_new, self.state["goal"] = mark != self.state.get("goal"), mark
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
        mark = digest(role, text)
        if not text or mark == self.state.get("said"):
            return False
        self.state["said"] = mark
        return True

    def counted(self, event: Json, at: float) -> Iterator[Event]:
        limits = table(event.get("rate_limits"))
        self._learn_quota(limits)
        if windows := tuple(_windows(limits)):
            yield events.Quota(at, windows)
        info = table(event.get("info"))
        if tokens := whole(table(info.get("last_token_usage")).get("total_tokens")):
            yield events.Usage(at, tokens, whole(info.get("model_context_window")))

    def _learn_quota(self, limits: Json) -> None:
        resets = [whole(window.get("resets_at")) for window in limits.values() if _is_full(window)]
        has_credits = table(limits.get("credits")).get("has_credits")
        is_a_models_own = limits.get("limit_id") not in (None, "codex")
        self.state["limited_model"] = text_of(limits.get("limit_name")).lower() if is_a_models_own else ""
        self.state["resets"] = max(resets, default=0)
        self.state["spent"] = bool(limits.get("rate_limit_reached_type") or (resets and not has_credits))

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
        message = text_of(error.get("message"))
        if _is_limit(error.get("codex_error_info"), message):
            from handover.agents.headless import reset_time

            resets = self.state.get("resets") or reset_time(message, at)
            yield events.Ended(at, Ending.LIMIT, message, resets, self.state.get("limited_model", ""))
        else:
            yield events.Ended(at, Ending.ERROR, message)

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
            yield self._silent_end(answer if "last_agent_message" in event else "given", at)

    def _silent_end(self, answer: str, at: float) -> Event:
        """Version 0.142 records no error: a turn that fails just completes, with no last message."""
        if answer != "given" and self.state.get("spent"):
            return events.Ended(at, Ending.LIMIT, resets=self.state.get("resets", 0))
        return events.Ended(at, Ending.ERROR if answer == "owed" else Ending.ANSWERED)

    def _close(self) -> str:
        self.state.update(said="", task="", plan="")
        return str(self.state.pop("answer", ""))


def _text(message: Json) -> str:
    return text_of(message.get("message") or message.get("content"))


def _is_full(window: object) -> bool:
    return isinstance(window, dict) and whole(window.get("used_percent")) >= 100


def _is_limit(kind: object, message: str) -> bool:
    if kind in (None, "other"):
        return "usage limit" in message
    return kind == "usage_limit_exceeded"


def _windows(limits: Json) -> Iterator[events.Window]:
    """A model may have a quota of its own, which says nothing of the account's."""
    if limits.get("limit_id") not in (None, "codex"):
        return
    for window in map(table, (limits.get("primary"), limits.get("secondary"))):
        used, minutes = window.get("used_percent"), whole(window.get("window_minutes"))
        if isinstance(used, int | float) and minutes:
            name = "weekly" if minutes == _WEEK else f"{round(minutes / 60)}-hour"
            yield events.Window(name, float(used), whole(window.get("resets_at")))


# MERGED: Telling the user's words from the rest of what Codex files under the user's role.


def typed_words(text: str) -> str:
    """What the user typed, without the wrapper of the IDE or the app. Nothing for injected text."""
    if _is_injected(text):
        return ""
    text = text[len(editor_context(text)) :]
    return readers.with_pastes_apart(readers.without_brief(_IMAGE.sub("", text))).strip()


def editor_context(text: str) -> str:
    """What the IDE or the app put before the user's words."""
    heading = _REQUEST_HEADING.search(text) if text.lstrip().startswith("# ") else None
    return text[: heading.end()] if heading else ""


def _is_injected(text: str) -> bool:
    start = _INJECTED.match(text)
    return start is not None and (start[1] is None or start[1].split(" ")[0] in KNOWN["injected_tags"])


def as_typed(words: str) -> str:
    """The command that the client expanded to this prompt, or else the prompt."""
    return next((name for name, start in KNOWN["expanded"].items() if words.startswith(start)), words)


def approved_plan(words: str, at: float) -> Plan | None:
    for pattern in _APPROVALS:
        if match := pattern.fullmatch(words):
            parts = match.groupdict()
            return Plan(at, parts.get("plan", "").strip(), parts.get("path", ""))
    return None


# MERGED: What a request to Codex only points at.


def references_in_message(message: Json, text: str, at: float) -> Iterator[Reference]:
    content = message.get("content")
    parts = list(map(table, content)) if isinstance(content, list) else []
    pictures = [text_of(part.get("path")) for part in parts if part.get("type") in ("local_image", "image")]
    pictures += map(text_of, message.get("local_images") or [])
    labels = list(dict.fromkeys(_LABEL.findall(text))) if pictures else []
    for index, path in enumerate(pictures):
        label = labels[index] if len(labels) == len(pictures) else f"[Image #{index + 1}]"
        yield Reference(at, Referent.PICTURE, label, path, index=index)
    for part in parts:
        if part.get("type") == "mention" and "://" not in (path := text_of(part.get("path"))):
            yield Reference(at, Referent.FILE, "", path)
    yield from _in_editor_context(editor_context(text).rpartition("## My request")[0], pictures, at)


def references_in_skill(text: str, at: float) -> Iterator[Reference]:
    if skill := _SKILL.match(text):
        yield Reference(at, Referent.TEXT, f"${skill[1]}", skill[2], skill[3])


def _in_editor_context(context: str, pictures: list[str], at: float) -> Iterator[Reference]:
    active, selection = _ACTIVE.search(context), _SELECTION.search(context)
    if active and selection:
        yield Reference(at, Referent.SELECTION, "", active[1], selection[1].strip("\n"))
    elif active:
        yield Reference(at, Referent.OPEN, "", active[1])
    for path in _MENTIONED.findall(context.partition("# Files mentioned by the user:")[2]):
        if path not in pictures:
            yield Reference(at, Referent.FILE, "", path)
