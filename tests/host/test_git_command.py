import os
import sys

import pytest

from handover.host import git_command
from support.machine import wait_for


def test_input_and_output_may_both_be_larger_than_a_pipe(repo):
    names = "".join(f"HEAD:no-such-file-{number}\n" for number in range(20_000))
    answer = git_command.run(repo.root, "cat-file", "--batch-check", stdin=names)
    assert answer == names.replace("\n", " missing\n")


def test_git_may_leave_its_input_unread(repo):
    assert git_command.ask(repo.root, "branch", "--show-current", stdin="x" * 1_000_000) == "main\n"


def test_each_of_several_questions_gets_its_own_answer(repo):
    answers = git_command.ask_all(str(repo.root), ("rev-parse", "nowhere"), ("branch", "--show-current"))
    assert answers == [None, "main\n"]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_a_git_that_hangs_is_ended(machine, monkeypatch):
    (machine.bin / "git").write_text(f"#!/bin/sh\necho $$ > {machine.folder}/pid\nexec sleep 60\n")
    (machine.bin / "git").chmod(0o755)
    monkeypatch.setattr(git_command, "_SECONDS", 2)
    assert "timed out after 2 seconds" in git_command.refusal(machine.folder)
    with pytest.raises(ProcessLookupError):
        os.kill(int((machine.folder / "pid").read_text()), 0)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_a_call_does_not_wait_for_a_child_that_keeps_the_messages_open(machine):
    (machine.bin / "git").write_text(
        "#!/bin/sh\nsleep 60 > /dev/null &\necho said >&2\necho output\nexit 3\n"
    )
    (machine.bin / "git").chmod(0o755)
    answer = git_command.call(machine.folder, (), b"", dict(os.environ), 30, lambda said: None)
    assert answer == (3, b"output\n", b"said\n")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_a_call_that_hangs_is_ended_with_what_it_started(machine):
    (machine.bin / "git").write_text("#!/bin/sh\nsleep 60 &\nwait\n")
    (machine.bin / "git").chmod(0o755)
    with pytest.raises(TimeoutError):
        git_command.call(machine.folder, (), b"", dict(os.environ), 1, lambda said: None)
    wait_for(machine.is_idle)
