"""`forget`: choosing what goes, in this project or in all. `ingest/forget.py` erases it."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from handover.commands import access, view, why
from handover.errors import HandoverError
from handover.host import folders
from handover.ingest.forget import erase_in_folder, finish, record
from handover.model import item_row
from handover.model.items import Item
from handover.privacy import Forgotten, erase, marks_of
from handover.privacy.forget import Eraser
from handover.project import Project, known
from handover.store import database, exchanges
from handover.store.forget import holds, is_emptied
from handover.store.journal import PendingErasure
from handover.store.store import Store

_ID = re.compile(r"[0-9a-f]{6,12}")
# A hook or the worker lets go of the database within this time.
_PATIENCE_SECONDS = 3


class Erasure(Struct):
    # The items that go whole, and those that only lose the words.
    deleted: list[Item] = []
    reworded: list[Item] = []
    done: bool = False
    # The other projects that hold the words too, and the projects whose database another program has open.
    also_in: list[str] = []
    unfinished: list[str] = []
    problems: list[str] = []
    was_pushed: bool = False


class _ErasurePlan(Struct, frozen=True):
    store: Store
    work: PendingErasure
    deleted: list[Item]
    reworded: list[Item]


def forget(
    project: Project, reference: str, every: bool, everywhere: bool, confirm: Callable[[Erasure], bool]
) -> Erasure:
    """Erase what an id or a text means, once `confirm` has been shown what that is."""
    result = Erasure()
    others = [other for other in known.known() if other.state != project.state]
    with contextlib.ExitStack() as opened:
        stores = []
        if project.known or not everywhere:
            stores.append(opened.enter_context(_opened(project)))
        if everywhere:
            for other in others:
                with _collecting(result, other):
                    stores.append(opened.enter_context(_opened(other)))
        marks, id = _meant(stores, reference)
        if not everywhere:
            result.also_in = _holding(others, marks, result)
        if not (id or any(_knows(store, marks) for store in stores)):
            raise _nothing_holds(reference, result.also_in)
        plans = [_plan(store, marks, id, every) for store in stores]
        result.deleted = [item for plan in plans for item in plan.deleted]
        result.reworded = [item for plan in plans for item in plan.reworded]
        if confirm(result):
            _carry_out(plans, result)
            if everywhere:
                erase_in_folder(Path(folders.state_folder(), "records"), Eraser(marks))
    return result


def _opened(project: Project) -> Store:
    try:
        return access.caught_up(project, "forget", to_change=True)
    except database.ERRORS as error:
        if not _is_locked(error):
            raise
    store = Store.open(project)
    store.db.timeout = 0  # It has been waited for.
    return store


def _is_locked(error: BaseException) -> bool:
    return "is locked" in str(error)


@contextlib.contextmanager
def _collecting(result: Erasure, project: Project) -> Iterator[None]:
    try:
        yield
    except (HandoverError, OSError, *database.ERRORS) as error:
        result.problems.append(f"{project.root} was left out: {error}")


def _meant(stores: list[Store], reference: str) -> tuple[list[Forgotten], str]:
    """The marks for a text or for an item's text, and that item's id. It may be gone from here already."""
    if not reference.strip():
        raise HandoverError("Give an item's id or some of its text.")
    if _ID.fullmatch(start := reference.lower()):
        items = [item for store in stores for item in store.items.with_id(start)]
        if len({item.id for item in items}) > 1:
            raise HandoverError(f"Several ids start with {reference}. Give more of it.")
        if items:
            return marks_of(items[0].text, items[0].id), items[0].id
        forgotten = (mark for store in stores for mark in store.project.forgotten())
        if earlier := [mark for mark in forgotten if mark.item.startswith(start) and not mark.back]:
            return earlier, earlier[0].item
    if not (marks := marks_of(reference)):
        raise HandoverError("That text is too short to erase safely. Give more of it, or an id.")
    return marks, ""


def _knows(store: Store, marks: list[Forgotten]) -> bool:
    """Forgetting something again is no fault: the first run may have been killed."""
    earlier = {mark.hash for mark in store.project.forgotten()}
    return any(mark.hash in earlier for mark in marks) or holds(store, Eraser(marks))


def _holding(projects: list[Project], marks: list[Forgotten], result: Erasure) -> list[str]:
    found = []
    for project in projects:
        with _collecting(result, project), access.read_up(project, "forget") as store:
            if holds(store, Eraser(marks)):
                found.append(str(project.root))
    return found


def _nothing_holds(reference: str, also_in: list[str]) -> HandoverError:
    if also_in:
        where = ", ".join(also_in)
        return HandoverError(f"Nothing holds {reference!r} here, but it is in {where}. Add --everywhere.")
    return HandoverError(f"Nothing holds {reference!r}. `handover search` finds items and their ids.")


def _plan(store: Store, marks: list[Forgotten], id: str, every: bool) -> _ErasurePlan:
    """An item goes whole if it is named or has no other words, and with `every` if its text holds these."""
    items, deleted = store.items.where(), []
    for item in items:
        text = erase(item.text, marks)
        is_chosen = every and not id and item.kind not in why.RECORDS
        if item.id == id or is_emptied(item.text, text) or (is_chosen and text != item.text):
            deleted.append(item)
    longer = []
    if every:
        texts = sorted({item.text for item in deleted}, key=len, reverse=True)
        longer = [mark for text in texts for mark in marks_of(text)]
    marks = list({mark.hash: mark for mark in (*longer, *marks)}.values())
    ids = {item.id for item in deleted}
    kept = (item for item in items if item.id not in ids)
    reworded = [item for item in kept if item_row.reworded(item, lambda text: erase(text, marks)) != item]
    return _ErasurePlan(store, PendingErasure(tuple(marks), tuple(sorted(ids))), deleted, reworded)


def _carry_out(plans: list[_ErasurePlan], result: Erasure) -> None:
    """All is recorded before anything is erased, so that after a kill each project finishes by itself."""
    for plan in plans:
        view.delete_page(plan.store.project)
        record(plan.store.project, plan.work)
    result.done = True
    sent = (each for plan in plans for each in exchanges.read(plan.store.project))
    result.was_pushed = any(each.event is exchanges.ExchangeEvent.SENT for each in sent)
    for store in (plan.store for plan in plans):
        try:
            is_finished = finish(store, _PATIENCE_SECONDS)
        except database.ERRORS as error:
            if not _is_locked(error):
                raise
            is_finished = False
        if not is_finished:
            result.unfinished.append(str(store.project.root))
