"""What tells the account and provider of a session, as its hook sees them. A key leaves only a short fingerprint.

The per-turn hook imports this: standard library only, and no file of `config`.

The per-turn hook imports this. It reads /proc, and needs psutil only where there is none.
"""

import os
import sys
import time

from handover.host import logins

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
# The marks that are no variables. The model that the session last used:
MODEL = "model"
# From the client's process: whether it is a SERVER or a plain PROGRAM, and what `logins` finds out about it.
CLIENT, OVERRIDE, PROFILE, OLDER_LOGIN = "client", "override", "profile", "older login"
PROGRAM, SERVER = "program", "server"
# Fingerprints of the client's files.
LOGIN, SETTINGS = "login", "settings"
# When a hook first saw the session, and when its settings had then last been written.
FIRST_SEEN, WRITTEN = "first seen", "written"
# The names of the marks that have had more than one value, between commas.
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
    try:
        variables = process.variables() if files.hidden_variables else {}
    except OSError:
        return {}
    found = {
        CLIENT: SERVER if files.is_server(process) else PROGRAM,
        OVERRIDE: files.override(process),
        PROFILE: files.profile(process),
        OLDER_LOGIN: "yes" if files.may_hold_an_older_login(os.environ, process) else "",
        WRITTEN: str(files.settings_written(os.environ, process)),
    }
    hidden = (name for name in variables if name.startswith(files.hidden_variables))
    return {name: PLAIN + value for name, value in found.items() if value} | {
        name: mark(name, variables[name], session) for name in hidden
    }


def of_this_process(agent: str, session: str, process: dict[str, str]) -> dict[str, str]:
    """All that one hook sees. `process` is from `of_client`."""
    marks = {name: mark(name, value, session) for name, value in os.environ.items() if is_noted(name)}
    files = logins.BY_AGENT.get(agent)
    if files is None:
        return marks
    if login := files.login(os.environ):
        marks[LOGIN] = fingerprint(session + login)
    if process:
        marks[SETTINGS] = fingerprint(files.settings(os.environ, process.get(PROFILE, "")[1:]))
        marks[FIRST_SEEN] = PLAIN + str(time.time())
    return marks | process


def merged(known: dict[str, str], seen: dict[str, str]) -> dict[str, str]:
    """A session's marks after one more hook. After a logout, the last login stands: no turn has gone elsewhere."""
    kept = {name: known[name] for name in (MODEL, LOGIN) if name in known}
    if CLIENT not in seen:
        kept |= {name: known[name] for name in known if name.startswith(_OF_THE_CLIENT)}
    marks = kept | seen | {name: known[name] for name in (FIRST_SEEN, WRITTEN) if name in known}
    if changed := _changed(known, marks):
        marks[CHANGED] = PLAIN + ",".join(changed)
    return marks


def _changed(known: dict[str, str], marks: dict[str, str]) -> list[str]:
    """A first login is no change, nor is a mark that 0.1.0 did not take."""
    names = {*known}
    if CLIENT in known:
        names |= marks.keys() - {LOGIN}
    elif known:
        names |= set(filter(is_noted, marks))
    differing = {name for name in names if name not in _UNCOMPARED and known.get(name) != marks.get(name)}
    return sorted(differing.union(filter(None, known.get(CHANGED, "")[1:].split(","))))


def mark(name: str, value: str, session: str) -> str:
    if not value or (value.isprintable() and _is_plain(name, value)):
        return PLAIN + value
    return fingerprint(session + value)


def fingerprint(text: str) -> str:
    try:
        from _blake2 import blake2s  # hashlib loads OpenSSL, which takes as long as the rest of the hook.
    except ImportError:
        from hashlib import blake2s  # type: ignore[assignment,unused-ignore]
    # Enough to tell two keys apart, and too little to test guesses against.
    return HIDDEN + blake2s(text.encode("utf-8", "surrogateescape"), digest_size=3).hexdigest()


def _is_plain(name: str, value: str) -> bool:
    if any(word in name for word in KEY_WORDS):
        return False
    if name.endswith("_URL"):
        return not _may_hold_a_key(value)
    return name.startswith(_PLAIN_STARTS) or name.endswith(_PLAIN_ENDS)


def _may_hold_a_key(address: str) -> bool:
    """Some gateways take their key in the address."""
    return (
        "@" in address or "?" in address or max(map(len, ["", *address.split("/")[3:]])) > _LONGEST_PLAIN_PART
    )


def as_text(marks: dict[str, str]) -> str:
    return "".join(f"{name}\t{marks[name]}\n" for name in sorted(marks) if name.isprintable())


def from_text(text: str) -> dict[str, str]:
    return {name: mark for name, _, mark in (line.partition("\t") for line in text.split("\n")) if mark}


# MERGED: The process that ran this hook. Only its command line shows a server or a key that was chosen there.


class Process:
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
        process = _process(pid) if pid > 0 else None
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
        words = process.cmdline()
        return Process(pid, process.ppid(), words, process.create_time()) if words else None
    except psutil.Error:
        return None
