"""doctor."""

import click

from handover.cli import options, output
from handover.commands.doctor import doctor
from handover.commands.doctor.finding import Finding
from handover.project import Project
from handover.text import plural


@click.command()
@click.option("--fix", is_flag=True, help="Apply the remedies that are safe.")
@options.as_json
def doctor_command(fix: bool, as_json: bool) -> int:
    """Find out why the note is not updating."""
    report = doctor(Project.at(), fix)
    code = int(bool(report.errors))
    if as_json:
        findings = list(map(_json, report.findings))
        fixed = [finding.detail for finding in report.fixed]
        output.data({"ok": not report.errors, "findings": findings, "fixed": fixed})
        return code
    for finding in report.fixed:
        output.labeled("fixed", f"{finding.check}: {finding.detail}", 9)
    for finding in report.findings:
        output.labeled(finding.level, f"{finding.check}: {finding.detail}", 9)
        if finding.remedy:
            output.labeled("", finding.remedy, 9)
    if report.errors:
        output.say(f"\n{plural(report.errors, 'problem')} found.")
    elif warnings := sum(finding.level == "warning" for finding in report.findings):
        output.say(f"\n{plural(warnings, 'warning')}, and no error.")
    else:
        output.say("\nNo problem found.")
    return code


def _json(finding: Finding) -> dict[str, object]:
    fields = {name: getattr(finding, name) for name in ("check", "level", "detail", "remedy")}
    return {**fields, "fixable": bool(finding.fix)}
