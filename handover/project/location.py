"""Giving a project its state folder, and keeping the two together through moves, copies and new clones.

`places` finds the folder and writes nothing. A place that it calls unsettled is put right here. Each step
can be cut short by a kill and done again, because the owner file is written last.
"""

import contextlib
import errno
import os
import secrets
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
    lock_holder,
    places,
    project_list,
    quick_json,
    side_files,
    system,
)
from handover.host.places import Place
from handover.text import digest

# The first database format whose state is not in the git folder.
_FORMAT = 4


def settle(place: Place) -> None:
    """Where nothing can be written, as in an agent's sandbox, the state is read where it is."""
    with contextlib.suppress(OSError), _lock():
        _settle(places.nearest(place.root))


def wants_repository(place: Place) -> bool:
    return bool(place.git) and (places.in_container() or settings.load(place).state.in_repository)


def provide(place: Place, in_repository: bool) -> Place:
    """Give a project a state folder of the wanted kind. What it has elsewhere is moved there."""
    with _lock():
        _settle(places.nearest(place.root))
        place = places.nearest(place.root)
        if not place.git:
            os.makedirs(place.state, mode=0o700, exist_ok=True)
            return place
        if not os.path.isdir(place.state) and _find_again(place):
            place = places.nearest(place.root)
        home, inside = places.home_state(_own_id(place)), places.repository_state(place.common)
        target = inside if in_repository else home
        if os.path.isdir(place.state) and place.state != target:
            _move(place, target)
        elif target == inside and _is_marker(inside):
            shutil.rmtree(inside)
        os.makedirs(target, mode=0o700, exist_ok=True)
        _claim(place, target)
    return places.nearest(place.root)


@contextlib.contextmanager
def _lock() -> Iterator[None]:
    folder = Path(places.state_folder(), places.PROJECTS)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    with files.locked(folder / ".lock"):
        yield


def _settle(place: Place) -> None:
    if place.is_settled:
        return
    if place.state == places.plain_state(place.root):
        _upgrade(place)
        return
    id, inside = places.project_id(place.common), places.repository_state(place.common)
    home = places.home_state(id) if id else ""
    for source, target in ((inside, home), (home, inside)) if id else ():
        if os.path.isdir(places.in_transit(source)):
            _finish_move(places.in_transit(source), target)
            _claim(place, target)
            return
    if place.state == inside:
        _take_from_older_release(place)
    elif place.state == home:  # The repository was moved.
        _claim(place, home)
    elif id and places.is_copy(place.common, id):
        _write_id(place, secrets.token_hex(16))
    elif not _find_again(place):
        project_list.change(places.data_folder(), [], [place.root])


def _upgrade(place: Place) -> None:
    lock_holder.stop(place.file(lock_holder.WORKER_LOCK))
    side_files.replace_with_journal(place.state)


def _take_from_older_release(place: Place) -> None:
    _upgrade(place)
    switch = journal.last(place.state, journal.SWITCH)
    if switch and switch["by"] == "on" and not switch["marks"]:
        everywhere.keep_off(place)
    if wants_repository(place) or not _is_ours_alone(place):
        Path(place.file(journal.OLD_SWITCH)).touch(0o600)
        _write_owner(place.state, {"home": places.EVERY_HOME})
        return
    home = places.home_state(_own_id(place))
    _move(place, home)
    _claim(place, home)


def _is_ours_alone(place: Place) -> bool:
    """Whether the state is surely this home's, and can be moved there in one step."""
    state, ours = os.stat(place.state), os.stat(places.state_folder())
    if (state.st_dev, state.st_uid) != (ours.st_dev, ours.st_uid):
        return False
    home, listed = Path.home(), project_list.roots(places.data_folder())
    sessions = journal.entries(place.state, journal.SESSION)
    if not sessions:
        return not set(git.worktree_roots(place)).isdisjoint(listed)
    noted = (path.read_text("utf-8", "replace") for path in Path(place.state).glob("accounts/*"))
    homes = {line[6:] for text in noted for line in text.splitlines() if line.startswith("HOME\t=")}
    if any(Path(other) != home for other in homes):
        return False
    for session in sessions:
        transcript, root = Path(session["transcript"]), Path(session["root"])
        is_under_home = transcript.is_relative_to(home) or (bool(homes) and transcript.exists())
        # A container's home can have the same path as ours. Its checkout seldom has.
        is_near = any(root.is_relative_to(folder) for folder in (str(home), place.root, *listed))
        if not (is_under_home and (is_near or transcript.exists())):
            return False
    return True


def _own_id(place: Place) -> str:
    id = places.project_id(place.common)
    if not id or places.is_copy(place.common, id):
        id = secrets.token_hex(16)
        _write_id(place, id)
    return id


def _write_id(place: Place, id: str) -> None:
    path = Path(place.common, places.ID)
    files.write_atomic(path, id + "\n", 0o644, aside=path.with_suffix(".tmp"))


def _write_owner(state: str, owner: dict[str, str]) -> None:
    path = Path(state, places.OWNER)
    files.write_atomic(path, quick_json.dump(owner), 0o600, aside=path.with_suffix(".tmp"))


def _is_marker(folder: str) -> bool:
    return places.owner_of(folder).get("home") == places.NO_HOME


def _move(place: Place, target: str) -> None:
    if _is_marker(target):
        shutil.rmtree(target)
    elif os.path.isdir(target):
        raise HandoverError(
            f"{target} holds another home's state of this project, so {place.state} cannot move there. "
            "Run `handover uninstall --purge --project` in the home that you no longer use."
        )
    lock_holder.stop(place.file(lock_holder.WORKER_LOCK))
    transit = places.in_transit(place.state)
    if place.state == places.plain_state(place.root) and target != places.repository_state(place.common):
        os.rename(place.state, target)
        return
    if place.state == places.plain_state(place.root):
        transit = places.in_transit(places.home_state(places.project_id(place.common)))
    os.rename(place.state, transit)  # From here on a hook waits for the move to end.
    _finish_move(transit, target)


def _finish_move(transit: str, target: str) -> None:
    if not os.path.isdir(target):
        side_files.remove(Path(transit), (places.OWNER, journal.OLD_SWITCH))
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


def _claim(place: Place, state: str) -> None:
    """Say whose a state folder is, and make older releases stand back."""
    os.chmod(state, 0o700)
    inside, former = places.repository_state(place.common), places.owner_of(state)
    if state == inside:
        Path(inside, journal.OLD_SWITCH).touch(0o600)
        _write_owner(state, {"home": places.state_folder()})
        return
    if not os.path.isdir(inside):
        _leave_marker(inside)
    has_moved = former.get("git", place.common) != place.common
    left = [_main_root(former["git"])] if has_moved else []
    project_list.change(places.data_folder(), git.worktree_roots(place), left)
    _write_owner(state, _identity(place, former.get("first_commits", "")))


def _leave_marker(folder: str) -> None:
    """To an older release this is a project that is off, with a database that is too new to touch."""
    partial = Path(folder + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    (partial / journal.OLD_SWITCH).touch()
    (partial / places.OWNER).write_text(quick_json.dump({"home": places.NO_HOME}))
    with contextlib.closing(sqlite3.connect(partial / places.DATABASE)) as database:
        database.executescript(f"pragma page_size = 512; pragma user_version = {_FORMAT}")
    partial.rename(folder)


def _main_root(common: str) -> str:
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def _identity(place: Place, first_commits: str = "") -> dict[str, str]:
    """What a new clone at the same path must have too. A remote's address can hold a token."""
    remotes = git_command.run(place.root, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    addresses = dict(line.partition(" ")[::2] for line in remotes)
    remote = addresses.get("remote.origin.url") or next(iter(addresses.values()), "")
    first_commits = first_commits or git_command.run(place.root, "rev-list", "--max-parents=0", "HEAD", "--")
    return {
        "git": place.common,
        "host": socket.gethostname().partition(".")[0],
        "first_commits": " ".join(first_commits.split()),
        "remote": digest(remote.removesuffix("/").removesuffix(".git")),
    }


def states_of(common: str) -> list[Path]:
    """The state folders in this home whose repository last lay at a path, the latest first."""
    folders = Path(places.state_folder(), places.PROJECTS).glob("*/")
    found = [folder for folder in folders if places.owner_of(str(folder)).get("git") == common]
    return sorted(found, key=lambda folder: folder.stat().st_mtime, reverse=True)


def _find_again(place: Place) -> bool:
    """Give a new clone the project of the repository that it replaces."""
    former = states_of(place.common)
    now = _identity(place) if former else {}
    for state in former:
        then = places.owner_of(str(state))
        shares_history = set(now["first_commits"].split()) & set(then.get("first_commits", "").split())
        if shares_history and (then.get("host"), then.get("remote")) == (now["host"], now["remote"]):
            id = places.project_id(place.common)
            if id and not os.path.isdir(places.home_state(id)):  # Another home has given the clone an id.
                state = state.rename(places.home_state(id))
            _write_id(place, state.name)
            if not os.path.isdir(inside := places.repository_state(place.common)):
                _leave_marker(inside)
            return True
    return False


def keep_current(place: Place) -> None:
    """Follow a first commit, a changed remote, or the move of a repository that holds its own state."""
    if not (place.git and place.is_settled and os.path.isdir(place.state)):
        return
    owner = places.owner_of(place.state)
    if "git" not in owner:
        if place.git == place.common and place.root not in project_list.roots(places.data_folder()):
            project_list.change(places.data_folder(), [place.root], [])
        return
    written = os.path.getmtime(place.file(places.OWNER))
    if not owner["first_commits"] or os.path.getmtime(os.path.join(place.common, "config")) >= written:
        with _lock():
            _write_owner(place.state, _identity(place, owner["first_commits"]))


def delete(place: Place) -> None:
    """Delete a project's state, and what its git folder holds of it unless another home needs that."""
    with _lock():
        if os.path.isdir(place.state):
            shutil.rmtree(place.state)
        inside = places.repository_state(place.common)
        if place.git and _is_marker(inside):
            shutil.rmtree(inside)
        if place.git and not os.path.isdir(inside):
            Path(place.common, places.ID).unlink(missing_ok=True)
