"""Where the note is kept, and that no edit is lost on the way."""

import json
import os
import sys
import threading
from pathlib import Path

import pytest

import handover
from handover.errors import HandoverError
from handover.host import shared_file
from handover.text import digest
from support.machine import Machine, Project, section

NOTE, RULE = "HANDOVER.md", "\n## Rules\n\n- Ask before deploying.\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
USERS_RULES = "The user's rules, word for word"


def note_of(project):
    return Path(project.json("status")["note"])


def add(path, text=RULE):
    path.write_text(path.read_text() + text)


def tree_of(project):
    return sorted(path.name for path in project.root.iterdir() if path.name != ".git")


def worktree(project, name="side"):
    project.git("worktree", "add", "-q", f"../{name}")
    return project.at(project.root.parent / name)


@pytest.fixture(params=["--no-file", "--everywhere"])
def outside(stage, machine, repo, request):
    """Returns a session of a project whose note is not in its tree, and that note."""

    def play():
        repo.write("Dockerfile")
        session = repo.claude().turn("Add the tax")
        repo.on("--no-model", request.param).show(session.turn("Add the cart"))
        note = note_of(repo)
        repo.wait_until_idle()  # A worker would merge an edit before its transcript says whose it is.
        return session, note

    return stage.provide(machine, request.param, play)


def test_a_note_outside_the_tree_is_the_one_that_is_shown(repo, outside):
    _, note = outside
    assert note.is_relative_to(repo.state) and "Add the cart" in note.read_text()
    assert note.read_text() == repo.show() == handover.open(repo.root).note()


def test_a_note_outside_the_tree_leaves_no_trace_in_the_repository(repo, machine, outside):
    exclude, untouched = ".git/info/exclude", machine.project("untouched")
    assert tree_of(repo) == ["Dockerfile"]
    assert (repo.root / exclude).read_bytes() == (untouched.root / exclude).read_bytes()


def test_a_note_outside_the_tree_takes_a_hand_edit(repo, outside):
    _, note = outside
    repo.brief()
    add(note)
    assert "Ask before deploying" in section(repo.brief(), USERS_RULES)


def test_an_agent_can_write_its_reasons_into_a_note_outside_the_tree(repo, outside):
    session, note = outside
    told = repo.queue(session, "UserPromptSubmit", prompt="/handoff")
    assert str(note) in json.loads(told)["hookSpecificOutput"]["additionalContext"]
    add(note, "\n## Decisions\n\n- Round half up\n")
    shown = repo.show(session.turn("Write that down", files=[os.path.relpath(note, repo.root)]))
    assert repo.json("why", "Round half up")["origin"] == "model" and "notes/main" not in shown


def test_on_file_brings_the_note_into_the_tree_with_its_edits(repo, outside):
    _, note = outside
    add(note)
    repo.run("on", "--claude", "--file")
    assert "Ask before deploying" in repo.note_file.read_text() and not note.exists()
    assert repo.note_file.stat().st_mode & 0o777 == 0o600


def test_a_note_that_everywhere_once_put_into_a_tree_leaves_it_with_its_edits(repo):
    session = repo.claude()
    repo.on("--no-model", "--everywhere").show(session.turn("Add the tax"))
    repo.run("config", "set", "--local", "note.file", "HANDOVER.auto.md")
    note = note_of(repo)
    repo.write("HANDOVER.auto.md", note.read_text() + RULE)
    note.unlink()
    note.parent.rmdir()
    assert "Ask before deploying" in repo.show() and tree_of(repo) == []
    assert str(note) in repo.queue(session)


@pytest.mark.parametrize("is_there", [True, False])
def test_a_tracked_file_that_differs_only_in_case_is_not_touched(repo, is_there):
    repo.commit("handover.md", "The team's page\n")
    if not is_there:
        (repo.root / "handover.md").unlink()
    before = repo.git("status", "--porcelain")
    assert "handover.md differs from HANDOVER.md only in case" in repo.out("on", "--claude", "--no-model")
    assert "Add the tax" in repo.show(repo.claude().turn("Add the tax"))
    assert NOTE not in tree_of(repo) and repo.git("status", "--porcelain") == before


def test_jujutsu_without_git_finds_no_note_to_add(machine):
    folder = machine.project(git=False)
    (folder.root / ".jj").mkdir()
    assert "Jujutsu would add" in folder.out("on", "--claude", "--no-model")
    assert "Add the tax" in folder.show(folder.claude().turn("Add the tax")) and tree_of(folder) == [".jj"]


def test_the_users_own_file_is_set_aside_in_the_open_and_nowhere_else(repo):
    repo.write(NOTE, own := f"# Mine\n\n- Deploy with {TOKEN}\n")
    aside = repo.root / "HANDOVER.md.before-handover"
    assert str(aside) in repo.out("on", "--claude", "--no-model")
    assert "Deploy with" in repo.show(repo.claude().turn("Add the tax"))
    assert aside.read_text() == own and TOKEN.encode() not in repo.stored_bytes()
    assert aside.name in repo.git("status", "--porcelain")


def test_a_file_that_the_user_had_ignored_stays_ignored_under_its_new_name(repo):
    repo.commit(".gitignore", f"{NOTE}\n")
    repo.write(NOTE, TOKEN)
    assert repo.on().git("status", "--porcelain") == "M .gitignore"
    repo.run("uninstall", "--purge")
    assert repo.git("status", "--porcelain") == "" and repo.note == TOKEN


def test_the_users_own_file_in_another_worktree_is_left_alone(shop):
    side = worktree(shop)
    side.write(NOTE, "Mine\n")
    assert "Mine" not in side.show(side.claude().turn("Add the tax")) and side.note == "Mine\n"


def test_a_copy_that_the_last_release_hid_is_given_back(shop):
    (shop.state / "originals").mkdir()
    (shop.state / "originals" / digest(".", NOTE)).write_text(TOKEN)
    (shop.state / "originals" / digest("worktrees/gone", NOTE)).touch()
    shop.show(session := shop.claude().turn("Add the tax"))
    assert "HANDOVER.md.before-handover" in shop.queue(session)
    assert tree_of(shop) == [".gitignore", NOTE, "HANDOVER.md.before-handover"]
    assert (shop.root / "HANDOVER.md.before-handover").read_text() == TOKEN
    assert TOKEN.encode() not in shop.stored_bytes()


@pytest.mark.parametrize("flag", ["--file", "--no-file"])
def test_a_rule_in_another_worktrees_note_outlives_that_worktree(repo, flag):
    side = worktree(repo.on("--no-model", flag))
    side.show(side.claude().turn("Add the tax"))
    repo.brief()
    add(note := note_of(side))
    assert "Ask before deploying" in repo.brief()
    repo.git("worktree", "remove", side.root)
    assert "Ask before deploying" in repo.show() and not note.exists()


def test_stash_all_pops_after_a_turn_and_brings_its_edit(shop):
    session = shop.claude().turn("Add the tax")
    shop.show(session)
    add(shop.note_file)
    shop.git("stash", "-a")
    shop.show(session.turn("Round the tax", "Rounded."))
    shop.git("stash", "pop")
    assert shop.show() == shop.note and "Rounded." in shop.note and "Ask before deploying" in shop.note


def test_status_names_a_note_that_was_added_by_force_as_doctor_does(shop):
    shop.show(shop.claude().turn("Add the tax"))
    shop.git("add", "-f", NOTE)
    cause = "git tracks HANDOVER.md, so it is read but not rewritten."
    assert cause in shop.out("status") and cause in shop.out("doctor", exit=None)
    assert "Add the cart" in shop.show(shop.claude().turn("Add the cart")) and "cart" not in shop.note
    shop.git("rm", "--cached", NOTE)
    assert shop.show() == shop.note


def test_another_homes_note_is_neither_taken_in_nor_overwritten(shop, machine):
    shop.show(shop.claude().turn("Add the tax"))
    add(shop.note_file)
    before = shop.note
    other = Project(Machine(machine.folder / "other"), shop.root)
    try:
        assert "another home" in other.out("on", "--claude", "--no-model")
        shown = other.show(other.claude().turn("Add the cart"))
        assert "Add the cart" in shown and "tax" not in shown and "deploying" not in shown
        other.run("uninstall", "--purge")
    finally:
        other.machine.close()
    assert shop.note == before and "Ask before deploying" in shop.show() and "cart" not in shop.note


@pytest.mark.parametrize("written", [0, 200])
def test_a_note_that_an_editor_is_writing_is_neither_read_nor_replaced(shop, written):
    session = shop.claude().turn("Add the tax. Never use tabs.")
    text = shop.show(session) + "\n## Contacts\n\nOps is on call.\n"
    with open(shop.note_file, "w") as editor:
        editor.write(text[:written])
        editor.flush()
        assert "Never use tabs" in shop.show(session.turn("Round the tax", "Rounded."))
        editor.write(text[written:])
    assert all(words in shop.show() for words in ("Ops is on call.", "Never use tabs", "Rounded."))


@pytest.mark.skipif(sys.platform != "linux", reason="exchanges two files in one step")
@pytest.mark.parametrize("has_leases", [True, False])
@pytest.mark.parametrize("finishes", [True, False])
def test_an_editor_that_opens_the_file_as_it_is_replaced_loses_nothing(
    machine, monkeypatch, has_leases, finishes
):
    (path := machine.home / NOTE).write_text("old")
    swapped, editors, is_swapped = shared_file._swapped, [], threading.Event()

    def as_an_editor_opens_it(new, old):
        editors.append(editors[0] if editors else os.fdopen(os.open(path, os.O_WRONLY | os.O_TRUNC), "w"))
        done = swapped(new, old)
        is_swapped.set()
        return done

    def save():
        is_swapped.wait()
        with editors[0] as editor:
            editor.write("edit")

    monkeypatch.setattr(shared_file, "_swapped", as_an_editor_opens_it)
    if not has_leases:
        monkeypatch.setattr(shared_file, "_refuses_lease", lambda _: None)
    if finishes:
        threading.Thread(target=save).start()
        assert shared_file.replace(path, "new", machine.home / "aside", b"old", None) == b"edit"
    else:
        with pytest.raises(HandoverError, match="Another program is writing"):
            shared_file.replace(path, "new", machine.home / "aside", b"old", None)
        save()
        assert path.read_text() == "edit"


@pytest.mark.parametrize(("plain", "saved"), [("## ", "##\u00a0"), (" ", "\u00a0"), ("- ", "-\u202f")])
def test_no_break_spaces_read_like_plain_ones(shop, plain, saved):
    clean = shop.show(
        shop.claude().turn("Add the tax. Never use tabs.", files=["a.py"], todos=["Write docs", "Ship it"])
    )
    shop.write(NOTE, clean.replace("[ ] Write", "[x] Write").replace(plain, saved))
    note = shop.show()
    assert section(note, "Rules") == section(clean, "Rules") and "- [x] Write docs" in note
    assert note.count("#") == clean.count("#")
