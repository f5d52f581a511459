"""Noting what only a hook can see of a client that keeps no status of its own. Standard library only."""

import os

from handover.hooks.delivery import Delivery
from handover.host import accounts, observed, presence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LIMITS = ("rate_limit", "billing_error")


def observe(hook: Delivery) -> None:
    before, facts = observed.of(hook.session), _of_payload(hook)
    if hook.event == "SessionStart" or (hook.event == "UserPromptSubmit" and not _is_alive(before)):
        facts |= _of_process(hook.agent)
    is_new = {
        fact: (observed.latest(before, fact) or False) != (value or False) for fact, value in facts.items()
    }
    if observed.GAVE_UP in facts or any(is_new.values()):
        observed.note(hook.session, facts)
    if facts.get(observed.SCRIPT, observed.latest(before, observed.SCRIPT)):
        os.environ["HANDOVER_UNATTENDED"] = hook.agent


def _is_alive(before: "list[dict[str, Any]]") -> bool:
    return presence.ask(observed.latest(before, observed.PROCESS) or "") == presence.ALIVE


def _of_payload(hook: Delivery) -> "dict[str, Any]":
    if hook.event == "SessionEnd":
        return {observed.PROCESS: "", observed.SCRIPT: False}
    # OpenCode's process may be a service that outlives the terminal, so it counts only during a turn.
    if hook.agent == "opencode" and hook.event == "Stop" and not os.environ.get("HANDOVER_RETRY_AT"):
        return {observed.PROCESS: ""}
    if hook.agent != "qwen" or hook.payload.text("agent_id"):
        return {}
    if hook.event == "StopFailure" and hook.payload.text("error") in _LIMITS:
        return {observed.GAVE_UP: "limit"}
    if hook.event == "StopFailure":
        return {observed.GAVE_UP: "error"}
    if mode := hook.payload.text("permission_mode"):
        return {observed.PLANS: mode == "plan"}
    return {}


def _of_process(agent: str) -> "dict[str, Any]":
    client = accounts.find_client("")
    # A wrapper that only passes the hook on would be gone at once, and the client with it taken for dead.
    if client is None or not any(_names(word, agent) for word in client.arguments[:5]):
        return {}
    facts: dict[str, Any] = {observed.PROCESS: presence.by_process(client.pid)}
    if agent in ("gemini", "qwen", "copilot"):
        is_one_shot = agent == "qwen" and _starts_with_prompt(client)
        facts[observed.SCRIPT] = is_one_shot or bool(client.option("-p", "--prompt"))
    if agent == "gemini":  # No hook of its names the mode.
        facts[observed.PLANS] = client.option("--approval-mode") == ["plan"]
    return facts


def _names(word: str, agent: str) -> bool:
    """Whether a word of a command line is the client's program, or a file of its package."""
    parts = word.lower().replace("\\", "/").split("/")
    return any(part.replace(".", "-").partition("-")[0] == agent for part in parts)


def _starts_with_prompt(client: accounts.Process) -> bool:
    """Qwen Code answers `qwen TEXT` and exits. Later in the line, such a word may be an option's value."""
    words = client.arguments
    program = next(index for index, word in enumerate(words) if _names(word, "qwen"))
    first = "".join(words[program + 1 : program + 2])
    return bool(first) and not first.startswith("-") and not client.option("-i", "--prompt-interactive")
