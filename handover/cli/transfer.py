"""push, pull."""

import contextlib
import re
import shlex
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from handover.cli import options, output
from handover.commands import access
from handover.commands import pull as pull_command
from handover.commands import push as push_command
from handover.commands.pull import Pulled, PullOptions, Taken
from handover.commands.pull.undo import undo as undo_pull
from handover.commands.push import Contents, Pushed, PushOptions
from handover.errors import HandoverError
from handover.ingest.pulled import Lead
from handover.model.topic import Topic
from handover.note.as_json import topic_json
from handover.text import clip, one_line, plural
from handover.transfer import keys
from handover.transfer.bundle import size_in_words

_QUIET_SECONDS = 1
_MOST_NAMED = 12
_PULL_LINE = re.compile(r"handover pull handover-\S+ +([^\r\n`]+)")


@contextlib.contextmanager
def _step(description: str) -> Iterator[Callable[[int], None]]:
    """A step that is soon over shows nothing. A longer one gets a bar, or one line where there is no terminal."""
    bars: list[Callable[[str, int, int], None]] = []
    with contextlib.ExitStack() as shown:

        def show() -> None:
            if sys.stderr.isatty():
                bars.append(shown.enter_context(output.progress_bar()))
                bars[0](description, 0, 0)
            else:
                output.progress(f"{description}…")

        def percent(done: int) -> None:
            for bar in bars:
                bar(description, done, 100)

        timer = threading.Timer(_QUIET_SECONDS, show)
        timer.start()
        try:
            yield percent
        finally:
            timer.cancel()
            timer.join()


@click.command()
@click.argument("remote", default="", metavar="[REMOTE|URL]")
@click.option("--share", is_flag=True, help="To a colleague, with a key for this topic alone.")
@click.option("--topic", metavar="ID", help="The topic that is meant, if not the current one.")
@click.option("--file", type=options.PATH, metavar="PATH", help="Write a file instead of using a remote.")
@click.option("--dry-run", is_flag=True, help="Only list what would go.")
@click.option("--delete", is_flag=True, help="Remove what was sent from the remote.")
@click.option("--code", "only_code", is_flag=True, help="Only print the code, for one more machine.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask before sharing.")
@options.as_json
def push(
    remote: str,
    share: bool,
    topic: str | None,
    file: Path | None,
    dry_run: bool,
    delete: bool,
    only_code: bool,
    yes: bool,
    as_json: bool,
) -> int:
    """Send the work, uncommitted changes and all, to another machine.

    It goes encrypted through a git remote, by default origin, and makes no branch there. The limit is 50 MB.
    """
    if file and (remote or delete):
        raise click.UsageError("--file uses no remote, so it takes neither a remote nor --delete.")
    if only_code and (remote or file or dry_run or delete):
        raise click.UsageError("--code sends nothing, so it takes only --share and --topic.")
    if only_code and access.is_typed_in_session():
        raise HandoverError("A code is a secret, and this session would keep it. Run this in a terminal.")
    project = options.here()
    if only_code:
        code = options.asking_which(lambda id: push_command.code(project, id, share), topic)
        if as_json:
            output.data({"code": code})
        else:
            output.say(code)
        return 0
    if delete:
        deleted = push_command.delete(project, PushOptions(remote, None, topic, share, dry_run), _step)
        _report_deleted(deleted, dry_run, as_json)
        return 0

    def confirm(contents: Contents) -> bool:
        asks = contents.is_shared and not (yes or dry_run)
        lines = _listing(contents, in_full=dry_run or contents.is_shared)
        if asks and access.is_typed_in_session():
            raise HandoverError(f"Nothing was sent yet. Add --yes to send this to your colleague:\n{lines}")
        if asks and sys.stdin.isatty() and sys.stderr.isatty():
            output.progress(lines)
            return click.confirm("Send this to your colleague?", err=True)
        if not as_json:
            output.say(lines)
        return True

    pushed = options.asking_which(
        lambda id: push_command.push(project, PushOptions(remote, file, id, share, dry_run), confirm, _step),
        topic,
    )
    if as_json:
        output.data(_pushed_json(pushed, file))
    else:
        output.say(_outcome(pushed, file, dry_run))
    return int(not (pushed.is_sent or dry_run))


def _report_deleted(deleted: push_command.Deleted, dry_run: bool, as_json: bool) -> None:
    bundles = plural(deleted.count, "bundle")
    if as_json:
        output.data({"deleted": deleted.count, "remote": deleted.remote, "dry_run": dry_run})
    elif not deleted.count:
        output.say(f"{deleted.remote} has nothing that was sent from here.")
    elif dry_run:
        output.say(f"Would delete {bundles} from {deleted.remote}.")
    else:
        output.say(
            f"Deleted {bundles} from {deleted.remote}. The host may keep the encrypted data until it prunes."
        )


def _named(topic: Topic, title: str) -> str:
    return f'"{clip(one_line(title), 60) or "untitled"}" ({topic.id}, {output.state(topic.state)})'


def _path(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def _paths(paths: Sequence[str], in_full: bool) -> str:
    shown = list(map(_path, paths if in_full else paths[:_MOST_NAMED]))
    if len(shown) < len(paths):
        shown.append(f"and {len(paths) - len(shown)} more")
    return f"\n{'':12}".join(shown)


def _counted(*counts: tuple[int, str]) -> list[str]:
    """What there is none of is not named."""
    return [plural(count, noun) for count, noun in counts if count]


def _listing(contents: Contents, in_full: bool) -> str:
    topic = "none on this branch yet"
    if contents.topic:
        topic = ", ".join([_named(contents.topic, contents.title), *_counted((contents.turns, "turn"))])
    rule = "pinned rule" if contents.is_shared else "rule"
    known = _counted((contents.rules, rule), (contents.facts, "fact"))
    if contents.written:
        known.append(f"{plural(contents.written, 'other line')} of the branch's note")
    rows = {
        "Topic": topic,
        "With it": ", ".join(known),
        "Branch": ", ".join(
            [contents.branch or "a detached HEAD", *_counted((contents.commits, "unpushed commit"))]
        ),
        "Staged": _paths(contents.staged, in_full),
        "Unstaged": _paths(contents.unstaged, in_full),
        "Untracked": _paths(contents.untracked, in_full),
    }
    cannot = [f"{_path(path)}: {why}" for path, why in sorted(contents.left_out.items())]
    if contents.operation:
        cannot.append(f"git is in the middle of {contents.operation}, which can be finished only here")
    rows["Cannot go"] = f"\n{'':12}".join(cannot)
    if contents.staying:
        id = contents.staying.id
        rows["Stays"] = (
            f"The topic {id}, which went on here since its pull: `handover push --topic {id}` sends it"
        )
    return "\n".join(f"{label:12}{text}" for label, text in rows.items() if text)


def _pull_line(pushed: Pushed, file: Path | None) -> str:
    code = "CODE" if pushed.is_code_hidden else pushed.code
    words = ["handover", "pull", code, pushed.remote, *(["--file", file.name] if file else [])]
    return shlex.join(filter(None, words))


def _outcome(pushed: Pushed, file: Path | None, dry_run: bool) -> str:
    contents = pushed.contents
    size = size_in_words(contents.size)
    if not pushed.is_sent:
        return (
            f"\nWould send {size} to {contents.through}. Nothing was sent."
            if dry_run
            else "Nothing was sent."
        )

    done = f"{'Wrote' if file else 'Sent'} {size} to {contents.through}, encrypted."
    who = "Your colleague runs" if contents.is_shared else "On the other machine, run"
    lines = [f"\n{done} {who}:\n\n  {_pull_line(pushed, file)}"]
    if pushed.is_code_hidden:
        which = f" --share --topic {contents.topic.id}" if contents.topic and contents.is_shared else ""
        lines.append(
            "The code is a secret, and this session would keep it.\n"
            f"In a terminal, `handover push --code{which}` prints it."
        )
    elif pushed.code and contents.is_shared:
        lines.append("The code is a secret. It opens this topic, and nothing else.")
    elif pushed.code:
        lines.append(
            "The code is a secret, and each machine needs it once. It opens all that you push\n"
            "from this project: for a colleague, use `handover push --share`."
        )
    return "\n\n".join(lines)


def _pushed_json(pushed: Pushed, file: Path | None) -> dict[str, object]:
    contents = pushed.contents
    counted = (
        "turns",
        "rules",
        "facts",
        "commits",
        "staged",
        "unstaged",
        "untracked",
        "left_out",
        "size",
        "through",
    )
    return {
        "sent": pushed.is_sent,
        "shared": contents.is_shared,
        "code": pushed.code or None,
        "command": _pull_line(pushed, file) if pushed.is_sent else None,
        "topic": topic_json(contents.topic, contents.title) if contents.topic else None,
        "branch": contents.branch or None,
        "operation": contents.operation or None,
        **{name: getattr(contents, name) for name in counted},
    }


@click.command()
@click.argument("words", nargs=-1, metavar="[CODE|-] [REMOTE|URL]")
@click.option("--topic", metavar="ID", help="Other work than the latest, by the id that `pull` lists.")
@click.option("--file", type=options.PATH, metavar="PATH", help="Read a file instead of using a remote.")
@click.option("--undo", is_flag=True, help="Restore this worktree as it was before its last pull.")
@options.as_json
def pull(words: tuple[str, ...], topic: str | None, file: Path | None, undo: bool, as_json: bool) -> int:
    """Take the work that another machine or a colleague pushed.

    The code is needed the first time, and - reads it from standard input. If this worktree has changes of its own,
    the work goes into a new one.
    """
    codes = [word for word in words if word == "-" or keys.looks_like_a_code(word)]
    remotes = [word for word in words if word not in codes]
    if len(codes) > 1 or len(remotes) > 1:
        raise click.UsageError("Give at most one code and one remote.")
    if file and remotes:
        raise click.UsageError("With --file give only a code, whole, as `handover push` printed it.")
    if undo and (words or topic or file):
        raise click.UsageError("--undo takes no code, remote, --topic or --file.")
    project = options.here()
    if undo:
        undone = undo_pull(project)
        again = f" `handover pull --topic {undone.topic}` brings the files again." if undone.topic else ""
        said = f"Restored {undone.root} as it was before the pull. The topic keeps its turns.{again}"
        if as_json:
            output.data({"restored": undone.root})
        else:
            output.say(said)
        return 0

    code = _read_code() if codes == ["-"] else "".join(codes)
    remote = "".join(remotes)
    if not (remote or file):
        remote, file = _source_after(code)
    wanted = PullOptions(code, remote, file, topic and topic.strip().lower())
    pulled = pull_command.pull(project, wanted, _step)
    output.warn(
        f"other work could not be read. {problem.replace(' Nothing was changed.', '')}"
        for problem in pulled.problems
    )
    if as_json:
        output.data(_pulled_json(pulled))
    else:
        output.say("\n".join(_pulled_lines(pulled, project.worktree.root)))
    return int(bool(pulled.problems))


def _source_after(code: str) -> tuple[str, Path | None]:
    """The URL or the file that is named, if the code came in the whole line that `push` printed."""
    line = _PULL_LINE.search(code)
    try:
        words = shlex.split(line[1]) if line else []
    except ValueError:
        words = []
    match words:
        case ["--file", name]:
            return "", Path(name)
        case [url] if ":" in url or "/" in url:
            return url, None
    return "", None


def _read_code() -> str:
    if access.is_typed_in_session():
        raise HandoverError(
            "Nothing was pulled. A code is a secret, and this client may keep what you type, or show it to its "
            "model. Give the code once in a terminal, with `handover pull -`. After that `@handover pull` needs none."
        )
    if sys.stdin.isatty():
        return str(click.prompt("Code", hide_input=True, err=True))
    data = sys.stdin.buffer.read(1 << 20)
    code = data.replace(b"\0", b"").decode("utf-8", "ignore").strip()  # PowerShell writes UTF-16.
    if not code:
        raise HandoverError("There was no code on standard input. `handover push --code` prints it.")
    return code


def _pulled_lines(pulled: Pulled, here: str) -> Iterator[str]:
    yield from pulled.remarks
    if pulled.taken:
        yield from _taken_lines(pulled.taken, pulled.through, here)
    else:
        yield f"Nothing new in {pulled.through}."
    if pulled.waiting:
        yield "\nAlso there:"
    for each in pulled.waiting:
        title = f'"{each.title}", ' if each.title else ""
        yield f"  handover pull --topic {each.topic}   {title}on {each.branch or 'a detached HEAD'}"


def _taken_lines(taken: Taken, through: str, here: str) -> Iterator[str]:
    merged, where = taken.merged, taken.files.where
    what = _named(merged.topic, taken.title) if merged.topic else "work with no topic"
    yield f"Pulled {what} from {'a colleague' if taken.is_shared else 'your other machine'}, through {through}."
    turns = plural(merged.new_turns, "new turn")
    if merged.lead is Lead.BOTH:
        turns += "; the topic went on here too, and keeps the turns of both sides"
    rule = "Their rule" if taken.is_shared else "New rule"
    rows = [
        ("Turns", turns if merged.new_turns else ""),
        ("Branch", where.branch),
        ("Uncommitted", _paths(taken.uncommitted, in_full=False) if taken.files.has_changed else ""),
        *((rule, clip(one_line(item.text), 200)) for item in merged.new_rules),
        *(("Ended rule", clip(one_line(item.text), 200)) for item in merged.ended_rules),
    ]
    yield from (f"{label:12}{text}" for label, text in rows if text)

    yield ""
    if taken.is_shared and merged.new_rules:
        yield "Agents are told that their rules are unconfirmed. `handover rules keep ID` makes one yours."
    if taken.has_forgotten:
        yield "What you had `forget` erase there is erased here too."
    if taken.files.obstacle:
        yield f"{taken.files.obstacle}."
    if where.is_new_worktree:
        yield f"The work is in a new worktree: {where.root}"
    elif not taken.files.has_changed:
        yield "No file had to change."
    elif where.root != here:
        yield f"The work is in the worktree {where.root}. There, `handover pull --undo` restores the state before."
    else:
        yield "`handover pull --undo` restores the state before."
    if merged.topic and merged.topic.pulled_into:
        yield "The topic stays here, and its brief names that worktree."
    elif merged.topic and merged.topic.is_unfinished:
        yield f"To go on: handover switch{'' if where.root == here else f' --topic {merged.topic.id}'}"


def _pulled_json(pulled: Pulled) -> dict[str, object]:
    waiting = [{"topic": each.topic, "title": each.title, "branch": each.branch} for each in pulled.waiting]
    common = {"pulled": pulled.taken is not None, "through": pulled.through, "waiting": waiting}
    if pulled.taken is None:
        return common
    taken, merged, where = pulled.taken, pulled.taken.merged, pulled.taken.files.where
    return common | {
        "shared": taken.is_shared,
        "topic": topic_json(merged.topic, taken.title) if merged.topic else None,
        "new_turns": merged.new_turns,
        "root": where.root,
        "branch": where.branch,
        "new_worktree": where.is_new_worktree,
        "obstacle": taken.files.obstacle or None,
        "uncommitted": taken.uncommitted,
    }
