"""claude-handoff-baton: its latest note."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from handover.install import rivals
from handover.pipeline import absorb, publish
from handover.project import Project
from handover.service.migrate.step import Step
from handover.store.handle import Store


def latest_note(project: Project) -> Iterator[Step]:
    if path := rivals.baton_note(project):
        yield Step(f"Take in baton's latest note, {path}", partial(_take, project, path))


def _take(project: Project, path: Path) -> None:
    if (project := Project.at(project.root)).known:
        with Store.open(project) as store, publish.lock(project):
            absorb.absorb(store, path, project.place.branch())
