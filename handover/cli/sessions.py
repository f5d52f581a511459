"""list, make."""

from pathlib import Path

import click
from msgspec.structs import asdict

from handover.cli import options, output
from handover.commands.list_ import ListedSession, list_
from handover.commands.make import Made, SessionChoice, make
from handover.note.as_json import as_json as sheet_json
from handover.text import iso, plural


@click.command("list")
@click.option("--all", "every", is_flag=True, help="The sessions of every project.")
@click.option("--limit", type=click.IntRange(1), default=20, help="How many sessions.")
@options.as_json
def list_command(every: bool, limit: int, as_json: bool) -> None:
    """List this project's sessions, with no set-up."""
    project = options.here()
    found = list_(project, every, limit)
    if as_json:
        output.data({"sessions": [{**asdict(entry), "started": iso(entry.started)} for entry in found]})
    elif found:
        width = _id_width({entry.session for entry in found})
        cells = [_session_cells(entry, width, every) for entry in found]
        output.table(("Agent", "Session", "Started", "Messages", "First request"), cells)
    elif every:
        output.say("No session was found.")
    else:
        output.say(f"No session was found for {project.root}. --all lists the others.")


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
def make_command(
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
    made = make(options.here(), chosen_session(session, transcript), level or 0, budget or 0)
    text = made.text
    if as_json or format == "json":
        text = output.json_text(
            {**sheet_json(made.sheet), "skipped": {"broken": made.broken, "unknown": made.unknown}}
        )
    _remark_on(made)
    if made.sheet.items or out is None:
        output.emit(text, out, force)


def chosen_session(session: str | None, transcript: Path | None) -> SessionChoice:
    if session is not None and transcript is not None:
        raise click.UsageError("Give --session or --transcript, not both.")
    return SessionChoice(session, transcript)


def _id_width(ids: set[str]) -> int:
    return next((width for width in (8, 13, 18) if len({id[:width] for id in ids}) == len(ids)), 36)


def _session_cells(entry: ListedSession, width: int, with_folder: bool) -> tuple[object, ...]:
    request = f"{Path(entry.cwd).name}: {entry.first_request}" if with_folder else entry.first_request
    return entry.agent, entry.session[:width], output.local_time(entry.started), entry.messages, request


def _remark_on(made: Made) -> None:
    if made.problem:
        output.warn([f"warning: {made.problem}"])
    if made.broken or made.unknown:
        output.progress(
            f"Skipped {plural(made.broken, 'broken or overlong line')} and {plural(made.unknown, 'unknown record')}."
        )
    if not made.sheet.items:
        output.progress("This session holds no real work.")
