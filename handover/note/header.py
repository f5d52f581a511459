"""The lines that the database alone cannot give: how a topic stands now, its files, and the list of other work.

The note and the brief both take them from here. Hooks import this: standard library only.
"""

import time

from handover.host import work_state
from handover.host.work_state import WorkState
from handover.model.record import Record
from handover.model.topic import AT_WORK, CUT, PLAN, READ_ONLY, STOPPED, Topic
from handover.note.brief import Line
from handover.text import clip, code, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# How much of another topic's title is shown.
MENTIONED = 60
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_NAMED_COMMITS = 3
_FILE_GROUPS = (
    work_state.UNCOMMITTED,
    work_state.STASHED,
    work_state.REVERTED,
    work_state.CHANGED,
    work_state.COMMITTED,
    work_state.MISSING,
    work_state.OUTSIDE,
    work_state.DELETED,
)


class Words(Record):
    """The note's own words in one language, and what the agents are called."""

    phrases: dict[str, str]
    agent: "Callable[[str], str]"

    def say(self, phrase: str, **values: object) -> str:
        return self.phrases[phrase].format(**values)

    def count(self, phrase: str, count: int) -> str:
        if count == 1:
            phrase += "_one"
        return self.say(phrase, count=count)

    def day(self, moment: float) -> str:
        date = time.gmtime(moment)
        return self.say(
            "date", month_name=_MONTHS.split()[date.tm_mon - 1], month=date.tm_mon, day=date.tm_mday
        )

    def time(self, moment: float, usual_day: float) -> str:
        """The time of day, with the date unless that is the usual one."""
        if self.day(moment) == self.day(usual_day):
            return clock(moment)
        return f"{self.day(moment)} {clock(moment)}"


class Mention(Record):
    """Another topic, which gets one line."""

    topic: Topic
    title: str
    pr: str = ""


def clock(moment: float) -> str:
    return time.strftime("%H:%M", time.gmtime(moment))


def state(words: Words, topic: Topic, error: str, after: WorkState) -> str:
    """Who stopped, why and when, and what git did since."""
    closed = ""
    if topic.closed:
        closed = words.say(f"closed_{topic.closed}", day=words.day(topic.closed_at or topic.updated))
    ending = f"{_ending(words, topic, error)} {_mode(words, topic)}".strip()
    if topic.is_told_by_note and topic.state != AT_WORK:
        ending = shared_state(words, topic)
    sentences = (closed, ending, _commits_since(words, after), last_exchange(words, topic))
    return " ".join(filter(None, sentences))


def shared_state(words: Words, topic: Topic) -> str:
    """As a tracked note says it: with no time, which would differ between clones. `note.tracked` reads it back."""
    agent = words.agent(topic.agent)
    unfinished = words.say("shared_unfinished", agent=agent)
    may_be_running = topic.ending == "working" and not (topic.found or topic.is_told_by_note)
    if topic.state == AT_WORK or (topic.state == CUT and may_be_running):
        return words.say("shared_working", agent=words.agent(topic.holder))
    if topic.state == STOPPED:
        ending = words.say("stopped", how=unfinished)
    elif topic.state == CUT:
        ending = f"{words.say('cut')} {unfinished}"
    else:
        ending = words.say("shared_answered", agent=agent)
    return f"{ending} {_mode(words, topic)}".strip()


def last_exchange(words: Words, topic: Topic) -> str:
    """Where the work went or came from, if it did."""
    at = max(topic.sent_at, topic.pulled_at)
    if not at:
        return ""
    when = words.say("moment", day=words.day(at), clock=clock(at))
    if topic.is_pull_undone:
        return words.say("pull_undone", id=topic.id)
    if topic.is_sent_away:
        whom = words.say("colleague" if topic.sent_to_colleague else "machine")
        return words.say("sent", whom=whom, through=code(topic.sent_through), when=when)
    whom = words.say("colleague" if topic.pulled_from_colleague else "machine")
    sentence = words.say("pulled", whom=whom, when=when)
    if topic.pulled_into:
        sentence += " " + words.say("pulled_into", path=code(topic.pulled_into))
    return sentence


def branch_pr(words: Words, found: tuple[str, str] | None) -> list[Line]:
    if found is None:
        return []
    number, address = found
    text = words.say("branch_pr", text=one_line(number))
    if address.startswith("https://"):
        text += f": {address}"
    return [Line("state", (f"- {text}",), (), 3)]


def files(words: Words, after: WorkState) -> list[tuple[list[str], Line]]:
    """A line for each state that some of the topic's files are in, with their names."""
    lines = []
    for group in _FILE_GROUPS:
        if names := [name for name, found in after.files.items() if found == group]:
            forms = tuple(file_list(words, group, names, most) for most in (8, 24, 60))
            lines.append((names, Line("files", forms, (), 5.5, 2.5)))
    if after.later:
        lines.append(([], Line("files", (file_list(words, "later", list(after.later), 6),), (), 5.5)))
    return lines


def file_list(words: Words, group: str, names: list[str], most: int) -> str:
    shown = [code(name) for name in sorted(names[:most])]
    if len(names) > most:
        shown.append(words.say("more", count=len(names) - most))
    return f"- {words.say(group + '_files')}: {', '.join(shown)}"


def others(words: Words, mentions: "tuple[Mention, ...]", branch: str, unmentioned: int) -> list[Line]:
    lines = []
    for index, mention in enumerate(mentions):
        rank = 7 + index * 0.2
        if mention.topic.has_unanswered_turn or index == 0:
            rank = 3
        lines.append(
            Line("others", (mentioned(words, mention, branch),), (), rank, elsewhere=("requests", "state"))
        )
    if unmentioned:
        lines.append(Line("others", ("- " + words.say("more_topics", count=unmentioned),), (), 9))
    return lines


def mentioned(words: Words, mention: Mention, branch: str) -> str:
    topic = mention.topic
    if topic.is_question:
        phrase = "question"
    elif topic.state != CUT:
        phrase = topic.state.replace(" ", "_")
    elif topic.is_told_by_note:
        phrase = "cut"
    elif topic.ending == "working" and topic.found:
        phrase = "died"
    else:
        phrase = topic.ending
    how = words.say(f"topic_{phrase}", agent=words.agent(topic.holder))
    if topic.is_sent_away:
        how = words.say(
            "topic_sent", state=how, whom=words.say("colleague" if topic.sent_to_colleague else "machine")
        )
    if topic.branch != branch:
        how = words.say("elsewhere", state=how, branch=code(topic.branch))
    title = clip(" ".join(map(_short_address, mention.title.split())), MENTIONED) or words.say("untitled")
    if mention.pr:
        title += f", PR #{mention.pr}"
    return "- " + words.say("other", day=words.day(topic.updated), state=how, title=title, id=topic.id)


def _mode(words: Words, topic: Topic) -> str:
    if not topic.mode or topic.closed or topic.state == AT_WORK:
        return ""
    if topic.mode == PLAN:
        return f"{words.say('mode_plan')} {words.say('only_plan')}"
    if topic.mode == READ_ONLY and not topic.has_unanswered_turn:
        return words.say("mode_read_only")
    return f"{words.say('mode_read_only')} {words.say('only_read')}"


def _ending(words: Words, topic: Topic, error: str) -> str:
    if topic.state == AT_WORK:
        return words.say("at_work", agent=words.agent(topic.holder))
    phrase = topic.ending
    if topic.state == STOPPED:
        phrase = "interrupted"
    elif phrase == "working" and topic.found == CUT:
        phrase = "died"
    resets = into = ""
    if topic.resets > topic.updated - 60:
        resets = words.say("resets", time=words.time(topic.resets, topic.updated))
    minutes = round((topic.updated - topic.asked) / 60)
    if 1 < minutes < 600:
        into = words.say("into", minutes=minutes)
    if error:
        error = f" ({clip(error, 120)})"
    when = words.say("moment", day=words.day(topic.updated), clock=clock(topic.updated))
    sentence = words.say(
        phrase, agent=words.agent(topic.agent), when=when, resets=resets, into=into, error=error
    )
    if topic.state == STOPPED:
        return words.say("stopped", how=sentence)
    if topic.state == CUT:
        return f"{words.say('cut')} {sentence}"
    return sentence


def _commits_since(words: Words, after: WorkState) -> str:
    if not after.had_commit:
        return ""
    if not after.has_commit:
        return words.say("commit_unknown")
    if not after.commits:
        return words.say("no_commits")
    newest = "; ".join(clip(line, 70) for line in after.commits[:_NAMED_COMMITS])
    return words.say("commits_since", commits=words.count("commits", len(after.commits)), newest=newest)


def _short_address(word: str) -> str:
    """Clipped at its end, the address of pull request 53 would name number 5."""
    parts = word.split("/")
    if "://" in word and len(parts) > 4:
        return "…/" + "/".join(parts[5:] or parts[-2:])
    return word
