"""Switching the other tools off: their hooks, plugins and slash commands."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from handover.agents.installing.hookfile import HookFile
from handover.install import commands, hooks, originals, rivals
from handover.project import Project
from handover.service import setup
from handover.service.migrate.step import Step


def steps(project: Project) -> Iterator[Step]:
    for entry in rivals.installed(project):
        yield from _records(project, entry)
        yield from _hooks_and_plugins(entry)
    for command in rivals.slash_commands(project):
        kept = originals.free_name(command.path, f".{command.tool}")
        says = f"Rename {command.path} to {kept.name}, so that /{command.name} is ours"
        yield Step(says, partial(_take_over, command))


def _records(project: Project, entry: rivals.Installed) -> Iterator[Step]:
    """session-handover's two records go on being written, by us."""
    if entry.tool == "session-handover":
        for event in sorted({"PreCompact", "SessionEnd"} & set(entry.events)):
            keep = partial(setup.record_everywhere, project, event, True)
            yield Step(f"Keep the {event} record on for every project", keep)


def _hooks_and_plugins(entry: rivals.Installed) -> Iterator[Step]:
    if entry.events:
        remove = partial(hooks.remove, entry.agent, entry.path, rivals.matcher(entry.tool))
        yield Step(f"Remove the hooks of {entry.tool} from {entry.path}", remove)
    for plugin in entry.plugins:
        yield Step(f"Disable the plugin {plugin} in {entry.path}", partial(_disable, entry.path, plugin))


def _disable(path: Path, plugin: str) -> None:
    file = HookFile(path)
    file.data["enabledPlugins"][plugin] = False
    file.save()


def _take_over(command: rivals.SlashCommand) -> None:
    originals.set_aside(command.path, f".{command.tool}")
    commands.install(command.agent)
