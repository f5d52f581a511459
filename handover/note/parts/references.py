"""What a request only points at. None of it is the user's words."""

from collections.abc import Iterator

from msgspec.structs import replace

from handover.events import Referent
from handover.items import Item, Kind
from handover.note.lines import Line, quote
from handover.note.parts import quoting
from handover.note.story import Story
from handover.text import clip, clip_middle, code, unbroken

_LIMITS = {Referent.TEXT: (700, 2500, 6000), Referent.SELECTION: (300, 1500), Referent.RUN: (500, 1500)}


def of(story: Story, request: Item) -> list[Item]:
    """A shared note has none: they name this machine's files."""
    return [item for item in story.of(Kind.REFERENCE) if item.after == request.id and not story.style.shared]


def lines(story: Story, request: Item, slot: str, rank: float, with_texts: bool = True) -> Iterator[Line]:
    for item in of(story, request):
        if with_texts or not item.whole:
            yield Line(slot, _forms(story, item), (replace(item, after=""),), rank, 2, elsewhere=("state",))


def _forms(story: Story, item: Item) -> tuple[str, ...]:
    label = _label(story, item)
    if not item.whole:
        return (f"{label}.",)
    texts = dict.fromkeys(clip_middle(item.whole, limit) for limit in _LIMITS[Referent(item.status)])
    return tuple(f"{quoting.labeled(story, label, item, text)}\n\n{quote(text)}" for text in texts)


def _label(story: Story, item: Item) -> str:
    name, path = code(clip(unbroken(item.text), 200)), code(item.context)
    if item.status == Referent.PICTURE:
        where = story.say("picture" if item.context else "picture_pasted", name=item.text, path=path)
        command = quoting.full_command(story)
        return where + (story.say("picture_again", command=command) if command else "")
    if item.status == Referent.SELECTION and item.text != item.context:
        path += f" ({item.text})"
    if item.status == Referent.TEXT and item.context:
        name += f" ({path})"
    return story.say(f"refers_{item.status}", name=name, path=path)
