"""Taking over from other handover tools: their hooks go, and all their data stays."""

from collections.abc import Iterator
from functools import partial

from handover.agents.capabilities import Agent
from handover.install import hooks, rivals
from handover.project import Project
from handover.service import access, projects, setup
from handover.service.migrate import baton, cc_handoff, pbhandover, removal
from handover.service.migrate.step import Step as Step


def migrate(project: Project, dry_run: bool) -> Iterator[str]:
    """Take each step, or none, and say what it is."""
    for step in plan(project):
        if step.does and not dry_run:
            step.does()
        if step.says:
            yield step.says


def plan(project: Project) -> list[Step]:
    """Every step, in an order in which no turn goes unrecorded. Making the plan changes nothing."""
    steps = list(pbhandover.user_settings(project))
    if not rivals.was_migrated(project) and _has_data(project):
        steps += [*pbhandover.project_settings(project), _switch_on(project)]
        steps += [
            *pbhandover.pending_jobs(project),
            *baton.latest_note(project),
            Step("", partial(_finish, project)),
        ]
    return [*steps, *removal.steps(project)]


def _has_data(project: Project) -> bool:
    return bool(pbhandover.folders(project) or rivals.baton_note(project) or rivals.has_branch_notes(project))


def _switch_on(project: Project) -> Step:
    theirs = pbhandover.choices(project)
    if theirs.is_off:
        return Step("pbhandover was off in this project, so handover stays off")
    chosen = setup.choose_agents(project, theirs.agents)
    options = projects.Options(
        per_branch=rivals.has_branch_notes(project) or None,
        track_handover=theirs.tracks_note or None,
        enforce=cc_handoff.enforced(project) or None,
        track_hooks=theirs.tracks_hooks,
    )
    return Step(_announced(chosen, options), partial(_enable, project, chosen, options))


def _announced(chosen: list[Agent], options: projects.Options) -> str:
    extras = {"a note for each branch": options.per_branch, "the check for a stale note": options.enforce}
    added = " and ".join(words for words, is_on in extras.items() if is_on)
    names = " and ".join(agent.title for agent in chosen)
    return f"Switch handover on for {names}{added and ', with '}{added}, and take in the note"


def _enable(project: Project, chosen: list[Agent], options: projects.Options) -> None:
    projects.enable(Project.at(project.root), chosen, options)
    hooks.trust(project, chosen)


def _finish(project: Project) -> None:
    if (project := Project.at(project.root)).known:
        with access.caught_up(project, "migrate") as store:
            store.flags.put(rivals.MIGRATED)
