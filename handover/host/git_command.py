"""Running git, without a lock that could block the user's own, and without the network unless `call` allows it.

Hooks import this: standard library only. `subprocess` takes longer to import than git takes to answer, so only
Windows uses it.
"""

import os
import sys
import time

from handover.host import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path

    Listener = Callable[[bytes], None]

STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
_SECONDS, _SECONDS_IN_A_HOOK = 10, 5
_SIGKILL, _SIGTERM = 9, 15
_GRACE_SECONDS = 0.1


def ask(root: "str | Path", *arguments: str, stdin: str = "") -> str | None:
    """Return git's output, or None if it said no, is missing or took too long."""
    return _answer(_start(root, arguments, stdin), _SECONDS)


def run(root: "str | Path", *arguments: str, stdin: str = "") -> str:
    return ask(root, *arguments, stdin=stdin) or ""


def ask_all(root: str, *questions: tuple[str, ...]) -> list[str | None]:
    """As `ask`, for a hook: the questions run side by side, and get less time."""
    started = [_start(root, question) for question in questions]
    return [_answer(process, _SECONDS_IN_A_HOOK) for process in started]


def _start(root: "str | Path", arguments: tuple[str, ...], stdin: str = "") -> "_Process | None":
    try:
        return _Process(_command(root, arguments), stdin.encode("utf-8", "replace"))
    except OSError:
        return None


def _answer(process: "_Process | None", seconds: int) -> str | None:
    if process is None:
        return None
    try:
        code, output, _ = process.finish(seconds)
    except OSError:
        return None
    if code:
        return None
    return output.decode("utf-8", "replace")


def call(
    root: "str | Path",
    arguments: tuple[str, ...],
    stdin: bytes,
    environment: dict[str, str],
    seconds: int,
    listen: "Listener",
) -> tuple[int, bytes, bytes]:
    """The exit code, the output and the messages, which `listen` also gets as they come. Raises TimeoutError.

    git gets a session of its own. With no terminal, ssh cannot prompt; and a kill of our process group lets git end
    its work, and so leaves no lock behind.
    """
    return _Process(_command(root, arguments), stdin, environment, is_apart=True).finish(seconds, listen)


def refusal(root: "str | Path") -> str:
    """Why git does not answer in a repository, in its own words. Nothing if it does."""
    try:
        code, _, said = _Process(_command(root, ("rev-parse", "--git-dir"))).finish(_SECONDS)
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
    import subprocess

    class _Process:
        """It starts only in `finish`, so on Windows questions run one after the other."""

        def __init__(
            self,
            argv: list[str],
            stdin: bytes = b"",
            environment: dict[str, str] | None = None,
            is_apart: bool = False,
        ) -> None:
            self._argv, self._stdin = argv, stdin
            self._environment = environment or system.git_environment()

        def finish(self, seconds: int, listen: "Listener | None" = None) -> tuple[int, bytes, bytes]:
            try:
                done = subprocess.run(
                    self._argv,
                    input=self._stdin,
                    capture_output=True,
                    env=self._environment,
                    timeout=seconds,
                    creationflags=system.NO_WINDOW,
                )
            except subprocess.TimeoutExpired:
                raise _too_slow(self._argv, seconds) from None
            return done.returncode, done.stdout, done.stderr

else:
    import select

    class _Process:
        """A running git."""

        def __init__(
            self,
            argv: list[str],
            stdin: bytes = b"",
            environment: dict[str, str] | None = None,
            is_apart: bool = False,
        ) -> None:
            self._argv, self._stdin, self._is_apart = argv, memoryview(stdin), is_apart
            their_input, to_git = os.pipe()
            from_git, their_output = os.pipe()
            said_by_git, their_messages = os.pipe()
            self._input, self._output = open(to_git, "wb", 0), open(from_git, "rb", 0)  # noqa: SIM115
            self._messages = open(said_by_git, "rb", 0)  # noqa: SIM115
            theirs = (their_input, their_output, their_messages)
            actions = [(os.POSIX_SPAWN_DUP2, descriptor, number) for number, descriptor in enumerate(theirs)]
            environment = environment or system.git_environment()
            try:
                if is_apart:
                    self._pid = system.spawn_in_own_session(argv, environment, actions)
                else:
                    self._pid = os.posix_spawn(argv[0], argv, environment, file_actions=actions)
            except BaseException:
                for ours in (self._input, self._output, self._messages):
                    ours.close()
                raise
            finally:
                for descriptor in theirs:
                    os.close(descriptor)

        def finish(self, seconds: int, listen: "Listener | None" = None) -> tuple[int, bytes, bytes]:
            """Return the exit code, the output and the messages, or raise TimeoutError."""
            with self._messages:
                try:
                    with self._input, self._output:
                        output, said = self._exchange(seconds, listen)
                except BaseException:
                    self._end()
                    raise
                code = self._wait()
                # An ssh that stays for later connections keeps this pipe open, so its end is not waited for.
                os.set_blocking(self._messages.fileno(), False)
                return code, output, said + (self._messages.read() or b"")

        def _exchange(self, seconds: int, listen: "Listener | None") -> tuple[bytes, bytes]:
            """Git stops reading while its output is unread, so all pipes are served in turn."""
            os.set_blocking(self._input.fileno(), False)
            poller = select.poll()
            poller.register(self._input, select.POLLOUT)
            poller.register(self._output, select.POLLIN)
            poller.register(self._messages, select.POLLIN)
            chunks: list[bytes] = []
            said: list[bytes] = []
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                for descriptor, _ in poller.poll(left * 1000):
                    if descriptor == self._output.fileno():
                        chunks.append(os.read(descriptor, 1 << 16))
                        if not chunks[-1]:
                            return b"".join(chunks), b"".join(said)
                    elif descriptor == self._messages.fileno():
                        said.append(os.read(descriptor, 1 << 16))
                        if not said[-1]:
                            poller.unregister(descriptor)
                        elif listen:
                            listen(said[-1])
                    elif not self._send_more():
                        poller.unregister(descriptor)
                        self._input.close()
            raise _too_slow(self._argv, seconds)

        def _end(self) -> None:
            """A git that may write is first asked to, so that it removes its locks. Its ssh ends with it."""
            if self._is_apart:
                try:
                    os.killpg(self._pid, _SIGTERM)
                    time.sleep(_GRACE_SECONDS)
                except (ProcessLookupError, PermissionError):
                    pass
                system.kill_group(self._pid)
            os.kill(self._pid, _SIGKILL)
            self._wait()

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
