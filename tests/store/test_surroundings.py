"""Repositories, folders and state files that are not as they should be."""

import json
import os
import re
from types import SimpleNamespace

import psutil
import pytest
import zstandard

import handover
from handover import agents
from handover.hooks import late_brief
from handover.ingest import catch_up as ingest_catch_up
from handover.ingest.catch_up import read_session
from handover.project import Project

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}


@pytest.mark.parametrize("git", ["echo 'fatal: detected dubious ownership' >&2; exit 128", "exit 127"])
def test_a_tracked_note_is_left_alone_while_git_does_not_answer(shop, machine, git):
    shop.write("HANDOVER.md", "# Ours\n\n## Rules\n\n- Ask first\n")
    shop.git("add", "-f", "HANDOVER.md")
    shop.git("commit", "-qm", "Share")
    (machine.bin / "git").write_text(f"#!/bin/sh\n{git}\n")
    (machine.bin / "git").chmod(0o755)
    assert "Add the tax" in shop.show(shop.claude().turn("Add the tax"))
    assert shop.note == "# Ours\n\n## Rules\n\n- Ask first\n"
    assert re.search("dubious ownership|exited with 127", " ".join(shop.out("doctor", exit=1).split()))


def test_a_note_follows_its_branch_in_a_reftable_repository(machine):
    shop = machine.project(git=False)
    if shop.call(["git", "init", "-q", "--ref-format=reftable"], exit=None).returncode:
        pytest.skip("reftable needs git 2.45")
    shop.commit("a.py")
    shop.on().git("checkout", "-qb", "tax")
    shop.show(shop.claude().turn("Add the tax", todos=["Round it"]))
    shop.git("branch", "-m", "vat")
    assert "branch: vat" in shop.show() and "Round it" in shop.note


def test_a_submodule_is_part_of_the_project_for_reading_and_writing(shop, machine):
    machine.project("lib")
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib")
    inside = shop.at("lib")
    assert "Add the tax" in inside.show(shop.claude().turn("Add the tax")) and "Add the tax" in shop.note


def test_the_database_does_without_wal_on_a_network_folder(repo, monkeypatch):
    repo.on()
    for path in repo.state.glob("handover.db*"):
        path.unlink()
    mount = SimpleNamespace(mountpoint=str(repo.machine.home), fstype="nfs4", opts="rw")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    handover.open(repo.root).note()
    repo.queue(repo.claude().turn("Add the tax"))
    repo.run("flush")
    assert "Add the tax" in repo.note and repo.sql("pragma journal_mode") == [("delete",)]


@pytest.mark.parametrize("damage", ["state", "transcript", "journal"])
def test_one_bad_thing_leaves_the_rest_of_the_brief(shop, damage):
    bad, good = shop.claude().turn("Old work. Never use tabs."), shop.codex()
    shop.show(bad)
    shop.queue(bad.turn("More of it"))
    if damage == "state":
        shop.sql("update session set cursor = '{', progress = '[' where id = ?", bad.id)
    elif damage == "transcript":
        bad.path.unlink()
        bad.path.mkdir()
    else:
        shop.write(shop.state / "journal.jsonl", "{\n" + (shop.state / "journal.jsonl").read_text())
    shop.queue(good.turn("Add the tax"))
    brief = shop.brief()
    assert "Add the tax" in brief and "Never use tabs" in brief
    named = "journal.jsonl, line 1" if damage == "journal" else bad.id[:8]
    assert named in shop.run("doctor", exit=None).stdout


def test_behind_a_backlog_the_newest_work_comes_first_and_the_brief_says_so(shop, monkeypatch):
    session = shop.claude()
    for number in range(400):
        session.turn(f"Old step {number}", "x" * 3000)
    shop.queue(session.user("Add the tax").say("Rates are in.").run("make").limit())
    monkeypatch.setattr(late_brief, "CATCH_UP_SECONDS", 0)
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    brief = late_brief.at_start(Project.at(shop.root), agents.get("codex"), "new", "startup").text
    assert all(words in brief for words in ("This is behind", "> Add the tax", "Rates are in."))


def test_a_small_new_session_behind_a_large_backlog_is_read_first_and_given(shop, monkeypatch):
    large = shop.claude()
    for number in range(300):
        large.turn(f"Old step {number}", "x" * 3000)
    shop.queue(large)
    shop.queue(shop.codex().user("Add the tax").say("Rates are in.").limit())
    monkeypatch.setattr("handover.ingest.catch_up._LONG_BACKLOG", 1000)
    monkeypatch.setattr("handover.ingest.catch_up._SMALL", 10_000)
    read = read_session
    monkeypatch.setattr(
        ingest_catch_up,
        "read_session",
        lambda store, name, until: name != large.id and read(store, name, until),
    )
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    brief = late_brief.at_start(Project.at(shop.root), agents.get("claude"), "new", "startup").text
    assert "This is behind" in brief and "> Add the tax" in brief and "Old step" not in brief
    shop.run("flush")
    assert "> Add the tax" in shop.brief()


def test_all_of_a_large_compressed_rollout_is_read(shop):
    session = shop.codex().turn("Start. Never use tabs.")
    for number in range(300):
        session.turn(f"Step {number}", os.urandom(8000).hex())
    packed = session.turn("The last step").path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(session.path.read_bytes()))
    session.path.unlink()
    shop.run("on", "--codex", "--session", session.id)
    assert "The last step" in shop.show() and "Never use tabs" in shop.note


@pytest.mark.parametrize(
    "fault", [{"transcript_path": None}, {"transcript_path": "/gone.jsonl"}, {"session_id": None}, {"cwd": 7}]
)
def test_a_turn_is_recorded_from_a_wrong_or_incomplete_payload(shop, machine, fault):
    session = shop.claude().turn("Add the tax")
    payload = {**json.loads(shop.payload(session)), **fault}
    shop.call(machine.hook_command("claude"), json.dumps(payload), NO_WORKER)
    assert "Add the tax" in shop.show()
