"""`done`: the user ends a topic."""

import time

from msgspec import Struct

from handover.commands import access, resolve
from handover.errors import HandoverError
from handover.ingest import note_file, sheets, topic_closing
from handover.model.items import Closed
from handover.model.topic import Topic
from handover.project import Project
from handover.store.store import Store


class Done(Struct, frozen=True):
    topic: Topic
    title: str
    # The revision that brings it back. An imported topic has none.
    undo: int | None


def done(project: Project, id: str | None) -> Done:
    """Mark a topic as done: the one named, or the one that the note shows."""
    if id and (imported := _dismiss_imported(project, id)):
        return imported
    with access.caught_up(project, "done", to_change=True) as store:
        topic = access.named_or_chosen(store, id)
        if topic is None:
            raise HandoverError(
                "This branch has no current work. `handover board` lists the topics and their ids."
            )
        if topic.closed:
            raise HandoverError(f"The topic {topic.id} is done already.")
        undo = resolve.keep_revision(store, topic.branch, "before done", topic)
        topic_closing.close_topic(store, [topic], Closed.DONE)
        note_file.publish(store, "done")
        mention = sheets.mentions(store, [store.topics.named(topic.id)])[0]
        return Done(mention.topic, mention.title, undo)


def _dismiss_imported(project: Project, id: str) -> Done | None:
    """Have an imported topic no longer shown as unfinished. None if it is no such topic."""
    with Store.open(project) as store:
        topic = store.topics.get(id.strip().lower())
        if topic is None or topic.closed != Closed.HISTORY:
            return None
        project.require_writable()
        store.topics.set_closed(topic.id, topic.closed, max(time.time(), topic.updated + 1))
        return Done(topic, store.items.titles([topic.id]).get(topic.id, ""), None)
