"""Files, commits and the pull request, as git bears them out."""

from collections.abc import Iterator

from handover.host import since
from handover.items import DoneItem, FileItem, IssueItem, Origin, PullRequestItem
from handover.note import header
from handover.note.lines import Line
from handover.note.story import Story
from handover.text import unbroken

_MOST_COMMITS = 6


def lines(story: Story) -> Iterator[Line]:
    yield from _done(story)
    for link in (*story.of(PullRequestItem), *story.of(IssueItem)):
        url = f": {link.url}" if isinstance(link, PullRequestItem) and link.url else ""
        yield Line("state", (f"- {story.say(link.kind, text=unbroken(link.text))}{url}",), (link,), 3)


def states(story: Story) -> Iterator[Line]:
    items = {item.text: item for item in story.of(FileItem)}
    found = story.sheet.since or since.unchecked(story.sheet.edits)
    if story.style.shared:
        found = found.replace(
            files={name: state for name, state in found.files.items() if state != since.OUTSIDE}
        )
    for names, line in header.files(story.words, found):
        yield line.replace(items=tuple(items[name] for name in names))


def _done(story: Story) -> Iterator[Line]:
    done = [item for item in story.of(DoneItem) if not item.ticked or item.origin is not Origin.EXTRACTED]
    shown = done[-_MOST_COMMITS:]
    for index, item in enumerate(shown):
        yield Line("done", (_entry(story, item),), (item,), 6 + (len(shown) - 1 - index) * 1.5)


def _entry(story: Story, item: DoneItem) -> str:
    text = unbroken(item.text)
    if not item.commit:
        return f"- {story.say('finished', text=text)}{story.tag(item)}"
    lost = story.sheet.since is not None and item.commit in story.sheet.since.lost_commits
    return "- " + story.say("committed_elsewhere" if lost else "committed", commit=item.commit, text=text)
