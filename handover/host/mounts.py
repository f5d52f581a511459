"""What kind of file system a folder is on."""

from pathlib import Path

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
)


def is_network(folder: Path) -> bool:
    import psutil

    if str(folder).startswith("\\\\"):
        return True
    holding = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    if not holding:
        return False
    nearest = max(reversed(holding), key=lambda mount: len(mount.mountpoint))
    return "remote" in nearest.opts.split(",") or nearest.fstype.removeprefix("fuse.").startswith(_NETWORK)
