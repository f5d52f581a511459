"""Printing. Whatever came from a transcript is plain text here, never an escape sequence or markup."""

import contextlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click

from handover.errors import HandoverError
from handover.host import files
from handover.model.topic import CUT
from handover.text import ago, one_line, printable

_COLORS = {
    "ok": "green",
    "done": "green",
    "on": "green",
    "warning": "yellow",
    "blocked": "yellow",
    "cut off": "yellow",
    "retrying": "yellow",
    "error": "red",
    "failed": "red",
}
_NARROWEST, _WIDEST = 8, 32
_OUR_FILES = (
    b"\nrevision: ",
    b'"format": 1',
    b"handover-snapshot",
    b"# Compaction audit of",
    b"# Audit against",
    b"# How coding agents compact",
    b'"boundaries":',
)


def say(text: str = "") -> None:
    click.echo(printable(text))


def progress(text: str) -> None:
    click.echo(printable(text), err=True)


def remarks(lines: Iterable[str], as_json: bool) -> None:
    """Beside JSON they go to standard error."""
    for line in lines:
        click.echo(printable(line), err=as_json)


def warn(problems: Iterable[str]) -> None:
    for problem in problems:
        progress(f"handover: {problem}")


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on standard error, gone at the end. It is given a description, how much is done, and of how much."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, total: bar.update(
            task, description=text, completed=done, total=total or None
        )


def state(name: str) -> str:
    """A topic's state, for people. JSON has the name itself."""
    return "cut off" if name == CUT else name


def labeled(label: str, text: str, width: int) -> None:
    padded = label.ljust(width) if text else label
    if label in _COLORS and _colorful():
        padded = click.style(padded, fg=_COLORS[label])
    click.echo(padded + printable(text))


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2, default=os.fspath) + "\n"


def data(value: object) -> None:
    click.echo(printable(json_text(value)), nl=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table in which the last column gives way, so that it fits the terminal or 80 columns."""
    # rich's own tables take longer to import than a command takes to run.
    from rich.cells import cell_len, set_cell_size

    cells = [[one_line(printable(str(cell)))[:400] for cell in row] for row in (headers, *rows)]
    widths = [min(max(map(cell_len, column)), _WIDEST) for column in zip(*cells, strict=True)][:-1]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
    widths.append(max(room - sum(widths) - 2 * len(widths), _NARROWEST))
    for number, row in enumerate(cells):
        fitted = []
        for cell, width in zip(row, widths, strict=True):
            text = cell
            if cell_len(cell) > width:
                text = set_cell_size(cell, width - 1) + "…"
            padding = " " * (width - cell_len(text))
            if _colorful():
                text = click.style(text, fg=_COLORS.get(cell), bold=number == 0)
            fitted.append(text + padding)
        click.echo("  ".join(fitted).rstrip())


def strong(text: str) -> str:
    """In a pipe, text stays as it is, for the next program to find."""
    if _colorful():
        return click.style(text, fg="yellow", bold=True)
    return quoted(text) if sys.stdout.isatty() else text


def quoted(text: str) -> str:
    return f"«{text}»"


def age(moment: float) -> str:
    return ago(moment).removesuffix(" ago")


def short_time(moment: float) -> str:
    """For a time within the next week."""
    local = time.localtime(moment)
    if local[:3] == time.localtime()[:3]:
        return time.strftime("%H:%M", local)
    return time.strftime("%a %H:%M", local)


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def emit(text: str, out: Path | None, force: bool = False) -> None:
    """Print a document, or write it to a file that is new or one of ours."""
    if out is None or str(out) == "-":
        click.echo(printable(text), nl=False)
        return
    if not force:
        files.require_replaceable(out, _OUR_FILES, "was not written by handover")
    if not out.parent.is_dir():
        raise HandoverError(f"The folder {out.parent} does not exist. Create it, or name another file.")
    files.write_atomic(out, text)
    progress(f"Wrote {out}")


def _colorful() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
