"""The public Python interface, as `docs/python.md` describes it."""

import math
import os
from pathlib import Path

from msgspec import Struct

from handover.commands.flush import Flushed, flush
from handover.commands.make import SessionChoice, make
from handover.commands.pin import pin
from handover.commands.search import search
from handover.commands.show import show
from handover.commands.status import Status, status
from handover.errors import HandoverError
from handover.model.items import Item
from handover.project import Project


class Handle(Struct, frozen=True):
    """One worktree of a project. It holds nothing open, so it can be kept and used from any thread."""

    root: Path

    def note(self) -> str:
        """The note as it stands now, in Markdown. Empty until there has been work."""
        return show(Project.at(self.root)).text

    def brief(self) -> str:
        """What a new session would be given."""
        return show(Project.at(self.root), brief=True).text

    def pin(self, text: str) -> Item:
        """Add a rule for every branch."""
        return pin(Project.at(self.root), text).rule

    def search(self, words: str, limit: int = 30) -> list[Item]:
        """The items that match these words best, closed ones too."""
        return search(Project.at(self.root), words, limit, by_meaning=False).items

    def status(self) -> Status:
        return status(Project.at(self.root))

    def flush(self, timeout: float = math.inf) -> Flushed:
        """Do all queued work in this thread. What is left after `timeout` seconds goes to the background."""
        return flush(Project.at(self.root), lambda _: None, timeout)


class TranscriptSession(Struct, frozen=True):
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


def read_session(path: str | os.PathLike[str]) -> TranscriptSession:
    """Read one transcript of any agent, with no set-up and no model."""
    made = make(Project.at(), SessionChoice(transcript=Path(path)))
    return TranscriptSession(
        made.agent, made.session, made.sheet.branch, made.sheet.title, made.text, tuple(made.sheet.items)
    )
