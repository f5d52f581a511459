"""Taking over from other handover tools: their hooks go, and all their data stays."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from handover.agents.capabilities import Agent
from handover.agents.hook_file import HookFile
from handover.commands import access, on, setup
from handover.commands.migrate import other_tools, pbhandover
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
    if not other_tools.was_migrated(project) and _has_data(project):
        steps += [*pbhandover.project_settings(project), _switch_on(project)]
        steps += [
            *pbhandover.pending_jobs(project),
            *latest_note(project),
            MigrationStep("", partial(_finish, project)),
        ]
    return [*steps, *removal_steps(project)]


def _has_data(project: Project) -> bool:
    return bool(
        pbhandover.folders(project)
        or other_tools.baton_note(project)
        or other_tools.has_branch_notes(project)
    )


def _switch_on(project: Project) -> MigrationStep:
    theirs = pbhandover.choices(project)
    if theirs.is_off:
        return MigrationStep("pbhandover was off in this project, so handover stays off")
    chosen = setup.choose_agents(project, theirs.agents)
    options = on.OnOptions(
        per_branch=other_tools.has_branch_notes(project) or None,
        track_handover=theirs.tracks_note or None,
        enforce=enforced(project) or None,
        track_hooks=theirs.tracks_hooks,
    )
    return MigrationStep(_announced(chosen, options), partial(_enable, project, chosen, options))


def _announced(chosen: list[Agent], options: on.OnOptions) -> str:
    extras = {"a note for each branch": options.per_branch, "the check for a stale note": options.enforce}
    added = " and ".join(words for words, is_on in extras.items() if is_on)
    names = " and ".join(agent.title for agent in chosen)
    return f"Switch handover on for {names}{added and ', with '}{added}, and take in the note"


def _enable(project: Project, chosen: list[Agent], options: on.OnOptions) -> None:
    on.enable(Project.at(project.root), chosen, options)
    hooks.trust(project, chosen)


def _finish(project: Project) -> None:
    if (project := Project.at(project.root)).known:
        with access.caught_up(project, "migrate") as store:
            store.flags.put(other_tools.MIGRATED)


# MERGED: Switching the other tools off: their hooks, plugins and slash commands.


def removal_steps(project: Project) -> Iterator[MigrationStep]:
    for entry in other_tools.installed(project):
        yield from _records(project, entry)
        yield from _hooks_and_plugins(entry)
    for command in other_tools.slash_commands(project):
        kept = originals.free_name(command.path, f".{command.tool}")
        says = f"Rename {command.path} to {kept.name}, so that /{command.name} is ours"
        yield MigrationStep(says, partial(_take_over, command))


def _records(project: Project, entry: other_tools.Installed) -> Iterator[MigrationStep]:
    """session-handover's two records go on being written, by us."""
    if entry.tool == "session-handover":
        for event in sorted({"PreCompact", "SessionEnd"} & set(entry.events)):
            keep = partial(setup.record_everywhere, project, event, True)
            yield MigrationStep(f"Keep the {event} record on for every project", keep)


def _hooks_and_plugins(entry: other_tools.Installed) -> Iterator[MigrationStep]:
    if entry.events:
        remove = partial(hooks.remove, entry.agent, entry.path, other_tools.matcher(entry.tool))
        yield MigrationStep(f"Remove the hooks of {entry.tool} from {entry.path}", remove)
    for plugin in entry.plugins:
        yield MigrationStep(
            f"Disable the plugin {plugin} in {entry.path}", partial(_disable, entry.path, plugin)
        )


def _disable(path: Path, plugin: str) -> None:
    file = HookFile(path)
    file.data["enabledPlugins"][plugin] = False
    file.save()


def _take_over(command: other_tools.SlashCommand) -> None:
    originals.set_aside(command.path, f".{command.tool}")
    slash_commands.install(command.agent)


# MERGED: claude-handoff-baton: its latest note.


def latest_note(project: Project) -> Iterator[MigrationStep]:
    if path := other_tools.baton_note(project):
        yield MigrationStep(f"Take in baton's latest note, {path}", partial(_take, project, path))


def _take(project: Project, path: Path) -> None:
    if (project := Project.at(project.root)).known:
        with Store.open(project) as store, note_file.lock(project):
            note_edits.absorb(store, path, project.worktree.branch())


# MERGED: cc-handoff. Its notes are read as they are, so only its Stop check has to be carried over.


def enforced(project: Project) -> bool:
    """It checks wherever it has notes, unless told not to. Notes that a teammate's handover wrote do not count."""
    if os.environ.get("HANDOFF_STOP_ENFORCE") == "0":
        return False
    theirs = (
        not originals.is_our_note(path.read_bytes()) for path in tracked_notes.branch_files(project).values()
    )
    return tracked_notes.legacy_note(project).exists() or any(theirs)
