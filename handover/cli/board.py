"""board, and bare `handover`."""

import time
from collections.abc import Iterator

import click
from msgspec.structs import asdict

from handover import agents
from handover.cli import options, output
from handover.commands.board import (
    BranchRow,
    BranchState,
    LatestTopics,
    board,
    board_of_all,
    branch_state,
    imported_topics,
)
from handover.commands.everywhere import why_idle
from handover.commands.switch import recorded_limit
from handover.host import everywhere
from handover.model.events import Ending
from handover.model.topic import AT_WORK, CUT, Topic
from handover.note import as_json
from handover.note.header import Mention
from handover.note.sheet import BranchStatus
from handover.project import Project
from handover.text import ago, clip, iso, one_line, plural

_CAUSES = {
    Ending.WORKING: "cut off in the middle of a turn",
    Ending.LIMIT: "cut off by a usage limit",
    Ending.ERROR: "cut off by an error",
}


@click.command()
@click.option(
    "--all", "everywhere", is_flag=True, help="Every project's latest topics, as it does outside one."
)
@click.option(
    "--limit", type=click.IntRange(0, 10**6, clamp=True), default=10, help="How many imported topics to list."
)
@options.as_json
def board_command(as_json: bool, everywhere: bool = False, limit: int = 10) -> None:
    """List the topics, by branch or in all projects."""
    project = options.here()
    if everywhere or options.is_outside(project):
        _of_all(as_json)
        return
    rows = board(project)
    imported, count = imported_topics(project, limit)
    if as_json:
        output.data({"branches": list(map(_row_json, rows)), "history": list(map(_mention_json, imported))})
        return
    if rows:
        cells = [line for row in rows for line in (_cells(row), *map(_topic_cells, row.topics))]
        columns = zip(("Branch", "Status", "Age", "Issue", "PR", "Work"), *cells, strict=True)
        headers, *lines = zip(*(column for column in columns if any(column[1:])), strict=True)
        output.table(headers, lines)
    else:
        output.say("No branch has a note.")
    if imported:
        output.say(f"\nHistory: the latest {len(imported)} of {plural(count, 'imported topic')}")
        output.table(("Topic", "Branch", "Age", "Agent", "Work"), map(_imported_cells, imported))


def greet() -> None:
    project = options.here()
    if project.known:
        _of_project(project)
        return
    if options.is_outside(project):
        _of_all(as_json=False)
    else:
        output.say(f"{why_idle(project)}\n`handover on --history` also reads the earlier sessions.")
    output.say("`handover --help` lists the commands.")


def _imported_cells(mention: Mention) -> tuple[str, ...]:
    topic = mention.topic
    return topic.id, topic.branch, output.age(topic.updated), topic.agent, mention.title or "untitled"


def _row_json(row: BranchRow) -> dict[str, object]:
    topics = [as_json.topic_json(mention.topic, mention.title) for mention in row.topics]
    return {**asdict(row), "updated": iso(row.updated), "topics": topics}


def _topic_cells(mention: Mention) -> tuple[str, ...]:
    topic = mention.topic
    return f"└ {topic.id}", output.state(topic.state), output.age(topic.updated), "", "", mention.title


def _cells(row: BranchRow) -> tuple[str, ...]:
    current = "*" if row.current else " "
    work = "" if row.title in (mention.title for mention in row.topics) else row.title
    if row.prunable:
        work = f"{row.prunable}: `handover prune` closes it"
    issue, pr = row.issue and f"#{row.issue}", row.pr and f"#{row.pr}"
    status = row.status if row.status is BranchStatus.BLOCKED else ""
    return f"{current} {row.branch}", status, output.age(row.updated), issue, pr, work


def _of_project(project: Project) -> None:
    found = branch_state(project)
    output.say(f"{project.root.name}, branch {found.branch}")
    for label, text in (
        *_current_topic(found),
        *_elsewhere(found),
        ("Recording", found.recording.in_words()),
    ):
        output.labeled(label, text, 11)
    output.say()
    label = "Next"
    for command, purpose in _next_steps(found, project):
        output.labeled(label, f"{command:28}{purpose}", 11)
        label = ""


def _current_topic(found: BranchState) -> Iterator[tuple[str, str]]:
    if found.blocked:
        yield "Blocked", _short(found.blocked)
    if found.topic is None:
        yield "Topic", "no current work on this branch"
        return
    yield "Topic", f"{found.topic.topic.id}  {_short(found.topic.title)}"
    yield "", _state_line(found.topic.topic)
    if found.topic.topic.is_pull_undone:
        yield "", "its pull was undone, so the other side's changes are not here"
    elif found.topic.topic.waits_elsewhere:
        whom = "a colleague" if found.topic.topic.sent_to_colleague else "another machine"
        yield "", f"sent to {whom} {ago(found.topic.topic.sent_at)}"
    for label, texts in (("Failing", found.failing), ("To do", found.todos)):
        if len(texts) > 1:
            yield label, f"{_short(texts[0])} (and {len(texts) - 1} more)"
        elif texts:
            yield label, _short(texts[0])
    if found.rules:
        yield "Rules", str(found.rules)


def _elsewhere(found: BranchState) -> Iterator[tuple[str, str]]:
    label = "Also"
    for mention in found.latest.unfinished:
        if mention == found.topic:
            continue
        topic = mention.topic
        where = f"{output.state(topic.state)}, {topic.branch}"
        if topic.closed:
            where = f"history, {ago(topic.updated)}"
        yield label, f"{topic.id}  {_short(mention.title, 40)} ({where})"
        label = ""


def _next_steps(found: BranchState, project: Project) -> Iterator[tuple[str, str]]:
    if not project.agents:
        yield "handover on", "record again"
    elif found.recording.fault:
        yield "handover doctor", "see what is wrong"
    if found.topic:
        yield from _going_on(found.topic.topic, project)
        yield "handover show", "read the note"
    elif found.latest.unfinished or found.latest.others:
        yield "handover board", "list the topics"
    else:
        yield "handover import", "read this project's earlier sessions"
    yield "handover search WORDS", "find earlier work"
    yield "handover --help", "list the commands"


def _going_on(topic: Topic, project: Project) -> Iterator[tuple[str, str]]:
    if topic.is_pull_undone and topic.updated < topic.pulled_at:
        yield f"handover pull --topic {topic.id}", "bring those changes back"
        return
    if topic.waits_elsewhere:
        yield "handover pull", "take back what was done there"
    others = [agents.get(name) for name in project.agents if name != topic.agent]
    is_limited = topic.ending == Ending.LIMIT and not 0 < topic.resets < time.time()
    if is_limited and others:
        if free := next((agent for agent in others if not recorded_limit(project, agent)), None):
            yield f"handover switch {free.name}", f"go on in {free.title}"
        else:
            yield "handover status", "every agent is limited: see which resets first"
    elif topic.state == AT_WORK:
        return
    elif topic.has_unanswered_turn and topic.agent in agents.NAMES:
        yield f"handover switch {topic.agent}", f"go on in {agents.title(topic.agent)}"
    else:
        yield "handover done", "close the topic, if it is finished"


def _short(text: str, limit: int = 62) -> str:
    return clip(one_line(text), limit) or "untitled"


def _state_line(topic: Topic) -> str:
    state = _CAUSES[Ending(topic.ending)] if topic.state == CUT else topic.state
    line = ", ".join(filter(None, (state, agents.title(topic.holder), ago(topic.updated))))
    if _waits(topic):
        line += f"; resets {output.local_time(topic.resets)}"
    return line


def _waits(topic: Topic) -> bool:
    return topic.ending == Ending.LIMIT and topic.resets > time.time()


def _of_all(as_json: bool) -> None:
    projects, problems = board_of_all()
    output.warn(problems)
    if as_json:
        output.data({"projects": list(map(_json, projects))})
    elif projects:
        output.table(
            ("Project", "Topic", "State", "Age", "Agent", "Work"),
            [row for one in projects for row in _rows(one)],
        )
    elif everywhere.agents():
        output.say("No agent has worked in a repository since `handover on --everywhere`.")
    else:
        output.say("No project is on. Run `handover on` in a repository, or `handover on --everywhere`.")


def _rows(project: LatestTopics) -> list[tuple[str, ...]]:
    rows = [_project_topic_cells(mention, is_unfinished=True) for mention in project.unfinished]
    rows += [_project_topic_cells(mention, is_unfinished=False) for mention in project.others]
    first, *rest = rows or [("", "", "", "", "no work yet")]
    return [(project.root.name, *first), *(("", *row) for row in rest)]


def _project_topic_cells(mention: Mention, is_unfinished: bool) -> tuple[str, ...]:
    topic = mention.topic
    state, work = topic.state, mention.title or "untitled"
    if is_unfinished and topic.closed:
        state, work = topic.replace(closed="").state, f"(history) {work}"
    if is_unfinished and _waits(topic):
        work = f"(resets {output.short_time(topic.resets)}) {work}"
    return topic.id, output.state(state), output.age(topic.updated), topic.agent, work


def _mention_json(mention: Mention) -> dict[str, object]:
    topic = mention.topic
    resets = None
    if topic.ending == Ending.LIMIT and topic.resets:
        resets = iso(topic.resets)
    return {
        **as_json.topic_json(topic, mention.title),
        "branch": topic.branch,
        "ending": topic.ending,
        "resets": resets,
    }


def _json(project: LatestTopics) -> dict[str, object]:
    topics = [
        {**_mention_json(mention), "unfinished": mention in project.unfinished}
        for mention in (*project.unfinished, *project.others)
    ]
    return {"root": project.root, "name": project.root.name, "topics": topics}
