"""What a hook needs to know of `on --everywhere`. The per-turn hook imports this: standard library only.

Whether a repository is recorded depends on the user's settings, which are slow to read. So the decision is
kept, with the state of the files that it was made from.
"""

import os

from handover.host import folders, journal
from handover.host.folders import Worktree, read_small

# In the data folder it lists the agents. In the journal it says that nobody chose a project by hand.
NAME = "everywhere"
EXCLUDED = "excluded"


def file() -> str:
    return os.path.join(folders.data_folder(), NAME)


def agents() -> list[str]:
    return read_small(file()).split()


def _changes() -> list[float]:
    paths = (file(), os.path.join(folders.config_folder(), "config.toml"))
    return [os.path.getmtime(path) for path in paths if os.path.exists(path)]


def chosen_at() -> float:
    """When the user last changed what is recorded, or 0 if that is nothing now."""
    return max(_changes()) if os.path.exists(file()) else 0


def fingerprint() -> str:
    """Changes whenever the decision might."""
    return " ".join([*map(repr, _changes()), os.environ.get("HANDOVER_EVERYWHERE_EXCLUDE", "")]).strip()


def exclusion(worktree: Worktree) -> str:
    """Nothing is written into a repository that is excluded."""
    return os.path.join(folders.mirrored(worktree.root, EXCLUDED), ".decided")


def off_file(worktree: Worktree) -> str:
    """`off` holds for a path, whichever repository comes to lie there."""
    return os.path.join(folders.mirrored(worktree.common, EXCLUDED), ".off")


def keep_off(worktree: Worktree) -> None:
    os.makedirs(os.path.dirname(off_file(worktree)), mode=0o700, exist_ok=True)
    os.close(os.open(off_file(worktree), os.O_WRONLY | os.O_CREAT, 0o600))


def is_undecided(worktree: Worktree) -> bool:
    if not (worktree.git and os.path.exists(file())):
        return False
    if switch := journal.last(worktree.state, journal.SWITCH):
        return bool(switch["by"] == NAME and switch["grounds"] != fingerprint())
    return read_small(exclusion(worktree)) != fingerprint() and os.access(worktree.common, os.W_OK)
