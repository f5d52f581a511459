"""Which checks of one command line passed and which failed, as far as its exit code and output show."""

import re
from collections.abc import Iterator
from functools import cached_property

from handover.extract import programs, reports
from handover.extract.programs import Role, Step
from handover.extract.reports import ResultLine, matching
from handover.extract.shell import Script
from handover.text import lazy_regex

# A timeout or a signal ended the command, or it could not start.
_NO_VERDICT = frozenset((124, 126, 127, 129, 130, 137, 141, 143))
_STATUS = lazy_regex(r"\$\?|\$\{\?\}")


class Evidence:
    """Steps go by their position in the script."""

    def __init__(self, script: Script, exit: int | None, lines: list[str]) -> None:
        self.script, self.steps, self.lines = script, script.steps, lines
        self.checks = {index: step for index, step in enumerate(script.steps) if step.role is Role.CHECK}
        self.unfinished = exit in _NO_VERDICT or bool(matching("unfinished", lines[:2] + lines[-2:]))
        self.exit = exit
        if self.unfinished and exit not in _NO_VERDICT:
            self.exit = None
        self.verdicts = reports.verdicts(lines, self.checks)

    def ran(self) -> list[int]:
        """The checks that are not known to have been skipped, to have misfired or to have run on other code."""
        stopped = self.failed | self.misfired
        skipped = {index for index in self.checks if self.script.flows[index].needs & stopped}
        return sorted(self.checks.keys() - skipped - self.misfired - set(self._stashed()))

    def shows_failure(self) -> bool:
        """Also when the failure cannot be pinned on one check."""
        return bool(self.failed) or any(v.failed and v.speakers - self.passed for v in self.verdicts)

    def said(self, index: int, failed: bool) -> list[str]:
        """The verdicts of one kind that only this check can have printed."""
        return [verdict.line for verdict in self._own(index) if verdict.failed == failed]

    def output_of(self, index: int) -> list[str]:
        """The output without the verdicts of other checks."""
        foreign = {v.line for v in self.verdicts if index not in v.speakers or not v.failed}
        return [line for line in self.lines if line not in foreign]

    @cached_property
    def failed(self) -> set[int]:
        reported = {index for index in self.checks if self._reports_failure(index)}
        return (reported | self._blamed(reported)) - self.misfired

    @cached_property
    def passed(self) -> set[int]:
        return (self._proved | self._reported_passes) - self.failed

    @cached_property
    def misfired(self) -> set[int]:
        """The checks that never got to the code."""
        of_the_code = [
            v for v in self.verdicts if not (v.line in self._misfires or (v.relayed and self._misfires))
        ]
        silent = set(self.checks).difference(*(verdict.speakers for verdict in of_the_code))
        if silent and len(self.checks) == 1 and matching("nothing_ran", self.lines):
            return silent
        return set(filter(self._has_misfired, silent - self._proved))

    def _has_misfired(self, index: int) -> bool:
        if self.exit in (126, 127) and self._suspects == {index}:
            return True
        if len(self._loud) == 1:
            return bool(self._misfires)
        return any(map(self._is_named_in_misfire, self.script.flows[index].needs | {index}))

    def _is_named_in_misfire(self, index: int) -> bool:
        name = re.escape(self.steps[index].words[0])
        return re.search(rf"(?<!\w){name}\b", "\n".join(self._misfires)) is not None

    @cached_property
    def _misfires(self) -> list[str]:
        return matching("misfire", self.lines)

    @cached_property
    def _loud(self) -> set[int]:
        """The steps that can print or fail on their own account."""
        pairs = enumerate(zip(self.steps, self.script.flows, strict=True))
        return {index for index, (step, flow) in pairs if step.role is not Role.SYNTAX and not flow.piped}

    def _stashed(self) -> Iterator[int]:
        """A check between `git stash` and `git stash pop` looks at the code without the work."""
        start = len(self.steps)
        for index, step in enumerate(self.steps):
            if step.family != "git stash":
                continue
            if step.targets[:1] in (("pop",), ("apply",)):
                yield from range(start, index)
                start = len(self.steps)
            else:
                start = index

    def _own(self, index: int) -> list[ResultLine]:
        return [verdict for verdict in self.verdicts if verdict.speakers == {index}]

    @cached_property
    def _proved(self) -> set[int]:
        """The steps that exited with 0: the exit code says so, or a step that needs them has spoken."""
        proved: set[int] = set()
        if self.exit == 0:
            proved |= self.script.exit.proves
        for index, flow in enumerate(self.script.flows):
            if self._own(index) or self._has_echoed(index):
                proved |= flow.needs
        return proved | {index for index, status in self._statuses.items() if status == 0}

    def _has_echoed(self, index: int) -> bool:
        step = self.steps[index]
        return _echo(step) in self.lines and self.steps.count(step) == 1

    @cached_property
    def _statuses(self) -> dict[int, int]:
        """The exit codes that the line printed itself, as in `pytest; echo "exit $?"`."""
        found = {
            index: self._echoed_status(index + 1) for index in self.checks if index + 1 < len(self.steps)
        }
        return {index: status for index, status in found.items() if status is not None}

    def _echoed_status(self, index: int) -> int | None:
        codes = _printed_statuses(self.steps[index], self.lines)
        if len(codes) != 1 or self.script.flows[index].piped:
            return None
        # After `a && b`, a failure may be that of `a`.
        if codes[0] and self.script.flows[index - 1].needs & self._loud:
            return None
        return codes[0]

    def _reports_failure(self, index: int) -> bool:
        own = self._own(index)
        if index in self._proved:
            return self._ends_in_failure(index)
        if self._statuses.get(index, 0) not in _NO_VERDICT | {0}:
            return True
        if self.said(index, failed=True):
            return not self._may_be_old_log(own[-1])
        return not own and self._loud == {index} and bool(matching("crashed", self.lines))

    def _may_be_old_log(self, last: ResultLine) -> bool:
        """A failure before a summary of success may be what another step showed."""
        return not (last.failed or last.partial or self._loud <= self.checks.keys())

    def _ends_in_failure(self, index: int) -> bool:
        """A script can swallow the exit code of its tool, but a test that passes can print anything, too."""
        last = self.said(index, failed=True)[-1:]
        is_last = bool(last) and self._own(index)[-1].failed
        return is_last and self._loud <= self.checks.keys() and bool(matching("failed", last))

    @cached_property
    def _suspects(self) -> set[int]:
        """The steps that can have given an exit code other than 0."""
        blamed = self.script.exit.blames - self._proved
        return {
            index for index in blamed if not _is_harmless(self.steps[index], self.script.flows[index].piped)
        }

    def _blamed(self, reported: set[int]) -> set[int]:
        if (self.exit or 0) <= 0 or self.unfinished or self._misfires:
            return set()
        suspects = self._suspects
        if len(suspects) > 1 and not suspects & reported:
            suspects = suspects - self._reported_passes
        if len(suspects) != 1:
            return set()
        return suspects & self.checks.keys()

    @cached_property
    def _reported_passes(self) -> set[int]:
        return {index for index in self.checks if self._reports_pass(index) or self._passed_silently(index)}

    def _reports_pass(self, index: int) -> bool:
        is_doubted = any(verdict.failed and index in verdict.speakers for verdict in self.verdicts)
        if is_doubted or not self._own(index):
            return False
        return self._has_summed_up(index) or self._shows_its_end(index)

    def _has_summed_up(self, index: int) -> bool:
        """A script may go on to another tool after the first one's summary."""
        summed = any(not verdict.partial for verdict in self._own(index))
        return summed and not reports.is_script(self.steps[index].family)

    def _passed_silently(self, index: int) -> bool:
        """A compiler that ran to its end and printed nothing has found nothing."""
        step, flow = self.steps[index], self.script.flows[index]
        if step.family not in programs.listed("silent", "checks") or flow.diverted or self.exit != 0:
            return False
        return self._ran_in_view(index) and self._printed_nothing(index)

    def _ran_in_view(self, index: int) -> bool:
        if "timeout" in self.steps[index].typed or not self.script.flows[index].needs <= self._proved:
            return False
        return {step.family for step in self._filters(index)} in ({"head"}, {"tail"})

    def _printed_nothing(self, index: int) -> bool:
        """Tell whether every line is known to come from another step."""
        others = {verdict.line for verdict in self.verdicts if index not in verdict.speakers}
        echoed = set(map(_echo, self.steps))
        rest = list(set(self.lines) - others - echoed)
        return matching("blank", rest) == rest

    def _shows_its_end(self, index: int) -> bool:
        """Parts that passed speak for the whole only if a later failure would have been seen."""
        if self.unfinished or (self.exit and index in self._suspects):
            return False
        if matching("crashed", self.lines[-3:]):
            return False
        return not any(_hides_failure(step, len(self.lines)) for step in self._filters(index))

    def _filters(self, index: int) -> Iterator[Step]:
        for step, flow in zip(self.steps[index + 1 :], self.script.flows[index + 1 :], strict=True):
            if not flow.piped:
                return
            yield step


def _printed_statuses(step: Step, lines: list[str]) -> list[int]:
    parts = _STATUS.split(_echo(step))
    if len(parts) != 2:
        return []
    shape = re.compile(r"(\d{1,3})".join(map(re.escape, parts)))
    return [int(match[1]) for match in map(shape.fullmatch, lines) if match]


def _echo(step: Step) -> str:
    """What the step prints if it is an `echo`."""
    if step.family != "echo":
        return ""
    return " ".join(step.words[1:])


def _is_harmless(step: Step, piped: bool) -> bool:
    if piped:
        return step.family in ("tail", "tee", "cat")
    return step.role is Role.SYNTAX and step.family != "exit"


def _hides_failure(step: Step, shown: int) -> bool:
    arguments = " ".join(step.words[1:])
    if step.family == "head":
        number = re.search(r"\d{1,9}", arguments)
        limit = int(number[0]) if number else 10
        # Blank lines count for `head`, and are not among those shown.
        return shown * 2 >= limit
    if step.role is Role.QUESTION:
        return not re.search(r"(?i)fail|test result|(?<!\S)-\w*v", arguments)
    return step.family not in ("tail", "tee", "cat")
