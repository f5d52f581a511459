"""Two homes with a clone each, the remote between them, and how to compare what they hold."""

import contextlib
import os
import socket
import stat
from pathlib import Path

from support.machine import Machine, Project, wait_for

_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def other_home(project, name):
    """The clone `shop` in another home of the same test. It need not be there yet."""
    first = project.machine
    machine = Machine(first.folder / name, warm=first.warm)
    machine.env |= {key: value for key, value in first.env.items() if key == "HANDOVER_NO_WORKER"}
    return Project(machine, machine.home / "shop")


def add_origin(project):
    remote = project.machine.folder / "remote.git"
    project.git("clone", "-q", "--bare", ".", remote)
    project.git("remote", "add", "origin", remote)
    project.git("fetch", "-q", "origin")
    return remote


def clone(project, name, *flags, url=None):
    other = other_home(project, name)
    project.git("clone", "-q", *flags, url or (project.machine.folder / "remote.git").as_uri(), other.root)
    return other


def hand_over(sender, receiver, *flags):
    """Push and pull, and return what `pull` reports."""
    code = sender.json("push", *flags)["code"]
    return receiver.json("pull", *filter(None, [code]))


def files_of(root):
    """Each file's bytes and executable bit, and each link's target."""
    found = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for path in (Path(folder, name) for name in (*names, *subfolders)):
            name = str(path.relative_to(root))
            if path.is_symlink():
                found[name] = os.readlink(path)
            elif path.is_file() and name not in ("HANDOVER.md", ".git"):
                found[name] = path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR)
    return found


def state_of(project):
    """All that a handover has to restore."""
    status = project.git(
        "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uall", "--no-renames"
    )
    lines = [
        line for line in status.splitlines() if not line.startswith(("# branch.upstream", "# branch.ab"))
    ]
    # An `add -N` whose file is gone has nothing to carry.
    lines = [line for line in lines if not (line.startswith("1 .D") and _EMPTY_BLOB in line)]
    return dict.fromkeys(lines) | files_of(project.root)


@contextlib.contextmanager
def git_daemon(project):
    """Serves the machine's `remote.git` on loopback, and gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(project.git("--exec-path"), "git-daemon")
    flags = ["--listen=127.0.0.1", f"--port={port}", "--reuseaddr", "--export-all", "--enable=receive-pack"]
    url = f"git://127.0.0.1:{port}/remote.git"
    with project.start([program, *flags, f"--base-path={project.machine.folder}"]) as daemon:
        try:
            wait_for(lambda: project.call(["git", "ls-remote", url], exit=None).returncode == 0, "git daemon")
            yield url
        finally:
            daemon.kill()
