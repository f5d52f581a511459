"""What a hook asks git. `subprocess` takes longer to import than these questions take to answer."""

import os
import sys

from handover.host import system

STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
_SECONDS = 5


def ask(root: str, *questions: tuple[str, ...]) -> list[str | None]:
    """The questions run side by side. An answer is None if git said no, is missing or took too long."""
    git = system.find_program("git")
    if git is None:
        return [None] * len(questions)
    start = (git, "-C", root, "--no-optional-locks", "--literal-pathspecs")
    answers = _outputs([[*start, *question] for question in questions], system.git_environment())
    return [None if answer is None else answer.decode("utf-8", "replace") for answer in answers]


def changed(root: str, names: list[str]) -> set[str]:
    """Those of these files that have uncommitted changes."""
    (answer,) = ask(root, (*STATUS, "--", *names)) if names else (None,)
    return {entry[3:] for entry in (answer or "").split("\0") if entry}


if sys.platform == "win32":

    def _outputs(commands: list[list[str]], env: dict[str, str]) -> list[bytes | None]:
        import subprocess

        outputs: list[bytes | None] = []
        for argv in commands:
            try:
                done = subprocess.run(
                    argv,
                    input=b"",
                    capture_output=True,
                    env=env,
                    timeout=_SECONDS,
                    creationflags=system.NO_WINDOW,
                )
                outputs.append(None if done.returncode else done.stdout)
            except (OSError, subprocess.TimeoutExpired):
                outputs.append(None)
        return outputs

else:

    def _outputs(commands: list[list[str]], env: dict[str, str]) -> list[bytes | None]:
        started = [_spawn_with_pipe(argv, env) for argv in commands]
        return [_collect(pid, pipe, _SECONDS) for pid, pipe in started]

    def _spawn_with_pipe(argv: list[str], env: dict[str, str]) -> tuple[int, int]:
        ours, theirs = os.pipe()
        silent = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 2)]
        try:
            actions = [*silent, (os.POSIX_SPAWN_DUP2, theirs, 1)]
            return os.posix_spawn(argv[0], argv, env, file_actions=actions), ours
        finally:
            os.close(theirs)

    def _collect(pid: int, pipe: int, seconds: float) -> bytes | None:
        import select

        chunks, sigkill = [], 9
        while (in_time := bool(select.select([pipe], [], [], seconds)[0])) and (
            chunk := os.read(pipe, 1 << 16)
        ):
            chunks.append(chunk)
        os.close(pipe)
        if not in_time:
            os.kill(pid, sigkill)
        return None if os.waitpid(pid, 0)[1] else b"".join(chunks)


def is_hash(commit: str) -> bool:
    # A commit may come from a stranger's note, and must not turn into an option.
    return 4 <= len(commit) <= 64 and not commit.strip("0123456789abcdef")
