"""view."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from handover.cli import options, output
from handover.commands.view import default_path, require_free, view, view_all, write_page
from handover.host import system
from handover.project import Project

_IN_A_TERMINAL = re.compile(r"\b(e?links2?|lynx|w3m|browsh|carbonyl|(?<!-)www-browser|sensible-browser)\b")
_GRAPHICAL = ("x-www-browser", "firefox", "google-chrome", "chromium", "chromium-browser")


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Every project in which handover is on.")
@click.option("-o", "--out", type=options.PATH, metavar="FILE", help="Write the page here; - prints it.")
@click.option("--force", is_flag=True, help="Replace a file that handover did not write.")
@click.option("--no-open", is_flag=True, help="Only write the page.")
@options.as_json
def view_command(everywhere: bool, out: Path | None, force: bool, no_open: bool, as_json: bool) -> None:
    """Open a page of the unfinished work, topics, rules and cost."""
    project = None
    if not everywhere and (here := options.here()).known:
        project = here
    if str(out) == "-":
        click.echo("".join(_html(project)), nl=False)
        return
    if out:
        require_free(out, force)
    html = _html(project)
    path = out.absolute() if out else default_path(project)
    write_page(path, html)
    if as_json:
        output.data({"path": path})
    else:
        present(path, not no_open)


def present(path: Path, in_browser: bool = True) -> None:
    output.say(str(path))
    if in_browser and not open_in_browser(path):
        output.progress("No browser could be started here. Open that file in one.")


def open_in_browser(path: Path) -> bool:
    """Start a browser without waiting for it, and tell whether there was one.

    `webbrowser` would fall back on a text browser, and wait for it.
    """
    if not _has_display():
        return False
    try:
        if sys.platform == "win32":
            os.startfile(path)
        elif program := _program():
            system.spawn_detached([program, path.as_uri()])
        else:
            return False
    except OSError:
        return False
    return True


def _html(project: Project | None) -> Iterator[str]:
    from handover.cli import page  # Jinja is too heavy for `handover --help`.

    found = view(project) if project else view_all()
    output.warn(found.problems)
    return page.html(found)


def _has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _program() -> str | None:
    chosen = os.environ.get("BROWSER", "").split(os.pathsep)
    names = [name for name in chosen if name and not _IN_A_TERMINAL.search(name)]
    return next(filter(None, map(system.find_program, [*names, _desktops_opener(), *_GRAPHICAL])), None)


def _desktops_opener() -> str:
    """xdg-open also falls back on a text browser, so it is used only if the desktop names another."""
    if sys.platform == "darwin":
        return "open"
    asker = system.find_program("xdg-mime")
    default = (asker and system.output_of([asker, "query", "default", "text/html"])) or ""
    if default.strip() and not _IN_A_TERMINAL.search(default):
        return "xdg-open"
    return ""
