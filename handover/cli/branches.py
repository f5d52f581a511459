"""board, block, resolve, prune."""

from dataclasses import asdict

import click

from handover.cli import options, output
from handover.service import branches
from handover.text import ago, iso


@click.command()
@options.as_json
def board(as_json: bool) -> None:
    """List each branch's note: status, age, issue and PR."""
    rows = branches.board(options.caught_up("board"))
    if as_json:
        output.data({"branches": [{**asdict(row), "updated": iso(row.updated)} for row in rows]})
        return
    cells = [
        (
            f"{'*' if r.current else ' '} {r.branch}",
            r.status,
            ago(r.updated).removesuffix(" ago"),
            r.issue and f"#{r.issue}",
            r.pr and f"#{r.pr}",
            f"prune: {r.prunable}" if r.prunable else r.title,
        )
        for r in rows
    ]
    output.table(("Branch", "Status", "Age", "Issue", "PR", "Work"), cells) if rows else output.say(
        "No branch has a note."
    )


@click.command()
@click.argument("reason", nargs=-1)
@click.option("--clear", is_flag=True, help="The work can go on.")
@options.as_json
def block(reason: tuple[str, ...], clear: bool, as_json: bool) -> None:
    """Mark this branch as blocked; that leads the next brief."""
    if clear == bool(reason):
        raise click.UsageError("Give a reason, or --clear.")
    project = options.caught_up("block", to_change=True)
    was = branches.block(project, None if clear else " ".join(reason))
    done = "is blocked" if reason else "is no longer blocked" if was else "was not blocked"
    options.report_changes([f"{project.place.branch()} {done}."], as_json)


@click.command()
@click.argument("branch", required=False)
@options.as_json
def resolve(branch: str | None, as_json: bool) -> None:
    """Close a branch's note. Its rules stay."""
    project = options.caught_up("resolve", to_change=True)
    branch = branch or project.place.branch()
    version, file = branches.resolve(project, branch)
    if as_json:
        output.data({"branch": branch, "undo": version, "deleted": file and str(file)})
    else:
        output.say(
            f"Closed the note of {branch}{f' and deleted {file}' if file else ''}. Undo: handover history --restore {version}"
        )


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be cleared.")
@options.as_json
def prune(dry_run: bool, as_json: bool) -> None:
    """Close the notes of merged and deleted branches."""
    project = options.caught_up("prune", to_change=not dry_run)
    rows = [row for row in branches.board(project) if row.prunable]
    undo = [None if dry_run else branches.resolve(project, row.branch, "prune")[0] for row in rows]
    if as_json:
        output.data(
            {
                "dry_run": dry_run,
                "pruned": [
                    {"branch": r.branch, "why": r.prunable, "undo": n}
                    for r, n in zip(rows, undo, strict=True)
                ],
            }
        )
        return
    for row, version in zip(rows, undo, strict=True):
        what = f"{row.branch} ({row.prunable})"
        output.say(
            f"Would prune {what}."
            if dry_run
            else f"Pruned {what}. Undo: handover history --restore {version}"
        )
    if not rows:
        output.say("Nothing to prune.")
