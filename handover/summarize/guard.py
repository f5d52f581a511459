"""Runs one program, and ends its whole process tree when the program ends or the caller lets go.

Standard input brings a line with a length, then that many bytes for the program, and then stays
open. It closes when the caller's deadline passes, and also when the caller is killed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

from handover.host import system
from handover.host.processes import kill_descendants, shell_code


def main(argv: list[str]) -> int:
    system.keep_descendants()
    length = sys.stdin.buffer.readline()
    data = sys.stdin.buffer.read(int(length or 0))
    if len(data) != int(length or -1):
        return 1
    try:
        tie = None if system.WINDOWS else system.die_with_parent
        child = subprocess.Popen(argv, stdin=subprocess.PIPE, preexec_fn=tie, creationflags=system.NO_WINDOW)
    except OSError as error:
        print(f"{argv[0]} cannot be started: {error.strerror}", file=sys.stderr)
        return system.CANNOT_START
    over = threading.Event()

    def feed() -> None:
        assert child.stdin
        with contextlib.suppress(OSError), child.stdin:
            child.stdin.write(data)

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    signal.signal(signal.SIGTERM, lambda *_: over.set())
    threading.Thread(target=feed, daemon=True).start()
    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=end_after, args=(wait,), daemon=True).start()
    over.wait()
    code = child.returncode
    kill_descendants(os.getpid())
    if code is None:
        return 1
    return shell_code(code)


if __name__ == "__main__":
    exit_code = main(sys.argv[1:])
    sys.stderr.flush()
    os._exit(exit_code)
