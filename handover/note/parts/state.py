"""The first lines: who stopped, why and when, and what git did since."""

from collections.abc import Iterator

from handover.host.since import Since
from handover.items import BlockItem
from handover.note import header
from handover.note.lines import Line
from handover.note.story import Story
from handover.text import one_line


def blocks(story: Story) -> Iterator[Line]:
    for block in story.of(BlockItem):
        yield Line("state", (story.say("blocked", text=one_line(block.text)),), (block,), 0)


def lines(story: Story) -> Iterator[Line]:
    if story.turn and story.style.shared:
        phrase = "shared_unfinished" if story.is_cut else "shared_answered"
        yield Line("state", (story.say(phrase, agent=story.who),), (), 0)
    elif story.turn:
        text = header.state(story.words, story.topic, story.turn[-1].answer, story.sheet.since or Since({}))
        yield Line("state", (text,), (), 0)
        yield from header.branch_pr(story.words, story.sheet.branch_pr)
