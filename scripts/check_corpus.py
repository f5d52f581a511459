"""Check the note against a folder of labeled transcripts, with the scorers that lie in it.

    python scripts/check_corpus.py CORPUS

Real prompts are checked too if `cases/real-prompts.jsonl` lies beside that folder.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import check_recall
from handover.extract.rules import find_instructions
from handover.text import WRAPPER
from support.machine import Machine, Project

Checks = dict[str, bool]


def scored(project: Project, scorer: Path, *arguments: str) -> str:
    command = [sys.executable, "-B", str(scorer), *arguments]
    done = subprocess.run(
        command, cwd=project.root, env=project.machine.env, stdout=subprocess.PIPE, text=True, check=True
    )
    print(f"--- {scorer.name}\n{done.stdout}")
    return done.stdout


def figures(scores: str) -> dict[str, float]:
    return {name: float(value) for name, value in re.findall(r"^(.+): ([\d.]+)", scores, re.MULTILINE)}


def whole_sessions(project: Project, corpus: Path) -> Checks:
    figure = figures(
        scored(project, corpus / "score.py", str(corpus), "--", "handover", "make", "--transcript", "{}")
    )
    return {
        "sessions, facts recalled: 0.87 or more": figure["overall recall"] >= 0.87,
        "sessions, mean length: under 5,000": figure["mean note size"] < 5000,
        "sessions, changed files: all": figure["changed-files recall"] == 1,
        "sessions, no client boilerplate": figure["noise hits"] == 0,
        "sessions, every transcript is read": figure["failures to run"] == 0,
    }


def compactions(project: Project, corpus: Path) -> Checks:
    wrong = []
    for labels in sorted(corpus.rglob("*.facts.json")):
        transcript = labels.with_name(labels.name.replace(".facts.json", ".jsonl"))
        found = project.json("audit-compact", "--transcript", transcript)["boundaries"]
        if len(found) != json.loads(labels.read_bytes())["compactions"]:
            wrong.append(transcript.name)
    return {f"compaction counts match {' '.join(wrong)}": not wrong}


def cut_turns(project: Project, corpus: Path) -> Checks:
    figure = figures(scored(project, corpus / "cuts.py"))
    return {
        "cut turns, needed facts: 73 of 76 or more": figure["overall recall"] >= round(73 / 76, 3),
        "cut turns, mean brief: 6,500 or less": figure["mean brief size"] <= 6500,
    }


def series(project: Project, corpus: Path) -> Checks:
    shown = scored(project, corpus / "replay.py", "--show")
    overall = shown.strip().rpartition("\n")[2]
    recall, misleading, size = map(float, re.findall(r"(?:recall|rate|size) ([\d.]+)", overall))
    starts = finished_starts(shown)
    print("characters at the starts on the trunk after finished work:", *starts, "\n")
    return {
        "series, facts recalled: 57 of 62 or more": recall >= round(57 / 62, 3),
        "series, no misleading line": misleading == 0,
        "series, mean brief: 4,500 at most": size <= 4500,
        "series, a start on the trunk after finished work: 1,300 at most": 0 < max(starts, default=0) <= 1300,
    }


def finished_starts(shown: str) -> list[int]:
    """The length of the first text at each checkpoint of the series `trunk` whose topic was answered."""
    told = [part.partition("\n")[2] for part in shown.split("===== ") if part.startswith("trunk,")]
    end = f"</{WRAPPER}>"
    return [text.index(end) + len(end) for text in told if "answered the latest request" in text]


def real_prompts(path: Path) -> Checks:
    false = found = 0
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        instructions = find_instructions(case["prompt"])
        if case["lasting"] is None:
            false += any(instruction.lasting for instruction in instructions)
        else:
            found += any(overlap(instruction.text, case["lasting"]) for instruction in instructions)
    print(f"--- {path.name}\nfalse lasting rules: {false}\nreal ones found: {found}\n")
    return {"real prompts, no false rule": false == 0, "real prompts, rules found: 10 or more": found >= 10}


def recall(project: Project, corpus: Path, prompts: Path) -> Checks:
    more = [json.loads(line)["prompt"] for line in prompts.read_text("utf-8").splitlines()]
    counts = check_recall.measure(project, corpus, more)
    print("--- recall", *(f"{what}: {some} of {all}" for what, (some, all) in counts.items()), "", sep="\n")
    recalled, pointed, right, _ = (some / all for some, all in counts.values())
    return {
        "real prompts, an earlier line for one in twenty at most": recalled <= 0.05,
        "first prompts, a pointer for one in five at most": pointed <= 0.2,
        "goals, the right pointer first for half or more": right >= 0.5,
    }


def overlap(first: str, second: str) -> bool:
    """Whether two passages share half the words of the shorter."""
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (first, second))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def main(corpus: Path) -> int:
    checks: Checks = {}
    with tempfile.TemporaryDirectory() as folder:
        project = Machine(folder).project()
        for check in (whole_sessions, compactions, cut_turns, series):
            checks |= check(project, corpus)
        if (prompts := corpus.parent / "cases/real-prompts.jsonl").exists():
            checks |= real_prompts(prompts) | recall(project.machine.project("recall"), corpus, prompts)
        project.machine.close()
    for name, passed in checks.items():
        verdict = "ok" if passed else "FAILED"
        print(f"{verdict}: {name}")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
