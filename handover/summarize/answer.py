"""The summarizer's answer is untrusted. Each entry is checked alone: a bad one is dropped, and the rest stand."""

import contextlib
import json
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from handover.extract import cues, rules
from handover.extract.cues import QUOTATION, Sentence, sentences, words
from handover.extract.english import clauses
from handover.extract.pasted import Voice, voiced_lines
from handover.model.items import Item, Kind, Origin, Reason, RuleStatus
from handover.note import markdown
from handover.privacy import ERASED, Cleaner
from handover.summarize import form
from handover.summarize.form import BadEntryError
from handover.summarize.prompt import Prompt, Told
from handover.text import clip, fold, one_line

_REASONS = {"done": Reason.SETTLED, "dropped": Reason.DROPPED, "wrong": Reason.WRONG}
_MOST_ENTRIES = 60
_TITLE, _LINE, _PROSE = 100, 400, 900
# A shorter run of words can be in the instructions, or in a request, by chance.
_COPIED_BYTES = 30
_MARKUP = re.compile(r"^(?:[#>~<=+*\s-]|`{3,}\w*|\[[ x]\] )+")

_SHORTEST = 6
_MARKS = " \"'“”‘’「」.。!！*-"


class AddedItem(Struct, frozen=True):
    kind: Kind
    text: str
    turn: int
    status: RuleStatus | None = None


class EndedItem(Struct, frozen=True):
    item: Item
    turn: int
    reason: Reason


class CheckedAnswer(Struct):
    title: str = ""
    state: str = ""
    add: list[AddedItem] = []
    close: list[EndedItem] = []
    sections: dict[str, str] = {}
    topic: str = ""
    # Each entry that was left out, and why.
    dropped: list[str] = []

    @contextlib.contextmanager
    def trying(self, key: str, entry: object) -> Iterator[None]:
        try:
            yield
        except BadEntryError as error:
            self.dropped.append(f"{key} {json.dumps(entry, ensure_ascii=False)}: {error}")


def check(printed: str, prompt: Prompt, clean: Cleaner) -> CheckedAnswer:
    """Raises `InvalidAnswerError` only if there is no answer in the text at all."""
    return _Checker(prompt, clean).check(form.fields_of(printed))


class _Checker:
    def __init__(self, prompt: Prompt, clean: Cleaner) -> None:
        self.prompt, self.clean, self.checked = prompt, clean, CheckedAnswer()
        self.only_turn = next(iter(prompt.turns)) if len(prompt.turns) == 1 else None

    def check(self, fields: form.Fields) -> CheckedAnswer:
        takers = {"title": self._title, "state": self._state, "topic": self._topic}
        takers |= {"add": self._add, "close": self._close, "sections": self._section}
        for key, take in takers.items():
            entries = _entries(key, fields.get(key))
            for entry in entries[:_MOST_ENTRIES]:
                with self.checked.trying(key, self._shown(entry)):
                    take(entry)
            if entries[_MOST_ENTRIES:]:
                self.checked.dropped.append(f"{key}: all after the first {_MOST_ENTRIES} entries")
        return self.checked

    def _shown(self, entry: object) -> str:
        named = entry.get("text") or entry.get("id") or entry if isinstance(entry, dict) else entry
        return clip(one_line(self.clean(str(named), _LINE)), 100)

    def _own_words(self, text: object, limit: int) -> str:
        """One line, with no Markdown at its start: it cannot forge a heading or a rule."""
        if not isinstance(text, str):
            raise BadEntryError("it is not text")
        line = clip(_MARKUP.sub("", one_line(self.clean(text, 2 * limit))), limit)
        if self._is_placeholder(line):
            raise BadEntryError("it is a placeholder, or copied from the instructions")
        if ERASED in line:
            raise BadEntryError("it repeats what was forgotten")
        return line

    def _is_placeholder(self, text: str) -> bool:
        bare = fold(text).strip(" .…()<>[]\"'")
        is_copied = len(bare) >= _COPIED_BYTES and bare in fold(self.prompt.instructions)
        return is_copied or bare in form.PLACEHOLDERS or not words(bare)

    def _title(self, text: object) -> None:
        title = self._own_words(text, _TITLE).rstrip(".。")
        asked = [*self.prompt.requests, *(turn.prompt for turn in self.prompt.turns.values())]
        if any(_copies(title, request) for request in asked):
            raise BadEntryError("it copies a request, which a tracked note must not show")
        self.checked.title = title

    def _state(self, text: object) -> None:
        with contextlib.suppress(msgspec.ValidationError):
            text = " ".join(msgspec.convert(text, list[str]))
        self.checked.state = self._own_words(text, _PROSE)

    def _topic(self, id: object) -> None:
        if (named := str(id).strip().lower()) not in self.prompt.topics:
            raise BadEntryError("it is not one of the earlier topics")
        self.checked.topic = named

    def _turn(self, id: int) -> Told:
        if id not in self.prompt.turns:
            raise BadEntryError(f"it cites turn {id}, which it was not shown")
        return self.prompt.turns[id]

    def _add(self, raw: object) -> None:
        entry = form.entry(raw, form.Addition, self.only_turn)
        kind, turn = Kind(entry.kind), self._turn(entry.turn)
        if kind in (Kind.RULE, Kind.CONSTRAINT):
            self.checked.add.append(self._quoted(kind, entry.text, turn))
        else:
            self.checked.add.append(AddedItem(kind, self._own_words(entry.text, _LINE), turn.id))

    def _quoted(self, kind: Kind, quote: str, turn: Told) -> AddedItem:
        found = find_quotation(quote, turn)
        if ERASED in (text := self.clean(found.text)):
            raise BadEntryError("it repeats what was forgotten")
        if kind is Kind.CONSTRAINT or found.may_last:
            return AddedItem(kind, text, turn.id, RuleStatus.PICKED)
        return AddedItem(
            Kind.CONSTRAINT, text, turn.id, RuleStatus.PICKED if found.is_passing else RuleStatus.CANDIDATE
        )

    def _close(self, raw: object) -> None:
        entry = form.entry({"id": raw} if isinstance(raw, str) else raw, form.Closing, self.only_turn)
        item, turn = self.prompt.offered.get(entry.id.strip().lower()), self._turn(entry.turn)
        if item is None:
            raise BadEntryError("it is not the id of an open item")
        if item.kind is Kind.RULE:
            _require_other_words(item, entry.quote, turn)
        elif entry.how == "wrong" and item.origin is not Origin.MODEL:
            raise BadEntryError("the model can mark only its own lines as wrong")
        self.checked.close.append(EndedItem(item, turn.id, _REASONS[entry.how]))

    def _section(self, entry: object) -> None:
        if not isinstance(entry, dict):
            raise BadEntryError("it is not a heading with its text")
        headings = {markdown.heading_name(heading): heading for heading in self.prompt.headings}
        heading, text = headings.get(markdown.heading_name(str(entry.get("heading")))), entry.get("text")
        if heading is None:
            raise BadEntryError("the template has no such section for the model")
        self.checked.sections[heading] = "" if text == "" else self._own_words(text, _PROSE)


def _require_other_words(rule: Item, quote: str, turn: Told) -> None:
    if fold(find_quotation(quote, turn).text) in fold(rule.text):
        raise BadEntryError("it quotes a rule as that rule's own withdrawal")


def _entries(key: str, value: object) -> list[object]:
    if key == "sections" and isinstance(value, dict):
        return [{"heading": heading, "text": text} for heading, text in value.items() if text is not None]
    if key in ("add", "close", "sections"):
        return form.listed(value)
    return [value] if value else []


def _copies(title: str, request: str) -> bool:
    named, asked = fold(title), fold(request)
    if len(named.encode()) >= _COPIED_BYTES and named in asked:
        return True
    return any(words(sentence.text) == words(title) for sentence in sentences(one_line(request)))


# MERGED: Finding a model's quotation in what a person typed. The words that are kept are the person's, never the model's.


class Quotation(Struct, frozen=True):
    # Whole clauses, so that it cannot leave out a "never" or an "unless".
    text: str
    # It is an instruction, surely typed, that stands alone and is not said to be for now.
    may_last: bool
    is_passing: bool


def find_quotation(quote: str, turn: Told) -> Quotation:
    if not turn.attended:
        raise BadEntryError(f"no person is known to have typed turn {turn.id}")
    wanted = fold(quote).strip(_MARKS)
    for sentence, voice in _typed(turn.prompt):
        if _holds(sentence, wanted):
            return _quotation(sentence, voice, wanted, turn.prompt)
    raise BadEntryError(f"it is not a statement that the user typed in turn {turn.id}")


def _typed(prompt: str) -> Iterator[tuple[Sentence, Voice]]:
    for line in voiced_lines(prompt):
        if line.voice is not Voice.DOCUMENT:
            yield from ((sentence, line.voice) for sentence in sentences(line.text) if not sentence.asks)


def _holds(sentence: Sentence, wanted: str) -> bool:
    """Words that the user only quotes are not the user's."""
    is_own = any(word.strip(QUOTATION) for word in set(words(wanted)) & set(words(fold(sentence.masked))))
    is_unspaced = not wanted.isascii() and wanted[:2] in fold(sentence.masked)
    return len(wanted.encode()) >= _SHORTEST and wanted in fold(sentence.text) and (is_own or is_unspaced)


def _quotation(sentence: Sentence, voice: Voice, wanted: str, prompt: str) -> Quotation:
    is_passing = _is_passing(sentence)
    for found in rules.find_instructions(prompt):
        if found.text in sentence.text and overlap(found.text, wanted):
            is_unsure = voice is Voice.UNSURE or _needs_context(found)
            return Quotation(found.text, not (is_unsure or is_passing), is_passing)
    return Quotation(sentence.text.strip(" -*"), False, is_passing)


def _needs_context(found: rules.Instruction) -> bool:
    """In another topic nobody knows what "it" or "that folder" was."""
    if found.lasting or found.candidate:
        return False
    return any(clauses.opens("back_reference", [word]) for word in words(found.text))


def _is_passing(sentence: Sentence) -> bool:
    language = cues.language_of(sentence.masked)
    if language == "en":
        return clauses.has("temporary", words(sentence.masked))
    return cues.pattern(language, "temporary").search(sentence.masked) is not None


def overlap(first: str, second: str) -> bool:
    """Whether either text is part of the other."""
    shorter, longer = sorted((fold(first).strip(_MARKS), fold(second).strip(_MARKS)), key=len)
    return shorter in longer
