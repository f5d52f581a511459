"""Measure an installed wheel. Each timing is the median ratio over rounds that run in shuffled order.

    python scripts/benchmark.py [--huge] [--rounds 30] [--only hooks,reading,cost]

The wheel and session-handover 0.5.0 are installed into a scratch environment, and everything runs
in a throwaway home. docs/benchmarks.md says what each figure means.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import CHECKOUT, SAMPLES
from support.machine import Machine, Project, wait_for
from support.transcripts import Claude, Transcript

QUEUE_ONLY = {"HANDOVER_NO_WORKER": "1"}
Case = Callable[[], float]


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


def peak_megabytes(project: Project, command: list[str]) -> float:
    """Measured from a small parent, because a child starts with its parent's high-water mark."""
    probe = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True)"
    probe += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    return int(project.call([sys.executable, "-S", "-c", probe, *command]).stdout) / 1024


def grow(session: Claude, megabytes: int) -> Claude:
    """Write turns of about 125 KB and 22 records: reads, edits, commands, thinking, and now and then an image."""
    source = (CHECKOUT / "handover/pipeline/sync.py").read_text() * 4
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


def hooks(machine: Machine, rounds: int) -> None:
    shop, other = machine.project("hooks").on(), machine.project("not-enabled")
    small, large = (
        shop.claude().turn("Add the tax. Never push to main.", files=["a.py"]),
        grow(shop.claude(), 100),
    )
    shop.show(small, large)
    command, program = machine.hook_command("claude"), str(Path(machine.python).with_name("handover"))

    def stop(session: Transcript) -> float:
        return then_idle(shop, timed(shop, command, shop.payload(session.turn("Go on with it"))))

    def prompt() -> float:
        payload = shop.payload(small, "UserPromptSubmit", prompt="Go on")
        shop.call(command, payload)  # This one takes the news of the other session.
        return timed(shop, command, payload)

    shop.run("flush")
    cases: dict[str, Case] = {
        "python -I -S -c pass": lambda: timed(shop, [machine.python, "-I", "-S", "-c", "pass"]),
        "Stop hook, small transcript": lambda: stop(small),
        "Stop hook, 100 MB transcript": lambda: stop(large),
        "Stop hook, project not enabled": lambda: timed(other, command, other.payload(small)),
        "A prompt with no news": prompt,
        "Session start with the brief": lambda: timed(
            shop, command, shop.payload(shop.claude(), "SessionStart", source="startup")
        ),
        "status": lambda: timed(shop, [program, "status"]),
        "make, small session": lambda: timed(
            shop, [program, "make", "--transcript", str(SAMPLES / "claude/plain.jsonl")]
        ),
    }
    compare(cases, rounds, "bare")
    waits = [then_idle(shop, one_more_turn(shop, small)) for _ in range(rounds)]
    report("Hook to facts on disk", f"median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s")
    machine.script_model({"until": str(machine.folder / "go")}, quiet_seconds=0)
    one_more_turn(shop.on("--model"), small)
    wait_for(machine.prompts)
    waits = [one_more_turn(shop, small) for _ in range(rounds)]
    report(
        "The same during a model call", f"median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s"
    )
    (machine.folder / "go").touch()
    shop.run("flush")
    report("Processes left when idle", str(len(machine.processes())))


def reading(machine: Machine, rounds: int, huge: bool) -> None:
    projects = [machine.project(name).on() for name in ("small", "large", "long")]
    small, large, long = (project.claude() for project in projects)
    grow(large, 100)
    for session, turns in ((small, 10), (long, 10_000)):
        for number in range(turns):
            session.turn(f"Add feature {number}", files=[f"f{number % 500}.py"], todos=[f"Test {number}"])
    tools = Path(machine.python).parent
    ours = [str(tools / "handover"), "make", "--transcript", str(large.path)]
    theirs = [
        str(tools / "session-handover"),
        "make",
        "--session",
        large.id[:8],
        "--out",
        str(machine.folder / "out.md"),
    ]
    only_large = {"SESSION_HANDOVER_CLAUDE_DIR": str(machine.folder / "only")}
    (machine.folder / "only/project").mkdir(parents=True)
    os.link(large.path, machine.folder / "only/project" / large.path.name)
    project = projects[1]
    cases: dict[str, Case] = {
        "session-handover make, 100 MB": lambda: timed(project, theirs, env=only_large),
        "make, 100 MB": lambda: timed(project, ours),
    }
    compare(cases, max(rounds // 3, 3), "theirs")
    report("make, 100 MB: peak memory", f"{peak_megabytes(project, ours):.0f} MB")
    if huge:
        giant = [*ours[:-1], str(grow(machine.project("huge").claude(), 1000).path)]
        compare(
            {"make, 100 MB": cases["make, 100 MB"], "make, 1 GB": lambda: timed(project, giant)}, 3, "100 MB"
        )
        report("make, 1 GB: peak memory", f"{peak_megabytes(project, giant):.0f} MB")
    cases = {}
    for name, project, session in zip(
        ("a small transcript", "100 MB", "a ledger of 10,000 turns"),
        projects,
        (small, large, long),
        strict=True,
    ):
        project.queue(session)
        project.run("flush")
        cases[f"One more turn on {name}"] = lambda p=project, s=session: then_idle(p, one_more_turn(p, s))
    compare(cases, rounds, "small")


def cost(machine: Machine) -> None:
    machine.script_model()
    shop = machine.project("quick").on("--model")
    session = shop.claude()
    for number in range(50):
        shop.hook(
            session.turn(f"Add feature {number}", "It is in, and the tests pass. " * 20, files=["a.py"])
        )
    shop.run("flush")
    report("Model calls for 50 quick turns", str(len(machine.prompts())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also read a 1 GB transcript")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--only", default="hooks,reading,cost")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="handover-benchmark-") as scratch:
        folder = Path(scratch)
        shutil.copytree(
            CHECKOUT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
        )
        venv.create(folder / "env", with_pip=True, symlinks=True)
        python = folder / "env/bin/python"
        subprocess.run(
            [python, "-m", "pip", "install", "-q", folder / "source", "session-handover==0.5.0"],
            check=True,
            capture_output=True,
        )
        parts: dict[str, Callable[[Machine], None]] = {
            "hooks": lambda machine: hooks(machine, options.rounds),
            "reading": lambda machine: reading(machine, options.rounds, options.huge),
            "cost": cost,
        }
        for name in options.only.split(","):
            machine = Machine(folder / name, python)
            try:
                parts[name](machine)
            finally:
                machine.close()


if __name__ == "__main__":
    main()
