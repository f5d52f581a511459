"""Running git, without a lock that could block the user's own, and without the network."""

import subprocess
from pathlib import Path

from handover.host import system


def _start(root: str | Path, arguments: tuple[str, ...], stdin: str) -> subprocess.CompletedProcess[bytes]:
    if (git := system.find_program("git")) is None:
        raise FileNotFoundError("git is not on PATH")
    return subprocess.run(
        [git, "-C", str(root), "--no-optional-locks", "--literal-pathspecs", *arguments],
        input=stdin.encode("utf-8", "replace"),
        capture_output=True,
        env=system.git_environment(),
        timeout=10,
        creationflags=system.NO_WINDOW,
    )


def ask(root: str | Path, *arguments: str, stdin: str = "") -> str | None:
    """Return git's output, or None if it said no, is missing or took too long."""
    try:
        done = _start(root, arguments, stdin)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


def refusal(root: str | Path) -> str:
    """Why git does not answer in a repository, in its own words. Nothing if it does."""
    try:
        done = _start(root, ("rev-parse", "--git-dir"), "")
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return ""
    return " ".join(done.stderr.decode("utf-8", "replace").split()) or f"it exited with {done.returncode}"


def run(root: str | Path, *arguments: str, stdin: str = "") -> str:
    return ask(root, *arguments, stdin=stdin) or ""
