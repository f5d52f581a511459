"""The system's clipboard."""

import base64
import os
import subprocess
import sys

from handover.host import system

_SECONDS = 20


def copy(text: str) -> bool:
    """Tell whether the text arrived there: some tools fail without a word.

    xclip and wl-copy stay behind to serve the text. Started from this process they would keep its
    output open, and whoever reads that would wait until something else is copied.
    """
    try:
        done = subprocess.run(
            [*system.PYTHON, "-m", __name__],
            input=text.encode("utf-8", "replace"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SECONDS,
            creationflags=system.NO_WINDOW,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def is_remote() -> bool:
    """Over SSH this machine's clipboard is not the user's."""
    return any(os.environ.get(name) for name in ("SSH_TTY", "SSH_CONNECTION"))


def send_to_terminal(text: str) -> bool:
    """By OSC 52. A terminal does not say whether it took the text, so this only tells that there is one."""
    sequence = b"\x1b]52;c;" + base64.b64encode(text.encode("utf-8", "replace")) + b"\x07"
    if os.environ.get("TMUX"):  # By its settings, tmux takes the one or passes on the other.
        sequence += b"\x1bPtmux;\x1b" + sequence + b"\x1b\\"
    try:
        with open("CONOUT$" if system.WINDOWS else "/dev/tty", "wb") as terminal:
            terminal.write(sequence)
    except OSError:
        return False
    return True


def _copy_here(text: str) -> bool:
    import pyperclip

    pyperclip.copy(text)
    return pyperclip.paste().split() == text.split()


if __name__ == "__main__":
    sys.exit(0 if _copy_here(sys.stdin.buffer.read().decode("utf-8")) else 1)
