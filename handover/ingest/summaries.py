"""Between the store and the summarizer: the turns to send, the account to send them on, and storing the answer."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import agents, text
from handover.agents.account import AccountEvidence, NoKeyError, NoRouteError
from handover.agents.headless import Route
from handover.errors import HandoverError
from handover.host import named_homes
from handover.host.files import read_text
from handover.ingest import notices, topic_choice
from handover.install import templates
from handover.model.items import EVERYWHERE, Closed, Kind, Provenance
from handover.model.job import Job, JobState
from handover.model.topic import Topic
from handover.note import template
from handover.project import Project
from handover.store.rows import Turn
from handover.store.store import Store
from handover.summarize import digest, prompt
from handover.summarize.answer import CheckedAnswer
from handover.summarize.changes import Changes
from handover.summarize.form import BadEntryError
from handover.summarize.summarizer import COMMAND

WITHHELD = "no call was made, because"
_NEIGHBORS = 4
_JOBS_BACK = 200


class Question(Struct, frozen=True):
    """One call's turns and its prompt."""

    turns: list[Turn]
    prompt: prompt.Prompt
    # Up to when it shows the topic. The answer's state is current only while the topic is no later.
    seen: float


def next_part(store: Store, jobs: Collection[int], topic: str, limit: int) -> list[Turn]:
    """The oldest unsent turns of one topic, up to the size of one call. Turns with nothing to tell are let go."""
    enabled = store.project.settings.summarizer.enabled
    unsent = []
    for turn in store.turns.owned_by(jobs):
        if not (enabled and turn.digest and turn.topic):
            store.turns.change(turn.id, digest="", job=None)
        elif turn.topic == topic:
            unsent.append(turn)
    size = 0
    for count, turn in enumerate(unsent):
        size += len(turn.digest.encode())
        if count and size > limit * 1.25:
            return unsent[:count]
    return unsent


def question(store: Store, turns: list[Turn], refusal: str = "") -> Question:
    topic, last = store.topics.named(turns[0].topic), turns[-1]
    session = store.sessions.get(last.session)
    project = store.project
    if session:
        project = project.sibling(session.root) or project
    told = []
    for turn in turns:
        attended = bool(topic.attended) and digest.is_typed(turn.digest)
        told.append(prompt.ShownTurn(turn.id, turn.digest, turn.prompt, attended, turn.at))
    items = store.items.open_in(topic.branch, topic.id)
    material = prompt.Material(
        items, told, _reply_before(store, topic, turns[0]), _neighbors(store, topic), refusal
    )

    later = store.turns.numbered(last.session, last.number + 1)
    is_followed = later is not None and later.topic == last.topic and bool(later.digest)
    if last.at >= topic.asked - 1 and last.session == topic.session and not is_followed:
        seen = topic.updated
    else:
        seen = min(last.at, topic.updated - 1)
    return Question(turns, prompt.compose(_policy(project), templates.load(project)[0], material), seen)


def apply(store: Store, checked: CheckedAnswer, asked: Question) -> None:
    """During the call the topic may have moved to a new branch, been joined, or lost turns to a rewind."""
    now = [store.turns.get(turn.id) or turn for turn in asked.turns]
    remaining = [turn for turn in now if turn.digest]
    if len(remaining) < len(now):
        checked.title = checked.state = checked.topic = ""
        checked.sections.clear()
    if remaining:
        _store_answer(store, checked, remaining, asked.seen)
    for sent, turn in zip(asked.turns, now, strict=True):
        # What was added to a turn during the call waits for that turn's next job.
        store.turns.change(turn.id, digest=turn.digest.removeprefix(sent.digest), job=None)
    for session in filter(None, map(store.sessions.get, {turn.session for turn in now})):
        store.worktrees.outdate(session.root)


def route(store: Store, summarizer: str, job: Job) -> Route | None:
    """Raises `NoRouteError` if the session's account cannot be proved. A summarizer that the user named needs no proof."""
    if summarizer == COMMAND:
        return None
    headless, evidence = agents.get(summarizer).headless, _evidence(store, job)
    if not store.project.settings.summarizer.agent:
        previous = {}
        for other in store.jobs.newest(_JOBS_BACK):
            if other.id < job.id and other.agent == job.agent and other.session != job.session:
                previous = store.account_of(other.session)
                break
        return headless.route(replace(evidence, noted_before=previous))
    try:
        return headless.route(replace(evidence, needs_proof=False))
    except NoKeyError:
        raise
    except NoRouteError:
        return None


def last_withheld(store: Store, since: float) -> Job | None:
    """The newest job whose turns were let go with no call."""
    for job in store.jobs.newest(_JOBS_BACK):
        if job.state == JobState.DONE and job.created > since and WITHHELD in job.error:
            return job
    return None


def holder(store: Store, summarizer: str, job: Job) -> str:
    """The name under which a usage limit is kept, so that one account's does not hold up another."""
    variable = named_homes.VARIABLES.get(summarizer, "")
    if folder := _evidence(store, job).plain(variable):
        return f"{summarizer} {text.digest(folder)}"
    return summarizer


def _reply_before(store: Store, topic: Topic, turn: Turn) -> str:
    items = [*store.items.open_in(topic.branch, topic.id), *store.items.ended_in(topic.branch, topic.id)]
    replies = [item for item in items if item.kind is Kind.REPLY and item.source.at < turn.at]
    if not replies:
        return ""
    return max(replies, key=lambda reply: reply.source.at).text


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


def _store_answer(store: Store, checked: CheckedAnswer, turns: list[Turn], seen: float) -> None:
    with checked.trying("topic", checked.topic):
        _join(store, store.topics.named(turns[0].topic), checked.topic)
    topic = store.topics.named(turns[0].topic)
    sources = {turn.id: Provenance(turn.agent, turn.session, turn.number, turn.at) for turn in turns}
    latest = replace(sources[turns[-1].id], at=seen)
    ended = store.items.ended_in(topic.branch, topic.id)
    branch_of_facts = topic.branch
    if topic.closed in (Closed.MERGED, Closed.RESOLVED) or store.project.worktree.is_trunk(topic.branch):
        branch_of_facts = EVERYWHERE
    with store.items.editing(topic.branch, topic.id) as ledger:
        changes = Changes(ledger, topic.branch, sources, latest, branch_of_facts, ended)
        changes.make(checked)
    notices.about_picked(store, changes.new_rules)


def _join(store: Store, topic: Topic, id: str) -> None:
    earlier = store.topics.get(id)
    if earlier is None or earlier.id == topic.id:
        return
    if not _can_join(topic, earlier):
        raise BadEntryError("that topic has gone on, or ended, since")
    topic_choice.join(store, topic, earlier)


def _evidence(store: Store, job: Job) -> AccountEvidence:
    return AccountEvidence(
        job.session, job.agent, Path(job.transcript), job.root, store.account_of(job.session)
    )
