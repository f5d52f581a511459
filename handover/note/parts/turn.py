"""The latest turns: the goal, where the work stands, and the turn that was cut off."""

from collections.abc import Iterator

from handover.extract import pasted, plans, prose, requests
from handover.host.work_state import WorkState
from handover.model.events import Referent
from handover.model.items import (
    BackgroundItem,
    BlockItem,
    CheckItem,
    CommandItem,
    DoneItem,
    FileItem,
    GoalItem,
    Item,
    Kind,
    Outcome,
    ReferenceItem,
    RemarkItem,
    ReplyItem,
    RequestItem,
    SummaryItem,
    TitleSource,
    oldest_first,
)
from handover.note import header
from handover.note.brief import Line
from handover.note.parts import progress, quotes
from handover.note.parts.requests import reference_lines, request_lines
from handover.note.sheet import Story, quote
from handover.text import clip, clip_middle, code, one_line, unbroken

# A closing reply this short, such as one to a background task's notice, needs the one before it.
_SLIGHT_REPLY = 300
# The rank of what is unresolved.
UNRESOLVED = 2.8
_ELSEWHERE = ("state",)
# A request this short leans on the reply before it.
_LEANING = 300
_MOST_COMMANDS, _MOST_FILES = 6, 5


# MERGED: The dialogue outside a cut turn: the goal, and where the work stands.


def dialogue_lines(story: Story) -> Iterator[Line]:
    standing = [] if story.is_cut else list(_standing(story))
    yield from _goal(story)
    yield from standing
    yield from request_lines(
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
        texts = (quotes.request(story, first, limit) for limit in (300, 700, 1500))
        later = [story.count_since("followed", first)] if story.requests_since(first) else []
        tag = story.tag(first, *later, dated=True)
        forms = tuple(_goal_label(story, first, text) + quote(text + tag) for text in texts)
        yield Line("goal", forms, (first,), 3.5, 3 if first.current else 5, elsewhere=_ELSEWHERE)
        yield from reference_lines(story, first, "goal", 6, with_texts=False)
    if began := story.sheet.began:
        text = clip(unbroken(began.text), 240)
        yield Line("goal", (story.say("branch_began", text=text, day=story.day(began.source.at)),), (), 5.8)


def _reason(story: Story, first: RequestItem, plan: Item) -> Iterator[Line]:
    """The request says only to implement the plan, so the plan says what for."""
    why = plans.reason(plan.text) or plans.title(plan.text)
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
    return quotes.labeled(story, label, first, text) + "\n\n"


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
        if request.changed_files or request.source.at < changed or requests.is_satisfied(words):
            return None
        if requests.complains(words):
            return request
    return None


def _current_summaries(story: Story) -> list[SummaryItem]:
    return [summary for summary in story.of(SummaryItem)[-1:] if summary.source.at >= story.topic.updated]


def _label(story: Story, request: RequestItem) -> str:
    if request.question:
        return story.say("in_answer", question=request.question)
    return story.say("last_request" if request.current else "user_asked")


def _quoted(story: Story, request: RequestItem, label: str, rank: float) -> Line:
    texts = (quotes.request(story, request, limit) for limit in (250, 600))
    forms = tuple(f"{quotes.labeled(story, label, request, text)}\n\n{quote(text)}" for text in texts)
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


# MERGED: The turn that was cut off. It gets the most room, since nothing else sums it up.


def cut_lines(story: Story) -> Iterator[Line]:
    if story.is_cut:
        yield from _answered(story)
        yield from _requests(story)
        yield from _remarks(story)
        yield from _commands(story)
        yield from _last_edits(story)
        yield from _background(story)


def _line(forms: tuple[str, ...], items: tuple[Item, ...], rank: float, delay: float = 0) -> Line:
    return Line("cut", forms, items, rank, delay, elsewhere=_ELSEWHERE)


def _answered(story: Story) -> Iterator[Line]:
    """The end of the reply that the request answers."""
    request = story.turn[0]
    before = [reply for reply in story.of(ReplyItem) if reply.source.at < request.source.at]
    if before and story.requests_since(before[-1]) == 1 and len(request.text) <= _LEANING:
        limits = (500, 1300, 2200) if request.question else (300, 800)
        forms = tuple(
            f"{story.say('had_said')}\n\n{quote(quotes.end_of(before[-1].text, n))}" for n in limits
        )
        yield _line(forms, (before[-1],), 3 if request.question else 6, 3.5)
    elif request.question:
        yield _line((story.say("in_answer", question=request.question),), (), 3)


def _requests(story: Story) -> Iterator[Line]:
    """The last form of each is the complete request."""
    for request in story.turn:
        label = story.say("user_asked" if request is story.turn[0] else "user_added")
        whole = quotes.complete(request)
        shorter = (quotes.request(story, request, limit) for limit in (400, 1500, 3000) if limit < len(whole))
        texts = [*dict.fromkeys(shorter), whole]
        forms = tuple(f"{quotes.labeled(story, label, request, text)}\n\n{quote(text)}" for text in texts)
        yield _line(forms, (request,), 2, 2.5)
    for request in story.turn:
        yield from reference_lines(story, request, "cut", 2)


def _remarks(story: Story) -> Iterator[Line]:
    """The newest in full, and older ones ever shorter. One that only announces a step gives way to one that tells."""
    said = oldest_first([*story.in_turn(ReplyItem), *story.in_turn(RemarkItem)])
    if said:
        yield Line("cut", (story.say("remarks"),), (), 3, leads=True, elsewhere=_ELSEWHERE)
    for age, remark in zip(range(len(said) - 1, -1, -1), said, strict=True):
        text = unbroken(remark.text)
        limits = (600, 2500) if age < 2 else (280, 700, 1500)
        rank = 3 + age * 0.25 + (2 if age > 3 and len(text) < 80 else 0)
        yield _line(
            tuple(f"- {clip_middle(text, limit)}" for limit in limits),
            (remark,),
            rank,
            1.5 if age < 2 else 2.5,
        )


def _commands(story: Story) -> Iterator[Line]:
    own_runs = [item for item in story.in_turn(ReferenceItem) if item.referent is Referent.RUN]
    told = {item.text for item in (*own_runs, *_in_background(story))}
    ran = [command for command in story.in_turn(CommandItem) if command.text not in told][-_MOST_COMMANDS:]
    if ran:
        yield Line("cut", (story.say("last_commands"),), (), 4, leads=True, elsewhere=_ELSEWHERE)
    for index, command in enumerate(ran):
        yield _line((progress.command_entry(story, command),), (command,), 4 + (len(ran) - 1 - index) * 1.2)


def _in_background(story: Story) -> list[BackgroundItem]:
    """Only the session that started a command hears of its end, so those of earlier sessions say nothing."""
    session = story.topic.session or story.turn[-1].source.session
    return [
        item for item in story.of(BackgroundItem) if item.source.session == session and not story.style.shared
    ]


def _background(story: Story) -> Iterator[Line]:
    commands = _in_background(story)
    if commands:
        yield Line("cut", (story.say("background"),), (), 2.5, leads=True, elsewhere=_ELSEWHERE)
    for item in commands:
        command = code(clip(unbroken(item.text), 200))
        entry = story.say(f"background_{item.fate}", command=command, agent=story.who)
        yield _line((f"- {entry}",), (item,), 2.5)


def _last_edits(story: Story) -> Iterator[Line]:
    """What it did after its last words and commands."""
    told = (item.source.at for item in (*story.in_turn(RemarkItem), *story.in_turn(CommandItem)))
    last = max(told, default=0.0)
    edited = [file.text for file in story.in_turn(FileItem) if file.source.at > last]
    if edited:
        yield _line((story.say("then_edited", files=", ".join(map(code, edited[-_MOST_FILES:]))),), (), 4)


# MERGED: The first lines: who stopped, why and when, and what git did since.


def block_lines(story: Story) -> Iterator[Line]:
    for block in story.of(BlockItem):
        yield Line("state", (story.say("blocked", text=one_line(block.text)),), (block,), 0)


def state_lines(story: Story) -> Iterator[Line]:
    if story.turn and story.style.shared:
        phrase = "shared_unfinished" if story.is_cut else "shared_answered"
        yield Line("state", (story.say(phrase, agent=story.who),), (), 0)
    elif story.turn:
        text = header.state(
            story.words, story.topic, story.turn[-1].answer, story.sheet.since or WorkState({})
        )
        yield Line("state", (text,), (), 0)
        yield from header.branch_pr(story.words, story.sheet.branch_pr)
