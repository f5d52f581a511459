"""A brief for when the ledger cannot be opened: from a note file, or else the latest snapshot."""

import contextlib
from collections.abc import Iterator

from handover.agents.capabilities import Agent
from handover.compaction import snapshots
from handover.errors import HandoverError
from handover.host import files, git
from handover.install import templates
from handover.items import Item, Kind, Ledger, Origin, Source, State
from handover.note import markdown
from handover.note.imports import Import
from handover.note.render import Sheet
from handover.pipeline import briefing
from handover.project import Project
from handover.store import tracked
from handover.text import epoch


def brief_without_ledger(project: Project, agent: Agent) -> str:
    for source, sheet in _sources(project, project.place.branch()):
        facts = briefing.facts_about(project, sheet, f"{source}, because the ledger cannot be opened")
        if text := briefing.brief(project, sheet, agent, facts):
            return text
    return ""


def _sources(project: Project, branch: str) -> Iterator[tuple[str, Sheet]]:
    for path in (project.root / project.note_name, tracked.branch_file(project, branch)):
        with contextlib.suppress(HandoverError, OSError):
            text = project.cleaner(files.read_text(files.inside(project.root, path), markdown.SIZE_LIMIT))
            document, name = markdown.parse(text), path.relative_to(project.root).as_posix()
            in_git = bool(git.tracked(project.place, name))
            if markdown.conflict_line(text) or (
                not in_git and document.front.get("branch", branch) != branch
            ):
                continue
            ledger, at = Ledger(), epoch(document.front.get("updated")) or path.stat().st_mtime
            reading = Import(
                ledger,
                templates.load(project)[0],
                branch,
                Origin.IMPORTED,
                at,
                "",
                document.front.get("agent", ""),
            )
            reading.literal = True
            reading.apply(document)
            source = f"the tracked note {name}, which came through git" if in_git else f"the file {name}"
            yield source, Sheet(ledger.all(), branch, branch, document.front.get("commit", ""))
    for path in snapshots.automatic(project, branch)[-1:]:
        with contextlib.suppress(HandoverError, OSError):
            snapshot = snapshots.load(path)
            items = [
                Item(
                    **{
                        **i,
                        "kind": Kind(i["kind"]),
                        "origin": Origin(i["origin"]),
                        "state": State.OPEN,
                        "source": Source(**i["source"]),
                    }
                )
                for i in snapshot["items"]
            ]
            yield "a snapshot", Sheet(items, branch, branch, snapshot["git"]["commit"])
