"""Run many turns from parallel hooks over three worktrees while processes are killed at random.

    python scripts/soak.py [--turns 2000] [--hooks 20] [--kills 200] [--seed 1]

It checks that no acknowledged turn is lost or applied twice, that two workers never run (in
the background or as `flush`), that no note is ever half written, and that no process is left. It exits 1 if any of that fails.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from handover.note import markdown
from handover.text import digest
from support.machine import Machine, Project, ask, command_of

# The model answers every turn that it is shown with one decision, so repeats and gaps can be counted.
MODEL = r"""
time.sleep(1)
told = re.findall(r"\[turn (\d+)\]\nUSER: Add feature (\S+)", prompt)
added = [{"kind": "decision", "text": f"{name} by {os.getpid()}", "turn": int(n)} for n, name in told[:60]]
step["print"] = json.dumps({"add": added})
"""
ROLES = {
    "handover_launcher": "hook",
    "handover.tasks": "consumer",
    "handover flush": "flush",
    "handover.summarize.guard": "guard",
    "/prompts": "summarizer",
}
# How many of the kills may go to a role, if not a fifth.
SHARES = {"hook": 0.7}
WORKERS = ("consumer", "flush")


class Soak:
    def __init__(self, folder: str, turns: int, hooks: int, kills: int, seed: int) -> None:
        self.turns, self.hooks, self.kills, self.random = turns, hooks, kills, random.Random(seed)
        self.machine = Machine(folder)
        self.machine.script_model(
            {"code": MODEL}, quiet_seconds=0, retry_seconds=0.05, attempts=1000, daily_calls=10**6
        )
        self.main = self.machine.project().on("--model")
        self.trees = [self.main, *(self.main.at(self.machine.home / name) for name in ("second", "third"))]
        for tree in self.trees[1:]:
            self.main.git("worktree", "add", "-qb", tree.root.name, tree.root)
        self.acknowledged: list[str] = []
        self.finished = self.reads = 0
        self.killed: Counter[str] = Counter()
        self.workers: set[tuple[str, int]] = set()
        self.faults: set[str] = set()
        self.over = threading.Event()

    def session(self, number: int) -> None:
        tree, pauses = self.trees[number % 3], random.Random(number)
        session = tree.claude() if number % 2 else tree.codex()
        command = "exec " + self.machine.hook_command(session.agent).removesuffix(" 2>/dev/null || true")
        for turn in range(number, self.turns, self.hooks):
            session.turn(f"Add feature f{turn}", files=[f"f{turn % 50}.py"])
            done = tree.call(command, tree.payload(session), exit=None)
            if done.returncode == 0:
                self.acknowledged.append(f"f{turn}")
            elif done.returncode != -9:
                self.faults.add(f"a hook exited {done.returncode}")
            self.finished += 1
            time.sleep(pauses.uniform(0, self.hooks / 5))  # Hooks that never pause would starve the consumer.

    def by_role(self) -> dict[str, list[psutil.Process]]:
        found: dict[str, list[psutil.Process]] = {}
        for process in self.machine.processes():
            if role := role_of(process):
                found.setdefault(role, []).append(process)
        return found

    def watch_and_kill(self) -> None:
        while not self.over.wait(0.01):
            running = self.by_role()
            self.count_workers(running)
            if roles := self.roles_to_kill(running):
                role = self.random.choice(roles)
                self.kill(role, self.random.choice(running[role]))

    def count_workers(self, running: dict[str, list[psutil.Process]]) -> None:
        holders = [(role, p) for role in WORKERS for p in running.get(role, []) if ask(p, holds_lock)]
        self.workers |= {(role, process.pid) for role, process in holders}
        # The lock may have passed from one to the other between the two looks.
        if len(holders) > 1 and all(ask(process, holds_lock) for _, process in holders):
            self.faults.add("two workers ran at once")

    def roles_to_kill(self, running: dict[str, list[psutil.Process]]) -> list[str]:
        """Spread the kills evenly over the turns."""
        share = 1.15 * self.kills * self.finished / self.turns
        if self.killed.total() >= min(self.kills, share):
            return []
        return [role for role in sorted(running) if self.killed[role] < SHARES.get(role, 0.2) * share]

    def kill(self, role: str, victim: psutil.Process) -> None:
        # A worker that is always killed while it starts would test nothing.
        if role in WORKERS and not ask(victim, has_lived):
            return
        if ask(victim, psutil.Process.kill, "gone") is None:
            self.killed[role] += 1

    def flush_now_and_then(self) -> None:
        while not self.over.wait(self.random.uniform(3, 9)):
            done = self.random.choice(self.trees).run("flush", "--timeout", 10, exit=None)
            if done.returncode != -9 and " done, " not in done.stdout:
                self.faults.add(f"a flush failed: {done.stderr.strip().splitlines()[-1:]}")

    def read_notes(self) -> None:
        while not self.over.wait(0.005):
            for text in filter(None, (tree.note for tree in self.trees)):
                front, body = markdown.split_front(text)
                self.reads += 1
                if front.get("revision") != digest(front.get("branch", ""), "active", body[1:]):
                    self.faults.add("a note was half written")

    def run(self) -> dict[str, object]:
        chores = (self.watch_and_kill, self.read_notes, self.flush_now_and_then)
        with ThreadPoolExecutor(len(chores) + self.hooks) as pool:
            running = [pool.submit(chore) for chore in chores]
            try:
                list(pool.map(self.session, range(self.hooks)))
            finally:
                self.over.set()
        for chore in running:
            chore.result()
        for _ in range(20):
            if self.main.run("flush", exit=None).returncode == 0:
                break
        self.check(self.main)
        counts = {"turns": self.turns, "acknowledged": len(self.acknowledged), "kills": dict(self.killed)}
        return {
            **counts,
            "workers": dict(Counter(role for role, _ in self.workers)),
            "model_calls": len(self.machine.prompts()),
            "note_reads": self.reads,
            "faults": sorted(self.faults),
        }

    def check(self, project: Project) -> None:
        try:
            project.wait_until_idle()
        except AssertionError:
            self.faults.add("a process was left behind")
        read = Counter(prompt.split()[-1] for (prompt,) in project.sql("select prompt from turn"))
        applied = Counter(
            text.split()[0] for (text,) in project.sql("select text from item where kind = 'decision'")
        )
        sent = set(re.findall(r"USER: Add feature (\S+)", "".join(self.machine.prompts())))
        checks = {
            "an acknowledged turn was not read exactly once": any(
                read[name] != 1 for name in self.acknowledged
            ),
            "an acknowledged turn never reached the model": bool(set(self.acknowledged) - sent),
            "a model's answer was applied twice": any(count > 1 for count in applied.values()),
            "a job is not done": set(project.job_states()) != {"done"},
            "a turn is still unsent": bool(project.sql("select 1 from turn where digest != ''")),
            "the database is damaged": project.sql("pragma integrity_check") != [("ok",)],
            "a file was left in a worktree": any(tree.git("status", "--porcelain") for tree in self.trees),
        }
        self.faults |= {fault for fault, found in checks.items() if found}


def role_of(process: psutil.Process) -> str | None:
    line = command_of(process)
    return next((role for mark, role in ROLES.items() if mark in line), None)


def has_lived(process: psutil.Process) -> bool:
    return bool(time.time() - process.create_time() > random.Random(process.pid).uniform(0, 8))


def holds_lock(process: psutil.Process) -> bool:
    """Whether a process works under the worker's lock.

    A `flush` that hands the lock to a new consumer has let go of its own, `flush.lock`. A fork of a worker is
    about to become another program.
    """
    parent = process.parent()
    if parent and role_of(parent) in WORKERS:
        return False
    names = {Path(file.path).name for file in process.open_files() if is_locked(process, file.fd)}
    return "worker.lock" in names and (role_of(process) == "consumer" or "flush.lock" in names)


def is_locked(process: psutil.Process, descriptor: int) -> bool:
    """Linux lists the locks that each descriptor holds. Elsewhere an open file has to stand for that."""
    if sys.platform != "linux":
        return True
    try:
        return "FLOCK" in Path(f"/proc/{process.pid}/fdinfo/{descriptor}").read_text()
    except OSError:
        return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("turns", 2000), ("hooks", 20), ("kills", 200), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory(prefix="handover-soak-") as folder:
        soak = Soak(folder, **vars(parser.parse_args()))
        try:
            report = soak.run()
        finally:
            soak.machine.close()
    print(json.dumps(report, indent=2))
    return int(bool(report["faults"]))


if __name__ == "__main__":
    sys.exit(main())
