"""A damaged database costs no choice, and as little else as can be."""

import contextlib
import shutil
import sqlite3

import pytest

from support.machine import section
from support.scenes import scene

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
WORDS = "apple birch cedar daisy elder fern grape hazel iris juniper kelp lotus".split()  # noqa: SIM905


def zero_a_page(project, name, which=0):
    """One leaf of a table or index, found by following its tree from the root."""
    path = project.state / "handover.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("pragma wal_checkpoint(truncate)")
        size = database.execute("pragma page_size").fetchone()[0]
        page = database.execute("select rootpage from sqlite_master where name = ?", (name,)).fetchone()[0]
    data = bytearray(path.read_bytes())
    while data[start := (page - 1) * size] in (2, 5):
        cell = start + int.from_bytes(data[start + 12 + 2 * which : start + 14 + 2 * which])
        page = int.from_bytes(data[cell : cell + 4])
    data[start : start + size] = bytes(size)
    path.write_bytes(data)


def destroy(project):
    for path in project.state.glob("handover.db-*"):
        path.unlink()
    (project.state / "handover.db").write_bytes(b"junk" * 2000)


def titles(project):
    (row,) = project.json("board", "--limit", 100, env=NO_WORKER)["branches"]
    return {topic["title"]: topic for topic in row["topics"]}


def count_topics(project):
    return project.sql("select count(distinct topic) from turn join topic on topic.id = turn.topic")[0][0]


@scene
def busy(shop):
    for word in WORDS:
        shop.queue(
            shop.claude().turn(f"Plant the {word} " + f"{word}s " * 200, f"The {word} is in.", [f"{word}.py"])
        )
    shop.run("search", "apple", env=NO_WORKER)
    return shop


@pytest.mark.parametrize("derived", ["passage_data", "passage_content", "turn_topic"])
def test_a_damaged_index_is_rebuilt_alone_though_the_transcripts_are_gone(busy, machine, derived):
    items = busy.sql("select * from item order by id, topic")
    shutil.rmtree(machine.home / ".claude/projects")
    zero_a_page(busy, derived)
    assert "Every topic was kept" in " ".join(busy.out("doctor", "--fix", exit=None, env=NO_WORKER).split())
    assert busy.sql("select * from item order by id, topic") == items and count_topics(busy) == len(WORDS)
    assert "Plant the hazel" in busy.out("search", "hazel", env=NO_WORKER)
    assert not list(busy.state.glob("handover.db.*"))


def test_what_can_be_read_of_a_damaged_table_is_saved_and_the_loss_is_said(busy, machine):
    shutil.rmtree(machine.home / ".claude/projects")
    zero_a_page(busy, "turn", 1)
    said = " ".join(busy.out("doctor", "--fix", exit=None, env=NO_WORKER).split())
    lost = len(WORDS) - count_topics(busy)
    assert (
        0 < lost < 4 and "Not all could be read of its turns" in said and f"turns of {lost} session" in said
    )
    assert list(busy.state.glob("handover.db.corrupt-*"))


def test_topics_whose_own_rows_are_lost_come_back_from_their_turns(busy, machine):
    shutil.rmtree(machine.home / ".claude/projects")
    zero_a_page(busy, "topic")
    busy.run("doctor", "--fix", exit=None, env=NO_WORKER)
    assert count_topics(busy) == len(WORDS) and "Plant the hazel" in busy.out(
        "search", "hazel", env=NO_WORKER
    )


def test_transcripts_give_back_what_a_damaged_table_lost_and_nothing_is_doubled(busy):
    kept = "select id, topic from item where state = 'open' order by 1, 2"
    before = busy.sql(kept)
    zero_a_page(busy, "item", 1)
    busy.run("doctor", "--fix", exit=None, env=NO_WORKER)
    assert busy.sql(kept) == before and busy.sql("select count(*) from turn") == [(len(WORDS),)]


def test_what_the_model_wrote_outlasts_the_loss_of_another_table(repo, machine):
    machine.script_model(
        {"answer": {"add": [{"kind": "decision", "text": "Round once, so that sums agree", "turn": "LAST"}]}}
    )
    repo.on("--model").queue(repo.claude().turn("Add the tax", files=["tax.py"]))
    repo.run("flush")
    repo.note_file.unlink()
    zero_a_page(repo, "turn")
    repo.run("doctor", "--fix", exit=None, env=NO_WORKER)
    assert "Round once" in section(repo.show(), "Decisions")


@scene
def chosen(shop):
    """A project in which the user has made one choice of each kind."""
    shop.show(shop.claude().turn("Add the tax. Never use tabs. Never push to main.", files=["tax.py"]))
    (tabs,) = (rule for rule in shop.json("rules")["rules"] if "tabs" in rule["text"])
    shop.run("rules", "drop", tabs["id"])
    shop.run("done")
    shop.show(
        shop.claude().turn("Paint the door", files=["door.py"], todos=["Sand it", "Prime it", "Varnish it"])
    )
    shop.run("pin", "Amounts are whole cents")
    shop.run("block", "The paint has not come")
    note = shop.note.replace("- [ ] Sand it", "- [x] Sand it").replace("- [ ] Prime it\n", "")
    shop.write("HANDOVER.md", note + "\n## Contacts\n\nOps is on call on Fridays.\n")
    shop.show()
    return shop


@pytest.mark.parametrize("loss", [destroy, lambda project: (project.state / "handover.db").unlink()])
def test_a_lost_database_costs_no_choice_even_without_the_note(chosen, loss):
    before = chosen.note
    chosen.note_file.unlink()
    loss(chosen)
    note = chosen.show()
    for heading in ("Rules", "To-dos", "Contacts"):
        assert section(note, heading) == section(before, heading) != ""
    assert (
        "tabs" not in section(note, "Rules") and "Prime it" not in note and "The paint has not come" in note
    )
    assert [topic["state"] for title, topic in titles(chosen).items() if "tax" in title] == ["done"]
    assert "was rebuilt" in chosen.out("doctor", exit=1, env=NO_WORKER)


def test_a_choice_that_was_undone_stays_undone(chosen):
    chosen.run("block", "--clear")
    (version,) = (
        v for v in chosen.json("history", "--limit", 100)["versions"] if v["cause"] == "before done"
    )
    chosen.run("history", "--restore", version["number"])
    destroy(chosen)
    assert "The paint has not come" not in chosen.show()
    assert [topic["state"] for title, topic in titles(chosen).items() if "tax" in title] == ["open"]


def test_a_rule_that_was_said_again_after_its_drop_holds(chosen):
    chosen.show(chosen.claude().turn("Fix the hinge. Never use tabs.", files=["hinge.py"]))
    destroy(chosen)
    assert "Never use tabs" in section(chosen.show(), "Rules")


def test_a_journal_that_a_crash_cut_short_loses_only_that_entry(chosen):
    with open(chosen.state / "journal.jsonl", "a") as journal:
        journal.write('{"kind": "switch", "marks": [')
    chosen.run("pin", "Tag every release")
    destroy(chosen)
    assert "Tag every release" in chosen.show() and "journal" not in chosen.out(
        "doctor", exit=None, env=NO_WORKER
    )
