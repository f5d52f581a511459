"""Did a compaction's summary keep what mattered before it?"""

import json
from pathlib import Path
from typing import Any

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from handover.compaction import Verdict
from handover.compaction.verdict import judge
from handover.extract import shell
from handover.extract.context import SessionContext
from handover.extract.session import Extractor
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.items import (
    ConstraintItem,
    DecisionItem,
    FailureItem,
    Item,
    Kind,
    Origin,
    RequestItem,
    RuleItem,
    TodoItem,
)
from handover.privacy import Cleaner
from handover.project import whole_session
from handover.text import clip, fold, iso, one_line

_AUDITED = (RuleItem, ConstraintItem, RequestItem, TodoItem, FailureItem, DecisionItem)
LOST = (Verdict.DROPPED, Verdict.REVERSED)


class AuditedLine(Struct, frozen=True):
    kind: str
    text: str
    turn: int
    verdict: Verdict = Verdict.UNKNOWN

    @property
    def paste(self) -> str:
        """The line that gives the item back to the agent."""
        label = {"rule": "Keep to this rule", "todo": "Still to do", "failure": "Still failing"}
        return f"{label.get(self.kind, 'Remember this ' + self.kind)}: {self.text}"


class Boundary(Struct, frozen=True):
    """One compaction: its summary, the messages kept beside that, and what mattered before it."""

    at: float
    turn: int
    summary: str | None
    kept: tuple[str, ...]
    items: tuple[AuditedLine, ...]

    @classmethod
    def restored(cls, stored: str) -> "Boundary":
        data = decode_json(stored)
        return cls(**{**data, "items": convert(data["items"], tuple[AuditedLine, ...])})

    def stored(self) -> str:
        return json.dumps(to_builtins(self), ensure_ascii=False)

    @property
    def lost(self) -> list[AuditedLine]:
        return [item for item in self.items if item.verdict in LOST]

    def report(self) -> dict[str, Any]:
        items = [{**to_builtins(item), "paste": item.paste} for item in self.items]
        return {
            "at": iso(self.at),
            "turn": self.turn,
            "summary_readable": self.summary is not None,
            "items": items,
        }


def boundary_at(event: events.Compaction, context: SessionContext) -> Boundary:
    """Note what the session had said up to a compaction. `judged` gives the verdicts later."""
    own = [
        item
        for item_type in _AUDITED
        for item in context.own(item_type)
        if item.origin in (Origin.USER, Origin.EXTRACTED)
    ]
    findings = [AuditedLine(item.kind, _statement(item), item.source.turn) for item in own if _matters(item)]
    return Boundary(event.at, context.progress.turn, event.summary, event.kept, tuple(findings))


def _matters(item: Item) -> bool:
    """A request that was answered is finished, and a summary may leave it out."""
    return not isinstance(item, RequestItem) or item.awaits_answer


def _statement(item: Item) -> str:
    if item.kind is Kind.FAILURE:
        return clip(shell.headline(item.text), 200)
    if isinstance(item, RequestItem | DecisionItem):
        return clip(one_line(f"{item.question} {item.text}"), 600)
    return clip(one_line(item.text), 600)


def judged(boundary: Boundary) -> Boundary:
    """Give each item its verdict. The result holds no dialogue beyond the items."""
    kept = fold("\n".join(boundary.kept))

    def verdict(item: AuditedLine) -> Verdict:
        if fold(item.text).rstrip("… ")[-200:] in kept and item.kind not in ("todo", "failure"):
            return Verdict.KEPT
        if boundary.summary is None:
            return Verdict.UNKNOWN
        return judge(item.text, boundary.summary)

    items = tuple(replace(item, verdict=verdict(item)) for item in boundary.items)
    return replace(boundary, summary=boundary.summary and "", kept=(), items=items)


def boundaries(path: Path, clean: Cleaner) -> list[Boundary]:
    """Every compaction in a transcript, not yet judged."""
    found: list[Boundary] = []

    def watch(event: events.Event, extractor: Extractor) -> None:
        if isinstance(event, events.Compaction):
            extractor.flush()
            found.append(boundary_at(event, extractor.context))

    whole_session.read(path, clean, watch)
    return found


def as_markdown(found: list[Boundary], path: Path) -> str:
    lines = [f"# Compaction audit of {path.name}", ""]
    if not found:
        lines += ["This session has not been compacted.", ""]
    for number, boundary in enumerate(found, 1):
        lines += [f"## Compaction {number}, in turn {boundary.turn} ({iso(boundary.at)})", ""]
        if boundary.summary is None:
            lines += ["The summary is encrypted, so only the messages kept beside it can be checked.", ""]
        listed = [
            f"- **{item.verdict}** {item.kind}, turn {item.turn}: {item.text}" for item in boundary.items
        ]
        lines += [*(listed or ["No rule, constraint, decision or open work came before it."]), ""]
        if boundary.summary is not None and any(item.verdict is Verdict.UNKNOWN for item in boundary.items):
            lines += [
                "For those marked unknown, the summary has something similar, which may or may not say the same.",
                "",
            ]
        if boundary.lost:
            lines += ["These may be lost. To give them back, paste:", ""]
            lines += [*(f"    {item.paste}" for item in boundary.lost), ""]
    return "\n".join(lines)
