"""The turn that was cut off. It gets the most room, since nothing else sums it up."""

from collections.abc import Iterator

from handover.events import Referent
from handover.items import (
    BackgroundItem,
    CommandItem,
    FileItem,
    Item,
    ReferenceItem,
    RemarkItem,
    ReplyItem,
    oldest_first,
)
from handover.note.lines import Line, quote
from handover.note.parts import checks, quoting, references
from handover.note.story import Story
from handover.text import clip, clip_middle, code, unbroken

_ELSEWHERE = ("state",)
# A request this short leans on the reply before it.
_LEANING = 300
_MOST_COMMANDS, _MOST_FILES = 6, 5


def lines(story: Story) -> Iterator[Line]:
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
            f"{story.say('had_said')}\n\n{quote(quoting.end_of(before[-1].text, n))}" for n in limits
        )
        yield _line(forms, (before[-1],), 3 if request.question else 6, 3.5)
    elif request.question:
        yield _line((story.say("in_answer", question=request.question),), (), 3)


def _requests(story: Story) -> Iterator[Line]:
    """The last form of each is the complete request."""
    for request in story.turn:
        label = story.say("user_asked" if request is story.turn[0] else "user_added")
        whole = quoting.complete(request)
        shorter = (
            quoting.request(story, request, limit) for limit in (400, 1500, 3000) if limit < len(whole)
        )
        texts = [*dict.fromkeys(shorter), whole]
        forms = tuple(f"{quoting.labeled(story, label, request, text)}\n\n{quote(text)}" for text in texts)
        yield _line(forms, (request,), 2, 2.5)
    for request in story.turn:
        yield from references.lines(story, request, "cut", 2)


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
        yield _line((checks.command_entry(story, command),), (command,), 4 + (len(ran) - 1 - index) * 1.2)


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
