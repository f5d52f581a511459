"""The parts of a brief that a hook cannot make, stored ahead of time: the bodies, and the worktree's profile."""

import json
from functools import partial

from msgspec.structs import replace

import handover
from handover import agents, config
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.extract import cues, terms
from handover.host import work_state
from handover.ingest import brief, sheets
from handover.ingest.brief import Briefing
from handover.model.items import Item
from handover.model.topic import Topic
from handover.note.body import body_of
from handover.note.brief import Body, Limit, Line
from handover.note.sheet import Sheet, words_in
from handover.project import Project
from handover.project.personal_rules import rules
from handover.store import bodies, edited, profile, topic_ranking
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
    briefing = briefing_of(store)
    profile.put(store.flags, worktree, briefing.profile)
    briefing.around(worktree.branch())
    for id in topic_ranking.likely_wanted(briefing.database, worktree.branch(), _LATEST):
        briefing.body(id)


def personal_rules(project: Project) -> list[Item]:
    try:
        return rules(project.cleaner)
    except HandoverError:  # The brief says so.
        return []


def limit_of(agent: Agent | None) -> Limit:
    if agent and agent.hooks:
        return Limit(agent.hooks.brief_cap, agent.hooks.brief_size)
    return brief.CLIPBOARD


def in_full(store: Store, topic: Topic | None, agent: Agent | None = None, branch: str = "") -> str:
    """The brief of a topic whatever its state, for a command to print or pass on."""
    briefing = briefing_of(store)
    client = None
    if agent and agent.hooks:
        client = _client_profile(agent)
    briefing.remember(client)
    if topic is None:
        return briefing.in_short(None, limit_of(agent), [], [], branch).text
    return briefing.in_full(topic, limit_of(agent), [], has_more=False, known=[]).text


def from_sheet(project: Project, sheet: Sheet, agent: Agent, facts: list[str]) -> str:
    """The brief of items that are not in the ledger."""
    topic, body = sheet.topic_or_inferred, body_of(replace(sheet, topic=None)).replace(origins=[])
    after = work_state.unchecked(body.edits)
    return brief.of_topic(
        words_in("en"), topic, body, [_personal_body(project)], after, [], limit_of(agent), facts
    ).text


def _render(store: Store, key: str) -> Body:
    with store.transaction():
        if topic := store.topics.get(key):
            items = sheets.with_fates(store, store.items.own_open(topic.id))
            sheet = Sheet(items, topic.branch, "", topic=topic, began=sheets.branch_request(store, topic))
        else:
            branch = bodies.branch_in(key)
            sheet = Sheet([item for item in store.items.open_in(branch) if item.branch == branch], branch, "")
        body = body_of(sheet)
        bodies.put(store.db.connection(), key, body)
    return body


def _profile(store: Store) -> Profile:
    fingerprint = profile.fingerprint_of(store.project.worktree)
    # The settings are read after their fingerprint is taken, so no change is missed.
    project = Project(store.project.worktree)
    seen = store.note_files.seen_paths()
    others = (path for path in edited.note_paths(project.worktree, project.note_name) if path not in seen)
    return Profile(
        version=handover.__version__,
        fingerprint=fingerprint,
        branch=project.worktree.branch(),
        note_name=project.note_name,
        other_notes={path: edited.file_fingerprint(path) for path in others},
        notices=project.settings.notices,
        unattended=project.settings.sessions.unattended,
        personal=_personal_body(project),
        phrases=config.load("wording")["en"],
        titles={name: agents.title(name) for name in {*project.agents, *store.topics.agents()}},
        clients={
            agent.name: _client_profile(agent) for agent in map(agents.get, project.agents) if agent.hooks
        },
        go_on_words=cues.go_on_words(),
        words_around_go_on=" ".join(sorted(cues.words_around_go_on())),
        common_words=" ".join(sorted(terms.common_words())),
    )


def _client_profile(agent: Agent) -> ClientProfile:
    hooks, events = agent.hooks, ("SessionStart", "UserPromptSubmit")
    memory = config.load("memory")["clients"].get(agent.name, {})
    return ClientProfile(
        cap=hooks.brief_cap,
        weights=[hooks.brief_size(character) for character in "aéあ😀"],
        answers={event: json.dumps(hooks.give_context(event, profile.BLANK)) for event in events},
        briefed_at_start=agent.briefed_at_start,
        script_signs=[*agent.script_signs.split(), f"HANDOVER_UNATTENDED={agent.name}"],
        is_followed=agent.is_silent_at_limit,
        is_indexed=agent.is_indexed,
        reads=memory.get("reads", []),
        follows_imports=memory.get("imports", False),
        goes_on_with=agents.goes_on_with(agent.name),
        compaction_sign=agent.compaction_sign,
    )


def _personal_body(project: Project) -> Body:
    try:
        return body_of(Sheet(rules(project.cleaner), "", "")).replace(origins=[])
    except HandoverError:
        fault = Line(
            "state", ("The user's personal rules could not be read; `handover rules` says why.",), (), 0
        )
        return body_of(Sheet([], "", "")).replace(lines=[fault])
