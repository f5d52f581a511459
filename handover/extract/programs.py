"""What one simple command is for, judged from its words."""

import functools
import posixpath
import re
from enum import IntEnum

from msgspec import Struct

from handover import config
from handover.text import lazy_regex

COMMITS, OPENS_A_PULL_REQUEST = "git commit", "gh pr create"
DELIVERING = (COMMITS, "git push", OPENS_A_PULL_REQUEST)

_PYTHON = lazy_regex(r"python[\d.]*")
_VERSIONED = lazy_regex(r"(?<=\w)@[\w.^~-]+$|\.(?:exe|cmd|bat)$")
_PREFIX = lazy_regex(r"\w+\+?=.*|-.*|[\d.]+[smh]?", re.DOTALL)
_LETTERS = lazy_regex(r"[A-Z]?[a-z][a-z0-9]*")
_IN_PLACE = lazy_regex(r"--in-place|-[a-zA-Z0]*i")


class Role(IntEnum):
    """In rising order of how much a failure matters."""

    SYNTAX = 0
    QUESTION = 1
    LOOKUP = 2
    ACTION = 3
    CHECK = 4


class Step(Struct, frozen=True):
    """One simple command. `family` is the program with its subcommand, such as "cargo test"."""

    family: str
    targets: tuple[str, ...]
    role: Role
    # Without quotes and wrappers.
    words: tuple[str, ...] = ()
    # Where the line's own `cd` steps lead.
    folder: str = ""
    # As typed, wrappers included.
    typed: tuple[str, ...] = ()


@functools.cache
def listed(key: str, table: str = "") -> frozenset[str]:
    data = config.load("commands")
    if table:
        data = data[table]
    words = data[key]
    if isinstance(words, str):
        words = words.split()
    return frozenset(words)


@functools.cache
def pattern(key: str) -> re.Pattern[str]:
    return re.compile(config.load("commands")["checks"][key], re.MULTILINE)


@functools.cache
def options(table: str, program: str) -> frozenset[str]:
    """The options of one kind that a program has. Each key of the table lists programs, or is "*" for all."""
    rows = config.load("commands")["options"][table].items()
    return frozenset(" ".join(row for names, row in rows if names == "*" or program in names.split()).split())


def takes_value(program: str, option: str) -> bool:
    return option in _valued(program)


def name_parts(text: str) -> set[str]:
    """The words within names: "test:unit" and "testUnit" both hold "test"."""
    return set(map(str.lower, _LETTERS.findall(text)))


def unwrapped(words: list[str]) -> list[str]:
    """Drop what comes before the real program: variables, `sudo`, `uv run` and their options."""
    start, wrapper = 0, ""
    while start < len(words):
        if _PREFIX.fullmatch(words[start]):
            if words[start] in options("wrapping", wrapper):
                start += 1  # Its value.
            start += 1
        elif length := _wrapper_length(words[start : start + 4]):
            wrapper = _program(words[start])
            start += length
        else:
            name = _program(words[start])
            if name == "command":
                name = "which"
            return [name, *words[start + 1 :]]
    return []


def step_of(command: list[str], folder: str = "", typed: tuple[str, ...] = ()) -> Step:
    program, *arguments = command
    if _is_inline_script(program, arguments):
        code = " ".join(word for word in arguments if not word.startswith("-"))
        return Step(f"{program} -c", tuple(code.split()), Role.ACTION, tuple(command), folder, typed)
    names, targets = _subcommand(program, _operands(program, arguments))
    family = " ".join([program, *names])
    return Step(family, tuple(targets), _role(command, family, targets), tuple(command), folder, typed)


def changes_of(command: list[str]) -> list[tuple[str, bool]]:
    """Each path that the command writes or removes, and whether it removes it."""
    if command[:2] in (["git", "mv"], ["git", "rm"]):
        command = command[1:]
    program, *arguments = command
    paths = [word for word in arguments if word[:1] not in "-"]
    if program in ("rm", "unlink", "touch", "tee"):
        return [(path, program in ("rm", "unlink")) for path in paths]
    if program in ("mv", "cp"):
        return _copies(paths, moves=program == "mv")
    if program in ("sed", "perl") and any(map(_IN_PLACE.match, arguments)):
        scripts = sum(bool(re.fullmatch(r"-\w*e", word)) for word in arguments) or 1
        return [(path, False) for path in paths[scripts:]]
    return []


@functools.lru_cache(maxsize=256)
def _valued(program: str) -> frozenset[str]:
    return options("valued", program) | options("selecting", program) | options("varying", program)


@functools.cache
def _depths() -> dict[str, int]:
    rows = config.load("commands")["subcommands"]
    return {name: int(depth) for depth, names in rows.items() for name in names.split()}


@functools.lru_cache(maxsize=512)
def _program(word: str) -> str:
    if word.endswith("/test") and "bin/" not in word:  # A project's script, and not the shell's `test`.
        return "./test"
    name = _VERSIONED.sub("", word.rpartition("/")[2])
    if _PYTHON.fullmatch(name):
        return "python"
    return name


def _wrapper_length(words: list[str]) -> int:
    name, following = _program(words[0]), "".join(words[1:2])
    if len(words) > 2 and f"{name} {following}" in listed("runners"):
        return 2
    if name in listed("script_runners"):  # yarn jest
        return int(following in listed("programs", "checks"))
    if "@" in words[0][1:] and "--" in words:  # mise exec node@22 -- npm test
        return 1
    return int(name in listed("wrappers") and following not in ("", "-v"))


def _operands(program: str, arguments: list[str]) -> list[str]:
    """The arguments that are neither options nor their values."""
    found = []
    for previous, word in zip(["", *arguments], arguments, strict=False):
        is_value = previous.startswith("-") and takes_value(program, previous)
        if word[:1] not in "-+" and not word.isdigit() and not is_value:
            found.append(word)
    return found


def _is_inline_script(program: str, arguments: list[str]) -> bool:
    """With no arguments, the script is on standard input."""
    return program in listed("interpreters") and not {"-c", "-e", "-"}.isdisjoint(arguments[:3] or ["-"])


def _subcommand(program: str, plain: list[str]) -> tuple[list[str], list[str]]:
    plain = _without_filler(program, plain)
    depth = _depths().get(program, 0)
    if plain and posixpath.basename(plain[0]) in listed("nested_subcommands"):
        depth += 1
    return [word.removeprefix("./") for word in plain[:depth]], plain[depth:]


def _without_filler(program: str, plain: list[str]) -> list[str]:
    """Drop the `run` of `npm run test`, and the variables of `make test V=1`."""
    if program in listed("script_runners") and plain[:1] in (["run"], ["run-script"]):
        return plain[1:]
    if program in listed("task_runners"):
        return [word for word in plain if "=" not in word]
    return plain


def _role(command: list[str], family: str, targets: list[str]) -> Role:
    program = command[0]
    if program in listed("syntax"):
        return Role.SYNTAX
    if program in listed("questions") or family in listed("asking_subcommands"):
        return Role.QUESTION
    if _only_looks(command, family):
        return Role.LOOKUP
    if _is_check(command, family, targets):
        return Role.CHECK
    return Role.ACTION


def _only_looks(command: list[str], family: str) -> bool:
    program = command[0]
    if program in listed("lookups"):
        return not changes_of(command)
    subcommand = f"{program} {family.rpartition(' ')[2]}"
    flags = {word.partition("=")[0] for word in command[1:]}
    return subcommand in listed("looking_subcommands") or not flags.isdisjoint(options("probing", program))


def _is_check(command: list[str], family: str, targets: list[str]) -> bool:
    program = command[0]
    if program in ("git", "gh") or pattern("except").search(" ".join([family, *targets[:1]])):
        return False
    if program in listed("programs", "checks") or not options("checking", program).isdisjoint(command):
        return True
    tasks = []
    if program in listed("task_runners"):
        tasks = targets
    if not listed("bare", "checks").isdisjoint([family, *(f"{program} {task}" for task in tasks)]):
        return True
    name = family.rpartition(" ")[2]
    if name == program or (program in listed("interpreters") and "." in name):
        return _is_check_script(posixpath.basename(name))
    return not listed("tasks", "checks").isdisjoint(name_parts(" ".join([name, *tasks])))


def _is_check_script(name: str) -> bool:
    last = re.split(r"[-_.]", posixpath.splitext(name)[0])[-1]
    return last.lower() in listed("tasks", "checks") or bool(pattern("script").search(name))


def _copies(paths: list[str], moves: bool) -> list[tuple[str, bool]]:
    if len(paths) < 2:
        return []
    *sources, target = paths
    changes = []
    if moves:
        changes += [(path, True) for path in sources]
    if len(sources) > 1 or target.endswith(("/", ".")):
        changes += [(posixpath.join(target, posixpath.basename(path)), False) for path in sources]
    else:
        changes.append((target, False))
    return changes
