"""`make`: a note straight from a transcript, with no set-up."""

from pathlib import Path

from msgspec import Struct

from handover.install import templates
from handover.note import render
from handover.note.sheet import Sheet
from handover.project import Project, sessions, whole_session


class SessionChoice(Struct, frozen=True):
    """Which session is meant: the one whose id starts so, the one in this file, or else the project's latest."""

    prefix: str | None = None
    transcript: Path | None = None

    def path(self, project: Project) -> Path:
        return sessions.choose(project, self.prefix, self.transcript)


class Made(Struct, frozen=True):
    agent: str
    session: str
    sheet: Sheet
    text: str
    # Lines that could not be read, and records of an unknown kind.
    broken: int
    unknown: int
    # What is wrong with the template, if the packaged one had to stand in.
    problem: str


def make(project: Project, choice: SessionChoice, level: int = 0, budget: int = 0) -> Made:
    reading = whole_session.read(choice.path(project), project.cleaner)
    usual = project.settings.note
    name = reading.branch
    folder = reading.cursor.learned("cwd").replace("\\", "/").rpartition("/")[2]
    if folder and project.worktree.is_trunk(reading.branch):
        name = folder
    sheet = Sheet(reading.items, reading.branch, name, level=usual.level, budget=usual.budget)
    sheet = sheet.sized(level, budget)
    layout, problem = templates.load(project)
    text = render.render(sheet, layout, keep_written=not budget).text
    return Made(
        reading.agent.name, reading.id, sheet, text, reading.cursor.skipped, reading.cursor.unknown, problem
    )
