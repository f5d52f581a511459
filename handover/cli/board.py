"""board."""

import click
from msgspec.structs import asdict

from handover.cli import options, output, standing
from handover.note import data
from handover.note.header import Mention
from handover.service import board as service
from handover.service.standing import history
from handover.text import iso, plural


@click.command()
@click.option(
    "--all", "everywhere", is_flag=True, help="Every project's latest topics, as it does outside one."
)
@click.option(
    "--limit", type=click.IntRange(0, 10**6, clamp=True), default=10, help="How many imported topics."
)
@options.as_json
def board(as_json: bool, everywhere: bool = False, limit: int = 10) -> None:
    """List the topics, by branch or in all projects."""
    project = options.here()
    if everywhere or options.is_outside(project):
        standing.of_all(as_json)
        return
    rows, (imported, count) = service.board(project), history(project, limit)
    if as_json:
        output.data(
            {"branches": list(map(_row_json, rows)), "history": list(map(standing.topic_json, imported))}
        )
        return
    if rows:
        cells = [line for row in rows for line in (_cells(row), *map(_topic_cells, row.topics))]
        output.table(("Branch", "Status", "Age", "Issue", "PR", "Work"), cells)
    else:
        output.say("No branch has a note.")
    if imported:
        output.say(f"\nHistory: the latest {len(imported)} of {plural(count, 'imported topic')}")
        output.table(("Topic", "Branch", "Age", "Agent", "Work"), map(_imported_cells, imported))


def _imported_cells(mention: Mention) -> tuple[str, ...]:
    topic = mention.topic
    return topic.id, topic.branch, output.age(topic.updated), topic.agent, mention.title or "untitled"


def _row_json(row: service.Row) -> dict[str, object]:
    topics = [data.topic_json(mention.topic, mention.title) for mention in row.topics]
    return {**asdict(row), "updated": iso(row.updated), "topics": topics}


def _topic_cells(mention: Mention) -> tuple[str, ...]:
    topic = mention.topic
    return f"└ {topic.id}", topic.state, output.age(topic.updated), "", "", mention.title


def _cells(row: service.Row) -> tuple[str, ...]:
    name = f"{'*' if row.current else ' '} {row.branch}"
    work = f"prune: {row.prunable}" if row.prunable else row.title
    return (
        name,
        row.status,
        output.age(row.updated),
        row.issue and f"#{row.issue}",
        row.pr and f"#{row.pr}",
        work,
    )
