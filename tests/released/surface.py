"""What a release offers: its Python names, its commands and flags, and the keys of its JSON."""

import ast
import importlib
import inspect
import json
from pathlib import Path

import click

_P = inspect.Parameter
_VARIADIC = {_P.VAR_POSITIONAL: "*", _P.VAR_KEYWORD: "**"}
# An editable install leaves these beside the package.
_SIBLINGS = ("config", "hooks", "tasks", "templates")


def python_names():
    """For each module, its public names: a function's parameters, a class's members, or None for a value."""
    return {name: _defined_in(name, path) for name, path in sorted(_modules())}


def _modules():
    for package in ("handover", *(f"handover.{name}" for name in _SIBLINGS)):
        folder = Path(importlib.import_module(package).__file__).parent
        for path in folder.rglob("*.py"):
            parts = [part for part in path.relative_to(folder).with_suffix("").parts if part != "__init__"]
            if not any(part.startswith("_") for part in parts):
                yield ".".join([package, *parts]), path


def _defined_in(name, path):
    module = importlib.import_module(name)
    names = {*_bound(ast.parse(path.read_bytes()).body), *vars(module).get("__all__", ())}
    return {
        name: _describe(getattr(module, name))
        for name in sorted(names)
        if _is_public(name) and hasattr(module, name)
    }


def _is_public(name):
    return not name.startswith("_")


def _bound(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.If):
            yield from _bound([*node.body, *node.orelse])
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
            yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


def _describe(value):
    if not (inspect.isclass(value) and value.__module__.startswith("handover")):
        return _parameters(value) if inspect.isroutine(value) else None
    own = [base for base in value.__mro__ if base.__module__.startswith("handover")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    members = {name: getattr(value, name, None) for name in sorted(filter(_is_public, names))}
    described = {
        name: _parameters(member) if inspect.isroutine(member) else None for name, member in members.items()
    }
    has_constructor = names & {"__init__", "_fields"} and not getattr(value, "_is_protocol", False)
    return {"()": _parameters(value) if has_constructor else None, **described}


def _parameters(function):
    """A signature as words: `name=` is optional, and `name:` must be given by keyword."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError):
        return None
    return " ".join(map(_word, parameters))


def _word(parameter):
    if parameter.kind in _VARIADIC:
        return _VARIADIC[parameter.kind]
    keyword = ":" if parameter.kind is _P.KEYWORD_ONLY else ""
    return parameter.name + keyword + ("" if parameter.default is _P.empty else "=")


def accepts(current, released):
    """Tell whether every call that fitted the released signature fits the current one."""
    now, then = current.split(), released.split()
    in_order = [
        [word.rstrip("=") for word in words if ":" not in word and word != "**"] for words in (now, then)
    ]
    now, then = ({word.rstrip(":="): word.endswith(("=", "*")) for word in words} for words in (now, then))
    return (
        in_order[0][: len(in_order[1])] == in_order[1]
        and all(name in now and (now[name] or not optional) for name, optional in then.items())
        and all(optional for name, optional in now.items() if name not in then)
    )


def lost_names(released):
    """A line for each released name that is gone, or takes other arguments."""
    for name, members in released.items():
        try:
            module = importlib.import_module(name)
        except Exception as error:
            yield f"{name} cannot be imported: {error!r}"
        else:
            yield from _lost_members(module, name, members)


def _lost_members(owner, path, members):
    fields = {name for base in getattr(owner, "__mro__", ()) for name in inspect.get_annotations(base)}
    for name, released in members.items():
        where = path if name == "()" else f"{path}.{name}"
        try:
            value = owner if name == "()" else getattr(owner, name)
        except Exception as error:
            if name not in fields:
                yield f"{where} is missing: {error!r}"
            continue
        if isinstance(released, dict):
            yield from _lost_members(value, where, released)
        elif released is not None and (
            (current := _parameters(value)) is None or not accepts(current, released)
        ):
            yield f"{where} took ({released}) and takes ({current})"


def command_line():
    """For each command, hidden ones too: its flags, its arguments by position, and the choices of each."""
    group = importlib.import_module("handover.cli.app").handover
    context = click.Context(group)
    commands = {name: group.get_command(context, name) for name in group.list_commands(context)}
    return {name: sorted(_usage(command)) for name, command in {"": group, **commands}.items()}


def _usage(command):
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
        else:
            value = "" if parameter.is_flag else " VALUE" * parameter.nargs
            names = [flag + value for flag in (*parameter.opts, *parameter.secondary_opts)]
        yield from names
        yield from (f"{names[0]} = {choice}" for choice in getattr(parameter.type, "choices", ()))


# In order, on the stored machine. First those that only read.
JSON_COMMANDS = (
    *("status", "jobs", "jobs 1", "doctor", "show", "board", "list", "make --session 11111111", "search tax"),
    *("why rounding", "history", "history --diff", "audit-compact --session 11111111", "snapshot", "audit"),
    *("compact-matrix", "config", "config get redact", "template path", "router status", "migrate --dry-run"),
    *(
        "retry --all",
        "flush",
        "save",
        "pin Squash",
        "forget Squash",
        "block Waiting",
        "resolve feature/export",
    ),
    *("history --restore 1", "prune", "config set note.level 2", "template sync", "router install", "trust"),
    *("hook-install", "hook-uninstall", "setup", "off", "on --claude", "uninstall"),
)


def json_keys(project, commands=JSON_COMMANDS):
    """For each command, the paths of the keys that it prints."""
    project.write("CLAUDE.md", "Changed since the snapshot.\n")
    project.git("branch", "-qD", "spike")
    found = {"logs": _log_keys(project)}
    for command in commands:
        done = project.run(*command.split(), "--json", env={"HANDOVER_NO_WORKER": "1"}, exit=None)
        assert done.stdout, f"{command}: {done.stderr}"
        found[command] = sorted(set(_paths(json.loads(done.stdout))))
    return found


def _log_keys(project):
    records = map(json.loads, project.out("logs", "--json").splitlines())
    return sorted({path for record in records for path in _paths(record)})


def _paths(value, above=""):
    if isinstance(value, list):
        for entry in value:
            yield from _paths(entry, above + "[]")
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield f"{above}.{key}"
            yield from _paths(entry, f"{above}.{key}")
