"""A project as the library sees it: its worktree, its settings and what its journal says of it."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from handover import agents, settings
from handover.errors import HandoverError
from handover.host import folders, journal
from handover.privacy import Cleaner, Forgotten
from handover.project import location
from handover.text import digest

BRANCH_NOTES = "docs/handoff"
_FOREVER = 1e18


class Project:
    """Settings are read once for each instance, so long-lived code makes one for each task."""

    def __init__(self, worktree: folders.Worktree) -> None:
        self.worktree = worktree
        self.root = Path(worktree.root)
        self.state = Path(worktree.state)

    @classmethod
    def at(cls, folder: str | Path = ".", nearest: bool = False) -> "Project":
        """With `nearest`, a submodule is a project of its own."""
        find = folders.nearest if nearest else folders.locate
        worktree = find(str(folder))
        if worktree.is_settled:
            return cls(worktree)
        location.settle(worktree)
        return cls(find(str(folder)))

    def sibling(self, root: str) -> "Project | None":
        """Another worktree of this project, if it is still there and still ours."""
        if root == self.worktree.root:
            return self
        worktree = folders.locate(root)
        if (worktree.root, worktree.state) != (root, self.worktree.state):
            return None
        return Project(worktree)

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.worktree)

    @property
    def cleaner(self) -> Cleaner:
        return Cleaner(self.settings.redact, self.forgotten())

    def forgotten(self) -> tuple[Forgotten, ...]:
        """A later mark for the same words takes the place of the earlier."""
        return tuple({mark.hash: mark for mark in self._stored_marks() if mark}.values())

    def _stored_marks(self) -> Iterator[Forgotten | None]:
        for entry in journal.entries(self.worktree.state, journal.FORGOTTEN):
            try:
                yield Forgotten.restored(entry["mark"])
            except (KeyError, TypeError, AttributeError):  # `damage` names it.
                yield None

    def damage(self) -> list[str]:
        """What is wrong with the journal. The note goes on without it."""
        path = self.state / journal.NAME
        found = [
            f"{path}, line {number} cannot be read, so a choice of yours may be lost, and no turn from before it is read. "
            "Delete that line."
            for number in sorted(journal.damaged_lines(self.worktree.state))[:3]
        ]
        if not all(self._stored_marks()):
            found.append(
                f"{path} does not tell what was forgotten, so it could come back. Forget that text again."
            )
        return found

    @property
    def state_is_in_repository(self) -> bool:
        return bool(self.worktree.git) and self.worktree.state == folders.repository_state(
            self.worktree.common
        )

    @property
    def note_name(self) -> str:
        return self.settings.note.file

    @cached_property
    def note_in_tree(self) -> Path:
        return self.root / self.note_name

    @cached_property
    def note_in_state(self) -> Path:
        return Path(folders.note_in_state(self.worktree))

    @cached_property
    def wants_note_in_tree(self) -> bool:
        return self.settings.share.handover or (self.settings.note.in_tree and self.by_hand)

    @property
    def note_path(self) -> Path:
        """Where the note is kept now. Its folder in the state is there for as long as it cannot be in the tree."""
        if self.wants_note_in_tree and not self.note_in_state.parent.is_dir():
            return self.note_in_tree
        return self.note_in_state

    @property
    def note_label(self) -> str:
        """The note's path as someone at the worktree's root would write it."""
        if self.note_path == self.note_in_tree:
            return self.note_name
        return str(self.note_in_state)

    @cached_property
    def _note_file_names(self) -> tuple[str, str]:
        return self.note_in_tree.name.lower(), self.note_in_state.name.lower()

    def note_named(self, name: str) -> Path:
        """The file that a transcript means. It shortens a path outside the worktree in several ways."""
        if name.endswith(self.note_in_state.relative_to(self.state.parent).as_posix()):
            return self.note_in_state
        return self.root / name

    @cached_property
    def writer(self) -> str:
        """Marks a note as written for this checkout, and from this home. Two homes can share a checkout."""
        checkout = self.worktree.git and folders.project_id(self.worktree.common)
        home = [folders.state_folder(), folders.read_small("/etc/machine-id")]
        if self.state_is_in_repository:
            home = []
        return f"{digest(checkout, length=4)}-{digest(*home, length=6)}"

    def spooled(self) -> list[Path]:
        """What hooks could not store in the database: accounts, then jobs with the oldest first."""
        spool = self.state / folders.SPOOL
        return [*spool.glob("*.account"), *sorted(spool.glob("*.json"))]

    def is_note(self, relative: str) -> bool:
        if relative.startswith(BRANCH_NOTES + "/") and relative.endswith(".md"):
            return True
        if not relative.lower().endswith(self._note_file_names):  # Making a path is slow.
            return False
        return self.note_named(relative) in (self.note_in_tree, self.note_in_state)

    @property
    def database(self) -> Path:
        return self.state / folders.DATABASE

    @property
    def agents(self) -> list[str]:
        """The agents that are enabled here."""
        return [mark for mark in self.worktree.switched_on() if mark in agents.NAMES]

    @property
    def known(self) -> bool:
        """Whether `handover on` was ever run here, or `on --everywhere` has taken it."""
        return journal.exists(self.worktree.state)

    @property
    def by_hand(self) -> bool:
        """Whether the user has run `on` here."""
        return any(switch["by"] == "on" for switch in journal.entries(self.worktree.state, journal.SWITCH))

    @property
    def follows_everywhere(self) -> bool:
        """Whether `on --everywhere` decides about it. Once `on` or `off` was run here, only those do."""
        return self.last_switch.get("by") == "everywhere"

    @property
    def last_switch(self) -> "journal.Entry":
        return journal.last(self.worktree.state, journal.SWITCH) or {}

    @cached_property
    def writable(self) -> bool:
        # An agent's sandbox may refuse what the permission bits allow, so try it.
        try:
            os.close(os.open(self.state / "publish.lock", os.O_RDWR | os.O_CREAT, 0o600))
        except OSError:
            return False
        return not self.database.exists() or os.access(self.database, os.W_OK)

    def require_known(self) -> None:
        if not (self.known or self.worktree.git):
            raise HandoverError(
                f"handover is not set up in {self.root}, which is no git repository. "
                "Go to a project (`handover board --all` lists them), or run `handover on` to make this folder one."
            )
        if not self.known:
            raise HandoverError(f"handover is not set up in {self.root}. Run `handover on` there.")

    def require_writable(self) -> None:
        self.require_known()
        if not self.writable:
            raise HandoverError(f"{self.state} is read-only here. Run this command outside the sandbox.")

    def pauses(self) -> list[tuple[str, float, float]]:
        """For each time that an agent was switched off: its name, from when, and until when."""
        state = self.worktree.state
        pauses = []
        for entry in journal.entries(state, journal.PAUSE):
            names = [entry["agent"]] if entry["agent"] else agents.NAMES
            pauses += [(name, entry["start"], entry["end"]) for name in names]
        before: list[str] = []
        for switch in journal.entries(state, journal.SWITCH):
            names, at = switch["marks"], switch["at"]
            for index, (name, start, end) in enumerate(pauses):
                if name in names:
                    pauses[index] = (name, start, min(end, at))
            pauses += [(name, at, _FOREVER) for name in before if name not in names]
            before = [name for name in names if name in agents.NAMES]
        if damaged := journal.damaged_lines(state):  # Any earlier turn may be from such a time.
            pauses += [(name, 0.0, max(damaged.values())) for name in agents.NAMES]
        return pauses

    def switch_to(self, names: list[str], by: str, since: float = 0, fingerprint: str = "") -> None:
        """Say which agents and hook options are on, from now or `since`. `by` is "on", "off" or "everywhere"."""
        switch = {"marks": sorted(set(names)), "by": by, "grounds": fingerprint}
        if switch != {name: self.last_switch.get(name) for name in switch}:
            journal.append(self.worktree.state, journal.entry(journal.SWITCH, **switch, at=since))
