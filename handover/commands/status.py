"""The state of a project. The field names are the keys of `status --json`."""

import time
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from handover import agents, settings
from handover.agents.capabilities import Agent
from handover.commands import access, health
from handover.commands import meaning as commands_meaning
from handover.commands.meaning import MeaningStatus
from handover.compaction import context
from handover.ingest import note_location, summaries
from handover.ingest.quota import limited_until
from handover.model.items import Kind, Origin
from handover.project import Project, quota
from handover.store import unread
from handover.store.rows import JobState, Session
from handover.store.store import Store
from handover.summarize import summarizer
from handover.tasks import schedule, worker
from handover.text import iso

_NEW_SECONDS = 86400


class QuotaWindow(Struct, frozen=True):
    window: str
    percent: float
    resets: str


class AgentStatus(Struct, frozen=True):
    enabled: bool
    program: str | None
    summarizer: str | None
    model: str | None
    quota: list[QuotaWindow] = []
    limited_until: str | None = None


class NextCall(Struct, frozen=True):
    at: str
    reason: schedule.Delay
    summarizer: str


class LastError(Struct, frozen=True):
    job: int
    state: JobState
    error: str


class Today(Struct, frozen=True):
    cap: float
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0


class NewRule(Struct, frozen=True):
    id: str
    text: str


class Context(Struct, frozen=True):
    tokens: int
    compacts_at: int
    share: float


class CurrentTopic(Struct, frozen=True):
    id: str
    title: str
    state: str
    agent: str
    updated: str
    # Its transcript has grown since it was read, so its state may have changed.
    behind: bool
    phase: str


class Status(Struct, frozen=True):
    enabled: bool
    root: str
    branch: str
    note: str
    database: str
    agents: dict[str, AgentStatus]
    # How many jobs are in each state.
    queue: dict[str, int]
    worker: int | None
    today: Today
    problems: list[str]
    next_call: NextCall | None = None
    updated: str | None = None
    last_error: LastError | None = None
    new_rules: list[NewRule] = []
    context: Context | None = None
    # The audit of the latest compaction, as `audit-compact --json` gives it.
    compaction: dict[str, Any] | None = None
    # Why the last call did not use the cheap model.
    fallback: str | None = None
    topic: CurrentTopic | None = None
    # What keeps turns from being recorded, and when one was last reported.
    recording_fault: str | None = None
    last_turn: str | None = None
    # Why the note is not in the work tree though it is wanted there, and how to get it back.
    note_kept_out: str | None = None
    # Why a session got no summary, for a day and then until a call succeeds.
    no_call: str | None = None
    meaning: MeaningStatus = field(default_factory=MeaningStatus)


def status(project: Project) -> Status:
    if not project.known:
        return without_store(project)
    with access.as_it_is(project) as store:
        return of_store(store)


def without_store(project: Project) -> Status:
    return Status(
        enabled=bool(project.agents),
        root=str(project.root),
        branch=project.worktree.branch(),
        note=str(project.note_path),
        database=str(project.database),
        agents={agent.name: _agent(project, agent.name) for agent in _shown(project)},
        queue={state.value: 0 for state in JobState},
        worker=worker.pid(project),
        today=Today(project.settings.summarizer.daily_calls),
        problems=list(project.settings.problems),
    )


def _shown(project: Project) -> list[Agent]:
    here = agents.every()
    return [agent for agent in agents.having("hooks") if agent in here or agent.name in project.agents]


def _agent(project: Project, name: str) -> AgentStatus:
    chosen = project.settings
    by = summarizer.name_for(name, chosen)
    standing = quota.of_account(agents.get(name))
    until = limited_until(standing)
    return AgentStatus(
        quota=[QuotaWindow(window.name, window.percent, iso(window.resets)) for window in standing.current()],
        limited_until=iso(until) if until else None,
        enabled=name in project.agents,
        program=settings.program_of(name, chosen),
        summarizer=by if summarizer.is_used(name, chosen) else None,
        model=summarizer.models_of(by, chosen)[0] or None,
    )


def of_store(store: Store) -> Status:
    now, outline = time.time(), without_store(store.project)
    session, version = store.sessions.latest_on(outline.branch), store.versions.latest_on(outline.branch)
    call, job, spent = (
        schedule.next_call(store, now),
        store.jobs.last_troubled(),
        schedule.spent_today(store, now),
    )
    fault, last_turn = health.of(store)
    obstacle = note_location.obstacle(store)
    return replace(
        outline,
        note_kept_out=str(obstacle) if obstacle else None,
        meaning=commands_meaning.status(store),
        topic=_in_hand(store, outline.branch),
        recording_fault=fault or None,
        last_turn=iso(last_turn) if last_turn else None,
        queue=_queue(store),
        today=Today(outline.today.cap, spent.calls, spent.tokens_in, spent.tokens_out, spent.cost),
        problems=outline.problems + access.problems(store),
        next_call=NextCall(iso(max(call.at, now)), call.reason, call.summarizer) if call else None,
        updated=iso(version.at) if version else None,
        last_error=LastError(job.id, job.state, job.error) if job else None,
        new_rules=_new_rules(store, session, now),
        context=_context(session) if session else None,
        compaction=_compaction(store),
        fallback=_fallback(store),
        no_call=_no_call(store, now),
    )


def _in_hand(store: Store, branch: str) -> CurrentTopic | None:
    topic = store.shown_topic(branch)
    if topic is None:
        return None
    session, title = store.sessions.get(topic.session), store.items.titles([topic.id]).get(topic.id, "")
    behind = session is not None and unread.signature(session.transcript) not in (session.seen, "")
    return CurrentTopic(
        topic.id, title, topic.coarse_state, topic.agent, iso(topic.updated), behind, topic.state
    )


def _fallback(store: Store) -> str | None:
    run = store.runs.last_done()
    return (
        f"{run.fallback}. Setting {run.summarizer}.model chooses another." if run and run.fallback else None
    )


def _no_call(store: Store, now: float) -> str | None:
    run = store.runs.last_done()
    job = summaries.last_withheld(store, min(now - _NEW_SECONDS, run.started if run else 0))
    return job.error if job else None


def _queue(store: Store) -> dict[str, int]:
    counts = store.jobs.counts()
    if store.project.writable:
        counts[JobState.PENDING] += len(store.project.spooled())
    return counts


def _new_rules(store: Store, session: Session | None, now: float) -> list[NewRule]:
    said = [item for item in store.items.open_in() if item.kind is Kind.RULE and item.origin is Origin.USER]
    latest = session and session.id
    new = [rule for rule in said if rule.source.at > now - _NEW_SECONDS or rule.source.session == latest]
    return [NewRule(rule.id, rule.text) for rule in new[:10]]


def _context(session: Session) -> Context | None:
    fill = context.fill_of(session)
    return Context(fill.tokens, fill.compacts_at, round(fill.share, 3)) if fill.tokens else None


def _compaction(store: Store) -> dict[str, Any] | None:
    row = store.audits.last_judged()
    if row is None:
        return None
    from handover.compaction import audit

    return {"session": row.session, **audit.Boundary.restored(row.boundary).report()}
