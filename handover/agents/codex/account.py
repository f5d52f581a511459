"""The account and provider of a Codex session. Its rollout names the provider, and its hooks the profile."""

import base64
import contextlib
from pathlib import Path

from handover import config
from handover.agents.account import ANOTHER_LOGIN, AccountEvidence, NoRouteError, home_in, value_in
from handover.agents.codex.settings import home_of, managed_folder, read
from handover.agents.headless import Route
from handover.agents.readers import Json, table, text_of
from handover.host import accounts
from handover.host.json_decoder import decode_json
from handover.text import epoch, lazy_regex

_FOLDER, _DEFAULT = "CODEX_HOME", "openai"
_KEY, _TOKEN = "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"
_PROVIDER = lazy_regex(
    rb'"type": ?"(?:session_meta|thread_settings_applied)".*?"model_provider(?:_id)?": ?"([^"\\]+)"'
)
_SERVERS = ("model_providers", "openai_base_url", "chatgpt_base_url")
# Codex writes its own configuration as it starts.
_STARTUP_SECONDS = 2
_Env = dict[str, str | None]


def route(evidence: AccountEvidence) -> Route:
    if evidence.needs_proof:
        evidence.require_seen_by_hook()
    known = config.load("agents")
    prefixes = list(known["codex"]["account_variables"])
    env = evidence.environment(prefixes) or _folder_of(evidence)
    home = Path(value_in(env, _FOLDER) or home_in(env) / ".codex").expanduser()
    profile = evidence.plain(accounts.PROFILE)
    settings, (meta, providers) = _settings(home, profile), _rollout(evidence)
    configured = text_of(settings.get("model_provider")) or _DEFAULT
    provider = providers[-1] if providers else configured
    definition = table(table(settings.get("model_providers")).get(provider))
    if not definition and provider not in (*known["codex"]["providers"], *known["codex"]["cloud_providers"]):
        raise NoRouteError(f"the session's provider {provider} is not in your Codex configuration")
    prefixes += _key_names(definition)
    env |= evidence.variables(_key_names(definition))
    if provider in known["codex"]["cloud_providers"]:
        prefixes += known["cloud"]["variables"]
        env |= evidence.environment(known["cloud"]["variables"])
    if env.get(_KEY) and (meta.get("creator_account_id") or meta.get("source") != "exec"):
        env[_KEY] = None  # Only `codex exec` takes it, so the call would leave the session's login.
    if evidence.needs_proof:
        if len(set(providers)) > 1:
            raise NoRouteError("the session was resumed with another provider")
        if (key := text_of(definition.get("env_key"))) and not accounts.is_noted(key):
            raise NoRouteError(f"hooks do not note {key}; they would if its name had KEY or TOKEN in it")
        evidence.require_the_same_settings(env, prefixes)
        _require_no_other_settings(evidence, meta, home)
        _require_the_same_creator(meta, home)
        takes_the_login = provider == _DEFAULT or definition.get("requires_openai_auth")
        if takes_the_login and not (env.get(_KEY) or env.get(_TOKEN)):
            _require_the_same_login(evidence, env, meta)
    flags = ["--profile", profile] if profile else []
    if provider != configured:
        flags += ["-c", f"model_provider={provider}"]
    return Route(env, tuple(flags), model=evidence.model_in("codex"))


def _require_no_other_settings(evidence: AccountEvidence, meta: Json, home: Path) -> None:
    known = config.load("agents")["codex"]
    if (
        evidence.plain(accounts.CLIENT) == accounts.SERVER
        and meta.get("originator") not in known["interfaces"]
    ):
        raise NoRouteError("the program that ran the session can choose its own server")
    start = Path(text_of(meta.get("cwd")) or evidence.root)
    for folder in (start, *start.parents):
        path = folder / ".codex/config.toml"
        is_the_users = path.parent in (home, Path.home() / ".codex")
        if folder.is_relative_to(evidence.root) and not is_the_users and read(path).keys() & _SERVERS:
            raise NoRouteError(f"{path} names a server, which the call cannot follow")
    evidence.require_unwritten(managed_folder().glob("*.toml"))
    if _may_have_read_other_settings(evidence, epoch(text_of(meta.get("timestamp")))):
        raise NoRouteError(
            "your Codex configuration was changed between the session's start and its first prompt"
        )


def _may_have_read_other_settings(evidence: AccountEvidence, began: float) -> bool:
    """No hook runs before the first prompt. An earlier session can show that a change by then was a harmless one."""
    if not began or float(evidence.plain(accounts.WRITTEN) or 0) <= began + _STARTUP_SECONDS:
        return False
    was_before = 0 < float(evidence.noted_before.get(accounts.FIRST_SEEN, "")[1:] or 0) < began
    return not (
        was_before and evidence.noted_before.get(accounts.SETTINGS) == evidence.noted[accounts.SETTINGS]
    )


def _require_the_same_creator(meta: Json, home: Path) -> None:
    """The people of one workspace share its account id."""
    if not meta.get("creator_account_id"):
        return
    try:
        tokens = table(table(decode_json((home / "auth.json").read_bytes())).get("tokens"))
    except (OSError, ValueError, RecursionError):
        raise NoRouteError(f"{home / 'auth.json'} does not show which login is stored") from None
    user = _user_in(text_of(tokens.get("id_token")))
    is_another_user = user and meta.get("creator_user_id", user) != user
    if is_another_user or meta["creator_account_id"] != tokens.get("account_id"):
        raise NoRouteError(ANOTHER_LOGIN)


def _user_in(token: str) -> str:
    try:
        claims = table(decode_json(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    except (IndexError, ValueError, RecursionError):
        return ""
    return text_of(table(claims.get("https://api.openai.com/auth")).get("chatgpt_user_id"))


def _require_the_same_login(evidence: AccountEvidence, env: _Env, meta: Json) -> None:
    if accounts.LOGIN not in evidence.noted:
        raise NoRouteError("Codex's auth.json does not show which login the session used")
    evidence.require_the_same_login(env)
    may_be_older = evidence.plain(accounts.OLDER_LOGIN) or evidence.has_changed(accounts.OLDER_LOGIN)
    if may_be_older and not meta.get("creator_account_id"):
        raise NoRouteError(
            "you logged in while Codex was running, and it may have kept its earlier key. "
            "`codex app-server daemon stop` makes it take the new one"
        )


def _folder_of(evidence: AccountEvidence) -> _Env:
    """With no word from a hook, the rollout's folder tells the account."""
    home = home_of(evidence.transcript)
    if not home or evidence.agent != "codex":
        return {}
    return {_FOLDER: str(home)}


def _rollout(evidence: AccountEvidence) -> tuple[Json, list[str]]:
    """Its first record, and each provider that it names."""
    if evidence.agent != "codex":
        return {}, []
    meta, providers = {}, []
    with contextlib.suppress(OSError, ValueError, RecursionError), evidence.transcript.open("rb") as rollout:
        meta = table(table(decode_json(rollout.readline())).get("payload"))
        rollout.seek(0)
        for line in rollout:
            if b'"model_provider' in line and (found := _PROVIDER.search(line)):
                providers.append(found[1].decode("utf-8", "replace"))
    if evidence.needs_proof and not meta:
        raise NoRouteError("the session's rollout, which names its account and provider, cannot be read")
    return meta, providers


def _settings(home: Path, profile: str) -> Json:
    """Older versions keep their profiles inside the configuration."""
    base = read(home / "config.toml")
    inner = table(table(base.get("profiles")).get(profile or text_of(base.get("profile"))))
    settings = _merged(base, inner)
    if profile:
        settings = _merged(settings, read(home / f"{profile}.config.toml"))
    return settings


def _merged(base: Json, layer: Json) -> Json:
    inner = {
        key: _merged(table(base.get(key)), part) for key, part in layer.items() if isinstance(part, dict)
    }
    return base | layer | inner


def _key_names(provider: Json) -> list[str]:
    names = [provider.get("env_key"), *table(provider.get("env_http_headers")).values()]
    return list(filter(None, map(text_of, names)))
