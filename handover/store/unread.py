"""Is there input that the database has not had? A session's start asks this, and catches up only if so.

Hooks import this: standard library only.
"""

import os

from handover.host import folders, git_command, journal
from handover.host.folders import Worktree
from handover.store import edited
from handover.store.flags import Flags
from handover.store.profile import Profile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


# The sessions that are looked at though no hook has reported them: of the last two weeks, the latest 200 and any
# that has not been read yet.
_RECENT = "select rowid from session where active > strftime('%s', 'now', '-14 days') + 0"
WATCHED = f"""select id, transcript, seen from session
    where rowid in ({_RECENT} and seen = '') or rowid in ({_RECENT} order by active desc limit 200)"""
_BACKLOG = """select 1 from job where state in ('pending', 'retrying') and not read and event != 'import'
    union all select 1 from worktree where stale > 0 union all select 1 from flag where name = 'rebuilding'"""
# The default branch's tips at the last look for merges.
TRUNK_TIPS = "trunk tips"


def signature(transcript: str) -> str:
    """Changes whenever a transcript does, or one in the folder of its name. Empty while there is nothing to read."""
    try:
        status = os.stat(transcript)
    except OSError:
        return ""
    if not status.st_size:
        return ""
    subagents_size = 0
    for folder in folders.entries(transcript.rpartition(".")[0]):
        for entry in folders.entries(folder.path):
            if entry.name.endswith(".jsonl"):
                subagents_size += entry.stat().st_size
    return f"{status.st_size}:{status.st_mtime_ns}:{subagents_size}"


def size_in(signature: str) -> int:
    """The transcript's size."""
    return int(signature.partition(":")[0] or 0)


def time_in(signature: str) -> float:
    """When the transcript was last written."""
    return int(signature.split(":")[1]) / 1e9 if signature else 0.0


def in_sessions(database: "Connection", worktree: Worktree, starting: str = "") -> bool:
    """Whether any transcript or job is left to catch up with, apart from a session that is only starting."""
    if (
        database.execute(_BACKLOG).fetchall()
        or folders.entries(worktree.file(folders.SPOOL))
        or os.path.exists(worktree.file(folders.ERASING))
    ):
        return True
    latest = journal.sessions(worktree.state, latest=20) - {starting}
    if any(not database.execute("select 1 from session where id = ?", (id,)).fetchall() for id in latest):
        return True
    watched = database.execute(WATCHED).fetchall()
    return any(signature(path) not in (seen, "") for id, path, seen in watched if id != starting)


def anywhere(database: "Connection", worktree: Worktree, known: Profile, starting: str) -> bool:
    """In a transcript, in a turn that was opened and never closed, in a note, or in git."""
    if known.branch != worktree.branch() or in_sessions(database, worktree, starting):
        return True
    for session, agent in Flags(database).open_turns().items():
        client = known.clients.get(agent)
        if session != starting and client and client.is_indexed:
            return True
    return (
        edited.any_of(database, edited.note_paths(worktree, known.note_name), known.other_notes)
        or _may_be_a_new_branch(database, worktree)
        or _may_have_merges(database, worktree)
    )


def trunk_tips(worktree: Worktree) -> list[str]:
    refs = [
        f"refs/{where}/{name}" for name in worktree.trunk_names() for where in ("heads", "remotes/origin")
    ]
    return [tip for tip in worktree.tips(*refs) if tip]


def _may_be_a_new_branch(database: "Connection", worktree: Worktree) -> bool:
    """Whether the branch may have been made anew since work was reported on it. See `reflog.made_at`."""
    branch = worktree.branch()
    log = os.path.join(worktree.common, "logs", "refs", "heads", branch)
    first, _, more = folders.read_small(log).partition("\n")
    words = first.partition("\t")[0].split()
    if worktree.is_trunk(branch) or len(words) < 4 or not words[-2].isdigit() or first.endswith(f"/{branch}"):
        return False
    made = float(words[-2])
    if not more:
        made = min(os.path.getmtime(log), made + 2)
    older_topic = """select 1 from topic where branch = ? and reported < ?
        and session != '' and closed != 'history' and joined = '' limit 1"""
    return bool(database.execute(older_topic, (branch, made)).fetchall())


def _may_have_merges(database: "Connection", worktree: Worktree) -> bool:
    """Whether the default branch has since got the last commit of other branches' work, or any of its files."""
    if not worktree.git:
        return False
    now, before = trunk_tips(worktree), (Flags(database).get(TRUNK_TIPS) or "").split()
    if now and set(now) <= set(before):
        return False
    trunks = worktree.trunk_names()
    sql = "select id, branch, \"commit\" from topic where closed = '' and ending = 'answered' and joined = ''"
    waiting = database.execute(f"{sql} and branch not in ({', '.join('?' * len(trunks))})", trunks).fetchall()
    if not waiting:
        return False
    if not (now and before):
        return bool(now) or os.path.isdir(os.path.join(worktree.common, "reftable"))
    news = ("log", "--no-show-signature", "--no-renames", "--format=%H", "--name-only", "-z", "-n", "500")
    (log,) = git_command.ask_all(worktree.root, (*news, *now, *(f"^{tip}" for tip in before), "--"))
    arrived = set((log or "").replace("\n", "\0").split("\0")) - {""}
    tips = worktree.tips(*{f"refs/heads/{branch}" for _, branch, _ in waiting})
    if log is None or not arrived.isdisjoint([*tips, *(commit for _, _, commit in waiting)]):
        return True
    files = "select text from item where topic = ? and kind = 'file'"
    return any(
        name in arrived for id, _, _ in waiting for (name,) in database.execute(files, (id,)).fetchall()
    )
