"""Running a program in the user's terminal through a pseudo-terminal, which shows when they type. POSIX only."""

import contextlib
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import NoReturn

from handover.host import family, system, terminal

assert sys.platform != "win32"

import fcntl  # noqa: E402
import pty  # noqa: E402
import termios  # noqa: E402

_TICK = 0.2
_CHUNK = 65536
_STOPPING_SECONDS = 5
_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


class Relay:
    def __init__(self, argv: list[str], env: Mapping[str, str]) -> None:
        # When the user last pressed a key.
        self.typed = 0.0
        self._modes = terminal.Modes()
        self._unsent = b""
        self._signal = 0
        self._code: int | None = None
        self._is_suspended = False
        self._leader, self._master = _start(argv, env)

    def run(self, should_end: Callable[[], bool]) -> int | None:
        """Until the program exits, with its code, or until `should_end` has it ended, with None."""
        with self._catching_signals():
            try:
                self._relay_until(lambda: bool(self._signal) or should_end())
                return self._code if self._code is not None else self._end()
            finally:
                os.close(self._master)
                with contextlib.suppress(OSError):
                    terminal.write(self._modes.undoing())

    def _relay_until(self, done: Callable[[], bool]) -> None:
        while True:
            with terminal.raw():
                while self._code is None and not self._is_suspended and not done():
                    self._step()
            if not self._is_suspended:
                return
            self._suspend()

    def _step(self) -> None:
        readable, writable, _ = select.select(
            [terminal.KEYBOARD, self._master], [self._master] if self._unsent else [], [], _TICK
        )
        try:
            if terminal.KEYBOARD in readable:
                self._take_keys()
            if writable:
                self._unsent = self._unsent[os.write(self._master, self._unsent) :]
            if self._master in readable:
                self._show()
        except BlockingIOError:
            pass
        except OSError:  # The user's terminal is gone.
            self._signal = self._signal or signal.SIGHUP
        self._look_at_leader()

    def _take_keys(self) -> None:
        keys = os.read(terminal.KEYBOARD, _CHUNK)
        if not keys:
            raise OSError("end of input")
        self._unsent += keys
        if terminal.is_typed(keys):
            self.typed = time.time()

    def _show(self) -> bool:
        try:
            output = os.read(self._master, _CHUNK)
        except OSError:  # Nothing to read yet, or the other side is closed.
            return False
        self._modes.see(output)
        terminal.write(output)
        return bool(output)

    def _look_at_leader(self) -> None:
        pid, status = os.waitpid(self._leader, os.WNOHANG | os.WUNTRACED)
        if not pid:
            return
        with contextlib.suppress(OSError):
            while self._show():
                pass
        if os.WIFSTOPPED(status):
            self._is_suspended = True
        else:
            self._code = _exit_code(status)

    def _suspend(self) -> None:
        """The program stopped itself, so the user's shell gets the terminal until `fg`."""
        os.kill(0, signal.SIGTSTP)
        self._is_suspended = False
        self._resize()
        os.kill(self._leader, signal.SIGCONT)

    def _end(self) -> int | None:
        members, deadline = family.below(self._leader), time.monotonic() + _STOPPING_SECONDS
        family.ask_to_end(members[:1])
        with contextlib.suppress(termios.error), terminal.raw():
            while self._code is None and time.monotonic() < deadline:
                self._step()
        family.end(members)
        if self._code is None:
            os.kill(self._leader, signal.SIGKILL)
            os.waitpid(self._leader, 0)
        return 128 + self._signal if self._signal else None

    def _resize(self) -> None:
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self._master, termios.tcgetwinsize(terminal.KEYBOARD))

    @contextlib.contextmanager
    def _catching_signals(self) -> Iterator[None]:
        def note(number: int, _: object) -> None:
            self._signal = number

        before = {number: signal.signal(number, note) for number in _ENDING_SIGNALS}
        before[signal.SIGWINCH] = signal.signal(signal.SIGWINCH, lambda *_: self._resize())
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def _start(argv: list[str], env: Mapping[str, str]) -> tuple[int, int]:
    master, slave = pty.openpty()
    termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(terminal.KEYBOARD))
    termios.tcsetwinsize(slave, termios.tcgetwinsize(terminal.KEYBOARD))
    leader = os.fork()
    if not leader:
        try:
            os.close(master)
            os.login_tty(slave)
            _lead(argv, env)
        finally:
            os._exit(1)
    os.close(slave)
    fcntl.fcntl(master, fcntl.F_SETFL, os.O_NONBLOCK)
    return leader, master


def _lead(argv: list[str], env: Mapping[str, str]) -> NoReturn:
    """Stand in for a shell: without a parent in its session, a program cannot be stopped with Ctrl-Z."""
    program = os.fork()
    if not program:
        _become(argv, env)
    while os.WIFSTOPPED(status := os.waitpid(program, os.WUNTRACED)[1]):
        os.kill(os.getpid(), signal.SIGSTOP)
        os.killpg(program, signal.SIGCONT)
    os._exit(_exit_code(status))


def _become(argv: list[str], env: Mapping[str, str]) -> NoReturn:
    os.setpgid(0, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.tcsetpgrp(terminal.KEYBOARD, os.getpid())
    for number in (signal.SIGTTOU, signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores the last two.
        signal.signal(number, signal.SIG_DFL)
    system.die_with_parent()
    try:
        os.execve(argv[0], argv, env)
    except OSError as error:
        os.write(2, f"handover: {argv[0]} could not be started: {error.strerror}\n".encode())
    os._exit(127)


def _exit_code(status: int) -> int:
    return family.shell_code(os.waitstatus_to_exitcode(status))
