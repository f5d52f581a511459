"""Catching up: from hook deliveries and transcripts to the ledger, and from there to the notes."""

import time

from handover.errors import HandoverError
from handover.host import git, places
from handover.pipeline import publish
from handover.project import Project
from handover.store import database, inbox, jobs, registry
from handover.store import ledger as stored
from handover.store.models import ItemRow, Job, Revision, Session, Turn, Worktree, db

# A session that has been quiet for this long is looked at again only when a hook reports it.
_WATCHED_SECONDS = 14 * 86400


def catch_up(
    project: Project, cause: str, seconds: float = float("inf"), here: bool = True
) -> dict[str, str]:
    """Read what is new in every registered session, and write the notes that this outdates.

    With `here`, this worktree's note is checked for edits and written in any case. Returns the
    error of each session that could not be read.
    """
    try:
        return _catch_up(project, cause, time.monotonic() + seconds, here)
    except database.ERRORS as error:
        if not (project.writable and database.is_corruption(error)):
            raise
        database.set_aside(project, str(error))
        return _catch_up(project, cause, time.monotonic() + seconds, here)


def _catch_up(project: Project, cause: str, deadline: float, here: bool) -> dict[str, str]:
    rebuilding = project.state / database.REBUILDING
    was_rebuilding = rebuilding.exists()
    jobs.take_spooled(project)
    reported = _enroll(project)
    for branch in {project.place.branch(), *(job.branch for job in reported)}:
        _follow_renames(project, branch)
    errors = {}
    watched = (Session.active > time.time() - _WATCHED_SECONDS) | Session.id.in_(
        [job.session for job in reported]
    )
    query = Session.select(Session.id, Session.transcript, Session.seen).where(watched)
    changed = [
        (now, name)
        for name, path, seen in db.execute(query)
        if (now := registry.signature(path)) not in (seen, "")
    ]
    for _, name in sorted(changed, key=lambda entry: int(entry[0].split(":")[1])):
        from handover.pipeline import ingest  # Most session starts have nothing to read, and are spared this.

        try:
            ingest.read(project, name, deadline)
        except (HandoverError, OSError) as error:
            errors[name] = str(error)
    roots = {worktree.root for worktree in Worktree.select().where(Worktree.stale > 0)}
    roots |= {job.root for job in reported} | ({project.place.root} if here else set())
    for root in sorted(roots | set(git.worktree_roots(project.place) if was_rebuilding else ())):
        if worktree := project.sibling(root):
            publish.publish(worktree, cause)
        else:
            Worktree.delete().where(Worktree.root == root).execute()
    if was_rebuilding and project.writable and time.monotonic() < deadline:
        rebuilding.unlink(missing_ok=True)
    return errors


def _enroll(project: Project) -> list[Job]:
    """Give each registered session a row, pointing where its latest hook pointed. Returns the unread jobs."""
    known = {inbox.file_name(name) for (name,) in db.execute(Session.select(Session.id))}
    for name in registry.names(project):
        if name not in known and (entry := registry.read(project, name)):
            pointers = {"transcript": entry.transcript, "root": entry.root, "branch": entry.branch}
            Session.insert(
                id=entry.session, agent=entry.agent, active=time.time(), **pointers
            ).on_conflict_ignore().execute()
    reported = jobs.unread()
    for name, window in {job.session: job.window for job in reported if job.window}.items():
        Session.update(window=window).where(Session.id == name, Session.window != window).execute()
    for job in {job.session: job for job in reported}.values():
        pointers = {"transcript": job.transcript, "root": job.root}
        fresh = {"agent": job.agent, "branch": job.branch, "window": job.window, **pointers}
        Session.insert(id=job.session, **fresh).on_conflict_ignore().execute()
        session = Session.get_by_id(job.session)
        if (session.transcript, session.root) != (job.transcript, job.root):
            Session.update(**pointers).where(Session.id == job.session).execute()
            if entry := registry.read(project, job.session):
                entry.transcript, entry.root = job.transcript, job.root
                registry.write(project, entry)
    return reported


def follow_all_renames(project: Project) -> None:
    """Also for branches that are not checked out, which costs a question to git."""
    for branch in git.branches(project.root)[0]:
        _follow_renames(project, branch)


def _follow_renames(project: Project, branch: str) -> None:
    """Relabel what was noted under a name that this branch no longer has."""
    former = git.former_names(project.place, branch) if project.place.git else []
    if branch == project.place.branch() != places.NO_GIT:
        former.append(places.NO_GIT)  # The folder was enabled before `git init`.
    for old in former:
        in_use = stored.knows_branch(old) or Job.select().where(Job.branch == old, ~Job.read).exists()
        if in_use and old not in git.branches(project.root)[0]:
            with db.atomic():
                ids = ItemRow.select(ItemRow.id).where(ItemRow.branch == old)
                ItemRow.delete().where(ItemRow.branch == branch, ItemRow.id.in_(ids)).execute()
                for table in (ItemRow, Turn, Session, Job, Revision):
                    table.update(branch=branch).where(table.branch == old).execute()
                stored.mark_stale()
