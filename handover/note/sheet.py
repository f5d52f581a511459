"""All that a note is made from."""

from enum import StrEnum

from msgspec import Struct, field
from msgspec.structs import replace

from handover.host.since import Edit, Since
from handover.items import DoneItem, FileItem, Item, Kind, Origin, newest, newest_first, only
from handover.note.header import Mention
from handover.note.lines import Style
from handover.text import one_line
from handover.topic import Topic


class BranchStatus(StrEnum):
    ACTIVE = "active"
    BLOCKED = "blocked"


class Sheet(Struct, frozen=True):
    items: list[Item]
    branch: str
    # Heads the note when no goal is known.
    name: str
    commit: str = ""
    style: Style = field(default_factory=Style)
    level: int = 0
    budget: int = 0
    topic: Topic | None = None
    others: tuple[Mention, ...] = ()
    # How many more topics the branch has than are shown or mentioned.
    unmentioned: int = 0
    # The request that a feature branch began with, if that was in an earlier topic.
    began: Item | None = None
    # The number and address of the pull request that another topic opened for the branch.
    branch_pr: tuple[str, str] | None = None
    since: Since | None = None
    # The checkout and the home that a live note is written for.
    writer: str = ""

    def sized(self, level: int, budget: int) -> "Sheet":
        """A level or a budget that was asked for beats both settings."""
        return replace(self, level=level or self.level, budget=budget) if level or budget else self

    @property
    def edits(self) -> list[Edit]:
        """The latest first."""
        files = newest_first(item for item in only(FileItem, self.items) if not item.markdown)
        return [Edit(item.text, item.source.at, item.deleted) for item in files]

    @property
    def commits(self) -> list[str]:
        return [
            item.commit
            for item in only(DoneItem, self.items)
            if item.commit and item.origin is Origin.EXTRACTED
        ]

    def first(self, kind: Kind) -> Item | None:
        return newest(item for item in self.items if item.kind is kind)

    @property
    def latest(self) -> Item | None:
        """The newest item of this branch's work. Rules and facts may come from any branch."""
        work = [item for item in self.items if item.kind not in (Kind.RULE, Kind.FACT)]
        return newest(work or self.items)

    @property
    def topic_id(self) -> str:
        return self.topic.id if self.topic else ""

    @property
    def updated(self) -> float:
        latest = self.latest
        return max(self.topic.updated if self.topic else 0, latest.source.at if latest else 0)

    @property
    def agent(self) -> str:
        if self.topic and self.topic.agent:
            return self.topic.agent
        return next((item.source.agent for item in newest_first(self.items) if item.source.agent), "")

    @property
    def title(self) -> str:
        goal = self.first(Kind.GOAL)
        return one_line(goal.text) if goal else self.name

    @property
    def status(self) -> BranchStatus:
        return BranchStatus.BLOCKED if self.first(Kind.BLOCK) else BranchStatus.ACTIVE

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.others)
