"""search, mcp."""

import os
from collections.abc import Callable
from itertools import pairwise

import click

from handover import agents
from handover.cli import options, output
from handover.commands import meaning
from handover.commands.search import Excerpt, SearchResult, search, search_all
from handover.model.items import Kind, State
from handover.note.as_json import item_json, topic_json
from handover.text import clip, iso, one_line, printable


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A word that starts with a dash and is no option of ours is searched for. A space in front tells click so."""
        ours = {"--", *(name for param in self.get_params(ctx) for name in param.opts)}
        marked = []
        for before, word in pairwise(["", *args]):
            if word.startswith("-") and word.partition("=")[0] not in ours and before != "--file":
                word = f" {word}"
            marked.append(word)
        return super().parse_args(ctx, marked)


@click.command(cls=_Search)
@click.argument("words", nargs=-1)
@click.option("--limit", type=click.IntRange(1, 10_000, clamp=True), default=30, help="How many results.")
@click.option("--all", "everywhere", is_flag=True, help="In every project, as it does outside one.")
@click.option("--file", metavar="PATH", help="Only the topics that changed this file or folder.")
@options.as_json
def search_command(
    words: tuple[str, ...], limit: int, as_json: bool, everywhere: bool = False, file: str | None = None
) -> None:
    """Find earlier work by words that you half remember."""
    typed, project = " ".join(words), options.here()
    if not (typed.split() or file):
        raise click.UsageError("Give at least one word.")
    everywhere = everywhere or options.is_outside(project)
    found = search_all(typed, limit, file) if everywhere else search(project, typed, limit, file)
    output.warn(found.problems)
    if as_json:
        output.data({"items": list(map(item_json, found.items)), "topics": list(map(_json, found.results))})
    else:
        texts = [described(result, everywhere, output.strong) for result in found.results]
        click.echo("\n\n".join(texts) or "Nothing matches.")
        if found.results:
            output.progress(
                "\n`handover show ID` prints a topic, and `handover why ID` where a line came from."
            )
        if mention := meaning.first_mention(project):
            output.progress(mention)


def described(result: SearchResult, with_project: bool, mark: Callable[[str], str]) -> str:
    topic, item = result.topic, result.excerpts[0].item
    about = [output.local_time(item.source.at), agents.title(item.source.agent)]
    if with_project:
        about.insert(0, result.root.name)
    if topic:
        about += [topic.branch, output.state(topic.state)]
    else:
        about.append(item.branch)
    if result.by_meaning:
        about.append("by meaning")
    if matched := _matched(result):
        about.append(f"matches: {', '.join(matched)}")
    if result.missing and not result.by_meaning:
        about.append(f"without: {' '.join(result.missing)}")
    head = [" · ".join(filter(None, about))]
    if topic:
        head = [f"{topic.id}  {clip(one_line(result.title), 90) or 'untitled'}", f"  {head[0]}"]
    lines = [f"  {printable(_label(excerpt))}: {_marked(excerpt, mark)}" for excerpt in result.excerpts]
    return "\n".join([*map(printable, head), *lines])


@click.command()
def mcp_command() -> None:
    """Serve the search tool to an agent. `handover on --mcp` registers it."""
    from handover.install import servers

    servers.require_library()
    # A client may pass on too little of the environment for a worker's model calls. The next hook starts one.
    os.environ["HANDOVER_NO_WORKER"] = "1"
    from handover.cli import mcp_server

    mcp_server.serve()


def _matched(result: SearchResult) -> list[str]:
    forms = (excerpt.text[start:end] for excerpt in result.excerpts for start, end in excerpt.marks)
    return list({form.lower(): form for form in forms}.values())[:6]


def _label(excerpt: Excerpt) -> str:
    """The agent's words must not read as the user's, nor a rule or a decision that has ended as one that holds."""
    item = excerpt.item
    if excerpt.part:
        return f"agent's {excerpt.part} ({item.kind} {item.id[:6]})"
    binds = item.kind in (Kind.RULE, Kind.CONSTRAINT, Kind.DECISION, Kind.FACT, Kind.FAILURE, Kind.TODO)
    label = f"{item.kind} {item.id[:6]}"
    if item.state is State.DISMISSED or (binds and item.state is State.CLOSED):
        label += f" (ended: {item.reason})"
    return label


def _marked(excerpt: Excerpt, mark: Callable[[str], str]) -> str:
    pieces, done = [], 0
    for start, end in excerpt.marks:
        pieces += [printable(excerpt.text[done:start]), mark(printable(excerpt.text[start:end]))]
        done = end
    return "".join(pieces) + printable(excerpt.text[done:])


def _json(result: SearchResult) -> dict[str, object]:
    identity: dict[str, object] = {"id": None}
    if topic := result.topic:
        identity = {**topic_json(topic, result.title), "branch": topic.branch}
    excerpts = [
        {"item": item.id, "kind": part or item.kind, "at": iso(item.source.at), "text": text, "marks": marks}
        for item, text, marks, part in result.excerpts
    ]
    return {
        **identity,
        "project": result.root,
        "missing": result.missing,
        "by_meaning": result.by_meaning,
        "excerpts": excerpts,
    }
