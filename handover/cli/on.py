"""on, off, import."""

import contextlib
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from handover import agents
from handover.cli import options, output
from handover.commands.everywhere import switch_off
from handover.commands.import_ import (
    Imported,
    ImportProgress,
    OnUnfinished,
    count_unread,
    import_,
    of_project,
    take_in,
)
from handover.commands.meaning import switch
from handover.commands.off import off
from handover.commands.on import FirstNote, OnOptions, SwitchedOn, on, on_everywhere, with_history
from handover.install import servers
from handover.meaning import download
from handover.note.header import Mention
from handover.project import Project
from handover.text import ago, clip, one_line, plural

_MOST_NAMED = 5


_MOST_NEEDED = ("everywhere", "history", "model", "file", "mcp")


class _CommonOptionsFirst(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {
            option.name: record for option in self.get_params(ctx) if (record := option.get_help_record(ctx))
        }
        sections = {
            "Most people need at most these": [records.pop(name) for name in _MOST_NEEDED],
            "Agents (by default, all that are installed)": [
                records.pop(name) for name in agents.NAMES if name in records
            ],
            "More": list(records.values()),
        }
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


@click.command(cls=_CommonOptionsFirst)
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
@click.option(
    "--resume-at-reset/--no-resume-at-reset",
    default=None,
    help="Have an open Codex go on when its limit resets.",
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
def on_command(
    latest: bool,
    session: str | None,
    as_json: bool,
    everywhere: bool = False,
    history: bool = False,
    meaning: bool | None = None,
    **flags: Any,
) -> int:
    """Install the hooks and keep a note for this project."""
    project, names, on_terminal = options.here(nearest=True), options.named(flags), sys.stdout.isatty()
    if everywhere and (latest or session):
        raise click.UsageError("--latest and --session are for one project. Run them in it.")
    downloaded = download(output.progress) if meaning else []
    if everywhere:
        done = on_everywhere(project, names, OnOptions(**flags))
    else:
        confirm = None
        if sys.stdin.isatty() and on_terminal:
            confirm = partial(click.confirm, default=True)
        prefix = session or None
        if latest and not prefix:
            prefix = ""
        first = FirstNote(prefix, offer=not as_json, confirm=confirm)
        done = on(project, names, OnOptions(**flags), first)
    if meaning is not None:
        switched = switch(Project.at(done.root), meaning, everywhere)
        done = replace(done, changes=[*done.changes, *downloaded, *switched])
    if history:
        return _with_history(done, everywhere, as_json)
    _report(done, as_json, everywhere)
    if on_terminal and done.changes and not as_json:
        _mention_history(Project.at(done.root), everywhere)
    return 0


@click.command()
@options.agent_flags
@click.option("--everywhere", is_flag=True, help="Undo `on --everywhere`.")
@options.as_json
def off_command(as_json: bool, everywhere: bool = False, **flags: Any) -> None:
    """Stop recording this project. The note and its data stay."""
    project, names = options.here(), options.named(flags)
    if everywhere:
        stopped, where = switch_off(names), "in the repositories that were not switched on by hand"
    else:
        stopped, where = off(project, names), f"in {project.root}"
    changes = [
        f"Switched off for {agents.title(name)} {where}. The note and its data stay." for name in stopped
    ]
    changes += servers.withdraw(list(map(agents.get, stopped)))
    options.report_changes(changes, as_json, f"handover is already off {where}.")


@click.command("import")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=options.PATH)
@options.as_json
def import_command(paths: tuple[Path, ...], as_json: bool) -> int:
    """Read this project's earlier sessions, to search them."""
    done = import_(options.here(), paths, _import_progress, _naming_unfinished(as_json))
    output.warn(done.problems)
    if as_json:
        output.data({"imported": done.read, "known": done.known, "problems": done.problems})
    else:
        output.say(_import_summary([done]))
    return int(bool(done.problems))


def _report(done: SwitchedOn, as_json: bool, everywhere: bool) -> None:
    where = "everywhere" if everywhere else f"in {done.root}"
    options.report_changes(done.changes, as_json, f"handover is already on {where}.")
    output.remarks(done.hints, as_json)


def _with_history(done: SwitchedOn, everywhere: bool, as_json: bool) -> int:
    if not as_json:  # It is on now, even if the import is interrupted.
        _report(done, as_json, everywhere)
    project = Project.at(done.root)
    work = with_history() if everywhere else [(project, of_project(project))]
    with _import_progress() as progress:
        results = take_in(work, progress, _naming_unfinished(as_json))
    output.warn(problem for result in results for problem in result.problems)
    if as_json:
        _report(replace(done, changes=[*done.changes, _import_summary(results)]), as_json, everywhere)
    else:
        output.say(_import_summary(results))
    return int(any(result.problems for result in results))


def _mention_history(project: Project, everywhere: bool) -> None:
    if everywhere:
        count, command = count_unread(None), "on --everywhere --history"
    else:
        count, command = count_unread(project), "import"
    if count:
        output.say(f"Found {plural(count, 'earlier session')}. `handover {command}` makes them searchable.")


@contextlib.contextmanager
def _import_progress() -> Iterator[ImportProgress]:
    try:
        with output.progress_bar() as show:
            yield lambda done, total: show(f"Session {done} of {total}", done, total)
    except KeyboardInterrupt:
        output.progress("Interrupted. What was read is kept, and the same command goes on from there.")
        raise


def _naming_unfinished(as_json: bool) -> OnUnfinished:
    """A long import names the first few while it goes on."""
    count = 0

    def name(root: Path, mention: Mention) -> None:
        nonlocal count
        count += 1
        if as_json or count > _MOST_NAMED:
            return
        topic, title = mention.topic, clip(one_line(mention.title), 60) or "untitled"
        output.say(
            f"Unfinished in {root.name}: {title} ({agents.title(topic.agent)}, {ago(topic.updated)}). "
            f"`handover switch --topic {topic.id}` goes on with it."
        )

    return name


def _import_summary(results: list[Imported]) -> str:
    read, known = sum(result.read for result in results), sum(result.known for result in results)
    if known and not read:
        return f"Nothing new to import: {plural(known, 'session')} known."
    if not read:
        return "No earlier session was read."
    where = ""
    if len(results) > 1:
        where = f" in {plural(sum(bool(result.read) for result in results), 'project')}"
    return f"Imported {plural(read, 'earlier session')}{where}. `handover search` and `handover board` show them."
