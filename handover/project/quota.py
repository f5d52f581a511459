"""How much of each account's quota is used, and until when it is limited. All projects share this."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct, to_builtins

from handover import config
from handover.agents import homes
from handover.agents.capabilities import Agent
from handover.host import accounts, files, folders, logins, named_homes
from handover.host.json_decoder import decode_json
from handover.model.events import Window
from handover.text import digest

FOLDER = "quota"
# The folders under a client's home that hold its transcripts.
_SESSION_FOLDERS = ("projects", "sessions", "archived_sessions", "session-state", ".gemini/tmp")


class AccountQuota(Struct):
    """What is known of one account. Each part has the time of the record that told it."""

    windows: list[Window] = []
    measured: float = 0.0
    # The last limit: when it was hit, and its reset if the client gave one.
    limited: float = 0.0
    resets: float = 0.0
    # For each model that has a limit of its own, when that ends.
    models: dict[str, float] = {}
    # For each window, the reset before which the user has been warned.
    warned: dict[str, float] = {}

    def current(self) -> list[Window]:
        return [window for window in self.windows if window.resets > time.time()]


def account(agent: Agent, transcript: str = "") -> str:
    """The account that a client would use if this process started it."""
    return _account(agent, transcript, os.environ)


def account_of_session(agent: Agent, transcript: str, session: str, signs: dict[str, str]) -> str:
    """By what the session's hooks saw. Empty if the user has logged in to another since."""
    env = {name: sign[1:] for name, sign in signs.items()}
    variable = named_homes.VARIABLES.get(agent.name, "")
    if not signs and (home := _home(agent, transcript)) != agent.source.home():
        env = {variable: str(home)}
    elif not signs and variable in os.environ:
        env = {variable: os.environ[variable]}
    login = signs.get(accounts.LOGIN)
    if login and login != accounts.fingerprint(session + _login(agent, env)):
        return ""
    return _account(agent, transcript, env)


def _account(agent: Agent, transcript: str, env: Mapping[str, str]) -> str:
    """Where the login cannot be read, the client's home folder stands for it."""
    others = config.load("agents").get(agent.name, {}).get("instead_of_login", [])
    holder = _login(agent, env) or str(_home(agent, transcript).resolve())
    return f"{agent.name}-{digest(holder, *filter(env.get, others))}"


def _login(agent: Agent, env: Mapping[str, str]) -> str:
    return logins.BY_AGENT.get(agent.name, logins.Files()).login(env)


def _home(agent: Agent, transcript: str) -> Path:
    """It need not be the one that this process would use."""
    holding = (
        folder.parent for folder in Path(transcript).parents if any(map(folder.match, _SESSION_FOLDERS))
    )
    home = agent.source.home()
    if Path(transcript).is_relative_to(home):
        return home
    return next(holding, home)


def _path(account: str) -> Path:
    return Path(folders.data_folder(), FOLDER, f"{account}.json")


def current(agent: Agent) -> AccountQuota:
    """Of the account that is logged in now."""
    return of_account(account(agent))


def in_home(agent: Agent, home: Path) -> AccountQuota:
    """Of the account that is logged in under another config folder."""
    env = {**os.environ, **homes.environment(agent.name, home)}
    any_transcript = home / config.load("agents")[agent.name]["sessions"]
    return of_account(_account(agent, str(any_transcript), env))


def of_account(account: str) -> AccountQuota:
    try:
        stored = decode_json(_path(account).read_bytes())
        return AccountQuota(**{**stored, "windows": [Window(**window) for window in stored["windows"]]})
    except (OSError, ValueError, TypeError, KeyError):  # The next turn tells it all again.
        return AccountQuota()


@contextlib.contextmanager
def changing(account: str) -> Iterator[AccountQuota]:
    path = _path(account)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(path.with_name("lock"), timeout=2):
        known = of_account(account)
        before = to_builtins(known)
        yield known
        if to_builtins(known) != before:
            files.write_atomic(path, json.dumps(to_builtins(known)), 0o600)
