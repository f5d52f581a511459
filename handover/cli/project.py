"""on, off, doctor, demo."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from handover import agents
from handover.cli import options, output
from handover.project import Project
from handover.text import plural

if TYPE_CHECKING:
    from handover.service.doctor import Report
    from handover.service.doctor.finding import Finding


@click.command()
@options.agent_flags
@click.option(
    "--model/--no-model", default=None, help="Let a model improve the note, or keep to extracted facts."
)
@click.option(
    "--per-branch/--no-per-branch", default=None, help="Keep docs/handoff/<branch>.md for git to carry."
)
@click.option("--track-handover/--no-track-handover", default=None, help="Let git see HANDOVER.md.")
@click.option("--track-hooks", is_flag=True, help="Also write hooks that the repository can carry.")
@click.option("--enforce/--no-enforce", default=None, help="Stop a turn once when the tracked note is stale.")
@click.option("--monitor/--no-monitor", default=None, help="Also watch the context during long turns.")
@click.option(
    "--quota/--no-quota", default=None, help="Learn the quota from the status line, to warn in time."
)
@click.option("--template", metavar="NAME", help="default, default-ja, classic or classic-ja.")
@click.option("--force-template", is_flag=True, help="Renew the project's copy of the template and prompt.")
@click.option("--latest", is_flag=True, help="Start the note from this project's latest session.")
@click.option("--session", metavar="PREFIX", help="Start the note from this session.")
@options.as_json
def on(latest: bool, session: str | None, as_json: bool, **flags: Any) -> None:
    """Install the hooks and keep a note for this project."""
    from handover.service import projects

    confirm = partial(click.confirm, default=True) if sys.stdin.isatty() and sys.stdout.isatty() else None
    first = projects.FirstNote(session or ("" if latest else None), offer=not as_json, confirm=confirm)
    done = projects.on(options.here(nearest=True), options.named(flags), projects.Options(**flags), first)
    options.report_changes(done.changes, as_json, f"handover is already on in {done.root}.")
    for hint in done.hints:
        (output.progress if as_json else output.say)(hint)


@click.command()
@options.agent_flags
@options.as_json
def off(as_json: bool, **flags: Any) -> None:
    """Stop recording this project. The note and its data stay."""
    from handover.service import projects

    project = options.here()
    stopped = projects.disable(project, options.named(flags))
    changes = [
        f"Switched off for {agents.title(name)} in {project.root}. The note and its data stay."
        for name in stopped
    ]
    options.report_changes(changes, as_json, f"handover is already off in {project.root}.")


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


@click.command()
def demo() -> None:
    """See a note made from a sample session, with no login."""
    from handover.service import demo as sample

    output.say(sample.run(output.progress))
    output.progress("Your own settings were not touched. `handover on` in a repository starts it for real.")
