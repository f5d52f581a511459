"""`handover.facts.extract`: the scribe, with the sifting and redaction that now come before it."""

from collections.abc import Callable

from handover.events import UNFINISHED as UNFINISHED
from handover.events import Event, FileChange
from handover.facts.page import Page
from handover.facts.paths import Paths
from handover.facts.progress import Progress as Progress
from handover.facts.scribe import Scribe
from handover.facts.sift import sifted
from handover.items import Ledger, Source
from handover.privacy import Cleaner
from handover.privacy.events import cleaned


class Extractor:
    def __init__(self, ledger: Ledger, progress: Progress, agent: str, session: str, clean: Cleaner) -> None:
        self.ledger, self.progress, self.agent, self.session, self.clean = (
            ledger,
            progress,
            agent,
            session,
            clean,
        )
        self.branch = self.root = self.alias = ""
        self._scribe = Scribe(Page(ledger, progress, agent, session))
        self.is_note: Callable[[str], bool] = self._scribe.is_note
        self.note_edits = self._scribe.note_edits

    def _ready(self) -> Scribe:
        """A caller may have set any attribute since the last call."""
        scribe, page = self._scribe, self._scribe.page
        page.ledger, page.progress, page.agent, page.session = (
            self.ledger,
            self.progress,
            self.agent,
            self.session,
        )
        page.branch, page.paths, scribe.is_note = self.branch, Paths(self.root, self.alias), self.is_note
        self.progress.has_goal |= not self.progress.turn  # Work was noted before any request too.
        return scribe

    def source(self) -> Source:
        return self._ready().page.source()

    def apply(self, event: Event) -> None:
        scribe = self._ready()
        for kept in sifted(event, scribe.page.paths):
            scribe.apply(cleaned(kept, self.clean))

    def flush(self) -> None:
        self._ready().flush()

    def move(self, branch: str, carry: bool, turn_too: bool = False) -> None:
        self.flush()
        for item in self.ledger.all():
            own = item.branch == self.branch and item.source.session == self.session
            if own and (carry or (turn_too and item.source.turn == self.progress.turn)):
                self.ledger.move(item, branch)
        self.branch = branch

    def skip_turn(self) -> None:
        self._ready().skip_turn()

    def relative(self, path: str, cwd: str = "") -> str:
        return self._ready().page.paths.relative(path, cwd)

    def file(self, path: str, deleted: bool = False, cwd: str = "") -> None:
        self.apply(
            FileChange(self.progress.at, f"{cwd}/{path}" if cwd and path[:1] not in "/~" else path, deleted)
        )

    def unless_known(self, name: str) -> None:
        self._ready().unless_known(self.clean(name, 400))
