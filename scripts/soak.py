"""Run many turns of three agents from parallel hooks over three worktrees, while processes are killed at random.

    python scripts/soak.py [--turns 10000] [--hooks 20] [--kills 1000] [--seed 1]

The project starts in database format 1, so its state is moved and migrated under the first hooks. `flush` takes
over now and then, and earlier sessions are imported throughout. It checks that nothing acknowledged is lost
or applied twice, that two workers never run, that no note is ever half written, and that no process is
left. It exits 1 if any of that fails.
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

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from handover.note import markdown
from handover.text import digest
from killer import Killer
from released import stored
from support.machine import Project

# The model answers every turn that it is shown with one decision, so repeats and gaps can be counted.
MODEL = r"""
time.sleep(1)
told = re.findall(r"\[turn (\d+)\]\nUSER: Add feature (\S+)", prompt)
added = [{"kind": "decision", "text": f"{name} by {os.getpid()}", "turn": int(n)} for n, name in told[:60]]
step["print"] = json.dumps({"add": added})
"""


AGENTS = ("claude", "codex", "pi")
TURNS_OF_A_SESSION = 100


class Soak:
    def __init__(self, folder: str, turns: int, hooks: int, kills: int, seed: int) -> None:
        self.turns, self.hooks, self.random = turns, hooks, random.Random(seed)
        self.machine = stored.machine_in(folder)
        self.killer = Killer(self.machine, kills, seed)
        self.main = stored.restore(self.machine, stored.FOLDER / "format-1")["shop"]
        self.machine.script_model(
            {"code": MODEL}, quiet_seconds=0, retry_seconds=0.05, attempts=1000, daily_calls=10**6
        )
        # Not by `on`, which would migrate the database in peace.
        (self.main.state / "enabled").write_text(" ".join(AGENTS))
        (self.main.state / "config.toml").unlink()
        self.trees = [self.main, *(self.main.at(self.machine.home / name) for name in ("second", "third"))]
        for tree in self.trees[1:]:
            self.main.git("worktree", "add", "-qb", tree.root.name, tree.root)
        self.before, self.first_note = self.kept(), self.main.note
        self.failed_before = self.main.sql("select id from job where state = 'failed'")
        self.changed_before = self.changed()
        self.acknowledged: list[str] = []
        self.imported: list[str] = []
        self.finished = self.reads = 0
        self.faults: set[str] = set()
        self.over = threading.Event()

    def kept(self) -> set[tuple[str, ...]]:
        return set(
            self.main.sql("select id, text from item where kind != 'goal' union select key, prompt from turn")
        )

    def changed(self) -> list[str]:
        return [tree.git("status", "--porcelain") for tree in self.trees]

    def sessions(self, number: int) -> None:
        tree, pauses, agent = self.trees[number // 3 % 3], random.Random(number), AGENTS[number % 3]
        line = self.machine.hook_command("claude").removesuffix(" claude 2>/dev/null || true")
        command = f"exec {line} {agent}"
        for count, turn in enumerate(range(number, self.turns, self.hooks)):
            if count % TURNS_OF_A_SESSION == 0:
                session = getattr(tree, agent)()
                # Until a hook has named it, an import would take it for an earlier session.
                while not self.fire(tree, command, tree.payload(session, "SessionStart", source="startup")):
                    pass
            session.turn(f"Add feature f{turn}", files=[f"f{turn % 50}.py"])
            if self.fire(tree, command, tree.payload(session)):
                self.acknowledged.append(f"f{turn}")
            if pauses.random() < 0.01:
                self.fire(
                    tree, command, tree.payload(getattr(tree, agent)(), "SessionStart", source="startup")
                )
            self.finished += 1
            time.sleep(pauses.uniform(0, self.hooks / 8))  # Hooks that never pause would starve the worker.

    def fire(self, tree: Project, command: str, payload: str) -> bool:
        code = tree.call(command, payload, exit=None).returncode
        if code not in (0, -9):
            self.faults.add(f"a hook exited {code}")
        return code == 0

    def watch_and_kill(self) -> None:
        while not self.over.wait(0.03):
            self.killer.step(self.finished / self.turns)

    def kill_movers(self) -> None:
        projects = self.machine.home / ".local/state/handover/projects"
        while not self.over.wait(0.002) and not list(projects.glob("*/owner.json")):
            self.killer.hit_the_move(projects / ".lock")

    def import_now_and_then(self) -> None:
        while True:
            for _ in range(10):
                self.write_session_to_import()
            done = self.main.run("import", exit=None)
            if done.returncode not in (0, -9):
                self.faults.add(f"an import failed: {done.stderr.strip().splitlines()[-1:]}")
            if self.over.wait(self.random.uniform(10, 30)):
                return

    def write_session_to_import(self) -> None:
        session = getattr(self.main, self.random.choice(AGENTS))()
        session.clock = time.time() - 30 * 86400
        for _ in range(3):
            self.imported.append(f"e{len(self.imported)}")
            session.turn(f"Mend fault {self.imported[-1]}")

    def flush_now_and_then(self) -> None:
        while not self.over.wait(self.random.uniform(3, 9)):
            done = self.random.choice(self.trees).run("flush", "--timeout", 10, exit=None)
            if done.returncode != -9 and " done, " not in done.stdout:
                self.faults.add(f"a flush failed: {done.stderr.strip().splitlines()[-1:]}")

    def read_notes(self) -> None:
        while not self.over.wait(0.02):
            for text in filter(None, (tree.note for tree in self.trees)):
                front, body = markdown.split_front(text)
                self.reads += 1
                if text != self.first_note and front.get("revision") != digest(
                    front.get("branch", ""), "active", body[1:]
                ):
                    self.faults.add("a note was half written")

    def run(self) -> dict[str, object]:
        kills = (self.watch_and_kill, self.kill_movers)
        chores = (*kills, self.read_notes, self.flush_now_and_then, self.import_now_and_then)
        with ThreadPoolExecutor(len(chores) + self.hooks) as pool:
            running = [pool.submit(chore) for chore in chores]
            try:
                list(pool.map(self.sessions, range(self.hooks)))
            finally:
                self.over.set()
        for chore in running:
            chore.result()
        self.main.run("import")
        self.main.run("retry", *(id for (id,) in self.failed_before))
        for _ in range(20):
            done = self.main.run("flush", "--timeout", 60, exit=None)
            print(done.stdout.partition("\n")[0], file=sys.stderr, flush=True)
            if done.returncode == 0:
                break
        self.check(self.main)
        counts = {
            "turns": self.turns,
            "acknowledged": len(self.acknowledged),
            "kills": dict(self.killer.killed),
        }
        return {
            **counts,
            "workers": dict(Counter(role for role, _ in self.killer.workers)),
            "model_calls": len(self.machine.prompts()),
            "calls_hit": len(self.killer.calls_hit),
            "imported_turns": len(self.imported),
            "note_reads": self.reads,
            "faults": sorted(self.faults),
        }

    def check(self, project: Project) -> None:
        try:
            project.wait_until_idle()
        except AssertionError:
            self.faults.add("a process was left behind")
        read = Counter(
            prompt.split()[-1] for (prompt,) in project.sql("select prompt from turn where prompt != ''")
        )
        applied = Counter(
            text.split()[0]
            for (text,) in project.sql(
                "select text from item where kind = 'decision' and text glob 'f[0-9]*'"
            )
        )
        sent = set(re.findall(r"USER: Add feature (\S+)", "".join(self.machine.prompts())))
        checks = {
            "an acknowledged turn was not read exactly once": any(
                read[name] != 1 for name in self.acknowledged
            ),
            "an acknowledged turn never reached the model": bool(set(self.acknowledged) - sent),
            "a model's answer was applied twice": any(count > 1 for count in applied.values()),
            "an earlier turn was not imported exactly once": any(read[name] != 1 for name in self.imported),
            "an earlier turn reached the model": "Mend fault" in "".join(self.machine.prompts()),
            "something that the release had stored is lost": not self.before <= self.kept(),
            "the state was left in the repository": project.state.is_relative_to(project.root)
            or bool(list(project.root.glob(".git/handover*/journal.jsonl"))),
            "the index differs from the ledger": not self.index_is_whole(),
            "two workers ran at once": self.killer.saw_two_workers,
            "a job is not done": set(project.job_states()) != {"done"},
            "a turn is still unsent": bool(project.sql("select 1 from turn where digest != ''")),
            "the database is damaged": project.sql("pragma integrity_check") != [("ok",)],
            "a file was left in a worktree": self.changed() != self.changed_before,
        }
        self.faults |= {fault for fault, found in checks.items() if found}

    def index_is_whole(self) -> bool:
        self.main.run("search", "feature")
        rows = self.main.sql(
            "select rowid from item where text != '' union select -id from turn where prompt != ''"
        )
        return set(rows) == set(self.main.sql("select rowid from passage"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("turns", 10_000), ("hooks", 20), ("kills", 1000), ("seed", 1)):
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
