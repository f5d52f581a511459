"""What people do to the ledger by command: pin, find, and bring back."""

import json
import time
from dataclasses import replace

from peewee import fn

from handover.errors import HandoverError
from handover.items import Item, Kind, Origin, Reason, Source, State, item_id, make_item
from handover.note import markdown, template
from handover.note.imports import Import
from handover.pipeline import publish
from handover.privacy import Cleaner, Forgotten, read_forgotten, write_forgotten
from handover.project import FORGOTTEN, Project
from handover.store import ledger as stored
from handover.store import revisions
from handover.store.models import ItemRow, Turn
from handover.text import fold, one_line

# These record what was said and done. The other kinds were drawn from them.
RECORDS = (Kind.REQUEST, Kind.REPLY, Kind.COMMAND, Kind.GOAL)
_PIN_LIMIT = 2000
# An item that ended for one of these reasons is no longer true, so no restore brings it back.
_OUTDATED = (Reason.PASSED, Reason.DONE, Reason.REPLACED, Reason.REWOUND)


def by_hand(project: Project, kind: Kind, text: str) -> Item:
    """An item for the current branch, from text that the user gave on the command line."""
    words = one_line(Cleaner(project.settings.flag("redact"))(text))
    if not words or len(words) > _PIN_LIMIT:
        raise HandoverError(f"Give a text of 1 to {_PIN_LIMIT} characters.")
    return make_item(kind, words, project.place.branch(), Origin.HAND, Source(at=time.time()))


def pin(project: Project, text: str, this_branch: bool = False) -> Item:
    branch = project.place.branch()
    rule = by_hand(project, Kind.RULE, text)
    rule = replace(rule, branch=branch) if this_branch else rule
    path, mark = project.state / FORGOTTEN, Forgotten.of(rule.text)
    if any(known.hash == mark.hash for known in read_forgotten(path)):
        write_forgotten(path, [known for known in read_forgotten(path) if known.hash != mark.hash])
    with stored.editing(branch) as ledger:
        for kind in (Kind.RULE, Kind.CONSTRAINT):
            for same in ledger.of(kind, branch):
                if same.id == item_id(kind, rule.text):
                    ledger.close(same, Reason.REPLACED)
        ledger.put(rule)
    publish.publish(project, "pin")
    return rule


def find(reference: str) -> list[Item]:
    """The items that an id or a piece of text means, best first."""
    if not reference.strip():
        raise HandoverError("Give an item's id or some of its text.")
    if len(reference) >= 6 and (
        by_id := stored.select(fn.substr(ItemRow.id, 1, len(reference)) == reference.lower())
    ):
        return by_id
    found = stored.containing(reference)
    return sorted(
        found, key=lambda i: (fold(i.text) != fold(reference), i.kind in RECORDS, i.state is not State.OPEN)
    )


def turn_of(item: Item) -> Turn | None:
    turn: Turn | None = Turn.get_or_none(Turn.session == item.source.session, Turn.number == item.source.turn)
    return turn


def search(words: list[str], limit: int) -> list[Item]:
    """Items with all the words, and then requests whose longer original has them."""
    found = stored.containing(*words, limit=limit)
    seen = {(item.source.session, item.source.turn) for item in found}
    said = Turn.select().where(*(fn.instr(fn.fold(Turn.prompt), fold(word)) > 0 for word in words))
    for turn in said.order_by(Turn.id.desc()).limit(limit):
        if (turn.session, turn.number) not in seen:
            source = Source(turn.agent, turn.session, turn.number, turn.at)
            found.append(
                make_item(Kind.REQUEST, turn.prompt, turn.branch, Origin.USER, source, state=State.CLOSED)
            )
    return found[:limit]


def restore(project: Project, number: int) -> tuple[list[Item], str]:
    """Reopen what was open in a version. Newer items stay. Returns them and the version's branch."""
    version = revisions.numbered(number)
    with stored.editing(version.branch) as ledger:
        ids = json.loads(version.open_items)
        ended = stored.select(
            ItemRow.id.in_(ids), ItemRow.branch.in_([version.branch, ""]), ItemRow.state != State.OPEN
        )
        back = [item for item in ended if item.reason not in _OUTDATED]
        for item in back:
            if item.kind is Kind.TODO and (
                done := ledger.get(Kind.DONE, item.branch, item_id(Kind.DONE, item.text))
            ):
                ledger.close(done, Reason.REPLACED)
            ledger.put(replace(item, state=State.OPEN, reason=""))
        if version.cause.startswith(("found", "edited")):  # Someone else's text, which names no items.
            layout = template.load(project)[0]
            reading = Import(ledger, layout, version.branch, Origin.IMPORTED, time.time(), publish.FROM_FILE)
            reading.is_known = lambda item: ledger.get(item.kind, item.branch, item.id) is not None
            reading.apply(markdown.parse(version.text))
            back = [item for item in ledger.changes.values() if item and item.state is State.OPEN]
        else:
            for block in ledger.of(Kind.BLOCK, version.branch):
                if block.id not in ids:
                    ledger.close(block, Reason.DELETED)
        stored.mark_stale()
    publish.publish(project, f"restore {number}")
    return back, version.branch
