"""show, save."""

import click

from handover.cli import options, output
from handover.host import clipboard
from handover.items import Kind
from handover.note import data
from handover.service import notes


@click.command()
@click.argument("topic", metavar="[ID]", required=False)
@options.level
@options.budget
@click.option("--branch", metavar="NAME", help="Another branch's note.")
@click.option("--brief", is_flag=True, help="What a new session is given.")
@click.option("--full", is_flag=True, help="The topic's requests, whole, with what they point at.")
@options.as_json
def show(
    level: int | None,
    budget: int | None,
    branch: str | None,
    brief: bool,
    as_json: bool,
    topic: str | None = None,
    full: bool = False,
) -> None:
    """Print the note, or that of the topic ID."""
    if topic and branch:
        raise click.UsageError("Give a topic's id or --branch, not both.")
    if full and (brief or level or budget):
        raise click.UsageError("--full shortens nothing, so it takes no --brief, --level or --budget.")
    project = options.here()
    if topic:
        from handover.service import standing

        project = standing.project_of(topic, project)
    if full:
        from handover.cli import requests

        requests.show(project, branch, topic, as_json)
        return
    shown = notes.show(project, branch, level or 0, budget or 0, brief, topic)
    output.warn(shown.problems)
    if as_json:
        output.data(data.as_json(shown.sheet))
    elif shown.text:
        output.say(shown.text.removesuffix("\n"))
    else:
        output.say(
            f"There is no note for {shown.sheet.branch} yet. It starts with the first turn of real work."
        )


@click.command()
@click.argument("topic", nargs=-1)
@click.option("--copy", is_flag=True, help="Put it on the clipboard, wrapped as reference material.")
@options.level
@click.option("--issue", type=click.IntRange(1), metavar="N", help="The issue that this branch is for.")
@click.option("--pr", type=click.IntRange(1), metavar="N", help="Its pull request.")
@click.option("--topic", "id", metavar="ID", help="The topic that is meant, if not the one in hand.")
@options.as_json
def save(
    topic: tuple[str, ...],
    copy: bool,
    level: int | None,
    issue: int | None,
    pr: int | None,
    id: str | None,
    as_json: bool,
) -> int:
    """Write the note now, tracked copies too, centered on TOPIC."""
    project = options.here()
    given = {Kind.GOAL: " ".join(topic), Kind.ISSUE: issue, Kind.PR: pr}
    marks = {kind: str(value) for kind, value in given.items() if value}
    saved = options.asking_which(lambda named: notes.save(project, marks, level or 0, copy, named), id)
    output.warn(saved.problems)
    copied = copy and _copy(saved.brief)
    if as_json:
        output.data({"notes": saved.notes, "written": saved.written, "copied": copied})
    elif not saved.problems:
        output.say(_told(saved, copied))
    return int(bool(saved.problems) or copy != copied)


def _told(saved: notes.Saved, copied: bool) -> str:
    lines = [f"{'Wrote' if path in saved.written else 'Up to date:'} {path}" for path in saved.notes]
    if saved.kept_out:
        lines.append(saved.kept_out)
    if copied:
        lines.append("Copied to the clipboard.")
    if lines:
        return "\n".join(lines)
    return "There is no work to note yet."


def _copy(text: str) -> bool:
    if text and clipboard.copy(text):
        return True
    why = (
        "no clipboard was reachable (on Linux, install xclip or wl-clipboard)"
        if text
        else "the note is empty"
    )
    output.warn([f"could not copy: {why}. `handover show --brief` prints the same text."])
    return False
