"""The `handover` command. Hooks are served before click is imported."""

import atexit
import gc
import sys

from handover.host import system

# pbhandover's entry points, and the event that each stands for when the payload names none.
_HOOK_COMMANDS = {"hook": "", "enqueue": "Stop", "prompt-router": "UserPromptSubmit"}


def main() -> None:
    name, *options = sys.argv[1:] or [""]
    words = [word for option in options for word in option.split("=", 1)]
    system.collect_seldom()
    if _is_hook(name, words):
        _serve_hook(name, words)
    atexit.register(gc.freeze)  # Or else the last collections go through every object, for nothing.
    from handover.cli.app import run

    run()


def _is_hook(name: str, words: list[str]) -> bool:
    asks_for_help = "-h" in words or "--help" in words
    return name in _HOOK_COMMANDS and not asks_for_help and (name != "hook" or "--agent" in words)


def _serve_hook(name: str, words: list[str]) -> None:
    """No parser here: a usage error would exit 2, which blocks the agent."""
    from handover.hooks import entry

    agent = "claude"
    if "--agent" in words:
        following = words[words.index("--agent") + 1 :]
        agent = following[0] if following else ""
    complaint = ""
    if stray := [word for word in words if word not in ("--agent", agent)]:
        complaint = f"unknown option {stray[0]}"
    entry.main(agent, fallback=_HOOK_COMMANDS[name], complaint=complaint)
