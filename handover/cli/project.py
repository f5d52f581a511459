"""on, off, status, doctor, demo."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from handover import agents
from handover.cli import options, output
from handover.errors import HandoverError
from handover.project import Project
from handover.text import ago, clip, epoch, one_line, plural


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
@click.option("--template", metavar="NAME", help="default, default-ja, classic or classic-ja.")
@click.option("--force-template", is_flag=True, help="Renew the project's copy of the template and prompt.")
@click.option("--latest", is_flag=True, help="Start the note from this project's latest session.")
@click.option("--session", metavar="PREFIX", help="Start the note from this session.")
@options.as_json
def on(latest: bool, session: str | None, as_json: bool, **flags: Any) -> None:
    """Install the hooks and keep a note for this project."""
    from handover.install import hooks, rivals
    from handover.pipeline import publish
    from handover.service import handing, projects
    from handover.summarize.summarizer import program_of

    project = options.here()
    chosen = projects.choose_agents(project, options.named(flags))
    was = project.agents
    changes = projects.enable(project, chosen, projects.Options(**flags))
    project, hints = Project.at(), []
    try:
        changes += hooks.trust(project, chosen)
    except HandoverError as error:
        hints.append(f"{error} The hooks are installed but not trusted yet: run `handover trust`.")
    missing = [agent for agent in chosen if not program_of(agent.name, project.settings)]
    hints += [f"`{agent.name}` is not on PATH. Run `handover on` again once it is." for agent in missing]
    changes += [
        f"Switched on for {agent.title} in {project.root}" for agent in chosen if agent.name not in was
    ]
    changes += _first_note(project, latest, session, ask=not as_json)
    options.report_changes(changes, as_json, f"handover is already on in {project.root}.")
    hints += handing.problems(project)
    if publish.is_tracked(project) and not project.settings.flag("share.handover"):
        hints.append(
            f"git tracks {project.note_name}, so it is read but not rewritten. `--track-handover` changes that."
        )
    if (
        flags["template"]
        and (own := project.root / ".handover/template.md").exists()
        and not flags["force_template"]
    ):
        hints.append(f"{own} overrides that template. Add --force-template to replace it.")
    if others := rivals.seen(project):
        hints.append(f"Found {', '.join(others)}. `handover migrate --dry-run` shows how to take over.")
    for hint in hints:
        output.progress(hint) if as_json else output.say(hint)


def _first_note(project: Project, latest: bool, prefix: str | None, ask: bool) -> list[str]:
    from handover.service import projects
    from handover.store import registry, sessions

    if not (latest or prefix) and (registry.names(project) or not ask):
        return []
    found = next((found for found in sessions.find(project) if found.id.startswith(prefix or "")), None)
    if found is None:
        if latest or prefix:
            raise HandoverError(
                "handover is on, but this project has no such session. `handover list` shows them."
            )
        return []
    about = f"{found.agent.title} session {found.id[:8]} ({ago(found.changed)})"
    if not (latest or prefix):
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return [f"To start the note from the latest session, {about}, run `handover on --latest`"]
        if not click.confirm(f"Start the note from the latest session, {about}?", default=True):
            return []
    projects.adopt(project, found.agent.name, found.id, found.path)
    return [f"Read {about} into {project.note_name}"]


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
@options.as_json
def status(as_json: bool) -> None:
    """Show the agents, the queue, the cost and the last error."""
    from handover.service import status as report
    from handover.store import database
    from handover.tasks import control

    project = Project.at()
    if project.known:
        database.connect(project, repair=False)
        control.wake_if_due(project)
    state = report.gather(project) if project.known else report.outline(project)
    if as_json:
        output.data(state)
    elif not project.known:
        output.say(
            "\n".join([f"handover is off in {project.root}. `handover on` starts it.", *state["problems"]])
        )
    else:
        for label, text in _status_lines(state):
            output.labeled(label, text, 12)


def _status_lines(state: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Project", f"{'on' if state['enabled'] else 'off'} in {state['root']}, branch {state['branch']}"
    yield (
        "Note",
        f"{state['note']}, "
        + (f"updated {ago(epoch(state['updated']))}" if state["updated"] else "not written yet"),
    )
    for name, agent in state["agents"].items():
        by = (
            f"summarized by {agent['summarizer']} {agent['model'] or ''}".strip()
            if agent["summarizer"]
            else "no model"
        )
        yield (
            agents.title(name),
            ("on, " + by if agent["enabled"] else "off") + ("" if agent["program"] else " (not installed)"),
        )
    yield "Queue", ", ".join(f"{count} {name}" for name, count in state["queue"].items())
    yield "Consumer", f"running, pid {state['worker']}" if state["worker"] else "not running"
    if call := state["next_call"]:
        yield "Next call", waiting_for(call["reason"], epoch(call["at"]))
    today = state["today"]
    cost = f", ${today['cost']:.4f}" if today["cost"] else ""
    yield (
        "Today",
        f"{today['calls']} of {today['cap']} calls, {today['tokens_in']:,} tokens in, {today['tokens_out']:,} out{cost}",
    )
    if context := state["context"]:
        yield "Context", f"{context['share']:.0%} of the way to a compaction ({context['tokens']:,} tokens)"
    if compaction := state["compaction"]:
        verdicts = Counter(item["verdict"] for item in compaction["items"])
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) or "nothing to keep"
        yield (
            "Compaction",
            f"{ago(epoch(compaction['at']))}, audit: {counts}. `handover audit-compact` has the details.",
        )
    for rule in state["new_rules"]:
        yield "New rule", f'"{clip(one_line(rule["text"]), 200)}" (`handover forget {rule["id"]}` if wrong)'
    if error := state["last_error"]:
        yield "Last error", f"job {error['job']} ({error['state']}): {error['error']}"
    for problem in state["problems"]:
        yield "Problem", problem


def waiting_for(reason: str, at: float) -> str:
    when = output.local_time(at)
    return {
        "quiet": f"at {when}, after a quiet spell; `handover flush` makes it now",
        "retry": f"a retry at {when}, or with the first hook or command after that",
        "usage limit": f"usage limit: it resets at {when}, and the first hook or command after that retries",
        "daily cap": f"the daily cap is reached; calls resume at {when} (setting summarizer.daily_calls)",
    }[reason]


@click.command()
@click.option("--fix", is_flag=True, help="Apply the remedies that are safe.")
@options.as_json
def doctor(fix: bool, as_json: bool) -> int:
    """Find out why the note is not updating."""
    from handover.service import doctor as checks

    findings = checks.examine(Project.at())
    mended = checks.repair(findings) if fix else []
    findings = checks.examine(Project.at()) if mended else findings
    errors = sum(finding.level == "error" for finding in findings)
    if as_json:
        listed = [
            {
                "check": f.check,
                "level": f.level,
                "detail": f.detail,
                "remedy": f.remedy,
                "fixable": bool(f.fix),
            }
            for f in findings
        ]
        output.data({"ok": not errors, "findings": listed, "fixed": [finding.detail for finding in mended]})
        return int(bool(errors))
    for finding in mended:
        output.labeled("fixed", f"{finding.check}: {finding.detail}", 9)
    for finding in findings:
        output.labeled(finding.level, f"{finding.check}: {finding.detail}", 9)
        if finding.remedy:
            output.labeled("", finding.remedy, 9)
    output.say(f"\n{plural(errors, 'problem')} found." if errors else "\nNo problem found.")
    return int(bool(errors))


@click.command()
def demo() -> None:
    """See a note made from a sample session, with no login."""
    from handover.service import demo as sample

    output.say(sample.run(output.progress))
    output.progress("Your own settings were not touched. `handover on` in a repository starts it for real.")
