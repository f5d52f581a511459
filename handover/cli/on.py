"""on, off, import."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from handover import agents
from handover.cli import options, output
from handover.commands.import_ import Imported, PastSession, in_files, of_project, require_on, take_in
from handover.project import Project
from handover.text import plural

if TYPE_CHECKING:
    from handover.commands.on import SwitchedOn


# MERGED: on, off, doctor.


@click.command()
@options.agent_flags
@click.option("--everywhere", is_flag=True, help="In every git repository in which an agent works.")
@click.option("--history", is_flag=True, help="Also read the earlier sessions, to search them.")
@click.option(
    "--model/--no-model", default=None, help="Let a model improve the note, or keep to extracted facts."
)
@click.option(
    "--per-branch/--no-per-branch", default=None, help="Keep docs/handoff/<branch>.md for git to carry."
)
@click.option(
    "--file/--no-file", default=None, help="Keep HANDOVER.md in the work tree, or change nothing there."
)
@click.option("--track-handover/--no-track-handover", default=None, help="Let git see HANDOVER.md.")
@click.option("--track-hooks", is_flag=True, help="Also write hooks that the repository can carry.")
@click.option("--enforce/--no-enforce", default=None, help="Stop a turn once when the tracked note is stale.")
@click.option("--monitor/--no-monitor", default=None, help="Also watch the context during long turns.")
@click.option(
    "--quota/--no-quota", default=None, help="Learn the quota from the status line, to warn in time."
)
@click.option("--mcp/--no-mcp", default=None, help="Give the agents a tool that searches earlier work.")
@click.option(
    "--meaning/--no-meaning", default=None, help="Also search by meaning. This downloads a small model."
)
@click.option("--template", metavar="NAME", help="default, default-ja, classic or classic-ja.")
@click.option("--force-template", is_flag=True, help="Renew the project's copy of the template and prompt.")
@click.option("--latest", is_flag=True, help="Start the note from this project's latest session.")
@click.option("--session", metavar="PREFIX", help="Start the note from this session.")
@options.as_json
def on(
    latest: bool,
    session: str | None,
    as_json: bool,
    everywhere: bool = False,
    history: bool = False,
    meaning: bool | None = None,
    **flags: Any,
) -> int:
    """Install the hooks and keep a note for this project."""
    from handover.commands import on as commands_on
    from handover.commands.meaning import switch
    from handover.commands.on import FirstNote, OnOptions, on_in_all
    from handover.meaning import download

    project, names, on_terminal = options.here(nearest=True), options.named(flags), sys.stdout.isatty()
    if everywhere and (latest or session):
        raise click.UsageError("--latest and --session are for one project. Run them in it.")
    downloaded = download(output.progress) if meaning else []
    if everywhere:
        done = on_in_all(project, names, OnOptions(**flags))
    else:
        confirm = partial(click.confirm, default=True) if sys.stdin.isatty() and on_terminal else None
        first = FirstNote(session or ("" if latest else None), offer=not as_json, confirm=confirm)
        done = commands_on.on(project, names, OnOptions(**flags), first)
    if meaning is not None:
        switched = switch(Project.at(done.root), meaning, everywhere)
        done = replace(done, changes=[*done.changes, *downloaded, *switched])
    if history:
        return _with_history(done, everywhere, as_json)
    _report(done, as_json, everywhere)
    if on_terminal and done.changes and not as_json:
        _mention_history(Project.at(done.root), everywhere)
    return 0


def _report(done: "SwitchedOn", as_json: bool, everywhere: bool) -> None:
    where = "everywhere" if everywhere else f"in {done.root}"
    options.report_changes(done.changes, as_json, f"handover is already on {where}.")
    for hint in done.hints:
        (output.progress if as_json else output.say)(hint)


def _with_history(done: "SwitchedOn", everywhere: bool, as_json: bool) -> int:
    from handover.commands.import_ import of_project
    from handover.commands.on import with_history

    if not as_json:  # It is on now, even if the import is interrupted.
        _report(done, as_json, everywhere)
    project = Project.at(done.root)
    results = with_progress(with_history() if everywhere else [(project, of_project(project))])
    if as_json:
        _report(replace(done, changes=[*done.changes, import_summary(results)]), as_json, everywhere)
    else:
        output.say(import_summary(results))
    return int(any(result.problems for result in results))


def _mention_history(project: Project, everywhere: bool) -> None:
    from handover.commands.import_ import count_unread

    if count := count_unread(None if everywhere else project):
        command = "on --everywhere --history" if everywhere else "import"
        output.say(f"Found {plural(count, 'earlier session')}. `handover {command}` makes them searchable.")


@click.command()
@options.agent_flags
@click.option("--everywhere", is_flag=True, help="Undo `on --everywhere`.")
@options.as_json
def off(as_json: bool, everywhere: bool = False, **flags: Any) -> None:
    """Stop recording this project. The note and its data stay."""
    from handover.commands import off as commands_off
    from handover.commands.everywhere import switch_off
    from handover.install import servers

    project, names = options.here(), options.named(flags)
    stopped = switch_off(names) if everywhere else commands_off.off(project, names)
    where = "in the repositories that were not switched on by hand" if everywhere else f"in {project.root}"
    changes = [
        f"Switched off for {agents.title(name)} {where}. The note and its data stay." for name in stopped
    ]
    changes += servers.withdraw(list(map(agents.get, stopped)))
    options.report_changes(changes, as_json, f"handover is already off {where}.")


# MERGED: import.


@click.command("import")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=options.PATH)
@options.as_json
def import_(paths: tuple[Path, ...], as_json: bool) -> int:
    """Read this project's earlier sessions, to search them."""
    project = require_on(options.here())
    sessions = in_files(project, paths) if paths else of_project(project)
    (done,) = with_progress([(project, sessions)])
    if as_json:
        output.data({"imported": done.read, "known": done.known, "problems": done.problems})
    else:
        output.say(import_summary([done]))
    return int(bool(done.problems))


def with_progress(work: list[tuple[Project, list[PastSession]]]) -> list[Imported]:
    try:
        with output.progress_bar() as show:
            results = take_in(work, lambda done, total: show(f"Session {done} of {total}", done, total))
    except KeyboardInterrupt:
        output.progress("Interrupted. What was read is kept, and the same command goes on from there.")
        raise
    output.warn(problem for result in results for problem in result.problems)
    return results


def import_summary(results: list[Imported]) -> str:
    read, known = sum(result.read for result in results), sum(result.known for result in results)
    if not read:
        return (
            f"Nothing new to import: {plural(known, 'session')} known."
            if known
            else "No earlier session was read."
        )
    where = f" in {plural(sum(bool(result.read) for result in results), 'project')}" if results[1:] else ""
    return f"Imported {plural(read, 'earlier session')}{where}. `handover search` and `handover board` show them."
