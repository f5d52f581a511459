"""The user's terminal, lent to another program and given back as it was. POSIX only."""

import contextlib
import os
import re
import select
import sys
import textwrap
import time
from collections.abc import Iterator

from handover.host.keyboard import Keyboard, plain

assert sys.platform != "win32"

import termios  # noqa: E402
import tty  # noqa: E402

KEYBOARD, SCREEN = 0, 1
_MODE = re.compile(rb"\x1b\[\?([\d;]+)([hl])")
# The cursor is shown, and lines wrap, unless a program says otherwise.
_USUALLY_ON = (b"7", b"25")
# Leave the keyboard protocols that clients turn on, the scrolling region, and any color.
_PLAIN = b"\x1b[<99u\x1b[>4m\x1b7\x1b[r\x1b8\x1b[0m"
_LONGEST_SEQUENCE = 32
OTHER_SCREEN, MAIN_SCREEN = b"\x1b[?1049h\x1b[2J", b"\x1b[?1049l"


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


def banner(lines: list[str]) -> bytes:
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
        switches = (b"\x1b[?%s%s" % (number, b"l" if self._on[number] else b"h") for number in changed)
        # Each screen has its own keyboard protocol.
        return _PLAIN + b"".join(switches) + _PLAIN + b"\n" if changed else b""
