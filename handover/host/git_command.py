"""Running git, without a lock that could block the user's own, and without the network.

Hooks import this: standard library only. `subprocess` takes longer to import than git takes to answer, so only
Windows uses it.
"""

import os
import sys
import time

from handover.host import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
_SECONDS, _SECONDS_IN_A_HOOK = 10, 5
_STDOUT, _STDERR = 1, 2
_SIGKILL = 9


def ask(root: "str | Path", *arguments: str, stdin: str = "") -> str | None:
    """Return git's output, or None if it said no, is missing or took too long."""
    try:
        code, output = _Process(_command(root, arguments), stdin.encode("utf-8", "replace")).finish(_SECONDS)
    except OSError:
        return None
    return None if code else output.decode("utf-8", "replace")


def run(root: "str | Path", *arguments: str, stdin: str = "") -> str:
    return ask(root, *arguments, stdin=stdin) or ""


def ask_all(root: str, *questions: tuple[str, ...]) -> list[str | None]:
    """As `ask`, for a hook: the questions run side by side, and get less time."""
    started: list[_Process | None] = []
    for question in questions:
        try:
            started.append(_Process(_command(root, question)))
        except OSError:
            started.append(None)

    answers: list[str | None] = []
    for process in started:
        try:
            code, output = process.finish(_SECONDS_IN_A_HOOK) if process else (1, b"")
        except OSError:
            code, output = 1, b""
        answers.append(None if code else output.decode("utf-8", "replace"))
    return answers


def refusal(root: "str | Path") -> str:
    """Why git does not answer in a repository, in its own words. Nothing if it does."""
    try:
        code, said = _Process(_command(root, ("rev-parse", "--git-dir")), stream=_STDERR).finish(_SECONDS)
    except OSError as error:
        return str(error)
    if code == 0:
        return ""
    return " ".join(said.decode("utf-8", "replace").split()) or f"it exited with {code}"


def changed(root: str, names: list[str]) -> set[str]:
    """Those of these files that have uncommitted changes."""
    if not names:
        return set()
    (answer,) = ask_all(root, (*STATUS, "--", *names))
    return {entry[3:] for entry in (answer or "").split("\0") if entry}


def is_hash(commit: str) -> bool:
    # A commit may come from a stranger's note, and must not turn into an option.
    return 4 <= len(commit) <= 64 and not commit.strip("0123456789abcdef")


def _command(root: "str | Path", arguments: tuple[str, ...]) -> list[str]:
    git = system.find_program("git")
    if git is None:
        raise FileNotFoundError("git is not on PATH")
    return [git, "-C", str(root), "--no-optional-locks", "--literal-pathspecs", *arguments]


def _too_slow(argv: list[str], seconds: int) -> TimeoutError:
    return TimeoutError(f"Command '{argv}' timed out after {seconds} seconds")


if sys.platform == "win32":

    class _Process:
        """It starts only in `finish`, so on Windows questions run one after the other."""

        def __init__(self, argv: list[str], stdin: bytes = b"", stream: int = _STDOUT) -> None:
            self._argv, self._stdin, self._stream = argv, stdin, stream

        def finish(self, seconds: int) -> tuple[int, bytes]:
            import subprocess

            try:
                done = subprocess.run(
                    self._argv,
                    input=self._stdin,
                    capture_output=True,
                    env=system.git_environment(),
                    timeout=seconds,
                    creationflags=system.NO_WINDOW,
                )
            except subprocess.TimeoutExpired:
                raise _too_slow(self._argv, seconds) from None
            return done.returncode, done.stdout if self._stream == _STDOUT else done.stderr

else:

    class _Process:
        """A running git, of whose two output streams one is kept."""

        def __init__(self, argv: list[str], stdin: bytes = b"", stream: int = _STDOUT) -> None:
            self._argv, self._stdin = argv, memoryview(stdin)
            their_input, to_git = os.pipe()
            from_git, their_output = os.pipe()
            self._input, self._output = open(to_git, "wb", 0), open(from_git, "rb", 0)  # noqa: SIM115
            actions = [
                (os.POSIX_SPAWN_DUP2, their_input, 0),
                (os.POSIX_SPAWN_DUP2, their_output, stream),
                (os.POSIX_SPAWN_OPEN, _STDOUT + _STDERR - stream, os.devnull, os.O_WRONLY, 0),
            ]
            try:
                self._pid = os.posix_spawn(argv[0], argv, system.git_environment(), file_actions=actions)
            except BaseException:
                self._input.close()
                self._output.close()
                raise
            finally:
                os.close(their_input)
                os.close(their_output)

        def finish(self, seconds: int) -> tuple[int, bytes]:
            """Return the exit code and the output, or raise TimeoutError."""
            try:
                with self._input, self._output:
                    output = self._exchange(seconds)
            except BaseException:
                os.kill(self._pid, _SIGKILL)
                self._wait()
                raise
            return self._wait(), output

        def _exchange(self, seconds: int) -> bytes:
            """Git stops reading while its output is unread, so both pipes are served in turn."""
            import select

            os.set_blocking(self._input.fileno(), False)
            poller = select.poll()
            poller.register(self._input, select.POLLOUT)
            poller.register(self._output, select.POLLIN)
            chunks, deadline = [], time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                for descriptor, _ in poller.poll(left * 1000):
                    if descriptor == self._output.fileno():
                        chunks.append(os.read(descriptor, 1 << 16))
                        if not chunks[-1]:
                            return b"".join(chunks)
                    elif not self._send_more():
                        poller.unregister(descriptor)
                        self._input.close()
            raise _too_slow(self._argv, seconds)

        def _send_more(self) -> bool:
            """Say whether any input is left to send."""
            try:
                if self._stdin:
                    self._stdin = self._stdin[self._input.write(self._stdin) or 0 :]
            except BrokenPipeError:
                return False
            return bool(self._stdin)

        def _wait(self) -> int:
            try:
                return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            except ChildProcessError:  # A parent that ignores SIGCHLD passes that on, and the code is lost.
                return 0
