"""Settings, by level: package, user, project, local, environment. The later level wins."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from handover import agents, config
from handover.errors import HandoverError
from handover.host import files, places, system

Value = bool | int | float | str | list[str]

# A project's file may come from a stranger: these can run nothing, enable nothing and spend nothing.
PROJECT_KEYS = ("note.file", "note.template", "note.level", "note.budget", "share.min_changed_files")
_ALIASES = {
    "share.min_changed_files": ("HANDOFF_MIN_CHANGED_FILES",),
    "records.folder": ("SESSION_HANDOVER_DIR",),
}
_CHOICES: dict[str, tuple[Value, ...]] = {
    "note.level": (0, 1, 2, 3),
    "sessions.unattended": ("auto", "ignore", "record"),
    "records.format": ("json", "markdown"),
    "summarizer.agent": ("", *agents.NAMES),
}
_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_SWITCHES = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
# An agent obeys these files, so a project must not be able to have the note written there.
_INSTRUCTIONS = ("claude", "claude.local", "agents", "agents.override", "gemini", "qwen", "memory", "skill")


class Settings(Struct, frozen=True):
    values: dict[str, Value]
    # For each key, the level and the file or variable that it came from.
    sources: dict[str, tuple[str, str]]
    # A bad setting is skipped and named here: it must not stop the note from being updated.
    problems: list[str] = []
    # The levels at which something could not be read that may have named another summarizer.
    unclear: list[str] = []
    # The same for the folders that are excluded from `on --everywhere`.
    exclusions_unclear: list[str] = []

    def flag(self, key: str) -> bool:
        return bool(self.values[key])

    def number(self, key: str) -> float:
        value = self.values[key]
        assert isinstance(value, int | float)
        return value

    def text(self, key: str) -> str:
        return str(self.values[key])

    def words(self, key: str) -> list[str]:
        value = self.values[key]
        assert isinstance(value, list)
        return value


def defaults() -> dict[str, Value]:
    own = {f"{name}.{key}": "" for name in agents.NAMES for key in ("model", "bin")}
    flags: dict[str, Value] = {f"launch.{name}": [] for name in agents.NAMES}
    return {**dict(_flatten(config.load("defaults"))), **own, **flags}


def file_of(level: str, place: places.Place) -> Path:
    """The settings file of the level "user", "project" or "local"."""
    if level == "project":
        return files.inside(Path(place.root), ".handover/config.toml")
    return Path(places.config_folder() if level == "user" else place.state, "config.toml")


def load(place: places.Place) -> Settings:
    values = defaults()
    settings = Settings(values, dict.fromkeys(values, ("package", "")))
    for level in ("user", "project", "local"):
        try:
            path = file_of(level, place)
            found = _read(path)
        except HandoverError as error:
            settings.problems.append(str(error))
            if level != "project":  # The file may have said to send nothing.
                settings.unclear.append(level)
                settings.exclusions_unclear.append(level)
            continue
        for key, value in found:
            _take(settings, key, value, level, str(path))
    for key in list(values):
        name = "HANDOVER_" + key.upper().replace(".", "_")
        for variable in (*_ALIASES.get(key, ()), "PB" + name, name):
            if os.environ.get(variable):
                _take(settings, key, parse(key, os.environ[variable]), "environment", variable)
    _look_for_mistyped_variables(settings)
    if settings.unclear:
        values["summarizer.enabled"] = False
        level = settings.unclear[0].replace("project", "package")
        settings.sources["summarizer.enabled"] = (level, "a setting that cannot be understood")
    return settings


def _look_for_mistyped_variables(settings: Settings) -> None:
    for variable in sorted(
        name for name in os.environ if name.startswith("HANDOVER_SUMM") and os.environ[name]
    ):
        key = variable.removeprefix("HANDOVER_").lower().replace("_", ".", 1)
        if key not in settings.values:
            _take(settings, key, "", "environment", variable)


def _take(settings: Settings, key: str, value: Any, level: str, where: str) -> None:
    try:
        settings.values[key] = checked(key, value, level, where)
        settings.sources[key] = (level, where)
    except HandoverError as error:
        if level != "project" and ("exclu" in key or "everyw" in key):
            settings.exclusions_unclear.append(level)
            settings.problems.append(f"{error} Until that is mended, `on --everywhere` records nothing.")
        elif _may_choose_the_summarizer(key):
            settings.unclear.append(level)
            settings.problems.append(f"{error} Until that is mended, no model is called.")
        else:
            settings.problems.append(str(error))


def _may_choose_the_summarizer(key: str) -> bool:
    import difflib

    names = key.split(".")
    return names[-1] in ("command", "agent") or bool(difflib.get_close_matches("summarizer", names, 1, 0.6))


def _read(path: Path) -> list[tuple[str, Any]]:
    try:
        return list(_flatten(tomllib.loads(files.read_text(path))))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (tomllib.TOMLDecodeError, RecursionError, OSError) as error:
        raise HandoverError(f"{path} cannot be read as TOML: {error}. Correct or remove it.") from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        key = prefix + name.strip().lower().replace("-", "_")
        if isinstance(value, dict):
            yield from _flatten(value, key + ".")
        else:
            yield key, value


def require_key(key: str, where: str = "") -> None:
    if key not in defaults():
        import difflib

        near = difflib.get_close_matches(key, defaults(), 1, 0.5)
        advice = f"Did you mean {near[0]}?" if near else "`handover config` lists them."
        raise HandoverError(f"{where and where + ': '}there is no setting {key}. {advice}")


def parse(key: str, text: str) -> Any:
    """Turn typed text into the key's type. Text that does not fit is left for `checked` to name."""
    kind = type(defaults().get(key, ""))
    try:
        if kind is bool:
            return _SWITCHES[text.strip().lower()]
        if kind is list:
            import shlex

            return tomllib.loads(f"v = {text}")["v"] if text.startswith("[") else shlex.split(text)
        return kind(text)
    except (KeyError, ValueError):
        return text


def checked(key: str, value: Any, level: str, where: str) -> Value:
    require_key(key, where)
    if level == "project" and key not in PROJECT_KEYS:
        raise HandoverError(f"{where}: a project's file cannot set {key}. Use `handover config set --local`.")
    kind = type(defaults()[key])
    if key in ("note.template", "records.format", "summarizer.agent", "sessions.unattended") and isinstance(
        value, str
    ):
        value = value.strip().lower()
    if type(value) is not kind and (kind, type(value)) != (float, int):
        wanted: str | None = _TYPE_NAMES.get(kind, "a list of words")
    else:
        wanted = _wanted(key, value)
    if wanted:
        raise HandoverError(f"{where}: {key} must be {wanted}, not {value!r}.")
    accepted: Value = value
    return accepted


def _wanted(key: str, value: Any) -> str | None:
    """Say what a value of the right type should have been, if it is out of range."""
    if key in _CHOICES:
        return None if value in _CHOICES[key] else "one of " + ", ".join(map(repr, _CHOICES[key]))
    if isinstance(value, list):
        return None if all(isinstance(word, str) for word in value) else "a list of words"
    return _wanted_number(key, value) if type(value) in (int, float) else _wanted_name(key, value)


def _wanted_number(key: str, value: float) -> str | None:
    if key in ("reading.timeout", "summarizer.timeout", "summarizer.attempts"):
        return None if 0 < value < 1e9 else "above 0"
    return None if 0 <= value < 1e9 else "0 or more"


def _wanted_name(key: str, value: str) -> str | None:
    if key == "note.file":
        plain = re.fullmatch(r"(?:\w[\w .-]*/)*\w[\w .-]*\.md", value, re.IGNORECASE)
        if not plain or PurePosixPath(value).stem.lower() in _INSTRUCTIONS:
            return "a .md file inside the project that is neither hidden nor an agent's instruction file"
    if key == "note.template" and value not in (names := template_names()):
        return "one of " + ", ".join(names)
    return None


def template_names() -> list[str]:
    from handover import templates

    return sorted(path.stem for path in Path(templates.FOLDER, "notes").glob("*.md"))


def store(place: places.Place, level: str, key: str, value: Value | None) -> Path:
    """Set a key in one level's file, or remove it with None. Comments stay."""
    import tomlkit

    path = file_of(level, place)
    if value is not None:
        checked(key, value, level, str(path))
    _read(path)
    document = tomlkit.parse(files.read_text(path) if path.exists() else "")
    *tables, name = key.split(".")
    table: Any = document
    for part in tables:
        table = table.setdefault(part, tomlkit.table())
        if not isinstance(table, Mapping):
            raise HandoverError(f"{path}: {part} should be a table. Remove that line.")
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value
    path.parent.mkdir(mode=0o777 if level == "project" else 0o700, parents=True, exist_ok=True)
    files.write_atomic(path, tomlkit.dumps(document))
    return path


def program_of(agent: str, settings: Settings) -> str | None:
    """The full path of an agent's program, if it is installed."""
    return system.find_program(os.path.expanduser(settings.text(f"{agent}.bin") or agent))
