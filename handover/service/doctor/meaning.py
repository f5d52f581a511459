"""The check of search by meaning."""

from collections.abc import Iterator

from handover.errors import HandoverError
from handover.meaning import model
from handover.project import Project
from handover.service import meaning
from handover.service.doctor.finding import Finding
from handover.store import database
from handover.store.handle import Store
from handover.text import plural


def examine(project: Project) -> Iterator[Finding]:
    if not project.settings.search.meaning:
        yield Finding(
            "meaning", "ok", "Search is by words only. `handover on --meaning` adds search by meaning."
        )
        return
    try:
        with Store.open(project, repair=False) as store:
            state = meaning.standing(store)
    except (HandoverError, OSError, *database.ERRORS):
        return  # The check of the database reports that.
    if state.fault:
        yield Finding("meaning", "warning", state.fault, "Or run `handover on --no-meaning`.")
    elif model.unsound_files(model.folder()):
        yield Finding("meaning", "warning", f"The model in {model.folder()} is damaged.", model.DOWNLOAD)
    elif state.waiting:
        yield Finding(
            "meaning", "ok", f"Search by meaning is on, with {plural(state.waiting, 'line')} still to read."
        )
    else:
        yield Finding("meaning", "ok", "Search by meaning is on.")
