"""What commands add to the ledger: their results, the checks among them, commits and pull requests."""

import re

from msgspec import Struct

from handover.extract import checks, programs, shell, topics
from handover.extract.checks import Check
from handover.extract.context import SessionContext
from handover.model import events
from handover.model.events import Fate
from handover.model.items import (
    AttemptItem,
    BackgroundItem,
    CheckItem,
    CommandItem,
    DoneItem,
    FailureItem,
    Kind,
    Outcome,
    PullRequestItem,
    Reason,
    newest_first,
)
from handover.text import clip_middle, lazy_regex

_ADDRESS = r"https://[\w.-]+/[\w./-]+?/(?:pull|merge_requests)/(\d+)"
_PULL_REQUEST = lazy_regex(_ADDRESS)
# A pull request that was opened through some tool of the client's shows only in the reply.
OPENED = lazy_regex(r"(?i:\b(?:opened|created)\b)[^\n]{0,60}?" + _ADDRESS)
_COMMIT = lazy_regex(r"^\[[^\]\n]+ ([0-9a-f]{7,12})\] (.+)$", re.MULTILINE)
_ROOT = "/the-repository"
_LINE_LIMIT = 1000
_MOST_COMMANDS, _MOST_CHECKS, _MOST_COMMITS, _MOST_IN_BACKGROUND = 15, 12, 30, 10


class CommandExtractor(Struct):
    context: SessionContext
    # The commands that have begun since the last flush, and not ended.
    _started: dict[str, events.Started] = {}

    def start(self, event: events.Started) -> None:
        self._started[event.line] = event

    def end(self, command: events.Command) -> None:
        self._forget_start(command.line, command.cwd)
        root = self.context.paths.root_of(command.cwd)
        neutral = _with_neutral_root(command, root)
        failed, found = checks.has_failed(neutral), _checks(neutral, root)
        result = self.context.paths.shortened(checks.result_line(neutral))
        if failed:
            outcome, exit_code = Outcome.FAILED, command.exit or None
        else:
            outcome, exit_code = _outcome(command, found), None
        self.context.add(
            CommandItem, self._shown(command.line), outcome=outcome, exit_code=exit_code, evidence=result
        )
        for check in found:
            self._judge(check, command)
        if not failed:
            for attempt in self.context.of(AttemptItem):
                if attempt.declined and _does(command.line, attempt.text):
                    self.context.ledger.close(attempt, Reason.DONE)
        self.deliver(command)

    def deliver(self, command: events.Command | events.Delivery) -> None:
        script = shell.parse(command.line)
        if script.runs(programs.COMMITS):
            self._commits(command)
        if script.runs(programs.OPENS_A_PULL_REQUEST):
            self.pull_request(command.output)

    def in_background(self, event: events.Background) -> None:
        context, line = self.context, self._shown(event.line)
        if event.fate is not Fate.OVER:
            context.add(BackgroundItem, line, fate=event.fate)
            context.keep_newest(context.of(BackgroundItem), _MOST_IN_BACKGROUND)
        elif known := context.get(BackgroundItem, line):
            context.ledger.drop(known)

    def decline(self, event: events.Declined) -> None:
        self._forget_start(event.what, "")
        if shell.parse(event.what).main.role >= programs.Role.ACTION:
            self.context.add(AttemptItem, self._shown(event.what), declined=True)

    def pull_request(self, text: str) -> None:
        """Take the first pull request that a text links to for the topic's own."""
        context, url = self.context, _PULL_REQUEST.search(text)
        if url is None or context.get(PullRequestItem, url[1]):
            return
        if not any(known.pinned for known in context.of(PullRequestItem)):
            context.ledger.replace_all(context.item(PullRequestItem, url[1], url=url[0]))

    def flush(self) -> None:
        """Note the commands whose end is not known, which a later batch may still bring."""
        context = self.context
        for started in self._started.values():
            context.add(CommandItem, self._shown(started.line), outcome=Outcome.RUNNING)
            for check in self._expected(started.line, started.cwd):
                context.add(CheckItem, check.line, outcome=Outcome.RUNNING)
        self._started.clear()
        context.keep_newest(context.of(CommandItem), _MOST_COMMANDS)
        context.keep_newest(context.of(CheckItem), _MOST_CHECKS)
        context.keep_newest(context.of(FailureItem), _MOST_CHECKS)

    def _forget_start(self, line: str, cwd: str) -> None:
        context = self.context
        if self._started.pop(line, None) or not (noted := context.get(CommandItem, self._shown(line))):
            return
        found = (context.get(CheckItem, check.line) for check in self._expected(line, cwd))
        for item in (noted, *found):
            if item and item.outcome is Outcome.RUNNING:
                context.ledger.drop(item)

    def _shown(self, line: str) -> str:
        return clip_middle(self.context.paths.shortened(line.strip()), _LINE_LIMIT)

    def _expected(self, line: str, cwd: str) -> list[Check]:
        """The checks of a command that has not ended."""
        root = self.context.paths.root_of(cwd)
        return _checks(_with_neutral_root(events.Command(0, line, None, "", cwd), root), root)

    def _judge(self, check: Check, command: events.Command) -> None:
        """A result replaces those of the same or a narrower run. After an unknown one, neither is claimed."""
        context, evidence = self.context, self.context.paths.shortened(check.evidence)
        failures = self._supersede(check)
        if check.outcome is not Outcome.UNKNOWN:
            # Whether it passed or failed, this check has the later word on whether the code compiles.
            for old in context.of(FailureItem):
                if old.outcome and checks.outdates(check.line, old.text, old.evidence):
                    context.ledger.close(old, Reason.REPLACED)
        if check.outcome is Outcome.FAILED:
            context.add(
                FailureItem,
                check.line,
                outcome=Outcome.FAILED,
                exit_code=command.exit or None,
                evidence=evidence,
                count=failures + 1,
            )
        else:
            context.add(CheckItem, check.line, outcome=check.outcome, evidence=evidence)

    def _supersede(self, check: Check) -> int:
        """Close the results that this one replaces, and return how often it had failed before."""
        context, failures = self.context, 0
        for old in (*context.of(FailureItem), *context.of(CheckItem)):
            if old.outcome and checks.supersedes(check.line, old.text):
                if isinstance(old, FailureItem):
                    failures = max(failures, old.count)
                if old.kind is Kind.FAILURE and check.outcome is Outcome.PASSED:
                    context.ledger.close(old, Reason.PASSED)
                else:
                    context.ledger.close(old, Reason.REPLACED)
        return failures

    def _commits(self, command: events.Command | events.Delivery) -> None:
        context = self.context
        for commit, subject in _COMMIT.findall(command.output):
            earlier = newest_first(done for done in context.of(DoneItem) if done.commit)
            if earlier and "--amend" in command.line:
                context.ledger.close(earlier.pop(0), Reason.REPLACED)
            context.keep_newest(earlier, _MOST_COMMITS)
            context.add(DoneItem, subject[:200], commit=commit)
            topics.follow_commits(context)


def _with_neutral_root(command: events.Command, root: str) -> events.Command:
    """Where the repository lies says nothing of a command, not even that its files are scratch."""
    if len(root) < 2:
        return command
    line, cwd = command.line.replace(root, _ROOT), (command.cwd or root).replace(root, _ROOT)
    return events.Command(command.at, line, command.exit, command.output, cwd)


def _checks(neutral: events.Command, root: str) -> list[Check]:
    if len(root) < 2:
        return checks.checks_in(neutral)
    return [
        check._replace(line=check.line.replace(_ROOT, root)) for check in checks.checks_in(neutral, _ROOT)
    ]


def _does(line: str, refused: str) -> bool:
    wanted = shell.parse(refused).main
    return any(checks.covers(step, wanted) for step in shell.parse(line).steps)


def _outcome(command: events.Command, found: list[Check]) -> Outcome:
    """Of a command that did not fail. It has passed only if that is certain."""
    if found:
        has_passed = all(check.outcome is Outcome.PASSED for check in found)
    else:
        script = shell.parse(command.line)
        has_passed = command.exit == 0 and bool(script.steps) and script.steps[-1] is script.main
    return Outcome.PASSED if has_passed else Outcome.UNKNOWN
