"""Codex's quota, and telling a usage limit from the other errors that end a turn."""

from collections.abc import Iterator

from handover.agents.limits import reset_time
from handover.agents.readers import Json, table, text_of, whole
from handover.model.events import Ended, Ending, Window

_WEEK_MINUTES = 7 * 24 * 60


def ending_of_error(state: Json, error: Json, at: float) -> Ended:
    kind, message = error.get("codex_error_info"), text_of(error.get("message"))
    is_limit = kind == "usage_limit_exceeded" or (kind in (None, "other") and "usage limit" in message)
    if not is_limit:
        return Ended(at, Ending.ERROR, message)
    resets = state.get("resets") or reset_time(message, at)
    return Ended(at, Ending.LIMIT, message, resets, state.get("limited_model", ""))


def remember_quota(state: Json, quota: Json) -> None:
    """Keep what the latest `rate_limits` say, for the error that may follow."""
    tables = [value for value in quota.values() if isinstance(value, dict)]
    full = [window for window in tables if whole(window.get("used_percent")) >= 100]
    has_credits = table(quota.get("credits")).get("has_credits")
    state["resets"] = max((whole(window.get("resets_at")) for window in full), default=0)
    state["spent"] = bool(quota.get("rate_limit_reached_type") or (full and not has_credits))
    state["limited_model"] = ""
    if _is_of_one_model(quota):
        state["limited_model"] = text_of(quota.get("limit_name")).lower()


def windows(quota: Json) -> Iterator[Window]:
    if _is_of_one_model(quota):
        return
    for window in map(table, (quota.get("primary"), quota.get("secondary"))):
        used, minutes = window.get("used_percent"), whole(window.get("window_minutes"))
        if isinstance(used, int | float) and minutes:
            name = "weekly" if minutes == _WEEK_MINUTES else f"{round(minutes / 60)}-hour"
            yield Window(name, float(used), whole(window.get("resets_at")))


def _is_of_one_model(quota: Json) -> bool:
    """A model may have a quota of its own, which says nothing of the account's."""
    return quota.get("limit_id") not in (None, "codex")
