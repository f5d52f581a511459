"""A kill before any one change, and then the same command again."""

import itertools
import os
import shutil
import signal
import sys

import pytest

import handover.cli.transfer  # noqa: F401  Each fork would import it again.
from handover.cli.main import main
from support.remotes import hand_over, state_of

pytestmark = [pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"), pytest.mark.stories]
_WRITING = {"push", "update-ref", "read-tree", "--detach", "checkout: moving from main to feat/tax"}


def is_a_change(event, arguments):
    """Of the worktree, the index, a ref, the journal, the keys or the remote. The scratch folder does not count."""
    if event == "os.posix_spawn":
        words, variables = set(arguments[1]), arguments[2]
        return "GIT_INDEX_FILE" not in variables and not words.isdisjoint(_WRITING)
    if event == "open":
        return str(arguments[0]).endswith("journal.jsonl") and "+" in str(arguments[1])
    if event in ("os.rename", "os.remove"):
        path = str(arguments[event == "os.rename"])
        return path.endswith((".py", ".txt", "keys.json", "handover-moving")) and os.path.isabs(path)
    return False


def is_killed(project, arguments, is_due):
    """Run a command, and kill it before the first change for whose number `is_due`. False if it ended first."""
    if not (child := os.fork()):
        changes, code = itertools.count(), 1

        def watch(event, details):
            if is_a_change(event, details) and is_due(next(changes)):
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            os.environ.clear()
            os.environ.update(project.machine.env)
            os.chdir(project.root)
            sys.argv[1:] = arguments
            sys.addaudithook(watch)
            main()
        except SystemExit as end:
            code = end.code
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


@pytest.mark.parametrize("has_changes", [False, True], ids=["in place", "into a new worktree"])
def test_a_killed_pull_is_finished_by_the_next(laptop, devbox, cut, has_changes):
    (laptop.root / "notes.txt").unlink()
    laptop.git("add", "cart.py")
    code, sent = laptop.json("push")["code"], state_of(laptop)
    if has_changes:
        devbox.write("mine.py")
    there = devbox.at("../shop-feat-tax") if has_changes else devbox
    home, before = devbox.machine.home, devbox.machine.folder / "before"
    shutil.copytree(home, before, symlinks=True)
    for number in itertools.count(0, 3 if has_changes else 1):
        if not is_killed(devbox, ["pull", code], number.__eq__):
            break
        devbox.run("pull", code)
        assert state_of(there) == sent, number
        assert devbox.sql("select branch, count(*) from turn") == [("feat/tax", 2)], number
        assert len(list(home.glob("shop*"))) == 1 + has_changes, number
        assert not list(devbox.root.glob(".git/handover-[tm]*")), number
        shutil.rmtree(home)
        shutil.copytree(before, home, symlinks=True)
    assert number > 8


def test_a_killed_push_leaves_the_sender_as_it_was_and_can_be_repeated(laptop, devbox, cut):
    before = state_of(laptop)
    for number in itertools.count():
        if not is_killed(laptop, ["push"], number.__eq__):
            break
        assert state_of(laptop) == before
    assert number > 2 and hand_over(laptop, devbox)["waiting"] == [] and state_of(devbox) == before


def killed_among_the_files(laptop, devbox):
    code = laptop.json("push")["code"]
    assert is_killed(devbox, ["pull", code], lambda _: (devbox.root / "cart.py").read_text() != "total = 0\n")
    return code


def test_half_a_pull_is_not_pushed(laptop, devbox, cut):
    killed_among_the_files(laptop, devbox)
    assert "was cut short" in devbox.run("push", exit=1).stderr


def test_an_edit_on_top_of_half_a_pull_is_kept(laptop, devbox, cut):
    code = killed_among_the_files(laptop, devbox)
    devbox.write("cart.py", "mine")
    there = devbox.at(devbox.json("pull", code)["root"])
    assert (devbox.root / "cart.py").read_text() == "mine" and state_of(there) == state_of(laptop)
