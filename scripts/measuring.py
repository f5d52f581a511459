"""For the benchmarks: how things are timed, and the sessions that they are timed on."""

import math
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import psutil

from support import CHECKOUT
from support.machine import Project, ask
from support.transcripts import Claude, Transcript

Case = Callable[[], float]
# It adopts the worker that the hook leaves behind, and so can wait for it and count its time.
_PROCESSOR_PROBE = """
import contextlib, ctypes, os, resource, subprocess, sys
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
for payload in sys.stdin.buffer:
    subprocess.run(sys.argv[1], shell=True, input=payload, stdout=subprocess.DEVNULL)
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()
print(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
"""


def report(what: str, figure: str) -> None:
    print(f"{what:68}{figure}", flush=True)


def timed(
    project: Project, command: list[str] | str, stdin: str = "", env: dict[str, str] | None = None
) -> float:
    start = time.perf_counter()
    process = project.start(command, env)
    process.communicate(stdin.encode())
    assert process.returncode == 0, command
    return time.perf_counter() - start


def compare(cases: dict[str, Case], rounds: int, unit: str) -> None:
    """Report each case against the first."""
    samples: dict[str, list[float]] = {name: [] for name in cases}
    for number in range(rounds + 1):
        for name in random.Random(number).sample(list(cases), len(cases)):
            samples[name].append(cases[name]())
    base = next(iter(samples.values()))[1:]
    for name, values in samples.items():
        ratio = statistics.median(value / other for value, other in zip(values[1:], base, strict=True))
        report(name, f"{ratio:6.2f} x {unit} ({statistics.median(values[1:]) * 1000:.0f} ms)")


class Watched(NamedTuple):
    seconds: float
    processor_seconds: float
    # The most that the command and its children held together, at any of the looks.
    megabytes: float
    until_printed: float


def watched(project: Project, command: list[str], words: str = "", pause: float = 0.2) -> Watched:
    """Run a command, and note also when it first printed these words."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    process = project.start(command, stderr=None)

    def read() -> tuple[float, float]:
        times = [time.perf_counter() - start for line in process.stdout if words.encode() in line]
        assert process.wait() == 0, command
        return min(times, default=math.inf), time.perf_counter() - start

    peak, parent = 0, psutil.Process(process.pid)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        while not wait([reading], pause).done:
            family = [parent, *ask(parent, psutil.Process.children, [])]
            peak = max(peak, sum(ask(each, lambda each: each.memory_info().rss, 0) for each in family))
    until_printed, seconds = reading.result()
    return Watched(seconds, sum(os.times()[2:4]) - before, peak / 10**6, until_printed)


def grow(session: Claude, megabytes: int) -> Claude:
    """Write turns of about 125 KB and 22 records: reads, edits, commands, thinking, and now and then an image."""
    source = (CHECKOUT / "handover/ingest/catch_up.py").read_text() * 4
    chance = random.Random(1)
    while session.path.stat().st_size < megabytes * 10**6:
        number = chance.randrange(10**6)
        session.user(
            f"Please add feature {number} to the billing module, and check that the totals still add up."
        )
        session.assistant(
            {"type": "thinking", "thinking": source[:3000], "signature": "x" * 1500}, "tool_use"
        )
        for _ in range(4):
            text = source[: chance.randrange(2000, 20_000)]
            session.tool(
                "Read", {"file_path": f"{session.cwd}/a.py"}, text, toolUseResult={"file": {"content": text}}
            )
        for _ in range(2):
            edit = {
                "file_path": f"{session.cwd}/m{chance.randrange(300)}.py",
                "old_string": source[:300],
                "new_string": source[:500],
            }
            session.tool("Edit", edit, toolUseResult={"originalFile": source[:6000]})
        session.run(f"grep -rn feature_{number} src | head -20", 0, source[:1500]).run(
            "git status --short", 0, " M a.py"
        )
        session.run(
            f"pytest tests/test_{number % 40}.py -q",
            int(number % 5 == 0),
            source[:2000] + "\nFAILED test_total",
        )
        if number % 100 == 0:
            session.tool("Read", {}, [{"type": "image", "source": {"data": "A" * 800_000}}])
        session.reply(
            f"Feature {number} is in. " + "The totals add up, and the tests that cover them pass. " * 10
        )
    return session


def one_more_turn(project: Project, session: Transcript) -> float:
    """The time from the hook's start until the turn is in the note."""
    words = f"Add item {time.monotonic_ns()}"
    session.turn(words, files=["a.py"])
    start = time.perf_counter()
    project.hook(session)
    while words not in project.note:
        time.sleep(0.002)
    return time.perf_counter() - start


def then_idle(project: Project, seconds: float) -> float:
    project.wait_until_idle()
    return seconds


def command(project: Project, *arguments: str) -> list[str]:
    return [str(Path(project.machine.python).with_name("handover")), *arguments]


def processor_seconds(project: Project, session: Transcript, turns: int, pause: float = 2) -> float:
    """For each of some turns: the hook, the worker with the time that it stays, and all that they start."""
    hook = project.machine.hook_command(session.agent)
    probe = project.start(
        [sys.executable, "-S", "-c", _PROCESSOR_PROBE, hook], {"HANDOVER_READING_STAY_SECONDS": None}
    )
    for number in range(turns):
        if number:
            time.sleep(pause)
        words = f"Add item {time.monotonic_ns()}"
        session.user(words).edit("a.py").run("pytest -q", 0, "3 passed").reply(
            "It is in, and the tests pass."
        )
        probe.stdin.write(f"{project.payload(session)}\n".encode())
        probe.stdin.flush()
        project.wait_for_note(words)
    return float(probe.communicate()[0]) / turns
