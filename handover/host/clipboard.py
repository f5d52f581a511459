"""The system's clipboard."""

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


def _copy_here(text: str) -> bool:
    import pyperclip

    pyperclip.copy(text)
    return pyperclip.paste().split() == text.split()


if __name__ == "__main__":
    sys.exit(0 if _copy_here(sys.stdin.buffer.read().decode("utf-8")) else 1)
