"""The latest result of each check, and commands with their results."""

from collections.abc import Iterator

from handover.facts import checks, shell
from handover.items import (
    CheckItem,
    CommandItem,
    FailureItem,
    FileItem,
    Kind,
    Origin,
    Outcome,
    ResultItem,
    newest_first,
)
from handover.note.lines import Line
from handover.note.story import Story
from handover.text import clip, code, unbroken

_MOST_FAILURES, _MOST_OTHERS = 4, 4
_FAILURE_TURNS, _FEW_FILES = 3, 3
_PHRASES = {
    Outcome.PASSED: "check_passed",
    Outcome.FAILED: "check_failed",
    Outcome.UNKNOWN: "check_unknown",
    Outcome.RUNNING: "check_running",
}
_COMMAND_PHRASES = {
    Outcome.PASSED: "succeeded",
    Outcome.FAILED: "fails",
    Outcome.UNKNOWN: "ran",
    Outcome.RUNNING: "not_ended",
}


def lines(story: Story) -> Iterator[Line]:
    results = newest_first(item for item in (*story.of(FailureItem), *story.of(CheckItem)) if item.outcome)
    yield from _failures(story, results)
    others = [
        item for item in _latest_of_each_tool(results) if item is results[0] or _still_tells(story, item)
    ]
    others = [check for check in others if not _is_among_last_commands(story, check)]
    for index, check in enumerate(others[:_MOST_OTHERS]):
        yield Line("checks", (_result(story, check),), (check,), 6 + index * 1.5, elsewhere=("done",))
    for index, command in enumerate([] if story.style.shared else reversed(story.of(CommandItem))):
        yield Line("commands", (command_entry(story, command),), (command,), 16 + index)


def _failures(story: Story, results: list[ResultItem]) -> Iterator[Line]:
    failures = [
        item for item in results if item.kind is Kind.FAILURE and not _is_outdated(story, item, results)
    ]
    for index, failure in enumerate(failures[:_MOST_FAILURES]):
        yield Line(
            "failures",
            (_result(story, failure),),
            (failure,),
            4 + index + min(story.requests_since(failure), 3),
        )
    for failure in story.of(FailureItem):
        if not failure.outcome:  # Prose, not a command.
            yield Line(
                "failures", (f"- {unbroken(failure.text)}{story.tag(failure, dated=True)}",), (failure,), 6
            )


def _is_among_last_commands(story: Story, check: ResultItem) -> bool:
    """A cut turn shows its last commands with their results."""
    if (
        not (story.is_cut and story.style.dialogue)
        or check.outcome is not Outcome.PASSED
        or _changed_since(story, check)
    ):
        return False
    return any(
        ran.outcome is Outcome.PASSED and check.text in ran.text for ran in story.in_turn(CommandItem)[-2:]
    )


def _still_tells(story: Story, check: ResultItem) -> bool:
    return _changed_since(story, check) <= (_FEW_FILES if check.outcome is Outcome.PASSED else 0)


def _is_outdated(story: Story, failure: ResultItem, results: list[ResultItem]) -> bool:
    """A failure that the work has moved past may well be mended, so it is better left out than shown."""
    later = [item for item in results if item.source.at > failure.source.at]
    has_changed = _changed_since(story, failure) > 0
    if story.requests_since(failure) > _FAILURE_TURNS:
        return has_changed or any(checks.same_tool(item.text, failure.text) for item in later)
    return has_changed and any(_overtakes(item, failure) for item in later)


def _overtakes(later: ResultItem, failure: ResultItem) -> bool:
    if later.kind is Kind.FAILURE:
        return checks.same_tool(later.text, failure.text)
    return later.outcome is Outcome.PASSED and _may_wrap(later.text, failure.text)


def _may_wrap(task: str, tool: str) -> bool:
    """Whether a project's task, such as `make lint`, goes by the name of a tool, such as `eslint`."""
    outer, inner = shell.parse(task).main, shell.parse(tool).main
    name = outer.family.partition(" ")[2]
    return bool(name) and not outer.targets and name in inner.words[0] and outer.folder == inner.folder


def _latest_of_each_tool(results: list[ResultItem]) -> list[ResultItem]:
    """A pass that is older than another run of its tool says little."""
    latest: list[ResultItem] = []
    for item in results:
        if not any(checks.same_tool(item.text, later.text) for later in latest):
            latest.append(item)
    return [item for item in latest if item.kind is Kind.CHECK]


def _result(story: Story, check: ResultItem) -> str:
    when = (
        ""
        if story.style.shared or not check.source.session
        else story.say("at", time=story.time(check.source.at))
    )
    phrase = _PHRASES[check.outcome or Outcome.FAILED]
    entry = story.say(phrase, command=code(clip(shell.headline(check.text), 140)), when=when)
    if check.evidence and story.style.dialogue and check.origin is Origin.EXTRACTED:
        entry += f": {code(check.evidence)}"
    changed = _changed_since(story, check)
    return f"- {entry}.{' ' + story.count('changed_since', changed) if changed else ''}{story.tag(check)}"


def _changed_since(story: Story, check: ResultItem) -> int:
    later = {file.text for file in story.of(FileItem) if file.source.at > check.source.at}
    return (
        len(later.union(story.sheet.since.later if story.sheet.since else ())) if check.source.session else 0
    )


def command_entry(story: Story, item: CommandItem) -> str:
    command = code(_actions(item.text))
    phrase = _COMMAND_PHRASES[item.outcome] if item.exit_code is None else "exits"
    entry = story.say(phrase, command=command, code=item.exit_code)
    return f"- {entry}: {code(item.evidence)}" if item.evidence else f"- {entry}"


def _actions(line: str) -> str:
    """A long line by the steps in it that act, since its result may be that of any."""
    steps = [step for step in shell.parse(line).steps if step.role >= shell.Role.ACTION]
    if len(steps) < 2 or len(line) <= 100:
        return clip(shell.headline(line), 140)
    return "; ".join(clip(shell.as_typed(step), 70) for step in steps[-4:])
