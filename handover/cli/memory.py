"""forget, why, history."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from handover import agents
from handover.cli import options, output
from handover.items import Item
from handover.note import data
from handover.service import memory
from handover.text import clip, iso, one_line, plural

if TYPE_CHECKING:
    from handover.service.forgetting import Erasure
    from handover.service.history import Listed

_PREVIEWED = 20


@click.command()
@click.argument("reference", metavar="TEXT|ID", nargs=-1, required=True)
@click.option("--all", "every", is_flag=True, help="Also delete every item that holds the text.")
@click.option("--everywhere", is_flag=True, help="In all your projects.")
@options.as_json
@click.option("--dry-run", is_flag=True, help="Only show what would be erased.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first, as it does on a terminal.")
def forget(
    reference: tuple[str, ...], every: bool, everywhere: bool, as_json: bool, dry_run: bool, yes: bool
) -> None:
    """Erase some words, or an item, from the note, its history and the database."""
    from handover.service import forgetting

    def confirm(planned: forgetting.Erasure) -> bool:
        if not as_json:
            _preview("Deleting", planned.deleted)
            _preview("Erasing the words from", planned.reworded)
        asks = sys.stdin.isatty() and sys.stdout.isatty() and not (yes or as_json)
        return not dry_run and (not asks or click.confirm("This cannot be undone. Go on?", default=True))

    erasure = forgetting.forget(options.here(), " ".join(reference), every, everywhere, confirm)
    if as_json:
        items = {"forgotten": _named(erasure.deleted), "reworded": _named(erasure.reworded)}
        more = {"also_in": erasure.also_in, "unfinished": erasure.unfinished, "problems": erasure.problems}
        output.data({**items, "dry_run": dry_run, **more})
    else:
        output.say("\n".join(_in_words(erasure)))
    if everywhere and erasure.problems:
        sys.exit(1)


def _in_words(erasure: "Erasure") -> Iterator[str]:
    if not erasure.done:
        yield "Nothing was erased."
    elif not erasure.unfinished:
        yield "Forgot it. The agents' own transcripts and git's history are not touched."
    for root in erasure.unfinished:
        yield (
            f"It is marked as forgotten, but another program has the database of {root} open. "
            "Once that is closed, the next turn or `handover flush` there erases the last traces."
        )
    if erasure.also_in:
        yield f"It also stands in {', '.join(erasure.also_in)}. Add --everywhere to forget it in all projects."
    yield from erasure.problems


def _named(items: list[Item]) -> list[dict[str, str]]:
    return [{"id": item.id, "kind": item.kind} for item in items]


def _preview(verb: str, items: list[Item]) -> None:
    for item in items[:_PREVIEWED]:
        output.say(f"{verb} {item.kind} {item.id}: {clip(one_line(item.text), 100)}")
    if len(items) > _PREVIEWED:
        output.say(f"{verb} {len(items) - _PREVIEWED} more.")


@click.command()
@click.argument("reference", metavar="TEXT|ID", nargs=-1, required=True)
@options.as_json
def why(reference: tuple[str, ...], as_json: bool) -> None:
    """Show the turn that an item came from."""
    found = memory.why(options.here(), " ".join(reference))
    item, turn = found.item, found.turn
    if as_json:
        output.data({**data.item_json(item), "prompt": turn and turn.prompt, "matches": found.matches})
        return
    reason = f" ({item.reason})" if item.reason else ""
    output.say(f"{item.kind} {item.id}, {item.state}{reason}: {clip(item.text, 600)}")
    output.say(f"Origin: {_origin(found)}")
    if turn:
        output.say("\nThe user said in that turn:\n> " + turn.prompt.replace("\n", "\n> "))
    if found.matches > 1:
        output.progress(f"\nOther matches: {found.matches - 1}. `handover search` lists them.")


def _origin(found: memory.Why) -> str:
    source = found.item.source
    parts = [str(found.item.origin)]
    if source.session:
        parts.append(f"{agents.title(source.agent)} session {source.session}, turn {source.turn}")
    parts.append(output.local_time(source.at))
    if found.turn:
        parts.append(f"on {found.turn.branch}")
    return ", ".join(parts)


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--diff", is_flag=True, help="Show what each version changed.")
@click.option("--restore", type=int, metavar="N", help="Bring back what was open in version N.")
@click.option("--limit", type=click.IntRange(1), default=20, help="How many versions.")
@options.as_json
def history(number: int | None, diff: bool, restore: int | None, limit: int, as_json: bool) -> None:
    """List the note's versions, print one, or restore one."""
    from handover.service.history import versions

    if restore is not None:
        _restore(restore, as_json)
        return
    found = versions(options.here(), number, limit, diff)
    if as_json:
        output.data({"versions": [_version_json(entry, diff) for entry in found]})
    elif diff:
        output.say("\n".join(entry.diff for entry in found if entry.diff))
    elif number is not None:
        output.emit(found[0].version.text, None)
    else:
        output.table(("N", "When", "Branch", "Cause"), map(_version_cells, found))


def _restore(number: int, as_json: bool) -> None:
    from handover.service.history import restore

    back = restore(options.here(), number)
    if as_json:
        output.data({"restored": list(map(data.item_json, back.items))})
    else:
        output.say(f"Brought back {plural(len(back.items), 'item')} on {back.branch}. Newer items stay.")


def _version_cells(entry: "Listed") -> tuple[object, ...]:
    return entry.version.id, output.local_time(entry.version.at), entry.version.branch, entry.version.cause


def _version_json(entry: "Listed", diff: bool) -> dict[str, object]:
    version = entry.version
    content = {"diff": entry.diff} if diff else {"text": version.text}
    identity = {"number": version.id, "revision": version.revision or None, "at": iso(version.at)}
    return {**identity, "branch": version.branch, "cause": version.cause, **content}
