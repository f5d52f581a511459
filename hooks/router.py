"""`@handover status` and its like, typed in a session: run here, with no model and no shell."""

import json
import os
import re
import subprocess
import time
import zlib

from handover import agents
from handover.commands.access import SESSION_VARIABLE
from handover.hooks import once
from handover.hooks.delivery import Delivery
from handover.host import folders, observed, system
from handover.host.folders import Worktree
from handover.install import slash_commands
from handover.store import inbox
from handover.text import clip, printable
from handover.transfer import keys

_WITH_TEXT = ("save", "pin", "forget", "block", "search")
_TOPIC = "[2-9a-hjkmnp-z]{4,6}"
_REMOTE = r"origin|upstream|\S*[:/]\S*"
# The words that make a command of these. With any others they start a sentence.
_WORDS = {
    "switch": "|".join(agents.NAMES),
    "rules": r"(?:keep|drop)\s+[0-9a-f]+",
    "done": _TOPIC,
    "show": _TOPIC,
    "push": _REMOTE,
    "pull": _REMOTE,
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
    "push",
    "pull",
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
# A hook has little time, and no terminal to start a client in.
_ADDED_OPTIONS = {"flush": ("--timeout", "3", "--background"), "switch": ("--dry-run",)}
_SECONDS = 25


def handle(hook: Delivery) -> str:
    """Nothing, if the prompt is no command of ours."""
    agent, prompt = agents.get(hook.agent), hook.payload.text("prompt")
    argv = parse(prompt)
    if agent.keeps_answered_prompt and (command := _left_in_the_box(hook.session, prompt.strip(), argv)):
        hook.debug("typed on after a command")
        notice = f"handover: `{command}` was still in the input box, so this was not sent. Delete that part."
        return json.dumps(agent.hooks.answer_prompt(notice))
    is_plain_slash = prompt.lstrip().startswith("/handover") and ":" not in prompt[:10]
    if argv is None or (is_plain_slash and slash_commands.is_users(agent, "handover")):
        return hook.debug("not a command")
    delivery = hook.payload.text("prompt_id") or hook.payload.text("turn_id")
    if delivery and not once.claim(hook.worktree, "route", delivery + prompt, seconds=2):
        answer = "handover: done by the first copy of this hook."
    else:
        answer = _run([argv[0], *_ADDED_OPTIONS.get(argv[0], ()), *argv[1:]], hook.worktree, hook.session)

    hook.worktree = folders.locate(hook.worktree.root)  # After `@handover on` the session counts at once.
    if hook.payload.text("transcript_path") and hook.agent in hook.worktree.switched_on():
        inbox.register(hook.worktree, hook.job())
    if agent.keeps_answered_prompt and hook.session:
        observed.note(hook.session, {observed.COMMAND: _fingerprint(prompt.strip())})
    hook.debug("routed")
    return json.dumps(agent.hooks.answer_prompt(answer))


def parse(prompt: str) -> list[str] | None:
    """The command line that a prompt is, or None if it is anything else."""
    match = _COMMAND.fullmatch(prompt.strip())
    if match is None or (match[2] is None and match[3]):
        return None
    name, text = match[2] or "status", match[3] or ""
    if name == "pull" and (text == "-" or keys.looks_like_a_code(text)):
        return ["pull", "-"]  # It says where a code is safe. As a sentence the code would reach the model.
    argv = [name]
    while option := _OPTION.match(text):
        argv += filter(None, option.groups())
        text = text[option.end() :]
    if not text:
        return argv
    if name in _WORDS and re.fullmatch(_WORDS[name], text):
        return [*argv, *text.split()]
    if name not in _WITH_TEXT:  # "@handover off to Codex please" is a sentence.
        return None

    while name in _LAST_OPTION and (option := _LAST_OPTION[name].search(text)):
        argv += option[1].replace("=", " ").split()
        text = text[: option.start()]
    if _QUOTED.fullmatch(text):
        text = text[1:-1]
    if text:
        argv += ["--", text]
    return argv


def _left_in_the_box(session: str, prompt: str, argv: list[str] | None) -> str:
    """The last command, if the user has typed on behind it. What may be meant so goes through when it is sent again."""
    before = observed.of(session)
    last = observed.latest(before, observed.COMMAND) or "0"
    length = int(last.partition(" ")[0])
    if not 0 < length < len(prompt) or _fingerprint(prompt[:length]) != last:
        return ""
    is_glued = not prompt[length].isspace()
    if argv and not is_glued:  # The command was given more arguments.
        return ""
    # A second copy of the hook runs at the same moment, and is no second try.
    is_sent_again = observed.latest(before, observed.TYPED_ON, time.time() - 1) == _fingerprint(prompt)
    if is_sent_again and (argv or not is_glued):
        return ""
    observed.note(session, {observed.TYPED_ON: _fingerprint(prompt)})
    return prompt[:length]


def _fingerprint(text: str) -> str:
    """Too short to test guesses against: the text may be one that the user asked to forget."""
    return f"{len(text)} {zlib.crc32(text.encode('utf-8', 'replace')) % 4096}"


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
    shown = done.stdout
    if argv[0] != "flush" or not shown:
        shown += done.stderr
    return clip(printable(shown.decode("utf-8", "replace")).strip(), 9000) or "Done."
