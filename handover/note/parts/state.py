"""The first lines: who stopped, why and when, and what git did since."""

from collections.abc import Iterator

from handover import agents
from handover.events import Ending
from handover.items import Kind
from handover.note.lines import Line, clock
from handover.note.story import Story
from handover.text import clip, one_line
from handover.topic import AT_WORK, CUT, STOPPED

_NAMED_COMMITS = 3


def lines(story: Story) -> Iterator[Line]:
    for block in story.of(Kind.BLOCK):
        yield Line("state", (story.say("blocked", text=one_line(block.text)),), (block,), 0)
    if story.turn and story.style.shared:
        phrase = "shared_unfinished" if story.is_cut else "shared_answered"
        yield Line("state", (story.say(phrase, agent=story.who),), (), 0)
    elif story.turn:
        sentences = (_closed(story), _stop(story), *_since(story))
        yield Line("state", (" ".join(filter(None, sentences)),), (), 0)


def _closed(story: Story) -> str:
    topic = story.topic
    return (
        story.say(f"closed_{topic.closed}", day=story.day(topic.closed_at or topic.updated))
        if topic.closed
        else ""
    )


def _stop(story: Story) -> str:
    topic, request = story.topic, story.turn[-1]
    when = story.say("moment", day=story.day(topic.updated), clock=clock(topic.updated))
    minutes = round((topic.updated - topic.asked) / 60)
    if topic.state == AT_WORK:
        return story.say("at_work", agent=agents.title(topic.worker))
    is_stopped = request.status == Ending.INTERRUPTED or topic.state == STOPPED
    phrase = Ending.INTERRUPTED if is_stopped else request.status or Ending.ANSWERED
    sentence = story.say(
        "died" if phrase == Ending.WORKING and topic.found == CUT else phrase,
        agent=story.who,
        when=when,
        resets=story.say("resets", time=story.time(request.resets))
        if request.resets > topic.updated - 60
        else "",
        into=story.say("into", minutes=minutes) if 1 < minutes < 600 else "",
        error=f" ({clip(request.outcome, 120)})" if request.outcome else "",
    )
    if not story.is_cut:
        return sentence
    return story.say("stopped", how=sentence) if is_stopped else f"{story.say('cut')} {sentence}"


def _since(story: Story) -> Iterator[str]:
    since = story.sheet.since
    if since is None:
        return
    if since.commits is None:
        yield story.say("commit_unknown")
    elif since.commits:
        newest = "; ".join(clip(line, 70) for line in since.commits[:_NAMED_COMMITS])
        yield story.say("commits_since", commits=story.count("commits", len(since.commits)), newest=newest)
    else:
        yield story.say("no_commits")
