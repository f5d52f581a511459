"""Between the store and the model: the turns to tell it of, and its answer's way back."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from handover import agents, config, text
from handover.agents.account import AccountEvidence, NoKeyError, NoRouteError
from handover.errors import HandoverError
from handover.host.files import read_text
from handover.ingest import notices, topics
from handover.install import templates
from handover.model.items import EVERYWHERE, Closed, Kind, Provenance
from handover.model.topic import Topic
from handover.note import template
from handover.project import Project
from handover.store.rows import Job, JobState, Turn
from handover.store.store import Store
from handover.summarize import digest, prompt
from handover.summarize.answer import CheckedAnswer
from handover.summarize.changes import Changes
from handover.summarize.form import BadEntryError
from handover.summarize.summarizer import COMMAND

if TYPE_CHECKING:
    from handover.agents.headless import Route


_NEIGHBORS = 4

WITHHELD = "no call was made, because"
_JOBS_BACK = 200


class Question(Struct, frozen=True):
    """One call's turns and its prompt."""

    turns: list[Turn]
    prompt: prompt.Prompt
    # Up to when it shows the topic. The answer's state is current only while the topic is no later.
    seen: float


def next_part(store: Store, jobs: Collection[int], subject: str, limit: int) -> list[Turn]:
    """The oldest unsent turns of one subject, up to the size of one call. Turns with nothing to tell are let go."""
    enabled = store.project.settings.summarizer.enabled
    unsent = []
    for turn in store.turns.owned_by(jobs):
        if not (enabled and turn.digest and turn.topic):
            store.turns.change(turn.id, digest="", job=None)
        elif turn.topic == subject:
            unsent.append(turn)
    return _within(unsent, limit * 1.25)


def _within(turns: list[Turn], limit: float) -> list[Turn]:
    size = 0
    for count, turn in enumerate(turns):
        size += len(turn.digest.encode())
        if count and size > limit:
            return turns[:count]
    return turns


def question(store: Store, turns: list[Turn], refusal: str = "") -> Question:
    topic, last = store.topics.named(turns[0].topic), turns[-1]
    session = store.sessions.get(last.session)
    project = (session and store.project.sibling(session.root)) or store.project
    scene = prompt.Scene(
        store.items.open_in(topic.branch, topic.id),
        [_told(turn, topic) for turn in turns],
        _reply_before(store, topic, turns[0]),
        _neighbors(store, topic),
        refusal,
    )
    is_latest = last.at >= topic.asked - 1 and last.session == topic.session and not _is_followed(store, last)
    seen = topic.updated if is_latest else min(last.at, topic.updated - 1)
    return Question(turns, prompt.compose(_policy(project), templates.load(project)[0], scene), seen)


def _is_followed(store: Store, turn: Turn) -> bool:
    later = store.turns.numbered(turn.session, turn.number + 1)
    return later is not None and later.topic == turn.topic and bool(later.digest)


def _told(turn: Turn, topic: Topic) -> prompt.Told:
    attended = bool(topic.attended) and digest.is_typed(turn.digest)
    return prompt.Told(turn.id, turn.digest, turn.prompt, attended, turn.at)


def _reply_before(store: Store, topic: Topic, turn: Turn) -> str:
    items = [*store.items.open_in(topic.branch, topic.id), *store.items.ended_in(topic.branch, topic.id)]
    replies = [item for item in items if item.kind is Kind.REPLY and item.source.at < turn.at]
    return max(replies, key=lambda reply: reply.source.at).text if replies else ""


def _neighbors(store: Store, topic: Topic) -> tuple[prompt.Neighbor, ...]:
    earlier = [t for t in store.listed_topics(topic.branch, _NEIGHBORS + 1) if _can_join(topic, t)]
    titles = store.items.titles(other.id for other in earlier)
    return tuple(prompt.Neighbor(t.id, titles[t.id], t.coarse_state) for t in earlier if t.id in titles)


def _can_join(later: Topic, earlier: Topic) -> bool:
    """Not work that is done or that waits to be taken up, and not two pieces of work that ran side by side."""
    is_before = earlier.id != later.id and earlier.updated <= later.started
    is_alike = (earlier.branch, earlier.attended) == (later.branch, later.attended)
    return is_before and is_alike and not (earlier.closed or later.closed or earlier.has_unanswered_turn)


def _policy(project: Project) -> str:
    try:
        return templates.read(project, template.PROMPT)[:20_000]
    except (HandoverError, OSError):
        return read_text(templates.packaged(template.PROMPT))


def apply(store: Store, checked: CheckedAnswer, asked: Question) -> None:
    """During the call the topic may have moved to a new branch, been joined, or lost turns to a rewind."""
    now = [store.turns.get(turn.id) or turn for turn in asked.turns]
    standing = [turn for turn in now if turn.digest]
    if len(standing) < len(now):
        checked.title = checked.state = checked.topic = ""
        checked.sections.clear()
    if standing:
        _change(store, checked, standing, asked.seen)
    _mark_as_told(store, asked.turns, now)


def _mark_as_told(store: Store, sent: list[Turn], now: list[Turn]) -> None:
    for told, turn in zip(sent, now, strict=True):
        # What was added to a turn during the call waits for that turn's next job.
        store.turns.change(turn.id, digest=turn.digest.removeprefix(told.digest), job=None)
    for session in filter(None, map(store.sessions.get, {turn.session for turn in now})):
        store.worktrees.outdate(session.root)


def _change(store: Store, checked: CheckedAnswer, turns: list[Turn], seen: float) -> None:
    with checked.trying("topic", checked.topic):
        _join(store, store.topics.named(turns[0].topic), checked.topic)
    topic = store.topics.named(turns[0].topic)
    sources = {turn.id: Provenance(turn.agent, turn.session, turn.number, turn.at) for turn in turns}
    latest = replace(sources[turns[-1].id], at=seen)
    ended = store.items.ended_in(topic.branch, topic.id)
    with store.items.editing(topic.branch, topic.id) as ledger:
        changes = Changes(ledger, topic.branch, sources, latest, _home_of_facts(store, topic), ended)
        changes.make(checked)
    notices.about_picked(store, latest.session, changes.new_rules)


def _join(store: Store, topic: Topic, id: str) -> None:
    earlier = store.topics.get(id)
    if earlier is None or earlier.id == topic.id:
        return
    if not _can_join(topic, earlier):
        raise BadEntryError("that topic has gone on, or ended, since")
    topics.join(store, topic, earlier)


def _home_of_facts(store: Store, topic: Topic) -> str:
    is_over = topic.closed in (Closed.MERGED, Closed.RESOLVED)
    return EVERYWHERE if is_over or store.project.worktree.is_trunk(topic.branch) else topic.branch


# MERGED: Whose account a job's turns are summarized on.


def _trail(store: Store, job: Job) -> AccountEvidence:
    marks = store.account_of(job.session)
    return AccountEvidence(job.session, job.agent, Path(job.transcript), job.root, marks)


def route(store: Store, summarizer: str, job: Job) -> "Route | None":
    """Raises `NoRouteError` if the session's account cannot be proved. A summarizer that the user named needs no proof."""
    if summarizer == COMMAND:
        return None
    headless, trail = agents.get(summarizer).headless, _trail(store, job)
    if not store.project.settings.summarizer.agent:
        return headless.route(replace(trail, earlier=_earlier_marks(store, job)))
    try:
        return headless.route(replace(trail, needs_proof=False))
    except NoKeyError:
        raise
    except NoRouteError:
        return None


def _earlier_marks(store: Store, job: Job) -> dict[str, str]:
    for other in store.jobs.newest(_JOBS_BACK):
        if other.id < job.id and other.agent == job.agent and other.session != job.session:
            return store.account_of(other.session)
    return {}


def last_withheld(store: Store, since: float) -> Job | None:
    """The newest job whose turns were let go with no call."""
    done = (
        job for job in store.jobs.newest(_JOBS_BACK) if job.state == JobState.DONE and job.created > since
    )
    return next((job for job in done if WITHHELD in job.error), None)


def holder(store: Store, summarizer: str, job: Job) -> str:
    """The name under which a usage limit is kept, so that one account's does not hold up another."""
    folder = _trail(store, job).plain(config.load("agents").get(summarizer, {}).get("home_variable", ""))
    return f"{summarizer} {text.digest(folder)}" if folder else summarizer
