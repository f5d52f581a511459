"""Entry points for hooks and for the users of other tools. With `--agent`, `main` serves them first."""

import os
from pathlib import Path

import click

from handover.cli import options, output
from handover.commands import setup
from handover.commands.hook import hook
from handover.hooks import entry
from handover.hooks.payload import Payload
from handover.project import Project

_EVENTS = {"precompact": "PreCompact", "sessionend": "SessionEnd"}
_which = click.argument("which", type=click.Choice(list(_EVENTS)), default="precompact")
_agent = click.option("--agent", metavar="NAME", help="The agent that runs the hook.")


@click.command(hidden=True)
@_agent
@click.option("--session-end", is_flag=True, help="Write the record of a session's end, not of a compaction.")
@click.option("--format", type=click.Choice(["json", "markdown"]), help="The record's form.")
@click.option("--out", type=options.PATH, help="The file or folder to write to.")
def hook_command(agent: str | None, session_end: bool, format: str | None, out: Path | None) -> None:
    """Serve a hook, whose payload is on standard input. Without --agent, write a session's record."""
    payload = Payload.read()
    if not payload.text("transcript_path"):
        return
    out = out and out.absolute()
    if os.path.isdir(payload.text("cwd")):
        os.chdir(payload.text("cwd"))
    kind = "sessionend" if session_end else "precompact"
    if path := hook(kind, Path(payload.text("transcript_path")), format or "", out):
        output.progress(f"Wrote {path}")


@click.command(hidden=True)
@_agent
def enqueue_command(agent: str | None) -> None:
    """Queue the turn whose hook payload is on standard input."""
    _serve(agent, "Stop")


@click.command("prompt-router", hidden=True)
@_agent
def prompt_router_command(agent: str | None) -> None:
    """Answer the `@handover` command whose hook payload is on standard input."""
    _serve(agent, "UserPromptSubmit")


@click.command(hidden=True)
def worker_command() -> None:
    """Run the worker in the foreground until it is idle."""
    from handover.commands.worker import worker  # The other commands here run as hooks, and need no asyncio.

    if not worker(Project.at()):
        output.progress("A worker is already running.")


@click.command("hook-install", hidden=True)
@_which
@options.as_json
def hook_install_command(which: str, as_json: bool) -> None:
    """Record each compaction or session end in every project, on or not."""
    changes = setup.record_everywhere(options.here(), _EVENTS[which], True)
    options.report_changes([*changes, f"The {which} record is on for every project."], as_json)


@click.command("hook-uninstall", hidden=True)
@_which
@options.as_json
def hook_uninstall_command(which: str, as_json: bool) -> None:
    """Record each compaction or session end only in the projects that are on."""
    changes = setup.record_everywhere(options.here(), _EVENTS[which], False)
    options.report_changes([*changes, f"The {which} record is off, except in enabled projects."], as_json)


def _serve(agent: str | None, event: str) -> None:
    entry.main(agent or "claude", fallback=event)
