"""The account and provider of a Claude Code session."""

from pathlib import Path

from handover import config
from handover.agents.base import Json, table
from handover.agents.calls import Route
from handover.agents.claude.settings import PROJECT_FILES, managed_files, read
from handover.agents.routes import NoRouteError, Trail, home_in, value_in

_KEY, _TOKEN, _FOLDER = "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"
# The call runs outside the project, and does not run a project's commands.
_KEY_COMMANDS = ("apiKeyHelper", "awsCredentialExport")
_Env = dict[str, str | None]


def route(trail: Trail) -> Route:
    env = trail.environment([_FOLDER]) or _folder_of(trail)
    folder, state = _folder_and_state(env)
    users, projects = read(folder / "settings.json"), _project_settings(trail, folder)
    prefixes = _prefixes(trail)
    _require_no_other_way(trail, projects, prefixes)
    env |= trail.environment(prefixes, *map(_variables, (*projects, users, *map(read, managed_files()))))
    if env.get(_TOKEN, "") is None and not _has_login(folder, state):
        del env[_TOKEN]  # The client hides this one from its hooks, and the session can have had no other.
    overrides = _overrides(env, _variables(users))
    if _is_refused((_variables(users) | overrides).get(_KEY, value_in(env, _KEY)), state, trail):
        env[_KEY], overrides[_KEY] = None, ""
    return Route(env, overrides=overrides, model=trail.model_in("claude"))


def _folder_and_state(env: _Env) -> tuple[Path, Json]:
    if named := value_in(env, _FOLDER):
        folder = Path(named).expanduser()
        return folder, read(folder / ".claude.json")
    return home_in(env) / ".claude", read(home_in(env) / ".claude.json")


def _overrides(env: _Env, users: dict[str, str]) -> dict[str, str]:
    """The user's settings beat the environment, and only `--settings` beats them."""
    return {name: own for name, value in users.items() if (own := env.get(name)) is not None and own != value}


def _folder_of(trail: Trail) -> _Env:
    """With no word from a hook, the transcript's place tells the account."""
    folders = trail.transcript.parents
    if trail.agent != "claude" or len(folders) < 3 or folders[1].name != "projects":
        return {}
    return {_FOLDER: None if folders[2] == Path.home() / ".claude" else str(folders[2])}


def _prefixes(trail: Trail) -> tuple[str, ...]:
    known = config.load("agents")
    in_cloud = any(trail.plain(name) not in ("", "0", "false") for name in known["claude"]["cloud_switches"])
    return (*known["claude"]["account_variables"], *(known["cloud"]["variables"] if in_cloud else ()))


def _variables(settings: Json) -> dict[str, str]:
    return {name: str(value) for name, value in table(settings.get("env")).items() if value}


def _project_settings(trail: Trail, users_folder: Path) -> list[Json]:
    root = Path(trail.plain("CLAUDE_PROJECT_DIR") or trail.root)
    if trail.agent != "claude" or root / ".claude" == users_folder:
        return []
    return [read(root / name) for name in PROJECT_FILES]


def _require_no_other_way(trail: Trail, projects: list[Json], prefixes: tuple[str, ...]) -> None:
    for settings in projects:
        unseen = [
            name for name in _variables(settings) if name.startswith(prefixes) and name not in trail.marks
        ]
        if names := [*filter(settings.get, _KEY_COMMANDS), *unseen]:
            raise NoRouteError(
                f"the project's Claude Code settings have {names[0]}, which the call cannot follow"
            )


def _has_login(folder: Path, state: Json) -> bool:
    return bool(state.get("oauthAccount")) or (folder / ".credentials.json").exists()


def _is_refused(key: str, state: Json, trail: Trail) -> bool:
    """The interface asks before it uses a key, and remembers the answer by the key's end. `-p` uses it regardless."""
    refused = table(state.get("customApiKeyResponses")).get("rejected")
    if not (key and isinstance(refused, list) and key.strip()[-20:] in refused):
        return False
    if trail.plain("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        raise NoRouteError(f"the session ran on an {_KEY} that you have told Claude Code not to use")
    return True
