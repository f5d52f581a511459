"""The process that ran this hook. Only its command line shows a server or a key that was chosen there.

The per-turn hook imports this. It reads /proc, and needs psutil only where there is none.
"""

import os
import sys
import time

HAS_PROC = sys.platform == "linux"
_SHELLS = ("sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "nu", "busybox", "cmd", "powershell", "pwsh")
_MOST_ANCESTORS = 6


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


def find(named: str) -> Process | None:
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
