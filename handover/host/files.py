"""Reading files as people save them, and replacing files so that none is ever half written."""

import codecs
import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from handover.errors import HandoverError
from handover.host import system

TEXT_LIMIT = 2 * 1024 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

# How a virtual machine or a container on a Mac mounts a folder of its host.
_SHARED_WITH_HOST = ("virtiofs", "fakeowner", "grpcfuse")
MOUNTS = Path("/proc/self/mounts")
_NETWORK = (
    "nfs",
    "cifs",
    "smb",
    "afs",
    "afp",
    "9p",
    "ceph",
    "lustre",
    "gluster",
    "sshfs",
    "davfs",
    "webdav",
    "vboxsf",
    *_SHARED_WITH_HOST,
)


def encoding_of(data: bytes) -> str:
    """The encoding that a file's byte-order mark names. Without one it is UTF-8."""
    return next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")


def is_wide(data: bytes) -> bool:
    """Whether a file is UTF-16 or UTF-32. Without a mark, a NUL between its first letters gives it away."""
    return encoding_of(data) != "utf-8-sig" or b"\0" in data[:4].strip(b"\0")


def read_bytes(path: Path, limit: int = TEXT_LIMIT) -> bytes:
    """Read a regular file of bounded size. A missing one raises FileNotFoundError."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise HandoverError(f"{path} is not a regular file. Move it out of the way.")
    if status.st_size > limit:
        raise HandoverError(f"{path} is larger than the limit of {limit >> 10:,} KiB. Shorten or move it.")
    return path.read_bytes()


def decode_loosely(data: bytes) -> str:
    """For a text that is only looked at, and never written back: bytes that do not fit are replaced."""
    return data.decode(encoding_of(data), "replace")


def decode(data: bytes, path: Path) -> str:
    """Return the text with plain line ends, whatever its byte-order mark."""
    encoding = encoding_of(data)
    if encoding == "utf-8-sig" and is_wide(data):  # It would pass for UTF-8, and be rewritten as nonsense.
        raise HandoverError(f"{path} looks like UTF-16 without a byte-order mark. Save the file as UTF-8.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HandoverError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encode_like(text: str, original: bytes) -> bytes:
    """Encode edited text with the BOM and line ends that its file had."""
    if b"\r\n" in original:
        text = text.replace("\n", "\r\n")
    if original.startswith(codecs.BOM_UTF8):
        text = "\ufeff" + text
    return text.encode("utf-8", "backslashreplace")


def read_text(path: Path, limit: int = TEXT_LIMIT) -> str:
    return decode(read_bytes(path, limit), path)


def write_atomic(
    path: Path, content: str | bytes | Iterator[bytes], mode: int | None = None, aside: Path | None = None
) -> None:
    """Replace a file in one step. A symlink stays one, and the file keeps its mode.

    A writer that holds a lock can fix the name of the temporary file with `aside`, so that
    kills leave at most one behind.
    """
    if isinstance(content, str):
        content = content.encode("utf-8", "replace")
    target = Path(os.path.realpath(path))
    aside = aside or target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with contextlib.suppress(FileNotFoundError):
        mode = stat.S_IMODE(target.stat().st_mode)
    aside.unlink(missing_ok=True)
    try:
        with open(aside, "xb") as file:
            if mode is not None:
                os.chmod(aside, mode)
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(aside, target)
    finally:
        aside.unlink(missing_ok=True)
    system.sync_folder(str(target.parent))


def inside(root: Path, relative: str | Path) -> Path:
    """Resolve a path that a stranger's repository may control, and refuse one that leads elsewhere."""
    path = root / relative
    if not path.is_relative_to(root) or Path(os.path.realpath(path)) != path:
        raise HandoverError(f"{path} is a link or leads out of the project. Replace it with a plain file.")
    return path


@contextlib.contextmanager
def locked(path: Path, timeout: float = 20) -> Iterator[None]:
    """Hold a short lock that the system releases if the process dies."""
    descriptor = system.wait_for_lock(str(path), timeout)
    if descriptor is None:
        raise HandoverError(f"Another handover process holds {path}. Try again in a moment.")
    try:
        yield
    finally:
        os.close(descriptor)


def require_replaceable(path: Path, marks: tuple[bytes, ...], what: str) -> None:
    """For `--out`: the file must be new, empty, or have one of our marks near its start."""
    if path.is_symlink():
        raise HandoverError(f"{path} is a link. Name another file, or add --force to write through it.")
    if path.exists():
        with open(path, "rb") as file:
            head = file.read(1000)
        if head.strip() and not any(mark in head for mark in marks):
            raise HandoverError(f"{path} exists and {what}. Name another file, or add --force.")


def written(path: str | Path) -> float:
    """When a file was last written, or 0 if it is not there."""
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0


def is_network(folder: Path) -> bool:
    import psutil

    if str(folder).startswith("\\\\"):
        return True
    holding = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    if not holding:
        return False
    nearest = max(reversed(holding), key=lambda mount: len(mount.mountpoint))
    return "remote" in nearest.opts.split(",") or nearest.fstype.removeprefix("fuse.").startswith(_NETWORK)


def is_shared_with_host(folder: Path) -> bool:
    """A part of `is_network` that is quick enough for every command. Only Linux has such mounts."""
    try:
        mounts = [line.split() for line in os.fsdecode(MOUNTS.read_bytes()).splitlines()]
    except OSError:
        return False
    if not any(kind.removeprefix("fuse.") in _SHARED_WITH_HOST for _, _, kind, *_ in mounts):
        return False
    kinds = {Path(point.replace("\\040", " ")): kind for _, point, kind, *_ in mounts}
    real = Path(os.path.realpath(folder))
    nearest = next((kinds[point] for point in (real, *real.parents) if point in kinds), "")
    return nearest.removeprefix("fuse.") in _SHARED_WITH_HOST
