"""The brief, with what is known about how far it can be trusted."""

import json
from dataclasses import replace

from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import ages
from handover.items import FROM_GIT, Item, Kind, Origin
from handover.note.brief import compose
from handover.note.sheet import Sheet
from handover.project import Project
from handover.store import personal
from handover.store.work import Choice
from handover.text import clip, code, one_line, plural

_CLIPBOARD_CAP = 10_000
_MORE = "To find earlier work: `handover search WORDS`, then `handover show ID`."


def brief(project: Project, sheet: Sheet, agent: Agent | None = None, facts: list[str] | None = None) -> str:
    return ages.filled(ageless(project, sheet, agent, facts), sheet.updated)


def at_start(project: Project, agent: Agent, text: str, line: str) -> str:
    """The answer of the hook for a session's start. `line` is for the user."""
    shown = {"systemMessage": f"handover: {line}"} if line and project.settings.flag("notices") else {}
    return json.dumps(agent.hooks.give_context("SessionStart", text) | shown, ensure_ascii=False)


def ageless(
    project: Project, sheet: Sheet, agent: Agent | None = None, facts: list[str] | None = None
) -> str:
    """The brief with a blank for its age, so that it is cut to size alike whenever it is given."""
    cap, size = (
        (agent.hooks.brief_cap, agent.hooks.brief_size) if agent and agent.hooks else (_CLIPBOARD_CAP, len)
    )
    own, problems = personal_rules(project)
    facts = [*(facts or facts_about(sheet)), *problems, *([_MORE] if sheet.topic or sheet.others else [])]
    items = {item.key: item for item in (*own, *sheet.items)}
    return compose(
        replace(sheet, items=list(items.values())) if own else sheet, facts, project.note_label, cap, size
    )


def personal_rules(project: Project) -> tuple[list[Item], list[str]]:
    """With a sentence for the agent if they cannot be read."""
    try:
        return personal.rules(project.cleaner), []
    except HandoverError:
        return [], ["The user's personal rules could not be read; `handover rules` says why."]


def facts_about(sheet: Sheet, source: str = "") -> list[str]:
    """How old the note is, as a blank to fill, and where it came from unless that is this machine's own record."""
    age = f", last updated {ages.BLANK}" if sheet.updated else ""
    topic = f", topic {sheet.topic_id}" if sheet.topic_id else ""
    facts = [f"Branch {code(sheet.branch)}{topic}{age}."]
    if source := source or _files_read(sheet):
        facts.append(f"Source: {source}.")
    if sheet.since and sheet.since.commits and not any(item.current for item in sheet.items):
        facts.append(f"Commits since: {len(sheet.since.commits)}, so it may be out of date.")
    return facts


def rivals(choice: Choice) -> list[str]:
    """What the agent must know of the work on this branch that it is not given."""
    facts = []
    if len(choice.cut) > 1:
        facts.append(
            f"{len(choice.cut)} pieces of work are cut on this branch, and the others are listed below. "
            "If the user's words do not settle which one is meant, ask."
        )
    if choice.at_work:
        ids = ", ".join(topic.id for topic in choice.at_work)
        facts.append(f"Other sessions are at work here now (topic {ids}): leave that work to them.")
    return facts


def in_one_line(sheet: Sheet, when: str) -> str:
    """For the user: what the agent was given."""
    rules = sum(item.kind is Kind.RULE for item in sheet.items)
    state = [sheet.topic.state] if sheet.topic else []
    age = [when] if sheet.updated else []
    about = f" ({', '.join(state + age)})" if state or age else ""
    return f'"{clip(one_line(sheet.title), 70)}"{about}, {plural(rules, "rule")}.'


def _files_read(sheet: Sheet) -> str:
    imported = [item for item in sheet.items if item.origin is Origin.IMPORTED]
    if not imported:
        return ""
    carried = any(item.context.startswith(FROM_GIT) for item in imported)
    file = (
        "a tracked note that came through git, which someone else may have written"
        if carried
        else "a note file found in the project"
    )
    return file if len(imported) == len(sheet.items) else f"the ledger on this machine, and {file}"
