"""`@handover status` and its like, typed in a session: run here, with no model and no shell."""

import json
import os
import re
import subprocess

from handover import agents
from handover.agents.capabilities import Agent
from handover.commands.access import SESSION_VARIABLE
from handover.hooks import once
from handover.hooks.payload import Payload
from handover.host import system
from handover.host.folders import Worktree
from handover.install import slash_commands
from handover.text import clip, printable

_WITH_TEXT = ("save", "pin", "forget", "block", "search")
_TOPIC = "[2-9a-hjkmnp-z]{4,6}"
# The words that make a command of these. With any others they start a sentence.
_WORDS = {
    "switch": "|".join(agents.NAMES),
    "rules": r"(?:keep|drop)\s+[0-9a-f]+",
    "done": _TOPIC,
    "show": _TOPIC,
}
COMMANDS = (
    "on",
    "off",
    "status",
    "doctor",
    "flush",
    "setup",
    "show",
    "board",
    "resolve",
    "prune",
    "switch",
    "rules",
    "done",
    *_WITH_TEXT,
)
_COMMAND = re.compile(
    rf"([@/])handover(?::handover)?(?:[ \t]+({'|'.join(COMMANDS)}))?(?:\s+(.*))?", re.DOTALL
)
_OPTION = re.compile(
    r"(--(?:level|budget|issue|pr|template|timeout|limit|file|topic))[= ]\s*(\S+)\s*|(--[a-z][\w-]*)(?:\s+|$)"
)
_LAST_OPTION = {
    "save": re.compile(r"\s+(--(?:level|issue|pr)[= ]\s*\S+|--copy)$"),
    "forget": re.compile(r"\s+(--(?:all|everywhere|dry-run|yes|json))$"),
    "search": re.compile(r"\s+(--(?:limit|file)[= ]\s*\S+|--all)$"),
}
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_SECONDS = 25


def parse(prompt: str) -> list[str] | None:
    """The command line that a prompt is, or None if it is anything else."""
    match = _COMMAND.fullmatch(prompt.strip())
    if match is None or (match[2] is None and match[3]):
        return None
    return _command_line(match[2] or "status", match[3] or "")


def _command_line(name: str, rest: str) -> list[str] | None:
    before, text = _leading_options(rest)
    if not text:
        return [name, *before]
    if name in _WORDS and re.fullmatch(_WORDS[name], text):
        return [name, *before, *text.split()]
    if name not in _WITH_TEXT:  # "@handover off to Codex please" is a sentence.
        return None
    after, text = _trailing_options(name, text)
    text = _unquoted(text)
    return [name, *before, *after, "--", text] if text else [name, *before, *after]


def _leading_options(text: str) -> tuple[list[str], str]:
    words: list[str] = []
    while option := _OPTION.match(text):
        words += filter(None, option.groups())
        text = text[option.end() :]
    return words, text


def _trailing_options(name: str, text: str) -> tuple[list[str], str]:
    words: list[str] = []
    while name in _LAST_OPTION and (option := _LAST_OPTION[name].search(text)):
        words += option[1].replace("=", " ").split()
        text = text[: option.start()]
    return words, text


def _unquoted(text: str) -> str:
    return text[1:-1] if _QUOTED.fullmatch(text) else text


def _is_users_own(prompt: str, agent: Agent) -> bool:
    """Whether this is a slash command of the same name that the user wrote."""
    is_plain_slash = prompt.lstrip().startswith("/handover") and ":" not in prompt[:10]
    return is_plain_slash and slash_commands.is_users(agent, "handover")


def route(name: str, worktree: Worktree, payload: Payload) -> str:
    agent, prompt = agents.get(name), payload.text("prompt")
    argv = parse(prompt)
    if argv is None or _is_users_own(prompt, agent):
        return ""
    delivery = payload.text("prompt_id") or payload.text("turn_id")
    if delivery and not once.claim(worktree, "route", delivery + prompt, seconds=2):
        return json.dumps(agent.hooks.answer_prompt("handover: done by the first copy of this hook."))
    if argv[0] == "flush":
        argv[1:1] = ["--timeout", "3", "--background"]
    if argv[0] == "switch":  # A hook has no terminal to start a client in.
        argv[1:1] = ["--dry-run"]
    return json.dumps(agent.hooks.answer_prompt(_run(argv, worktree, payload.text("session_id"))))


def _run(argv: list[str], worktree: Worktree, session: str) -> str:
    try:
        done = subprocess.run(
            [*system.PYTHON, "-m", "handover", *argv],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=worktree.root,
            env={**os.environ, "NO_COLOR": "1", "COLUMNS": "80", SESSION_VARIABLE: session},
            timeout=_SECONDS,
            creationflags=system.NO_WINDOW,
        )
    except subprocess.TimeoutExpired:
        return f"`handover {argv[0]}` took too long here. Run it in a terminal."
    except (OSError, ValueError) as error:
        return f"`handover {argv[0]}` could not be started: {error}"
    shown = done.stdout if argv[0] == "flush" and done.stdout else done.stdout + done.stderr
    return clip(printable(shown.decode("utf-8", "replace")).strip(), 9000) or "Done."
