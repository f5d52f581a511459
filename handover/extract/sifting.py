"""The step before redaction: what cannot matter is dropped, and so is never redacted, judged or stored."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from handover.extract import memory, paths, programs, shell
from handover.extract.paths import Paths
from handover.model import events
from handover.model.events import Ending, Event

_SEARCHES = ("rg", "grep", "find", "fd")
_STATE_LOOKUPS = ("git status", "git log", "git branch", "gh ")
# Of each of these only the last counts, until an event of one of the kinds beside it.
_TURNING = (events.Request, events.Reply, events.Ended, events.Rewind, events.Retracted)
_LAST_COUNTS: dict[type, tuple[type, ...]] = {
    events.Working: _TURNING,
    events.Lookup: _TURNING,
    events.Usage: (events.Compaction,),
    events.Quota: (),
}
_ENDS_A_SIGN = {kind for kinds in _LAST_COUNTS.values() for kind in kinds}


def sifted(event: Event, where: Paths, cwd: str = "") -> Iterator[Event]:
    """What matters of an event, with its paths made relative while they are still whole.

    A relative path starts at `cwd`, the session's folder, which need not be the repository's.
    """
    match event:
        case events.Usage() | events.Working():  # Most are.
            yield event
        case events.Command():
            yield from _sifted_command(event, where, cwd)
        case events.Started() if shell.parse(event.line).main.role < programs.Role.ACTION:
            return
        case events.Started():
            yield replace(event, line=_without_memory(event.line))
        case events.FileChange():
            name = where.relative(event.path, cwd)
            # A tool's edit counts wherever it is, but for a client's own files.
            if name.startswith("/") or not paths.is_scratch(name):
                yield replace(event, path=name)
        case events.Reference() if event.path:
            yield replace(event, path=where.relative(event.path, cwd))
        case events.Declined() if " " not in event.what and "/" in event.what:
            yield replace(event, what=where.relative(event.what, cwd))
        case _:
            yield event


def only_shown(sifted: Sequence[Event]) -> dict[int, Event]:
    """What a reading with no model and no audit needs of some events, by their position.

    It goes backward, since a later event is what makes an earlier one needless.
    """
    shown: dict[int, Event] = {}
    later_signs: set[type] = set()
    replies, runs = _Replies(), _Runs()
    for position in reversed(range(len(sifted))):
        event = sifted[position]
        kind = type(event)
        if kind in later_signs and not (isinstance(event, events.Working) and event.found):
            continue
        if kind in _LAST_COUNTS:
            later_signs.add(kind)
        elif kind in _ENDS_A_SIGN:
            later_signs = {sign for sign in later_signs if kind not in _LAST_COUNTS[sign]}
        if runs.is_repeated(event):
            continue
        if replies.is_passing_remark(event):
            event = replace(event, text="")
        elif isinstance(event, events.Lookup):
            event = events.Lookup(event.at, "", "")
        elif isinstance(event, events.Compaction):
            event = events.Compaction(event.at, None)
        shown[position] = event
    return dict(reversed(shown.items()))


def long_ago(sifted: Sequence[Event], with_replies: bool) -> Iterator[Event]:
    """Events without the results of commands. Use it for all up to some point, or an old failure could outlast its fix."""
    for event in sifted:
        if isinstance(event, events.Command):
            if shell.parse(event.line).runs(programs.COMMITS, programs.OPENS_A_PULL_REQUEST):
                yield events.Delivery(event.at, event.line, event.output)
        elif isinstance(event, events.Reply) and not with_replies:
            yield replace(event, text="")
        elif not isinstance(event, events.Started | events.Declined):
            yield event


class _Replies:
    """What the agent says as it works is shown only of a turn that has no closing reply."""

    def __init__(self) -> None:
        self._is_at_turns_end = self._has_closing_reply = self._is_before_work = False

    def is_passing_remark(self, event: Event) -> bool:
        if isinstance(event, events.Request | events.Ended | events.Rewind):
            is_cut = isinstance(event, events.Ended) and event.how is not Ending.ANSWERED
            self._is_at_turns_end, self._has_closing_reply, self._is_before_work = not is_cut, False, False
        elif isinstance(event, events.Working):
            self._is_at_turns_end, self._is_before_work = False, True
        elif isinstance(event, events.Reply):
            if self._has_closing_reply:
                return self._is_before_work or not event.final
            self._has_closing_reply = self._is_at_turns_end and event.final
            self._is_at_turns_end = self._is_before_work = False
        return False


class _Runs:
    """Only a command's last run is stored. An earlier one counts if it exited with an error, or delivered work."""

    def __init__(self) -> None:
        self._succeeded: set[tuple[str, str]] = set()
        self._dropped: set[str] = set()

    def is_repeated(self, event: Event) -> bool:
        if isinstance(event, events.Started) and event.line in self._dropped:
            self._dropped.remove(event.line)
            return True
        if isinstance(event, events.Rewind | events.Declined):
            self._succeeded.clear()
        if not isinstance(event, events.Command) or event.exit != 0:
            return False
        if (event.line, event.cwd) not in self._succeeded:
            self._succeeded.add((event.line, event.cwd))
            return False
        if shell.parse(event.line).runs(*programs.DELIVERING):
            return False
        self._dropped.add(event.line)
        return True


def _without_memory(line: str) -> str:
    """What a command writes into a memory file is for briefs alone."""
    if any(memory.is_file(path) for path, _ in shell.parse(line).changes):
        for text in memory.printed_by(line):
            line = line.replace(text, "…")
    return line


def _sifted_command(command: events.Command, where: Paths, cwd: str) -> Iterator[Event]:
    script = shell.parse(command.line)
    for path, deleted in script.changes:
        name = where.relative(path, command.cwd or cwd)
        if command.exit or paths.is_scratch(name):
            continue
        added, is_rewrite = "", False
        if memory.is_file(name):
            added, is_rewrite = memory.by_command(command.line)
        yield events.FileChange(command.at, name, deleted, added, is_rewrite)
    if script.main.role >= programs.Role.ACTION:
        yield replace(command, line=_without_memory(command.line))
    elif script.main.family.startswith(_STATE_LOOKUPS):
        yield events.Lookup(command.at, command.line, command.output)
    elif script.main.family in _SEARCHES and command.output:
        found = {line.partition(":")[0] for line in command.output[:20_000].split("\n") if "/" in line}
        yield events.Working(command.at, len(found))
