"""`on --enforce`: stop a turn's end once, when much has changed and the tracked note is stale."""

import json
import math

from handover.hooks import once
from handover.host.places import Place
from handover.project import Project
from handover.service import enforcing
from handover.text import plural


def check(place: Place, session: str) -> str:
    stale = enforcing.stale_note(Project(place))
    # Until the note is written again, the same session is not asked a second time.
    if stale is None or not once.claim(place, f"enforce {session}", str(stale.written), math.inf):
        return ""
    name = stale.note.relative_to(place.root).as_posix()
    reason = f"{plural(stale.changed_files, 'file')} changed and {name} is out of date. Run `handover save`, then finish."
    return json.dumps({"decision": "block", "reason": reason})
