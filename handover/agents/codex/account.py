"""The account and provider of a Codex session. Its rollout names the provider, and its hooks the profile."""

import base64
import contextlib
import re
import sys
from pathlib import Path

from handover import config
from handover.agents.account import ANOTHER_LOGIN, AccountEvidence, NoRouteError, home_in, value_in
from handover.agents.codex.settings import read
from handover.agents.headless import Route
from handover.agents.readers import Json, table, text_of
from handover.host import accounts
from handover.host.json_decoder import decode_json
from handover.text import epoch

_FOLDER, _DEFAULT = "CODEX_HOME", "openai"
_KEY, _TOKEN = "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"
_PROVIDER = re.compile(
    rb'"type": ?"(?:session_meta|thread_settings_applied)".*?"model_provider(?:_id)?": ?"([^"\\]+)"'
)
_SERVERS = ("model_providers", "openai_base_url", "chatgpt_base_url")
# Codex writes its own configuration as it starts.
_STARTUP_SECONDS = 2
_Env = dict[str, str | None]


def route(trail: AccountEvidence) -> Route:
    if trail.needs_proof:
        trail.require_a_witness()
    known = config.load("agents")
    prefixes = list(known["codex"]["account_variables"])
    env = trail.environment(prefixes) or _folder_of(trail)
    home = Path(value_in(env, _FOLDER) or home_in(env) / ".codex").expanduser()
    profile = trail.plain(accounts.PROFILE)
    settings, (meta, providers) = _settings(home, profile), _rollout(trail)
    configured = text_of(settings.get("model_provider")) or _DEFAULT
    provider = providers[-1] if providers else configured
    definition = table(table(settings.get("model_providers")).get(provider))
    if not definition and provider not in (*known["codex"]["providers"], *known["codex"]["cloud_providers"]):
        raise NoRouteError(f"the session's provider {provider} is not in your Codex configuration")
    prefixes += _key_names(definition)
    env |= trail.variables(_key_names(definition))
    if provider in known["codex"]["cloud_providers"]:
        prefixes += known["cloud"]["variables"]
        env |= trail.environment(known["cloud"]["variables"])
    if env.get(_KEY) and (meta.get("creator_account_id") or meta.get("source") != "exec"):
        env[_KEY] = None  # Only `codex exec` takes it, so the call would leave the session's login.
    if trail.needs_proof:
        if len(set(providers)) > 1:
            raise NoRouteError("the session was resumed with another provider")
        if (key := text_of(definition.get("env_key"))) and not accounts.is_noted(key):
            raise NoRouteError(f"hooks do not note {key}; they would if its name had KEY or TOKEN in it")
        trail.require_the_same_settings(env, prefixes)
        _require_no_other_settings(trail, meta, home)
        _require_the_same_creator(meta, home)
        if _takes_the_login(provider, definition) and not (env.get(_KEY) or env.get(_TOKEN)):
            _require_the_same_login(trail, env, meta)
    flags = ["--profile", profile] if profile else []
    if provider != configured:
        flags += ["-c", f"model_provider={provider}"]
    return Route(env, tuple(flags), model=trail.model_in("codex"))


def _require_no_other_settings(trail: AccountEvidence, meta: Json, home: Path) -> None:
    known = config.load("agents")["codex"]
    if trail.plain(accounts.CLIENT) == accounts.SERVER and meta.get("originator") not in known["interfaces"]:
        raise NoRouteError("the program that ran the session can choose its own server")
    start = Path(text_of(meta.get("cwd")) or trail.root)
    for folder in (start, *start.parents):
        path = folder / ".codex/config.toml"
        is_the_users = path.parent in (home, Path.home() / ".codex")
        if folder.is_relative_to(trail.root) and not is_the_users and read(path).keys() & _SERVERS:
            raise NoRouteError(f"{path} names a server, which the call cannot follow")
    trail.require_unwritten(
        Path(known["managed"].get(sys.platform, known["managed"]["linux"])).glob("*.toml")
    )
    if _may_have_read_other_settings(trail, epoch(text_of(meta.get("timestamp")))):
        raise NoRouteError(
            "your Codex configuration was changed between the session's start and its first prompt"
        )


def _may_have_read_other_settings(trail: AccountEvidence, began: float) -> bool:
    """No hook runs before the first prompt. An earlier session can show that a change by then was a harmless one."""
    if not began or float(trail.plain(accounts.WRITTEN) or 0) <= began + _STARTUP_SECONDS:
        return False
    was_before = 0 < float(trail.earlier.get(accounts.FIRST_SEEN, "")[1:] or 0) < began
    return not (was_before and trail.earlier.get(accounts.SETTINGS) == trail.marks[accounts.SETTINGS])


def _takes_the_login(provider: str, definition: Json) -> bool:
    return provider == _DEFAULT or bool(definition.get("requires_openai_auth"))


def _require_the_same_creator(meta: Json, home: Path) -> None:
    """The people of one workspace share its account id."""
    if not meta.get("creator_account_id"):
        return
    try:
        tokens = table(table(decode_json((home / "auth.json").read_bytes())).get("tokens"))
    except (OSError, ValueError, RecursionError):
        raise NoRouteError(f"{home / 'auth.json'} does not show which login is stored") from None
    user = _user_in(text_of(tokens.get("id_token")))
    if meta["creator_account_id"] != tokens.get("account_id") or (
        user and meta.get("creator_user_id", user) != user
    ):
        raise NoRouteError(ANOTHER_LOGIN)


def _user_in(token: str) -> str:
    try:
        claims = table(decode_json(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    except (IndexError, ValueError, RecursionError):
        return ""
    return text_of(table(claims.get("https://api.openai.com/auth")).get("chatgpt_user_id"))


def _require_the_same_login(trail: AccountEvidence, env: _Env, meta: Json) -> None:
    if accounts.LOGIN not in trail.marks:
        raise NoRouteError("Codex's auth.json does not show which login the session used")
    trail.require_the_same_login(env)
    may_be_older = trail.plain(accounts.OLDER_LOGIN) or trail.has_changed(accounts.OLDER_LOGIN)
    if may_be_older and not meta.get("creator_account_id"):
        raise NoRouteError(
            "you logged in while Codex was running, and it may have kept its earlier key. "
            "`codex app-server daemon stop` makes it take the new one"
        )


def _folder_of(trail: AccountEvidence) -> _Env:
    """With no word from a hook, the rollout's place tells the account."""
    folders = (
        folder for folder in trail.transcript.parents if folder.name in ("sessions", "archived_sessions")
    )
    sessions = next(folders, None)
    return {_FOLDER: str(sessions.parent)} if sessions and trail.agent == "codex" else {}


def _rollout(trail: AccountEvidence) -> tuple[Json, list[str]]:
    """Its first record, and each provider that it names."""
    if trail.agent != "codex":
        return {}, []
    meta, providers = {}, []
    with contextlib.suppress(OSError, ValueError, RecursionError), trail.transcript.open("rb") as rollout:
        meta = table(table(decode_json(rollout.readline())).get("payload"))
        rollout.seek(0)
        for line in rollout:
            if b'"model_provider' in line and (found := _PROVIDER.search(line)):
                providers.append(found[1].decode("utf-8", "replace"))
    if trail.needs_proof and not meta:
        raise NoRouteError("the session's rollout, which names its account and provider, cannot be read")
    return meta, providers


def _settings(home: Path, profile: str) -> Json:
    """Older versions keep their profiles inside the configuration."""
    base = read(home / "config.toml")
    inner = table(table(base.get("profiles")).get(profile or text_of(base.get("profile"))))
    return _merged(_merged(base, inner), read(home / f"{profile}.config.toml") if profile else {})


def _merged(base: Json, layer: Json) -> Json:
    inner = {
        key: _merged(table(base.get(key)), part) for key, part in layer.items() if isinstance(part, dict)
    }
    return base | layer | inner


def _key_names(provider: Json) -> list[str]:
    names = [provider.get("env_key"), *table(provider.get("env_http_headers")).values()]
    return list(filter(None, map(text_of, names)))
