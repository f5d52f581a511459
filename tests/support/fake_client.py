"""Stands in for a client: it writes a transcript, fires the installed hooks, and acts out a script.

Each start takes the next step from `<agent>.script` in the machine's folder, and is logged in `starts`.
"""

import json
import os
import select
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import tty
from pathlib import Path

from support.machine import Machine, Project


def install(machine, agent, *steps):
    (machine.folder / f"{agent}.script").write_text(json.dumps(steps))
    tests = Path(__file__).parents[1]
    (machine.bin / agent).write_text(
        f'#!/bin/sh\nPYTHONPATH={tests} exec {sys.executable} -m support.fake_client {machine.folder} {agent} "$@"\n'
    )
    (machine.bin / agent).chmod(0o755)


def starts(machine):
    path = machine.folder / "starts"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def _stay_open(session, step):
    """Like Codex: it takes the alternate screen and raw mode, and leaves them when it is ended.

    A line that is entered is a request, which meets the limit. A file `go` has a held limit come.
    """
    subprocess.Popen(["sleep", "300"], start_new_session=True)

    def repaint(*_):
        os.write(1, f"\x1b[2J\x1b[Hsize {os.get_terminal_size().columns} of {os.getpid()}\r\n".encode())

    signal.signal(signal.SIGWINCH, repaint)
    tty.setraw(0)
    print("\x1b[?1049hready\r")
    line = b""
    while True:
        if "held limit" in step and os.path.exists("go"):
            session.limit(int(time.time() + step.pop("held limit")))
            print("limited\r")
        key = os.read(0, 1) if select.select([0], [], [], 0.05)[0] else b""
        if key == b"\x03":
            return 130
        if key == b"\x1a":
            os.kill(0, signal.SIGTSTP)
        if key == b"\r":
            session.user(line.decode()).limit(int(time.time() + 3600))
        if key:
            line += key
            print(f"key {key!r}\r")


def _next_step(machine, agent):
    steps = json.loads((machine.folder / f"{agent}.script").read_text())
    return steps[sum(start["agent"] == agent for start in starts(machine))]


def _act(machine, agent, arguments):
    project = Project(machine, Path.cwd())
    step = _next_step(machine, agent)
    resumed = next((arguments[i + 1] for i, word in enumerate(arguments) if word.endswith("resume")), None)
    session = getattr(project, agent)(resumed)
    prompt = arguments[-1] if "--" in arguments else "Add the tax"
    session.attended = {"--print", "-p", "exec"}.isdisjoint(arguments)
    piped = "" if session.attended else sys.stdin.read()
    marks = (
        {} if session.attended else {"CLAUDE_CODE_SESSION_ATTENDED": "0", "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    )
    if step.get("busy"):
        writer = sqlite3.connect(project.state / "handover.db", timeout=10, check_same_thread=False)
        writer.execute("begin immediate")
        threading.Timer(1, writer.close).start()
    told = project.hook(
        session, "SessionStart", os.environ | marks, source="resume" if resumed else "startup"
    )
    with open(machine.folder / "starts", "a") as log:
        known = {"agent": agent, "arguments": arguments, "told": told, "id": session.id, "piped": piped}
        print(json.dumps(known), file=log)
    mode = {"permissionMode": step["mode"]} if "mode" in step else {}
    session.user(prompt + piped, **mode).edit(f"{agent}.py")
    if "limit" in step:
        session.limit(int(time.time() + step["limit"]))
    elif "reply" in step:
        project.queue(session.reply(step["reply"]))
    print(step.get("reply", "no answer"), flush=True)
    if step.get("sleeps"):
        subprocess.call(["sleep", "300"])
    return _stay_open(session, step) if step.get("open") else step.get("exit", int("limit" in step))


if __name__ == "__main__":
    folder, agent, *arguments = sys.argv[1:]
    if {"--version", "--help", "app-server"}.isdisjoint(arguments):
        sys.exit(_act(Machine(folder), agent, arguments))
