"""A file for each session: what must survive a compaction, and what was left at the session's end."""

import json
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from handover.host import files, folders
from handover.model import item_row
from handover.model.items import Item, Kind, RequestItem, newest_first
from handover.project import Project, sessions
from handover.store import inbox
from handover.text import iso, one_line

if TYPE_CHECKING:
    from handover.store.rows import Session
    from handover.store.store import Store

_KEPT = 200
_HEADINGS = {
    "rules": "Rules and constraints",
    "unfinished": "Unfinished",
    "decisions": "Decisions",
    "follow_ups": "Follow-ups",
    "files": "Files",
}


def _sections(items: list[Item]) -> dict[str, list[dict[str, object]]]:
    def listed(*kinds: Kind) -> list[dict[str, object]]:
        chosen = [item for item in newest_first(items) if item.kind in kinds]
        chosen = [item for item in chosen if not isinstance(item, RequestItem) or item.awaits_answer]
        rows = map(item_row.to_row, chosen)
        return [
            {"kind": row.kind, "text": row.text, "context": row.context, "turn": row.turn} for row in rows
        ]

    return {
        "rules": listed(Kind.RULE, Kind.CONSTRAINT),
        "unfinished": listed(Kind.REQUEST, Kind.FAILURE),
        "decisions": listed(Kind.DECISION),
        "follow_ups": listed(Kind.TODO),
        "files": listed(Kind.FILE),
    }


def text_of(kind: str, agent: str, session: str, items: list[Item], format: str) -> str:
    sections = _sections(items)
    if format == "json":
        record = {
            "format": 1,
            "record": kind,
            "agent": agent,
            "session": session,
            "at": iso(time.time()),
            **sections,
        }
        return json.dumps(record, ensure_ascii=False, indent=2) + "\n"
    title = "What must survive the compaction of" if kind == "precompact" else "What was left at the end of"
    lines = [f"# {title} session {session}"]
    for name, entries in sections.items():
        lines += ["", f"## {_HEADINGS[name]}", ""] if entries else []
        box = "[ ] " if kind == "precompact" or name in ("unfinished", "follow_ups") else ""
        for entry in entries:
            context = f" ({one_line(str(entry['context']))})" if entry["context"] else ""
            lines.append(f"- {box}{one_line(str(entry['text']))}{context} (turn {entry['turn']})")
    return "\n".join(lines) + "\n"


def write(
    project: Project,
    kind: str,
    agent: str,
    session: str,
    items: list[Item],
    format: str = "",
    out: Path | None = None,
) -> Path:
    format = format or ("markdown" if kind == "precompact" else project.settings.records.format)
    own = project.state / "records" if project.agents else Path(folders.state_folder(), "records")
    path = out or Path(_chosen_folder(project, kind) or own).expanduser()
    if out is None or out.is_dir():
        path /= _file_name(kind, session, format)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.write_atomic(path, text_of(kind, agent, session, items, format), 0o600)
    for old in sorted(own.glob("HAND*"), key=lambda old: old.stat().st_mtime)[:-_KEPT]:
        old.unlink(missing_ok=True)
    return path


def _chosen_folder(project: Project, kind: str) -> str:
    for_the_end = os.environ.get("SESSION_HANDOVER_SESSIONEND_DIR") if kind == "sessionend" else None
    return for_the_end or project.settings.records.folder


def _file_name(kind: str, session: str, format: str) -> str:
    stem = "HANDOVER" if kind == "precompact" else "HANDOFF"
    return f"{stem}.{inbox.file_name(session)}.{'json' if format == 'json' else 'md'}"


def of_stored_session(store: "Store", session: "Session", kind: str) -> None:
    """The record of a session in an enabled project, from the ledger."""
    if items := [
        item
        for item in store.items.open_in(session.branch, session.topic)
        if item.source.session == session.id
    ]:
        write(store.project, kind, session.agent, session.id, items)


def of_transcript(kind: str, path: Path, format: str = "", out: Path | None = None) -> Path | None:
    """The record of any session, from its transcript. A session with no real work gets none."""
    project = Project.at()
    reading = sessions.read_whole(path, project.cleaner)
    return (
        write(project, kind, reading.agent.name, reading.id, reading.items, format, out)
        if reading.items
        else None
    )


if __name__ == "__main__":
    of_transcript(sys.argv[1], Path(sys.argv[2]))
