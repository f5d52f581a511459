"""The summarizer's answer is untrusted. Each entry is checked alone: a bad one is dropped, and the rest stand."""

import contextlib
import json
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from handover.extract.cues import sentences, words
from handover.model.items import Item, Kind, Origin, Reason, RuleStatus
from handover.note import markdown
from handover.privacy import ERASED, Cleaner
from handover.summarize import form, parse
from handover.summarize.form import BadEntryError
from handover.summarize.prompt import Prompt, ShownTurn
from handover.summarize.quotation import find_quotation
from handover.text import clip, fold, one_line

_REASONS = {"done": Reason.SETTLED, "dropped": Reason.DROPPED, "wrong": Reason.WRONG}
_MOST_ENTRIES = 60
_TITLE, _LINE, _PROSE = 100, 400, 900
# A shorter run of words can be in the instructions, or in a request, by chance.
_COPIED_BYTES = 30
_MARKUP = re.compile(r"^(?:[#>~<=+*\s-]|`{3,}\w*|\[[ x]\] )+")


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
    return _Checker(prompt, clean).check(parse.fields_of(printed))


class _Checker:
    def __init__(self, prompt: Prompt, clean: Cleaner) -> None:
        self.prompt, self.clean, self.checked = prompt, clean, CheckedAnswer()
        self.only_turn: int | None = None
        if len(prompt.turns) == 1:
            (self.only_turn,) = prompt.turns

    def check(self, fields: parse.Fields) -> CheckedAnswer:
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
        if isinstance(entry, dict):
            entry = entry.get("text") or entry.get("id") or entry
        return clip(one_line(self.clean(str(entry), _LINE)), 100)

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

    def _turn(self, id: int) -> ShownTurn:
        if id not in self.prompt.turns:
            raise BadEntryError(f"it cites turn {id}, which it was not shown")
        return self.prompt.turns[id]

    def _add(self, raw: object) -> None:
        entry = parse.entry(raw, form.Addition, self.only_turn)
        kind, turn = Kind(entry.kind), self._turn(entry.turn)
        if kind in (Kind.RULE, Kind.CONSTRAINT):
            self.checked.add.append(self._quoted(kind, entry.text, turn))
        else:
            self.checked.add.append(AddedItem(kind, self._own_words(entry.text, _LINE), turn.id))

    def _quoted(self, kind: Kind, quote: str, turn: ShownTurn) -> AddedItem:
        found = find_quotation(quote, turn)
        if ERASED in (text := self.clean(found.text)):
            raise BadEntryError("it repeats what was forgotten")
        if kind is Kind.CONSTRAINT or found.may_last:
            return AddedItem(kind, text, turn.id, RuleStatus.PICKED)
        if found.is_passing:
            return AddedItem(Kind.CONSTRAINT, text, turn.id, RuleStatus.PICKED)
        return AddedItem(Kind.CONSTRAINT, text, turn.id, RuleStatus.CANDIDATE)

    def _close(self, raw: object) -> None:
        if isinstance(raw, str):
            raw = {"id": raw}
        entry = parse.entry(raw, form.Closing, self.only_turn)
        item, turn = self.prompt.offered.get(entry.id.strip().lower()), self._turn(entry.turn)
        if item is None:
            raise BadEntryError("it is not the id of an open item")
        if item.kind is Kind.RULE:
            if fold(find_quotation(entry.quote, turn).text) in fold(item.text):
                raise BadEntryError("it quotes a rule as that rule's own withdrawal")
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
        if text == "":
            self.checked.sections[heading] = ""
        else:
            self.checked.sections[heading] = self._own_words(text, _PROSE)


def _entries(key: str, value: object) -> list[object]:
    if key == "sections" and isinstance(value, dict):
        return [{"heading": heading, "text": text} for heading, text in value.items() if text is not None]
    if key in ("add", "close", "sections"):
        return parse.listed(value)
    return [value] if value else []


def _copies(title: str, request: str) -> bool:
    named, asked = fold(title), fold(request)
    if len(named.encode()) >= _COPIED_BYTES and named in asked:
        return True
    return any(words(sentence.text) == words(title) for sentence in sentences(one_line(request)))
