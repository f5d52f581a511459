"""Files, commits and the pull request, as git bears them out."""

from collections import defaultdict
from collections.abc import Iterator

from handover.facts import paths
from handover.items import MISSING, TICKED, UNTRACKED, Item, Kind, Origin
from handover.note.lines import Line
from handover.note.story import Story
from handover.text import code, one_line

_GROUPS = ("uncommitted", "changed", "committed", "missing", "outside", "deleted")
_MOST_COMMITS = 6


def lines(story: Story) -> Iterator[Line]:
    yield from _files(story)
    yield from _done(story)
    for link in (*story.of(Kind.PR), *story.of(Kind.ISSUE)):
        url = f": {link.context}" if link.origin is Origin.EXTRACTED else ""
        slot = "state" if link.kind is Kind.ISSUE else "done"
        yield Line(slot, (f"- {story.say(link.kind, text=one_line(link.text))}{url}",), (link,), 5)


def _files(story: Story) -> Iterator[Line]:
    groups = defaultdict(list)
    for item in reversed(story.of(Kind.FILE)):
        groups[_group(story, item)].append(item)
    for group in _GROUPS:
        if (items := groups[group]) and not (story.style.shared and group == "outside"):
            forms = tuple(_list(story, group, [item.text for item in items], most) for most in (8, 24, 60))
            yield Line("files", forms, tuple(items), 5.5, 2.5)
    if story.sheet.since and story.sheet.since.files:
        yield Line("files", (_list(story, "later", story.sheet.since.files, 6),), (), 5.5)


def _group(story: Story, item: Item) -> str:
    if item.status in ("deleted", MISSING):
        return item.status
    if paths.is_outside(item.text):
        return "outside"
    if story.style.dirty is None or item.status == UNTRACKED:
        return "changed"
    return "uncommitted" if item.text in story.style.dirty else "committed"


def _list(story: Story, group: str, names: list[str], most: int) -> str:
    shown = list(map(code, sorted(names[:most])))
    if len(names) > most:
        shown.append(story.say("more", count=len(names) - most))
    return f"- {story.say(group + '_files')}: {', '.join(shown)}"


def _done(story: Story) -> Iterator[Line]:
    done = [
        item for item in story.of(Kind.DONE) if item.status != TICKED or item.origin is not Origin.EXTRACTED
    ]
    shown = done[-_MOST_COMMITS:]
    for index, item in enumerate(shown):
        yield Line("done", (_entry(story, item),), (item,), 6 + (len(shown) - 1 - index) * 1.5)


def _entry(story: Story, item: Item) -> str:
    text = one_line(item.text)
    if item.status != "commit":
        return f"- {story.say('finished', text=text)}{story.tag(item)}"
    lost = story.sheet.since is not None and item.context in story.sheet.since.lost_commits
    return "- " + story.say("committed_elsewhere" if lost else "committed", commit=item.context, text=text)
