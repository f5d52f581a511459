"""The first steps that `push` and `pull` share."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from handover.commands import access
from handover.errors import HandoverError
from handover.host import files, git
from handover.project import BRANCH_NOTES, Project
from handover.store.store import Store
from handover.transfer import keys, repository
from handover.transfer.repository import Percent, Repository

# Is given a step's description, and shows it for as long as the step lasts, if that is long.
Step = Callable[[str], contextlib.AbstractContextManager[Percent]]


@contextlib.contextmanager
def opened(project: Project, command: str) -> Iterator[tuple[Store, Repository]]:
    """One at a time in a project. Two homes that share a checkout each have their own scratch folder."""
    keys.library()
    if not project.worktree.git:
        raise HandoverError(f"`{command}` needs a git repository, and {project.root} is in none.")
    with access.caught_up(project, command, to_change=True) as store:
        project = store.project
        with (
            files.locked(project.state / "transfer.lock"),
            repository.opened(project.worktree, scratch_of(project)) as here,
        ):
            yield store, here


def scratch_of(project: Project) -> Path:
    return Path(project.worktree.common, f"handover-tmp-{project.writer}")


def worktrees(project: Project) -> list[Project]:
    """This one first."""
    return list(filter(None, map(project.sibling, git.worktree_roots(project.worktree))))


def note_test(project: Project) -> Callable[[str], bool]:
    """Whether a path is a note's, also on a disk that ignores case."""

    def is_note(path: str) -> bool:
        folder, _, name = path.casefold().rpartition("/")
        return path.casefold() == project.note_name.casefold() or (
            folder == BRANCH_NOTES and name.endswith(".md")
        )

    return is_note
