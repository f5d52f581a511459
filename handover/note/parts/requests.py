"""What else the user said, and what a request only points at."""

from collections.abc import Iterator

from msgspec.structs import replace

from handover.extract import pasted, requests, rules
from handover.model.events import Ending, Referent
from handover.model.items import DecisionItem, Item, Origin, ReferenceItem, RequestItem, oldest_first
from handover.note.brief import Line
from handover.note.parts import quotes
from handover.note.sheet import Sheet
from handover.text import clip, clip_middle, code, unbroken

# The lengths of a request and of the reply to it, in each form.
_FORMS = ((200, 0), (240, 180), (300, 340), (600, 700))
_RECENT = 3
# Beyond this, a request is mostly a review or a log, which its turn has dealt with.
_TYPED = 600
_FRAGMENT = 12
_ENDINGS = {Ending.INTERRUPTED: "was_interrupted", Ending.LIMIT: "unfinished", Ending.ERROR: "unfinished"}

_REFERENCE_LENGTHS = {
    Referent.TEXT: (700, 2500, 6000),
    Referent.SELECTION: (300, 1500),
    Referent.RUN: (500, 1500),
}


def request_lines(sheet: Sheet, told: list[Item], told_reply: Item | None) -> Iterator[Line]:
    """The earlier requests that still bind or explain, with what came of them. What is told is quoted by other parts."""
    answers = [item for item in sheet.of(DecisionItem) if item.origin is Origin.USER]
    asked = [request for request in sheet.of(RequestItem) if not request.current and request not in told]
    outcomes = {request.id: _outcome(sheet, request) for request in asked}
    if told_reply:
        outcomes |= {request.id: "" for request in asked if request.source.is_turn_of(told_reply.source)}
    telling = [request for request in asked if _still_tells(sheet, request, outcomes[request.id])]
    earlier: list[RequestItem | DecisionItem] = oldest_first([*telling, *answers])
    if earlier:
        lead, first = sheet.say("earlier"), sheet.of(RequestItem)[:1]
        if any(len(item.in_full) > _FORMS[0][0] for item in earlier if item not in first):
            lead += sheet.say("earlier_shortened", where=quotes.where_in_full(sheet))
        yield Line("requests", (lead,), (), 5, leads=True)
    day = ""
    for index, item in enumerate(earlier):
        age = len(earlier) - 1 - index
        is_dated = sheet.day(item.source.at) != day
        day = sheet.day(item.source.at)
        if isinstance(item, DecisionItem):
            yield _chosen(sheet, item, age, is_dated)
        else:
            yield _entry(sheet, item, outcomes[item.id], age, is_dated)


def reference_lines(
    sheet: Sheet, request: Item, slot: str, rank: float, with_texts: bool = True
) -> Iterator[Line]:
    """What a request only points at. None of it is the user's words."""
    if sheet.style.shared:  # They name this machine's files.
        return
    for item in sheet.of(ReferenceItem):
        if item.request_id == request.id and (with_texts or not item.content):
            yield Line(slot, _reference_forms(sheet, item), (item,), rank, 2, elsewhere=("state",))


def _chosen(sheet: Sheet, answer: DecisionItem, age: int, dated: bool) -> Line:
    entry = sheet.say("chose", question=clip(answer.question, 160), text=clip(unbroken(answer.text), 240))
    forms = (f"- {entry}{sheet.tag(answer, dated=dated)}",)
    return Line("requests", forms, (answer,), 6 + age * 0.05, elsewhere=("decisions",))


def _outcome(sheet: Sheet, request: RequestItem) -> str:
    """Words typed during a turn share its reply, which is shown once. Beside later work, old replies distract."""
    later = [other for other in sheet.of(RequestItem) if other.source.at > request.source.at]
    if request.ending != Ending.ANSWERED or any(other.source.is_turn_of(request.source) for other in later):
        return ""
    is_old = sheet.requests_since(request) > _RECENT
    is_overtaken = sheet.is_cut or (sheet.style.terse and any(other.changed_files for other in later))
    if is_old and is_overtaken:
        return ""
    return request.answer


def _still_tells(sheet: Sheet, request: RequestItem, outcome: str) -> bool:
    if request is sheet.of(RequestItem)[0]:
        return bool(outcome)
    if _binds(sheet, request):
        return True
    if requests.is_errand(request.text) or requests.beside_approval(request.text) == "":
        return False
    if sheet.requests_since(request) <= 1 or request.ending in (Ending.LIMIT, Ending.ERROR):
        return True  # The latest request may lean on the one before, and one that was cut is still to do.
    if _is_pasted(request):
        return bool(outcome) and not (request.changed_files and sheet.style.terse)
    if request.question:
        return request.ending == Ending.ANSWERED
    return bool(outcome) or not (_is_question(request) or _is_fragment(request))


def _binds(sheet: Sheet, request: RequestItem) -> bool:
    return not _is_pasted(request) and bool(quotes.bindings_in(sheet, request))


def _is_only_a_rule(request: RequestItem) -> bool:
    """The rules have it already, unless it has ended since."""
    words = request.text.rstrip(".。")
    return any(found.lasting and found.text == words for found in rules.find_instructions(words))


def _is_question(request: RequestItem) -> bool:
    return (
        request.ending == Ending.ANSWERED
        and not request.changed_files
        and requests.asks_for_words(request.text)
    )


def _is_fragment(request: RequestItem) -> bool:
    """A few words that led to no change say nothing without the talk around them."""
    return len(request.text) < _FRAGMENT and request.text.isascii() and not request.changed_files


def _is_pasted(request: RequestItem) -> bool:
    text = request.in_full
    return len(text) > _TYPED or 2 * len(pasted.own_words(text)) < len(text)


def _entry(sheet: Sheet, request: RequestItem, outcome: str, age: int, dated: bool) -> Line:
    is_goal = request is sheet.of(RequestItem)[0]
    lengths = list(_FORMS)
    if is_goal or (outcome and not _still_tells(sheet, request, "")):
        del lengths[0]  # It says nothing without its reply.
    notes = []
    if request.ending in _ENDINGS:
        notes.append(sheet.say(_ENDINGS[request.ending]))
    tag = sheet.tag(request, *notes, dated=dated)
    forms = []
    for asked, replied in lengths:
        if is_goal:
            entry = f"- {sheet.say('first_answer')}{tag}"
        else:
            entry = f"- {_words(sheet, request, asked)}{tag}"
        if outcome and replied:
            entry += f" → {clip(outcome, replied)}"
        forms.append(entry)
    rank = _rank(sheet, request, age)
    if is_goal:
        rank += 2
    delay = 2.5 if age else 1
    return Line("requests", tuple(forms), (request,), rank, delay)


def _rank(sheet: Sheet, request: RequestItem, age: int) -> float:
    """What binds, explains or has just been said comes first. Talk that changed no file gives way to work."""
    explains = not _is_pasted(request) and requests.gives_reason(request.text)
    if _is_only_a_rule(request):
        return 11
    if explains or _binds(sheet, request) or sheet.requests_since(request) <= 1:
        return 6 + age * 0.1
    rank = 7 + age * 0.1
    if not request.changed_files:
        rank += 0.5
    return rank


def _words(sheet: Sheet, request: RequestItem, limit: int) -> str:
    if len(request.whole) > limit:
        request = replace(request, whole="")
    text = unbroken(quotes.request(sheet, request, limit))
    if request.question:
        return sheet.say("asked", question=clip(request.question, limit + 40), text=text)
    return f'"{text}"'


def _reference_forms(sheet: Sheet, item: ReferenceItem) -> tuple[str, ...]:
    label = _reference_label(sheet, item)
    if not item.content:
        return (f"{label}.",)
    texts = dict.fromkeys(clip_middle(item.content, limit) for limit in _REFERENCE_LENGTHS[item.referent])
    return tuple(f"{quotes.labeled(sheet, label, item, text)}\n\n{quotes.quote(text)}" for text in texts)


def _reference_label(sheet: Sheet, item: ReferenceItem) -> str:
    name, path = code(clip(unbroken(item.text), 200)), code(item.path)
    if item.referent is Referent.PICTURE:
        phrase = "picture" if item.path else "picture_pasted"
        label = sheet.say(phrase, name=item.text, path=path)
        if command := quotes.full_command(sheet):
            label += sheet.say("picture_again", command=command)
        return label
    if item.referent is Referent.SELECTION and item.text != item.path:
        path += f" ({item.text})"
    if item.referent is Referent.TEXT and item.path:
        name += f" ({path})"
    return sheet.say(f"refers_{item.referent}", name=name, path=path)
