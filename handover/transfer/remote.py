"""Bundles on a git remote. Each is the one file of a commit with no parent, under `refs/handover/KEY/WRITER-TOPIC`."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from handover.errors import HandoverError
from handover.privacy.redact import redact
from handover.transfer import bundle, pack, tree
from handover.transfer.bundle import DamagedBundleError
from handover.transfer.keys import Key
from handover.transfer.repository import GitError, Percent, Repository

_FILE = "bundle"
_ANSWER_SECONDS = 15
_FETCH = ("fetch", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_PUSH = ("push", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--progress")
# Encrypted data does not shrink.
_STORED = ("-c", "core.compression=0")
_LOGIN = re.compile(
    r"terminal prompts disabled|could not read (?:Username|Password)|Authentication failed|Permission denied \("
    r"|Host key verification failed"
)


class Remote(Struct, frozen=True):
    # What the user calls it: a name from git's settings, or a URL.
    name: str
    # git is always given the URL. For a name it would write tracking refs, and obey `remote.NAME.mirror`.
    url: str
    push_url: str
    is_named: bool

    @property
    def label(self) -> str:
        """With no login in it."""
        return redact(re.sub(r"(?<=://)[^/@]*@", "", self.name))


def choose(repository: Repository, asked: str, remembered: str = "") -> Remote:
    """The one that was asked for; else the one used last, the branch's, origin, or the only one."""
    names = repository.text("remote").splitlines()
    if asked and asked not in names:
        if not _is_url(asked):  # It may be a part of a code, so it is not repeated.
            raise HandoverError(
                f"That is no remote or URL, nor a whole code. The remotes here are: {', '.join(names) or 'none'}."
            )
        url = os.path.abspath(asked) if os.path.exists(asked) else asked
        return Remote(url, url, url, is_named=False)
    if not asked and remembered not in names and _is_url(remembered):
        return Remote(remembered, remembered, remembered, is_named=False)

    tracked = repository.ask("config", f"branch.{tree.position(repository)[0]}.remote")
    only = names[0] if len(names) == 1 else ""
    name = next(
        (name for name in (asked, remembered, tracked, "origin", only) if name and name in names), None
    )
    if name is None:
        which = f"Name one of its remotes: {', '.join(names)}" if names else "Give a URL, or use --file PATH"
        raise HandoverError(f"This repository has no remote named origin. {which}.")
    url, push_url = (repository.text("remote", "get-url", *flags, "--", name) for flags in ([], ["--push"]))
    return Remote(name, url, push_url, is_named=True)


def _is_url(word: str) -> bool:
    return not word.startswith("-") and (any(sign in word for sign in ":/\\") or os.path.exists(word))


def prefix_of(key: Key) -> str:
    return f"refs/handover/{key.id}/"


def ref_for(key: Key, writer: str, topic: str) -> str:
    return f"{prefix_of(key)}{key.name_for('writer', writer)}-{key.name_for('topic', topic)}"


def is_written_by(ref: str, key: Key, writer: str) -> bool:
    return ref.startswith(f"{prefix_of(key)}{key.name_for('writer', writer)}-")


def list_refs(repository: Repository, remote: Remote, url: str) -> dict[str, str]:
    """The commit of each branch and each bundle. It is the first contact, so it does not wait long."""
    try:
        listed = repository.run(
            "ls-remote", "--refs", "--", url, "refs/heads/*", "refs/handover/*", seconds=_ANSWER_SECONDS
        )
    except GitError as error:
        if _LOGIN.search(error.reason):
            raise HandoverError(
                f"{remote.label} asks for a login, and handover shows no prompt ({error.reason}). Nothing was changed. "
                f"Set up a credential helper or an ssh agent, so that `git ls-remote {remote.label}` asks nothing."
            ) from None
        raise HandoverError(
            f"{remote.label} cannot be reached ({error.reason}). Nothing was changed. Try again, or use --file PATH."
        ) from None
    lines = (line.partition("\t") for line in os.fsdecode(listed).splitlines())
    return {ref: commit for commit, _, ref in lines}


def shared_commits(repository: Repository, remote: Remote | None, refs: Mapping[str, str]) -> list[str]:
    """Commits that the other side can get from a remote. Its tracking refs may be stale, so the remote's own word counts."""
    tracking = repository.text("for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes")
    tracked = {ref: commit for commit, _, ref in (line.partition(" ") for line in tracking.splitlines())}
    if remote is None:
        return list(tracked.values())

    tips = {ref.removeprefix("refs/heads/"): refs[ref] for ref in refs if ref.startswith("refs/heads/")}
    branch, head = tree.position(repository)
    upstream = (repository.ask("config", f"branch.{branch}.merge") or "").removeprefix("refs/heads/")
    default = repository.ask("symbolic-ref", "-q", f"refs/remotes/{remote.name}/HEAD") or ""
    likely = {branch, upstream, default.removeprefix(f"refs/remotes/{remote.name}/"), "main", "master"}
    known = repository.present(tips.values())
    moved = [name for name in likely if name in tips and tips[name] not in known]
    if moved and pack.unsent_commits(repository, head, known)[0]:
        with contextlib.suppress(GitError):  # Then more commits go than would have to.
            repository.run(*_FETCH, "--", remote.push_url, *(f"refs/heads/{name}" for name in moved))
        known = repository.present(tips.values())
    if pack.unsent_commits(repository, head, known)[1]:
        return known
    # This remote only carries bundles, so the other side has its clone from another.
    return [commit for ref, commit in tracked.items() if not ref.startswith(f"refs/remotes/{remote.name}/")]


def wrap(repository: Repository, sealed: bytes) -> str:
    """The commit that carries a bundle."""
    blob = repository.text(*_STORED, "hash-object", "-w", "--no-filters", "--stdin", stdin=sealed)
    return repository.commit(repository.text("mktree", stdin=f"100644 blob {blob}\t{_FILE}\n".encode()), [])


def send(repository: Repository, remote: Remote, ref: str, commit: str, percent: Percent) -> None:
    """Only this machine writes this ref, so it is replaced whatever it holds."""
    try:
        repository.run(*_STORED, *_PUSH, "--", remote.push_url, f"+{commit}:{ref}", percent=percent)
    except GitError as error:
        raise HandoverError(
            f"{remote.label} did not take the work ({error.reason}). "
            "If this host refuses refs under refs/handover/, use `handover push --file PATH`."
        ) from None
    if list_refs(repository, remote, remote.push_url).get(ref) != commit:
        raise HandoverError(
            f"{remote.label} accepted the work, but does not show it. Use another remote, or `handover push --file PATH`."
        )


def delete(repository: Repository, remote: Remote, refs: Mapping[str, str]) -> None:
    """A ref that has changed since it was listed stays."""
    leases = [f"--force-with-lease={ref}:{commit}" for ref, commit in refs.items()]
    try:
        repository.run(*_PUSH, *leases, "--", remote.push_url, *(f":{ref}" for ref in refs))
    except GitError as error:
        raise HandoverError(f"{remote.label} did not delete what was sent ({error.reason}).") from None
    if refs.keys() & list_refs(repository, remote, remote.push_url).keys():
        raise HandoverError(f"{remote.label} accepted the deletion, but still shows what was sent.")


def fetch(repository: Repository, remote: Remote, url: str, refs: Iterable[str], percent: Percent) -> None:
    try:
        repository.run(*_FETCH, "--no-filter", "--progress", "--", url, *refs, percent=percent)
    except GitError as error:
        raise HandoverError(
            f"The work could not be fetched from {remote.label} ({error.reason}). Nothing was changed."
        ) from None


def unwrap(repository: Repository, commit: str) -> bytes:
    size = repository.ask("cat-file", "-s", f"{commit}:{_FILE}")
    if size is None:
        raise DamagedBundleError("its ref holds something else, or was replaced just now")
    bundle.require_size(int(size), "The pushed work has", "Have less pushed.")
    return repository.run("cat-file", "blob", f"{commit}:{_FILE}")


def fetch_bases(
    repository: Repository, remote: Remote | None, bases: Sequence[str], percent: Percent
) -> None:
    """As `git fetch` would. A shallow clone, or one of a single branch, then still has to ask for them by name."""

    def missing() -> list[str]:
        return sorted(set(bases) - set(repository.present(bases)))

    names = repository.text("remote").splitlines()
    sources = [
        name for name in dict.fromkeys([remote.name if remote else "", "origin", *names]) if name in names
    ]
    if remote and not remote.is_named:
        sources.append(remote.url)
    for source in sources:
        with contextlib.suppress(GitError):
            repository.run("ls-remote", "--", source, "HEAD", seconds=_ANSWER_SECONDS)
            if source in names:
                repository.run(*_FETCH, "--no-prune", "--progress", "--", source, percent=percent)
            if wanted := missing():
                repository.run(*_FETCH, "--progress", "--", source, *wanted, percent=percent)
        if not missing():
            return
    raise HandoverError(
        f"The work builds on the commit {missing()[0][:12]}, which is not in this clone and could not be fetched. "
        "Nothing was changed. Fetch it here; or run `git fetch --prune` on the other machine, and push again."
    )
