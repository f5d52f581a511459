"""The user's terminal, lent to another program and given back as it was. POSIX only."""

import contextlib
import os
import re
import select
import sys
from collections.abc import Iterator

assert sys.platform != "win32"

import termios  # noqa: E402
import tty  # noqa: E402

KEYBOARD, SCREEN = 0, 1
# What a terminal sends by itself: focus, the mouse, and its answers to a program's questions.
_UNTYPED = re.compile(
    rb"\x1b\[[IO]|\x1b\[<[\d;]+[Mm]|\x1b\[M...|\x1b\[[?>=][\d;$]*[a-zA-Z]|\x1b\[[\d;]+[Rtn]"
    rb"|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[\d;]*:3[u~A-Z]",
    re.DOTALL,
)
_MODE = re.compile(rb"\x1b\[\?([\d;]+)([hl])")
# The cursor is shown, and lines wrap, unless a program says otherwise.
_USUALLY_ON = (b"7", b"25")
# Leave the keyboard protocols that clients turn on, the scrolling region, and any color.
_PLAIN = b"\x1b[<99u\x1b[>4m\x1b7\x1b[r\x1b8\x1b[0m"
_LONGEST_SEQUENCE = 32


def is_typed(data: bytes) -> bool:
    return bool(_UNTYPED.sub(b"", data))


@contextlib.contextmanager
def raw() -> Iterator[None]:
    before = termios.tcgetattr(KEYBOARD)
    tty.setraw(KEYBOARD, termios.TCSADRAIN)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(KEYBOARD, termios.TCSADRAIN, before)


def key_within(seconds: float) -> bytes:
    """What the user types within this time, in a terminal that is `raw`."""
    data = os.read(KEYBOARD, 1024) if select.select([KEYBOARD], [], [], seconds)[0] else b""
    return data if is_typed(data) else b""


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

    def undoing(self) -> bytes:
        """Nothing if the program has tidied up by itself."""
        changed = [number for number, is_on in self._on.items() if is_on != (number in _USUALLY_ON)]
        switches = (b"\x1b[?%s%s" % (number, b"l" if self._on[number] else b"h") for number in changed)
        # Each screen has its own keyboard protocol.
        return _PLAIN + b"".join(switches) + _PLAIN + b"\n" if changed else b""
