"""board, done, block, resolve, prune."""

from dataclasses import asdict

import click

from handover.cli import options, output
from handover.note import render
from handover.note.sheet import Mention
from handover.service import branches
from handover.text import ago, iso


@click.command()
@options.as_json
def board(as_json: bool) -> None:
    """List the branches, each with its topics."""
    rows = branches.board(options.here())
    if as_json:
        output.data({"branches": list(map(_row_json, rows))})
    elif rows:
        cells = [line for row in rows for line in (_cells(row), *map(_topic_cells, row.topics))]
        output.table(("Branch", "Status", "Age", "Issue", "PR", "Work"), cells)
    else:
        output.say("No branch has a note.")


def _row_json(row: branches.Row) -> dict[str, object]:
    topics = [render.topic_json(mention.topic, mention.title) for mention in row.topics]
    return {**asdict(row), "updated": iso(row.updated), "topics": topics}


def _topic_cells(mention: Mention) -> tuple[str, ...]:
    topic = mention.topic
    return f"└ {topic.id}", topic.state, ago(topic.updated).removesuffix(" ago"), "", "", mention.title


@click.command()
@click.argument("id", required=False)
@options.as_json
def done(id: str | None, as_json: bool) -> None:
    """Mark the topic in hand, or the topic ID, as done."""
    closed = branches.done(options.here(), id)
    topic, title = closed.mention.topic, closed.mention.title
    if as_json:
        output.data({"topic": render.topic_json(topic, title), "undo": closed.undo})
    else:
        output.say(
            f"Done: {title or 'untitled'} ({topic.id}). Undo: handover history --restore {closed.undo}"
        )


def _cells(row: branches.Row) -> tuple[str, ...]:
    name = f"{'*' if row.current else ' '} {row.branch}"
    work = f"prune: {row.prunable}" if row.prunable else row.title
    return (
        name,
        row.status,
        ago(row.updated).removesuffix(" ago"),
        row.issue and f"#{row.issue}",
        row.pr and f"#{row.pr}",
        work,
    )


@click.command()
@click.argument("reason", nargs=-1)
@click.option("--clear", is_flag=True, help="The work can go on.")
@options.as_json
def block(reason: tuple[str, ...], clear: bool, as_json: bool) -> None:
    """Mark this branch as blocked; that leads the next brief."""
    if clear == bool(reason):
        raise click.UsageError("Give a reason, or --clear.")
    project = options.here()
    was = branches.block(project, None if clear else " ".join(reason))
    cleared = "is no longer blocked" if was else "was not blocked"
    options.report_changes([f"{project.place.branch()} {cleared if clear else 'is blocked'}."], as_json)


@click.command()
@click.argument("branch", required=False)
@options.as_json
def resolve(branch: str | None, as_json: bool) -> None:
    """Close a branch's note. Its rules stay."""
    closed = branches.resolve(options.here(), branch)
    if as_json:
        output.data({"branch": closed.branch, "undo": closed.undo, "deleted": closed.deleted})
    else:
        deleted = f" and deleted {closed.deleted}" if closed.deleted else ""
        output.say(f"Closed the note of {closed.branch}{deleted}. {_undo(closed)}")


def _undo(closed: branches.Resolved) -> str:
    return f"Undo: handover history --restore {closed.undo}"


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be cleared.")
@options.as_json
def prune(dry_run: bool, as_json: bool) -> None:
    """Close the notes of merged and deleted branches."""
    pruned = branches.prune(options.here(), dry_run)
    if as_json:
        listed = [{"branch": closed.branch, "why": closed.why, "undo": closed.undo} for closed in pruned]
        output.data({"dry_run": dry_run, "pruned": listed})
        return
    for closed in pruned:
        what = f"{closed.branch} ({closed.why})"
        output.say(f"Would prune {what}." if dry_run else f"Pruned {what}. {_undo(closed)}")
    if not pruned:
        output.say("Nothing to prune.")
