"""Run a command beside a folder that ignores case and keeps it, as a Mac's disk does. Linux only.

    python3 scripts/ignore_case.py /var/tmp/mac pytest --under /var/tmp/mac --mac-layout \\
        tests/note/test_location.py tests/test_portable.py tests/commands/test_uninstall.py tests/hooks/test_session.py

It needs FUSE, the right to mount, and Debian's python3-fusepy. The folder passes every call on to a temporary one.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
import unicodedata
from collections.abc import Callable
from typing import Any

import fusepy

_STATUS = ("st_atime", "st_ctime", "st_gid", "st_ino", "st_mode", "st_mtime", "st_nlink", "st_size", "st_uid")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _passed_on(call: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, path, *arguments: call(self.real(path), *arguments)


class IgnoringCase(fusepy.Operations):
    use_ns = True

    def __init__(self, store: str) -> None:
        self._store = store

    def real(self, path: str) -> str:
        """Each name is replaced with the one that exists, in whatever case."""
        found = self._store
        for name in filter(None, path.split("/")):
            if not os.path.lexists(os.path.join(found, name)) and os.path.isdir(found):
                name = next((other for other in os.listdir(found) if _folded(other) == _folded(name)), name)
            found = os.path.join(found, name)
        return found

    chmod, chown, mkdir, mknod = map(_passed_on, (os.chmod, os.lchown, os.mkdir, os.mknod))
    open, readlink, rmdir, unlink = map(_passed_on, (os.open, os.readlink, os.rmdir, os.unlink))

    def getattr(self, path: str, handle: int | None = None) -> dict[str, int]:
        status = os.fstat(handle) if handle else os.lstat(self.real(path))
        return {name: getattr(status, f"{name}_ns" if name.endswith("time") else name) for name in _STATUS}

    def readdir(self, path: str, handle: int) -> list[str]:
        return [".", "..", *os.listdir(self.real(path))]

    def create(self, path: str, mode: int) -> int:
        return os.open(self.real(path), os.O_RDWR | os.O_CREAT, mode)

    def read(self, path: str, size: int, offset: int, handle: int) -> bytes:
        return os.pread(handle, size, offset)

    def write(self, path: str, data: bytes, offset: int, handle: int) -> int:
        return os.pwrite(handle, data, offset)

    def release(self, path: str, handle: int) -> None:
        os.close(handle)

    def truncate(self, path: str, length: int, handle: int | None = None) -> None:
        os.truncate(handle or self.real(path), length)

    def utimens(self, path: str, times: tuple[int, int] | None = None) -> None:
        # The library passes "now" on as a number of nanoseconds that is less than two seconds.
        if times is None or times[1] < 2e9:
            times = (time.time_ns(),) * 2
        os.utime(self.real(path), ns=times, follow_symlinks=False)

    def rename(self, old: str, new: str) -> None:
        source, target = self.real(old), self.real(new)
        if source == target:  # Only the case changes.
            target = os.path.join(os.path.dirname(target), os.path.basename(new))
        os.rename(source, target)

    def symlink(self, path: str, target: str) -> None:
        os.symlink(target, self.real(path))

    def link(self, path: str, target: str) -> None:
        os.link(self.real(target), self.real(path))


def main(folder: str, command: list[str]) -> int:
    os.makedirs(folder, exist_ok=True)
    codes = []

    def run() -> None:
        while not os.path.ismount(folder):
            time.sleep(0.05)
        try:
            codes.append(subprocess.call(command, umask=0o022))
        finally:
            subprocess.call(["umount", "--lazy", folder])

    with tempfile.TemporaryDirectory() as store:
        threading.Thread(target=run, daemon=True).start()
        # The kernel takes two spellings for two files, so it must not remember the size or time of either.
        options = {"attr_timeout": 0, "entry_timeout": 5, "use_ino": True, "big_writes": True}
        fusepy.FUSE(IgnoringCase(store), folder, foreground=True, nothreads=True, **options)
    return codes[0] if codes else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
