"""How full a session's context is, and the warnings and checkpoints that follow from it."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from handover import agents, config
from handover.compaction import snapshots
from handover.project import Project
from handover.store import inbox
from handover.store import ledger as stored
from handover.store.models import Session

_ADVICE = (
    "A good moment to hand over is coming.",
    "Consider finishing this step and starting a new session.",
    "Start a new session now, or the client will compact this one.",
)


@dataclass(frozen=True, slots=True)
class Fill:
    tokens: int
    compacts_at: int
    task: str
    # How many of the task size's three thresholds are passed.
    level: int

    @property
    def share(self) -> float:
        return self.tokens / self.compacts_at


def of(session: Session) -> Fill:
    progress = json.loads(session.progress)
    tokens = progress.get("tokens", 0)
    limit = agents.get(session.agent).compacts_at(progress.get("window") or session.window)
    size = config.load("context")["sizes"][progress.get("size", 1)]
    return Fill(tokens, limit, size["name"], sum(tokens >= share * limit for share in size["levels"]))


def checkpoint(project: Project, session: Session | None, cause: str, backup: bool = False) -> Path:
    """Take an automatic snapshot. It holds the open items too, so a brief can be made from it alone."""
    snapshot = snapshots.take(project)
    snapshot |= {
        "cause": cause,
        "items": [asdict(item) for item in stored.open_items(project.place.branch())],
    }
    if session is None:
        return snapshots.keep(project, snapshot)
    fill = of(session)
    snapshot |= {
        "session": session.id,
        "agent": session.agent,
        "context": {**asdict(fill), "share": round(fill.share, 3)},
    }
    Session.update(checkpoint_at=time.time(), checkpoint_tokens=fill.tokens).where(
        Session.id == session.id
    ).execute()
    return snapshots.keep(project, snapshot, Path(session.transcript) if backup else None)


def watch(project: Project, session: Session, mid_turn: bool) -> None:
    """Tell the user once for each level. During a long turn, also take checkpoints by time and tokens."""
    fill, settings = of(session), project.settings
    if fill.level > session.warned and settings.flag("compaction.warn"):
        checkpoint(project, session, "context")
        message = (
            f"handover: the context is at {fill.share:.0%} of the size at which {agents.title(session.agent)} compacts "
            f"({fill.task} task). {project.note_name} is up to date. {_ADVICE[fill.level - 1]}"
        )
        inbox.leave(
            project.place, inbox.NOTICES, inbox.file_name(session.id) + ".json", {"systemMessage": message}
        )
        Session.update(warned=fill.level).where(Session.id == session.id).execute()
    elif mid_turn:
        since = session.checkpoint_at or json.loads(session.progress).get("started") or time.time()
        late = abs(time.time() - since) >= 60 * settings.number("compaction.checkpoint_minutes")
        if late or fill.tokens - session.checkpoint_tokens >= settings.number("compaction.checkpoint_tokens"):
            checkpoint(project, session, "monitor")
