"""One settings file on several machines, and the platforms' shells."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from handover import agents
from handover.agents.hook_command import HookCommand
from handover.host import git_command, system
from handover.install import launcher
from support.machine import Machine

POWERSHELL = shutil.which("pwsh")


@pytest.fixture
def second(machine):
    """Another home, whose settings file is the first one's."""
    other = Machine(machine.folder / "B's machine")
    for home in (machine.home, other.home):
        (home / ".claude").mkdir()
    machine.hook_file("claude").write_text("{}")
    other.hook_file("claude").symlink_to(machine.hook_file("claude"))
    yield other
    other.close()


def stop_hooks(machine):
    groups = json.loads(machine.hook_file("claude").read_text())["hooks"]["Stop"]
    return [handler["command"] for group in groups for handler in group["hooks"]]


def is_recorded(project):
    payload = project.payload(project.claude().turn("Add the tax"))
    for command in stop_hooks(project.machine):
        project.call(command, payload, {"HANDOVER_NO_WORKER": "1"})
    return project.job_states() == ["pending"]


def test_machines_with_different_homes_share_one_hook(repo, machine, second):
    repo.run("on", "--claude", "--no-model")
    before, theirs = machine.hook_file("claude").read_bytes(), second.project()
    theirs.run("on", "--claude", "--no-model")
    assert machine.hook_file("claude").read_bytes() == before and is_recorded(repo) and is_recorded(theirs)


def environment_in(folder):
    venv.create(folder, symlinks=True)
    own = next(path for path in sys.path if path.endswith("site-packages"))
    next(folder.glob("lib/*/site-packages")).joinpath("own.pth").write_text(
        f"import site; site.addsitedir({own!r})\n"
    )
    return folder / "bin"


def test_two_names_of_one_python_are_one_installation(repo, machine):
    programs = environment_in(machine.home / "env")
    machine.python = str(programs / "python3")
    repo.run("on", "--claude", "--no-model")
    before = stop_hooks(machine)
    machine.python = str(programs / "python")
    assert "another installation" not in repo.out("doctor", exit=None)
    assert "already on" in repo.out("on", "--claude") and stop_hooks(machine) == before


def test_machines_with_different_pythons_each_keep_their_own_hook(repo, machine, second):
    second.python, theirs = str(environment_in(second.home / "env") / "python"), second.project()
    for project in (repo, theirs, repo):
        project.run("on", "--claude", "--no-model")
    assert len(stop_hooks(machine)) == 2 and is_recorded(repo) and is_recorded(theirs)


def test_a_command_with_the_home_spelled_out_stays_as_it_is(repo, machine, second):
    repo.run("on", "--claude", "--no-model")
    path = machine.hook_file("claude")
    hooks = json.loads(path.read_text())["hooks"]
    spelled_out = HookCommand("claude", tuple(launcher.argv("claude"))).posix
    for groups in hooks.values():
        groups[0]["hooks"][0]["command"] = spelled_out
    path.write_text(json.dumps({"hooks": hooks}))
    assert "already on" in repo.out("on", "--claude")
    second.project().run("on", "--claude", "--no-model")
    assert stop_hooks(machine)[0] == spelled_out and len(stop_hooks(machine)) == 2
    repo.run("on", "--claude")
    assert len(stop_hooks(machine)) == 1 and is_recorded(repo)


def test_on_windows_codex_gets_a_line_for_powershell(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    command = HookCommand(
        "codex", ("C:\\Users\\A B's\\python.exe", "-c", "open(f,'rb')", "C:\\$x\u2019\\launcher.py")
    )
    assert agents.get("codex").installer.entry(command, "Stop", None)["command"] == (
        "& 'C:\\Users\\A B''s\\python.exe' '-c' 'open(f,''rb'')' 'C:\\$x\u2019\u2019\\launcher.py'; exit 0"
    )


@pytest.mark.skipif(not POWERSHELL, reason="PowerShell is not installed")
def test_powershell_runs_the_hook_from_an_awkward_path(shop, machine):
    (folder := machine.folder / "A B's \u2019$x").symlink_to(sys.prefix)
    argv = (str(folder / os.path.relpath(sys.executable, sys.prefix)), *launcher.argv("codex")[1:])
    for turn, command in enumerate((HookCommand("codex", argv), HookCommand("codex")), 1):
        payload = shop.payload(shop.codex().turn("Add the tax"))
        shop.call(
            [POWERSHELL, "-NoProfile", "-Command", command.powershell],
            payload,
            {"HANDOVER_NO_WORKER": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"},
        )
        assert shop.job_states() == ["pending"] * turn


def script(path, text=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_a_program_in_the_working_folder_is_never_run(repo, monkeypatch):
    script(repo.root / "git", f"touch {repo.root}/ran")
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert (
        git_command.run(repo.root, "branch", "--show-current") == "main\n"
        and not (repo.root / "ran").exists()
    )


def test_on_windows_only_the_cmd_file_on_path_is_found(machine, monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setenv("PATH", str(machine.bin))
    script(machine.home / "codex.cmd")
    script(machine.bin / "codex")
    assert system.find_program("codex") is None
    assert (
        script(machine.bin / "codex.cmd") == system.find_program("codex") == system.find_program("codex.cmd")
    )


def test_copying_returns_while_xclip_stays_behind(machine):
    board = machine.folder / "board"
    script(machine.bin / "xclip", f'case "$*" in *-o*) cat {board};; *) cat > {board}; sleep 600 & ;; esac')
    code = "from handover.host import clipboard; print(clipboard.copy('the note'))"
    done = subprocess.run(
        [sys.executable, "-c", code], env={**machine.env, "DISPLAY": ":99"}, capture_output=True, timeout=60
    )
    assert done.stdout == b"True\n" and board.read_text() == "the note"
