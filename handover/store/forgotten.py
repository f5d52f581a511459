"""The marks of what was forgotten, and the record of an erasure that is not finished."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct, to_builtins

from handover.host import files, journal, places
from handover.host.json_decoder import decode_json
from handover.privacy import Forgotten, said_again
from handover.project import Project


class Pending(Struct, frozen=True):
    """With nothing in it, only the database's log is left to be emptied."""

    marks: tuple[Forgotten, ...] = ()
    # The items that go whole.
    ids: tuple[str, ...] = ()


def add(project: Project, marks: Sequence[Forgotten]) -> None:
    entries = (journal.entry(journal.FORGOTTEN, mark=to_builtins(mark)) for mark in marks)
    journal.append(project.place.state, *entries)


def bring_back(project: Project, typed: Iterable[tuple[str, float]]) -> None:
    """Take note of the forgotten words that are in what the user typed, each text with its time."""
    before = marks = project.forgotten()
    for text, at in typed if marks else ():
        marks = said_again(marks, text, at)
    if marks != before and project.writable:
        add(project, [mark for mark in marks if mark not in before])


def _file(project: Project) -> Path:
    return project.state / places.ERASING


def pending(project: Project) -> Pending | None:
    try:
        fields = decode_json(_file(project).read_bytes())
        return Pending(tuple(map(Forgotten.restored, fields["marks"])), tuple(fields["ids"]))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, AttributeError):
        return Pending(tuple(mark for mark in project.forgotten() if not mark.back))


def set_pending(project: Project, work: Pending | None) -> None:
    if work is None:
        _file(project).unlink(missing_ok=True)
    else:
        files.write_atomic(_file(project), json.dumps(to_builtins(work)), 0o600)
