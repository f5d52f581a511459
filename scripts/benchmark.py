"""Measure an installed wheel. Each timing is the median ratio over rounds that run in shuffled order.

    python scripts/benchmark.py [--huge] [--rounds 30] [--corpus FOLDER] [--megabytes 500]
        [--only hooks,starts,turn,reading,corpus,large,page,meaning,branches,projects,transfer,cost]

The wheel, session-handover 0.5.0 and the last release are installed into scratch environments, and everything runs
in a throwaway home. The part `corpus` needs a folder of real transcripts. docs/benchmarks.md says what each figure means.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from measuring import (
    Case,
    Watched,
    command,
    compare,
    grow,
    one_more_turn,
    processor_seconds,
    report,
    then_idle,
    timed,
    watched,
)
from real_sessions import write_history, write_long_session
from starts import Moments, starts
from support import CHECKOUT, SAMPLES
from support.hub import hub
from support.machine import Machine, Project, wait_for
from support.remotes import add_origin, clone
from support.transcripts import Transcript

RELEASE = "9d6eff0"


def hooks(machine: Machine, rounds: int) -> None:
    shop, other = machine.project("hooks").on(), machine.project("not-enabled")
    small, large = (
        shop.claude().turn("Add the tax. Never push to main.", files=["a.py"]),
        grow(shop.claude(), 100),
    )
    shop.show(small, large)
    hook = machine.hook_command("claude")

    def stop(session: Transcript) -> float:
        return then_idle(shop, timed(shop, hook, shop.payload(session.turn("Go on with it"))))

    quiet = machine.project("quiet").on()
    quiet.write("a.py")
    quiet.show(quiet.claude().turn("Add the tax. Never push to main.", files=["a.py"], failing="pytest"))
    for project in (shop, quiet):
        project.run("flush")
    cases: dict[str, Case] = {
        "python -I -S -c pass": lambda: timed(shop, [machine.python, "-I", "-S", "-c", "pass"]),
        "Stop hook, small transcript": lambda: stop(small),
        "Stop hook, 100 MB transcript": lambda: stop(large),
        "Stop hook, project not enabled": lambda: timed(other, hook, other.payload(small)),
        "status": lambda: timed(quiet, command(quiet, "status")),
        "search": lambda: timed(quiet, command(quiet, "search", "tax")),
        "show": lambda: timed(quiet, command(quiet, "show")),
        "make, small session": lambda: timed(
            shop, command(shop, "make", "--transcript", str(SAMPLES / "claude/plain.jsonl"))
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


def turn(machine: Machine, released: Machine, rounds: int) -> None:
    both = {"the release": released.project().on(), "now": machine.project().on()}
    for project in both.values():
        project.write("a.py")
    for what, turns in (("a turn alone", 1), ("each of five turns, 2 s apart", 5)):
        cases: dict[str, Case] = {
            f"Processor time for {what}: {name}": partial(processor_seconds, project, project.claude(), turns)
            for name, project in both.items()
        }
        compare(cases, max(rounds // (turns + 1), 3), "the release")


def reading(machine: Machine, rounds: int, huge: bool) -> None:
    small, project = machine.project("small").on(), machine.project("large").on()
    large = grow(project.claude(), 100)
    ours = command(project, "make", "--transcript", str(large.path))
    cases = make_cases(project, large.path, "100 MB")
    compare(cases, max(rounds // 2, 3), "theirs")
    report("make, 100 MB: peak memory", f"{watched(project, ours).megabytes:.0f} MB")
    if huge:
        giant = [*ours[:-1], str(grow(machine.project("huge").claude(), 1000).path)]
        compare(
            {"make, 100 MB": cases["make, 100 MB"], "make, 1 GB": lambda: timed(project, giant)}, 3, "100 MB"
        )
        report("make, 1 GB: peak memory", f"{watched(project, giant).megabytes:.0f} MB")
    compare_turns(
        {"a small transcript": (small, small.claude().turn("Add the tax")), "100 MB": (project, large)},
        rounds,
    )


def corpus(machine: Machine, folder: Path, transcripts: Path | None, megabytes: int, rounds: int) -> None:
    if transcripts is None:
        report("Real sessions", "not measured: name them with --corpus")
        return
    shop = machine.project("history")
    count = write_history(shop, transcripts, megabytes)
    cut = shop.claude()
    cut.clock = time.time() - 600  # Ten sessions are newer.
    os.utime(cut.user("Move the images to the new bucket").limit().path, (cut.clock, cut.clock))

    def imported(name: str, python: Path | str) -> Watched:
        project = Project(Machine(machine.folder, python), shop.root).on()
        run = watched(project, command(project, "import"), "Unfinished")
        assert project.sql("select count(*) from topic")[0][0] > count * 0.9
        figures = (
            f"{run.seconds:.1f} s, {run.processor_seconds:.1f} s of processor time, {run.megabytes:.0f} MB"
        )
        report(f"import of {count + 1} real sessions, {megabytes} MB: {name}", figures)
        project.wait_until_idle()
        for folder in (project.state, shop.root / ".git/handover"):  # The second makes a release stand back.
            shutil.rmtree(folder, ignore_errors=True)
        (shop.root / ".git/handover-id").unlink(missing_ok=True)
        project.note_file.unlink(missing_ok=True)
        return run

    pairs = [
        (imported(RELEASE, released_python(folder)), imported("now", machine.python))
        for _ in range(max(rounds // 10, 1))
    ]
    report(
        "That import",
        f"{statistics.median(now.seconds / old.seconds for old, now in pairs):6.2f} x {RELEASE}",
    )
    report(
        "Its first unfinished work is shown after",
        f"{statistics.median(now.until_printed for _, now in pairs):.1f} s",
    )
    shutil.rmtree(machine.home / ".claude/projects")
    shutil.rmtree(machine.home / ".codex/sessions")
    size, project = min(megabytes, 100), machine.project("long")
    compare(
        make_cases(project, write_long_session(project, transcripts, size), f"{size} MB of real turns"),
        2,
        "theirs",
    )


def make_cases(project: Project, path: Path, what: str) -> dict[str, Case]:
    rival = str(Path(project.machine.python).with_name("session-handover"))
    theirs = [rival, "make", "--session", path.name[:8], "--out", str(project.machine.folder / "out.md")]
    return {
        f"session-handover make, {what}": partial(timed, project, theirs),
        f"make, {what}": partial(timed, project, command(project, "make", "--transcript", str(path))),
    }


def compare_turns(sessions: dict[str, tuple[Project, Transcript]], rounds: int) -> None:
    cases: dict[str, Case] = {}
    for name, (project, session) in sessions.items():
        project.queue(session)
        project.run("flush")
        cases[f"One more turn on {name}"] = lambda p=project, s=session: then_idle(p, one_more_turn(p, s))
    compare(cases, rounds, "small")


def past_sessions(projects: list[Project], count: int) -> Iterator[tuple[Project, Transcript]]:
    """Ten turns in each, all within the last days, in words that the project's own manual has."""
    words = sorted(set(re.findall("[a-z]{4,}", (CHECKOUT / "docs/architecture.md").read_text())))
    chance = random.Random(1)
    for topic, project in zip(range(count), itertools.cycle(projects)):
        session = project.claude()
        for number in range(10):
            session.clock = time.time() - (count - topic) * 300 + number
            reply = f"It is in. {' '.join(chance.choices(words, k=40))}."
            session.turn(
                f"Add feature {topic}x{number} for {chance.choice(words)}", reply, [f"m{topic}/f{number}.py"]
            )
        yield project, session


def fill(project: Project, topics: int) -> Transcript:
    """As if hooks had recorded so many sessions."""
    for _, session in past_sessions([project], topics):
        pointers = {"agent": "claude", "transcript": str(session.path), "root": str(project.root)}
        entry = {"kind": "session", "session": session.id, **pointers, "branch": "main", "at": time.time()}
        with open(project.state / "journal.jsonl", "a") as journal:
            journal.write(json.dumps(entry) + "\n")
    for arguments in (("show",), ("search", "feature")):
        timed(project, command(project, *arguments))
    session.clock = None
    return session


def page(machine: Machine, released: Machine, rounds: int) -> None:
    cases: dict[str, Case] = {}
    for name, each in ((RELEASE, released), ("now", machine)):
        projects = [each.project(f"p{number}") for number in range(10)]
        assert len(list(past_sessions(projects, 2000))) == 2000
        for project in projects:
            os.utime(project.root / ".git/description", (1, 1))  # The repository is older than its sessions.
            project.on().run("import")
        view = command(project, "view", "--all", "--no-open")
        report(
            f"view --all at 2,000 sessions, peak memory: {name}",
            f"{watched(project, view, pause=0.01).megabytes:.0f} MB",
        )
        cases[f"view --all at 2,000 sessions: {name}"] = partial(timed, project, view)
    compare(cases, max(rounds // 3, 3), RELEASE)


def large(machine: Machine, rounds: int) -> None:
    small, big = machine.project("small").on(), machine.project("big").on()
    sessions = {"a small store": (small, fill(small, 2)), "20,000 turns": (big, fill(big, 2000))}
    report("Turns and topics", str(big.sql("select count(*), count(distinct topic) from turn")[0]))
    compare_turns(sessions, rounds)
    moments = [(name, Moments(project)) for name, (project, _) in sessions.items()]
    for what, case in (
        ("Session start", "start"),
        ("A first prompt", "first_prompt"),
        ("A prompt", "prompt"),
    ):
        compare({f"{what} on {name}": getattr(each, case) for name, each in moments}, rounds, "small")
    asked = {
        "status": ["status"],
        "search, rare words": ["search", "1234x5"],
        "search, a word of every turn": ["search", "feature"],
    }
    asked["search, four words of which one is missing"] = ["search", "compaction branch rules zeppelin"]
    compare(
        {
            f"{name} on 20,000 turns": partial(timed, big, command(big, *words))
            for name, words in asked.items()
        },
        rounds,
        "status",
    )


def meaning(machine: Machine, rounds: int) -> None:
    big = machine.project("big").on()
    fill(big, 2000)
    big.show(big.claude().turn("Passwords are kept in clear text. Hash them.", "They go through bcrypt now."))
    with hub(machine):
        big.on("--meaning")
    start = time.perf_counter()
    while big.json("status")["meaning"]["waiting"]:
        time.sleep(5)
    big.wait_until_idle()
    made = big.sql("select count(*) from vector")[0][0]
    report(f"Making {made} vectors in the background", f"{time.perf_counter() - start:.0f} s")
    asked = "encrypt login credentials"
    assert big.json("search", asked)["topics"][0]["by_meaning"]
    times = [timed(big, command(big, "search", asked)) for _ in range(rounds)]
    report(
        "Search by meaning at 2,000 topics",
        f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s",
    )


def branches(machine: Machine, rounds: int) -> None:
    shop = machine.project("branches").on()
    for number in range(20):
        shop.git("checkout", "-qb", f"work-{number}", "main")
        shop.commit(f"f{number}.py")
        shop.show(shop.claude().turn(f"Add feature {number}", files=[f"f{number}.py"]))
        shop.git("checkout", "-q", "main")
        shop.commit("main.py", str(number))
    shop.run("flush")
    compare(
        {
            f"{name} with 20 branches": partial(timed, shop, command(shop, name))
            for name in ("status", "board")
        },
        rounds,
        "status",
    )


def projects(machine: Machine, rounds: int) -> None:
    home, repositories = (
        Project(machine, machine.home),
        [machine.project(f"p{number}") for number in range(30)],
    )
    for number in range(500):
        grow(repositories[number % 10].claude(), 1)
    size = sum(path.stat().st_size for path in machine.home.glob(".claude/projects/*/*")) / 10**6
    run = watched(home, command(home, "on", "--everywhere", "--history", "--claude", "--no-model"))
    read = sum(len(p.job_states()) for p in repositories[:10])
    report(
        f"on --everywhere --history, {read} sessions, {size:.0f} MB",
        f"{run.seconds:.0f} s, {run.megabytes:.0f} MB",
    )
    for project in repositories:
        project.show(project.claude().turn("Add the tax").user("Round it").limit())
        project.run("flush")
    for arguments in (("board", "--all"), ("search", "--all", "billing totals")):
        times = [
            timed(home, command(home, *arguments), env={"HANDOVER_NO_WORKER": "1"}) for _ in range(rounds)
        ]
        report(f"{' '.join(arguments[:2])}, 30 projects", f"{statistics.median(times):.2f} s")


def transfer(machine: Machine, rounds: int) -> None:
    """A small edit among 5,000 files, through a remote on this disk: by `push` and `pull`, and by git as a commit."""
    machine.env["HANDOVER_NO_WORKER"] = "1"
    laptop = machine.project()
    for number in range(5000):
        laptop.write(f"m{number % 100}/f{number}.py", f"value = {number}\n")
    laptop.commit("cart.py")
    add_origin(laptop)
    devbox, first, second = clone(laptop, "devbox").on(), clone(laptop, "first"), clone(laptop, "second")
    session = laptop.on().claude()
    laptop.show(session.user("Add the tax").edit("cart.py").limit())
    devbox.run("pull", laptop.json("push")["code"])

    seconds: dict[str, list[float]] = {name: [] for name in ("git push", "git pull", "push", "pull")}
    for number in range(rounds):
        first.commit("cart.py", f"total = {number}\n")
        laptop.write("cart.py", f"total = {number}\n")
        laptop.show(session.user(f"Add the tax of region {number}").edit("cart.py").limit())
        seconds["git push"].append(timed(first, ["git", "push", "-q"]))
        seconds["git pull"].append(timed(second, ["git", "pull", "-q"]))
        seconds["push"].append(timed(laptop, command(laptop, "push")))
        seconds["pull"].append(timed(devbox, command(devbox, "pull")))
    assert (devbox.root / "cart.py").read_text() == (second.root / "cart.py").read_text()
    for name in ("push", "pull"):
        ours, gits = statistics.median(seconds[name]), statistics.median(seconds[f"git {name}"])
        report(f"{name} of a small edit among 5,000 files", f"{ours:.2f} s; git {name}: {gits:.2f} s")


def cost(machine: Machine) -> None:
    machine.script_model()
    shop = machine.project("quick").on("--model")
    session = shop.claude()
    for number in range(50):
        shop.hook(
            session.turn(f"Add feature {number}", "It is in, and the tests pass. " * 20, files=["a.py"])
        )
    time.sleep(20)
    worker = psutil.Process(shop.worker())
    before = sum(worker.cpu_times()[:2])
    time.sleep(60)
    share = (sum(worker.cpu_times()[:2]) - before) / 60
    report("A worker that waits for a pause in the work", f"{share:.2%} of a core")
    shop.run("flush")
    report("Model calls for 50 quick turns", str(len(machine.prompts())))


def install(folder: Path, *packages: Path | str) -> Path:
    venv.create(folder, with_pip=True, symlinks=True)
    python = folder / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True, capture_output=True)
    return python


def with_model(folder: Path) -> Path:
    python = install(folder / "with-model", f"{folder / 'source'}[meaning]")
    subprocess.run([python, CHECKOUT / "scripts/fetch_model.py"], check=True)
    return python


def released(folder: Path) -> Machine:
    return Machine(folder / "released", released_python(folder))


@cache
def released_python(folder: Path) -> Path:
    return install(folder / "old", f"git+{CHECKOUT.as_uri()}@{RELEASE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also read a 1 GB transcript")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--corpus", type=Path, help="a folder of real transcripts")
    parser.add_argument("--megabytes", type=int, default=500, help="the size to which the corpus is repeated")
    parser.add_argument(
        "--only",
        default="hooks,starts,turn,reading,corpus,large,page,meaning,branches,projects,transfer,cost",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="handover-benchmark-") as scratch:
        folder, rounds = Path(scratch), options.rounds
        shutil.copytree(
            CHECKOUT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
        )
        python = install(folder / "env", folder / "source", "session-handover==0.5.0")
        parts: dict[str, Callable[[Machine], None]] = {
            "hooks": lambda machine: hooks(machine, rounds),
            "starts": lambda machine: starts(machine, rounds),
            "turn": lambda machine: turn(machine, released(folder), rounds),
            "reading": lambda machine: reading(machine, rounds, options.huge),
            "corpus": lambda machine: corpus(machine, folder, options.corpus, options.megabytes, rounds),
            "large": lambda machine: large(machine, rounds),
            "page": lambda machine: page(machine, released(folder), rounds),
            "meaning": lambda machine: meaning(Machine(machine.folder, with_model(folder)), rounds),
            "branches": lambda machine: branches(machine, rounds),
            "projects": lambda machine: projects(machine, rounds),
            "transfer": lambda machine: transfer(machine, rounds),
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
