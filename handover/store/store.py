"""A project with its open database: the value that everything above the store is given."""

import contextlib
from types import TracebackType
from typing import Self

from peewee import SqliteDatabase

from handover.host import log
from handover.host.accounts import from_text
from handover.host.json_decoder import decode_json
from handover.model.topic import Topic
from handover.project import Project
from handover.store import accounts, database, inbox, topic_ranking
from handover.store.audits import Audits
from handover.store.briefs import Briefs
from handover.store.calls import Calls
from handover.store.flags import Flags
from handover.store.index import Index
from handover.store.items import Items
from handover.store.jobs import Jobs
from handover.store.note_files import NoteFiles
from handover.store.revisions import Revisions
from handover.store.sessions import Sessions
from handover.store.tables import ItemTable, JobTable, RevisionTable, SessionTable, TopicTable, TurnTable
from handover.store.topics import Topics
from handover.store.turns import Turns
from handover.store.vectors import Vectors
from handover.store.worktrees import Worktrees


class Store:
    def __init__(self, project: Project, db: SqliteDatabase) -> None:
        self.project = project
        self.db = db
        # The topic that the running command was told to be about.
        self.named: Topic | None = None
        journaled = project.worktree.state if project.writable else ""
        self.audits = Audits(db)
        self.briefs = Briefs(db)
        self.calls = Calls(db)
        self.index = Index(db)
        self.items = Items(db, journaled)
        self.jobs = Jobs(db)
        self.note_files = NoteFiles(db)
        self.revisions = Revisions(db)
        self.sessions = Sessions(db)
        self.topics = Topics(db, journaled)
        self.turns = Turns(db)
        self.vectors = Vectors(db)
        self.worktrees = Worktrees(db)

    @classmethod
    def open(cls, project: Project, repair: bool = True) -> Self:
        """With `repair`, a corrupt file is set aside and begun anew."""
        project.require_known()
        store = cls(project, database.handle_for(project))
        try:
            database.prepare(store.db, project)
        except database.ERRORS as error:
            if not (repair and store.can_rebuild(error)):
                raise
            store.begin_anew()
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Close this thread's connection."""
        self.db.close()

    def can_rebuild(self, error: BaseException) -> bool:
        return self.project.writable and database.is_corruption(error)

    def begin_anew(self) -> None:
        """Set a damaged database aside, and start a new one with what can be read of it."""
        self.close()
        database.move_aside(self.project)
        database.prepare(self.db, self.project)

    @property
    def flags(self) -> Flags:
        return Flags(self.db.connection())

    @property
    def rebuilding(self) -> bool:
        return self.flags.get(database.REBUILDING) is not None

    def account_of(self, session: str) -> dict[str, str]:
        return accounts.get(self.db.connection(), session)

    def reloaded(self) -> "Store":
        """The same database, with the settings read again."""
        return Store(Project(self.project.worktree), self.db)

    def worktree(self, root: str) -> "Store | None":
        """The same database as another worktree sees it, if that is still there and still ours."""
        sibling = self.project.sibling(root)
        return Store(sibling, self.db) if sibling else None

    def transaction(self) -> contextlib.AbstractContextManager[object]:
        return self.db.atomic()

    def snapshot(self) -> contextlib.AbstractContextManager[object]:
        """Reads that see one moment, and block nobody."""
        return self.db.atomic("DEFERRED")

    def knows_branch(self, branch: str) -> bool:
        """Tell whether any turn happened on a branch, or any work was noted for it."""
        return bool(self.topics.on(branch, 1, unattended=True)) or self.items.any_open_on(branch)

    def counts_unattended(self) -> bool:
        """Whether a run that no person attended counts as one that somebody did."""
        return topic_ranking.counts_unattended(
            self.db.connection(), self.project.settings.sessions.unattended
        )

    def listed_topics(self, branch: str, limit: int) -> list[Topic]:
        return self.topics.on(branch, limit, self.counts_unattended())

    def choose(self, branch: str | None = None, asker: str = "") -> topic_ranking.RankedTopics:
        """The current topic of a branch, by default the one that is checked out."""
        worktree = self.project.worktree
        return topic_ranking.choose(
            self.db.connection(), worktree, branch or worktree.branch(), self.counts_unattended(), asker
        )

    def assess(self, topics: list[Topic], asker: str = "") -> list[Topic]:
        return topic_ranking.assess(self.db.connection(), self.project.worktree, topics, asker)

    def shown_topic(self, branch: str) -> Topic | None:
        if self.named and self.named.branch == branch:
            return self.named
        return self.choose(branch).shown

    def rename_branch(self, old: str, new: str) -> None:
        with self.transaction():
            ids = ItemTable.select(ItemTable.id).where(ItemTable.branch == old, ItemTable.topic == "")
            self.db.execute(
                ItemTable.delete().where(
                    ItemTable.branch == new, ItemTable.topic == "", ItemTable.id.in_(ids)
                )
            )
            for table in (TopicTable, ItemTable, TurnTable, SessionTable, JobTable, RevisionTable):
                self.db.execute(table.update(branch=new).where(table.branch == old))
            self.worktrees.outdate_all()

    def take_spooled(self) -> None:
        """Take in what hooks could not store."""
        project = self.project
        for path in project.spooled():
            try:
                spooled: inbox.JobFields = decode_json(path.read_bytes())
                session = str(spooled["session"])
                if "account" in spooled:
                    accounts.update(self.db.connection(), session, from_text(str(spooled["account"])))
                else:
                    self.jobs.insert(spooled)
                    self.flags.tell_others(session, str(spooled["branch"]))
            except FileNotFoundError:
                continue
            except (ValueError, TypeError, AttributeError, KeyError):
                if project.writable:
                    log.trace(project.worktree.state, "error", f"the spooled job {path.name} is damaged")
            if project.writable:
                path.unlink(missing_ok=True)
