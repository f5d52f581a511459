"""Handing the work over on purpose: `save` and `switch`."""

from collections.abc import Mapping
from pathlib import Path

from handover.agents.base import Agent
from handover.errors import HandoverError
from handover.facts.extract import UNFINISHED
from handover.facts.requests import CONTINUE
from handover.install import launcher
from handover.install.hookfile import HookFile
from handover.items import Kind
from handover.note import brief
from handover.pipeline import publish
from handover.project import Project
from handover.service import memory
from handover.store import ledger as stored
from handover.store.models import Worktree
from handover.summarize.summarizer import program_of

_CLIPBOARD_CAP = 10_000


def save(project: Project, marks: Mapping[Kind, str] = {}, level: int = 0) -> list[Path]:
    """Write the notes now, tracked ones too. `marks` gives the topic (as the goal), the issue and the PR."""
    if marks or level:
        project.require_writable()
    with stored.editing(project.place.branch()) as ledger:
        for kind, text in marks.items():
            ledger.replace_all(memory.by_hand(project, kind, text))
    if level:
        Worktree.update(level=level).where(Worktree.root == project.place.root).execute()
    return publish.publish(project, "save", share=True)


def problems(project: Project) -> list[str]:
    """Why this worktree's notes could not be read or written the last time."""
    worktree = Worktree.get_or_none(Worktree.root == project.place.root)
    return worktree.error.splitlines() if worktree else []


def brief_text(project: Project, agent: Agent | None = None) -> str:
    sheet = publish.sheet(project)
    cap, size = (agent.brief_cap, agent.brief_size) if agent else (_CLIPBOARD_CAP, len)
    return brief.compose(sheet, brief.facts_about(project, sheet), project.note_name, cap, size)


def command_for(project: Project, agent: Agent, prompt: str) -> list[str]:
    """The command line that starts an agent on the unfinished request."""
    program = program_of(agent.name, project.settings)
    if program is None:
        raise HandoverError(
            f"`{agent.name}` was not found. Install it, or set HANDOVER_{agent.name.upper()}_BIN."
        )
    items = stored.open_items(project.place.branch())
    unfinished = any(
        item.kind is Kind.REQUEST and item.current and item.status in UNFINISHED for item in items
    )
    words = [CONTINUE] * unfinished + [prompt] * bool(prompt)
    hooked = agent.name in project.agents and "SessionStart" in HookFile(agent.hook_file()).events(
        launcher.is_ours
    )
    if not hooked and (
        text := brief_text(project, agent)
    ):  # No hook will bring the brief, so the prompt does.
        words.insert(0, text)
    return [program, *(["--", "\n\n".join(words)] if words else [])]
