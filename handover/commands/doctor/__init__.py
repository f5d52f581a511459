"""`doctor`: why is the note not updating? Each finding comes with its remedy, and the safe ones can be applied."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.commands import other_tools
from handover.commands.doctor import clients, state
from handover.commands.doctor.finding import Finding, Repair
from handover.commands.everywhere import covers, settled, why_idle
from handover.host import everywhere
from handover.install import ignore, packagers
from handover.project import Project
from handover.store import inbox


class Report(Struct, frozen=True):
    findings: list[Finding]
    fixed: list[Finding]

    @property
    def errors(self) -> int:
        return sum(finding.level == "error" for finding in self.findings)


def doctor(project: Project, fix: bool) -> Report:
    project = settled(project)
    findings = examine(project)
    if fix and (fixed := repair(findings)):
        return Report(examine(Project.at(project.root)), fixed)
    return Report(findings, [])


def examine(project: Project) -> list[Finding]:
    if not project.agents:
        return [*_not_on(project), *_settings(project), *clients.capabilities()]
    found = [*_settings(project), Finding("project", "ok", f"On in {project.root}."), *_environment()]
    found += clients.capabilities()
    for name in project.agents:
        found += clients.examine(project, agents.get(name))
    return [
        *found,
        *state.examine(project),
        *state.examine_vectors(project),
        *state.examine_log(project),
        *_packagers(project),
        *_other_tools(project),
    ]


def repair(findings: list[Finding]) -> list[Finding]:
    """Apply the safe remedies, and return the findings that they were for."""
    mended = []
    for finding in findings:
        if finding.fix:
            if isinstance(outcome := finding.fix(), Repair):
                finding = replace(finding, detail=f"{finding.detail} {outcome.words}")
            mended.append(finding)
    return mended


def _not_on(project: Project) -> Iterator[Finding]:
    if project.known or not everywhere.agents():
        yield Finding("project", "error", f"handover is off in {project.root}.", "Run `handover on`.")
    elif project.worktree.git and not covers(project):
        yield Finding("project", "error", why_idle(project))
    else:
        yield Finding("project", "ok", why_idle(project))
        yield from _environment()
        for name in everywhere.agents():
            yield from clients.examine(project, agents.get(name))


def _settings(project: Project) -> Iterator[Finding]:
    for problem in project.settings.problems:
        yield Finding("settings", "error", problem, "`handover config` shows the settings.")


def _environment() -> Iterator[Finding]:
    for name in ("DISABLE", "WORKER"):
        for variable in (f"HANDOVER_{name}", f"PBHANDOVER_{name}"):
            if inbox.switched_on(name) and os.environ.get(variable):
                yield Finding("environment", "error", f"{variable} is set.", "Unset it.")


def _packagers(project: Project) -> Iterator[Finding]:
    for risk in packagers.for_state(project):
        detail = f"{risk.tool} would include {project.state}, which holds your prompts."
        yield Finding("packaging", "warning", detail, ignore.remedy(project, risk))


def _other_tools(project: Project) -> Iterator[Finding]:
    for entry in other_tools.installed(project):
        detail = f"{entry.tool} is active too, through {entry.path}."
        yield Finding("other tools", "error", detail, "Run `handover migrate`.")
    for command in other_tools.slash_commands(project):
        detail = f"/{command.name} is still {command.tool}'s, through {command.path}."
        yield Finding("other tools", "warning", detail, "Run `handover migrate`.")
