"""What tells the account and provider of a session, as its hook sees them. A key leaves only a short fingerprint.

The per-turn hook imports this: standard library only, and no file of `config`. The client's process is read from /proc,
and with psutil only where there is none.
"""

import os
import sys
import time

from handover.host import logins, quick_hash

_PREFIXES = (
    *("ANTHROPIC_", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_CLIENT_"),
    *("CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CODEX_", "OPENAI_"),
    *("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUD_ML_", "VERTEX_"),
)
# A provider's key can have any name, but seldom one without these.
KEY_WORDS = ("KEY", "TOKEN", "SECRET", "CREDENTIAL", "_PAT")
_PLAIN_STARTS = ("CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "VERTEX_REGION_")
_PLAIN_ENDS = ("_DIR", "HOME", "_REGION", "_PROFILE", "_MODEL", "_PROJECT", "_PROJECT_ID", "_ATTENDED")
_LONGEST_PLAIN_PART = 16
# Each value starts with one of these.
PLAIN, HIDDEN = "=", "#"
# The signs that are no variables. The model that the session last used:
MODEL = "model"
# From the client's process: whether it is a SERVER or a plain PROGRAM, and what `logins` finds out about it.
CLIENT, OVERRIDE, PROFILE, OLDER_LOGIN = "client", "override", "profile", "older login"
PROGRAM, SERVER = "program", "server"
# Fingerprints of the client's files.
LOGIN, SETTINGS = "login", "settings"
# When a hook first saw the session, and when its settings had then last been written.
FIRST_SEEN, WRITTEN = "first seen", "written"
# The names of the signs that have had more than one value, between commas.
CHANGED = "changed"
_HIDDEN_FROM_HOOKS = [name for files in logins.BY_AGENT.values() for name in files.hidden_variables]
_OF_THE_CLIENT = (CLIENT, OVERRIDE, PROFILE, OLDER_LOGIN, SETTINGS, *_HIDDEN_FROM_HOOKS)
_UNCOMPARED = (MODEL, CLIENT, FIRST_SEEN, WRITTEN, CHANGED)

HAS_PROC = sys.platform == "linux"
_SHELLS = ("sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "nu", "busybox", "cmd", "powershell", "pwsh")
_MOST_ANCESTORS = 6


def is_noted(name: str) -> bool:
    return name == "HOME" or name.startswith(_PREFIXES) or any(word in name for word in KEY_WORDS)


def of_client(agent: str, session: str) -> dict[str, str]:
    """What only the client's process shows. Nothing if that cannot be read."""
    files = logins.BY_AGENT.get(agent)
    process = files and find_client(os.environ.get(files.pid_variable, ""))
    if not (files and process):
        return {}
    variables = {}
    if files.hidden_variables:
        try:
            variables = process.variables()
        except OSError:
            return {}
    found = {
        CLIENT: SERVER if files.is_server(process) else PROGRAM,
        OVERRIDE: files.override(process),
        PROFILE: files.profile(process),
        WRITTEN: str(files.settings_written(os.environ, process)),
    }
    if files.may_hold_an_older_login(os.environ, process):
        found[OLDER_LOGIN] = "yes"
    hidden = (name for name in variables if name.startswith(files.hidden_variables))
    return {name: PLAIN + value for name, value in found.items() if value} | {
        name: mark(name, variables[name], session) for name in hidden
    }


def of_this_process(agent: str, session: str, process: dict[str, str]) -> dict[str, str]:
    """All that one hook sees. `process` is from `of_client`."""
    signs = {name: mark(name, value, session) for name, value in os.environ.items() if is_noted(name)}
    files = logins.BY_AGENT.get(agent)
    if files is None:
        return signs
    if login := files.login(os.environ):
        signs[LOGIN] = fingerprint(session + login)
    if process:
        signs[SETTINGS] = fingerprint(files.settings(os.environ, process.get(PROFILE, "")[1:]))
        signs[FIRST_SEEN] = PLAIN + str(time.time())
    return signs | process


def merged(known: dict[str, str], seen: dict[str, str]) -> dict[str, str]:
    """A session's signs after one more hook. After a logout, the last login stands: no turn has gone elsewhere."""
    kept = {name: known[name] for name in (MODEL, LOGIN) if name in known}
    if CLIENT not in seen:
        kept |= {name: known[name] for name in known if name.startswith(_OF_THE_CLIENT)}
    signs = kept | seen | {name: known[name] for name in (FIRST_SEEN, WRITTEN) if name in known}
    if changed := _changed(known, signs):
        signs[CHANGED] = PLAIN + ",".join(changed)
    return signs


def _changed(known: dict[str, str], signs: dict[str, str]) -> list[str]:
    """A first login is no change, nor is a sign that 0.1.0 did not take."""
    names = {*known}
    if CLIENT in known:
        names |= signs.keys() - {LOGIN}
    elif known:
        names |= set(filter(is_noted, signs))
    differing = {name for name in names if name not in _UNCOMPARED and known.get(name) != signs.get(name)}
    return sorted(differing.union(filter(None, known.get(CHANGED, "")[1:].split(","))))


def mark(name: str, value: str, session: str) -> str:
    if not value or (value.isprintable() and _is_plain(name, value)):
        return PLAIN + value
    return fingerprint(session + value)


def fingerprint(text: str) -> str:
    # Enough to tell two keys apart, and too little to test guesses against.
    return HIDDEN + quick_hash.short(text.encode("utf-8", "surrogateescape"), 3)


def _is_plain(name: str, value: str) -> bool:
    if any(word in name for word in KEY_WORDS):
        return False
    if name.endswith("_URL"):  # Some gateways take their key in the address.
        longest_part = max(map(len, value.split("/")[3:]), default=0)
        return not ("@" in value or "?" in value or longest_part > _LONGEST_PLAIN_PART)
    return name.startswith(_PLAIN_STARTS) or name.endswith(_PLAIN_ENDS)


def as_text(signs: dict[str, str]) -> str:
    return "".join(f"{name}\t{signs[name]}\n" for name in sorted(signs) if name.isprintable())


def from_text(text: str) -> dict[str, str]:
    return {name: sign for name, _, sign in (line.partition("\t") for line in text.split("\n")) if sign}


class Process:
    """The client that ran this hook. Only its command line shows a server or a key that was chosen there."""

    def __init__(self, pid: int, parent: int, arguments: list[str], started: float) -> None:
        self.pid, self.parent, self.arguments, self.started = pid, parent, arguments, started

    def variables(self) -> dict[str, str]:
        """As they were at its start. Raises `OSError`."""
        if HAS_PROC:
            entries = (entry.partition("=") for entry in _read(self.pid, "environ").split("\0"))
            return {name: value for name, _, value in entries}
        import psutil

        try:
            return psutil.Process(self.pid).environ()
        except psutil.Error as error:
            raise OSError(str(error)) from None

    def option(self, *names: str) -> list[str]:
        """Each value that was given for it, as `--name VALUE`, `--name=VALUE` or `-nVALUE`."""
        values = []
        for word, following in zip(self.arguments, [*self.arguments[1:], ""], strict=True):
            if word == "--":
                break
            for name in names:
                if word == name:
                    values.append(following)
                elif word.startswith(name + "=") or (len(name) == 2 and word.startswith(name)):
                    values.append(word[len(name) :].removeprefix("="))
        return values


def find_client(named: str) -> Process | None:
    """The process with this pid, if the client names its own, or else the nearest that is not just starting us."""
    pid = int(named) if named.isdecimal() else os.getppid()
    for _ in range(_MOST_ANCESTORS):
        if pid <= 0:
            return None
        process = _process(pid)
        if process is None or not _only_starts_us(process):
            return process
        pid = process.parent
    return None


def _only_starts_us(process: Process) -> bool:
    """On Windows a virtual environment's Python is one more process, with our own arguments."""
    program = os.path.basename(process.arguments[0]).lower().removesuffix(".exe").lstrip("-")
    return program in _SHELLS or (len(sys.orig_argv) > 1 and process.arguments[1:] == sys.orig_argv[1:])


def _read(pid: int, name: str) -> str:
    with open(f"/proc/{pid}/{name}", "rb") as file:
        return os.fsdecode(file.read())


def _process(pid: int) -> Process | None:
    if sys.platform != "linux" or not HAS_PROC:
        return _from_psutil(pid)
    try:
        words, fields = _read(pid, "cmdline"), _read(pid, "stat").rpartition(")")[2].split()
    except OSError:
        return None
    if not words:  # It has ended.
        return None
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - (int(fields[19]) + 1) / os.sysconf("SC_CLK_TCK")
    return Process(pid, int(fields[1]), words.removesuffix("\0").split("\0"), time.time() - age)


def _from_psutil(pid: int) -> Process | None:
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()
    import psutil

    try:
        process = psutil.Process(pid)
        if not (words := process.cmdline()):
            return None
        return Process(pid, process.ppid(), words, process.create_time())
    except psutil.Error:
        return None
