"""Erasing text from everything that handover keeps."""

import gzip
import json
from typing import Any

from handover.errors import HandoverError
from handover.host import files, git
from handover.items import Item, Kind, Ledger, item_id
from handover.note import markdown
from handover.pipeline import publish
from handover.privacy import ERASED, Cleaner, Forgotten, read_forgotten, write_forgotten
from handover.project import FORGOTTEN, Project
from handover.service import memory
from handover.store import database
from handover.store import ledger as stored
from handover.store.models import Audit, ItemRow, Job, Revision, Run, Session, Turn, db
from handover.text import clip, fold, one_line

_SHORTEST = 4
_PLAIN = ((Turn, ("prompt", "digest")), (Run, ("prompt", "answer", "error")), (Job, ("error",)))
_JSON = ((Session, ("progress", "cursor")), (Audit, ("boundary",)))
_QUOTING = ("reply", "todos", "state", "helpers", "summary", "kept", "items")


def choose(reference: str, every: bool) -> tuple[list[Item], list[str]]:
    """The items to delete, and the passages to erase wherever else they stand."""
    found = memory.find(reference)
    if found and found[0].id.startswith(reference.lower()):
        if len({item.id for item in found}) > 1:
            raise HandoverError(f"Several ids start with {reference}. Give more of it.")
        return found, [found[0].text]
    if len(reference.strip().encode()) < _SHORTEST:
        raise HandoverError("That text is too short to erase safely. Give more of it, or an id.")
    if not found and not memory.search([reference], 1):
        raise HandoverError(f"Nothing holds {reference!r}. `handover search` finds items and their ids.")
    whole = [item for item in found if item.id == item_id(item.kind, reference)]
    drawn = whole or [
        item for item in found if item.kind not in memory.RECORDS and fold(reference) in fold(item.text)
    ]
    if not whole and not every and len({fold(item.text) for item in drawn}) > 1:
        listed = "; ".join(f"{item.id} {clip(one_line(item.text), 40)!r}" for item in drawn[:4])
        raise HandoverError(f"Several items hold that text: {listed}.\nGive an id, or add --all.")
    return drawn, [*(item.text for item in drawn), reference]


def forget(project: Project, items: list[Item], passages: list[str]) -> None:
    # A short text such as "yes" goes with its item, but is not hunted down inside other words.
    marks = [
        Forgotten.of(text)
        for text in sorted(set(passages), key=len, reverse=True)
        if len(text.strip().encode()) >= _SHORTEST
    ]
    # A request's title and the note's clipped forms hold only its start.
    marks += [Forgotten.of(i.text) for i in _titles(items)]
    clean, ids = Cleaner(secrets=False, forgotten=tuple(marks)), {item.id for item in items}
    with publish.lock(project):
        write_forgotten(project.state / FORGOTTEN, [*read_forgotten(project.state / FORGOTTEN), *marks])
        with db.atomic():
            ItemRow.delete().where(ItemRow.id.in_(list(ids))).execute()
            ids |= _scrub_items(clean)
            _scrub_tables(clean)
            _scrub_versions(clean, ids)
            for item in items:
                if item.kind is Kind.REQUEST:
                    of_turn = (Turn.session == item.source.session) & (Turn.number == item.source.turn)
                    Turn.update(prompt=ERASED, digest="").where(of_turn).execute()
                    Run.update(prompt="", answer="").execute()
            stored.mark_stale()
        _scrub_files(project, clean)
    for root in git.worktree_roots(project.place):
        if worktree := project.sibling(root):
            publish.publish(worktree, "forget", share=True)
    # Freed pages and the write-ahead log still hold the text until these have run.
    db.execute_sql("vacuum")
    db.execute_sql("pragma wal_checkpoint(truncate)")


def _titles(items: list[Item]) -> list[Item]:
    goals = stored.select(ItemRow.kind == Kind.GOAL)
    texts = [fold(item.text) for item in items]
    return [
        goal
        for goal in goals
        if goal.text.endswith("…") and any(fold(goal.text).rstrip("… ") in text for text in texts)
    ]


def _scrub_items(clean: Cleaner) -> set[str]:
    """Erase the passages from the items that quote them, and return those items' ids."""
    ledger = Ledger()
    for item in stored.select():
        changed = item.reworded(clean)
        if changed != item:
            ledger.changes[item.key] = changed if changed.text.replace(ERASED, "").strip(" .。,\n") else None
    touched = {id for _, id in ledger.changes}
    stored.save(ledger)
    return touched


def _scrub_tables(clean: Cleaner) -> None:
    def in_json(text: str) -> str:
        value = json.loads(text)
        # The other fields are names and states, which an erased word must not change.
        cleaned = {key: clean.deep(inner) if key in _QUOTING else inner for key, inner in value.items()}
        return text if cleaned == value else json.dumps(cleaned)

    jobs: list[tuple[Any, tuple[str, ...], Any]] = [(table, names, clean) for table, names in _PLAIN]
    for table, names, scrub in jobs + [(table, names, in_json) for table, names in _JSON]:
        for row in list(table.select()):
            if changes := {
                name: new for name in names if (new := scrub(getattr(row, name))) != getattr(row, name)
            }:
                table.update(**changes).where(table.id == row.id).execute()


def _scrub_versions(clean: Cleaner, ids: set[str]) -> None:
    """A version may show a clipped form that no search finds, so whole blocks go by their items' ids."""
    for version in list(Revision.select()):
        sources: dict[str, list[str]] = json.loads(version.sources)
        text = version.text
        for block in markdown.blocks(text):
            if ids & set(sources.get(block.identity, ())):
                text = text.replace(block.markdown, f"- {ERASED}")
        kept = {clean(identity): shown for identity, shown in sources.items() if not ids & set(shown)}
        if (text := clean(text)) != version.text:
            Revision.update(text=text, sources=json.dumps(kept)).where(Revision.id == version.id).execute()


def _scrub_files(project: Project, clean: Cleaner) -> None:
    for path in database.set_aside_files(project):
        path.unlink()  # A damaged database cannot be edited.
    for path in (*project.state.glob("snapshots/*/*.json"), *project.state.glob("records/*.json")):
        files.write_atomic(path, json.dumps(clean.deep(json.loads(path.read_bytes())), ensure_ascii=False))
    for path in (*project.state.glob("records/*.md"), *project.state.glob("*.log*")):
        if (cleaned := clean(text := path.read_text("utf-8", "replace"))) != text:
            files.write_atomic(path, cleaned)
    for path in project.state.glob("snapshots/*/*.jsonl.gz"):
        aside = path.with_suffix(".tmp")
        with gzip.open(path, "rt", encoding="utf-8") as old, gzip.open(aside, "wt", encoding="utf-8") as new:
            new.writelines(
                json.dumps(clean.deep(json.loads(line)), ensure_ascii=False) + "\n" for line in old
            )
        aside.replace(path)
