"""pin, rules."""

import click

from handover.cli import options, output
from handover.commands.pin import pin, pin_for_user
from handover.commands.rules import Rules, drop, keep, rules
from handover.model.items import FROM_COLLEAGUE, BindingItem, Origin, RuleStatus
from handover.note.as_json import item_json
from handover.note.sheet import words_in
from handover.text import one_line

_ORIGINS = {Origin.HAND: "pinned", Origin.MODEL: "written by a model", Origin.IMPORTED: "from a file"}
_STATUSES = {
    RuleStatus.PICKED: "picked by the model",
    RuleStatus.DOUBTED: "doubted by the model",
    RuleStatus.PERSONAL: "in every project",
}


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--branch", is_flag=True, help="Only on the current branch.")
@click.option("--user", is_flag=True, help="In all your projects, and in no note file.")
@options.as_json
def pin_command(text: tuple[str, ...], branch: bool, as_json: bool, user: bool = False) -> None:
    """Add a rule that every later session gets word for word."""
    if user and branch:
        raise click.UsageError("Give --user or --branch, not both.")
    project, words = options.here(), " ".join(text)
    if user:
        pinned = pin_for_user(project, words)
        where = "in every project"
    else:
        pinned = pin(project, words, branch)
        where = f"on {pinned.rule.branch or 'every branch'}"
    output.warn(pinned.problems)
    if as_json:
        output.data(item_json(pinned.rule))
    else:
        output.say(f"Pinned {where} ({pinned.rule.id}): {pinned.rule.text}")


@click.command()
@click.argument("action", type=click.Choice(["list", "keep", "drop"]), default="list")
@click.argument("id", required=False)
@options.as_json
def rules_command(action: str, id: str | None, as_json: bool) -> None:
    """List the rules and candidates; keep or drop one."""
    if (action == "list") != (id is None):
        raise click.UsageError("Give `keep ID`, `drop ID`, or nothing to list them.")
    if id is None:
        _list(rules(options.here()), as_json)
        return
    if action == "keep":
        item, done = keep(options.here(), id), "kept"
    else:
        item, done = drop(options.here(), id), "dropped"
    if as_json:
        output.data({done: item_json(item)})
    else:
        output.say(f"{done.capitalize()}: {one_line(item.text)} ({item.id[:6]})")


def _list(known: Rules, as_json: bool) -> None:
    if as_json:
        output.data(
            {
                "rules": list(map(item_json, known.rules)),
                "candidates": list(map(item_json, known.candidates)),
            }
        )
        return
    output.say("\n".join(map(_line, known.rules)) or "There is no rule. `handover pin TEXT` adds one.")
    if known.candidates:
        output.say(
            "\nCandidates, which hold only in their own topic. `handover rules keep ID` or `drop ID` settles one:"
        )
        output.say("\n".join(map(_line, known.candidates)))


def _line(item: BindingItem) -> str:
    notes = ["from a colleague" if item.came_from == FROM_COLLEAGUE else _ORIGINS.get(item.origin)]
    if item.status:
        notes.append(_STATUSES.get(item.status))
    if item.branch and not item.topic:
        notes.append(f"on {item.branch}")
    notes.append(words_in("en").day(item.source.at))
    return f"{item.id[:6]}  {one_line(item.text)} ({', '.join(filter(None, notes))})"
