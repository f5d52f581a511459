"""`pull --undo`."""

from pathlib import Path

from msgspec import Struct

from handover.commands import exchange
from handover.commands.pull import as_waiting, finish_interrupted
from handover.errors import HandoverError
from handover.ingest import catch_up, note_file, sent
from handover.project import Project
from handover.store import exchanges
from handover.store.exchanges import ExchangeEvent
from handover.transfer import checkout, landing
from handover.transfer.checkout import ObstacleError


class Undone(Struct, frozen=True):
    root: Path
    # The id that pulls the same work again.
    topic: str


def undo(project: Project) -> Undone:
    """Give this worktree the branch, the index and the files that it had before its last pull. The turns stay."""
    with exchange.opened(project, "pull") as (store, repository):
        project = store.project
        finish_interrupted(store, repository)
        move = checkout.last_move(repository)
        if move is None or not move.bundle:
            raise HandoverError(f"There is no pull to undo in {project.root}.{_where_it_went(project)}")
        known = [each for each in exchanges.read(project) if each.id == move.bundle]
        waiting = list(map(as_waiting, known))
        topic = waiting[0].topic if waiting else ""
        if landing.is_new_worktree(repository, move):
            again = f", and `handover pull --topic {topic}` then brings the work again" if topic else ""
            raise HandoverError(
                "`pull` made this worktree, and changed no other. "
                f"`git worktree remove --force {project.root}` removes it with all its changes{again}."
            )

        try:
            with note_file.lock(project):
                # First, so that no kill lets a later push claim to have these files.
                exchanges.add(project, *waiting)
                checkout.undo(repository, move)
        except ObstacleError as error:
            exchanges.add(project, *known)
            raise HandoverError(
                f"The pull cannot be undone, because {error}. Nothing was changed. "
                f"`git show {checkout.RECORD}:PATH` prints a file as it was before."
            ) from None
        sent.note_undone(store, topic)
        catch_up.write_outdated(store, "pull", [project.worktree.root])
        return Undone(project.root, topic)


def _where_it_went(project: Project) -> str:
    roots = [each.root for each in exchanges.read(project) if each.event is ExchangeEvent.PULLED]
    if roots and roots[-1] != project.worktree.root:
        return f" The last one went into the worktree {roots[-1]}."
    return ""
