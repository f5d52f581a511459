"""Reading, replacing and removing a file that someone else may be saving at the same moment.

Many editors empty a file and then write it. What they write to a file that has lost its name is gone, so a
file is given up only once no program has it open for writing.
"""

import contextlib
import ctypes
import os
import signal
import sys
import time
from pathlib import Path

from handover.errors import HandoverError
from handover.host import files, system

if sys.platform == "linux":
    import fcntl

_HERE, _EXCHANGE = -100, 2
_PATIENCE_SECONDS = 1


class BusyError(HandoverError):
    """Another program is in the middle of saving the file."""


def read_saved(path: Path, limit: int) -> bytes:
    """A file's content between two saves, and never that in the middle of one."""
    while True:
        data = files.read_bytes(path, limit)
        _await_writers(path, path, changed=True)
        if files.read_bytes(path, limit) == data:
            return data


def replace(path: Path, text: str, aside: Path, expected: bytes | None, mode: int | None) -> bytes | None:
    """Put `text` in a file's place, and return what the file last held. With no `mode`, it keeps its own."""
    aside.unlink(missing_ok=True)
    try:
        _write_new(aside, text, mode or _mode_of(path))
        if _created(aside, path):
            return None
        _await_writers(path, path, changed=False)
        if not _swapped(aside, path):
            held = _last_content(path, path, expected)
            os.replace(aside, path)
            return held
        try:
            return _last_content(aside, path, expected)
        except BaseException:
            _swapped(aside, path)
            raise
    finally:
        aside.unlink(missing_ok=True)


def remove(path: Path, aside: Path, expected: bytes) -> bytes:
    """Delete a file, and return what it last held."""
    _await_writers(path, path, changed=False)
    os.replace(path, aside)
    try:
        held = _last_content(aside, path, expected)
    except BaseException:
        os.replace(aside, path)
        raise
    aside.unlink()
    return held


def _mode_of(path: Path) -> int | None:
    try:
        return path.stat().st_mode & 0o777
    except FileNotFoundError:
        return None


def _write_new(path: Path, text: str, mode: int | None) -> None:
    with open(path, "xb") as file:
        if mode is not None:
            os.chmod(path, mode)
        file.write(text.encode("utf-8", "replace"))
        file.flush()
        os.fsync(file.fileno())


def _created(new: Path, path: Path) -> bool:
    """Unlike a rename, a link never takes the place of a file that an editor has just made."""
    try:
        os.link(new, path)
    except FileExistsError:
        return False
    except OSError:  # Some file systems have no links.
        if path.exists():
            return False
        os.replace(new, path)
    system.sync_folder(str(path.parent))
    return True


def _last_content(file: Path, name: Path, expected: bytes | None) -> bytes:
    system.sync_folder(str(name.parent))
    _await_writers(file, name, changed=file.read_bytes() != expected)
    return file.read_bytes()


def _await_writers(file: Path, name: Path, changed: bool) -> None:
    """Without leases every process has to be asked, which is worth it only for a file that has `changed`."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        is_open = _refuses_lease(file)
        if is_open is None:
            is_open = changed and _is_among_open_files(file)
        if not is_open:
            return
        if time.monotonic() > deadline:
            raise BusyError(f"Another program is writing {name}, so it is left alone until that is done.")
        time.sleep(0.01)


def _refuses_lease(path: Path) -> bool | None:
    """Linux grants a read lease only while nobody has the file open for writing. None where there are no leases."""
    if sys.platform == "linux":
        with open(path, "rb") as file:
            try:
                # A writer that comes meanwhile is announced by a signal, and the usual one would end us.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                # NFS and SMB also refuse whenever the server has not delegated the file.
                return None if files.is_network(path.parent) else True
            except OSError:
                return None
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            return False
    elif sys.platform == "win32":
        return False  # There a file that is open cannot be replaced.
    else:
        return None


def _is_among_open_files(path: Path) -> bool:
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            for file in process.open_files():
                if file.path == str(path) and getattr(file, "mode", "w") != "r":
                    return True
    return False


def _swapped(first: Path, second: Path) -> bool:
    """Exchange two files in one step, where the system and the file system can."""
    if sys.platform == "linux":
        call = getattr(ctypes.CDLL(None), "renameat2", None)
        return call is not None and call(_HERE, bytes(first), _HERE, bytes(second), _EXCHANGE) == 0
    elif sys.platform == "darwin":
        return bool(ctypes.CDLL(None).renamex_np(bytes(first), bytes(second), _EXCHANGE) == 0)
    else:
        return False
