"""done, block, resolve, prune."""

import click

from handover.cli import options, output
from handover.commands import block as commands_block
from handover.commands import done as commands_done
from handover.commands import prune as commands_prune
from handover.commands import resolve as commands_resolve
from handover.commands.resolve import Resolved
from handover.model.topic import Topic
from handover.note.as_json import topic_json
from handover.project import Project


@click.command()
@click.argument("id", required=False)
@options.as_json
def done(id: str | None, as_json: bool) -> None:
    """Mark the topic in hand, or the topic ID, as done."""
    project = options.here()
    topic, title, undo = options.asking_which(lambda named: _mark_as_done(project, named), id, "by its id")
    if as_json:
        output.data({"topic": topic_json(topic, title), "undo": undo})
    else:
        after = f"Undo: handover history --restore {undo}" if undo else "It stays in the history."
        output.say(f"Done: {title or 'untitled'} ({topic.id}). {after}")


def _mark_as_done(project: Project, id: str | None) -> tuple[Topic, str, int | None]:
    from handover.commands import import_

    if id and (imported := import_.dismiss(project, id)):
        return *imported, None
    closed = commands_done.done(project, id)
    return closed.mention.topic, closed.mention.title, closed.undo


@click.command()
@click.argument("reason", nargs=-1)
@click.option("--clear", is_flag=True, help="The work can go on.")
@options.as_json
def block(reason: tuple[str, ...], clear: bool, as_json: bool) -> None:
    """Mark this branch as blocked; that leads the next brief."""
    if clear == bool(reason):
        raise click.UsageError("Give a reason, or --clear.")
    project = options.here()
    was = commands_block.block(project, None if clear else " ".join(reason))
    cleared = "is no longer blocked" if was else "was not blocked"
    options.report_changes([f"{project.worktree.branch()} {cleared if clear else 'is blocked'}."], as_json)


@click.command()
@click.argument("branch", required=False)
@options.as_json
def resolve(branch: str | None, as_json: bool) -> None:
    """Close a branch's note. Its rules stay."""
    closed = commands_resolve.resolve(options.here(), branch)
    if as_json:
        output.data({"branch": closed.branch, "undo": closed.undo, "deleted": closed.deleted})
    else:
        deleted = f" and deleted {closed.deleted}" if closed.deleted else ""
        output.say(f"Closed the note of {closed.branch}{deleted}. {_undo(closed)}")


def _undo(closed: Resolved) -> str:
    return f"Undo: handover history --restore {closed.undo}"


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be cleared.")
@options.as_json
def prune(dry_run: bool, as_json: bool) -> None:
    """Close the notes of merged and deleted branches."""
    pruned = commands_prune.prune(options.here(), dry_run)
    if as_json:
        listed = [{"branch": closed.branch, "why": closed.why, "undo": closed.undo} for closed in pruned]
        output.data({"dry_run": dry_run, "pruned": listed})
        return
    for closed in pruned:
        what = f"{closed.branch} ({closed.why})"
        output.say(f"Would prune {what}." if dry_run else f"Pruned {what}. {_undo(closed)}")
    if not pruned:
        output.say("Nothing to prune.")
