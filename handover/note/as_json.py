"""A sheet, a topic and an item as JSON."""

from handover.model import item_row
from handover.model.items import Item, newest_first
from handover.model.topic import Topic
from handover.note.sheet import Sheet
from handover.text import iso


def as_json(sheet: Sheet) -> dict[str, object]:
    """The note as data. `config/note.schema.json` describes it."""
    topic = None
    if sheet.topic and sheet.topic.id:
        topic = topic_json(sheet.topic, sheet.title)
    updated = iso(sheet.updated) if sheet.updated else None
    return {
        "format": 1,
        "title": sheet.title,
        "branch": sheet.branch,
        "status": sheet.status,
        "updated": updated,
        "agent": sheet.agent or None,
        "commit": sheet.commit or None,
        "topic": topic,
        "others": [topic_json(mention.topic, mention.title) for mention in sheet.others],
        "items": [item_json(item) for item in newest_first(sheet.items)],
    }


def topic_json(topic: Topic, title: str) -> dict[str, object]:
    return {
        "id": topic.id,
        "title": title,
        "state": topic.coarse_state,
        "phase": topic.state,
        "agent": topic.agent or None,
        "updated": iso(topic.updated),
    }


def item_json(item: Item) -> dict[str, object]:
    source = item.source
    row = item_row.to_row(item)
    details = {name: getattr(row, name) for name in ("status", "context", "outcome", "reason", "topic")}
    source_fields = {name: getattr(source, name) or None for name in ("agent", "session", "turn")}
    return {
        "id": item.id,
        "kind": item.kind,
        "text": item.text,
        "state": item.state,
        "origin": item.origin,
        "branch": item.branch or None,
        "source": {**source_fields, "at": iso(source.at)},
        **{name: value for name, value in details.items() if value},
    }
