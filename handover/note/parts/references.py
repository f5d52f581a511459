"""What a request only points at. None of it is the user's words."""

from collections.abc import Iterator

from handover.events import Referent
from handover.items import Item, ReferenceItem
from handover.note.lines import Line, quote
from handover.note.parts import quoting
from handover.note.story import Story
from handover.text import clip, clip_middle, code, unbroken

_LIMITS = {Referent.TEXT: (700, 2500, 6000), Referent.SELECTION: (300, 1500), Referent.RUN: (500, 1500)}


def of(story: Story, request: Item) -> list[ReferenceItem]:
    """A shared note has none: they name this machine's files."""
    return [
        item for item in story.of(ReferenceItem) if item.request_id == request.id and not story.style.shared
    ]


def lines(story: Story, request: Item, slot: str, rank: float, with_texts: bool = True) -> Iterator[Line]:
    for item in of(story, request):
        if with_texts or not item.content:
            yield Line(slot, _forms(story, item), (item,), rank, 2, elsewhere=("state",))


def _forms(story: Story, item: ReferenceItem) -> tuple[str, ...]:
    label = _label(story, item)
    if not item.content:
        return (f"{label}.",)
    texts = dict.fromkeys(clip_middle(item.content, limit) for limit in _LIMITS[item.referent])
    return tuple(f"{quoting.labeled(story, label, item, text)}\n\n{quote(text)}" for text in texts)


def _label(story: Story, item: ReferenceItem) -> str:
    name, path = code(clip(unbroken(item.text), 200)), code(item.path)
    if item.referent is Referent.PICTURE:
        where = story.say("picture" if item.path else "picture_pasted", name=item.text, path=path)
        command = quoting.full_command(story)
        return where + (story.say("picture_again", command=command) if command else "")
    if item.referent is Referent.SELECTION and item.text != item.path:
        path += f" ({item.text})"
    if item.referent is Referent.TEXT and item.path:
        name += f" ({path})"
    return story.say(f"refers_{item.referent}", name=name, path=path)
