"""An overview as one HTML file. Whatever came from a transcript is text in it, and nothing in it can load anything."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup
from msgspec import Struct

from handover.cli.page import topics
from handover.cli.page.words import FOLDER, GROUPS, from_home, run_in, template
from handover.commands.view import Overview, ProjectOverview, UnfinishedWork
from handover.store.rows import GivenBrief


class _PageProject(Struct, frozen=True):
    """`key` starts the anchor of all that is in it."""

    key: str
    name: str
    folder: str
    work: ProjectOverview
    # Each session's briefs, newest first, with their anchors.
    briefs: dict[str, list[tuple[str, GivenBrief]]]


def html(overview: Overview) -> Iterator[str]:
    """In pieces, so that a long history is never in memory as one text."""
    names = Counter(work.root.name for work in overview.projects)
    projects = [_project(work, names[work.root.name] > 1) for work in overview.projects]
    several = len(projects) != 1
    rows = [_rows(project, several, overview.at) for project in projects]
    made = topics.html_of(rows)
    style, script = (
        _asset("page.css"),
        _asset("matching.js", "timeline.js", "note.js", "details.js", "page.js"),
    )
    return template("page.html").generate(
        overview=overview,
        projects=projects,
        several=several,
        groups=_groups(rows),
        topic_html=lambda name: Markup(made.pop(name).decode()),
        pieces=_pieces(projects),
        briefs=_newest_briefs(projects),
        style=Markup(style),
        script=Markup(script),
        policy=_policy(style, script),
    )


def _project(work: ProjectOverview, has_namesake: bool) -> _PageProject:
    folder = from_home(work.root)
    key = hashlib.sha256(folder.encode("utf-8", "replace")).hexdigest()[:6]
    briefs: dict[str, list[tuple[str, GivenBrief]]] = {}
    for number, given in enumerate(work.briefs):
        briefs.setdefault(given.session, []).append((f"brief-{key}-{number}", given))
    name = folder if has_namesake else work.root.name
    return _PageProject(key, name, folder, work, briefs)


def _rows(project: _PageProject, is_one_of_several: bool, at: float) -> topics.Rows:
    overview, rows = project.work, []
    unfinished = {work.topic.id: work for work in overview.unfinished}
    for topic in overview.topics:
        group, command = topic.coarse_state, run_in(overview.root, "show", topic.id)
        if work := unfinished.get(topic.id):
            command = run_in(work.folder, *work.command)
        if work and work.is_cut:
            group = "cut"
        elif not (topic.attended or overview.counts_unattended or group == "history"):
            group = "script"
        rows.append(topics.Row(topic, overview.titles[topic.id], group, command, work is not None))
    briefs = {
        session: [(anchor, given.source) for anchor, given in each]
        for session, each in project.briefs.items()
    }
    lane = f"{project.name} · " if is_one_of_several else ""
    return topics.Rows(rows, overview.worktree, project.key, lane, briefs, at)


def _groups(projects: list[topics.Rows]) -> dict[str, list[tuple[str, str]]]:
    """Each group's topics, newest first, by their project's key and their id."""
    groups: dict[str, list[tuple[str, str]]] = {group: [] for group in GROUPS}
    rows = ((project.key, row) for project in projects for row in project.rows)
    for key, row in sorted(rows, key=lambda pair: -pair[1].topic.updated):
        groups[row.group].append((key, row.topic.id))
    return {group: names for group, names in groups.items() if names}


def _pieces(projects: list[_PageProject]) -> list[tuple[_PageProject, UnfinishedWork]]:
    """The unfinished work of all projects, with what was cut first."""
    pieces = [(project, work) for project in projects for work in project.work.unfinished]
    return sorted(pieces, key=lambda piece: (not piece[1].is_cut, -piece[1].topic.updated))


def _newest_briefs(projects: list[_PageProject]) -> list[tuple[_PageProject, str, GivenBrief]]:
    found = [(each, *brief) for each in projects for briefs in each.briefs.values() for brief in briefs]
    return sorted(found, key=lambda entry: -entry[2].at)


def _asset(*names: str) -> str:
    return "\n".join((FOLDER / name).read_text("utf-8") for name in names)


def _policy(style: str, script: str) -> str:
    def allowed(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; style-src {allowed(style)}; script-src {allowed(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
