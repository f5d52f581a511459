"""The user's terminal, lent to another program through a pseudo-terminal and given back as it was. POSIX only."""

import contextlib
import fcntl
import math
import os
import pty
import re
import select
import signal
import sys
import termios
import textwrap
import time
import tty
from collections.abc import Callable, Iterator, Mapping
from types import TracebackType
from typing import NoReturn, Self

from handover.host import processes, system
from handover.host.keyboard import Draft, InputKind, Keyboard, plain

assert sys.platform != "win32"

KEYBOARD, SCREEN = 0, 1
_MODE = re.compile(rb"\x1b\[\?([\d;]+)([hl])")
# The cursor is shown, and lines wrap, unless a program says otherwise.
_USUALLY_ON = (b"7", b"25")
# Leave the keyboard protocols that clients turn on, the scrolling region, and any color.
_PLAIN = b"\x1b[<99u\x1b[>4m\x1b7\x1b[r\x1b8\x1b[0m"
_LONGEST_SEQUENCE = 32
OTHER_SCREEN, MAIN_SCREEN = b"\x1b[?1049h\x1b[2J", b"\x1b[?1049l"

_TICK = 0.2
_CHUNK = 65536
_STOPPING_SECONDS = 5
# A program that sees two changes of size at once takes them for none.
_RESIZED_SECONDS, _REPAINT_SECONDS = 0.3, 2
_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


@contextlib.contextmanager
def raw() -> Iterator[None]:
    before = termios.tcgetattr(KEYBOARD)
    tty.setraw(KEYBOARD, termios.TCSADRAIN)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(KEYBOARD, termios.TCSADRAIN, before)


def key_before(moment: float) -> bytes:
    """The first key that the user presses before that time, in a terminal that is `raw`."""
    keyboard = Keyboard()
    while (left := moment - time.time()) > 0:
        # One long wait would not count the time with the lid shut.
        if not select.select([KEYBOARD], [], [], min(left, 0.5))[0]:
            continue
        data = os.read(KEYBOARD, 65536)
        if not data:
            raise KeyboardInterrupt
        if typed := [found.data for found in keyboard.split(data) if found.is_typed]:
            return plain(typed[0])
    return b""


def banner_bytes(lines: list[str]) -> bytes:
    """Draws these lines over the bottom of the screen, and leaves the cursor where it was."""
    columns, rows = os.get_terminal_size(SCREEN)
    width = max((columns or 80) - 1, 12)
    wrapped = ["", *(part for line in lines for part in textwrap.wrap(line, width - 4)), ""]
    top = max((rows or 24) - len(wrapped), 0) + 1
    drawn = (f"\x1b[{top + n};1H\x1b[0m\x1b[2K\x1b[7m{f'  {line}':{width}}" for n, line in enumerate(wrapped))
    return f"\x1b7{''.join(drawn)}\x1b[0m\x1b8".encode()


def write(data: bytes) -> None:
    while data:
        data = data[os.write(SCREEN, data) :]


class Modes:
    """The modes that a program's output has changed, such as the alternate screen."""

    def __init__(self) -> None:
        self._on: dict[bytes, bool] = {}
        self._tail = b""

    def see(self, output: bytes) -> None:
        seen = self._tail + output
        for numbers, switch in _MODE.findall(seen):
            self._on |= dict.fromkeys(numbers.split(b";"), switch == b"h")
        self._tail = seen[-_LONGEST_SEQUENCE:]

    @property
    def has_other_screen(self) -> bool:
        return any(self._on.get(number) for number in (b"47", b"1047", b"1049"))

    def undoing(self) -> bytes:
        """Nothing if the program has tidied up by itself."""
        changed = [number for number, is_on in self._on.items() if is_on != (number in _USUALLY_ON)]
        if not changed:
            return b""
        undo = {True: b"l", False: b"h"}
        switches = (b"\x1b[?%s%s" % (number, undo[self._on[number]]) for number in changed)
        # Each screen has its own keyboard protocol.
        return _PLAIN + b"".join(switches) + _PLAIN + b"\n"


class Relay:
    """Runs a program through a pseudo-terminal, which shows when the user types."""

    def __init__(self, argv: list[str], env: Mapping[str, str], on_output: Callable[[bytes], None]) -> None:
        self.draft, self._on_output = Draft(), on_output
        self._keyboard, self._modes = Keyboard(), Modes()
        self._unsent = b""
        # The program's output while a countdown has the screen, and whether a key has answered that.
        self._held: bytearray | None = None
        self._is_answered = False
        self._wrote = 0.0
        self._signal = 0
        self._code: int | None = None
        self._is_suspended = False
        self._raw, self._signals = contextlib.ExitStack(), contextlib.ExitStack()
        self._leader, self._master = _start(argv, env)

    def __enter__(self) -> Self:
        self._signals.enter_context(self._catching_signals())
        self._raw.enter_context(raw())
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._signals, self._raw:
            if self._code is None:
                self._end()
            os.close(self._master)
            with contextlib.suppress(OSError):
                write(self._modes.undoing())

    @property
    def code(self) -> int | None:
        """The exit code, once the program has exited or a signal has told us to."""
        if self._signal:
            return 128 + self._signal
        return self._code

    def until(self, done: Callable[[], bool]) -> bool:
        """Relay until `done`. False if there is an exit code first."""
        while self.code is None:
            self._step()
            if self._is_suspended:
                self._suspend()
            elif self.code is None and done():
                return True
        return False

    def count_down(self, seconds: int, lines: Callable[[int], list[str]], holds: Callable[[], bool]) -> bool:
        """Show `lines` for the seconds that are left. True if they passed with no key, while `holds` held.

        The program runs on meanwhile, and only its output waits.
        """
        end, drawn = time.monotonic() + seconds, b""
        borrows_screen = not self._modes.has_other_screen
        self._held, self._is_answered = bytearray(), False

        def is_over() -> bool:
            nonlocal drawn
            left = math.ceil(end - time.monotonic())
            if left <= 0 or self._is_answered:
                return True
            if (banner := banner_bytes(lines(left))) != drawn:
                write(drawn := banner)
            return not holds()

        with contextlib.suppress(OSError):
            if borrows_screen:
                write(OTHER_SCREEN)
            self.until(is_over)
            held, self._held = bytes(self._held), None
            self._modes.see(held)
            if borrows_screen:
                held = MAIN_SCREEN + held
            write(held)
        return self.code is None and not self._is_answered and time.monotonic() >= end and holds()

    def repaint(self) -> None:
        """Clients draw everything anew only at a change of size. On the main screen that can erase the scrollback."""
        if not self._modes.has_other_screen or self.code is not None:
            return
        with contextlib.suppress(OSError, termios.error):
            rows, columns = termios.tcgetwinsize(KEYBOARD)
            termios.tcsetwinsize(self._master, (rows, max(columns - 1, 1)))
        began = time.monotonic()
        self.until(lambda: self._wrote > began or time.monotonic() > began + _REPAINT_SECONDS)
        seen = time.monotonic()
        self.until(lambda: time.monotonic() > seen + _RESIZED_SECONDS)
        self._resize()

    def _step(self) -> None:
        awaiting_input = [self._master] if self._unsent else []
        readable, writable, _ = select.select([KEYBOARD, self._master], awaiting_input, [], _TICK)
        try:
            if KEYBOARD in readable:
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
        keys = os.read(KEYBOARD, _CHUNK)
        if not keys:
            raise OSError("end of input")
        for found in self._keyboard.split(keys):
            if self._held is not None and found.is_typed:
                self._is_answered = True
            # The user cannot see what a key or a click would do there, and an Enter could be taken for consent.
            if self._held is not None and found.kind in (InputKind.KEY, InputKind.MOUSE):
                continue
            self._unsent += found.data
            if found.is_typed:
                self.draft.see(found)

    def _show(self) -> bool:
        try:
            output = os.read(self._master, _CHUNK)
        except OSError:  # Nothing to read yet, or the other side is closed.
            return False
        self._wrote = time.monotonic()
        self._on_output(output)
        if self._held is None:
            self._modes.see(output)
            write(output)
        else:
            self._held += output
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
        self._raw.close()
        os.kill(0, signal.SIGTSTP)
        self._raw.enter_context(raw())
        self._is_suspended = False
        self._resize()
        os.kill(self._leader, signal.SIGCONT)

    def _end(self) -> None:
        members, deadline = processes.below(self._leader), time.monotonic() + _STOPPING_SECONDS
        processes.ask_to_end(members[:1])
        while self._code is None and time.monotonic() < deadline:
            self._step()
        processes.end(members)
        if self._code is None:
            os.kill(self._leader, signal.SIGKILL)
            os.waitpid(self._leader, 0)

    def _resize(self) -> None:
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self._master, termios.tcgetwinsize(KEYBOARD))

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
    termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(KEYBOARD))
    termios.tcsetwinsize(slave, termios.tcgetwinsize(KEYBOARD))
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
    os.tcsetpgrp(KEYBOARD, os.getpid())
    for number in (signal.SIGTTOU, signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores the last two.
        signal.signal(number, signal.SIG_DFL)
    system.die_with_parent()
    try:
        os.execve(argv[0], argv, env)
    except OSError as error:
        os.write(2, f"handover: {argv[0]} could not be started: {error.strerror}\n".encode())
    os._exit(127)


def _exit_code(status: int) -> int:
    return processes.shell_code(os.waitstatus_to_exitcode(status))
