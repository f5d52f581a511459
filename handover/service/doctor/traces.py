"""What the hooks and the consumer could only write down."""

import time
from collections.abc import Iterator

from handover.host import log
from handover.project import Project
from handover.service import logs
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
    """For each action that was traced, its latest detail that nobody has seen."""
    # The consumer's records may have pushed a trace into a rotated file.
    paths = [project.state / name for name in reversed((log.NAME, *log.ROTATED))]
    traces = [record for path in paths for record in logs.read(path)[0] if record.event.startswith(log.TRACE)]
    if not traces:
        return {}
    with inbox.Inbox(project.place) as box:
        since = max(time.time() - RECENT, box.flags.time_of(ACKNOWLEDGED))
    unseen = [record for record in traces if epoch(record.timestamp) > since]
    return {record.event.removeprefix(log.TRACE): str(record.fields.get("detail")) for record in unseen}
