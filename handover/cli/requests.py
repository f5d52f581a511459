"""show --full."""

from handover.cli import output
from handover.events import Referent
from handover.items import Item, ReferenceItem
from handover.note import data
from handover.project import Project
from handover.service import requests
from handover.text import iso

_HEADINGS = {
    Referent.PICTURE: "The picture {name}",
    Referent.FILE: "Attached",
    Referent.OPEN: "Open in the editor",
    Referent.SELECTION: "Selected in the editor",
    Referent.TEXT: "The text behind {name}",
    Referent.RUN: "The user had run: {name}",
}


def show(project: Project, branch: str | None, topic: str | None, as_json: bool) -> None:
    found = requests.in_full(project, branch, topic)
    if as_json:
        output.data(
            {"requests": [{**_json(a.request), "references": list(map(_json, a.references))} for a in found]}
        )
        return
    pieces = []
    for number, asked in zip(range(len(found), 0, -1), found, strict=True):
        pieces.append(f"=== Request {number} of {len(found)}, {iso(asked.request.source.at)}")
        pieces.append(asked.request.in_full)
        for reference in asked.references:
            pieces += [f"--- {_heading(reference)}", reference.content]
    output.say("\n\n".join(filter(None, pieces)) or "There is no request here yet.")


def _json(item: Item) -> dict[str, object]:
    return {**data.item_json(item), "full": item.in_full}


def _heading(reference: ReferenceItem) -> str:
    heading = _HEADINGS[reference.referent].format(name=reference.text)
    if reference.referent is Referent.PICTURE and not reference.path:
        return f"{heading}: its file and its transcript are gone"
    if reference.referent is Referent.SELECTION and reference.text != reference.path:
        heading += f", lines {reference.text}"
    return f"{heading}: {reference.path}" if reference.path else heading
