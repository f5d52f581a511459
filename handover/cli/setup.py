"""setup, uninstall, config, template, router, trust, migrate, completion, demo."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

import click
from click.shell_completion import get_completion_class

from handover import agents, settings
from handover.cli import options, output
from handover.cli.view import present
from handover.commands import router
from handover.commands.config import config
from handover.commands.demo import demo, page
from handover.commands.migrate import migrate
from handover.commands.setup import setup
from handover.commands.template import copy_templates, template
from handover.commands.trust import trust
from handover.commands.uninstall import remove_project, uninstall
from handover.errors import HandoverError
from handover.host.folders import Worktree, plain_state
from handover.project import Project


@click.command()
@click.option("--force", is_flag=True, help="Renew your template and prompt; the old ones are kept as .bak.")
@click.option("--no-router", is_flag=True, help="Do not answer `@handover` in sessions.")
@click.option("--quiet", is_flag=True, help="Print nothing.")
@options.as_json
def setup_command(force: bool, no_router: bool, quiet: bool, as_json: bool) -> None:
    """Install the hooks and your template, but switch no project on."""
    changes = setup(options.here(), force, router=not no_router)
    if not quiet:
        options.report_changes(changes, as_json)


@click.command()
@click.option("--purge", is_flag=True, help="Also delete the notes and all stored data.")
@click.option(
    "--project",
    "folder",
    is_flag=False,
    flag_value=".",
    metavar="[FOLDER]",
    help="With --purge: only this project's note and data, and leave the hooks.",
)
@options.as_json
def uninstall_command(purge: bool, folder: str | None, as_json: bool) -> None:
    """Remove all hooks, commands and trust entries.

    Your notes, settings and templates stay, as does every other byte of an agent's
    settings. --purge also deletes the state and the untracked notes, takes out the ignore
    lines, and gives back a HANDOVER.md that you had before. Run it before you remove the
    package.
    """
    if folder is None:
        removed = uninstall(Project.at(), purge)
    elif purge:
        removed = remove_project(_named_project(folder))
    else:
        raise click.UsageError(
            "--project goes with --purge. `handover off` stops a project and keeps its data."
        )
    options.report_changes(removed.changes, as_json, "Nothing of handover's was installed.")
    output.remarks(removed.left, as_json)
    if removed.problems:
        raise HandoverError("\n".join(removed.problems))


@click.command()
@click.argument("words", metavar="[list | get KEY | set KEY VALUE | unset KEY]", nargs=-1)
@click.option("--user", "level", flag_value="user", help="For all your projects (the default).")
@click.option("--project", "level", flag_value="project", help="In .handover/config.toml, for git to carry.")
@click.option("--local", "level", flag_value="local", help="For this clone alone.")
@options.as_json
def config_command(words: tuple[str, ...], level: str | None, as_json: bool) -> None:
    """Get, set or list settings, with where each comes from."""
    project = Project.at()
    action, rest = _action(words)
    if action in ("set", "unset"):
        value = settings.parse(*rest) if action == "set" else None
        options.report_changes(config(project, level or "user", rest[0], value), as_json)
        return
    if rest:
        _print_setting(project.settings, rest[0], as_json)
    else:
        _print_settings(project.settings, as_json)
    if project.settings.problems:
        raise HandoverError("\n".join(project.settings.problems))


@click.command()
@click.argument("action", type=click.Choice(["path", "sync"]))
@click.option("--force", is_flag=True, help="With sync: replace the project's copies, kept as .bak.")
@options.as_json
def template_command(action: str, force: bool, as_json: bool) -> None:
    """Show where the template is, or copy it into the project."""
    if action == "sync":
        changes = copy_templates(options.here(), force)
        options.report_changes(changes, as_json, "The project has its own copies. --force renews them.")
        return
    found = template(options.here())
    if as_json:
        output.data({name: {"in_use": paths.in_use, **paths.levels} for name, paths in found.items()})
        return
    for name, paths in found.items():
        for level, path in paths.levels.items():
            line = str(path)
            if path == paths.in_use:
                line += " (in use)"
            elif not path.exists():
                line += " (none)"
            output.labeled(f"{level} {name}", line, 18)


@click.command()
@click.argument("action", type=click.Choice(["install", "uninstall", "status"]))
@options.agent_flags
@options.as_json
def router_command(action: str, as_json: bool, **flags: Any) -> None:
    """Manage the `@handover` and `/handover` commands in sessions."""
    project, names = options.here(), options.named(flags)
    if action == "install":
        options.report_changes(router.install(project, names), as_json)
    elif action == "uninstall":
        options.report_changes(router.uninstall(names), as_json)
    elif as_json:
        output.data({"installed": router.status(names)})
    else:
        for name, is_on in router.status(names).items():
            state = "installed" if is_on else "not installed"
            output.say(f"{agents.title(name)}: {state}")


@click.command()
@options.as_json
def trust_command(as_json: bool) -> None:
    """Have Codex trust handover's hooks, and no others."""
    options.report_changes(trust(options.here()), as_json, "No hook of handover's is waiting for trust.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be done.")
@options.as_json
def migrate_command(dry_run: bool, as_json: bool) -> None:
    """Take over from pbhandover, cc-handoff, baton and others."""

    steps = migrate(options.here(), dry_run)
    if as_json:
        output.data({"dry_run": dry_run, "changes": list(steps)})
        return
    closing = "There is nothing to take over."
    for step in steps:
        output.say(step)
        if dry_run:
            closing = "Nothing was changed: this was a dry run."
        else:
            closing = "Done. None of the other tools' data was deleted."
    output.say(closing)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell.

    For bash, add to ~/.bashrc:  eval "$(handover completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    output.say(completer(context.find_root().command, {}, "handover", "_HANDOVER_COMPLETE").source())


@click.command()
@click.option("--view", "as_page", is_flag=True, help="Open the page of a few days' sample work.")
def demo_command(as_page: bool = False) -> None:
    """See work go to another agent and back, with no login."""

    if as_page:
        html = page(output.progress)
        # The file outlives the command, because the browser reads it later.
        with tempfile.NamedTemporaryFile(prefix="handover-demo-", suffix=".html", delete=False) as file:
            file.write(html.encode())
        present(Path(file.name))
    else:
        output.say(demo(output.progress))
    output.progress("Your own settings were not touched. `handover on` in a repository starts it for real.")


def _named_project(folder: str) -> Project:
    """A folder that is gone must not stand for the project around it."""
    if os.path.isdir(folder):
        return Project.at(folder)
    root = os.path.realpath(folder)
    return Project(Worktree(root, "", "", plain_state(root)))


def _action(words: tuple[str, ...]) -> tuple[str, list[str]]:
    """What `config` is to do, and with what. The verb may be left out."""
    arguments = {"list": 0, "get": 1, "set": 2, "unset": 1}
    if not words or words[0] not in arguments:
        words = (list(arguments)[min(len(words), 2)], *words)
    action, *rest = words
    if len(rest) != arguments[action]:
        raise click.UsageError("Give list, get KEY, set KEY VALUE or unset KEY.")
    if rest:
        settings.require_key(rest[0])
    return action, rest


def _setting_json(current: settings.Settings, key: str) -> dict[str, object]:
    setting = current.by_key[key]
    return {"value": setting.value, "level": setting.level, "source": setting.where or None}


def _print_setting(current: settings.Settings, key: str, as_json: bool) -> None:
    value = current.by_key[key].value
    if as_json:
        output.data({"key": key, **_setting_json(current, key)})
    elif isinstance(value, str):
        output.say(value)
    else:
        output.say(json.dumps(value))


def _print_settings(current: settings.Settings, as_json: bool) -> None:
    keys = sorted(current.by_key)
    if as_json:
        output.data(
            {"settings": {key: _setting_json(current, key) for key in keys}, "problems": current.problems}
        )
        return
    rows = [
        (key, json.dumps(current.by_key[key].value, ensure_ascii=False), current.by_key[key].level)
        for key in keys
    ]
    output.table(("Key", "Value", "From"), rows)
    for level, where in sorted({(setting.level, setting.where) for setting in current.by_key.values()}):
        if where:
            output.say(f"{level}: {where}")
