"""The command group, its help, and the one place where errors become messages and exit codes."""

import importlib
import io
import os
import sys

import click

from handover import __version__
from handover.errors import HandoverError
from handover.text import printable

_DAILY = "on status show run switch push pull search board pin rules done view doctor"
# The other commands, which the help only names.
_HEADINGS = {
    "Project": "off demo",
    "Note": "save forget why history",
    "Branches": "block resolve prune",
    "Queue": "flush jobs retry logs",
    "Sessions": "import list make audit-compact snapshot audit compact-matrix",
    "Set-up": "setup uninstall config template router trust mcp migrate completion",
}
# The commands in each module, which is imported when one of them runs.
_MODULES = {
    "on": "on off import",
    "status": "status",
    "doctor": "doctor",
    "show": "show",
    "note": "save history why",
    "switch": "switch run",
    "transfer": "push pull",
    "rules": "pin rules",
    "view": "view",
    "forget": "forget",
    "search": "search mcp",
    "board": "board",
    "branches": "done block resolve prune",
    "queue": "flush jobs retry logs",
    "sessions": "list make",
    "compaction": "audit-compact snapshot audit compact-matrix",
    "setup": "setup uninstall config template router trust migrate completion demo",
    "hidden": "hook enqueue worker prompt-router hook-install hook-uninstall",
}
_EXAMPLES = """\b
Examples:
  handover                        where the work stands, and what to do next
  handover on --history           record this repository, and read its past
  handover run claude codex       go on in Codex at Claude Code's limit
  handover pin "Never push to main"
"""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(_MODULES.values()).split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = next((module for module, names in _MODULES.items() if cmd_name in names.split()), None)
        if module is None:
            return None
        found = vars(importlib.import_module(f"handover.cli.{module}")).values()
        return next(each for each in found if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, names = args[0], self.list_commands(ctx)
        if name not in names and not (ctx.resilient_parsing or name.startswith("-")):
            import difflib

            if close := difflib.get_close_matches(name, names, 1, 0.7):
                ctx.fail(f"No such command {name!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        daily = filter(None, (self.get_command(ctx, name) for name in _DAILY.split()))
        with formatter.section("Every day"):
            formatter.write_dl([(f"{command.name:8}", command.get_short_help_str(66)) for command in daily])
        with formatter.section("More (`handover COMMAND --help` explains each)"):
            formatter.write_dl([(title, names.replace(" ", ", ")) for title, names in _HEADINGS.items()])


@click.group(
    cls=Commands,
    invoke_without_command=True,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
)
@click.version_option(__version__, "-V", "--version", prog_name="handover", message="%(prog)s %(version)s")
@click.pass_context
def handover(ctx: click.Context) -> None:
    """Keep one living note of your work, and give it to the next agent or person."""
    if ctx.invoked_subcommand is None:
        from handover.cli import board

        board.greet()


def _explained(error: Exception) -> str:
    if isinstance(error, HandoverError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. Check the path, its permissions and the free space."
    from handover.project import Project
    from handover.store import database

    if isinstance(error, database.ERRORS):
        return str(database.explain(error, Project.at()))
    if os.environ.get("HANDOVER_DEBUG"):
        raise error
    return f"unexpected {type(error).__name__}: {error}. Run it with HANDOVER_DEBUG=1 for a traceback."


def _outcome() -> tuple[int, str]:
    """Run the command, and return its exit code with a message if it failed."""
    try:
        code = handover.main(prog_name="handover", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2, ""
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "handover"
        return 2, f"{error.format_message()}\nSee `{command} --help`."
    except (click.Abort, KeyboardInterrupt):
        return 130, ""
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1, ""
    except Exception as error:
        return 1, _explained(error)
    return code, ""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    code, message = _outcome()
    if message:
        click.echo(f"handover: {printable(message)}", err=True)
    if sys.argv[1:2] == ["hook"]:
        code = 0  # Any other would disturb the agent.
    sys.exit(code)
