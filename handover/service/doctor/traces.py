"""What the hooks and the consumer could only write down."""

import time
from collections.abc import Iterator

from handover.project import Project
from handover.service.doctor.finding import ACKNOWLEDGED, RECENT, Finding
from handover.store import inbox
from handover.text import epoch

_REMEDY = "`handover logs` has more; `handover doctor --fix` marks it as seen."


def examine(project: Project) -> Iterator[Finding]:
    def acknowledge() -> None:
        inbox.stamp(project.place, ACKNOWLEDGED)

    recent = _recent(project)
    if "error" in recent:
        yield Finding("hook log", "error", f"A hook failed: {recent['error']}", _REMEDY, acknowledge)
    if "rebuilt" in recent:
        detail = f"The database was corrupt ({recent['rebuilt']}), so it was set aside and rebuilt. Check the note."
        yield Finding("database", "error", detail, _REMEDY, acknowledge)
    elif "spooled" in recent:
        detail = f"A hook could not use the database, and spooled its job: {recent['spooled']}"
        yield Finding("hook log", "warning", detail, _REMEDY, acknowledge)


def _recent(project: Project) -> dict[str, str]:
    """For each action in the hooks' log, its latest detail that nobody has seen."""
    path = project.state / inbox.HOOK_LOG
    if not path.exists():
        return {}
    since = max(time.time() - RECENT, inbox.stamped(project.place, ACKNOWLEDGED))
    lines = [line.split(" ", 2) for line in path.read_text("utf-8", "replace").splitlines()]
    return {line[1]: line[2] for line in lines if len(line) == 3 and epoch(line[0]) > since}
