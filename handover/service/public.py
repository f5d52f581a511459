"""The public Python interface, as `docs/python.md` describes it."""

import math
import os
from pathlib import Path

from msgspec import Struct

from handover.errors import HandoverError
from handover.items import Item
from handover.project import Project
from handover.service import notes, queueing, rules, searching, sessions, status
from handover.service.queueing import Flushed
from handover.service.status import Status


class Handle(Struct, frozen=True):
    """One worktree of a project. It holds nothing open, so it can be kept and used from any thread."""

    root: Path

    def note(self) -> str:
        """The note as it stands now, in Markdown. Empty until there has been work."""
        return notes.show(Project.at(self.root)).text

    def brief(self) -> str:
        """What a new session would be given."""
        return notes.show(Project.at(self.root), brief=True).text

    def pin(self, text: str) -> Item:
        """Add a rule for every branch."""
        return rules.pin(Project.at(self.root), text).rule

    def search(self, words: str, limit: int = 30) -> list[Item]:
        """The items that match these words best, closed ones too."""
        return searching.search(Project.at(self.root), words, limit, by_meaning=False).items

    def status(self) -> Status:
        return status.status(Project.at(self.root))

    def flush(self, timeout: float = math.inf) -> Flushed:
        """Do all queued work in this thread. What is left after `timeout` seconds goes to the background."""
        return queueing.flush(Project.at(self.root), lambda _: None, timeout)


class Session(Struct, frozen=True):
    agent: str
    id: str
    branch: str
    title: str
    note: str
    items: tuple[Item, ...]


def open(folder: str | os.PathLike[str] = ".") -> Handle:
    """The project that holds `folder`, in which `handover on` has been run."""
    if not os.path.isdir(folder):
        raise HandoverError(f"{folder} is not a folder.")
    project = Project.at(Path(folder))
    project.require_known()
    return Handle(project.root)


def read_session(path: str | os.PathLike[str]) -> Session:
    """Read one transcript of any agent, with no set-up and no model."""
    made = sessions.make(Project.at(), sessions.Choice(transcript=Path(path)))
    return Session(
        made.agent, made.session, made.sheet.branch, made.sheet.title, made.text, tuple(made.sheet.items)
    )
