"""The page's templates, with the words and filters that they use."""

import datetime
import functools
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from handover import __version__, agents, templates
from handover.commands.timeline import InferredCut
from handover.commands.view import UnfinishedWork
from handover.host import system
from handover.model.events import Ending
from handover.model.items import Origin, RuleStatus
from handover.model.topic import AT_WORK, OPEN, STOPPED
from handover.text import plural, printable

FOLDER = Path(templates.FOLDER, "page")

GROUPS = {
    "cut": "Unfinished",
    "open": "Open",
    "done": "Done",
    "script": "Run by scripts",
    "history": "From history",
}
CUTS: dict[str, str] = {
    Ending.LIMIT: "Cut off by a usage limit",
    Ending.ERROR: "Cut off by an error",
    Ending.INTERRUPTED: "Interrupted",
    Ending.WORKING: "No end on record",
    InferredCut.HANDED_ON: "Cut off, and handed on",
    InferredCut.UNANSWERED: "Stopped with no closing reply",
}
_ORIGINS = {
    Origin.USER: "Said",
    Origin.HAND: "Pinned",
    Origin.MODEL: "Written by a model",
    Origin.IMPORTED: "From a file",
    Origin.EXTRACTED: "Extracted",
}
_STATUSES = {RuleStatus.PICKED: "picked by the model", RuleStatus.DOUBTED: "doubted by the model"}
OCCASIONS = {
    "startup": "at its start",
    "clear": "after a clear",
    "resume": "when it resumed",
    "compact": "after a compaction",
    "prompt": "when it was told to go on",
    "recall": "with a prompt",
    "news": "as news of other sessions",
    "subagent": "for a subagent",
}
NAMES: dict[str, Any] = {
    "GROUPS": GROUPS,
    "CUTS": CUTS,
    "ORIGINS": _ORIGINS,
    "STATUSES": _STATUSES,
    "OCCASIONS": OCCASIONS,
    "VERSION": __version__,
}


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= FILTERS
    environment.globals |= NAMES
    return environment.get_template(name)


@functools.cache
def from_home(root: Path) -> str:
    home = Path.home().resolve()
    if root.is_relative_to(home):
        return f"~/{root.relative_to(home).as_posix()}"
    return str(root)


def _printable(value: object) -> object:
    """Before escaping, since an escape sequence could swallow the markup after it."""
    if type(value) is str and not value.isprintable():
        return printable(value)
    return value


def run_in(folder: Path, *arguments: object) -> str:
    """A command of ours that works from any folder."""
    words, place = " ".join(map(str, ("handover", *arguments))), from_home(folder)
    if system.WINDOWS:
        return f"{system.powershell_line(['cd', place])}; {words}"
    if place.startswith("~/"):
        return f"cd ~/{shlex.quote(place[2:])} && {words}"
    return f"cd {shlex.quote(place)} && {words}"


def _how_it_stands(work: UnfinishedWork) -> str:
    topic, agent = work.topic, agents.title(work.topic.holder)
    if topic.state == AT_WORK:
        return f"{agent} is at work on it"
    if topic.state == OPEN:
        return f"Open: {agent} answered, with something left"
    if topic.state == STOPPED:
        return f"You stopped {agent}"
    return f"{CUTS[Ending(topic.ending)]}, in {agent}"


def _dollars(cost: float) -> str:
    if not cost:
        return "not reported"
    if cost < 0.0001:
        return "under $0.0001"
    return f"${cost:.4f}" if cost < 0.1 else f"${cost:.2f}"


def color(agent: str) -> str:
    return f"a{agents.NAMES.index(agent)}" if agent in agents.NAMES else ""


def _day(moment: float) -> str:
    return _named_day(time.localtime(moment)[:3])


@functools.cache
def _named_day(date: tuple[int, int, int]) -> str:
    day = datetime.date(*date)
    if day.year == time.localtime().tm_year:
        return f"{day:%b} {day.day}"
    return f"{day:%b} {day.day}, {day.year}"


def when(moment: float) -> str:
    local = time.localtime(moment)
    return f"{_named_day(local[:3])}, {local.tm_hour:02}:{local.tm_min:02}"


FILTERS: dict[str, Callable[..., Any]] = {
    "agent": functools.cache(agents.title),
    "color": color,
    "when": when,
    "day": _day,
    "plural": plural,
    "dollars": _dollars,
    "from_home": from_home,
    "how_it_stands": _how_it_stands,
    "run_in": run_in,
}
