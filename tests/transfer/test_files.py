"""The files arrive exactly, and what cannot go is named."""

import os
import random
import shutil

import pytest

from support.remotes import add_origin, clone, files_of, hand_over, state_of

NAMES = (
    "a",
    "b.txt",
    "a/b",
    "a/c/d",
    "dir/a",
    "dir/é 日本",
    "-rf",
    'q"\\\n',
    ":(glob)*",
    "x.crlf",
    "dir",
    "\udcff",
)
CONTENTS = (b"", b"one\n", b"one\r\ntwo\r\n", b"no end", b"\0\xff\xfe binary", b"mixed\r\nends\n" * 50)


def clear(project, name):
    """Make room for a file, whatever stands at its path or its folders' paths."""
    path = project.root / name
    for folder in reversed(path.relative_to(project.root).parents[:-1]):
        if (project.root / folder).is_symlink() or (project.root / folder).is_file():
            (project.root / folder).unlink()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def change_at_random(project, chance, count):
    for _ in range(count):
        name, act = chance.choice(NAMES), chance.random()
        if act < 0.45:
            path = clear(project, name)
            path.write_bytes(chance.choice(CONTENTS) + chance.randbytes(chance.choice((0, 0, 9))))
            path.chmod(chance.choice((0o644, 0o644, 0o755)))
        elif act < 0.55:
            clear(project, name).symlink_to(chance.choice(("cart.py", "nowhere", "dir", "../outside")))
        elif act < 0.65:
            clear(project, name)
        else:
            words = chance.choice((["add", "-A"], ["add", "-A"], ["add", "-N"], ["rm", "-rf", "--cached"]))
            project.start(["git", "--literal-pathspecs", *words, "--", name]).communicate()


@pytest.mark.parametrize("seed", range(4))
def test_random_trees_go_there_and_back_exactly(laptop, devbox, seed):
    chance = random.Random(seed)
    change_at_random(laptop, chance, 12)
    laptop.commit("cart.py", "total = 1\n")
    change_at_random(laptop, chance, 25)
    sent, index = state_of(laptop), (laptop.root / ".git/index").read_bytes()
    assert not hand_over(laptop, devbox)["new_worktree"]
    assert state_of(devbox) == sent == state_of(laptop) and (laptop.root / ".git/index").read_bytes() == index

    if seed % 2:
        devbox.commit("cart.py", "total = 2\n")
    change_at_random(devbox, chance, 20)
    assert not hand_over(devbox, laptop)["new_worktree"]
    assert state_of(laptop) == state_of(devbox)
    laptop.run("pull", "--undo")
    assert state_of(laptop) == sent


def test_push_leaves_the_git_folder_as_it_was_and_runs_no_hook(laptop, devbox):
    laptop.write("cart.py", "stashed")
    laptop.git("stash", "-q", "--", "cart.py")
    laptop.write("new.py")
    for project in (laptop, devbox):
        for hook in ("pre-push", "reference-transaction", "post-index-change", "post-checkout"):
            project.write(f".git/hooks/{hook}", f"#!/bin/sh\ntouch {laptop.machine.folder}/ran\n")
            (project.root / ".git/hooks" / hook).chmod(0o755)
    devbox.write("mine.py")
    before = files_of(laptop.root / ".git")
    assert hand_over(laptop, devbox)["new_worktree"]
    assert files_of(laptop.root / ".git") == before and not (laptop.machine.folder / "ran").exists()


def test_a_dry_run_lists_what_would_go_and_sends_nothing(laptop, cut):
    laptop.git("add", "cart.py")
    laptop.write("debug.log")
    said = laptop.out("push", "--dry-run")
    assert "Staged      cart.py" in said and "Untracked   tax.py" in said and "debug.log" not in said
    assert "handover" not in laptop.git("ls-remote", "origin") and not (laptop.state / "keys.json").exists()


def test_an_ignored_file_stays_and_one_that_was_added_by_force_goes(laptop, devbox):
    laptop.write("secret.log")
    laptop.write("kept.log")
    laptop.git("add", "-f", "kept.log")
    hand_over(laptop, devbox)
    assert [path.name for path in devbox.root.glob("*.log")] == ["kept.log"]


def test_line_ends_stay_as_they_are_under_text_auto(laptop, devbox):
    laptop.commit(".gitattributes", "* text=auto\n")
    for name in ("cart.py", "staged.py", "new.py"):
        laptop.write(name, "a\r\nb\r\n")
    laptop.git("add", "staged.py")
    hand_over(laptop, devbox)
    assert state_of(devbox) == state_of(laptop)


def test_filtered_files_are_named_and_do_not_go(laptop, devbox):
    laptop.git("config", "filter.shout.clean", "tr a-z A-Z")
    laptop.write(".gitattributes", "*.bin filter=shout\n")
    laptop.commit("committed.bin")
    for name in ("staged.bin", "new.bin"):
        laptop.write(name, "quiet")
    laptop.git("add", "staged.bin")
    pushed = laptop.json("push")
    assert sorted(pushed["left_out"]) == ["committed.bin", "new.bin", "staged.bin"]
    devbox.run("pull", pushed["code"])
    assert [path.name for path in devbox.root.glob("*.bin")] == ["committed.bin"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_is_hidden_from_git_is_named_and_outlasts_the_way_back(laptop, devbox, flag):
    laptop.git("update-index", flag, "notes.txt")
    laptop.write("notes.txt", "my local password")
    pushed = laptop.json("push")
    devbox.run("pull", pushed["code"])
    assert list(pushed["left_out"]) == ["notes.txt"] and (devbox.root / "notes.txt").read_text() == "one\n"
    devbox.write("cart.py", "total = 2\n")
    assert not hand_over(devbox, laptop)["new_worktree"] and "notes.txt" not in laptop.git("status", "-s")
    devbox.write("notes.txt", "two\n")
    assert hand_over(devbox, laptop)["new_worktree"]
    assert (laptop.root / "notes.txt").read_text() == "my local password"


def test_edits_in_a_submodule_and_nested_repositories_are_named(laptop, devbox, machine):
    library = machine.project("library")
    laptop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    laptop.git("commit", "-qm", "Add the library")
    laptop.write("lib/edit.py")
    machine.project("shop/nested")
    machine.project("shop/unborn", commit=False)
    pushed = laptop.json("push")
    assert sorted(pushed["left_out"]) == ["lib", "nested/", "unborn/"]
    devbox.run("pull", pushed["code"])
    assert os.listdir(devbox.root / "lib") == [] and devbox.git("status", "-s") == "M .gitignore"


def test_a_conflicted_file_goes_as_it_stands_and_its_stages_are_named(laptop, devbox):
    laptop.git("switch", "-qc", "other")
    laptop.commit("cart.py", "theirs\n")
    laptop.git("switch", "-q", "main")
    laptop.commit("cart.py", "ours\n")
    laptop.call(["git", "merge", "other"], exit=1)
    said = laptop.out("push")
    assert "cart.py: the stages" in said and "in the middle of a merge" in said
    devbox.run("pull", "-", stdin=said)
    assert files_of(devbox.root) == files_of(laptop.root) and "UU cart.py" in laptop.git("status", "-s")


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_takes_work_and_sends_it_back(laptop, machine, flag):
    laptop.git("-C", machine.folder / "remote.git", "config", "uploadpack.allowFilter", "true")
    laptop.commit("cart.py", "total = 1\n")
    laptop.git("push", "-q", "origin", "main")
    small = clone(laptop, "small", flag).on()
    laptop.commit("notes.txt", "one\ntwo\n")
    laptop.write("cart.py", "total = 2\n")
    hand_over(laptop, small)
    assert state_of(small) == state_of(laptop)
    small.commit("tax.py")
    hand_over(small, laptop)
    assert state_of(small) == state_of(laptop)


def test_a_sparse_checkout_sends_no_deletions_and_stays_sparse(laptop, devbox):
    laptop.commit("far/away.py")
    laptop.git("sparse-checkout", "set", "near")
    laptop.write("near/by.py")
    hand_over(laptop, devbox)
    assert (devbox.root / "far/away.py").exists() and devbox.git("status", "-s") == "?? near/"
    devbox.commit("far/away.py", "changed")
    hand_over(devbox, laptop)
    assert not (laptop.root / "far").exists() and laptop.git("status", "-s") == ""


def test_work_before_the_first_commit_goes(machine):
    first = machine.project(commit=False).on()
    add_origin(first)
    second = clone(first, "second").on()
    first.write("staged.py")
    first.git("add", "staged.py")
    hand_over(first, second)
    assert state_of(second) == state_of(first)


def test_a_detached_head_goes(laptop, devbox):
    laptop.git("switch", "-q", "--detach")
    laptop.commit("tax.py")
    hand_over(laptop, devbox)
    assert state_of(devbox) == state_of(laptop)


def test_too_much_is_refused_with_the_largest_file_named(laptop):
    with open(laptop.root / "dump.sql", "wb") as file:
        file.truncate(51_000_000)
    said = laptop.run("push", exit=1).stderr
    assert "limit is 50 MB" in said and "dump.sql (51 MB)" in said
    assert "handover" not in laptop.git("ls-remote", "origin")


def test_the_mark_of_a_file_that_is_gone_is_named_and_gives_way(laptop, devbox):
    laptop.write("gone.py")
    laptop.git("add", "-N", "gone.py")
    for name in ("gone.py", "notes.txt"):
        (laptop.root / name).unlink()
    listed = laptop.json("push", "--dry-run")
    assert list(listed["left_out"]) == ["gone.py"] and listed["unstaged"] == [".gitignore", "notes.txt"]
    hand_over(laptop, devbox)
    devbox.write("gone.py", "")
    devbox.git("add", "gone.py")
    assert not hand_over(devbox, laptop)["new_worktree"] and state_of(laptop) == state_of(devbox)


def test_a_file_that_was_taken_out_of_the_index_and_marked_again_keeps_its_mark(laptop, devbox):
    laptop.git("rm", "--cached", "cart.py")
    laptop.git("add", "-N", "cart.py")
    hand_over(laptop, devbox)
    assert state_of(devbox) == state_of(laptop)


def test_what_there_is_none_of_is_not_counted(laptop, devbox, cut):
    hand_over(laptop, devbox)
    said = laptop.out("push") + devbox.out("pull")
    assert "With it     1 rule\nBranch      feat/tax\n" in said and " 0 " not in said
