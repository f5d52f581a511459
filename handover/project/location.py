"""Giving a project its state folder, and keeping the two together through moves, copies and new clones.

`host.folders` finds the folder and writes nothing. A worktree that it calls unsettled is put right here. Each step
can be cut short by a kill and done again, because the owner file is written last.
"""

import contextlib
import errno
import os
import shutil
import socket
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from handover import settings
from handover.errors import HandoverError
from handover.host import (
    everywhere,
    files,
    git,
    git_command,
    journal,
    quick_json,
    side_files,
    system,
    worker_process,
)
from handover.host.folders import (
    DATABASE,
    EVERY_HOME,
    ID,
    NO_HOME,
    OWNER,
    PROJECTS,
    Worktree,
    change_list,
    data_folder,
    home_state,
    in_container,
    in_transit,
    is_copy,
    listed_roots,
    nearest,
    owner_of,
    plain_state,
    project_id,
    repository_state,
    state_folder,
)
from handover.text import digest

# The first database format whose state is not in the git folder.
_FORMAT = 4


def settle(worktree: Worktree) -> None:
    """Where nothing can be written, as in an agent's sandbox, the state is read where it is."""
    with contextlib.suppress(OSError), _lock():
        _settle(nearest(worktree.root))


def wants_repository(worktree: Worktree) -> bool:
    return bool(worktree.git) and (in_container() or settings.load(worktree).state.in_repository)


def provide(worktree: Worktree, in_repository: bool) -> Worktree:
    """Give a project a state folder of the wanted kind. What it has elsewhere is moved there."""
    with _lock():
        _settle(nearest(worktree.root))
        worktree = nearest(worktree.root)
        if not worktree.git:
            os.makedirs(worktree.state, mode=0o700, exist_ok=True)
            return worktree
        if not os.path.isdir(worktree.state) and _find_again(worktree):
            worktree = nearest(worktree.root)
        home, inside = home_state(_own_id(worktree)), repository_state(worktree.common)
        target = inside if in_repository else home
        if os.path.isdir(worktree.state) and worktree.state != target:
            _move(worktree, target)
        elif target == inside and _is_marker(inside):
            shutil.rmtree(inside)
        os.makedirs(target, mode=0o700, exist_ok=True)
        _claim(worktree, target)
    return nearest(worktree.root)


@contextlib.contextmanager
def _lock() -> Iterator[None]:
    folder = Path(state_folder(), PROJECTS)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    with files.locked(folder / ".lock"):
        yield


def _settle(worktree: Worktree) -> None:
    if worktree.is_settled:
        return
    if worktree.state == plain_state(worktree.root):
        _upgrade(worktree)
        return
    id, inside = project_id(worktree.common), repository_state(worktree.common)
    home = id and home_state(id)
    for source, target in ((inside, home), (home, inside)):
        if id and os.path.isdir(in_transit(source)):
            _finish_move(in_transit(source), target)
            _claim(worktree, target)
            return
    if worktree.state == inside:
        _take_from_older_release(worktree)
    elif worktree.state == home:  # The repository was moved.
        _claim(worktree, home)
    elif id and is_copy(worktree.common, id):
        _write_id(worktree, os.urandom(16).hex())
    elif not _find_again(worktree):
        change_list(data_folder(), [], [worktree.root])


def _upgrade(worktree: Worktree) -> None:
    worker_process.stop_holder(worktree.file(worker_process.LOCK))
    side_files.replace_with_journal(worktree.state)


def _take_from_older_release(worktree: Worktree) -> None:
    _upgrade(worktree)
    switch = journal.last(worktree.state, journal.SWITCH)
    if switch and switch["by"] == "on" and not switch["marks"]:
        everywhere.keep_off(worktree)
    if wants_repository(worktree) or not _is_ours_alone(worktree):
        Path(worktree.file(journal.OLD_SWITCH)).touch(0o600)
        _write_owner(worktree.state, {"home": EVERY_HOME})
        return
    home = home_state(_own_id(worktree))
    _move(worktree, home)
    _claim(worktree, home)


def _is_ours_alone(worktree: Worktree) -> bool:
    """Whether the state is surely this home's, and can be moved there in one step."""
    state, ours = os.stat(worktree.state), os.stat(state_folder())
    if (state.st_dev, state.st_uid) != (ours.st_dev, ours.st_uid):
        return False
    home, listed = Path.home(), listed_roots(data_folder())
    sessions = journal.entries(worktree.state, journal.SESSION)
    if not sessions:
        return not set(git.worktree_roots(worktree)).isdisjoint(listed)
    noted = (path.read_text("utf-8", "replace") for path in Path(worktree.state).glob("accounts/*"))
    homes = {line[6:] for text in noted for line in text.splitlines() if line.startswith("HOME\t=")}
    if any(Path(other) != home for other in homes):
        return False
    for session in sessions:
        transcript, root = Path(session["transcript"]), Path(session["root"])
        is_under_home = transcript.is_relative_to(home) or (bool(homes) and transcript.exists())
        # A container's home can have the same path as ours. Its checkout seldom has.
        is_near = any(root.is_relative_to(folder) for folder in (str(home), worktree.root, *listed))
        if not (is_under_home and (is_near or transcript.exists())):
            return False
    return True


def _own_id(worktree: Worktree) -> str:
    id = project_id(worktree.common)
    if not id or is_copy(worktree.common, id):
        id = os.urandom(16).hex()
        _write_id(worktree, id)
    return id


def _write_id(worktree: Worktree, id: str) -> None:
    path = Path(worktree.common, ID)
    files.write_atomic(path, id + "\n", 0o644, aside=path.with_suffix(".tmp"))


def _write_owner(state: str, owner: dict[str, str]) -> None:
    path = Path(state, OWNER)
    files.write_atomic(path, quick_json.dump(owner), 0o600, aside=path.with_suffix(".tmp"))


def _is_marker(folder: str) -> bool:
    return owner_of(folder).get("home") == NO_HOME


def _move(worktree: Worktree, target: str) -> None:
    if _is_marker(target):
        shutil.rmtree(target)
    elif os.path.isdir(target):
        raise HandoverError(
            f"{target} holds another home's state of this project, so {worktree.state} cannot move there. "
            "Run `handover uninstall --purge --project` in the home that you no longer use."
        )
    worker_process.stop_holder(worktree.file(worker_process.LOCK))
    transit = in_transit(worktree.state)
    if worktree.state == plain_state(worktree.root) and target != repository_state(worktree.common):
        os.rename(worktree.state, target)
        return
    if worktree.state == plain_state(worktree.root):
        transit = in_transit(home_state(project_id(worktree.common)))
    os.rename(worktree.state, transit)  # From here on a hook waits for the move to end.
    _finish_move(transit, target)


def _finish_move(transit: str, target: str) -> None:
    if not os.path.isdir(target):
        side_files.remove(Path(transit), (OWNER, journal.OLD_SWITCH))
        try:
            os.rename(transit, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            partial = target + ".partial"
            shutil.rmtree(partial, ignore_errors=True)
            shutil.copytree(transit, partial, symlinks=True, copy_function=_copy_durably)
            os.rename(partial, target)
        system.sync_folder(os.path.dirname(target))
    if os.path.isdir(transit):
        shutil.rmtree(transit)


def _copy_durably(source: str, target: str) -> None:
    shutil.copy2(source, target)
    with open(target, "r+b") as file:
        os.fsync(file.fileno())


def _claim(worktree: Worktree, state: str) -> None:
    """Say whose a state folder is, and make older releases stand back."""
    os.chmod(state, 0o700)
    inside, former = repository_state(worktree.common), owner_of(state)
    if state == inside:
        Path(inside, journal.OLD_SWITCH).touch(0o600)
        _write_owner(state, {"home": state_folder()})
        return
    if not os.path.isdir(inside):
        _leave_marker(inside)
    left = []
    if (moved_from := former.get("git", worktree.common)) != worktree.common:
        left.append(moved_from.removesuffix(os.sep + ".git"))
    change_list(data_folder(), git.worktree_roots(worktree), left)
    _write_owner(state, _identity(worktree, former.get("first_commits", "")))


def _leave_marker(folder: str) -> None:
    """To an older release this is a project that is off, with a database that is too new to touch."""
    partial = Path(folder + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    (partial / journal.OLD_SWITCH).touch()
    (partial / OWNER).write_text(quick_json.dump({"home": NO_HOME}))
    with contextlib.closing(sqlite3.connect(partial / DATABASE)) as database:
        database.executescript(f"pragma page_size = 512; pragma user_version = {_FORMAT}")
    partial.rename(folder)


def _identity(worktree: Worktree, first_commits: str = "") -> dict[str, str]:
    """What a new clone at the same path must have too. A remote's address can hold a token."""
    remotes = git_command.run(worktree.root, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    addresses = dict(line.partition(" ")[::2] for line in remotes)
    remote = addresses.get("remote.origin.url") or next(iter(addresses.values()), "")
    first_commits = first_commits or git_command.run(
        worktree.root, "rev-list", "--max-parents=0", "HEAD", "--"
    )
    return {
        "git": worktree.common,
        "host": socket.gethostname().partition(".")[0],
        "first_commits": " ".join(first_commits.split()),
        "remote": digest(remote.removesuffix("/").removesuffix(".git")),
    }


def states_of(common: str) -> list[Path]:
    """The state folders in this home whose repository last lay at a path, the latest first."""
    folders = Path(state_folder(), PROJECTS).glob("*/")
    found = [folder for folder in folders if owner_of(str(folder)).get("git") == common]
    return sorted(found, key=lambda folder: folder.stat().st_mtime, reverse=True)


def _find_again(worktree: Worktree) -> bool:
    """Give a new clone the project of the repository that it replaces."""
    former = states_of(worktree.common)
    if not former:
        return False
    now = _identity(worktree)
    for state in former:
        then = owner_of(str(state))
        shares_history = set(now["first_commits"].split()) & set(then.get("first_commits", "").split())
        if shares_history and (then.get("host"), then.get("remote")) == (now["host"], now["remote"]):
            id = project_id(worktree.common)
            if id and not os.path.isdir(home_state(id)):  # Another home has given the clone an id.
                state = state.rename(home_state(id))
            _write_id(worktree, state.name)
            if not os.path.isdir(inside := repository_state(worktree.common)):
                _leave_marker(inside)
            return True
    return False


def keep_current(worktree: Worktree) -> None:
    """Follow a first commit, a changed remote, or the move of a repository that holds its own state."""
    if not (worktree.git and worktree.is_settled and os.path.isdir(worktree.state)):
        return
    owner = owner_of(worktree.state)
    if "git" not in owner:
        if worktree.git == worktree.common and worktree.root not in listed_roots(data_folder()):
            change_list(data_folder(), [worktree.root], [])
        return
    written = os.path.getmtime(worktree.file(OWNER))
    if not owner["first_commits"] or os.path.getmtime(os.path.join(worktree.common, "config")) >= written:
        with _lock():
            _write_owner(worktree.state, _identity(worktree, owner["first_commits"]))


def delete(worktree: Worktree) -> None:
    """Delete a project's state, and what its git folder holds of it unless another home needs that."""
    with _lock():
        if os.path.isdir(worktree.state):
            shutil.rmtree(worktree.state)
        inside = repository_state(worktree.common)
        if worktree.git and _is_marker(inside):
            shutil.rmtree(inside)
        if worktree.git and not os.path.isdir(inside):
            Path(worktree.common, ID).unlink(missing_ok=True)
