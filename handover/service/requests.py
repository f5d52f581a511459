"""A topic's requests in full, with what they point at."""

import os
import tempfile
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.agents import pictures
from handover.events import Referent
from handover.items import Reason, ReferenceItem, RequestItem, newest_first, oldest_first, only
from handover.project import Project
from handover.service import access, named
from handover.store.handle import Store

# A long topic closes its older requests. They were not taken back.
_STANDING = (None, Reason.OLD, Reason.RESOLVED)


class Asked(Struct, frozen=True):
    request: RequestItem
    # A picture's `path` is a file that exists, or nothing.
    references: list[ReferenceItem]


def in_full(project: Project, branch: str | None, id: str | None) -> list[Asked]:
    """The newest first."""
    with access.read_up(project, "show") as store:
        topic = None if branch else named.by_id_or_session(store, id)
        topic = topic or store.shown_topic(branch or project.place.branch())
        if topic is None:
            return []
        stored = (*store.items.own_open(topic.id), *store.items.ended_in(topic.branch, topic.id))
        items = [item for item in stored if item.reason in _STANDING]
        root = Path(topic.root or project.root)
        references = [_at_hand(store, root, item) for item in oldest_first(only(ReferenceItem, items))]
        return [
            Asked(request, [reference for reference in references if reference.request_id == request.id])
            for request in newest_first(only(RequestItem, items))
        ]


def _at_hand(store: Store, root: Path, reference: ReferenceItem) -> ReferenceItem:
    """A picture whose file is gone is written out again from the transcript."""
    if reference.referent is not Referent.PICTURE:
        return reference
    path = os.path.normpath(root / os.path.expanduser(reference.path))
    if reference.path and os.path.isfile(path):
        return replace(reference, path=path)
    session = store.sessions.get(reference.source.session)
    if session is None or not os.path.isfile(session.transcript):
        return replace(reference, path="")
    picture = pictures.find(Path(session.transcript), reference.text, reference.index, reference.source.at)
    if picture is None:
        return replace(reference, path="")
    with tempfile.NamedTemporaryFile(prefix="handover-", suffix=f".{picture.suffix}", delete=False) as file:
        file.write(picture.data)
    return replace(reference, path=file.name)
