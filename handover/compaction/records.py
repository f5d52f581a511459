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
from handover.project import Project, whole_session
from handover.store import inbox
from handover.text import iso, one_line

if TYPE_CHECKING:
    from handover.store.rows import Session
    from handover.store.store import Store

_Sections = dict[str, list[dict[str, object]]]

_KEPT = 200
_HEADINGS = {
    "rules": "Rules and constraints",
    "unfinished": "Unfinished",
    "decisions": "Decisions",
    "follow_ups": "Follow-ups",
    "files": "Files",
}


def of_stored_session(store: "Store", session: "Session", kind: str) -> None:
    """The record of a session in an enabled project, from its stored items."""
    open_items = store.items.open_in(session.branch, session.topic)
    if items := [item for item in open_items if item.source.session == session.id]:
        _write(store.project, kind, session.agent, session.id, items)


def of_transcript(kind: str, path: Path, format: str = "", out: Path | None = None) -> Path | None:
    """The record of any session, from its transcript. A session with no real work gets none."""
    project = Project.at()
    reading = whole_session.read(path, project.cleaner)
    if not reading.items:
        return None
    return _write(project, kind, reading.agent.name, reading.id, reading.items, format, out)


def _write(
    project: Project,
    kind: str,
    agent: str,
    session: str,
    items: list[Item],
    format: str = "",
    out: Path | None = None,
) -> Path:
    if kind == "precompact":
        stem, format = "HANDOVER", format or "markdown"
    else:
        stem, format = "HANDOFF", format or project.settings.records.format
    if format == "json":
        ending, text = "json", _as_json(kind, agent, session, _sections(items))
    else:
        ending, text = "md", _as_markdown(kind, session, _sections(items))
    own = project.state / "records" if project.agents else Path(folders.state_folder(), "records")
    chosen = project.settings.records.folder
    if kind == "sessionend":
        chosen = os.environ.get("SESSION_HANDOVER_SESSIONEND_DIR") or chosen
    path = out or Path(chosen or own).expanduser()
    if out is None or out.is_dir():
        path /= f"{stem}.{inbox.file_name(session)}.{ending}"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.write_atomic(path, text, 0o600)
    for old in sorted(own.glob("HAND*"), key=lambda old: old.stat().st_mtime)[:-_KEPT]:
        old.unlink(missing_ok=True)
    return path


def _sections(items: list[Item]) -> _Sections:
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


def _as_json(kind: str, agent: str, session: str, sections: _Sections) -> str:
    record = {"format": 1, "record": kind, "agent": agent, "session": session, "at": iso(time.time())}
    return json.dumps({**record, **sections}, ensure_ascii=False, indent=2) + "\n"


def _as_markdown(kind: str, session: str, sections: _Sections) -> str:
    if kind == "precompact":
        lines = [f"# What must survive the compaction of session {session}"]
    else:
        lines = [f"# What was left at the end of session {session}"]
    for name, entries in sections.items():
        if entries:
            lines += ["", f"## {_HEADINGS[name]}", ""]
        is_checklist = kind == "precompact" or name in ("unfinished", "follow_ups")
        bullet = "- [ ]" if is_checklist else "-"
        for entry in entries:
            text = one_line(str(entry["text"]))
            if entry["context"]:
                text += f" ({one_line(str(entry['context']))})"
            lines.append(f"{bullet} {text} (turn {entry['turn']})")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    of_transcript(sys.argv[1], Path(sys.argv[2]))
