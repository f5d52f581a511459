"""on, off, doctor."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from handover import agents
from handover.cli import options, output
from handover.project import Project
from handover.text import plural

if TYPE_CHECKING:
    from handover.service.doctor import Report
    from handover.service.doctor.finding import Finding
    from handover.service.projects import SwitchedOn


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
    from handover.meaning.download import download
    from handover.service import projects
    from handover.service.meaning import switch

    project, names, on_terminal = options.here(nearest=True), options.named(flags), sys.stdout.isatty()
    if everywhere and (latest or session):
        raise click.UsageError("--latest and --session are for one project. Run them in it.")
    downloaded = download(output.progress) if meaning else []
    if everywhere:
        done = projects.on_in_all(project, names, projects.Options(**flags))
    else:
        confirm = partial(click.confirm, default=True) if sys.stdin.isatty() and on_terminal else None
        first = projects.FirstNote(session or ("" if latest else None), offer=not as_json, confirm=confirm)
        done = projects.on(project, names, projects.Options(**flags), first)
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
    from handover.cli.earlier import summary, with_progress
    from handover.service import earlier, projects

    if not as_json:  # It is on now, even if the import is interrupted.
        _report(done, as_json, everywhere)
    project = Project.at(done.root)
    results = with_progress(
        projects.with_history() if everywhere else [(project, earlier.of_project(project))]
    )
    if as_json:
        _report(replace(done, changes=[*done.changes, summary(results)]), as_json, everywhere)
    else:
        output.say(summary(results))
    return int(any(result.problems for result in results))


def _mention_history(project: Project, everywhere: bool) -> None:
    from handover.service import earlier

    if count := earlier.count_unread(None if everywhere else project):
        command = "on --everywhere --history" if everywhere else "import"
        output.say(f"Found {plural(count, 'earlier session')}. `handover {command}` makes them searchable.")


@click.command()
@options.agent_flags
@click.option("--everywhere", is_flag=True, help="Undo `on --everywhere`.")
@options.as_json
def off(as_json: bool, everywhere: bool = False, **flags: Any) -> None:
    """Stop recording this project. The note and its data stay."""
    from handover.install import servers
    from handover.service import projects
    from handover.service.everywhere import switch_off

    project, names = options.here(), options.named(flags)
    stopped = switch_off(names) if everywhere else projects.off(project, names)
    where = "in the repositories that were not switched on by hand" if everywhere else f"in {project.root}"
    changes = [
        f"Switched off for {agents.title(name)} {where}. The note and its data stay." for name in stopped
    ]
    changes += servers.withdraw(list(map(agents.get, stopped)))
    options.report_changes(changes, as_json, f"handover is already off {where}.")


@click.command()
@click.option("--fix", is_flag=True, help="Apply the remedies that are safe.")
@options.as_json
def doctor(fix: bool, as_json: bool) -> int:
    """Find out why the note is not updating."""
    from handover.service import doctor as checks

    report = checks.doctor(Project.at(), fix)
    if as_json:
        fixed = [finding.detail for finding in report.fixed]
        output.data(
            {"ok": not report.errors, "findings": list(map(_finding_json, report.findings)), "fixed": fixed}
        )
    else:
        _print_report(report)
    return int(bool(report.errors))


def _finding_json(finding: "Finding") -> dict[str, object]:
    return {name: getattr(finding, name) for name in ("check", "level", "detail", "remedy")} | {
        "fixable": bool(finding.fix)
    }


def _print_report(report: "Report") -> None:
    for finding in report.fixed:
        output.labeled("fixed", f"{finding.check}: {finding.detail}", 9)
    for finding in report.findings:
        output.labeled(finding.level, f"{finding.check}: {finding.detail}", 9)
        if finding.remedy:
            output.labeled("", finding.remedy, 9)
    output.say(f"\n{plural(report.errors, 'problem')} found." if report.errors else "\nNo problem found.")
