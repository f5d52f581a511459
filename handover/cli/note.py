"""save, history, why."""

import os
import sys

import click
from msgspec.structs import replace

from handover import agents
from handover.cli import options, output
from handover.commands.history import ListedRevision, history, restore
from handover.commands.save import Saved, save
from handover.commands.why import Why, why
from handover.host import clipboard
from handover.model.items import Kind
from handover.note.as_json import item_json
from handover.text import clip, iso, plural


@click.command()
@click.argument("topic", metavar="[TITLE]...", nargs=-1)
@click.option("--copy", is_flag=True, help="Put it on the clipboard, wrapped as reference material.")
@options.level
@click.option("--issue", type=click.IntRange(1), metavar="N", help="The issue that this branch is for.")
@click.option("--pr", type=click.IntRange(1), metavar="N", help="Its pull request.")
@click.option("--topic", "id", metavar="ID", help="The topic that is meant, if not the current one.")
@options.as_json
def save_command(
    topic: tuple[str, ...],
    copy: bool,
    level: int | None,
    issue: int | None,
    pr: int | None,
    id: str | None,
    as_json: bool,
) -> int:
    """Write the note now, tracked copies too, under TITLE if you give one."""
    project = options.here()
    given = {Kind.GOAL: " ".join(topic), Kind.ISSUE: issue, Kind.PR: pr}
    labels = {kind: str(value) for kind, value in given.items() if value}
    saved = options.asking_which(lambda named: save(project, labels, level or 0, copy, named), id)
    if saved.untitled and (title := _ask_for_title(as_json)):
        titled = save(project, {Kind.GOAL: title}, level or 0, copy, saved.untitled)
        saved = replace(
            titled, written=[*dict.fromkeys([*saved.written, *titled.written])], resolved=saved.resolved
        )
    output.warn(saved.problems)
    copied = _copy(saved.brief) if copy else ""
    if as_json:
        output.data({"notes": saved.notes, "written": saved.written, "copied": bool(copied)})
    elif not saved.problems:
        output.say(_told(saved, copied))
    return int(bool(saved.problems) or copy != bool(copied))


@click.command()
@click.argument("reference", metavar="TEXT|ID", nargs=-1, required=True)
@options.as_json
def why_command(reference: tuple[str, ...], as_json: bool) -> None:
    """Show the turn that an item came from."""
    found = why(options.here(), " ".join(reference))
    item, turn = found.item, found.turn
    if as_json:
        output.data({**item_json(item), "prompt": turn and turn.prompt, "matches": found.matches})
        return
    reason = f" ({item.reason})" if item.reason else ""
    output.say(f"{item.kind} {item.id}, {item.state}{reason}: {clip(item.text, 600)}")
    output.say(f"Origin: {_origin(found)}")
    if turn:
        output.say("\nThe user said in that turn:\n> " + turn.prompt.replace("\n", "\n> "))
    if found.matches > 1:
        output.progress(f"\nOther matches: {found.matches - 1}. `handover search` lists them.")


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--diff", is_flag=True, help="Show what each version changed.")
@click.option("--restore", "to_restore", type=int, metavar="N", help="Bring back what was open in version N.")
@click.option("--limit", type=click.IntRange(1), default=20, help="How many versions.")
@options.as_json
def history_command(
    number: int | None, diff: bool, to_restore: int | None, limit: int, as_json: bool
) -> None:
    """List the note's versions, print one, or restore one."""
    if to_restore is not None:
        _restore(to_restore, as_json)
        return
    found = history(options.here(), number, limit, diff)
    if as_json:
        output.data({"versions": [_revision_json(entry, diff) for entry in found]})
    elif diff:
        output.say("\n".join(entry.diff for entry in found if entry.diff))
    elif number is not None:
        output.emit(found[0].revision.text, None)
    elif not found:
        output.say("The note has no version yet.")
    else:
        output.table(("N", "When", "Branch", "Cause"), map(_revision_cells, found))


def _ask_for_title(as_json: bool) -> str:
    why = "A tracked note does not quote your request, so it needs a title to say what the work is."
    if as_json or not (sys.stdin.isatty() and sys.stderr.isatty()):
        output.progress(f"{why} Give one with `handover save TITLE`.")
        return ""
    output.progress(why)
    return str(click.prompt("Title (Enter for none)", default="", show_default=False, err=True)).strip()


def _told(saved: Saved, copied: str) -> str:
    lines = []
    for path in saved.notes:
        if path in saved.written:
            lines.append(f"Wrote {path}")
        else:
            lines.append(f"Up to date: {path}")
    for path in saved.resolved:
        lines.append(
            f"Resolved its conflict, and kept both sides. Now run `git add {os.path.relpath(path)}`."
        )
    if saved.kept_out:
        lines.append(saved.kept_out)
    if copied:
        lines.append(copied)
    if lines:
        return "\n".join(lines)
    return "There is no work to note yet."


def _copy(text: str) -> str:
    """Says where the text went, or nothing."""
    if text and clipboard.is_remote() and clipboard.send_to_terminal(text):
        return "Sent to your terminal's clipboard. A terminal that does not allow OSC 52 ignores that."
    if text and clipboard.copy(text):
        return "Copied to the clipboard."
    cause = "the note is empty"
    if text:
        cause = "no clipboard was reachable (on Linux, install xclip or wl-clipboard)"
    output.warn([f"could not copy: {cause}. `handover show --brief` prints the same text."])
    return ""


def _origin(found: Why) -> str:
    source = found.item.source
    parts = [str(found.item.origin)]
    if source.session:
        parts.append(f"{agents.title(source.agent)} session {source.session}, turn {source.turn}")
    parts.append(output.local_time(source.at))
    if found.turn:
        parts.append(f"on {found.turn.branch}")
    return ", ".join(parts)


def _restore(number: int, as_json: bool) -> None:
    back = restore(options.here(), number)
    if as_json:
        output.data({"restored": list(map(item_json, back.items))})
    else:
        output.say(f"Brought back {plural(len(back.items), 'item')} on {back.branch}. Newer items stay.")


def _revision_cells(entry: ListedRevision) -> tuple[object, ...]:
    return (
        entry.revision.id,
        output.local_time(entry.revision.at),
        entry.revision.branch,
        entry.revision.cause,
    )


def _revision_json(entry: ListedRevision, diff: bool) -> dict[str, object]:
    revision = entry.revision
    content = {"diff": entry.diff} if diff else {"text": revision.text}
    identity = {"number": revision.id, "revision": revision.revision or None, "at": iso(revision.at)}
    return {**identity, "branch": revision.branch, "cause": revision.cause, **content}
