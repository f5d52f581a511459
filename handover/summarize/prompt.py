"""The summarizer's input. Users can replace its policy; the form of the answer is fixed, and comes last."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from msgspec import Struct

from handover.model.items import (
    AnItem,
    AttemptItem,
    ConstraintItem,
    DecisionItem,
    DoneItem,
    FactItem,
    FailureItem,
    GoalItem,
    Item,
    Kind,
    NoteItem,
    Origin,
    PlanItem,
    RequestItem,
    RuleItem,
    SummaryItem,
    TodoItem,
    newest_first,
    oldest_first,
    only,
)
from handover.note.template import Template
from handover.summarize import form
from handover.summarize.digest import has_request, indented
from handover.text import clip, clip_middle, one_line

_LISTED = (
    TodoItem,
    FailureItem,
    FactItem,
    ConstraintItem,
    RuleItem,
    DecisionItem,
    AttemptItem,
    DoneItem,
)
_ITEM_BYTES = 3500
# A request this short makes sense only after the reply before it.
_SHORT_REQUEST = 300


class ShownTurn(Struct, frozen=True):
    """A turn as one call presents it."""

    id: int
    digest: str
    # The user's words, against which quotations are checked.
    prompt: str
    # A person is known to have typed those.
    attended: bool = True
    at: float = 0.0


class Neighbor(Struct, frozen=True):
    id: str
    title: str
    state: str


class Material(Struct, frozen=True):
    """What one call is about."""

    items: list[Item]
    turns: list[ShownTurn]
    # The reply before the first of the turns.
    reply: str = ""
    # The earlier topics that this one could be part of.
    neighbors: tuple[Neighbor, ...] = ()
    # What was wrong with the last answer about these turns.
    refusal: str = ""


class Prompt(Struct, frozen=True):
    text: str
    turns: dict[int, ShownTurn]
    offered: dict[str, Item]
    headings: tuple[str, ...]
    topics: tuple[str, ...] = ()
    # Our own words in it, which are no answer.
    instructions: str = ""
    # What the user asked in the topic, which a title must not copy.
    requests: list[str] = []


def compose(policy: str, template: Template, material: Material) -> Prompt:
    offered, headings = _offered(material.items), tuple(part.heading for part in template.model_parts)
    described = form.described(bool(headings), bool(material.neighbors))
    parts = [
        policy.strip(),
        f"The note's language: {template.language}",
        "\n".join(_topic(material)),
        *_sections(template, material.items),
        _list("Open items", list(map(_line, offered.values()))),
        _list(
            "Earlier topics",
            [f"{n.id} ({n.state}): {clip(one_line(n.title), 90)}" for n in material.neighbors],
        ),
        *_turns(material),
        material.refusal,
        described,
    ]
    return Prompt(
        "\n\n".join(filter(None, parts)) + "\n",
        {turn.id: turn for turn in material.turns},
        offered,
        headings,
        tuple(neighbor.id for neighbor in material.neighbors),
        "\n".join([policy, described, *(part.text for part in template.model_parts)]),
        [item.text for item in _of(material.items, RequestItem)],
    )


def _of(items: list[Item], item_type: type[AnItem]) -> list[AnItem]:
    return oldest_first(only(item_type, items))


def _list(name: str, lines: list[str]) -> str:
    if not lines:
        return ""
    return "\n".join([f"{name}:", *lines])


def _topic(material: Material) -> Iterator[str]:
    """What came before these turns. They tell the rest themselves."""
    for title in _of(material.items, GoalItem)[-1:]:
        yield f"Title so far: {one_line(title.text)}"
    began = min((turn.at for turn in material.turns), default=0)
    earlier = [item for item in material.items if item.source.at < began]
    for goal in _of(earlier, RequestItem)[:1]:
        yield f"Goal: {indented(clip_middle(goal.text, 800))}"
    for plan in _of(earlier, PlanItem)[-1:]:
        yield f"Plan ({plan.status}): {indented(clip(plan.text, 1500))}"
    for state in _of(material.items, SummaryItem)[-1:]:
        yield f"State before these turns: {state.text}"


def _sections(template: Template, items: list[Item]) -> Iterator[str]:
    notes = [note for note in _of(items, NoteItem) if not note.markdown]
    for part in template.model_parts:
        written = " ".join(note.text for note in notes if note.section == part.heading)
        yield f"Section {part.heading!r}. {one_line(part.text)}\nNow: {one_line(written) or '(empty)'}"


def _turns(material: Material) -> Iterator[str]:
    if material.reply and len(material.turns[0].prompt) <= _SHORT_REQUEST:
        yield f"The reply before these turns: {indented(clip_middle(material.reply, 1200))}"
    for turn in material.turns:
        heading = f"[turn {turn.id}]"
        if not has_request(turn.digest):
            heading += f"\n(the rest of the turn that began: {clip(one_line(turn.prompt), 300)})"
        yield f"{heading}\n{turn.digest.rstrip()}"


def _offered(items: list[Item]) -> dict[str, Item]:
    """The newest of every kind come first, so that one long list cannot crowd out the others."""
    worth = list(filter(_is_worth_listing, items))
    by_kind = (newest_first(_of(worth, item_type)) for item_type in _LISTED)
    offered, room = {}, _ITEM_BYTES
    for item in filter(None, chain.from_iterable(zip_longest(*by_kind))):
        room -= len(_line(item).encode())
        if room > 0:
            offered[item.id] = item
    return offered


def _is_worth_listing(item: Item) -> bool:
    """The turns show commits, ticked to-dos and refusals, and nothing makes those untrue."""
    is_refusal = isinstance(item, AttemptItem) and item.declined
    return not is_refusal and not (item.kind is Kind.DONE and item.origin is Origin.EXTRACTED)


def _line(item: Item) -> str:
    text = item.text
    if isinstance(item, DecisionItem) and item.origin is Origin.USER:
        text = f"{clip(item.question, 80)} {text}"
    return f"{item.id} {item.kind}: {clip(one_line(text), 160)}"
