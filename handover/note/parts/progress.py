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
    newest_first,
)
from handover.note import header
from handover.note.brief import Line
from handover.note.sheet import Story, quote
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


# MERGED: What is to be done: the plan, and the client's to-do list.


def step_lines(story: Story) -> Iterator[Line]:
    for plan in story.of(PlanItem):
        if plan.status is PlanStatus.APPROVED or not story.requests_since(plan):
            yield from _plan(story, plan)
    yield from _client_list(story)
    for todo in story.of(TodoItem):
        if todo.origin is not Origin.EXTRACTED:
            yield Line("todos", (f"- [ ] {unbroken(todo.text)}{story.tag(todo, dated=True)}",), (todo,), 5)


def _plan(story: Story, plan: PlanItem) -> Iterator[Line]:
    """In full only while it is being carried out. Later its steps are enough."""
    is_live = story.is_cut or plan.status is not PlanStatus.APPROVED
    path = story.say("plan_file", path=code(plan.path)) if plan.path and not story.style.shared else ""
    phrase = f"plan_{plan.status}" if is_live else "plan_earlier"
    label = (
        story.say("plan_shared") if story.style.shared else story.say(phrase, day=story.day(plan.source.at))
    )
    texts = [plans.steps(plan.text, 700)]
    if is_live:
        texts += [plans.steps(plan.text, 1500), clip(plans.without_reason(plan.text), 3000)]
    why = "" if plan is story.plan_as_goal else plans.reason(plan.text)
    texts = [f"{clip(why, 240 * n)}\n{text}".strip() for n, text in enumerate(sorted(texts, key=len), 1)]
    forms = tuple(f"{label}{path}:\n\n{quote(text)}" for text in texts if text)
    if story.style.dialogue and forms:
        yield Line("plan", forms, (plan,), 3.5 if is_live else 6.5, 2.5, elsewhere=("todos", "state"))


def _client_list(story: Story) -> Iterator[Line]:
    entries = _latest_list(story)
    still_open = [entry for entry in entries if entry.kind is Kind.TODO]
    if not entries or not (still_open or story.is_cut):
        return
    newest = max(entries, key=lambda entry: entry.source.at)
    later = story.requests_since(newest)
    if later and not still_open:
        return
    if later and not story.style.shared:
        note = story.say(
            "list_is_older", time=story.time(newest.source.at), turns=story.count_since("turns", newest)
        )
        yield Line("todos", (note,), (), 4, leads=True)
    yield from _entry_lines(story, entries, later)


def _entry_lines(story: Story, entries: list[StepItem], later: int) -> Iterator[Line]:
    for index, entry in enumerate(entries):
        rank = (4.5 if entry.kind is Kind.TODO else 7) + index * 0.05
        yield Line("todos", (_todo_entry(story, entry),), (entry,), rank + min(later, 5))


def _latest_list(story: Story) -> list[StepItem]:
    """The list of the session that kept one last, unless another has answered since."""
    ticked = [done for done in story.of(DoneItem) if done.ticked]
    entries = [entry for entry in (*story.of(TodoItem), *ticked) if entry.origin is Origin.EXTRACTED]
    owner = _keeper(story, entries)
    if owner is None:
        return []
    return sorted(
        (entry for entry in entries if entry.source.session in (owner, "")), key=lambda entry: entry.position
    )


def _keeper(story: Story, entries: list[StepItem]) -> str | None:
    kept = [entry.source for entry in entries if entry.source.session]
    if not kept:
        return ""
    last = max(kept, key=lambda source: source.at)
    answers = [reply.source for reply in story.of(ReplyItem)[-1:]]
    return (
        None
        if any(answer.session != last.session and answer.at > last.at for answer in answers)
        else last.session
    )


def _todo_entry(story: Story, entry: StepItem) -> str:
    if not isinstance(entry, TodoItem):
        return f"- [x] {unbroken(entry.text)}"
    notes = [story.say("in_progress")] if entry.in_progress else []
    return f"- [ ] {unbroken(entry.text)}{story.tag(entry, *notes)}"


# MERGED: The latest result of each check, and commands with their results.


def check_lines(story: Story) -> Iterator[Line]:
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
    steps = [step for step in shell.parse(line).steps if step.role >= programs.Role.ACTION]
    if len(steps) < 2 or len(line) <= 100:
        return clip(shell.headline(line), 140)
    return "; ".join(clip(shell.as_typed(step), 70) for step in steps[-4:])


# MERGED: Files, commits and the pull request, as git bears them out.


def file_lines(story: Story) -> Iterator[Line]:
    yield from _done(story)
    for link in (*story.of(PullRequestItem), *story.of(IssueItem)):
        url = f": {link.url}" if isinstance(link, PullRequestItem) and link.url else ""
        yield Line("state", (f"- {story.say(link.kind, text=unbroken(link.text))}{url}",), (link,), 3)


def file_states(story: Story) -> Iterator[Line]:
    items = {item.text: item for item in story.of(FileItem)}
    found = story.sheet.since or work_state.unchecked(story.sheet.edits)
    if story.style.shared:
        found = found.replace(
            files={name: state for name, state in found.files.items() if state != work_state.OUTSIDE}
        )
    for names, line in header.files(story.words, found):
        yield line.replace(items=tuple(items[name] for name in names))


def _done(story: Story) -> Iterator[Line]:
    done = [item for item in story.of(DoneItem) if not item.ticked or item.origin is not Origin.EXTRACTED]
    shown = done[-_MOST_COMMITS:]
    for index, item in enumerate(shown):
        yield Line("done", (_entry(story, item),), (item,), 6 + (len(shown) - 1 - index) * 1.5)


def _entry(story: Story, item: DoneItem) -> str:
    text = unbroken(item.text)
    if not item.commit:
        return f"- {story.say('finished', text=text)}{story.tag(item)}"
    lost = story.sheet.since is not None and item.commit in story.sheet.since.lost_commits
    return "- " + story.say("committed_elsewhere" if lost else "committed", commit=item.commit, text=text)
