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
from handover.note.sheet import Sheet
from handover.text import clip, clip_middle, code, one_line, unbroken

# A closing reply this short, such as one to a background task's notice, needs the one before it.
_SLIGHT_REPLY = 300
# The rank of what is unresolved.
UNRESOLVED = 2.8
_ELSEWHERE = ("state",)
# A request this short leans on the reply before it.
_LEANING = 300
_MOST_COMMANDS, _MOST_FILES = 6, 5


def block_lines(sheet: Sheet) -> Iterator[Line]:
    for block in sheet.of(BlockItem):
        yield Line("state", (sheet.say("blocked", text=one_line(block.text)),), (block,), 0)


def state_lines(sheet: Sheet) -> Iterator[Line]:
    """The first lines: who stopped, why and when, and what git did since."""
    topic = sheet.topic_or_inferred
    if not (sheet.turn or topic.is_told_by_note):
        return
    if sheet.style.shared:
        yield Line("state", (header.shared_state(sheet.words, topic),), (), 0)
    else:
        error = sheet.turn[-1].answer if sheet.turn else ""
        yield Line("state", (header.state(sheet.words, topic, error, sheet.since or WorkState({})),), (), 0)
        yield from header.branch_pr(sheet.words, sheet.branch_pr)


def dialogue_lines(sheet: Sheet) -> Iterator[Line]:
    """The dialogue outside a cut turn: the goal, where the work stands, and the earlier requests."""
    latest: list[Line] = []
    if not sheet.is_cut:
        latest += _where_it_stands(sheet)
    told = [item for line in latest for item in line.items]
    replies = [item.source for item in told if item.kind is Kind.REPLY]
    # The first request is quoted as the goal, and is listed again only for its reply.
    told += [first for first in sheet.of(RequestItem)[:1] if any(map(first.source.is_turn_of, replies))]
    yield from _goal(sheet)
    yield from latest
    if sheet.style.earlier_requests:
        yield from request_lines(sheet, told, _quoted_whole(sheet))


def cut_lines(sheet: Sheet) -> Iterator[Line]:
    """The turn that was cut off. It gets the most room, since nothing else sums it up."""
    if sheet.is_cut:
        yield from _reply_before(sheet)
        yield from _requests(sheet)
        yield from _remarks(sheet)
        yield from _commands(sheet)
        yield from _last_edits(sheet)
        yield from _background(sheet)


def _goal(sheet: Sheet) -> Iterator[Line]:
    first = next(iter(sheet.of(RequestItem)), None)
    if first and sheet.plan_as_goal:
        yield from _plan_as_goal(sheet, first, sheet.plan_as_goal)
    elif first and not (sheet.is_cut and first.current) and requests.beside_approval(first.text) != "":
        texts = (quotes.request(sheet, first, limit) for limit in (300, 700, 1500))
        later = []
        if sheet.requests_since(first):
            later.append(sheet.say_requests_since("followed", first))
        tag = sheet.tag(first, *later, dated=True)
        forms = tuple(_goal_label(sheet, first, text) + quotes.quote(text + tag) for text in texts)
        delay = 3 if first.current else 5
        yield Line("goal", forms, (first,), 3.5, delay, elsewhere=_ELSEWHERE)
        yield from reference_lines(sheet, first, "goal", 6, with_texts=False)
    if began := sheet.began:
        text = clip(unbroken(began.text), 240)
        yield Line("goal", (sheet.say("branch_began", text=text, day=sheet.day(began.source.at)),), (), 5.8)


def _plan_as_goal(sheet: Sheet, first: RequestItem, plan: Item) -> Iterator[Line]:
    """The request says only to implement the plan, so the plan says what for."""
    why = plans.reason(plan.text) or plans.title(plan.text)
    forms = tuple(f"{sheet.say('plan_reason')}\n\n{quotes.quote(clip(why, limit))}" for limit in (400, 900))
    yield Line("goal", forms, (), 3, 4, elsewhere=_ELSEWHERE)
    added = requests.beside_approval(first.in_full)
    if added and not (sheet.is_cut and first.current):
        text = f"{sheet.say('plan_feedback')}\n\n{quotes.quote(clip_middle(added, 700))}"
        yield Line("goal", (text,), (first,), 3.5, elsewhere=_ELSEWHERE)


def _goal_label(sheet: Sheet, first: Item, text: str) -> str:
    has_moved_on = any(title.taken_from is TitleSource.COMMITS for title in sheet.of(GoalItem))
    if text == first.in_full and not has_moved_on:
        return ""
    phrase = "moved_on" if has_moved_on else "first_request"
    return quotes.labeled(sheet, sheet.say(phrase), first, text) + "\n\n"


def _where_it_stands(sheet: Sheet) -> Iterator[Line]:
    """What is unresolved; the model's summary while it is current; and the last exchange that says something."""
    asked, answers = sheet.turn, _closing(sheet.in_turn(ReplyItem))
    before = _before_a_receipt(sheet, answers)
    if before:
        asked = [request for request in sheet.of(RequestItem) if request.source.is_turn_of(before[-1].source)]
    complaint = _complaint(sheet)
    updated = sheet.topic_or_inferred.updated
    summaries = [summary for summary in sheet.of(SummaryItem)[-1:] if summary.source.at >= updated]
    if complaint:
        yield _quoted(sheet, complaint, sheet.say("unresolved"), UNRESOLVED)
    for summary in summaries:
        yield Line("reply", (summary.text + sheet.tag(summary),), (summary,), 3, elsewhere=_ELSEWHERE)
    for request in asked[-3:]:
        if request not in (complaint, *sheet.of(RequestItem)[:1]):
            yield _quoted(sheet, request, _label(sheet, request), 3.5)
    shown = before or answers
    delay = 3.5 if summaries else 1.4
    for reply in shown:
        limits = [500, 1100]
        if reply is shown[-1] and not summaries:
            limits = [500, 900, 1300, 2400]
        label = sheet.say("replied", agent=sheet.agent_title)
        forms = tuple(f"{label}\n\n{quotes.quote(clip_middle(reply.text, limit))}" for limit in limits)
        yield Line("reply", forms, (reply,), 4, delay, elsewhere=_ELSEWHERE)
    if before:
        yield _receipt(sheet, answers[-1])


def _complaint(sheet: Sheet) -> RequestItem | None:
    """The user's last word that something does not work, if no change and no word of theirs came after it."""
    changes = [
        *sheet.of(FileItem),
        *(check for check in sheet.of(CheckItem) if check.outcome is Outcome.PASSED),
    ]
    changed = max((change.source.at for change in changes), default=0.0)
    for request in reversed(sheet.of(RequestItem)[1:]):
        words = pasted.own_words(request.text)
        if request.changed_files or request.source.at < changed or requests.is_satisfied(words):
            return None
        if requests.complains(words):
            return request
    return None


def _label(sheet: Sheet, request: RequestItem) -> str:
    if request.question:
        return sheet.say("in_answer", question=request.question)
    if request.current:
        return sheet.say("last_request")
    return sheet.say("user_asked")


def _quoted(sheet: Sheet, request: RequestItem, label: str, rank: float) -> Line:
    texts = (quotes.request(sheet, request, limit) for limit in (250, 600))
    forms = tuple(f"{quotes.labeled(sheet, label, request, text)}\n\n{quotes.quote(text)}" for text in texts)
    return Line("reply", forms, (request,), rank, 5, elsewhere=_ELSEWHERE)


def _closing(answers: list[ReplyItem]) -> list[ReplyItem]:
    fuller = [reply for reply in answers[:-1] if len(reply.text) > _SLIGHT_REPLY > len(answers[-1].text)]
    return fuller[-1:] + answers[-1:]


def _before_a_receipt(sheet: Sheet, answers: list[ReplyItem]) -> list[ReplyItem]:
    """The reply that still says where the work stands, since the turns after it only delivered the work."""
    if not answers or not all(reply.is_receipt for reply in answers):
        return []
    asked = sheet.turn[0].source.at
    before = _closing(
        [reply for reply in sheet.of(ReplyItem) if not reply.is_receipt and reply.source.at < asked]
    )
    if before and any(file.source.at > before[-1].source.at for file in sheet.of(FileItem)):
        return []
    return before


def _receipt(sheet: Sheet, reply: Item) -> Line:
    """A commit has its own line, so only its hash is given."""
    request = sheet.turn[-1]
    commits = [f"`{done.commit}`" for done in sheet.in_turn(DoneItem) if done.commit]
    said = sheet.say("then_said", text=clip(unbroken(request.text), 200))
    if commits and "push" not in reply.text.lower():
        done = sheet.say("then_committed", commits=", ".join(commits))
    else:
        done = prose.lead(reply.text, 140)
    return Line("reply", (f"{said} → {done}",), (request,), 3.9, elsewhere=_ELSEWHERE)


def _cut_line(forms: tuple[str, ...], items: tuple[Item, ...], rank: float, delay: float = 0) -> Line:
    return Line("cut", forms, items, rank, delay, elsewhere=_ELSEWHERE)


def _answered_reply(sheet: Sheet) -> ReplyItem | None:
    """The reply that the request of a cut turn leans on."""
    request = sheet.turn[0]
    before = [reply for reply in sheet.of(ReplyItem) if reply.source.at < request.source.at]
    if before and sheet.requests_since(before[-1]) == 1 and len(request.text) <= _LEANING:
        return before[-1]
    return None


def _quoted_whole(sheet: Sheet) -> ReplyItem | None:
    """A reply so short that the cut turn has all of it."""
    reply = _answered_reply(sheet) if sheet.is_cut else None
    return reply if reply and len(reply.text) <= _SLIGHT_REPLY else None


def _reply_before(sheet: Sheet) -> Iterator[Line]:
    """The end of the reply that the request answers."""
    request = sheet.turn[0]
    if reply := _answered_reply(sheet):
        limits, rank = [_SLIGHT_REPLY, 800], 6
        if request.question:
            limits, rank = [500, 1300, 2200], 3
        forms = tuple(
            f"{sheet.say('had_said')}\n\n{quotes.quote(quotes.end_of(reply.text, n))}" for n in limits
        )
        yield _cut_line(forms, (reply,), rank, 3.5)
    elif request.question:
        yield _cut_line((sheet.say("in_answer", question=request.question),), (), 3)


def _requests(sheet: Sheet) -> Iterator[Line]:
    """The last form of each is the complete request."""
    for request in sheet.turn:
        label = sheet.say("user_added")
        if request is sheet.turn[0]:
            label = sheet.say("user_asked")
        whole = quotes.complete(request)
        shorter = (quotes.request(sheet, request, limit) for limit in (400, 1500, 3000) if limit < len(whole))
        texts = [*dict.fromkeys(shorter), whole]
        forms = tuple(
            f"{quotes.labeled(sheet, label, request, text)}\n\n{quotes.quote(text)}" for text in texts
        )
        yield _cut_line(forms, (request,), 2, 2.5)
    for request in sheet.turn:
        yield from reference_lines(sheet, request, "cut", 2)


def _remarks(sheet: Sheet) -> Iterator[Line]:
    """The newest in full, and older ones ever shorter. One that only announces a step gives way to one that tells."""
    said = oldest_first([*sheet.in_turn(ReplyItem), *sheet.in_turn(RemarkItem)])
    if said:
        yield Line("cut", (sheet.say("remarks"),), (), 3, leads=True, elsewhere=_ELSEWHERE)
    for index, remark in enumerate(said):
        age = len(said) - 1 - index
        text = unbroken(remark.text)
        limits, delay = [280, 700, 1500], 2.5
        if age < 2:
            limits, delay = [600, 2500], 1.5
        rank = 3 + age * 0.25
        if age > 3 and len(text) < 80:
            rank += 2
        forms = tuple(f"- {clip_middle(text, limit)}" for limit in limits)
        yield _cut_line(forms, (remark,), rank, delay)


def _commands(sheet: Sheet) -> Iterator[Line]:
    own_runs = [item for item in sheet.in_turn(ReferenceItem) if item.referent is Referent.RUN]
    told = {item.text for item in (*own_runs, *_in_background(sheet))}
    ran = [command for command in sheet.in_turn(CommandItem) if command.text not in told][-_MOST_COMMANDS:]
    if ran:
        yield Line("cut", (sheet.say("last_commands"),), (), 4, leads=True, elsewhere=_ELSEWHERE)
    for index, command in enumerate(ran):
        entry = progress.command_entry(
            sheet, command, with_evidence=not progress.is_last_failure(sheet, command)
        )
        yield _cut_line((entry,), (command,), 4 + (len(ran) - 1 - index) * 1.2)


def _in_background(sheet: Sheet) -> list[BackgroundItem]:
    """Only the session that started a command hears of its end, so those of earlier sessions say nothing."""
    session = sheet.topic_or_inferred.session or sheet.turn[-1].source.session
    return [
        item for item in sheet.of(BackgroundItem) if item.source.session == session and not sheet.style.shared
    ]


def _background(sheet: Sheet) -> Iterator[Line]:
    commands = _in_background(sheet)
    if commands:
        yield Line("cut", (sheet.say("background"),), (), 2.5, leads=True, elsewhere=_ELSEWHERE)
    for item in commands:
        command = code(clip(unbroken(item.text), 200))
        entry = sheet.say(f"background_{item.fate}", command=command, agent=sheet.agent_title)
        yield _cut_line((f"- {entry}",), (item,), 2.5)


def _last_edits(sheet: Sheet) -> Iterator[Line]:
    """What it did after its last words and commands."""
    told = (item.source.at for item in (*sheet.in_turn(RemarkItem), *sheet.in_turn(CommandItem)))
    last = max(told, default=0.0)
    edited = [file.text for file in sheet.in_turn(FileItem) if file.source.at > last]
    if edited:
        yield _cut_line((sheet.say("then_edited", files=", ".join(map(code, edited[-_MOST_FILES:]))),), (), 4)
