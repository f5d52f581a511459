"""The dialogue outside a cut turn: the goal, and where the work stands."""

from collections.abc import Iterator

from handover.facts import pasted, plan_text, prose, replies, requests
from handover.items import (
    CheckItem,
    DoneItem,
    FileItem,
    GoalItem,
    Item,
    Kind,
    Outcome,
    ReplyItem,
    RequestItem,
    SummaryItem,
    TitleSource,
)
from handover.note.lines import Line, quote
from handover.note.parts import earlier, quoting, references
from handover.note.story import Story
from handover.text import clip, clip_middle, unbroken

# A closing reply this short, such as one to a background task's notice, needs the one before it.
_SLIGHT_REPLY = 300
# The rank of what is unresolved.
UNRESOLVED = 2.8
_ELSEWHERE = ("state",)


def lines(story: Story) -> Iterator[Line]:
    standing = [] if story.is_cut else list(_standing(story))
    yield from _goal(story)
    yield from standing
    yield from earlier.lines(
        story, [item for line in standing for item in line.items] + _answered_by(story, standing)
    )


def _answered_by(story: Story, standing: list[Line]) -> list[Item]:
    """The requests whose reply is shown already."""
    shown = [item.source for line in standing for item in line.items if item.kind is Kind.REPLY]
    return [first for first in story.of(RequestItem)[:1] if any(map(first.source.is_turn_of, shown))]


def _goal(story: Story) -> Iterator[Line]:
    first = next(iter(story.of(RequestItem)), None)
    if first and story.plan_as_goal:
        yield from _reason(story, first, story.plan_as_goal)
    elif first and not (story.is_cut and first.current) and requests.beside_approval(first.text) != "":
        texts = (quoting.request(story, first, limit) for limit in (300, 700, 1500))
        later = [story.count_since("followed", first)] if story.requests_since(first) else []
        tag = story.tag(first, *later, dated=True)
        forms = tuple(_goal_label(story, first, text) + quote(text + tag) for text in texts)
        yield Line("goal", forms, (first,), 3.5, 3 if first.current else 5, elsewhere=_ELSEWHERE)
        yield from references.lines(story, first, "goal", 6, with_texts=False)
    if began := story.sheet.began:
        text = clip(unbroken(began.text), 240)
        yield Line("goal", (story.say("branch_began", text=text, day=story.day(began.source.at)),), (), 5.8)


def _reason(story: Story, first: RequestItem, plan: Item) -> Iterator[Line]:
    """The request says only to implement the plan, so the plan says what for."""
    why = plan_text.reason(plan.text) or plan_text.title(plan.text)
    forms = tuple(f"{story.say('plan_reason')}\n\n{quote(clip(why, limit))}" for limit in (400, 900))
    yield Line("goal", forms, (), 3, 4, elsewhere=_ELSEWHERE)
    added = requests.beside_approval(first.in_full)
    if added and not (story.is_cut and first.current):
        text = f"{story.say('plan_feedback')}\n\n{quote(clip_middle(added, 700))}"
        yield Line("goal", (text,), (first,), 3.5, elsewhere=_ELSEWHERE)


def _goal_label(story: Story, first: Item, text: str) -> str:
    has_moved_on = any(title.taken_from is TitleSource.COMMITS for title in story.of(GoalItem))
    if text == first.in_full and not has_moved_on:
        return ""
    label = story.say("moved_on" if has_moved_on else "first_request")
    return quoting.labeled(story, label, first, text) + "\n\n"


def _standing(story: Story) -> Iterator[Line]:
    """What is unresolved; the model's summary while it is current; and the last exchange that says something."""
    asked, answers = story.turn, _closing(story.in_turn(ReplyItem))
    before = _before_a_receipt(story, answers)
    if before:
        asked = [request for request in story.of(RequestItem) if request.source.is_turn_of(before[-1].source)]
    complaint, summaries = _complaint(story), _current_summaries(story)
    if complaint:
        yield _quoted(story, complaint, story.say("unresolved"), UNRESOLVED)
    for summary in summaries:
        yield Line("reply", (summary.text + story.tag(summary),), (summary,), 3, elsewhere=_ELSEWHERE)
    for request in asked[-3:]:
        if request not in (complaint, *story.of(RequestItem)[:1]):
            yield _quoted(story, request, _label(story, request), 3.5)
    for reply in (shown := before or answers):
        limits = (500, 1100) if summaries or reply is not shown[-1] else (500, 900, 1300, 2400)
        label = story.say("replied", agent=story.who)
        forms = tuple(f"{label}\n\n{quote(clip_middle(reply.text, limit))}" for limit in limits)
        yield Line("reply", forms, (reply,), 4, 3.5 if summaries else 1.4, elsewhere=_ELSEWHERE)
    if before:
        yield _receipt(story, answers[-1])


def _complaint(story: Story) -> RequestItem | None:
    """The user's last word that something does not work, if no change and no word of theirs came after it."""
    changes = [
        *story.of(FileItem),
        *(check for check in story.of(CheckItem) if check.outcome is Outcome.PASSED),
    ]
    changed = max((change.source.at for change in changes), default=0.0)
    for request in reversed(story.of(RequestItem)[1:]):
        words = pasted.own_words(request.text)
        if request.changed_files or request.source.at < changed or replies.is_satisfied(words):
            return None
        if replies.complains(words):
            return request
    return None


def _current_summaries(story: Story) -> list[SummaryItem]:
    return [summary for summary in story.of(SummaryItem)[-1:] if summary.source.at >= story.topic.updated]


def _label(story: Story, request: RequestItem) -> str:
    if request.question:
        return story.say("in_answer", question=request.question)
    return story.say("last_request" if request.current else "user_asked")


def _quoted(story: Story, request: RequestItem, label: str, rank: float) -> Line:
    texts = (quoting.request(story, request, limit) for limit in (250, 600))
    forms = tuple(f"{quoting.labeled(story, label, request, text)}\n\n{quote(text)}" for text in texts)
    return Line("reply", forms, (request,), rank, 5, elsewhere=_ELSEWHERE)


def _closing(answers: list[ReplyItem]) -> list[ReplyItem]:
    fuller = [reply for reply in answers[:-1] if len(reply.text) > _SLIGHT_REPLY > len(answers[-1].text)]
    return fuller[-1:] + answers[-1:]


def _before_a_receipt(story: Story, answers: list[ReplyItem]) -> list[ReplyItem]:
    """The reply that still says where the work stands, since the turns after it only delivered the work."""
    if not answers or not all(reply.is_receipt for reply in answers):
        return []
    before = _closing(
        [r for r in story.of(ReplyItem) if not r.is_receipt and r.source.at < story.turn[0].source.at]
    )
    is_outdated = any(
        file.source.at > reply.source.at for reply in before[-1:] for file in story.of(FileItem)
    )
    return [] if is_outdated else before


def _receipt(story: Story, reply: Item) -> Line:
    """A commit has its own line, so only its hash is given."""
    request = story.turn[-1]
    commits = [f"`{done.commit}`" for done in story.in_turn(DoneItem) if done.commit]
    said = story.say("then_said", text=clip(unbroken(request.text), 200))
    is_more = "push" in reply.text.lower() or not commits
    done = prose.lead(reply.text, 140) if is_more else story.say("then_committed", commits=", ".join(commits))
    return Line("reply", (f"{said} → {done}",), (request,), 3.9, elsewhere=_ELSEWHERE)
