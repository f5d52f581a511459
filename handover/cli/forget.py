"""forget."""

import sys
from collections.abc import Iterator

import click

from handover.cli import options, output
from handover.commands.forget import Erasure, forget
from handover.model.items import Item
from handover.text import clip, one_line

_PREVIEWED = 20


@click.command()
@click.argument("reference", metavar="TEXT|ID", nargs=-1, required=True)
@click.option("--all", "every", is_flag=True, help="Also delete every item that holds the text.")
@click.option("--everywhere", is_flag=True, help="In all your projects.")
@options.as_json
@click.option("--dry-run", is_flag=True, help="Only show what would be erased.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first, as it does on a terminal.")
def forget_command(
    reference: tuple[str, ...], every: bool, everywhere: bool, as_json: bool, dry_run: bool, yes: bool
) -> None:
    """Erase some words, or an item, from the note, its history and the database."""

    def confirm(planned: Erasure) -> bool:
        if not as_json:
            _preview("Deleting", planned.deleted)
            _preview("Erasing the words from", planned.reworded)
        if dry_run:
            return False
        if yes or as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            return True
        return click.confirm("This cannot be undone. Go on?", default=True)

    erasure = forget(options.here(), " ".join(reference), every, everywhere, confirm)
    if as_json:
        items = {"forgotten": _named(erasure.deleted), "reworded": _named(erasure.reworded)}
        more = {"also_in": erasure.also_in, "unfinished": erasure.unfinished, "problems": erasure.problems}
        output.data({**items, "dry_run": dry_run, **more})
    else:
        output.say("\n".join(_in_words(erasure)))
    if everywhere and erasure.problems:
        sys.exit(1)


def _in_words(erasure: Erasure) -> Iterator[str]:
    if not erasure.done:
        yield "Nothing was erased."
    elif not erasure.unfinished:
        yield "Forgot it. The agents' own transcripts and git's history are not touched."
    if erasure.was_pushed:
        yield "What you pushed may still hold it. Push again to replace that, and to have your other machines forget it."
    for root in erasure.unfinished:
        yield (
            f"It is marked as forgotten, but another program has the database of {root} open. "
            "Once that is closed, the next turn or `handover flush` there erases the last traces."
        )
    if erasure.also_in:
        yield f"It is also in {', '.join(erasure.also_in)}. Add --everywhere to forget it in all projects."
    yield from erasure.problems


def _named(items: list[Item]) -> list[dict[str, str]]:
    return [{"id": item.id, "kind": item.kind} for item in items]


def _preview(verb: str, items: list[Item]) -> None:
    for item in items[:_PREVIEWED]:
        output.say(f"{verb} {item.kind} {item.id}: {clip(one_line(item.text), 100)}")
    if len(items) > _PREVIEWED:
        output.say(f"{verb} {len(items) - _PREVIEWED} more.")
