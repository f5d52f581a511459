"""setup, uninstall, config, template, router, trust, migrate, completion."""

import json
from pathlib import Path
from typing import Any

import click

from handover import agents, settings
from handover.cli import options, output
from handover.errors import HandoverError
from handover.host import files, places
from handover.install import commands, hooks, ignore, launcher
from handover.install.hookfile import HookFile
from handover.note import template as templates
from handover.project import Project
from handover.service import projects

_USER_SETTINGS = "# handover's settings for all your projects. `handover config` lists the keys.\n"


@click.command()
@click.option("--force", is_flag=True, help="Renew your template and prompt; the old ones are kept as .bak.")
@click.option("--no-router", is_flag=True, help="Do not answer `@handover` in sessions.")
@click.option("--quiet", is_flag=True, help="Print nothing.")
@options.as_json
def setup(force: bool, no_router: bool, quiet: bool, as_json: bool) -> None:
    """Install the hooks and your template; enable no project."""
    project = options.here()
    projects.want_router(not no_router)
    chosen = hooks.present(project)
    changes = hooks.install(project, chosen, projects.events_for) + hooks.trust(project, chosen)
    for name in (templates.TEMPLATE, templates.PROMPT):
        paths = templates.levels(project, name)
        if templates.install(paths["user"], files.read_text(paths["package"]), force):
            changes.append(f"Wrote {paths['user']}")
    if templates.install(path := Path(places.config_folder(), "config.toml"), _USER_SETTINGS, force=False):
        changes.append(f"Wrote {path}")
    if not quiet:
        options.report_changes(changes, as_json)


@click.command()
@click.option("--purge", is_flag=True, help="Also delete the notes and all stored data.")
@options.as_json
def uninstall(purge: bool, as_json: bool) -> None:
    """Remove all hooks, commands, trust entries and ignore lines."""
    changes, problems = projects.uninstall(Project.at(), purge)
    options.report_changes(changes, as_json, "Nothing of handover's was installed.")
    if problems:
        raise HandoverError("\n".join(problems))


@click.command()
@click.argument("words", metavar="[list | get KEY | set KEY VALUE | unset KEY]", nargs=-1)
@click.option("--user", "level", flag_value="user", help="For all your projects (the default).")
@click.option("--project", "level", flag_value="project", help="In .handover/config.toml, for git to carry.")
@click.option("--local", "level", flag_value="local", help="For this clone alone.")
@options.as_json
def config(words: tuple[str, ...], level: str | None, as_json: bool) -> None:
    """Get, set or list settings, with where each comes from."""
    project = Project.at()
    if not words or words[0] not in ("list", "get", "set", "unset"):
        words = (("list", "get", "set")[min(len(words), 2)], *words)
    action, *rest = words
    if len(rest) != {"list": 0, "get": 1, "unset": 1, "set": 2}[action]:
        raise click.UsageError("Give list, get KEY, set KEY VALUE or unset KEY.")
    for key in rest[:1]:
        settings.require_key(key)
    if action in ("set", "unset"):
        _change(
            project, level or "user", rest[0], settings.parse(*rest) if action == "set" else None, as_json
        )
        return
    current = project.settings
    listed = {
        key: {"value": current.values[key], "level": at, "source": where or None}
        for key, (at, where) in sorted(current.sources.items())
    }
    if as_json:
        output.data(
            {"key": rest[0], **listed[rest[0]]}
            if rest
            else {"settings": listed, "problems": current.problems}
        )
    elif rest:
        value = current.values[rest[0]]
        output.say(value if isinstance(value, str) else json.dumps(value))
    else:
        rows = [
            (key, json.dumps(current.values[key], ensure_ascii=False), current.sources[key][0])
            for key in listed
        ]
        output.table(("Key", "Value", "From"), rows)
        for at, where in sorted({source for source in current.sources.values() if source[1]}):
            output.say(f"{at}: {where}")
    if current.problems:
        raise HandoverError("\n".join(current.problems))


def _change(project: Project, level: str, key: str, value: Any, as_json: bool) -> None:
    if level == "local":
        project.require_writable()
    path = settings.store(project.place, level, key, value)
    project = Project(project.place)
    changes = [f"{'Removed' if value is None else 'Set'} {key} in {path}"]
    winner, where = project.settings.sources[key]
    if value is not None and winner != level:
        changes.append(f"The {winner} level still overrides it here: {where}")
    if project.agents and project.writable:
        ignore.apply(project)
    options.report_changes(changes, as_json)


@click.command()
@click.argument("action", type=click.Choice(["path", "sync"]))
@click.option("--force", is_flag=True, help="With sync: replace the project's copies, kept as .bak.")
@options.as_json
def template(action: str, force: bool, as_json: bool) -> None:
    """Show where the template is, or copy it into the project."""
    project = options.here()
    if action == "sync":
        changes = [f"Wrote {path}" for path in templates.sync(project, force)]
        options.report_changes(changes, as_json, "The project has its own copies. --force renews them.")
        return
    found = {
        name.removesuffix(".md"): {
            "in_use": str(templates.in_use(project, name)),
            **{k: str(p) for k, p in templates.levels(project, name).items()},
        }
        for name in (templates.TEMPLATE, templates.PROMPT)
    }
    if as_json:
        output.data(found)
        return
    for name, paths in found.items():
        for level in ("project", "user", "package"):
            state = (
                " (in use)"
                if paths[level] == paths["in_use"]
                else ""
                if Path(paths[level]).exists()
                else " (none)"
            )
            output.labeled(f"{level} {name}", paths[level] + state, 18)


@click.command()
@click.argument("action", type=click.Choice(["install", "uninstall", "status"]))
@options.agent_flags
@options.as_json
def router(action: str, as_json: bool, **flags: Any) -> None:
    """Manage the `@handover` and `/handover` commands in sessions."""
    project, names = options.here(), options.named(flags)
    if action == "install":
        projects.want_router(True)
        chosen = projects.choose_agents(project, names)
        options.report_changes(
            hooks.install(project, chosen, lambda _: [hooks.ROUTER]) + hooks.trust(project, chosen), as_json
        )
        return
    chosen = [agents.get(name) for name in names or agents.NAMES]
    if action == "status":
        state = {
            agent.name: hooks.ROUTER in HookFile(agent.hook_file()).events(launcher.is_ours)
            for agent in chosen
        }
        lines = [
            f"{agents.title(name)}: {'installed' if on else 'not installed'}" for name, on in state.items()
        ]
        output.data({"installed": state}) if as_json else output.say("\n".join(lines))
        return
    projects.want_router(False)
    changes = [
        change
        for agent in chosen
        for change in (
            *hooks.remove(agent, agent.hook_file(), launcher.is_ours, (hooks.ROUTER,)),
            *commands.remove(agent),
        )
    ]
    options.report_changes(changes, as_json)


@click.command()
@options.as_json
def trust(as_json: bool) -> None:
    """Have Codex trust our hooks, and no others."""
    project = options.here()
    options.report_changes(
        hooks.trust(project, hooks.present(project)), as_json, "No hook of ours is waiting for trust."
    )


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be done.")
@options.as_json
def migrate(dry_run: bool, as_json: bool) -> None:
    """Take over from pbhandover, cc-handoff, baton and others."""
    from handover.service import migrate as takeover

    steps = takeover.plan(options.here())
    for step in steps:
        if step.does and not dry_run:
            step.does()
        if step.says and not as_json:
            output.say(step.says)
    if as_json:
        output.data({"dry_run": dry_run, "changes": [step.says for step in steps if step.says]})
    elif not steps:
        output.say("There is nothing to take over.")
    else:
        output.say(
            "Nothing was changed: this was a dry run."
            if dry_run
            else "Done. None of the other tools' data was deleted."
        )


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell.

    For bash, add to ~/.bashrc:  eval "$(handover completion bash)"
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    output.say(completer(context.find_root().command, {}, "handover", "_HANDOVER_COMPLETE").source())
