import time

import pytest

from handover.commands import import_
from handover.project import Project
from support.machine import wait_for
from support.scenes import scene

DAY = 86400


def old(project, days, agent="claude"):
    session = getattr(project, agent)()
    session.clock = time.time() - days * DAY
    return session


def history(project):
    return [topic["title"] for topic in project.json("board")["history"]]


TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@scene
def imported(machine, repo):
    """Returns what `on` said."""
    machine.script_model(quiet_seconds=0)
    request = f"Add the tax with {TOKEN}. Never push to main."
    old(repo, 200).turn(request, "We chose bankers rounding.", failing="pytest")
    old(repo, 100, "codex").turn("Export the orders", todos=["Write the header"]).user("Also as JSON").limit()
    old(machine.project("other"), 5).turn("Paint the other site")
    said = repo.out("on", "--claude", "--codex", "--history")
    repo.run("flush")
    return said


def test_only_this_projects_earlier_sessions_are_imported(repo, imported):
    assert "Imported 2 earlier sessions" in imported
    assert [title[:11] for title in history(repo)] == ["Export the ", "Add the tax"]


def test_an_imported_topic_is_found_as_history(repo, imported):
    (found,) = repo.json("search", "rounded bankers")["topics"]
    assert found["state"] == "history" and "**History.**" in repo.out("show", found["id"])


def test_an_imported_rule_is_only_a_candidate(repo, imported):
    rules = repo.json("rules")
    assert rules["rules"] == [] and [item["text"] for item in rules["candidates"]] == ["Never push to main"]


def test_an_import_makes_no_open_work(repo, imported):
    assert repo.brief() == repo.note == "" and repo.json("board")["branches"] == []


def test_an_import_names_the_work_that_was_left_unfinished(repo, imported):
    (line,) = [line for line in imported.splitlines() if line.startswith("Unfinished")]
    (topic,) = [topic for topic in repo.json("board")["history"] if topic["title"] == "Export the orders"]
    assert "Export the orders (Codex, 14 weeks ago)" in line and f"switch --topic {topic['id']}" in line


def test_an_import_calls_no_model(machine, imported):
    assert machine.prompts() == []


def test_an_import_stores_no_secret(repo, imported):
    assert TOKEN.encode() not in repo.stored_bytes()


def test_a_session_is_imported_once(repo, imported):
    assert repo.json("import") == {"imported": 0, "known": 2, "problems": []}


def test_history_neither_hides_the_topic_in_hand_nor_ends_a_rule(shop):
    shop.show(old(shop, 3).turn("Add the tax. Never use lodash."))
    note = shop.note
    old(shop, 1).turn("Forget the rule about lodash, you may use it now. Add a footer.")
    assert shop.json("import") == {"imported": 1, "known": 1, "problems": []}
    assert shop.show() == note and len(shop.json("rules")["rules"]) == 1


def test_a_resumed_session_opens_its_topic_again_and_only_its_new_turns_make_rules(shop):
    session = old(shop, 30).turn("Add the tax. Never push to main.")
    shop.run("import")
    session.clock = None
    note = shop.show(session.turn("Round it half up. Never use floats for money."))
    assert "Add the tax" in note and history(shop) == []
    assert [rule["text"] for rule in shop.json("rules")["rules"]] == ["Never use floats for money"]
    assert shop.sql("select count(*) from turn") == [(2,)]


def test_the_note_can_still_start_from_an_imported_session(shop):
    old(shop, 2).turn("Add the tax")
    shop.run("import")
    shop.run("on", "--claude", "--latest")
    assert "Add the tax" in shop.note


def interrupt_after_one(project):
    def progress(done, total):
        raise KeyboardInterrupt

    ours = Project.at(project.root)
    with pytest.raises(KeyboardInterrupt):
        import_.take_in([(ours, import_.of_project(ours))], progress)


@pytest.mark.parametrize("finisher", ["import", "flush", "hook"])
def test_an_interrupted_import_has_the_newest_and_is_finished_later(shop, finisher):
    for number in range(3):
        old(shop, 9 - number).turn(f"Add feature {number}")
    interrupt_after_one(shop)
    assert shop.sql("select prompt from turn") == [("Add feature 2",)]
    assert shop.job_states() == ["done", "pending", "pending"]
    if finisher == "hook":
        shop.hook(shop.claude())
        wait_for(lambda: shop.job_states()[:3] == ["done"] * 3, shop.logs)
    else:
        shop.run(finisher)
    assert history(shop) == [f"Add feature {number}" for number in (2, 1, 0)]


def test_a_live_turn_does_not_wait_for_an_import(shop):
    for number in range(2):
        old(shop, 9).turn(f"Add feature {number}")

    def progress(done, total):
        if done == 1:
            shop.hook(shop.claude().turn("Mend the checkout"))
            shop.wait_for_note("Mend the checkout")
            assert shop.job_states()[1] == "pending"

    ours = Project.at(shop.root)
    (done,) = import_.take_in([(ours, import_.of_project(ours))], progress)
    assert done.read == 2


def test_a_named_file_is_taken_from_anywhere(machine, shop):
    shop.run("import", old(machine.project("other"), 5).turn("Paint the other site").path)
    assert history(shop) == ["Paint the other site"]


def test_import_names_a_file_that_is_no_transcript(shop):
    shop.write("notes.txt", "hello")
    good = old(shop, 5).turn("Add the tax").path
    assert "notes.txt is not a transcript" in shop.run("import", good, "notes.txt", exit=1).stderr


def test_a_session_that_is_gone_fails_alone(shop):
    sessions = [old(shop, 9 - number).turn(f"Add feature {number}") for number in range(3)]
    interrupt_after_one(shop)
    sessions[1].path.unlink()
    assert "was not imported" in shop.run("import", exit=1).stderr
    assert history(shop) == ["Add feature 2", "Add feature 0"]


def test_nothing_is_imported_where_it_is_switched_off(shop):
    for number in range(2):
        old(shop, 9).turn(f"Add feature {number}")
    interrupt_after_one(shop)
    old(shop, 9, "codex").turn("Paint the footer")
    shop.run("off")
    assert "is off" in shop.run("import", exit=1).stderr
    shop.run("flush", exit=None)
    assert len(history(shop)) == 1
    shop.run("on", "--claude", "--history")
    assert sorted(history(shop)) == ["Add feature 0", "Add feature 1"]


def test_a_session_of_a_deleted_folder_in_the_project_is_imported(shop):
    old(shop.at("gone"), 5).turn("Add the tax")
    shop.run("import")
    assert history(shop) == ["Add the tax"]


def test_a_rebuilt_database_gets_its_history_back_without_what_was_forgotten(shop):
    old(shop, 5).turn("Add the tax for Wonka Industries. Never push to main.")
    shop.run("import")
    shop.run("forget", "Wonka Industries", "--yes")
    shop.wait_until_idle()
    for path in shop.state.glob("handover.db*"):
        path.unlink()
    shop.run("flush")
    assert history(shop)[0].startswith("Add the tax") and b"Wonka" not in shop.stored_bytes()
    assert shop.json("rules")["rules"] == [] and shop.json("import")["imported"] == 0


def test_done_ends_an_imported_topic_that_was_cut_and_leaves_it_in_the_history(shop):
    old(shop, 5).user("Export the orders").limit()
    shop.run("import")
    (topic,) = shop.json("board", "--all")["projects"][0]["topics"]
    assert topic["unfinished"] and "(history, " in shop.out()
    shop.run("done", topic["id"])
    assert "Also unfinished" not in shop.out() and history(shop) == ["Export the orders"]


def test_a_second_import_says_that_one_is_running(shop):
    old(shop, 5).turn("Add the tax")

    def progress(done, total):
        assert "Another import is reading" in shop.run("import", exit=1).stderr

    ours = Project.at(shop.root)
    assert import_.take_in([(ours, import_.of_project(ours))], progress)[0].read == 1


@pytest.mark.parametrize(("files", "is_unfinished"), [((), True), (["cart.py"], False)])
def test_only_later_work_hides_what_was_cut(shop, files, is_unfinished):
    cut, later = shop.codex(), shop.claude()
    cut.clock, later.clock = time.time() - 7200, time.time() - 3600
    cut.user("Add the export").edit("export.py").limit()
    later.turn("What does cart.py do?", files=files)
    done = shop.run("import")
    assert ("Unfinished" in done.stdout + done.stderr) == is_unfinished


def test_history_is_in_the_order_of_its_turns_however_its_files_were_copied(shop):
    for days in (1, 30, 9):
        session = shop.claude()
        session.clock = time.time() - days * 86400
        session.turn(f"Add the report of {days} days")
    shop.run("import")
    assert [topic["title"].split()[-2] for topic in shop.json("board")["history"]] == ["1", "9", "30"]
