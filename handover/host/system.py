"""All that differs between Linux, macOS and Windows.

The per-turn hook imports this, so anything but `os` and `sys` is imported where it is used.
"""

import os
import sys

WINDOWS = sys.platform == "win32"
# Without this flag each console program started from the background opens a window on Windows.
NO_WINDOW = 0x08000000 if WINDOWS else 0
# The exit code for a program that could not be started, as in a POSIX shell.
CANNOT_START = 127
_NEW_GROUP = 0x00000200
_BREAK_AWAY_FROM_JOB = 0x01000000
# Windows locks are mandatory, so the locked byte lies beyond the pid that others read.
_LOCKED_BYTE = 4096
# `-P` keeps a project's own `json.py` from shadowing ours; `-E` ignores the agent's PYTHONPATH.
PYTHON = (sys.executable, "-E", "-P")
# Appended to a hook's command: if its Python is gone, the agent sees no error.
NEVER_FAIL = "" if WINDOWS else " 2>/dev/null || true"


def try_lock(path: str) -> int | None:
    """Return a descriptor that holds the lock until it is closed, or None if the lock is taken."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return None
    return descriptor


def spawn_detached(argv: list[str], inherit: int | None = None) -> int:
    """Start a process that outlives this one and its terminal, and return its pid.

    `inherit` is a descriptor to hand over, which only POSIX can do.
    """
    if sys.platform == "win32":
        import subprocess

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
        try:
            return os.posix_spawn(argv[0], argv, os.environ, file_actions=streams, setsid=True)
        except NotImplementedError:  # Python was built against a C library that lacks POSIX_SPAWN_SETSID.
            return os.posix_spawn(argv[0], argv, os.environ, file_actions=streams, setpgroup=0)


def close_inherited(keep: int) -> None:
    """Drop descriptors that leaked from the agent: it would wait for a pipe that we hold."""
    if not WINDOWS:
        os.closerange(3, keep)
        os.closerange(max(keep + 1, 3), 1024)


def shell_line(argv: list[str], windows: bool = WINDOWS) -> str:
    """Quote a command for the shell in which an agent runs its hooks."""
    if windows:
        # Always quoted: cmd.exe splits unquoted words at `&`, `;` and `,` as well as at spaces.
        return " ".join(
            word if word.strip("-").isalnum() and word.isascii() else f'"{word}"' for word in argv
        )
    import shlex

    return shlex.join(argv)


def succeeds(argv: list[str]) -> bool:
    """Run a quick check in silence, and tell whether it exited 0."""
    import subprocess

    try:
        done = subprocess.run(argv, input=b"", capture_output=True, timeout=20, creationflags=NO_WINDOW)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def become(argv: list[str]) -> int:
    """Give this terminal to another program. Only on Windows does this return, with its exit code."""
    if sys.platform == "win32":
        import signal
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(argv)
    else:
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

        set_death_signal, sigkill = 1, 9
        ctypes.CDLL(None).prctl(set_death_signal, sigkill, 0, 0, 0)


def kill_group(leader: int) -> None:
    """End what is left of a process group. On Windows the job object does that."""
    if sys.platform != "win32":
        import contextlib
        import signal

        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def sync_folder(path: str) -> None:
    """Make a rename in this folder durable. Windows has no such call."""
    if not WINDOWS:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
