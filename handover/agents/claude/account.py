"""The account and provider of a Claude Code session."""

import contextlib
from pathlib import Path

from handover import config
from handover.agents import versions
from handover.agents.account import ANOTHER_LOGIN, AccountEvidence, NoRouteError, home_in, value_in
from handover.agents.claude.settings import PROJECT_FILES, managed_files, read
from handover.agents.headless import Route
from handover.agents.readers import Json, table, text_of
from handover.host.json_decoder import decode_json

_KEY, _TOKEN, _FOLDER = "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"
# The call runs outside the project, and does not run a project's commands.
_KEY_COMMANDS = ("apiKeyHelper", "awsCredentialExport")
_OWN_KEYS = (_KEY, "ANTHROPIC_AUTH_TOKEN", _TOKEN)
_OWNER = ("accountUuid", "organizationUuid")
_Env = dict[str, str | None]


def route(evidence: AccountEvidence) -> Route:
    if evidence.needs_proof:
        evidence.require_seen_by_hook()
    env = evidence.environment([_FOLDER]) or _folder_of(evidence)
    folder, state = _folder_and_state(env)
    users, projects = read(folder / "settings.json"), _project_settings(evidence, folder)
    prefixes = _prefixes(evidence)
    _require_no_other_way(evidence, projects, prefixes)
    env |= evidence.environment(prefixes, *map(_variables, (*projects, users, *map(read, managed_files()))))
    overrides = _overrides(env, _variables(users))
    if _is_refused((_variables(users) | overrides).get(_KEY, value_in(env, _KEY)), state, evidence):
        env[_KEY], overrides[_KEY] = None, ""
    if evidence.needs_proof:
        evidence.require_the_same_settings(env, (_FOLDER, *prefixes))
        _require_no_new_variable(evidence, users, prefixes)
        _require_the_same_owner(evidence, env, users, state)
    return Route(env, overrides=overrides, model=evidence.model_in("claude"))


def _require_no_new_variable(evidence: AccountEvidence, users: Json, prefixes: tuple[str, ...]) -> None:
    """The session's hooks inherited each variable of its settings but the token. An administrator's beat ours."""
    for name in _variables(users):
        if name.startswith(prefixes) and name != _TOKEN and name not in evidence.noted:
            raise NoRouteError(f"your Claude Code settings have {name}, which the session did not have")
    for path in managed_files():
        settings = read(path)
        names = (*settings, *_variables(settings))
        if any(name.startswith(prefixes) or name in _KEY_COMMANDS for name in names):
            evidence.require_unwritten([path])


def _require_the_same_owner(evidence: AccountEvidence, env: _Env, users: Json, state: Json) -> None:
    """A transcript names its first login only, also when it is resumed under another. The hooks show the rest."""
    owners, version = _owners(evidence.transcript)
    if not owners and _has_own_key(evidence, env, users):
        return
    stored_login = tuple(text_of(table(state.get("oauthAccount")).get(key)) for key in _OWNER)
    if owners - {stored_login}:
        raise NoRouteError(ANOTHER_LOGIN)
    evidence.require_the_same_login(env)
    first = versions.parse(config.load("clients/claude-records")["since"]["session_owner"])
    is_older = bool(version and first and version < first)
    if not (owners or state.get("primaryApiKey") or (is_older and state.get("oauthAccount"))):
        raise NoRouteError(
            "the session's transcript does not name the stored login, so it may have used another"
        )


def _has_own_key(evidence: AccountEvidence, env: _Env, users: Json) -> bool:
    """Whether the call takes no stored login. Each of these was already found to be as the session had it."""
    levels = [users, *map(read, managed_files())]
    in_settings = any(level.get("apiKeyHelper") or _TOKEN in _variables(level) for level in levels)
    return in_settings or _is_in_cloud(evidence) or any(map(env.get, _OWN_KEYS))


def _owners(transcript: Path) -> tuple[set[tuple[str, ...]], versions.Version | None]:
    """The logins that a transcript names, and the release that began it."""
    owners, version = set(), None
    with contextlib.suppress(OSError), transcript.open("rb") as lines:
        for line in lines:
            if b'"session-owner"' not in line and (version or b'"version"' not in line):
                continue
            with contextlib.suppress(ValueError, RecursionError):
                record = table(decode_json(line))
                version = version or versions.parse(text_of(record.get("version")))
                if record.get("type") == "session-owner":
                    owners.add(tuple(text_of(record.get(key)) for key in _OWNER))
    return owners, version


def _folder_and_state(env: _Env) -> tuple[Path, Json]:
    if named := value_in(env, _FOLDER):
        folder = Path(named).expanduser()
        return folder, read(folder / ".claude.json")
    return home_in(env) / ".claude", read(home_in(env) / ".claude.json")


def _overrides(env: _Env, users: dict[str, str]) -> dict[str, str]:
    """The user's settings beat the environment, and only `--settings` beats them."""
    return {name: own for name, value in users.items() if (own := env.get(name)) is not None and own != value}


def _folder_of(evidence: AccountEvidence) -> _Env:
    """With no word from a hook, the transcript's folder tells the account."""
    folders = evidence.transcript.parents
    if evidence.agent != "claude" or len(folders) < 3 or folders[1].name != "projects":
        return {}
    if folders[2] == Path.home() / ".claude":
        return {_FOLDER: None}
    return {_FOLDER: str(folders[2])}


def _is_in_cloud(evidence: AccountEvidence) -> bool:
    switches = config.load("agents")["claude"]["cloud_switches"]
    return any(evidence.plain(name) not in ("", "0", "false") for name in switches)


def _prefixes(evidence: AccountEvidence) -> tuple[str, ...]:
    known = config.load("agents")
    if _is_in_cloud(evidence):
        return (*known["claude"]["account_variables"], *known["cloud"]["variables"])
    return tuple(known["claude"]["account_variables"])


def _variables(settings: Json) -> dict[str, str]:
    return {name: str(value) for name, value in table(settings.get("env")).items() if value}


def _project_settings(evidence: AccountEvidence, users_folder: Path) -> list[Json]:
    root = Path(evidence.plain("CLAUDE_PROJECT_DIR") or evidence.root)
    if evidence.agent != "claude" or root / ".claude" == users_folder:
        return []
    return [read(root / name) for name in PROJECT_FILES]


def _require_no_other_way(evidence: AccountEvidence, projects: list[Json], prefixes: tuple[str, ...]) -> None:
    for settings in projects:
        unseen = [
            name for name in _variables(settings) if name.startswith(prefixes) and name not in evidence.noted
        ]
        if names := [*filter(settings.get, _KEY_COMMANDS), *unseen]:
            raise NoRouteError(
                f"the project's Claude Code settings have {names[0]}, which the call cannot follow"
            )


def _is_refused(key: str, state: Json, evidence: AccountEvidence) -> bool:
    """The interface asks before it uses a key, and remembers the answer by the key's end. `-p` uses it regardless."""
    refused = table(state.get("customApiKeyResponses")).get("rejected")
    if not (key and isinstance(refused, list) and key.strip()[-20:] in refused):
        return False
    if evidence.plain("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        raise NoRouteError(f"the session ran on an {_KEY} that you have told Claude Code not to use")
    return True
