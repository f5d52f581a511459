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
        with inbox.Inbox(project.place) as box:
            box.flags.put(ACKNOWLEDGED)

    recent = _recent(project)
    if "error" in recent:
        yield Finding("hook log", "error", f"A hook failed: {recent['error']}", _REMEDY, acknowledge)
    if "rebuilt" in recent:
        yield Finding("database", "error", recent["rebuilt"], _REMEDY, acknowledge)
    elif "spooled" in recent:
        detail = f"A hook could not use the database, and spooled its job: {recent['spooled']}"
        yield Finding("hook log", "warning", detail, _REMEDY, acknowledge)


def _recent(project: Project) -> dict[str, str]:
    """For each action in the hooks' log, its latest detail that nobody has seen."""
    path = project.state / inbox.HOOK_LOG
    if not path.exists():
        return {}
    with inbox.Inbox(project.place) as box:
        since = max(time.time() - RECENT, box.flags.time_of(ACKNOWLEDGED))
    lines = [line.split(" ", 2) for line in path.read_text("utf-8", "replace").splitlines()]
    return {line[1]: line[2] for line in lines if len(line) == 3 and epoch(line[0]) > since}
