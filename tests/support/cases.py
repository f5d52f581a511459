"""The made-up cases in `tests/cases`, as one parameter each."""

import json

import pytest

from support import CASES


def read(name):
    """The cases of a file by their line. A line with several `rules` is a case for each: "line.rule"."""
    cases = {}
    lines = (CASES / f"{name}.jsonl").read_text("utf-8").splitlines()
    for number, line in enumerate(map(json.loads, lines), 1):
        if "rules" not in line:
            cases[f"{name}:{number}"] = line
        for worktree, rule in enumerate(line.get("rules", ()), 1):
            cases[f"{name}:{number}.{worktree}"] = {"summary": line["summary"], **rule}
    return cases


def each(*names, where=lambda case: True, misses=""):
    """Run a test for each `case`. Those with the key `misses` must fail it, so a gain shows as a loss does."""
    known_miss = pytest.mark.xfail(strict=True, raises=AssertionError, reason=f"marked {misses}")
    parameters = [
        pytest.param(case, id=id, marks=[known_miss] if case.get(misses) else [])
        for name in names
        for id, case in read(name).items()
        if where(case)
    ]
    assert parameters
    return pytest.mark.parametrize("case", parameters)
