"""Making what a hook cannot make: the bodies of briefs, and the profile of a worktree."""

import json
from functools import partial

from msgspec.structs import replace

import handover
from handover import agents, config
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.facts import cues, subjects
from handover.host import since
from handover.items import Item
from handover.note import lines
from handover.note.body import body_of
from handover.note.brief import Body, Limit
from handover.note.fit import Line
from handover.note.sheet import Sheet
from handover.note.story import Story
from handover.pipeline import briefing, sheets
from handover.pipeline.briefing import Briefing
from handover.project import Project
from handover.store import bodies, personal, profile, unread, work
from handover.store.handle import Store
from handover.store.profile import Dialect, Profile
from handover.topic import Topic

# How many of a branch's latest topics have a body in store.
_LATEST = 3


def briefing_of(store: Store) -> Briefing:
    return Briefing(store.db.connection(), store.project.place, _profile(store), partial(_render, store))


def prepare(store: Store) -> None:
    """Store all that the next session's start in this worktree may need."""
    place = store.project.place
    if not store.project.writable or store.rebuilding:
        return
    made = briefing_of(store)
    profile.put(store.flags, place, made.profile)
    made.around(place.branch())
    for id in work.likely_wanted(made.database, place.branch(), _LATEST):
        made.body(id)


def _render(store: Store, key: str) -> Body:
    with store.transaction():
        topic, branch = store.topics.get(key), bodies.branch_in(key)
        if topic:
            sheet = Sheet(
                sheets.with_fates(store, store.items.own_open(topic.id)),
                topic.branch,
                "",
                topic=topic,
                began=sheets.began(store, topic),
            )
        else:
            sheet = Sheet([item for item in store.items.open_in(branch) if item.branch == branch], branch, "")
        body = body_of(sheet)
        bodies.put(store.db.connection(), key, body)
    return body


def _profile(store: Store) -> Profile:
    grounds = profile.grounds_of(store.project.place)
    project = Project(store.project.place)  # Its settings are read after the grounds, so no change is missed.
    seen = store.worktrees.files_seen()
    others = (path for path in unread.note_paths(project.place, project.note_name) if path not in seen)
    return Profile(
        version=handover.__version__,
        grounds=grounds,
        branch=project.place.branch(),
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
        common_words=" ".join(sorted(subjects.common_words())),
    )


def _dialect(agent: Agent) -> Dialect:
    hooks, events = agent.hooks, ("SessionStart", "UserPromptSubmit")
    memory = config.load("memory")["clients"].get(agent.name, {})
    return Dialect(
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
        return personal.rules(project.cleaner)
    except HandoverError:  # The brief says so.
        return []


def _personal(project: Project) -> Body:
    try:
        return body_of(Sheet(personal.rules(project.cleaner), "", "")).replace(origins=[])
    except HandoverError:
        fault = Line(
            "state", ("The user's personal rules could not be read; `handover rules` says why.",), (), 0
        )
        return body_of(Sheet([], "", "")).replace(lines=[fault])


def limit_of(agent: Agent | None) -> Limit:
    return (
        Limit(agent.hooks.brief_cap, agent.hooks.brief_size) if agent and agent.hooks else briefing.CLIPBOARD
    )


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
    after = since.unchecked(body.edits)
    return briefing.of_topic(
        lines.words_in("en"), topic, body, [_personal(project)], after, [], limit_of(agent), facts
    ).text
