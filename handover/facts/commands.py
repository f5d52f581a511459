"""What a finished command adds to the ledger: a failure, the end of one, a commit, a pull request."""

import re
from collections.abc import Callable
from dataclasses import replace

from handover.events import Command
from handover.facts import checks, reports, shell
from handover.facts.shell import Role, Script
from handover.items import Item, Kind, Ledger, Origin, Reason, Source, make_item
from handover.privacy import Cleaner
from handover.text import clip, one_line

PULL_REQUEST = re.compile(r"https://[\w.-]+/[\w./-]+?/(?:pull|merge_requests)/(\d+)")
# A pull request that was opened through some tool of the client's shows only in the reply.
OPENED = re.compile(r"(?i:\b(?:opened|created)\b)[^\n]{0,60}?" + PULL_REQUEST.pattern)
_COMMIT = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{7,12})\] (.+)$", re.MULTILINE)
_LINE_LIMIT = 1000
_OUTPUT_LIMIT = 3000


def has_failed(command: Command, script: Script | None = None) -> bool:
    return checks.has_failed(command)


def _has_passed(command: Command, script: Script) -> bool:
    if script.main.role is Role.CHECK:
        return {check.outcome for check in checks.checks_in(command)} == {checks.Outcome.PASSED}
    return command.exit == 0 and script.steps[-1] is script.main


def telling_line(output: str) -> str:
    return reports.telling([line[:400] for line in output.split("\n") if line.strip()])


def error_line(output: str, clean: Cleaner) -> str:
    """The one line of a failure's output that says the most."""
    output = clean(output, 2 * _OUTPUT_LIMIT).strip()
    return clip(one_line(telling_line(output) or output.rpartition("\n")[2]), 240)


def record(
    command: Command,
    script: Script,
    ledger: Ledger,
    branch: str,
    clean: Cleaner,
    source: Callable[[], Source],
) -> None:
    def item(kind: Kind, text: str, status: str = "", context: str = "") -> Item:
        return make_item(kind, text, branch, Origin.EXTRACTED, source(), status=status, context=context)

    failed = has_failed(command, script)
    runs = _settle(script, failed, ledger, branch)
    if not failed and script.main.role < Role.ACTION:
        return
    line = clean(command.line.strip(), _LINE_LIMIT)
    status = str(command.exit or "failed") if failed else "0" if _has_passed(command, script) else ""
    ledger.add(item(Kind.COMMAND, line, status))
    if failed:
        ledger.add(
            replace(item(Kind.FAILURE, line, status, error_line(command.output, clean)), runs=runs + 1)
        )
        return
    for attempt in ledger.of(Kind.ATTEMPT, branch):
        if attempt.status == "declined" and shell.covers(script.main, shell.parse(attempt.text).main):
            ledger.close(attempt, Reason.DONE)
    families = [step.family for step in script.steps]
    for commit, subject in _COMMIT.findall(command.output) if "git commit" in families else ():
        if "--amend" in line:
            for earlier in sorted(ledger.of(Kind.DONE, branch), key=lambda done: -done.source.at):
                if earlier.status == "commit":
                    ledger.close(earlier, Reason.REPLACED)
                    break
        ledger.add(item(Kind.DONE, clean(subject, 200), "commit", commit))
    if "gh pr create" in families and (url := PULL_REQUEST.search(command.output)):
        ledger.replace_all(item(Kind.PR, url[1], context=clean(url[0])))


def _settle(script: Script, failed: bool, ledger: Ledger, branch: str) -> int:
    """Close the failures that this run ends or repeats, and return how often it failed before."""
    runs = 0
    for failure in ledger.of(Kind.FAILURE, branch):
        if not failure.status:  # Prose, not a command.
            continue
        old = shell.parse(failure.text).main
        if failed and shell.covers(script.main, old):
            runs = max(runs, failure.runs)
            ledger.close(failure, Reason.REPLACED)
        elif not failed and any(shell.covers(step, old) for step in script.steps):
            ledger.close(failure, Reason.PASSED)
        elif old.role in (Role.QUESTION, Role.LOOKUP) and script.main.role >= old.role and not failed:
            ledger.close(failure, Reason.OLD)  # The agent looked in the wrong place, and went on.
        elif (
            old.family.endswith(" -c")
            and "\n" in failure.text
            and not failed
            and script.main.role >= Role.ACTION
        ):
            ledger.close(failure, Reason.OLD)  # A throwaway script, which nobody will run again.
        elif old.family == script.main.family and shell.pattern("misfire").search(failure.context):
            ledger.close(failure, Reason.REPLACED)
    return runs
