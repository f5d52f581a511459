"""For the soak: watches a machine's processes, and kills some at random."""

import random
import sys
import time
from collections import Counter
from pathlib import Path

import psutil

from support.machine import Machine, ask, command_of

ROLES = {
    "handover_launcher": "hook",
    "handover.tasks": "worker",
    "handover flush": "flush",
    "handover import": "import",
    "handover.summarize.guard": "guard",
    "/prompts": "summarizer",
}
# How many of the kills may go to a role, if not a tenth.
SHARES = {"hook": 0.7}
WORKERS = ("worker", "flush")
CALLERS = ("guard", "summarizer")
Running = dict[str, list[psutil.Process]]


class Killer:
    def __init__(self, machine: Machine, kills: int, seed: int) -> None:
        self.machine, self.kills, self.random = machine, kills, random.Random(seed)
        self.killed: Counter[str] = Counter()
        # The model calls that a kill has hit, each by its summarizer's pid.
        self.calls_hit: set[int] = set()
        self.workers: set[tuple[str, int]] = set()
        self.saw_two_workers = False

    def step(self, progress: float) -> None:
        """The kills are spread evenly over the run, of which `progress` is the share that has passed."""
        running: Running = {}
        for process in self.machine.processes():
            if role := role_of(process):
                running.setdefault(role, []).append(process)
        holders = self._count_workers(running)
        due = 1.15 * self.kills * progress
        roles = [role for role in sorted(running) if self.killed[role] < SHARES.get(role, 0.1) * due]
        if roles and self.killed.total() < min(self.kills, due):
            role = self.random.choice(roles)
            self._kill(role, self.random.choice(running[role]), running, holders)

    def hit_the_move(self, lock: Path) -> None:
        """Kill whoever is moving the state, a moment into the move, for a fiftieth of the kills."""
        if self.killed["mover"] > self.kills // 50 or not lock.exists() or sys.platform != "linux":
            return
        locks = [line.split() for line in Path("/proc/locks").read_text().splitlines() if "->" not in line]
        holders = {int(fields[4]) for fields in locks if fields[5].endswith(f":{lock.stat().st_ino}")}
        for process in filter(None, (ask(pid, self.machine.if_ours) for pid in holders)):
            time.sleep(self.random.uniform(0, 0.02))
            if ask(process, psutil.Process.kill, "gone") is None:
                self.killed["mover"] += 1

    def _count_workers(self, running: Running) -> list[psutil.Process]:
        holders = [(role, p) for role in WORKERS for p in running.get(role, []) if ask(p, holds_lock)]
        self.workers |= {(role, process.pid) for role, process in holders}
        # The lock may have passed from one to the other between the two looks.
        self.saw_two_workers |= len(holders) > 1 and all(ask(process, holds_lock) for _, process in holders)
        return [process for _, process in holders]

    def _kill(
        self, role: str, victim: psutil.Process, running: Running, holders: list[psutil.Process]
    ) -> None:
        # A process that is always killed while it starts would test nothing.
        if role in (*WORKERS, "import") and not ask(victim, has_lived):
            return
        if role in CALLERS and "summarizer" not in running:
            return
        if ask(victim, psutil.Process.kill, "gone") is None:
            self.killed[role] += 1
            if role in CALLERS or victim in holders:
                self.calls_hit.update(process.pid for process in running.get("summarizer", [])[:1])


def role_of(process: psutil.Process) -> str | None:
    line = command_of(process)
    return next((role for words, role in ROLES.items() if words in line), None)


def has_lived(process: psutil.Process) -> bool:
    return bool(time.time() - process.create_time() > random.Random(process.pid).uniform(0, 8))


def holds_lock(process: psutil.Process) -> bool:
    """Whether a process works under the worker's lock.

    A `flush` that hands the lock to a new worker has let go of its own, `flush.lock`. A fork of a worker is
    about to become another program.
    """
    parent = process.parent()
    if parent and role_of(parent) in WORKERS:
        return False
    names = {Path(file.path).name for file in process.open_files() if is_locked(process, file.fd)}
    return "worker.lock" in names and (role_of(process) == "worker" or "flush.lock" in names)


def is_locked(process: psutil.Process, descriptor: int) -> bool:
    """Linux lists the locks that each descriptor holds. Elsewhere an open file has to stand for that."""
    if sys.platform != "linux":
        return True
    try:
        return "FLOCK" in Path(f"/proc/{process.pid}/fdinfo/{descriptor}").read_text()
    except OSError:
        return False
