"""list, make, audit-compact, snapshot, audit, compact-matrix."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click

from handover.cli import options, output
from handover.errors import HandoverError
from handover.host import git
from handover.project import Project
from handover.store import sessions
from handover.text import iso, plural


def _chosen(project: Project, session: str | None, transcript: Path | None) -> Path:
    if session is not None and transcript is not None:
        raise click.UsageError("Give --session or --transcript, not both.")
    return sessions.choose(project, session, transcript)


@click.command("list")
@click.option("--all", "every", is_flag=True, help="The sessions of every project.")
@click.option("--limit", type=click.IntRange(1), default=20, help="How many sessions.")
@options.as_json
def list_sessions(every: bool, limit: int, as_json: bool) -> None:
    """List this project's sessions, with no set-up."""
    project = options.here()
    found = list(islice(sessions.find(None if every else project), limit))
    clean = project.cleaner
    rows = [(s, sessions.count_messages(s), clean(s.first_request, 200)) for s in found]
    if as_json:
        listed = [
            {
                "agent": s.agent.name,
                "session": s.id,
                "started": iso(s.started),
                "messages": n,
                "cwd": s.cwd,
                "transcript": str(s.path),
                "first_request": text,
            }
            for s, n, text in rows
        ]
        output.data({"sessions": listed})
    elif found:
        width = next(
            (n for n in (8, 13, 18) if len({s.id[:n] for s in found}) == len({s.id for s in found})), 36
        )
        cells = [
            (
                s.agent.name,
                s.id[:width],
                output.local_time(s.started),
                n,
                f"{Path(s.cwd).name}: {text}" if every else text,
            )
            for s, n, text in rows
        ]
        output.table(("Agent", "Session", "Started", "Messages", "First request"), cells)
    else:
        output.say(
            "No session was found."
            if every
            else f"No session was found for {project.root}. --all lists the others."
        )


@click.command()
@options.session
@options.transcript
@options.last
@options.out_file
@click.option(
    "--format", type=click.Choice(["markdown", "json"]), default="markdown", help="The output's form."
)
@options.level
@options.budget
@options.as_json
def make(
    session: str | None,
    transcript: Path | None,
    out: Path | None,
    force: bool,
    format: str,
    level: int | None,
    budget: int | None,
    as_json: bool,
) -> None:
    """Print the note of one session, with no set-up and no model."""
    from handover.note import render, template

    project = options.here()
    reading = sessions.read(_chosen(project, session, transcript), project.cleaner)
    cursor, branch = reading.cursor, reading.branch
    trunk = git.is_trunk(project.place, branch)
    name = (trunk and cursor.state.get("cwd", "").replace("\\", "/").rpartition("/")[2]) or branch
    limit = budget or (0 if level else int(project.settings.number("note.budget")))
    sheet = render.Sheet(
        reading.items, branch, name, level=level or int(project.settings.number("note.level")), budget=limit
    )
    if as_json or format == "json":
        text = output.json_text(
            {**render.as_json(sheet), "skipped": {"broken": cursor.skipped, "unknown": cursor.unknown}}
        )
    else:
        layout, problem = template.load(project)
        text = render.render(sheet, layout, keep_written=not budget).text
        if problem:
            output.progress(f"handover: warning: {problem}")
    if cursor.skipped or cursor.unknown:
        output.progress(
            f"Skipped {plural(cursor.skipped, 'broken or overlong line')} and {plural(cursor.unknown, 'unknown record')}."
        )
    if not reading.items:
        output.progress("This session holds no real work.")
    if reading.items or out is None:
        output.emit(text, out, force)


@click.command("audit-compact")
@options.session
@options.transcript
@options.last
@options.out_file
@click.option("--fail-on-drop", is_flag=True, help="Exit 1 if anything was dropped or reversed.")
@options.as_json
def audit_compact(
    session: str | None,
    transcript: Path | None,
    out: Path | None,
    force: bool,
    fail_on_drop: bool,
    as_json: bool,
) -> int:
    """Check what each compaction kept, dropped or reversed."""
    from handover.compaction import audit

    project = options.here()
    path = _chosen(project, session, transcript)
    found = [audit.judged(boundary) for boundary in audit.boundaries(path, project.cleaner)]
    report = {"boundaries": [boundary.report() for boundary in found], "transcript": str(path)}
    output.emit(output.json_text(report) if as_json else audit.as_markdown(found, path), out, force)
    return int(fail_on_drop and any(boundary.lost for boundary in found))


def _watched(command: options.Command) -> options.Command:
    command = click.option("--memory", type=options.PATH, metavar="FILE", help="This MEMORY.md.")(command)
    command = click.option("--claude-md", type=options.PATH, metavar="FILE", help="This CLAUDE.md.")(command)
    return click.option(
        "--skills-dir", type=options.PATH, multiple=True, metavar="DIR", help="Skills here, not the usual."
    )(command)


@click.command()
@options.out_file
@_watched
@options.as_json
def snapshot(
    out: Path | None,
    force: bool,
    skills_dir: tuple[Path, ...],
    claude_md: Path | None,
    memory: Path | None,
    as_json: bool,
) -> None:
    """Copy the skills and instruction files, for a later audit."""
    from handover.compaction import snapshots

    output.emit(
        output.json_text(snapshots.take(options.here(), snapshots.Watched(skills_dir, claude_md, memory))),
        out,
        force,
    )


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
@click.option("--restore", type=options.PATH, metavar="FILE", help="Write this file back from the snapshot.")
@options.as_json
def audit(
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
    restore: Path | None,
    as_json: bool,
) -> int:
    """Compare the skills and instruction files with a snapshot."""
    from handover.compaction import audit as compactions
    from handover.compaction import instructions, snapshots

    project = options.here()
    kept = (
        [file]
        if file
        else snapshots.automatic(project, project.place.branch()) or snapshots.automatic(project)
    )
    if not kept:
        raise HandoverError(
            "There is no automatic snapshot yet. Take one with `handover snapshot -o FILE`, and pass --snapshot."
        )
    if restore:
        backup = instructions.restore(kept[-1], restore)
        options.report_changes(
            [f"Restored {restore}" + (f"; what it held is in {backup}" if backup else "")], as_json
        )
        return 0
    summary = None
    if session or transcript or with_summary:
        found = compactions.boundaries(_chosen(project, session, transcript), project.cleaner)
        summary = found[-1].summary if found else None
    problems, fine = instructions.compare(
        project, kept[-1], snapshots.Watched(skills_dir, claude_md, memory), summary
    )
    report = {"format": 1, "snapshot": str(kept[-1]), "problems": list(map(asdict, problems)), "ok": fine}
    output.emit(
        output.json_text(report) if as_json else instructions.as_markdown(problems, fine, kept[-1]),
        out,
        force,
    )
    return int(fail_on_problem and bool(problems))


@click.command("compact-matrix")
@click.option("--harness", metavar="NAME", help="Only this one.")
@click.option("--compare", nargs=2, metavar="A B", help="Two of them, point by point.")
@options.out_file
@options.as_json
def compact_matrix(
    harness: str | None, compare: tuple[str, str] | None, out: Path | None, force: bool, as_json: bool
) -> None:
    """Show how eight coding agents compact their context."""
    from handover.compaction import matrix

    if harness and compare:
        raise click.UsageError("Give --harness or --compare, not both.")
    chosen = matrix.select(list(compare or ([harness] if harness else [])))
    output.emit(
        output.json_text({"format": 1, "harnesses": chosen})
        if as_json
        else matrix.as_markdown(chosen, bool(compare)),
        out,
        force,
    )
