"""`migrate`: taking over from other handover tools: their hooks go, and all their data stays."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from handover.agents.capabilities import Agent
from handover.agents.hook_file import HookFile
from handover.commands import access, on, other_tools, setup
from handover.commands.migrate import pbhandover
from handover.commands.migrate.step import MigrationStep
from handover.ingest import note_edits, note_file, tracked_notes
from handover.install import hooks, originals, slash_commands
from handover.project import Project
from handover.store.store import Store


def migrate(project: Project, dry_run: bool) -> Iterator[str]:
    """Take each step, or none, and say what it is."""
    for step in plan(project):
        if step.does and not dry_run:
            step.does()
        if step.says:
            yield step.says


def plan(project: Project) -> list[MigrationStep]:
    """Every step, in an order in which no turn goes unrecorded. Making the plan changes nothing."""
    steps = list(pbhandover.user_settings(project))
    if not other_tools.was_migrated(project):
        baton_note = other_tools.baton_note(project)
        if pbhandover.folders(project) or baton_note or other_tools.has_branch_notes(project):
            steps += pbhandover.project_settings(project)
            steps.append(_switch_on(project))
            steps += pbhandover.pending_jobs(project)
            if baton_note:
                take = partial(_take_note, project, baton_note)
                steps.append(MigrationStep(f"Take in baton's latest note, {baton_note}", take))
            steps.append(MigrationStep("", partial(_finish, project)))
    return [*steps, *_removal_steps(project)]


def _switch_on(project: Project) -> MigrationStep:
    theirs = pbhandover.choices(project)
    if theirs.is_off:
        return MigrationStep("pbhandover was off in this project, so handover stays off")
    chosen = setup.choose_agents(project, theirs.agents)
    options = on.OnOptions(
        per_branch=other_tools.has_branch_notes(project) or None,
        track_handover=theirs.tracks_note or None,
        enforce=_cc_handoff_enforces(project) or None,
        track_hooks=theirs.tracks_hooks,
    )
    extras = {"a note for each branch": options.per_branch, "the check for a stale note": options.enforce}
    says = "Switch handover on for " + " and ".join(agent.title for agent in chosen)
    if added := [words for words, is_on in extras.items() if is_on]:
        says += ", with " + " and ".join(added)
    return MigrationStep(f"{says}, and take in the note", partial(_enable, project, chosen, options))


def _enable(project: Project, chosen: list[Agent], options: on.OnOptions) -> None:
    on.enable(Project.at(project.root), chosen, options)
    hooks.trust(project, chosen)


def _finish(project: Project) -> None:
    if (project := Project.at(project.root)).known:
        with access.caught_up(project, "migrate") as store:
            store.flags.put(other_tools.MIGRATED)


def _removal_steps(project: Project) -> Iterator[MigrationStep]:
    """Switch the other tools off: their hooks, plugins and slash commands."""
    for entry in other_tools.installed(project):
        if entry.tool == "session-handover":  # Its two records go on being written, by us.
            for event in sorted({"PreCompact", "SessionEnd"} & set(entry.events)):
                keep = partial(setup.record_everywhere, project, event, True)
                yield MigrationStep(f"Keep the {event} record on for every project", keep)
        if entry.events:
            remove = partial(hooks.remove, entry.agent, entry.path, other_tools.matcher(entry.tool))
            yield MigrationStep(f"Remove the hooks of {entry.tool} from {entry.path}", remove)
        for plugin in entry.plugins:
            disable = partial(_disable_plugin, entry.path, plugin)
            yield MigrationStep(f"Disable the plugin {plugin} in {entry.path}", disable)
    for command in other_tools.slash_commands(project):
        kept = originals.free_name(command.path, f".{command.tool}")
        says = f"Rename {command.path} to {kept.name}, so that /{command.name} is ours"
        yield MigrationStep(says, partial(_take_over, command))


def _disable_plugin(path: Path, plugin: str) -> None:
    file = HookFile(path)
    file.data["enabledPlugins"][plugin] = False
    file.save()


def _take_over(command: other_tools.SlashCommand) -> None:
    originals.set_aside(command.path, f".{command.tool}")
    slash_commands.install(command.agent)


def _take_note(project: Project, path: Path) -> None:
    if (project := Project.at(project.root)).known:
        with Store.open(project) as store, note_file.lock(project):
            note_edits.absorb(store, path, project.worktree.branch())


def _cc_handoff_enforces(project: Project) -> bool:
    """cc-handoff's notes are read as they are, so only its Stop check has to be carried over.

    It checks wherever it has notes, unless told not to. Notes that a teammate's handover wrote do not count.
    """
    if os.environ.get("HANDOFF_STOP_ENFORCE") == "0":
        return False
    theirs = (
        not originals.is_our_note(path.read_bytes()) for path in tracked_notes.branch_files(project).values()
    )
    return tracked_notes.legacy_note(project).exists() or any(theirs)
