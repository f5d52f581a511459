"""git as `push` and `pull` need it: with the network, and with no hook, prompt or upkeep."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.errors import HandoverError
from handover.host import folders, git_command, system
from handover.host.folders import Worktree
from handover.privacy.redact import redact

# Is told what share of a step is done, from 0 to 100.
Percent = Callable[[int], None]

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=",
    # A copy of the index would leave its shared part in the git folder.
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.protectHFS=true",
    "core.protectNTFS=true",
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.writeCommitGraph=false",
    "submodule.recurse=false",
)
# The messages of git are searched for their cause, so they must be in English.
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "LANGUAGE": "en"}
# Equal trees give equal commits on every machine, and a commit on the remote names nobody.
_NOBODY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "handover"), ("EMAIL", "handover@localhost"), ("DATE", "@1000000000 +0000"))
}
_SECONDS = 1800
_PERCENT = re.compile(rb"(?:Writing|Receiving|Unpacking) objects: +(\d+)%")
_CHATTER = re.compile(r"^(?:hint:|To |From |remote: *$)|\d+% \(|(?:Enumerating|Total|Delta compression) ")


class GitError(HandoverError):
    def __init__(self, command: str, reason: str) -> None:
        super().__init__(f"`git {command}` failed: {reason}")
        self.reason = reason


class Repository(Struct, frozen=True):
    worktree: Worktree
    # A folder in the git folder that lasts for one command.
    scratch: Path
    # Where new objects go. Empty for the repository's own folder.
    quarantine: str = ""

    @property
    def root(self) -> Path:
        return Path(self.worktree.root)

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        variables: Mapping[str, str] = {},
        seconds: int = _SECONDS,
        percent: Percent | None = None,
    ) -> bytes:
        environment = system.git_environment(with_network=True) | _VARIABLES | dict(variables)
        if self.quarantine:
            environment["GIT_OBJECT_DIRECTORY"] = self.quarantine

        def listen(said: bytes) -> None:
            if percent and (found := _PERCENT.findall(said)):
                percent(int(found[-1]))

        command = arguments[2] if arguments[0] == "-c" else arguments[0]
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            code, output, said = git_command.call(
                self.root, (*settings, *arguments), stdin, environment, seconds, listen
            )
        except TimeoutError:
            raise GitError(command, f"no answer within {seconds} seconds") from None
        if code:
            raise GitError(command, _reason(said) or f"it exited with {code}")
        return output

    def text(self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, variables=variables)).rstrip("\n")

    def ask(self, *arguments: str) -> str | None:
        """None if git says no."""
        try:
            return self.text(*arguments)
        except GitError:
            return None

    def path_of(self, name: str) -> Path:
        """A file of this worktree's git folder, such as the index."""
        return Path(self.worktree.git, name)

    @property
    def objects(self) -> Path:
        return Path(self.worktree.common, "objects")

    def commit_at(self, ref: str) -> str:
        return self.ask("rev-parse", "-q", "--verify", f"{ref}^{{commit}}") or ""

    def is_ancestor(self, earlier: str, later: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", earlier, later) is not None

    def present(self, hashes: Iterable[str]) -> list[str]:
        """Those of these commits that are here. A partial clone fetches none for this."""
        known = "".join(f"{hash}\n" for hash in hashes).encode()
        listed = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        return self.text(*listed, stdin=known).split() if known else []

    def commit(self, tree: str, parents: Iterable[str], message: bytes = b"handover\n") -> str:
        flags = [word for parent in dict.fromkeys(parents) if parent for word in ("-p", parent)]
        return self.text("commit-tree", "--no-gpg-sign", *flags, tree, stdin=message, variables=_NOBODY)

    def empty_tree(self) -> str:
        return self.text("mktree")

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def at(self, root: Path) -> "Repository":
        """Another worktree."""
        return replace(self, worktree=folders.nearest(str(root)))

    def quarantined(self) -> "Repository":
        """The same repository, but what it writes or fetches is gone with the command unless it is admitted."""
        folder = self.new_folder()
        for name in ("info", "pack"):
            (folder / name).mkdir()
        (folder / "info/alternates").write_bytes(os.fsencode(self.objects) + b"\n")
        return replace(self, quarantine=str(folder))

    def admit(self) -> "Repository":
        """Move the quarantine's objects into the repository. git takes no notice of a pack until its index is there."""
        if not self.quarantine:
            return self
        for path in sorted(Path(self.quarantine).glob("*/*"), key=lambda path: path.suffix == ".idx"):
            target = self.objects / path.parent.name / path.name
            if path.parent.name != "info" and not target.exists():
                target.parent.mkdir(exist_ok=True)
                shutil.move(path, target)
        return replace(self, quarantine="")


@contextlib.contextmanager
def opened(worktree: Worktree, scratch: Path) -> Iterator[Repository]:
    """The caller holds a lock, so whatever lies in `scratch` was left by a kill."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(mode=0o700, exist_ok=True)
    try:
        yield Repository(worktree, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _reason(said: bytes) -> str:
    lines = (line.strip() for line in said.decode("utf-8", "replace").splitlines())
    telling = [
        re.sub(r"^(?:fatal|error): ", "", line) for line in lines if line and not _CHATTER.search(line)
    ]
    return redact(" ".join(" ".join(telling[:4]).split()))[:500].rstrip(".")


def records(output: bytes) -> list[str]:
    """The parts of an output that git has ended with NUL bytes."""
    return [os.fsdecode(record) for record in output.split(b"\0")[:-1]]


def nul_ended(parts: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(part) + b"\0" for part in parts)
