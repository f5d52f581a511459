"""What else the user said, and what a request only points at."""

from collections.abc import Iterator

from msgspec.structs import replace

from handover.extract import pasted, requests, rules
from handover.model.events import Ending, Referent
from handover.model.items import DecisionItem, Item, Origin, ReferenceItem, RequestItem, oldest_first
from handover.note.brief import Line
from handover.note.parts import quotes
from handover.note.sheet import Story, quote
from handover.text import clip, clip_middle, code, unbroken

# The lengths of a request and of the reply to it, in each form.
_FORMS = ((200, 0), (240, 180), (300, 340), (600, 700))
_RECENT = 3
# Beyond this, a request is mostly a review or a log, which its turn has dealt with.
_TYPED = 600
_FRAGMENT = 12
_ENDINGS = {Ending.INTERRUPTED: "was_interrupted", Ending.LIMIT: "unfinished", Ending.ERROR: "unfinished"}

_LIMITS = {Referent.TEXT: (700, 2500, 6000), Referent.SELECTION: (300, 1500), Referent.RUN: (500, 1500)}


# MERGED: What else the user said: the earlier requests that still bind or explain, with what came of them.


def request_lines(story: Story, told: list[Item]) -> Iterator[Line]:
    """`told` has the requests that other parts quote."""
    answers = [item for item in story.of(DecisionItem) if item.origin is Origin.USER]
    asked = [request for request in story.of(RequestItem) if not request.current and request not in told]
    outcomes = {request.id: _outcome(story, request) for request in asked}
    telling = [request for request in asked if _still_tells(story, request, outcomes[request.id])]
    earlier: list[RequestItem | DecisionItem] = oldest_first([*telling, *answers])
    if earlier:
        lead, first = story.say("earlier"), story.of(RequestItem)[:1]
        if any(len(item.in_full) > _FORMS[0][0] for item in earlier if item not in first):
            lead += story.say("earlier_shortened", where=quotes.where_in_full(story))
        yield Line("requests", (lead,), (), 5, leads=True)
    day = ""
    for index, item in enumerate(earlier):
        age = len(earlier) - 1 - index
        is_dated, day = story.day(item.source.at) != day, story.day(item.source.at)
        if isinstance(item, DecisionItem):
            yield _chosen(story, item, age, is_dated)
        else:
            yield _entry(story, item, outcomes[item.id], age, is_dated)


def _chosen(story: Story, answer: DecisionItem, age: int, dated: bool) -> Line:
    entry = story.say("chose", question=clip(answer.question, 160), text=clip(unbroken(answer.text), 240))
    forms = (f"- {entry}{story.tag(answer, dated=dated)}",)
    return Line("requests", forms, (answer,), 6 + age * 0.05, elsewhere=("decisions",))


def _outcome(story: Story, request: RequestItem) -> str:
    """Words typed during a turn share its reply, which is shown once. Beside later work, old replies distract."""
    later = [other for other in story.of(RequestItem) if other.source.at > request.source.at]
    if request.ending != Ending.ANSWERED or any(other.source.is_turn_of(request.source) for other in later):
        return ""
    is_old = story.requests_since(request) > _RECENT
    is_overtaken = story.is_cut or (story.style.terse and any(other.changed_files for other in later))
    return "" if is_old and is_overtaken else request.answer


def _still_tells(story: Story, request: RequestItem, outcome: str) -> bool:
    if request is story.of(RequestItem)[0]:
        return bool(outcome)
    if _binds(story, request):
        return True
    if requests.is_errand(request.text) or requests.beside_approval(request.text) == "":
        return False
    if story.requests_since(request) <= 1 or request.ending in (Ending.LIMIT, Ending.ERROR):
        return True  # The latest request may lean on the one before, and one that was cut is still to do.
    if _is_pasted(request):
        return bool(outcome) and not (request.changed_files and story.style.terse)
    if request.question:
        return request.ending == Ending.ANSWERED
    return bool(outcome) or not (_is_question(request) or _is_fragment(request))


def _binds(story: Story, request: RequestItem) -> bool:
    return not _is_pasted(request) and bool(quotes.bindings_in(story, request))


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


def _entry(story: Story, request: RequestItem, outcome: str, age: int, dated: bool) -> Line:
    is_goal = request is story.of(RequestItem)[0]
    needs_answer = is_goal or (outcome and not _still_tells(story, request, ""))
    notes = [story.say(_ENDINGS[request.ending])] if request.ending in _ENDINGS else []
    tag, forms = story.tag(request, *notes, dated=dated), []
    for asked, replied in _FORMS[1:] if needs_answer else _FORMS:
        entry = f"- {story.say('first_request') if is_goal else _words(story, request, asked)}{tag}"
        forms.append(f"{entry} → {clip(outcome, replied)}" if outcome and replied else entry)
    return Line(
        "requests", tuple(forms), (request,), _rank(story, request, age) + 2 * is_goal, 2.5 if age else 1
    )


def _rank(story: Story, request: RequestItem, age: int) -> float:
    """What binds, explains or has just been said comes first. Talk that changed no file gives way to work."""
    explains = not _is_pasted(request) and requests.gives_reason(request.text)
    if _is_only_a_rule(request):
        return 11
    if explains or _binds(story, request) or story.requests_since(request) <= 1:
        return 6 + age * 0.1
    return 7 + age * 0.1 + (0 if request.changed_files else 0.5)


def _words(story: Story, request: RequestItem, limit: int) -> str:
    gist = request if len(request.whole) <= limit else replace(request, whole="")
    text = unbroken(quotes.request(story, gist, limit))
    if request.question:
        return story.say("asked", question=clip(request.question, limit + 40), text=text)
    return f'"{text}"'


# MERGED: What a request only points at. None of it is the user's words.


def references_of(story: Story, request: Item) -> list[ReferenceItem]:
    """A shared note has none: they name this machine's files."""
    return [
        item for item in story.of(ReferenceItem) if item.request_id == request.id and not story.style.shared
    ]


def reference_lines(
    story: Story, request: Item, slot: str, rank: float, with_texts: bool = True
) -> Iterator[Line]:
    for item in references_of(story, request):
        if with_texts or not item.content:
            yield Line(slot, _forms(story, item), (item,), rank, 2, elsewhere=("state",))


def _forms(story: Story, item: ReferenceItem) -> tuple[str, ...]:
    label = _label(story, item)
    if not item.content:
        return (f"{label}.",)
    texts = dict.fromkeys(clip_middle(item.content, limit) for limit in _LIMITS[item.referent])
    return tuple(f"{quotes.labeled(story, label, item, text)}\n\n{quote(text)}" for text in texts)


def _label(story: Story, item: ReferenceItem) -> str:
    name, path = code(clip(unbroken(item.text), 200)), code(item.path)
    if item.referent is Referent.PICTURE:
        where = story.say("picture" if item.path else "picture_pasted", name=item.text, path=path)
        command = quotes.full_command(story)
        return where + (story.say("picture_again", command=command) if command else "")
    if item.referent is Referent.SELECTION and item.text != item.path:
        path += f" ({item.text})"
    if item.referent is Referent.TEXT and item.path:
        name += f" ({path})"
    return story.say(f"refers_{item.referent}", name=name, path=path)
