"""show, save, switch, pin, forget, why, history, search."""

import difflib
import sys
from dataclasses import replace

import click

from handover import agents
from handover.cli import options, output
from handover.errors import HandoverError
from handover.host import system
from handover.items import Kind
from handover.note import render, template
from handover.pipeline import publish
from handover.project import Project
from handover.service import handing, memory
from handover.store.models import Revision
from handover.text import clip, iso, plural


def _warn(project: Project) -> bool:
    for problem in (problems := handing.problems(project)):
        output.progress(f"handover: {problem}")
    return bool(problems)


@click.command()
@options.level
@options.budget
@click.option("--branch", metavar="NAME", help="Another branch's note.")
@click.option("--brief", is_flag=True, help="What a new session is given.")
@options.as_json
def show(level: int | None, budget: int | None, branch: str | None, brief: bool, as_json: bool) -> None:
    """Bring the note up to date and print it."""
    project = options.caught_up("show")
    _warn(project)
    sheet = publish.sheet(project, branch)
    sheet = replace(sheet, level=level or sheet.level, budget=budget or (0 if level else sheet.budget))
    if as_json:
        output.data(render.as_json(sheet))
    elif not sheet.items:
        output.say(f"There is no note for {sheet.branch} yet. It starts with the first turn of real work.")
    elif brief:
        output.say(handing.brief_text(project))
    else:
        output.emit(render.render(sheet, template.load(project)[0], keep_written=not budget).text, None)


@click.command()
@click.argument("topic", nargs=-1)
@click.option("--copy", is_flag=True, help="Put it on the clipboard, wrapped as reference material.")
@options.level
@click.option("--issue", type=click.IntRange(1), metavar="N", help="The issue that this branch is for.")
@click.option("--pr", type=click.IntRange(1), metavar="N", help="Its pull request.")
@options.as_json
def save(
    topic: tuple[str, ...], copy: bool, level: int | None, issue: int | None, pr: int | None, as_json: bool
) -> int:
    """Write the note now, tracked copies too, centered on TOPIC."""
    project = options.caught_up("save")
    marks = {Kind.GOAL: " ".join(topic), Kind.ISSUE: issue, Kind.PR: pr}
    written = handing.save(project, {kind: str(value) for kind, value in marks.items() if value}, level or 0)
    failed = _warn(project)
    live = [] if publish.is_tracked(project) else [project.root / project.note_name]
    notes = [path for path in dict.fromkeys([*live, *publish.shared_files(project)]) if path.exists()]
    copied = copy and _copy(handing.brief_text(project))
    if as_json:
        output.data({"notes": list(map(str, notes)), "written": list(map(str, written)), "copied": copied})
    elif not failed:
        lines = [f"{'Wrote' if path in written else 'Up to date:'} {path}" for path in notes]
        tracked = (
            f"git tracks {project.note_name}, so it was not rewritten. See `handover on --track-handover`."
        )
        output.say(
            "\n".join(lines + ["Copied to the clipboard."] * copied)
            or ("There is no work to note yet." if live else tracked)
        )
    return int(failed or copy != copied)


def _copy(text: str) -> bool:
    import pyperclip

    try:
        if text:
            pyperclip.copy(text)
        if text and pyperclip.paste().split() == text.split():  # Some tools fail without a word.
            return True
    except (pyperclip.PyperclipException, OSError):
        pass
    why = (
        "no clipboard was reachable (on Linux, install xclip or wl-clipboard)"
        if text
        else "the note is empty"
    )
    output.progress(f"handover: could not copy: {why}. `handover show --brief` prints the same text.")
    return False


@click.command()
@click.argument("agent", type=click.Choice(agents.NAMES))
@click.argument("prompt", nargs=-1)
def switch(agent: str, prompt: tuple[str, ...]) -> int:
    """Start the other agent here, on the unfinished request."""
    from handover.store.models import db

    project = options.caught_up("switch")
    argv = handing.command_for(project, agents.get(agent), " ".join(prompt))
    handing.save(project)
    _warn(project)
    db.close()
    output.progress(f"Handing over to {agents.title(agent)}.")
    sys.stderr.flush()
    return system.become(argv)


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--branch", is_flag=True, help="Only on the current branch.")
@options.as_json
def pin(text: tuple[str, ...], branch: bool, as_json: bool) -> None:
    """Add a rule that every later session gets word for word."""
    project = options.caught_up("pin", to_change=True)
    rule = memory.pin(project, " ".join(text), branch)
    _warn(project)
    where = f"on {rule.branch}" if branch else "on every branch"
    output.data(render.item_json(rule)) if as_json else output.say(f"Pinned {where} ({rule.id}): {rule.text}")


@click.command()
@click.argument("reference", metavar="TEXT|ID", nargs=-1, required=True)
@click.option("--all", "every", is_flag=True, help="Every item that holds the text.")
@options.as_json
def forget(reference: tuple[str, ...], every: bool, as_json: bool) -> None:
    """Erase an item from the note, its history and the database."""
    from handover.service import forget as erasing

    project = options.caught_up("forget", to_change=True)
    items, passages = erasing.choose(" ".join(reference), every)
    erasing.forget(project, items, passages)
    if as_json:
        output.data({"forgotten": [{"id": item.id, "kind": item.kind} for item in items]})
    else:
        what = ", ".join(dict.fromkeys(f"{item.kind} {item.id}" for item in items)) or "that text"
        output.say(f"Forgot {what}. The agents' own transcripts and git's history are not touched.")


@click.command()
@click.argument("reference", metavar="TEXT|ID", nargs=-1, required=True)
@options.as_json
def why(reference: tuple[str, ...], as_json: bool) -> None:
    """Show the turn that an item came from."""
    options.caught_up("why")
    found = memory.find(" ".join(reference))
    if not found:
        raise HandoverError("No item matches. `handover search WORDS` finds items and their ids.")
    item, turn = found[0], memory.turn_of(found[0])
    if as_json:
        output.data(
            {**render.item_json(item), "prompt": turn.prompt if turn else None, "matches": len(found)}
        )
        return
    source = item.source
    output.say(
        f"{item.kind} {item.id}, {item.state}{f' ({item.reason})' if item.reason else ''}: {clip(item.text, 600)}"
    )
    where = (
        f", {agents.title(source.agent)} session {source.session}, turn {source.turn}"
        if source.session
        else ""
    )
    output.say(
        f"Origin: {item.origin}{where}, {output.local_time(source.at)}{f', on {turn.branch}' if turn else ''}"
    )
    if turn:
        output.say(
            "\nThe user said in that turn:\n" + "\n".join(f"> {line}" for line in turn.prompt.split("\n"))
        )
    if len(found) > 1:
        output.progress(f"\nOther matches: {len(found) - 1}. `handover search` lists them.")


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--diff", is_flag=True, help="Show what each version changed.")
@click.option("--restore", type=int, metavar="N", help="Bring back what was open in version N.")
@click.option("--limit", type=click.IntRange(1), default=20, help="How many versions.")
@options.as_json
def history(number: int | None, diff: bool, restore: int | None, limit: int, as_json: bool) -> None:
    """List the note's versions, print one, or restore one."""
    from handover.store import revisions

    project = options.caught_up("history", to_change=restore is not None)
    if restore is not None:
        back, branch = memory.restore(project, restore)
        text = f"Brought back {plural(len(back), 'item')} on {branch}. Newer items stay."
        output.data({"restored": [render.item_json(item) for item in back]}) if as_json else output.say(text)
        return
    versions = (
        [revisions.numbered(number)]
        if number is not None
        else list(Revision.select().order_by(Revision.id.desc()).limit(limit))
    )
    if as_json:
        more = [{"diff": _diff(version)} if diff else {"text": version.text} for version in versions]
        listed = [
            {
                "number": v.id,
                "revision": v.revision or None,
                "at": iso(v.at),
                "branch": v.branch,
                "cause": v.cause,
            }
            for v in versions
        ]
        output.data({"versions": [entry | extra for entry, extra in zip(listed, more, strict=True)]})
    elif diff:
        output.say("\n".join(filter(None, map(_diff, versions))))
    elif number is not None:
        output.emit(versions[0].text, None)
    else:
        output.table(
            ("N", "When", "Branch", "Cause"),
            [(v.id, output.local_time(v.at), v.branch, v.cause) for v in versions],
        )


def _diff(version: Revision) -> str:
    earlier = Revision.select().where(Revision.branch == version.branch, Revision.id < version.id)
    before = earlier.order_by(Revision.id.desc()).first()
    names = (f"version {before.id}" if before else "nothing", f"version {version.id} ({version.cause})")
    return "\n".join(
        difflib.unified_diff(
            before.text.splitlines() if before else [], version.text.splitlines(), *names, lineterm="", n=1
        )
    )


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=30, help="How many results.")
@options.as_json
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search all requests and items, closed ones too."""
    from handover.text import fold, one_line

    terms = " ".join(words).split()
    if not terms:
        raise click.UsageError("Give at least one word.")
    options.caught_up("search")
    found = memory.search(terms, limit)
    if as_json:
        output.data({"items": [render.item_json(item) for item in found]})
        return
    for item in found:
        text = one_line(" → ".join(filter(None, (item.text, item.context, item.outcome))))
        start = max(fold(text).find(fold(terms[0])) - 100, 0)
        output.say(
            f"{item.id}  {item.kind}, {item.state}, {output.local_time(item.source.at)}  {item.branch}".rstrip()
        )
        output.say(f"  {'…' if start else ''}{clip(text[start:], 300)}")
    if not found:
        output.say("Nothing matches.")
