"""What is done and what is left: the plan, to-dos, checks, files and commits."""

from collections.abc import Iterator

from handover.extract import checks, plans, programs, shell
from handover.host import work_state
from handover.model.items import (
    CheckItem,
    CommandItem,
    DoneItem,
    FailureItem,
    FileItem,
    IssueItem,
    Kind,
    Origin,
    Outcome,
    PlanItem,
    PlanStatus,
    PullRequestItem,
    ReplyItem,
    ResultItem,
    StepItem,
    TodoItem,
    newest,
    newest_first,
)
from handover.note import header
from handover.note.brief import Line
from handover.note.parts.quotes import quote
from handover.note.sheet import Sheet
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

_MOST_COMMITS = 6


def step_lines(sheet: Sheet) -> Iterator[Line]:
    """What is to be done: the plan, and the client's to-do list."""
    for plan in sheet.of(PlanItem):
        if plan.status is PlanStatus.APPROVED or not sheet.requests_since(plan):
            yield from _plan(sheet, plan)
    yield from _client_list(sheet)
    for todo in sheet.of(TodoItem):
        if todo.origin is not Origin.EXTRACTED:
            yield Line("todos", (f"- [ ] {unbroken(todo.text)}{sheet.tag(todo, dated=True)}",), (todo,), 5)


def check_lines(sheet: Sheet) -> Iterator[Line]:
    """The latest result of each check, and commands with their results."""
    results = newest_first(item for item in (*sheet.of(FailureItem), *sheet.of(CheckItem)) if item.outcome)
    yield from _failures(sheet, results)
    others = [
        item for item in _latest_of_each_tool(results) if item is results[0] or _still_tells(sheet, item)
    ]
    others = [check for check in others if not _is_among_last_commands(sheet, check)]
    for index, check in enumerate(others[:_MOST_OTHERS]):
        yield Line("checks", (_result(sheet, check),), (check,), 6 + index * 1.5, elsewhere=("done",))
    if not sheet.style.shared:
        for index, command in enumerate(reversed(sheet.of(CommandItem))):
            yield Line("commands", (command_entry(sheet, command),), (command,), 16 + index)


def is_last_failure(sheet: Sheet, command: CommandItem) -> bool:
    """Whether the first line about checks has this command's evidence."""
    last = newest(item for item in (*sheet.of(FailureItem), *sheet.of(CheckItem)) if item.outcome)
    return isinstance(last, FailureItem) and last.evidence == command.evidence and last.text in command.text


def command_entry(sheet: Sheet, item: CommandItem, with_evidence: bool = True) -> str:
    phrase = "exits"
    if item.exit_code is None:
        phrase = _COMMAND_PHRASES[item.outcome]
    entry = sheet.say(phrase, command=code(_actions(item.text)), code=item.exit_code)
    if item.evidence and with_evidence:
        entry += f": {code(item.evidence)}"
    return f"- {entry}"


def commit_lines(sheet: Sheet) -> Iterator[Line]:
    """Commits and what else was done, and then the pull request and the issue."""
    done = [item for item in sheet.of(DoneItem) if not item.ticked or item.origin is not Origin.EXTRACTED]
    shown = done[-_MOST_COMMITS:]
    for index, item in enumerate(shown):
        yield Line("done", (_done_entry(sheet, item),), (item,), 6 + (len(shown) - 1 - index) * 1.5)
    for link in (*sheet.of(PullRequestItem), *sheet.of(IssueItem)):
        entry = sheet.say(link.kind, text=unbroken(link.text))
        if isinstance(link, PullRequestItem) and link.url:
            entry += f": {link.url}"
        yield Line("state", (f"- {entry}",), (link,), 3)


def file_states(sheet: Sheet) -> Iterator[Line]:
    """The topic's files, as git bears them out."""
    items = {item.text: item for item in sheet.of(FileItem)}
    found = sheet.since or work_state.unchecked(sheet.edits)
    if sheet.style.shared:
        found = found.replace(
            files={name: state for name, state in found.files.items() if state != work_state.OUTSIDE}
        )
    for names, line in header.files(sheet.words, found):
        yield line.replace(items=tuple(items[name] for name in names))


def _plan(sheet: Sheet, plan: PlanItem) -> Iterator[Line]:
    """In full only while it is being carried out. Later its steps are enough."""
    if not sheet.style.dialogue:
        return
    is_live = sheet.is_cut or plan.status is not PlanStatus.APPROVED
    if sheet.style.shared:
        label = sheet.say("plan_shared")
    else:
        phrase = f"plan_{plan.status}" if is_live else "plan_earlier"
        label = sheet.say(phrase, day=sheet.day(plan.source.at))
        if plan.path:
            label += sheet.say("plan_file", path=code(plan.path))
    texts = [plans.steps(plan.text, 700)]
    rank = 6.5
    if is_live:
        texts += [plans.steps(plan.text, 1500), clip(plans.without_reason(plan.text), 3000)]
        rank = 3.5
    why = ""
    if plan is not sheet.plan_as_goal:
        why = plans.reason(plan.text)
    texts = [f"{clip(why, 240 * n)}\n{text}".strip() for n, text in enumerate(sorted(texts, key=len), 1)]
    forms = tuple(f"{label}:\n\n{quote(text)}" for text in texts if text)
    if forms:
        yield Line("plan", forms, (plan,), rank, 2.5, elsewhere=("todos", "state"))


def _client_list(sheet: Sheet) -> Iterator[Line]:
    entries = _latest_list(sheet)
    still_open = [entry for entry in entries if entry.kind is Kind.TODO]
    if not entries or not (still_open or sheet.is_cut):
        return
    newest = max(entries, key=lambda entry: entry.source.at)
    later = sheet.requests_since(newest)
    if later and not still_open:
        return
    if later and not sheet.style.shared:
        note = sheet.say(
            "list_is_older",
            time=sheet.time(newest.source.at),
            turns=sheet.say_requests_since("turns", newest),
        )
        yield Line("todos", (note,), (), 4, leads=True)
    for index, entry in enumerate(entries):
        text = unbroken(entry.text)
        if not isinstance(entry, TodoItem):
            text, rank = f"- [x] {text}", 7.0
        elif entry.in_progress:
            text, rank = f"- [ ] {text}{sheet.tag(entry, sheet.say('in_progress'))}", 4.5
        else:
            text, rank = f"- [ ] {text}{sheet.tag(entry)}", 4.5
        yield Line("todos", (text,), (entry,), rank + index * 0.05 + min(later, 5))


def _latest_list(sheet: Sheet) -> list[StepItem]:
    """The list of the session that kept one last, unless another has answered since."""
    ticked = [done for done in sheet.of(DoneItem) if done.ticked]
    entries = [entry for entry in (*sheet.of(TodoItem), *ticked) if entry.origin is Origin.EXTRACTED]
    if sources := [entry.source for entry in entries if entry.source.session]:
        last = max(sources, key=lambda source: source.at)
        for reply in sheet.of(ReplyItem)[-1:]:
            if reply.source.session != last.session and reply.source.at > last.at:
                return []
        entries = [entry for entry in entries if entry.source.session in (last.session, "")]
    return sorted(entries, key=lambda entry: entry.position)


def _failures(sheet: Sheet, results: list[ResultItem]) -> Iterator[Line]:
    failures = [
        item for item in results if item.kind is Kind.FAILURE and not _is_outdated(sheet, item, results)
    ]
    for index, failure in enumerate(failures[:_MOST_FAILURES]):
        rank = 4 + index + min(sheet.requests_since(failure), 3)
        yield Line("failures", (_result(sheet, failure),), (failure,), rank)
    for failure in sheet.of(FailureItem):
        if not failure.outcome:  # Prose, not a command.
            yield Line(
                "failures", (f"- {unbroken(failure.text)}{sheet.tag(failure, dated=True)}",), (failure,), 6
            )


def _is_among_last_commands(sheet: Sheet, check: ResultItem) -> bool:
    """A cut turn shows its last commands with their results."""
    if not (sheet.is_cut and sheet.style.dialogue):
        return False
    if check.outcome is not Outcome.PASSED or _changed_since(sheet, check):
        return False
    last_commands = sheet.in_turn(CommandItem)[-2:]
    return any(ran.outcome is Outcome.PASSED and check.text in ran.text for ran in last_commands)


def _still_tells(sheet: Sheet, check: ResultItem) -> bool:
    changed = _changed_since(sheet, check)
    if check.outcome is Outcome.PASSED:
        return changed <= _FEW_FILES
    return changed == 0


def _is_outdated(sheet: Sheet, failure: ResultItem, results: list[ResultItem]) -> bool:
    """A failure that the work has moved past may well be mended, so it is better left out than shown."""
    later = [item for item in results if item.source.at > failure.source.at]
    has_changed = _changed_since(sheet, failure) > 0
    if sheet.requests_since(failure) > _FAILURE_TURNS:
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


def _result(sheet: Sheet, check: ResultItem) -> str:
    when = ""
    if check.source.session and not sheet.style.shared:
        when = sheet.say("at", time=sheet.time(check.source.at))
    phrase = _PHRASES[check.outcome or Outcome.FAILED]
    entry = sheet.say(phrase, command=code(clip(shell.headline(check.text), 140)), when=when)
    if check.evidence and sheet.style.dialogue and check.origin is Origin.EXTRACTED:
        entry += f": {code(check.evidence)}"
    entry += "."
    if changed := _changed_since(sheet, check):
        entry += " " + sheet.words.count("changed_since", changed)
    return f"- {entry}{sheet.tag(check)}"


def _changed_since(sheet: Sheet, check: ResultItem) -> int:
    """How many files have changed since a check ran."""
    if not check.source.session:
        return 0
    later = {file.text for file in sheet.of(FileItem) if file.source.at > check.source.at}
    if sheet.since:
        later.update(sheet.since.later)
    return len(later)


def _actions(line: str) -> str:
    """A long line by the steps in it that act, since its result may be that of any."""
    steps = [step for step in shell.parse(line).steps if step.role >= programs.Role.ACTION]
    if len(steps) < 2 or len(line) <= 100:
        return clip(shell.headline(line), 140)
    return "; ".join(clip(shell.as_typed(step), 70) for step in steps[-4:])


def _done_entry(sheet: Sheet, item: DoneItem) -> str:
    text = unbroken(item.text)
    if not item.commit:
        return f"- {sheet.say('finished', text=text)}{sheet.tag(item)}"
    phrase = "committed"
    if sheet.since is not None and item.commit in sheet.since.lost_commits:
        phrase = "committed_elsewhere"
    return "- " + sheet.say(phrase, commit=item.commit, text=text)
