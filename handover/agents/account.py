"""Finding the way back to a session's account, and proving that it still leads there.

This process may have another session's environment, and the user may have another login by now.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from handover.host import accounts, logins

ANOTHER_LOGIN = "the stored login is no longer the one that the session used"


class NoRouteError(Exception):
    """The session's account or provider cannot be reached, or not be proved to be its own, so no call is made."""


class NoKeyError(NoRouteError):
    """Another process may have the session's key."""


class AccountEvidence(Struct, frozen=True):
    """What a session left of its account."""

    session: str
    agent: str
    transcript: Path
    root: str
    # Variables and fingerprints, as `host.accounts` notes them. Empty for a session that no hook has reported.
    noted: Mapping[str, str]
    # The same of the agent's session before this one.
    noted_before: Mapping[str, str] = {}
    # A summarizer that the user named needs none.
    needs_proof: bool = True

    def plain(self, name: str) -> str:
        """A value that was noted as it is, and not as a fingerprint."""
        value = self.noted.get(name, "")
        if not value.startswith(accounts.PLAIN):
            return ""
        return value[1:]

    def model_in(self, agent: str) -> str:
        if agent != self.agent:
            return ""
        return self.plain(accounts.MODEL)

    def environment(self, prefixes: Iterable[str], *others: Mapping[str, str]) -> dict[str, str | None]:
        """The variables with these prefixes as the session had them, and None for those that it did not have.

        A key is taken from this process or from `others`, wherever its fingerprint is found.
        """
        starts = tuple(prefixes)
        names = sorted(name for name in {*os.environ, *self.noted} if name.startswith(starts))
        return self.variables(["HOME", *names], *others)

    def variables(self, names: Iterable[str], *others: Mapping[str, str]) -> dict[str, str | None]:
        if not self.noted:
            return {}
        return {name: self._value(name, others) for name in names if accounts.is_noted(name)}

    def _value(self, name: str, others: tuple[Mapping[str, str], ...]) -> str | None:
        if name not in self.noted:
            return None
        if self.noted[name].startswith(accounts.PLAIN):
            return self.plain(name)
        for source in (os.environ, *others):
            if name in source and accounts.mark(name, source[name], self.session) == self.noted[name]:
                return source[name]
        if name.startswith(self._files.hidden_variables) or any(name in source for source in others):
            raise NoRouteError(f"the session's {name} is not the one that a call would use")
        raise NoKeyError(f"the session's {name} is not in this environment")

    @property
    def _files(self) -> logins.Files:
        return logins.BY_AGENT.get(self.agent, logins.Files())

    def require_seen_by_hook(self) -> None:
        """A hook must have seen the client, and no option on its command line that a call cannot follow."""
        if not self.plain(accounts.CLIENT):
            raise NoRouteError("no hook saw which account and server the session used")
        if option := self.plain(accounts.OVERRIDE):
            raise NoRouteError(
                f"the session was started with `{option}`, which may choose another server or key"
            )

    def has_changed(self, name: str) -> bool:
        return name in self.plain(accounts.CHANGED).split(",")

    def require_the_same_settings(self, env: Mapping[str, str | None], prefixes: Iterable[str]) -> None:
        """They must have held through the whole session, also where it was resumed, and hold now."""
        starts = ("HOME", accounts.OVERRIDE, accounts.PROFILE, *prefixes)
        for name in self.plain(accounts.CHANGED).split(","):
            if name.startswith(starts) and not name.endswith("_MODEL"):
                what = name if name.isupper() else "command line"
                raise NoRouteError(f"the session's {what} changed while it ran, or when it was resumed")
        now = accounts.fingerprint(self._files.settings({**os.environ, **env}, self.plain(accounts.PROFILE)))
        if self.has_changed(accounts.SETTINGS) or now != self.noted.get(accounts.SETTINGS):
            raise NoRouteError(
                "the settings that choose a server or a key have changed since the session began"
            )

    def require_unwritten(self, paths: Iterable[Path]) -> None:
        """For an administrator's files, of which a hook notes nothing."""
        for path in paths:
            if logins.written(str(path)) > float(self.plain(accounts.FIRST_SEEN) or 0):
                raise NoRouteError(f"{path} has changed since the session began")

    def require_the_same_login(self, env: Mapping[str, str | None]) -> None:
        if self.has_changed(accounts.LOGIN):
            raise NoRouteError("the login changed while the session ran, or before it was resumed")
        login = self._files.login({**os.environ, **env})
        fingerprint = accounts.fingerprint(self.session + login) if login else None
        if fingerprint != self.noted.get(accounts.LOGIN):
            raise NoRouteError(ANOTHER_LOGIN)


def value_in(env: Mapping[str, str | None], name: str) -> str:
    """A variable as a program will see it that is started with these changes."""
    return env.get(name, os.environ.get(name)) or ""


def home_in(env: Mapping[str, str | None]) -> Path:
    return Path(value_in(env, "HOME") or Path.home())
