"""audit-compact, snapshot, audit, compact-matrix."""

from pathlib import Path

import click
from msgspec.structs import asdict

from handover.cli import options, output
from handover.cli.sessions import chosen_session
from handover.commands.audit import audit, restore
from handover.commands.audit_compact import audit_compact
from handover.commands.compact_matrix import compact_matrix, matrix_as_markdown
from handover.commands.snapshot import snapshot
from handover.compaction import compare_snapshot, snapshots
from handover.compaction.audit import as_markdown


def _watched(command: options.Command) -> options.Command:
    command = click.option("--memory", type=options.PATH, metavar="FILE", help="This MEMORY.md.")(command)
    command = click.option("--claude-md", type=options.PATH, metavar="FILE", help="This CLAUDE.md.")(command)
    return click.option(
        "--skills-dir", type=options.PATH, multiple=True, metavar="DIR", help="Skills here, not the usual."
    )(command)


@click.command("audit-compact")
@options.session
@options.transcript
@options.last
@options.out_file
@click.option("--fail-on-drop", is_flag=True, help="Exit 1 if anything was dropped or reversed.")
@options.as_json
def audit_compact_command(
    session: str | None,
    transcript: Path | None,
    out: Path | None,
    force: bool,
    fail_on_drop: bool,
    as_json: bool,
) -> int:
    """Check what each compaction kept, dropped or reversed.

    Where the summary is encrypted, or has what may be a paraphrase, the verdict is
    `unknown`. That does not count as lost.
    """
    found = audit_compact(options.here(), chosen_session(session, transcript))
    report = {
        "boundaries": [boundary.report() for boundary in found.boundaries],
        "transcript": found.transcript,
    }
    text = output.json_text(report) if as_json else as_markdown(found.boundaries, found.transcript)
    output.emit(text, out, force)
    return int(fail_on_drop and any(boundary.lost for boundary in found.boundaries))


@click.command()
@options.out_file
@_watched
@options.as_json
def snapshot_command(
    out: Path | None,
    force: bool,
    skills_dir: tuple[Path, ...],
    claude_md: Path | None,
    memory: Path | None,
    as_json: bool,
) -> None:
    """Copy the skills and instruction files, for a later audit."""
    taken = snapshot(options.here(), snapshots.Watched(skills_dir, claude_md, memory))
    output.emit(output.json_text(taken), out, force)


@click.command()
@click.option(
    "--snapshot", "file", type=options.PATH, metavar="FILE", help="Default: the latest automatic one."
)
@_watched
@options.session
@options.transcript
@click.option("--with-summary", is_flag=True, help="Check added lines against the latest session's summary.")
@options.out_file
@click.option("--fail-on-problem", is_flag=True, help="Exit 1 if there is a problem.")
@click.option(
    "--restore",
    "to_restore",
    type=options.PATH,
    metavar="FILE",
    help="Write this file back from the snapshot.",
)
@options.as_json
def audit_command(
    file: Path | None,
    skills_dir: tuple[Path, ...],
    claude_md: Path | None,
    memory: Path | None,
    session: str | None,
    transcript: Path | None,
    with_summary: bool,
    out: Path | None,
    force: bool,
    fail_on_problem: bool,
    to_restore: Path | None,
    as_json: bool,
) -> int:
    """Compare the skills and instruction files with a snapshot.

    It reports one that is gone or empty (missing-skill-body, missing-file), one that was
    written again with its old content (stale-reattach), and lines added to CLAUDE.md or
    AGENTS.md that the summary lacks (claude-md-new-text-lost).
    """
    if to_restore:
        change = f"Restored {to_restore}"
        if backup := restore(options.here(), file, to_restore):
            change += f"; what it held is in {backup}"
        options.report_changes([change], as_json)
        return 0
    choice = None
    if session or transcript or with_summary:
        choice = chosen_session(session, transcript)
    found = audit(options.here(), file, snapshots.Watched(skills_dir, claude_md, memory), choice)
    report = {
        "format": 1,
        "snapshot": found.snapshot,
        "problems": list(map(asdict, found.problems)),
        "ok": found.fine,
    }
    if as_json:
        text = output.json_text(report)
    else:
        text = compare_snapshot.problems_as_markdown(found.problems, found.fine, found.snapshot)
    output.emit(text, out, force)
    return int(fail_on_problem and bool(found.problems))


@click.command("compact-matrix")
@click.option("--harness", metavar="NAME", help="Only this one.")
@click.option("--compare", nargs=2, metavar="A B", help="Two of them, point by point.")
@options.out_file
@options.as_json
def compact_matrix_command(
    harness: str | None, compare: tuple[str, str] | None, out: Path | None, force: bool, as_json: bool
) -> None:
    """Show how eight coding agents compact their context."""
    if harness and compare:
        raise click.UsageError("Give --harness or --compare, not both.")
    names = [harness] if harness else list(compare or ())
    chosen = compact_matrix(names)
    if as_json:
        text = output.json_text({"format": 1, "harnesses": chosen})
    else:
        text = matrix_as_markdown(chosen, by_field=bool(compare))
    output.emit(text, out, force)
