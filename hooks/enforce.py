"""`on --enforce`: stop a turn's end once, when much has changed and the tracked note is stale."""

import json
import math
import os

from handover.hooks import once
from handover.host import git
from handover.host.places import Place
from handover.pipeline import publish
from handover.project import Project
from handover.tasks import control
from handover.text import plural


def check(place: Place, session: str) -> str:
    project = Project(place)
    tracked = publish.shared_files(project)
    changed = [name for name in git.dirty_files(place) or () if not project.is_note(name)]
    if os.environ.get("HANDOFF_STOP_ENFORCE") == "0" or len(changed) < project.settings.number(
        "share.min_changed_files"
    ):
        return ""
    control.refresh(project, "turn")
    written = [path.stat().st_mtime if path.exists() else 0 for path in tracked]
    edited = max(
        (path.stat().st_mtime for name in changed if (path := project.root / name).exists()), default=math.inf
    )
    stale = [
        path
        for path, when in zip(tracked, written, strict=True)
        if when < edited
        and not publish.says_the_same(
            path.read_bytes() if when else None, publish.compose(project, path, True)[0], path
        )
    ]
    # Until the note is written again, the same session is not asked a second time.
    if not stale or not once.claim(place, f"enforce {session}", str(written), math.inf):
        return ""
    name = stale[0].relative_to(project.root).as_posix()
    reason = (
        f"{plural(len(changed), 'file')} changed and {name} is out of date. Run `handover save`, then finish."
    )
    return json.dumps({"decision": "block", "reason": reason})
