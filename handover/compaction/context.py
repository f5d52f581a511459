"""How full a session's context is, and the warnings and checkpoints that follow from it."""

import time
from pathlib import Path

from msgspec import Struct, to_builtins

from handover import agents, config
from handover.compaction import snapshots
from handover.model import item_row
from handover.settings import Settings
from handover.store.rows import Session
from handover.store.store import Store

_ADVICE = (
    "A good moment to hand over is coming.",
    "Consider finishing this step and starting a new session.",
    "Start a new session now, or the client will compact this one.",
)


class Fill(Struct, frozen=True):
    tokens: int
    compacts_at: int
    task: str
    # How many of the task size's three thresholds are passed.
    level: int

    @property
    def share(self) -> float:
        return self.tokens / self.compacts_at


def fill_of(session: Session) -> Fill:
    progress = session.progress
    window = progress.window or session.window
    limit = agents.get(session.agent).hooks.compacts_at(window, Path(session.root), progress.model)
    size = config.load("context")["sizes"][progress.size]
    return Fill(
        progress.tokens,
        limit,
        size["name"],
        sum(progress.tokens >= share * limit for share in size["levels"]),
    )


def take_checkpoint(store: Store, session: Session | None, cause: str, backup: bool = False) -> Path:
    """Take an automatic snapshot. It holds the open items too, so a brief can be made from it alone."""
    project = store.project
    branch = project.worktree.branch()
    topic = (session and store.topics.get(session.topic)) or store.shown_topic(branch)
    if topic:
        items = store.items.open_in(topic.branch, topic.id)
    else:
        items = store.items.open_in(branch)
    snapshot = snapshots.take(project) | {"cause": cause, "items": list(map(item_row.to_stored, items))}
    if session is None:
        return snapshots.keep(project, snapshot)
    fill = fill_of(session)
    snapshot |= {
        "session": session.id,
        "agent": session.agent,
        "context": {**to_builtins(fill), "share": round(fill.share, 3)},
    }
    store.sessions.change(session.id, checkpoint_at=time.time(), checkpoint_tokens=fill.tokens)
    transcript = Path(session.transcript) if backup else None
    return snapshots.keep(project, snapshot, transcript)


def watch(store: Store, session: Session, mid_turn: bool) -> None:
    """Tell the user once for each level. During a long turn, also take checkpoints by time and tokens."""
    fill, project = fill_of(session), store.project
    if fill.level > session.warned and project.settings.compaction.warn:
        take_checkpoint(store, session, "context")
        message = (
            f"handover: the context is at {fill.share:.0%} of the size at which {agents.title(session.agent)} compacts "
            f"({fill.task} task). {project.note_label} is up to date. {_ADVICE[fill.level - 1]}"
        )
        store.flags.notify(session.id, message)
        store.sessions.change(session.id, warned=fill.level)
    elif mid_turn and _checkpoint_is_due(session, project.settings):
        take_checkpoint(store, session, "monitor")


def _checkpoint_is_due(session: Session, settings: Settings) -> bool:
    since = session.checkpoint_at or session.progress.started or time.time()
    late = abs(time.time() - since) >= 60 * settings.compaction.checkpoint_minutes
    return (
        late or session.progress.tokens - session.checkpoint_tokens >= settings.compaction.checkpoint_tokens
    )
