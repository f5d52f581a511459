"""Settings, by level: package, user, project, local, environment. The later level wins."""

import functools
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import asdict

from handover import agents, config, templates
from handover.errors import HandoverError
from handover.host import files, folders, system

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
    # Those that have a model pass. Asking the agents would load them all.
    "summarizer.agent": (
        "",
        *(name for name in agents.NAMES if "models" in config.load("agents").get(name, {})),
    ),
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


class NoteSettings(Struct, frozen=True):
    file: str
    in_tree: bool
    lines_added: list[str]
    template: str
    level: int
    budget: int


class SessionSettings(Struct, frozen=True):
    unattended: str


class SearchSettings(Struct, frozen=True):
    meaning: bool


class EverywhereSettings(Struct, frozen=True):
    exclude: list[str]


class ReadingSettings(Struct, frozen=True):
    timeout: float
    stay_seconds: float


class SummarizerSettings(Struct, frozen=True):
    enabled: bool
    agent: str
    command: list[str]
    timeout: float
    quiet_seconds: float
    retry_seconds: float
    attempts: int
    daily_calls: int


class ShareSettings(Struct, frozen=True):
    handover: bool
    per_branch: bool
    prompts: bool
    min_changed_files: int


class CompactionSettings(Struct, frozen=True):
    warn: bool
    backup: bool
    checkpoint_minutes: float
    checkpoint_tokens: int


class RecordSettings(Struct, frozen=True):
    format: str
    folder: str


class StateSettings(Struct, frozen=True):
    in_repository: bool


class AgentSettings(Struct, frozen=True):
    """The keys `NAME.model`, `NAME.bin` and `launch.NAME`."""

    model: str
    bin: str
    launch: list[str]


class Setting(Struct, frozen=True):
    value: Value
    level: str = "package"
    # The file or variable that it came from.
    where: str = ""


class Settings(Struct, frozen=True):
    """Each key of `config/defaults.toml` is a field here, under the same name."""

    redact: bool
    notices: bool
    resume_at_reset: bool
    note: NoteSettings
    sessions: SessionSettings
    search: SearchSettings
    everywhere: EverywhereSettings
    reading: ReadingSettings
    summarizer: SummarizerSettings
    share: ShareSettings
    compaction: CompactionSettings
    records: RecordSettings
    state: StateSettings
    agents: dict[str, AgentSettings]
    # For the commands that list or change settings, and so must know where each came from.
    by_key: dict[str, Setting]
    # A bad setting is skipped and named here: it must not stop the note from being updated.
    problems: list[str]
    # The levels at which something could not be read that may have excluded a folder from `on --everywhere`.
    exclusions_unclear: list[str]


class _Gathered(Struct):
    """What the levels that were read so far have said."""

    by_key: dict[str, Setting]
    problems: list[str] = []
    # The levels at which something could not be read that may have named another summarizer.
    summarizer_unclear: list[str] = []
    exclusions_unclear: list[str] = []

    def take(self, key: str, value: Any, level: str, where: str) -> None:
        try:
            self.by_key[key] = Setting(checked(key, value, level, where), level, where)
        except HandoverError as error:
            if level != "project" and ("exclu" in key or "everyw" in key):
                self.exclusions_unclear.append(level)
                self.problems.append(f"{error} Until that is mended, `on --everywhere` records nothing.")
            elif _may_choose_the_summarizer(key):
                self.summarizer_unclear.append(level)
                self.problems.append(f"{error} Until that is mended, no model is called.")
            else:
                self.problems.append(str(error))

    def take_file(self, level: str, worktree: folders.Worktree) -> None:
        try:
            path = file_of(level, worktree)
            found = _read(path)
        except HandoverError as error:
            self.problems.append(str(error))
            if level != "project":  # The file may have said to send nothing.
                self.summarizer_unclear.append(level)
                self.exclusions_unclear.append(level)
            return
        for key, value in found:
            self.take(key, value, level, str(path))

    def take_environment(self) -> None:
        for key in list(self.by_key):
            name = "HANDOVER_" + key.upper().replace(".", "_")
            for variable in (*_ALIASES.get(key, ()), "PB" + name, name):
                if os.environ.get(variable):
                    self.take(key, parse(key, os.environ[variable]), "environment", variable)

        # A mistyped variable may have been meant to name another summarizer.
        for variable in sorted(name for name in os.environ if name.startswith("HANDOVER_SUMM")):
            key = variable.removeprefix("HANDOVER_").lower().replace("_", ".", 1)
            if os.environ[variable] and key not in self.by_key:
                self.take(key, "", "environment", variable)


@functools.cache
def defaults() -> Mapping[str, Value]:
    own = {f"{name}.{key}": "" for name in agents.NAMES for key in ("model", "bin")}
    flags: dict[str, Value] = {f"launch.{name}": [] for name in agents.NAMES}
    return {**dict(_flatten(config.load("defaults"))), **own, **flags}


def file_of(level: str, worktree: folders.Worktree) -> Path:
    """The settings file of the level "user", "project" or "local"."""
    if level == "project":
        return files.inside(Path(worktree.root), ".handover/config.toml")
    if level == "user":
        return Path(folders.config_folder(), "config.toml")
    return Path(worktree.state, "config.toml")


def load(worktree: folders.Worktree) -> Settings:
    gathered = _Gathered({key: Setting(value) for key, value in defaults().items()})
    for level in ("user", "project", "local"):
        gathered.take_file(level, worktree)
    gathered.take_environment()
    if gathered.summarizer_unclear:
        level = gathered.summarizer_unclear[0].replace("project", "package")
        gathered.by_key["summarizer.enabled"] = Setting(False, level, "a setting that cannot be understood")

    tables: dict[str, Any] = {}
    for key, setting in gathered.by_key.items():
        table, _, name = key.rpartition(".")
        if table:
            tables.setdefault(table, {})[name] = setting.value
        else:
            tables[name] = setting.value
    tables["agents"] = {name: tables[name] | {"launch": tables["launch"][name]} for name in agents.NAMES}
    return convert(tables | asdict(gathered), Settings)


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

            if text.startswith("["):
                return tomllib.loads(f"v = {text}")["v"]
            return shlex.split(text)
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
    if type(value) in (int, float):
        return _wanted_number(key, value)
    return _wanted_name(key, value)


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
    return sorted(path.stem for path in Path(templates.FOLDER, "notes").glob("*.md"))


def store(worktree: folders.Worktree, level: str, key: str, value: Value | None) -> Path:
    """Set a key in one level's file, or remove it with None. Comments stay."""
    from handover.host import toml_editor

    path = file_of(level, worktree)
    if value is not None:
        checked(key, value, level, str(path))
    _read(path)
    text = files.read_text(path) if path.exists() else ""
    names = key.split(".")
    if len(names) > 1 and not isinstance(tomllib.loads(text).get(names[0], {}), dict):
        raise HandoverError(f"{path}: {names[0]} should be a table. Remove that line.")
    if value is None:
        text = toml_editor.remove(text, names)
    else:
        text = toml_editor.put(text, names, value)
    path.parent.mkdir(mode=0o777 if level == "project" else 0o700, parents=True, exist_ok=True)
    files.write_atomic(path, text)
    return path


def program_of(agent: str, settings: Settings) -> str | None:
    """The full path of an agent's program, if it is installed."""
    return system.find_program(os.path.expanduser(settings.agents[agent].bin or agent))
