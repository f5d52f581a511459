"""Keeping each account's quota up to date, and warning before its limit."""

import contextlib
import time
from collections.abc import Callable, Iterable

from msgspec import Struct

from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.model import events
from handover.model.events import Ending, Window
from handover.project import quota

WARNING_PERCENT = 90
# How long a limit that names no reset is taken to last.
_UNNAMED_SECONDS = 900
# A window's reset moves by a few seconds from one answer to the next.
_SAME_RESET = 600


class Signs(Struct):
    """The last of each kind of event that says something about the account."""

    measure: events.Quota | None = None
    limit: events.Ended | None = None
    answered: float = 0.0

    @classmethod
    def among(cls, found: Iterable[events.Event]) -> "Signs":
        signs = cls()
        for event in found:
            if isinstance(event, events.Quota):
                signs.measure = event
            elif isinstance(event, events.Ended) and event.how is Ending.LIMIT:
                # A reply that came before a limit does not lift it, however the two are dated.
                signs.limit, signs.answered = event, 0.0
            elif isinstance(event, events.Reply):
                signs.answered = event.at
        return signs


def learn(
    agent: Agent, transcript: str, signs: Signs, warn: Callable[[str], None] | None = None, account: str = ""
) -> None:
    """Store what the signs say. A warning counts as given only after `warn`, since a kill can come at any time.

    With no `account` they are about the one that is logged in now.
    """
    account = account or quota.account(agent, transcript)
    known = quota.of_account(account)
    if not (signs.measure or signs.limit or 0 < known.limited < signs.answered):
        return
    with contextlib.suppress(OSError, HandoverError), quota.changing(account) as stored:
        _update(stored, signs)
        if warn and (warning := _warning(agent, stored)):
            warn(warning)


def end_of(hit: float, resets: float) -> float:
    """When a limit is over, or worth another try."""
    return resets if resets > hit else hit + _UNNAMED_SECONDS


def limited_until(account: quota.AccountQuota, model: str = "") -> float:
    """When an account's limit ends, or 0 if it has none. A model's own limit counts only if that model is named."""
    own = (until for name, until in account.models.items() if name in model.lower())
    until = max([end_of(account.limited, account.resets), *own])
    return until if until > time.time() else 0.0


def describe(window: Window) -> str:
    return f"{window.percent:.0f}% of its {window.name} quota, which resets {local_time(window.resets)}"


def local_time(moment: float) -> str:
    """For the user, on their own clock."""
    local = time.localtime(moment)
    if local[:3] == time.localtime()[:3]:
        return time.strftime("at %H:%M", local)
    return time.strftime("on %a %b %d at %H:%M", local)


def _update(account: quota.AccountQuota, signs: Signs) -> None:
    measure = signs.measure
    if measure and measure.at >= account.measured and measure.windows != tuple(account.windows):
        account.windows, account.measured = list(measure.windows), measure.at
    if signs.limit and signs.limit.model:
        account.models[signs.limit.model] = end_of(signs.limit.at, signs.limit.resets)
    elif signs.limit and signs.limit.at >= account.limited:
        account.limited, account.resets = signs.limit.at, signs.limit.resets
    if signs.answered > account.limited:
        account.limited = account.resets = 0.0


def _warning(agent: Agent, account: quota.AccountQuota) -> str:
    nearly_full = [
        window
        for window in account.current()
        if window.percent >= WARNING_PERCENT
        and window.resets > account.warned.get(window.name, 0) + _SAME_RESET
    ]
    account.warned |= {window.name: window.resets for window in nearly_full}
    if not nearly_full or limited_until(account):
        return ""
    window = max(nearly_full, key=lambda window: window.percent)
    return f"{agent.title} has used {describe(window)}. `handover switch` goes on in another agent."
