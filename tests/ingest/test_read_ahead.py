"""Reading in child processes gives what reading in one process does."""

import shutil
import time

import psutil
import pytest

from handover import slices
from handover.commands import import_
from handover.host import child_process
from handover.ingest import import_ as one_by_one
from handover.ingest import read_ahead
from handover.privacy import Cleaner
from handover.project import Project, whole_session
from support import SAMPLES
from support.machine import command_of

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
TABLES = {
    "item": "*",
    "turn": "*",
    "memory": "*",
    "session": "*",
    "topic": "id, branch, started, updated, agent, session, ending, closed",
    "passage": "text",
    "job": "session, state",
}


@pytest.fixture(autouse=True)
def with_children(monkeypatch):
    """However small the transcripts, and however few the cores."""
    monkeypatch.setattr(child_process, "cores", lambda: 2)
    monkeypatch.setattr(read_ahead, "_WORTH_A_CHILD", 1)
    monkeypatch.setattr(whole_session, "_WORTH_A_CHILD", 1)


@pytest.fixture
def read_here(monkeypatch):
    """The sessions that the importing process read itself."""
    names, read = [], one_by_one.read
    monkeypatch.setattr(
        one_by_one, "read", lambda store, name, *more: names.append(name) or read(store, name, *more)
    )
    return names


def write_sessions(shop, count):
    written = []
    for number in range(count):
        session = shop.codex() if number % 2 else shop.claude()
        session.clock = time.time() - (number + 1) * 86400
        session.turn(
            f"Add feature {number} for Wonka Industries with {TOKEN}", files=["a.py"], failing="pytest"
        )
        written.append(session.turn(f"Never push to main in part {number}.", todos=["Write the docs"]))
    return written


def take_in(shop, progress=lambda done, total: None):
    ours = Project.at(shop.root)
    return import_.take_in([(ours, import_.of_project(ours))], progress)[0]


def children():
    return [child for child in psutil.Process().children() if "child_process" in command_of(child)]


def stored(shop):
    return {
        table: shop.sql(f"select {columns} from {table} order by rowid") for table, columns in TABLES.items()
    }


def test_children_store_what_one_process_would(shop, read_here, monkeypatch):
    first, *_ = write_sessions(shop, 4)
    first.user("Remember that we deploy on Fridays").tool(
        "Edit",
        {"file_path": f"{shop.root}/CLAUDE.md"},
        toolUseResult={"structuredPatch": [{"lines": ["+We deploy on Fridays."]}]},
    )
    shutil.copytree(shop.state, before := shop.machine.folder / "before")
    assert take_in(shop).read == 4 and read_here == []
    by_children = stored(shop)
    assert all(by_children.values()) and TOKEN.encode() not in shop.stored_bytes()
    shutil.rmtree(state := shop.state)
    shutil.copytree(before, state)
    monkeypatch.setattr(child_process, "cores", lambda: 1)
    assert take_in(shop).read == len(read_here) == 4
    assert stored(shop) == by_children


def test_the_turns_that_a_fork_repeats_are_stored_once(shop, read_here):
    (parent,) = write_sessions(shop, 1)
    fork = shop.claude()
    fork.path.write_text(parent.path.read_text().replace(parent.id, fork.id))
    fork.turn("Paint the footer")
    assert take_in(shop).read == 2 and len(read_here) == 1
    assert shop.sql("select count(*) from turn") == [(3,)]


def test_words_that_are_forgotten_meanwhile_are_not_stored(shop):
    write_sessions(shop, 4)

    def progress(done, total):
        if done == 1:
            shop.run("forget", "Wonka Industries", "--yes")

    assert take_in(shop, progress).read == 4
    assert b"Wonka" not in shop.stored_bytes()


def test_the_sessions_of_children_that_are_killed_are_read_all_the_same(shop, read_here, monkeypatch):
    write_sessions(shop, 4)
    read = import_._read

    def kill_first(*arguments):
        for child in children():
            child.kill()
        return read(*arguments)

    monkeypatch.setattr(import_, "_read", kill_first)
    assert take_in(shop).read == 4 and read_here
    assert shop.sql("select count(*) from turn") == [(8,)]


def test_an_interrupt_keeps_what_was_stored_and_leaves_no_child(shop):
    write_sessions(shop, 30)

    def progress(done, total):
        assert children()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        take_in(shop, progress)
    assert children() == [] and shop.job_states() == ["done", *["pending"] * 29]


def test_a_session_that_a_child_cannot_read_is_reported(shop, monkeypatch):
    written = write_sessions(shop, 3)
    ours = Project.at(shop.root)
    found = import_.of_project(ours)
    written[1].path.write_text("Not a transcript.\n")
    (done,) = import_.take_in([(ours, found)], lambda done, total: None)
    assert done.read == 2 and "is not a transcript" in done.problems[0]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_whole_session_is_the_same_through_a_child(machine, monkeypatch, agent):
    sample = max(SAMPLES.glob(f"{agent}/*.jsonl"), key=lambda path: path.stat().st_size)
    with monkeypatch.context() as only_in_a_child:
        only_in_a_child.setattr(slices, "cleaned", None)
        through_a_child = whole_session.read(sample, Cleaner())
    monkeypatch.setattr(child_process, "cores", lambda: 1)
    assert through_a_child.items and through_a_child == whole_session.read(sample, Cleaner())
