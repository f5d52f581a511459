"""`done`: the user ends a topic."""

from msgspec import Struct

from handover.commands import access, resolve
from handover.errors import HandoverError
from handover.ingest import note_file, sheets, topic_closing
from handover.model.items import Closed
from handover.note.header import Mention
from handover.project import Project


class Done(Struct, frozen=True):
    mention: Mention
    undo: int


def done(project: Project, id: str | None) -> Done:
    """Mark a topic as done: the one named, or the one that the note shows."""
    with access.caught_up(project, "done", to_change=True) as store:
        topic = access.named_or_chosen(store, id)
        if topic is None:
            raise HandoverError(
                "No topic is in hand on this branch. `handover board` lists the topics and their ids."
            )
        if topic.closed:
            raise HandoverError(f"The topic {topic.id} is done already.")
        undo = resolve.keep_version(store, topic.branch, "before done", topic)
        topic_closing.close_topic(store, [topic], Closed.DONE)
        note_file.publish(store, "done")
        return Done(sheets.mentions(store, [store.topics.named(topic.id)])[0], undo)
