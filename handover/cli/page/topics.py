"""Each topic's row and details as HTML. They are nearly all of a page, so a second core makes half of them."""

import contextlib
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from handover.cli.page.details import Briefs, as_json
from handover.cli.page.words import template
from handover.commands.timeline import Timeline, of_topics
from handover.host import child_process, folders
from handover.host.child_process import ChildFailedError
from handover.model.topic import Topic
from handover.project import Project

# So many topics are read at once. Fewer than `_WORTH_A_CHILD` do not repay the start of a child.
_BATCH_TOPICS, _WORTH_A_CHILD = 70, 400
# So many batches are made while the child starts.
_HEAD_START = 2


class Row(Struct, frozen=True):
    topic: Topic
    title: str
    group: str
    command: str
    is_unfinished: bool


class Rows(Struct, frozen=True):
    """Some rows of one project, and what they need to know of the page."""

    rows: list[Row]
    worktree: folders.Worktree
    key: str
    # What stands before a branch's name.
    lane: str
    briefs: Briefs
    at: float


def html_of(projects: list[Rows]) -> dict[tuple[str, str], bytes]:
    """By the project's key and the topic's id. As UTF-8 it takes half the memory."""
    batches = [
        replace(project, rows=project.rows[start : start + _BATCH_TOPICS])
        for project in projects
        for start in range(0, len(project.rows), _BATCH_TOPICS)
    ]
    made: dict[tuple[str, str], bytes] = {}
    if sum(len(project.rows) for project in projects) >= _WORTH_A_CHILD and child_process.cores() > 1:
        first, rest = batches[:_HEAD_START], batches[_HEAD_START:]
        with contextlib.suppress(ChildFailedError), child_process.running(_each, rest[1::2]) as from_child:
            for batch in _each(first):
                made |= batch
            for batch in _each(rest[::2]):
                made |= batch | next(from_child, {})
            return made
    for batch in _each(batches):
        made |= batch
    return made


def _each(batches: list[Rows]) -> Iterator[dict[tuple[str, str], bytes]]:
    for batch in batches:
        titles = {row.topic: row.title for row in batch.rows}
        unfinished = {row.topic.id for row in batch.rows if row.is_unfinished}
        timelines = of_topics(Project(batch.worktree), titles, unfinished)
        yield {
            (batch.key, row.topic.id): _html(batch, row, each)
            for row, each in zip(batch.rows, timelines, strict=True)
        }


def _html(project: Rows, row: Row, timeline: Timeline) -> bytes:
    details = as_json(timeline, row.command, row.is_unfinished, project.briefs)
    html = template("topic.html").render(row=row, timeline=timeline, project=project, details=details)
    return html.encode("utf-8", "replace")
