"""The brief, with what git and the worktree say about how far it can be trusted."""

import os
import re
import time

from handover import agents
from handover.agents.capabilities import Agent
from handover.host import git
from handover.items import FROM_GIT, Item, Kind, Origin
from handover.note.brief import compose
from handover.note.render import Sheet
from handover.project import Project
from handover.text import ago, clip, code, plural

_CLIPBOARD_CAP = 10_000


def brief(project: Project, sheet: Sheet, agent: Agent | None = None, facts: list[str] | None = None) -> str:
    cap, size = (
        (agent.hooks.brief_cap, agent.hooks.brief_size) if agent and agent.hooks else (_CLIPBOARD_CAP, len)
    )
    return compose(sheet, facts or facts_about(project, sheet), project.note_name, cap, size)


def facts_about(project: Project, sheet: Sheet, source: str = "") -> list[str]:
    """Say how old the note is, where it came from, and what has happened in the repository since."""
    latest = sheet.latest
    if latest is None:
        return []
    imported = [item for item in sheet.items if item.origin is Origin.IMPORTED]
    carried = [item for item in imported if item.context.startswith(FROM_GIT)]
    if not source:
        own = ["the ledger on this machine"] if len(imported) < len(sheet.items) else []
        other = (
            ["a tracked note that came through git, which someone else may have written"] if carried else []
        )
        source = ", and ".join(
            own + other + (["a note file found in the project"] if imported != carried else [])
        )
    agent = f" after work in {agents.title(sheet.agent)}" if sheet.agent else ""
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(latest.source.at))
    facts = [
        f"Branch {code(sheet.branch)}, last updated {ago(latest.source.at)} ({when}){agent}.",
        f"Source: {source}.",
    ]
    theirs = latest.context.partition(" ")[2] if latest.origin is Origin.IMPORTED else ""
    commit = theirs or sheet.commit
    if commit and project.place.git and not git.head(project.place).startswith(commit):
        later = git.commits_since(project.root, commit)
        if later is None:
            facts.append("The commit that it was written at is not in this clone.")
        elif later:
            newest = "; ".join(clip(project.cleaner(line), 70) for line in later[:3])
            facts.append(
                f"{plural(len(later), 'commit')} since, so it may be out of date (newest: {newest})."
            )
    return facts + _file_facts(project, sheet.items, latest.source.at)


def _file_facts(project: Project, items: list[Item], updated: float) -> list[str]:
    gone, changed = [], []
    for item in items:
        if (
            item.kind is Kind.FILE
            and item.status != "deleted"
            and not re.match(r"[/~]|.:|(?:.*/)?\.\./", item.text)
        ):
            try:
                if (
                    os.lstat(project.root / item.text).st_mtime > updated + 2
                    and item.origin is not Origin.IMPORTED
                ):
                    changed.append(item.text)
            except OSError:
                gone.append(item.text)
    return _listed("Files it names that have changed since", changed) + _listed(
        "Files it names that are gone", gone
    )


def _listed(label: str, names: list[str]) -> list[str]:
    more = f" and {len(names) - 6} more" if len(names) > 6 else ""
    return [f"{label}: {', '.join(code(clip(name, 80)) for name in names[:6])}{more}."] if names else []
