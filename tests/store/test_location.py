"""Where a project's state lies, and how it stays with its repository."""

import errno
import itertools
import json
import os
import shutil
import sqlite3
import stat
import sys
from pathlib import Path

import pytest

from handover.host import journal
from handover.host.folders import NO_HOME, owner_of
from handover.project import Project as Opened
from handover.project import location
from support.machine import Machine, Project
from support.scenes import scene

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
CONTAINER = {"REMOTE_CONTAINERS": "true"}
TYPED = "Add the quince tax"


def in_git_folder(project):
    return b"".join(path.read_bytes() for path in (project.root / ".git").rglob("*") if path.is_file())


@scene
def used(shop):
    shop.show(shop.claude().turn(TYPED))
    return shop


@pytest.fixture
def other_home(machine):
    other = Machine(machine.folder / "other", warm=machine.warm)
    yield other
    other.close()


@pytest.fixture
def old(left_by):
    """The project "shop" as the last release left it."""
    return left_by("format-3")["shop"]


def test_the_git_folder_holds_nothing_that_was_typed(used):
    ours = sorted(
        path.relative_to(used.root / ".git").as_posix() for path in used.root.glob(".git/handover*/*")
    )
    assert ours == ["handover/enabled", "handover/handover.db", "handover/owner.json"]
    assert b"quince" not in in_git_folder(used) and b"quince" in used.stored_bytes()


def test_the_state_is_in_a_private_folder_of_the_home(used):
    assert used.state.is_relative_to(used.machine.state)
    assert stat.S_IMODE(used.state.stat().st_mode) == 0o700


def test_an_older_release_finds_it_off_and_too_new(used):
    marker = used.root / ".git/handover"
    assert (marker / "enabled").read_text() == ""
    assert sqlite3.connect(marker / "handover.db").execute("pragma user_version").fetchone()[0] > 3


def test_a_project_keeps_few_kinds_of_file(used):
    used.hook(used.claude().turn("Never use tabs."))
    used.brief()
    used.wait_until_idle()
    kinds = {
        path.name
        for path in used.state.iterdir()
        if path.suffix != ".lock" and "handover.db" not in path.name
    }
    assert kinds <= {"journal.jsonl", "owner.json", "config.toml", "handover.log", "notes"}


def test_a_moved_repository_keeps_its_project_and_the_board_finds_it(used, machine):
    moved = used.at(used.root.rename(machine.home / "moved"))
    moved.queue(moved.claude().turn("Add the discount"))
    board = machine.project("elsewhere", git=False).out("board", "--all", env=NO_WORKER)
    assert "moved" in board and TYPED in board and "Add the discount" in board


def test_a_copy_is_a_new_and_empty_project(used, machine):
    copy = used.at(
        shutil.copytree(used.root, machine.home / "copy", ignore=shutil.ignore_patterns("HANDOVER.md"))
    )
    assert copy.brief() == ""
    assert "quince" not in copy.on().show(copy.claude().turn("Add the discount"))
    assert copy.state != used.state and "discount" not in used.show()


def test_a_copy_that_was_seen_does_not_inherit_when_the_first_is_deleted(used, machine):
    copy = used.at(shutil.copytree(used.root, machine.home / "copy"))
    copy.brief()
    shutil.rmtree(used.root)
    assert copy.brief() == ""


def test_a_copy_in_someone_elses_home_briefs_nobody(used, other_home):
    other_home.project("own").on()
    theirs = Project(other_home, shutil.copytree(used.root, other_home.home / "given"))
    assert theirs.brief() == "" and b"quince" not in in_git_folder(theirs)


@pytest.mark.parametrize("id", ["../../outside", "/" + "a" * 31, "A" * 32, "", "\0" * 32])
def test_an_id_of_another_form_names_no_folder(repo, id):
    repo.write(".git/handover-id", id)
    repo.on()
    assert repo.state.parent == repo.machine.state / "projects"
    assert len(repo.state.name) == 32 and repo.state.name != id


@scene
def clone(machine):
    origin = machine.project("origin")
    origin.git("clone", "-q", origin.root, machine.home / "clone")
    project = Project(machine, machine.home / "clone").on()
    project.show(project.claude().turn(TYPED))
    return project


def clone_again(project, source="origin"):
    shutil.rmtree(project.root)
    project.at("..").at(project.machine.home).git("clone", "-q", project.machine.home / source, project.root)


def test_a_new_clone_finds_its_history_pins_and_what_was_forgotten(clone):
    clone.run("pin", "Amounts are whole cents")
    clone.run("forget", "quince")
    clone_again(clone)
    session = clone.claude().turn("continue", "The quince tax is in.")
    brief = clone.brief()
    assert "Amounts are whole cents" in brief and "tax" in brief
    assert "quince" not in clone.show(session)


def test_a_new_clone_stays_off(clone):
    clone.run("on", "--everywhere", "--claude")
    clone.run("off")
    clone_again(clone)
    clone.queue(clone.claude().turn("Add the discount"))
    assert b"discount" not in clone.stored_bytes() and clone.job_states() == ["pending"]


@pytest.mark.parametrize("difference", ["remote", "history", "host"])
def test_another_repository_at_the_same_path_is_another_project(clone, machine, difference):
    source = "origin"
    if difference == "remote":
        shutil.copytree(machine.home / "origin", machine.home / (source := "fork"))
    elif difference == "history":
        Project(machine, machine.home / "origin").git(
            "commit", "--amend", "--allow-empty", "-qm", "Another start"
        )
    else:
        owner = clone.state / "owner.json"
        owner.write_text(json.dumps({**json.loads(owner.read_text()), "host": "another"}))
    clone_again(clone, source)
    assert clone.brief() == "" and "quince" not in clone.on().show()


def test_a_remote_that_was_added_after_on_counts(used, machine):
    used.git("clone", "-q", "--bare", ".", machine.home / "server")
    used.git("remote", "add", "origin", machine.home / "server")
    used.show(used.claude().turn("continue"))
    clone_again(used, "server")
    assert TYPED in used.brief()


def test_off_holds_for_the_path_whichever_repository_lies_there(clone, machine):
    clone.run("on", "--everywhere", "--claude")
    clone.run("off")
    machine.project("unrelated").git("commit", "--amend", "--allow-empty", "-qm", "Another start")
    clone_again(clone, "unrelated")
    clone.queue(clone.claude().turn("Add the discount"))
    assert not (clone.root / ".git/handover-id").exists()


@pytest.mark.parametrize("sign", [CONTAINER, {"CODESPACES": "true"}, {"HANDOVER_STATE_IN_REPOSITORY": "1"}])
def test_a_dev_container_keeps_its_state_in_the_repository_without_wal(repo, machine, sign):
    repo.run("on", "--claude", "--no-model", env=sign)
    repo.show(repo.claude().turn(TYPED))
    assert repo.state == repo.root / ".git/handover" and repo.sql("pragma journal_mode") == [("delete",)]
    shutil.rmtree(machine.home / ".local")
    repo.note_file.unlink()
    repo.run("setup", env=sign)
    assert TYPED in repo.brief()


def test_on_moves_the_state_into_the_repository(used):
    home = used.state
    assert "Moved" in used.out("on", "--claude", env=CONTAINER)
    assert not home.exists() and TYPED in used.brief() and used.sql("pragma journal_mode") == [("delete",)]


def test_on_moves_the_state_out_of_the_repository_again(used):
    used.run("on", "--claude", env=CONTAINER)
    assert "Moved" in used.out("on", "--claude")
    assert b"quince" not in in_git_folder(used)
    assert TYPED in used.brief() and used.sql("pragma journal_mode") == [("wal",)]


@pytest.mark.parametrize("sign", [{}, CONTAINER])
def test_two_homes_in_one_checkout_keep_their_own_projects(repo, other_home, sign):
    repo.write(".dockerignore", ".git/handover\nHANDOVER.md\n")
    theirs = Project(other_home, repo.root)
    theirs.run("on", "--claude", "--no-model", "--no-file", env=sign)
    theirs.show(theirs.claude().turn("Add the discount"))
    repo.run("on", "--claude", "--no-model", "--no-file")
    assert "discount" not in repo.show(repo.claude().turn(TYPED))
    assert "quince" not in theirs.show() and "discount" in theirs.show()
    assert b"quince" not in in_git_folder(repo)


def test_an_older_releases_state_moves_with_the_first_hook_and_leaves_no_copy(old):
    assert b"Never push to main" in in_git_folder(old)
    assert "Never push to main" in old.brief()
    assert b"sales tax" not in in_git_folder(old) and b"sales tax" in old.stored_bytes()
    left = {"sessions", "accounts", "fired", "heard", "notices", "enabled", "pauses.json", "forgotten.json"}
    assert left.isdisjoint(path.name for path in old.state.iterdir())


def used_by_another_home(old):
    entry = next(old.state.glob("sessions/*.json"))
    pointers = {"transcript": "/home/vscode/.claude/projects/x/1.jsonl", "root": "/workspaces/shop"}
    entry.with_name("1.json").write_text(
        json.dumps({**json.loads(entry.read_text()), "session": "1", **pointers})
    )


@pytest.mark.parametrize("doubt", ["another home", "container"])
def test_it_stays_where_the_move_is_not_surely_safe_until_on_is_run(old, doubt):
    if doubt == "another home":
        used_by_another_home(old)
    env = NO_WORKER | (CONTAINER if doubt == "container" else {})
    assert "Never push to main" in old.out("show", env=env)
    assert old.state == old.root / ".git/handover" and (old.state / "enabled").read_text() == ""
    assert "handover on" in old.out("doctor", exit=None, env=NO_WORKER)
    old.run("on", "--claude", env=NO_WORKER)
    assert b"sales tax" not in in_git_folder(old) and "Never push to main" in old.brief()


def killed_at(step, work):
    """Do the work in a child that dies before its nth change to a file. Returns whether it got that far."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9)
        return code == 9
    steps = itertools.count()

    def die(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull
        if (writes or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")) and next(steps) == step:
            os._exit(9)

    try:
        sys.addaudithook(die)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.stories
@pytest.mark.parametrize("move", ["by itself", "to another disk"])
def test_the_move_survives_a_kill_at_any_point(old, machine, monkeypatch, move):
    monkeypatch.setenv("HOME", str(old.machine.home))
    for path in [
        *old.state.glob("fired/*"),
        *old.state.glob("heard/*"),
        *sorted(old.state.glob("accounts/*"))[1:],
    ]:
        path.unlink()
    if move == "to another disk":
        used_by_another_home(old)
        Opened.at(old.root)
        monkeypatch.setattr(os, "rename", within_a_folder(os.rename))
    folders = [old.root / ".git", old.machine.home / ".local"]
    saved = [shutil.copytree(folder, machine.folder / "saved" / folder.name) for folder in folders]
    expected = journal.sessions(str(old.state)), (old.state / "handover.db").read_bytes()

    def work():
        project = Opened.at(old.root)
        return Opened(location.provide(project.worktree, False)) if move == "to another disk" else project

    for step in itertools.count():
        was_killed = killed_at(step, work)
        project = work()
        assert (journal.sessions(str(project.state)), project.database.read_bytes()) == expected, step
        assert project.agents and project.worktree.is_settled and not project.state_is_in_repository
        assert list(project.state.parent.glob("[!.]*")) == [project.state]
        assert b"sales tax" not in in_git_folder(old)
        assert owner_of(str(old.root / ".git/handover")) == {"home": NO_HOME}
        if not was_killed:
            assert step > 10
            break
        for folder, copy in zip(folders, saved, strict=True):
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)


def within_a_folder(rename):
    def refusing(source, target):
        if Path(source).parent != Path(target).parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    return refusing


def test_purge_of_one_project_deletes_its_data_and_leaves_the_others(used, machine):
    other = machine.project("other").on()
    other.show(other.claude().turn("Add the discount"))
    used.run("on", "--everywhere", "--claude")
    other.run("view", "--all", "--no-open")
    used.run("uninstall", "--purge", "--project")
    used.queue(used.claude().turn("Add the quince jam"))
    kept = [
        path
        for folder in (machine.home / ".local", used.root)
        for path in folder.rglob("*")
        if path.is_file()
    ]
    assert [path for path in kept if b"quince" in path.read_bytes()] == []
    assert not list(used.root.glob(".git/handover*")) and "Add the discount" in other.brief()


def test_purge_reaches_a_project_whose_repository_is_gone(used, machine):
    state = used.state
    shutil.rmtree(used.root)
    used.at(machine.home).run("uninstall", "--purge", "--project", used.root)
    assert not state.exists()


def test_purge_of_one_project_says_what_it_needs(repo):
    assert "keeps nothing" in repo.run("uninstall", "--purge", "--project", exit=1).stderr
    assert "--purge" in repo.run("uninstall", "--project", exit=2).stderr
