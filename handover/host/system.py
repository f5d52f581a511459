"""All that differs between Linux, macOS and Windows.

The per-turn hook imports this, so what is slow to import is imported where it is used.
"""

import gc
import os
import sys
import time

if sys.platform == "win32":
    import msvcrt
    import subprocess
else:
    import fcntl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

WINDOWS = sys.platform == "win32"
# Without this flag each console program started from the background opens a window on Windows.
NO_WINDOW = 0x08000000 if WINDOWS else 0
# The exit code for a program that could not be started, as in a POSIX shell.
CANNOT_START = 127
_SIGKILL = 9
_NEW_GROUP = 0x00000200
_BREAK_AWAY_FROM_JOB = 0x01000000
# Windows locks are mandatory, so the locked byte lies beyond the pid that others read.
_LOCKED_BYTE = 4096
# `-P` keeps a project's own `json.py` from shadowing ours; `-E` ignores the agent's PYTHONPATH.
PYTHON = (sys.executable, "-E", "-P")
# Appended to a hook's command: if its Python is gone, the agent sees no error.
POSIX_NEVER_FAIL = " 2>/dev/null || true"
# These are set when a command runs from a git hook, and would point git at another repository.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone fetches each object that it lacks. A git that is too old for the first is left no transport.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# PowerShell takes each of these for a single quote.
_POWERSHELL_QUOTES = "'\u2018\u2019\u201a\u201b"


# Wine gives no error number for a lock that is held.
_HELD = OSError if WINDOWS else (BlockingIOError, PermissionError)


def try_lock(path: str) -> int | None:
    """Return a descriptor that holds the lock until it is closed, or None if the lock is taken."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except _HELD:
        os.close(descriptor)
        return None
    return descriptor


def is_locked(path: str) -> bool:
    """The probe holds a free lock for a moment, so it is not for one that others try only once."""
    descriptor = try_lock(path)
    if descriptor is not None:
        os.close(descriptor)
    return descriptor is None


def wait_for_lock(path: str, seconds: float) -> int | None:
    deadline = time.monotonic() + seconds
    while (descriptor := try_lock(path)) is None and time.monotonic() < deadline:
        time.sleep(0.01)
    return descriptor


def spawn_detached(argv: list[str], inherit: int | None = None) -> int:
    """Start a process that outlives this one and its terminal, and return its pid.

    `inherit` is a descriptor to hand over, which only POSIX can do.
    """
    if sys.platform == "win32":

        def start(flags: int) -> int:
            null = subprocess.DEVNULL
            return subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, creationflags=flags).pid

        try:
            return start(NO_WINDOW | _NEW_GROUP | _BREAK_AWAY_FROM_JOB)
        except PermissionError:  # The agent's job object forbids leaving it.
            return start(NO_WINDOW | _NEW_GROUP)
    else:
        if inherit is not None:
            os.set_inheritable(inherit, True)
        streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        return spawn_in_own_session(argv, dict(os.environ), streams)


if sys.platform != "win32":

    def spawn_in_own_session(
        argv: list[str], environment: dict[str, str], actions: "Sequence[tuple[object, ...]]"
    ) -> int:
        try:
            return os.posix_spawn(argv[0], argv, environment, file_actions=actions, setsid=True)
        except NotImplementedError:  # Python was built against a C library that lacks POSIX_SPAWN_SETSID.
            return os.posix_spawn(argv[0], argv, environment, file_actions=actions, setpgroup=0)


def close_inherited(keep: int) -> None:
    """Drop descriptors that leaked from the agent: it would wait for a pipe that we hold."""
    if not WINDOWS:
        os.closerange(3, keep)
        os.closerange(max(keep + 1, 3), 1024)


def powershell_line(argv: list[str]) -> str:
    """Quote a command for PowerShell, which without the `&` would only print the program's path."""
    doubled = {ord(quote): quote * 2 for quote in _POWERSHELL_QUOTES}
    return " ".join(["&", *(f"'{word.translate(doubled)}'" for word in argv)])


def shell_argv(line: str) -> list[str]:
    """The arguments that run a line in this platform's shell."""
    if not WINDOWS:
        return ["/bin/sh", "-c", line]
    shell = find_program("pwsh") or find_program("powershell")
    # Where there is none, the caller fails on a full path, and not on a name that a repository could supply.
    usual = os.path.join(
        os.environ.get("SYSTEMROOT", "C:\\Windows"), "System32/WindowsPowerShell/v1.0/powershell.exe"
    )
    return [shell or usual, "-NoProfile", "-NonInteractive", "-Command", line]


def find_program(name: str) -> str | None:
    """The full path of a program. A bare name is sought on PATH alone, and never in the working folder.

    Windows looks there first, as does `shutil.which`, and so does any system for a relative entry of PATH.
    """
    if os.path.dirname(name):
        return _runnable(os.path.abspath(name))
    folders = (folder.strip('"') for folder in os.environ.get("PATH", os.defpath).split(os.pathsep))
    found = (_runnable(os.path.join(folder, name)) for folder in folders if os.path.isabs(folder))
    return next(filter(None, found), None)


def _runnable(path: str) -> str | None:
    # On Windows npm puts a POSIX script with no ending beside each `.cmd`, which cannot be started.
    endings = tuple(filter(None, (os.environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")))
    names = [path]
    if WINDOWS and not path.lower().endswith(endings):
        names = [path + ending for ending in endings]
    return next((name for name in names if os.path.isfile(name) and os.access(name, os.X_OK)), None)


def output_of(argv: list[str]) -> str | None:
    """Run a quick check in silence, and return what it printed if it exited 0."""
    import subprocess

    try:
        done = subprocess.run(
            argv, input=b"", capture_output=True, timeout=20, env=child_environment(), creationflags=NO_WINDOW
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    if done.returncode:
        return None
    return done.stdout.decode("utf-8", "replace")


def succeeds(argv: list[str]) -> bool:
    return output_of(argv) is not None


def child_environment() -> dict[str, str]:
    """npm's `.cmd` files start a bare `node`, which cmd.exe would also seek in the working folder first."""
    if WINDOWS:
        return {**os.environ, "NoDefaultCurrentDirectoryInExePath": "1"}
    return dict(os.environ)


def become(argv: list[str]) -> int:
    """Give this terminal to another program. Only on Windows does this return, with its exit code."""
    import signal

    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(argv, env=child_environment())
    else:
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program inherits that.
            signal.signal(number, signal.SIG_DFL)
        os.execv(argv[0], argv)


def keep_descendants() -> None:
    """Keep every later descendant within this process's reach, even one that forks twice.

    macOS has no means for it: there a process that leaves both its parent and its group escapes.
    """
    import ctypes

    if sys.platform == "linux":
        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)
    elif sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: the flags follow two 64-bit time limits.
        limits = (ctypes.c_uint32 * (36 if ctypes.sizeof(ctypes.c_void_p) == 8 else 28))()
        limits[4] = 0x2000  # Kill on job close, which happens when this process ends.
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


def die_with_parent() -> None:
    """Have Linux kill this process if its parent is killed. Call it between fork and exec."""
    if sys.platform == "linux":
        import ctypes

        set_death_signal = 1
        ctypes.CDLL(None).prctl(set_death_signal, _SIGKILL, 0, 0, 0)


def kill_group(leader: int) -> None:
    """End what is left of a process group. On Windows the job object does that."""
    if sys.platform != "win32":
        try:
            os.killpg(leader, _SIGKILL)
        except (ProcessLookupError, PermissionError):
            return


def write_durably(path: str, content: bytes) -> None:
    """Write a private file so that it is whole or absent after a crash."""
    aside = f"{path}.{os.getpid()}.tmp"
    with open(aside, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(aside, path)
    sync_folder(os.path.dirname(path))


def sync_folder(path: str) -> None:
    """Make a rename in this folder durable. Windows has no such call."""
    if not WINDOWS:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def collect_seldom() -> None:
    """Imports make many objects and no garbage, so the default pace of collections only slows a start."""
    gc.set_threshold(100_000)


def git_environment(with_network: bool = False) -> dict[str, str]:
    """For every call of git in a user's repository."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    if with_network:
        return inherited
    return inherited | _NO_FETCH
