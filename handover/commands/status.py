"""`status`: the state of a project. The field names are the keys of `status --json`."""

import time
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from handover import agents, settings
from handover.agents import homes
from handover.agents.capabilities import Agent
from handover.commands import access, health, meaning
from handover.commands.meaning import MeaningStatus
from handover.compaction import audit, context
from handover.ingest import note_location, summaries
from handover.ingest.quota import limited_until
from handover.model.items import Kind, Origin
from handover.model.job import JobState
from handover.project import Project, quota
from handover.store import unread
from handover.store.rows import Session
from handover.store.store import Store
from handover.summarize import summarizer
from handover.tasks import when_to_call_model, worker
from handover.text import iso

_NEW_SECONDS = 86400


class QuotaWindow(Struct, frozen=True):
    window: str
    percent: float
    resets: str


class AccountStatus(Struct, frozen=True):
    """The account of one config folder."""

    folder: str
    quota: list[QuotaWindow]
    limited_until: str | None


class AgentStatus(Struct, frozen=True):
    enabled: bool
    program: str | None
    summarizer: str | None
    model: str | None
    quota: list[QuotaWindow] = []
    limited_until: str | None = None
    # Only where it has several config folders. The first is the one that the fields above are of.
    accounts: list[AccountStatus] = []


class NextCall(Struct, frozen=True):
    at: str
    reason: when_to_call_model.Delay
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


class ContextFill(Struct, frozen=True):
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
    context: ContextFill | None = None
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
        return _without_store(project)
    with access.as_it_is(project) as store:
        return _of_store(store)


def _without_store(project: Project) -> Status:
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
    agent = agents.get(name)
    own = _account(agent.source.home(), quota.current(agent))
    others = [_account(home, quota.in_home(agent, home)) for home in homes.others(name)]
    return AgentStatus(
        quota=own.quota,
        limited_until=own.limited_until,
        accounts=[own, *others] if others else [],
        enabled=name in project.agents,
        program=settings.program_of(name, chosen),
        summarizer=by if summarizer.is_used(name, chosen) else None,
        model=summarizer.models_of(by, chosen)[0] or None,
    )


def _account(home: Path, account: quota.AccountQuota) -> AccountStatus:
    windows = [QuotaWindow(window.name, window.percent, iso(window.resets)) for window in account.current()]
    if until := limited_until(account):
        return AccountStatus(str(home), windows, iso(until))
    return AccountStatus(str(home), windows, None)


def _of_store(store: Store) -> Status:
    now, project = time.time(), store.project
    outline = _without_store(project)
    session = store.sessions.latest_on(outline.branch)
    queue = store.jobs.counts()
    if project.writable:
        queue[JobState.PENDING] += len(project.spooled())
    spent = when_to_call_model.spent_today(store, now)
    fault, last_turn = health.of(store)
    state = replace(
        outline,
        meaning=meaning.status(store),
        topic=_current_topic(store, outline.branch),
        recording_fault=fault or None,
        queue=queue,
        today=Today(outline.today.cap, spent.calls, spent.tokens_in, spent.tokens_out, spent.cost),
        problems=outline.problems + access.problems(store),
        new_rules=_new_rules(store, session, now),
        compaction=_compaction(store),
    )
    if obstacle := note_location.obstacle(store):
        state = replace(state, note_kept_out=str(obstacle))
    if last_turn:
        state = replace(state, last_turn=iso(last_turn))
    if call := when_to_call_model.next_call(store, now):
        state = replace(state, next_call=NextCall(iso(max(call.at, now)), call.reason, call.summarizer))
    if revision := store.revisions.latest_on(outline.branch):
        state = replace(state, updated=iso(revision.at))
    if job := store.jobs.last_troubled():
        state = replace(state, last_error=LastError(job.id, job.state, job.error))
    if session and (fill := context.fill_of(session)).tokens:
        state = replace(state, context=ContextFill(fill.tokens, fill.compacts_at, round(fill.share, 3)))
    run = store.calls.last_done()
    if run and run.fallback:
        state = replace(state, fallback=f"{run.fallback}. Setting {run.summarizer}.model chooses another.")
    last_call = run.started if run else 0
    if withheld := summaries.last_withheld(store, min(now - _NEW_SECONDS, last_call)):
        state = replace(
            state,
            no_call=f"{withheld.error} That was session {withheld.session[:8]}, whose turns are still quoted.",
        )
    return state


def _current_topic(store: Store, branch: str) -> CurrentTopic | None:
    topic = store.shown_topic(branch)
    if topic is None:
        return None
    session, title = store.sessions.get(topic.session), store.items.titles([topic.id]).get(topic.id, "")
    behind = session is not None and unread.signature(session.transcript) not in (session.seen, "")
    return CurrentTopic(
        topic.id, title, topic.coarse_state, topic.agent, iso(topic.updated), behind, topic.state
    )


def _new_rules(store: Store, session: Session | None, now: float) -> list[NewRule]:
    said = [item for item in store.items.open_in() if item.kind is Kind.RULE and item.origin is Origin.USER]
    latest = session and session.id
    new = [rule for rule in said if rule.source.at > now - _NEW_SECONDS or rule.source.session == latest]
    return [NewRule(rule.id, rule.text) for rule in new[:10]]


def _compaction(store: Store) -> dict[str, Any] | None:
    row = store.audits.last_judged()
    if row is None:
        return None
    return {"session": row.session, **audit.Boundary.restored(row.boundary).report()}
