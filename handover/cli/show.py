"""show."""

import click

from handover.cli import options, output
from handover.commands import access
from handover.commands.show import in_full, show
from handover.model.events import Referent
from handover.model.items import Item, ReferenceItem
from handover.note.as_json import as_json as sheet_json
from handover.note.as_json import item_json
from handover.project import Project
from handover.text import iso

_HEADINGS = {
    Referent.PICTURE: "The picture {name}",
    Referent.FILE: "Attached",
    Referent.OPEN: "Open in the editor",
    Referent.SELECTION: "Selected in the editor",
    Referent.TEXT: "The text behind {name}",
    Referent.RUN: "The user had run: {name}",
}


@click.command()
@click.argument("topic", metavar="[ID]", required=False)
@options.level
@options.budget
@click.option("--branch", metavar="NAME", help="Another branch's note.")
@click.option("--brief", is_flag=True, help="What a new session is given.")
@click.option("--full", is_flag=True, help="The topic's requests, whole, with what they point at.")
@options.as_json
def show_command(
    level: int | None,
    budget: int | None,
    branch: str | None,
    brief: bool,
    as_json: bool,
    topic: str | None = None,
    full: bool = False,
) -> None:
    """Print the note, or that of the topic ID.

    Levels 1, 2 and 3 are at most 2,000, 4,000 and 6,000 characters, beside the rules and
    what people wrote; --budget counts all. By default it is level 2, or 3 for unfinished
    or large work and for a tracked note.
    """
    if topic and branch:
        raise click.UsageError("Give a topic's id or --branch, not both.")
    if full and (brief or level or budget):
        raise click.UsageError("--full shortens nothing, so it takes no --brief, --level or --budget.")
    project = options.here()
    if topic:
        project = access.project_of_topic(topic, project)
    if full:
        _show_in_full(project, branch, topic, as_json)
        return
    shown = show(project, branch, level or 0, budget or 0, brief, topic)
    output.warn(shown.problems)
    if as_json:
        output.data(sheet_json(shown.sheet))
    elif shown.text:
        output.say(shown.text.removesuffix("\n"))
    else:
        output.say(
            f"There is no note for {shown.sheet.branch} yet. It starts with the first turn of real work."
        )


def _show_in_full(project: Project, branch: str | None, topic: str | None, as_json: bool) -> None:
    found = in_full(project, branch, topic)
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
    return {**item_json(item), "full": item.in_full}


def _heading(reference: ReferenceItem) -> str:
    heading = _HEADINGS[reference.referent].format(name=reference.text)
    if reference.referent is Referent.PICTURE and not reference.path:
        return f"{heading}: its file and its transcript are gone"
    if reference.referent is Referent.SELECTION and reference.text != reference.path:
        heading += f", lines {reference.text}"
    if reference.path:
        heading += f": {reference.path}"
    return heading
