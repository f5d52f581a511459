"""An item's details go into the shared columns and come back whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from msgspec import structs

from handover.model import item_row
from handover.model.item_row import ItemRow
from handover.model.items import (
    ITEM_TYPES,
    CommandItem,
    DoneItem,
    FailureItem,
    Kind,
    Origin,
    Outcome,
    Provenance,
    ReferenceItem,
    make_item,
)

RELEASED = sorted(Path(__file__).parents[1].glob("released/format-*/*.sql"))
WORDS = st.text("ab é", max_size=3)
PLAIN = {str: WORDS, float: st.floats(0, 2e9), int: st.integers(0, 300)}
SOURCES = st.builds(Provenance, WORDS, WORDS, PLAIN[int], PLAIN[float])
EXIT_CODES = st.none() | st.integers(-64, 255).filter(bool)
# All of these share the column that says where a line of a note came from.
NOT_IN_A_NOTE = ("question", "path", "evidence", "commit", "url")


@st.composite
def items(draw, item_type):
    """Any item that extraction, the model, an edit or an import can make."""
    kinds_of_value = {**PLAIN, Provenance: SOURCES, int | None: EXIT_CODES}
    values = {
        field.name: draw(
            kinds_of_value[field.type] if field.type in kinds_of_value else st.from_type(field.type)
        )
        for field in structs.fields(item_type)
    }
    if values["markdown"] or values["origin"] is Origin.IMPORTED:
        values |= {name: "" for name in NOT_IN_A_NOTE if name in values}
    else:
        values["came_from"] = ""
    if item_type is FailureItem:
        values["outcome"] = draw(st.sampled_from([Outcome.FAILED, None]))
    if "exit_code" in values and values["outcome"] is not Outcome.FAILED:
        values["exit_code"] = None
    if item_type is DoneItem and values["commit"]:
        values["ticked"] = False
    if item_type is ReferenceItem:
        values["after"] = ""
    return item_type(**values)


def test_every_kind_has_a_class():
    assert list(ITEM_TYPES) == list(Kind)


@pytest.mark.parametrize("kind", Kind)
@seed(1)
@given(data=st.data())
def test_an_item_comes_back_whole_from_its_row_and_from_json(kind, data):
    item = data.draw(items(ITEM_TYPES[kind]))
    assert item_row.from_row(item_row.to_row(item)) == item
    assert item_row.from_stored(json.loads(json.dumps(item_row.to_stored(item)))) == item


def released_rows(path):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(path.read_text("utf-8"))
        database.row_factory = sqlite3.Row
        return [ItemRow(**columns) for columns in database.execute("select * from item")]


def test_every_row_that_a_release_stored_is_written_back_as_it_was():
    rows = [row for path in RELEASED for row in released_rows(path)]
    assert len(rows) > 100
    assert [item_row.to_row(item_row.from_row(row)) for row in rows] == rows


@pytest.mark.parametrize(
    ("outcome", "exit_code", "status"),
    [
        (Outcome.PASSED, None, "0"),
        (Outcome.UNKNOWN, None, ""),
        (Outcome.RUNNING, None, "running"),
        (Outcome.FAILED, None, "failed"),
        (Outcome.FAILED, -9, "-9"),
    ],
)
def test_a_command_has_the_status_that_json_shows(outcome, exit_code, status):
    command = make_item(
        CommandItem, "make", "main", Origin.EXTRACTED, Provenance(), outcome=outcome, exit_code=exit_code
    )
    assert item_row.to_row(command).status == status


def test_the_journal_and_snapshots_have_the_keys_that_releases_wrote():
    stored = item_row.to_stored(
        make_item(DoneItem, "Add it", "main", Origin.HAND, Provenance("codex", "s", 2, 3.0))
    )
    keys = "id kind text branch origin source state reason status context outcome current runs resets section markdown"
    assert list(stored) == [*keys.split(), "topic", "whole", "after"]
    assert stored["source"] == {"agent": "codex", "session": "s", "turn": 2, "at": 3.0}


def test_a_status_that_is_damaged_does_not_keep_its_item_from_opening():
    row = ItemRow(
        id="1", kind="request", text="Add the tax", branch="main", origin="user", status="answ\x00red"
    )
    assert item_row.from_row(row).text == "Add the tax"
