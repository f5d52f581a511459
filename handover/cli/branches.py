"""done, block, resolve, prune."""

import click

from handover.cli import options, output
from handover.commands import access
from handover.commands.block import block
from handover.commands.done import done
from handover.commands.prune import prune
from handover.commands.resolve import Resolved, resolve
from handover.note.as_json import topic_json


@click.command()
@click.argument("id", required=False)
@options.as_json
def done_command(id: str | None, as_json: bool) -> None:
    """Mark the current topic, or the topic ID, as done."""
    project = options.here()
    if id and options.is_outside(project):
        project = access.project_of_topic(id, project)
    closed = options.asking_which(lambda named: done(project, named), id, "by its id")
    if as_json:
        output.data({"topic": topic_json(closed.topic, closed.title), "undo": closed.undo})
        return
    after = "It stays in the history."
    if closed.undo:
        after = f"Undo: handover history --restore {closed.undo}"
    output.say(f"Done: {closed.title or 'untitled'} ({closed.topic.id}). {after}")


@click.command()
@click.argument("reason", nargs=-1)
@click.option("--clear", is_flag=True, help="The work can go on.")
@options.as_json
def block_command(reason: tuple[str, ...], clear: bool, as_json: bool) -> None:
    """Mark this branch as blocked; that leads the next brief."""
    if clear == bool(reason):
        raise click.UsageError("Give a reason, or --clear.")
    project = options.here()
    if not clear:
        block(project, " ".join(reason))
        outcome = "is blocked"
    elif block(project, None):
        outcome = "is no longer blocked"
    else:
        outcome = "was not blocked"
    options.report_changes([f"{project.worktree.branch()} {outcome}."], as_json)


@click.command()
@click.argument("branch", required=False)
@options.as_json
def resolve_command(branch: str | None, as_json: bool) -> None:
    """Close a branch's note. Its rules stay.

    It deletes the branch's file under docs/handoff/, and prints how to undo it.
    """
    closed = resolve(options.here(), branch)
    if as_json:
        output.data({"branch": closed.branch, "undo": closed.undo, "deleted": closed.deleted})
    elif closed.deleted:
        output.say(f"Closed the note of {closed.branch} and deleted {closed.deleted}. {_undo(closed)}")
    else:
        output.say(f"Closed the note of {closed.branch}. {_undo(closed)}")


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be cleared.")
@options.as_json
def prune_command(dry_run: bool, as_json: bool) -> None:
    """Close the notes of merged and deleted branches.

    It leaves a branch that is checked out, or that exists only on a remote.
    """
    pruned = prune(options.here(), dry_run)
    if as_json:
        listed = [{"branch": closed.branch, "why": closed.why, "undo": closed.undo} for closed in pruned]
        output.data({"dry_run": dry_run, "pruned": listed})
        return
    for closed in pruned:
        what = f"{closed.branch} ({closed.why})"
        if dry_run:
            output.say(f"Would prune {what}.")
        else:
            output.say(f"Pruned {what}. {_undo(closed)}")
    if not pruned:
        output.say("Nothing to prune.")


def _undo(closed: Resolved) -> str:
    return f"Undo: handover history --restore {closed.undo}"
