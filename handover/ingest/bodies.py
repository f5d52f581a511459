"""Making what a hook cannot make: the bodies of briefs, and the profile of a worktree."""

import json
from functools import partial
from pathlib import Path

from msgspec.structs import replace

import handover
from handover import agents, config
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.extract import cues, requests, terms
from handover.host import presence, work_state
from handover.ingest import brief
from handover.ingest.brief import Briefing
from handover.model.events import Fate
from handover.model.items import BackgroundItem, Item
from handover.model.topic import Topic
from handover.note.body import body_of
from handover.note.brief import Body, Limit, Line
from handover.note.header import Mention
from handover.note.sheet import Sheet, Story, words_in
from handover.project import Project
from handover.project.personal_rules import rules
from handover.store import bodies, profile, unread, work
from handover.store.profile import ClientProfile, Profile
from handover.store.store import Store

# How many of a branch's latest topics have a body in store.
_LATEST = 3


def briefing_of(store: Store) -> Briefing:
    return Briefing(store.db.connection(), store.project.worktree, _profile(store), partial(_render, store))


def prepare(store: Store) -> None:
    """Store all that the next session's start in this worktree may need."""
    worktree = store.project.worktree
    if not store.project.writable or store.rebuilding:
        return
    made = briefing_of(store)
    profile.put(store.flags, worktree, made.profile)
    made.around(worktree.branch())
    for id in work.likely_wanted(made.database, worktree.branch(), _LATEST):
        made.body(id)


def _render(store: Store, key: str) -> Body:
    with store.transaction():
        topic, branch = store.topics.get(key), bodies.branch_in(key)
        if topic:
            sheet = Sheet(
                with_fates(store, store.items.own_open(topic.id)),
                topic.branch,
                "",
                topic=topic,
                began=began(store, topic),
            )
        else:
            sheet = Sheet([item for item in store.items.open_in(branch) if item.branch == branch], branch, "")
        body = body_of(sheet)
        bodies.put(store.db.connection(), key, body)
    return body


def _profile(store: Store) -> Profile:
    grounds = profile.grounds_of(store.project.worktree)
    project = Project(
        store.project.worktree
    )  # Its settings are read after the grounds, so no change is missed.
    seen = store.worktrees.files_seen()
    others = (path for path in unread.note_paths(project.worktree, project.note_name) if path not in seen)
    return Profile(
        version=handover.__version__,
        grounds=grounds,
        branch=project.worktree.branch(),
        note_name=project.note_name,
        other_notes={path: profile.mark_of(path) for path in others},
        notices=project.settings.notices,
        unattended=project.settings.sessions.unattended,
        personal=_personal(project),
        phrases=config.load("wording")["en"],
        titles={name: agents.title(name) for name in {*project.agents, *store.topics.agents()}},
        dialects={agent.name: _dialect(agent) for agent in map(agents.get, project.agents) if agent.hooks},
        go_on_words=cues.go_on_words(),
        words_around_go_on=" ".join(sorted(cues.words_around_go_on())),
        common_words=" ".join(sorted(terms.common_words())),
    )


def _dialect(agent: Agent) -> ClientProfile:
    hooks, events = agent.hooks, ("SessionStart", "UserPromptSubmit")
    memory = config.load("memory")["clients"].get(agent.name, {})
    return ClientProfile(
        cap=hooks.brief_cap,
        weights=[hooks.brief_size(character) for character in "aéあ😀"],
        answers={event: json.dumps(hooks.give_context(event, profile.BLANK)) for event in events},
        hears_at_start=agent.hears_at_start,
        script_signs=[*agent.script_signs.split(), f"HANDOVER_UNATTENDED={agent.name}"],
        is_followed=agent.is_silent_at_limit,
        is_indexed=agent.is_indexed,
        reads=memory.get("reads", []),
        follows_imports=memory.get("imports", False),
        goes_on_with=agents.goes_on_with(agent.name),
    )


def personal_rules(project: Project) -> list[Item]:
    try:
        return rules(project.cleaner)
    except HandoverError:  # The brief says so.
        return []


def _personal(project: Project) -> Body:
    try:
        return body_of(Sheet(rules(project.cleaner), "", "")).replace(origins=[])
    except HandoverError:
        fault = Line(
            "state", ("The user's personal rules could not be read; `handover rules` says why.",), (), 0
        )
        return body_of(Sheet([], "", "")).replace(lines=[fault])


def limit_of(agent: Agent | None) -> Limit:
    return Limit(agent.hooks.brief_cap, agent.hooks.brief_size) if agent and agent.hooks else brief.CLIPBOARD


def in_full(store: Store, topic: Topic | None, agent: Agent | None = None, branch: str = "") -> str:
    """The brief of a topic whatever its state, for a command to print or pass on."""
    made = briefing_of(store)
    made.remember(_dialect(agent) if agent and agent.hooks else None)
    if topic is None:
        return made.in_short(None, limit_of(agent), [], [], branch).text
    return made.in_full(topic, limit_of(agent), [], False, []).text


def from_sheet(project: Project, sheet: Sheet, agent: Agent, facts: list[str]) -> str:
    """The brief of items that are not in the ledger."""
    topic, body = Story(sheet).topic, body_of(replace(sheet, topic=None)).replace(origins=[])
    after = work_state.unchecked(body.edits)
    return brief.of_topic(
        words_in("en"), topic, body, [_personal(project)], after, [], limit_of(agent), facts
    ).text


# MERGED: A note's material, taken from the store and checked against the worktree.


def sheet(store: Store, branch: str | None = None, topic: Topic | None = None) -> Sheet:
    """A branch's note with the topic given, or else the one in hand."""
    project = store.project
    branch = topic.branch if topic else branch or project.worktree.branch()
    topic = store.assess([topic])[0] if topic else store.shown_topic(branch)
    id = topic.id if topic else ""
    others, unmentioned = work.recent(
        store.db.connection(), project.worktree, branch, store.counts_unattended(), id, []
    )
    found = Sheet(
        items=with_fates(store, store.items.open_in(branch, id)),
        branch=branch,
        name=project.root.name if project.worktree.is_trunk(branch) else branch,
        commit=topic.commit if topic else "",
        level=store.worktrees.get(project.worktree.root).level or project.settings.note.level,
        budget=project.settings.note.budget,
        topic=topic,
        others=others,
        unmentioned=unmentioned,
        began=began(store, topic),
        branch_pr=work.branch_pr(store.db.connection(), project.worktree, topic) if topic else None,
        writer=project.writer,
    )
    return _checked(project, found) if branch == project.worktree.branch() else found


def with_fates(store: Store, items: list[Item]) -> list[Item]:
    """A client that a signal ends takes its commands along, and records nothing of that."""
    return [replace(item, fate=Fate.ENDED) if _went_with_client(store, item) else item for item in items]


def _went_with_client(store: Store, item: Item) -> bool:
    is_tied = isinstance(item, BackgroundItem) and item.fate is Fate.TIED
    session = store.sessions.get(item.source.session) if is_tied else None
    if session is None or session.agent not in agents.NAMES:
        return False
    return (
        presence.ask(agents.get(session.agent).probe(session.id, Path(session.transcript))) == presence.GONE
    )


def mentions(store: Store, topics: list[Topic]) -> tuple[Mention, ...]:
    return tuple(work.mention(store.db.connection(), topic) for topic in store.assess(topics))


def began(store: Store, topic: Topic | None) -> Item | None:
    """The request that a topic's feature branch began with, if that was in an earlier one."""
    if topic is None or store.project.worktree.is_trunk(topic.branch):
        return None
    first = store.topics.first_on(topic.branch)
    request = store.items.first_request(first.id) if first and first.id != topic.id else None
    if request and requests.beside_approval(request.text) is not None:
        title = store.items.titles([request.topic]).get(request.topic)
        return replace(request, text=title) if title else None
    return request


def _checked(project: Project, found: Sheet) -> Sheet:
    topic = found.topic or Topic("", found.branch, 0, 0)
    ended = topic.updated if topic.session else 0
    after = work_state.look(project.worktree, found.edits, topic.commit, found.commits, topic.started, ended)
    # A note shows only the first three, so only those are redacted.
    commits = (*map(project.cleaner, after.commits[:3]), *after.commits[3:])
    return replace(found, since=after.replace(commits=commits))
