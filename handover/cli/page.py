"""An overview as one HTML file. Whatever came from a transcript is text in it, and nothing in it can load anything."""

import base64
import functools
import hashlib
import re
import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from msgspec import Struct

from handover import __version__, agents, templates
from handover.commands.timeline import InferredCut, Timeline, grouped
from handover.commands.view import Overview, ProjectOverview, UnfinishedWork
from handover.host import system
from handover.model.events import Ending
from handover.model.items import DecisionItem, FailureItem, Item, Kind, Origin, Reason, RuleStatus
from handover.model.topic import AT_WORK, OPEN, STOPPED
from handover.store.rows import GivenBrief
from handover.text import plural, printable

_FOLDER = Path(templates.FOLDER, "page")
_CODE_BLOCK = re.compile(r"^ *(`{3,}|~{3,})[^\n]*\n(.*?)\n *\1 *$", re.DOTALL | re.MULTILINE)

GROUPS = {
    "cut": "Unfinished",
    "open": "Open",
    "done": "Done",
    "script": "Run by scripts",
    "history": "From history",
}
_CUTS = {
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
_OCCASIONS = {
    "startup": "at its start",
    "clear": "after a clear",
    "resume": "when it resumed",
    "compact": "after a compaction",
    "prompt": "when it was told to go on",
    "recall": "with a prompt",
    "news": "of other sessions' work",
    "subagent": "for a subagent",
}
_KINDS = {kind: kind.value for kind in Kind} | {Kind.TODO: "to-do", Kind.PR: "PR"}
NAMES: dict[str, Any] = {
    "GROUPS": GROUPS,
    "CUTS": _CUTS,
    "ORIGINS": _ORIGINS,
    "STATUSES": _STATUSES,
    "OCCASIONS": _OCCASIONS,
    "VERSION": __version__,
}


class _PageProject(Struct, frozen=True):
    """`key` starts the anchor of all that is in it."""

    key: str
    name: str
    folder: str
    work: ProjectOverview
    titles: dict[str, str]
    # Each session's briefs, newest first, with their anchors.
    briefs: dict[str, list[tuple[str, GivenBrief]]]


class _PageRow(Struct, frozen=True):
    project: _PageProject
    timeline: Timeline
    group: str
    command: str


def html(overview: Overview) -> Iterator[str]:
    """In pieces, so that a long history is never in memory as one text."""
    names = Counter(work.root.name for work in overview.projects)
    projects = [_project(work, names[work.root.name] > 1) for work in overview.projects]
    style, script = _asset("page.css"), _asset("matching.js", "timeline.js", "note.js", "page.js")
    return _template().generate(
        overview=overview,
        projects=projects,
        several=len(projects) != 1,
        groups=_groups(projects),
        pieces=_pieces(projects),
        briefs=_newest_briefs(projects),
        style=Markup(style),
        script=Markup(script),
        policy=_policy(style, script),
    )


def _project(work: ProjectOverview, has_namesake: bool) -> _PageProject:
    folder = _from_home(work.root)
    key = hashlib.sha256(folder.encode("utf-8", "replace")).hexdigest()[:6]
    briefs: dict[str, list[tuple[str, GivenBrief]]] = {}
    for number, given in enumerate(work.briefs):
        briefs.setdefault(given.session, []).append((f"brief-{key}-{number}", given))
    titles = {timeline.topic.id: timeline.title for timeline in work.timelines}
    name = folder if has_namesake else work.root.name
    return _PageProject(key, name, folder, work, titles, briefs)


@functools.cache
def _from_home(root: Path) -> str:
    home = Path.home().resolve()
    if root.is_relative_to(home):
        return f"~/{root.relative_to(home).as_posix()}"
    return str(root)


def _groups(projects: list[_PageProject]) -> dict[str, list[_PageRow]]:
    rows = []
    for project in projects:
        unfinished = {work.topic.id: work for work in project.work.unfinished}
        for timeline in project.work.timelines:
            topic, group = timeline.topic, timeline.topic.coarse_state
            command = _run_in(project.work.root, "show", topic.id)
            if work := unfinished.get(topic.id):
                command = _run_in(work.folder, *work.command)
            if work and work.is_cut:
                group = "cut"
            elif not (topic.attended or project.work.counts_unattended or group == "history"):
                group = "script"
            rows.append(_PageRow(project, timeline, group, command))
    rows.sort(key=lambda row: (list(GROUPS).index(row.group), -row.timeline.topic.updated))
    return grouped(rows, lambda row: row.group)


def _pieces(projects: list[_PageProject]) -> list[tuple[_PageProject, UnfinishedWork]]:
    """The unfinished work of all projects, with what was cut first."""
    pieces = [(project, work) for project in projects for work in project.work.unfinished]
    return sorted(pieces, key=lambda piece: (not piece[1].is_cut, -piece[1].topic.updated))


def _newest_briefs(projects: list[_PageProject]) -> list[tuple[_PageProject, str, GivenBrief]]:
    found = [(each, *brief) for each in projects for briefs in each.briefs.values() for brief in briefs]
    return sorted(found, key=lambda entry: -entry[2].at)


def _asset(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text("utf-8") for name in names)


def _policy(style: str, script: str) -> str:
    def allowed(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; style-src {allowed(style)}; script-src {allowed(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS
    environment.globals |= NAMES
    return environment.get_template("page.html")


def _printable(value: object) -> object:
    """Before escaping, since an escape sequence could swallow the markup after it."""
    if type(value) is str and not value.isprintable():
        return printable(value)
    return value


def _run_in(folder: Path, *arguments: object) -> str:
    """A command of ours that works from any folder."""
    words, place = " ".join(map(str, ("handover", *arguments))), _from_home(folder)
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
    return f"{_CUTS[Ending(topic.ending)]}, in {agent}"


def _with_code_apart(reply: str) -> list[tuple[bool, str]]:
    """The prose and the code blocks of a reply, each with whether it is code."""
    parts, position = [], 0
    for block in _CODE_BLOCK.finditer(reply):
        parts += [(False, reply[position : block.start()].strip()), (True, block[2])]
        position = block.end()
    parts.append((False, reply[position:].strip()))
    return [part for part in parts if part[1]]


def _dollars(cost: float) -> str:
    if not cost:
        return "not reported"
    if cost < 0.0001:
        return "under $0.0001"
    return f"${cost:.4f}" if cost < 0.1 else f"${cost:.2f}"


def _color(agent: str) -> str:
    return f"a{agents.NAMES.index(agent)}" if agent in agents.NAMES else ""


def _day(moment: float) -> str:
    date = time.localtime(moment)
    day = f"{time.strftime('%b', date)} {date.tm_mday}"
    if date.tm_year != time.localtime().tm_year:
        day += f", {date.tm_year}"
    return day


def _when(moment: float) -> str:
    return f"{_day(moment)}, {time.strftime('%H:%M', time.localtime(moment))}"


def _kind(item: Item) -> str:
    return _KINDS[item.kind]


def _words(item: Item) -> str:
    """An answer follows its question, and an error its command."""
    if isinstance(item, DecisionItem) and item.question and item.origin is Origin.USER:
        return f"{item.question} → {item.text}"
    if isinstance(item, FailureItem) and item.evidence:
        return f"{item.text}\n{item.evidence}"
    return item.text


def _tally(items: tuple[Item, ...]) -> str:
    parts = []
    for kind, count in Counter(map(_kind, items)).items():
        if kind in (Kind.DONE, Kind.SUMMARY):
            parts.append(f"{count} {kind}")
        else:
            parts.append(plural(count, kind))
    return " · ".join(parts)


def _line(item: Item) -> str:
    """With whose it is and why it no longer holds, where that needs saying."""
    remarks = []
    if item.origin is Origin.MODEL:
        remarks.append("by the model")
    if item.reason and item.reason != Reason.OLD:
        remarks.append(item.reason)
    if not remarks:
        return _words(item)
    return f"{_words(item)} ({', '.join(remarks)})"


def _by_kind(items: tuple[Item, ...]) -> list[tuple[str, str]]:
    """One text for each kind, because a browser takes long over an element for each item."""
    return [(kind, "\n".join(map(_line, same))) for kind, same in grouped(items, _kind).items()]


FILTERS: dict[str, Callable[..., Any]] = {
    "agent": functools.cache(agents.title),
    "color": _color,
    "when": _when,
    "day": _day,
    "plural": plural,
    "tally": _tally,
    "by_kind": _by_kind,
    "dollars": _dollars,
    "from_home": _from_home,
    "how_it_stands": _how_it_stands,
    "run_in": _run_in,
    "with_code_apart": _with_code_apart,
}
