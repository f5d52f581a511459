"""The dialogue outside a cut turn: the goal, where the work stands, and what else the user said."""

from collections.abc import Iterator
from dataclasses import replace

from handover.events import Ending
from handover.items import Item, Kind, Origin, oldest_first
from handover.note.lines import Line, quote
from handover.note.parts import quoting, references
from handover.note.story import Story
from handover.text import clip, clip_middle, one_line

# A closing reply this short, such as one to a background task's notice, needs the one before it.
_SLIGHT_REPLY = 300
# The lengths of an earlier request and of the reply to it, in each form.
_EARLIER = ((130, 0), (220, 160), (300, 340), (600, 700))
_REPLIES_BESIDE_A_CUT = 3
_ENDINGS = {Ending.INTERRUPTED: "was_interrupted", Ending.LIMIT: "unfinished", Ending.ERROR: "unfinished"}


def lines(story: Story) -> Iterator[Line]:
    yield from _goal(story)
    if not story.is_cut:
        yield from _standing(story)
    yield from _also_said(story)


def _goal(story: Story) -> Iterator[Line]:
    first = next(iter(story.of(Kind.REQUEST)), None)
    if first and not (story.is_cut and first.current):
        texts = (quoting.request(story, first, limit) for limit in (300, 700, 1500))
        later = [story.count_since("followed", first)] if story.requests_since(first) else []
        tag = story.tag(first, *later, dated=True)
        forms = tuple(_goal_label(story, first, text) + quote(text + tag) for text in texts)
        yield Line("goal", forms, (first,), 3.5, 3 if first.current else 5, elsewhere=("state",))
        yield from references.lines(story, first, "goal", 6, with_texts=False)
    if began := story.sheet.began:
        text = clip(one_line(began.text), 240)
        yield Line("goal", (story.say("branch_began", text=text, day=story.day(began.source.at)),), (), 7)


def _goal_label(story: Story, first: Item, text: str) -> str:
    if text == first.in_full:
        return ""
    return quoting.labeled(story, story.say("first_request"), first, text) + "\n\n"


def _standing(story: Story) -> Iterator[Line]:
    """The model's summary while it is current; and always the last exchange, which the summary may have got wrong."""
    first, summaries = next(iter(story.of(Kind.REQUEST)), None), _current_summaries(story)
    for summary in summaries:
        yield Line("reply", (summary.text + story.tag(summary),), (summary,), 3, elsewhere=("state",))
    for request in story.turn[-3:]:
        if request is not first:
            yield _last_request(story, request)
    replies = _closing_replies(story)
    for reply in replies:
        limits = (500, 1100) if summaries or reply is not replies[-1] else (500, 1300, 2400)
        label = story.say("replied", agent=story.who)
        forms = tuple(f"{label}\n\n{quote(clip_middle(reply.text, limit))}" for limit in limits)
        yield Line("reply", forms, (reply,), 4, 3.5, elsewhere=("state",))


def _current_summaries(story: Story) -> list[Item]:
    return [summary for summary in story.of(Kind.SUMMARY)[-1:] if summary.source.at >= story.topic.updated]


def _last_request(story: Story, request: Item) -> Line:
    label = story.say("in_answer", question=request.context) if request.context else story.say("last_request")
    texts = (quoting.request(story, request, limit) for limit in (250, 600))
    forms = tuple(f"{quoting.labeled(story, label, request, text)}\n\n{quote(text)}" for text in texts)
    return Line("reply", forms, (request,), 3.5, 5, elsewhere=("state",))


def _closing_replies(story: Story) -> list[Item]:
    replies = story.in_turn(Kind.REPLY)
    fuller = [reply for reply in replies[:-1] if len(reply.text) > _SLIGHT_REPLY > len(replies[-1].text)]
    return fuller[-1:] + replies[-1:]


def _also_said(story: Story) -> Iterator[Line]:
    answers = [item for item in story.of(Kind.DECISION) if item.origin is Origin.USER]
    earlier = oldest_first(
        [*(request for request in story.of(Kind.REQUEST) if not request.current), *answers]
    )
    if earlier:
        lead, first = story.say("earlier"), story.of(Kind.REQUEST)[:1]
        if any(len(item.in_full) > _EARLIER[0][0] for item in earlier if item not in first):
            lead += story.say("earlier_shortened", where=quoting.where_in_full(story))
        yield Line("requests", (lead,), (), 5, leads=True)
    day = ""
    for index, item in enumerate(earlier):
        age = len(earlier) - 1 - index
        is_dated, day = story.day(item.source.at) != day, story.day(item.source.at)
        if item.kind is Kind.DECISION:
            yield _chosen(story, item, age, is_dated)
        else:
            yield from _earlier(story, item, _outcome(story, item, earlier[index + 1 :]), age, is_dated)


def _chosen(story: Story, answer: Item, age: int, dated: bool) -> Line:
    entry = story.say("chose", question=clip(answer.context, 160), text=clip(one_line(answer.text), 240))
    forms = (f"- {entry}{story.tag(answer, dated=dated)}",)
    return Line("requests", forms, (answer,), 6 + age * 0.05, elsewhere=("decisions",))


def _outcome(story: Story, request: Item, later: list[Item]) -> str:
    """Words typed during a turn share its reply, which is shown once. Beside a cut turn, old replies only distract."""
    if request.status != Ending.ANSWERED or (
        story.is_cut and story.requests_since(request) > _REPLIES_BESIDE_A_CUT
    ):
        return ""
    turns = {
        (item.source.session, item.source.turn) for item in (*later, *story.turn) if item.kind is Kind.REQUEST
    }
    return "" if (request.source.session, request.source.turn) in turns else request.outcome


def _earlier(story: Story, request: Item, outcome: str, age: int, dated: bool) -> Iterator[Line]:
    is_goal = request is story.of(Kind.REQUEST)[0]
    if is_goal and not outcome:
        return
    notes = [story.say(_ENDINGS[Ending(request.status)])] if request.status in _ENDINGS else []
    tag, forms = story.tag(request, *notes, dated=dated), []
    for asked, replied in _EARLIER[is_goal:]:
        entry = f"- {story.say('first_request') if is_goal else _words(story, request, asked)}{tag}"
        forms.append(f"{entry} → {clip(outcome, replied)}" if outcome and replied else entry)
    yield Line("requests", tuple(forms), (request,), _rank(request, age) + 2 * is_goal, 2.5 if age else 1)


def _rank(request: Item, age: int) -> float:
    """Talk that changed no file gives way to work, and a bare paste to words."""
    return 7 + age * 0.1 + (0 if request.runs else 1) + (4 if request.text.startswith("[pasted") else 0)


def _words(story: Story, request: Item, limit: int) -> str:
    gist = request if len(request.whole) <= limit else replace(request, whole="")
    text = one_line(quoting.request(story, gist, limit))
    return (
        story.say("asked", question=clip(request.context, limit + 40), text=text)
        if request.context
        else f'"{text}"'
    )
