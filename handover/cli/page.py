"""An overview as one HTML file. Whatever came from a transcript is text in it, and nothing in it can load anything."""

import base64
import functools
import hashlib
from collections import Counter
from pathlib import Path

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup
from msgspec import Struct

from handover import templates
from handover.cli import page_words
from handover.service.overview import Overview, Work
from handover.service.threads import Thread, grouped
from handover.store.rows import GivenBrief
from handover.text import printable

_FOLDER = Path(templates.FOLDER, "page")
# Typesetting a note takes as long as making it, so only those at the top of the page are.
_MOST_TYPESET = 100


class _Project(Struct, frozen=True):
    """`key` starts the anchor of all that is in it."""

    key: str
    name: str
    folder: str
    work: Work
    titles: dict[str, str]
    # Each session's briefs, newest first, with their anchors.
    briefs: dict[str, list[tuple[str, GivenBrief]]]


class _Row(Struct, frozen=True):
    project: _Project
    thread: Thread
    group: str
    # Whether its note is typeset, or shown as the Markdown that it is.
    is_typeset: bool


def html(overview: Overview) -> str:
    names = Counter(work.root.name for work in overview.projects)
    projects = [_project(work, names[work.root.name] > 1) for work in overview.projects]
    style, script = _asset("page.css"), _asset("matching.js", "timeline.js", "page.js")
    return _template().render(
        overview=overview,
        projects=projects,
        several=len(projects) != 1,
        groups=_groups(projects),
        briefs=_newest_briefs(projects),
        style=Markup(style),
        script=Markup(script),
        policy=_policy(style, script),
    )


def _project(work: Work, has_namesake: bool) -> _Project:
    folder = _from_home(work.root)
    key = hashlib.sha256(folder.encode("utf-8", "replace")).hexdigest()[:6]
    briefs: dict[str, list[tuple[str, GivenBrief]]] = {}
    for number, given in enumerate(work.briefs):
        briefs.setdefault(given.session, []).append((f"brief-{key}-{number}", given))
    titles = {thread.topic.id: thread.title for thread in work.threads}
    return _Project(key, folder if has_namesake else work.root.name, folder, work, titles, briefs)


def _from_home(root: Path) -> str:
    home = Path.home().resolve()
    return f"~/{root.relative_to(home).as_posix()}" if root.is_relative_to(home) else str(root)


def _groups(projects: list[_Project]) -> dict[str, list[_Row]]:
    found = [(each, thread, _group(thread, each.work)) for each in projects for thread in each.work.threads]
    found.sort(key=lambda entry: (list(page_words.GROUPS).index(entry[2]), -entry[1].topic.updated))
    rows = (_Row(*entry, is_typeset=number < _MOST_TYPESET) for number, entry in enumerate(found))
    return grouped(rows, lambda row: row.group)


def _group(thread: Thread, work: Work) -> str:
    topic = thread.topic
    is_listed = topic.attended or work.counts_unattended or topic.state == "history"
    return topic.coarse_state if is_listed else "script"


def _newest_briefs(projects: list[_Project]) -> list[tuple[_Project, str, GivenBrief]]:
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
    environment.filters |= {**page_words.FILTERS, "markdown": _markdown}
    environment.globals |= page_words.NAMES
    return environment.get_template("page.html")


def _printable(value: object) -> object:
    """Before escaping, since an escape sequence could swallow the markup after it."""
    return printable(value) if type(value) is str and not value.isprintable() else value


@functools.cache
def _parser() -> MarkdownIt:
    """With no HTML, links or images. Entities stay as they were typed."""
    return MarkdownIt("zero", {"breaks": True}).enable(
        ["heading", "list", "blockquote", "fence", "table", "backticks", "emphasis", "escape", "newline"]
    )


def _markdown(note: str) -> Markup:
    """The page has the title already, and its own headings rank above the note's."""
    parser, text = _parser(), printable(note)
    tokens = parser.parse(text.partition("\n")[2] if text.startswith("# ") else text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"
        token.attrs.pop("style", None)  # A table's alignment, which the policy would refuse.
    return Markup(parser.renderer.render(tokens, parser.options, {}))
