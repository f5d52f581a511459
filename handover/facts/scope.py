"""How much a check looks at, and so whether one run can stand for another."""

import posixpath
from collections.abc import Callable, Iterator

from handover.facts import bash, programs
from handover.facts.programs import Role, Step


def covers(passed: Step, failed: Step) -> bool:
    """Tell whether a later success shows that a failure is over."""
    if failed.role is Role.CHECK:
        return is_as_wide(passed, failed)
    if passed.family != failed.family:
        return False
    if failed.family.endswith(" -c"):  # Two inline scripts are the same attempt if they mostly agree.
        first, second = set(passed.targets), set(failed.targets)
        return len(first & second) * 2 >= len(first | second)
    return " " in failed.family or _holds(passed.targets, failed.targets, _within) or _repeats(passed, failed)


def _repeats(passed: Step, failed: Step) -> bool:
    return all(any(_within(narrow, wide) for narrow in failed.targets) for wide in passed.targets)


def is_same_tool(first: Step, second: Step) -> bool:
    return _tool(first) == _tool(second) and (not _tasks(first) or bool(_tasks(first) & _tasks(second)))


def is_as_wide(later: Step, earlier: Step) -> bool:
    if later.role is not Role.CHECK or not is_same_tool(later, earlier) or _place(later) != _place(earlier):
        return False
    return (
        _tasks(later) >= _tasks(earlier)
        and _has_targets_of(later, earlier)
        and _has_options_of(later, earlier)
    )


def _has_options_of(later: Step, earlier: Step) -> bool:
    return (
        _options(later, "selecting", "narrowing") <= _options(earlier, "selecting", "narrowing")
        and _options(later, "widening") >= _options(earlier, "widening")
        and _options(later, "varying") == _options(earlier, "varying")
    )


def _tool(step: Step) -> str:
    program, _, subcommand = step.family.partition(" ")
    if program in programs.listed("task_runners"):
        return program
    if program in programs.listed("interpreters") and subcommand:  # `bash test.sh` is `./test.sh`.
        return posixpath.basename(subcommand)
    return step.family.removeprefix("./")


def _tasks(step: Step) -> set[str]:
    """For a program such as `make`, where each further word adds work, and none narrows it."""
    program, *names = step.family.split(" ")
    if program not in programs.listed("task_runners"):
        return set()
    return {*names, *step.targets} - {"clean"} or {"default"}


def _place(step: Step) -> str:
    return posixpath.normpath(step.folder)


def _options(step: Step, *tables: str) -> set[tuple[str, str]]:
    known = {option for table in tables for option in programs.options(table, step.words[0])}
    return {(name, value) for name, value in _settings(step) if name in known}


def _settings(step: Step) -> Iterator[tuple[str, str]]:
    """Each option and variable with its value. A wrapper's options count only if they say where to run."""
    wrapping = [bash.unquoted(word) for word in step.typed[: -len(step.words)]]
    own = programs.options("varying", "")
    yield from (setting for setting in _pairs("", wrapping) if setting[0] in own)
    yield from _pairs(step.words[0], list(step.words[1:]))


def _pairs(program: str, words: list[str]) -> Iterator[tuple[str, str]]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, sign, value = word.partition("=")
        yield name, following if not sign and programs.takes_value(program, name) else value


def _has_targets_of(later: Step, earlier: Step) -> bool:
    if _tasks(later):
        return True
    if later.words[0] == "go":
        return _holds(later.targets, earlier.targets, _within_package)
    return _holds(_paths(later), _paths(earlier), _within)


def _paths(step: Step) -> tuple[str, ...]:
    """`vitest run` and `unittest discover` name no path."""
    return step.targets[1:] if step.targets[:1] in (("run",), ("discover",)) else step.targets


def _holds(wide: tuple[str, ...], narrow: tuple[str, ...], within: Callable[[str, str], bool]) -> bool:
    return all(any(within(one, other) for other in wide or (".",)) for one in narrow or (".",))


def _within(narrow: str, wide: str) -> bool:
    wide, narrow = posixpath.normpath(wide), posixpath.normpath(narrow)
    return wide in (".", narrow) or narrow.startswith((f"{wide}/", f"{wide}:", f"{wide}[", f"{wide}."))


def _within_package(narrow: str, wide: str) -> bool:
    """A Go package includes those below it only with `/...`."""
    if wide.endswith("..."):
        return _within(narrow, wide.removesuffix("..."))
    return posixpath.normpath(narrow) == posixpath.normpath(wide)
