"""Whether one tool's run outdates another's failure to compile. See `[compilers]` in commands.toml."""

import functools
import posixpath
import re

from handover import config
from handover.facts import scope, shell
from handover.facts.programs import Step
from handover.text import lazy_regex

_GO_FILE = lazy_regex(r"(?<!\S)([^\s:]+\.go):\d")


def outdates(later: str, failed: str, evidence: str) -> bool:
    """Tell whether the later check had to compile the code that an earlier one, by its evidence, could not."""
    new, old = shell.parse(later).main, shell.parse(failed).main
    row = _by_program().get(old.family.partition(" ")[0])
    return row is not None and _compiles_again(row, new, old, evidence) and _reaches(new, old, evidence)


@functools.cache
def _by_program() -> dict[str, dict[str, str]]:
    rows = config.load("commands")["compilers"].values()
    return {program: row for row in rows for program in row["programs"].split()}


def _compiles_again(row: dict[str, str], new: Step, old: Step, evidence: str) -> bool:
    if _is(row["builds"], old):
        return _is(row["builds"], new) or _is(row["with_tests"], new)
    return _is(row["with_tests"], new) and re.search(row["error"], evidence) is not None


def _is(pattern: str, step: Step) -> bool:
    return re.match(rf"(?:{pattern})(?!\S)", " ".join([step.family, *step.targets])) is not None


def _reaches(new: Step, old: Step, evidence: str) -> bool:
    if not scope.builds_alike(new, old):
        return False
    if new.words[0] != "go":
        return scope.holds_packages(_packages(new, ("...",)), _packages(old, ()))
    wide = _packages(new, new.targets)
    if scope.holds_packages(wide, _packages(old, old.targets)):
        return True
    named = _GO_FILE.search(evidence)
    return named is not None and scope.holds_packages(wide, _packages(old, (posixpath.dirname(named[1]),)))


def _packages(step: Step, paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(posixpath.normpath(posixpath.join(step.folder, path)) for path in paths or (".",))
