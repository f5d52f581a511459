"""Runs `handover` in a fork of a process that has already imported it. Imports are most of a command's time.

Each command is still a process of its own, with the test's environment and folder. `pytest --cold` does without.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import pkgutil
import re
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path

# An interpreter reads these as it starts.
_AT_START = ("PYTHON", "LC_", "TZ")
_LIBRARIES = (
    *("difflib", "jinja2", "markdown_it", "pathspec", "platformdirs", "psutil", "rich.console", "rich.table"),
    *("structlog", "tomlkit", "tree_sitter_bash"),
)


class Warm:
    def __init__(self):
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(120)
        self._home, self._lock = tempfile.TemporaryDirectory(), threading.Lock()
        env = {"HOME": self._home.name, "LANG": "C.UTF-8", "PYTHONPATH": str(Path(__file__).parents[1])}
        command = [sys.executable, "-P", "-m", "support.warm", str(theirs.fileno()), "handover"]
        with theirs:
            self._server = subprocess.Popen(command, env=env, pass_fds=[theirs.fileno()], cwd=self._home.name)

    def close(self):
        self._socket.close()
        self._server.kill()
        self._server.wait()
        self._home.cleanup()

    def run(self, arguments, folder, env, stdin):
        """The exit code and both outputs, or None if the command has to start by itself."""
        is_usual = env.get("LANG") == "C.UTF-8" and not any(name.startswith(_AT_START) for name in env)
        if not (is_usual and self._lock.acquire(blocking=False)):
            return None
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            given.write(stdin)
            given.seek(0)
            request = json.dumps([arguments, str(folder), env]).encode() + b"\n"
            socket.send_fds(self._socket, [b"!"], [file.fileno() for file in (given, out, err)])
            self._socket.sendall(request)
            code = int(self._socket.recv(16))
            self._lock.release()  # After a timeout it stays taken, and later commands start by themselves.
            out.seek(0)
            err.seek(0)
            return code, out.read(), err.read()


def _import_all():
    import handover
    from handover import config

    for module in pkgutil.walk_packages(handover.__path__, "handover."):
        if "._" not in module.name:
            importlib.import_module(module.name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    for path in Path(config.FOLDER).rglob("*.toml"):
        config.load(path.relative_to(config.FOLDER).with_suffix("").as_posix())


def _compiled():
    """The patterns in the cache of `re`, each with the flags that it was asked for."""
    return {(pattern, flags) for _, pattern, flags in re._cache}


def _become_command(arguments, folder, env, streams, patterns):
    from handover.cli.main import main

    known = _compiled()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout, sys.stderr = (open(n, "w" if n else "r", closefd=False) for n in range(3))  # noqa: SIM115
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:], code = arguments, 1
    try:
        os.chdir(folder)
        main()
    except SystemExit as end:
        code = end.code or 0
    except BaseException:
        traceback.print_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    with contextlib.suppress(OSError):
        os.write(patterns.fileno(), pickle.dumps(_compiled() - known))
    os._exit(code)


def _serve(link):
    re._MAXCACHE = 10_000
    _import_all()
    gc.freeze()
    while streams := socket.recv_fds(link, 1, 3)[1]:
        with link.makefile("rb") as lines:
            request = json.loads(lines.readline())
        # Not `tempfile`, which would remember this process's folder for every command.
        with open(os.memfd_create("patterns"), "w+b") as patterns:
            if not (child := os.fork()):
                link.close()
                _become_command(*request, streams, patterns)
            for stream in streams:
                os.close(stream)
            link.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            patterns.seek(0)
            # A command that did not come to its end has named none.
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                for pattern, flags in pickle.load(patterns):
                    re.compile(pattern, flags)  # So that no later command has to.


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
