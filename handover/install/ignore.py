"""Keeping the live note out of `git status`, through a file that git never shares."""

import re
from pathlib import Path

from handover.host import files
from handover.project import Project

_BLOCK = re.compile(rb"# handover: begin\r?\n.*?# handover: end(?:\r?\n|\Z)", re.DOTALL)


def is_missing(project: Project) -> bool:
    path = Path(project.place.common, "info", "exclude")
    return bool(project.place.git) and not (path.exists() and _BLOCK.search(path.read_bytes()))


def apply(project: Project, wanted: bool = True) -> bool:
    """Write or remove our lines in `info/exclude`, and tell whether that changed it."""
    if not project.place.git:
        return False
    path = Path(project.place.common, "info", "exclude")
    before = path.read_bytes() if path.exists() else b""
    names = [".handover.tmp", *([] if project.settings.flag("share.handover") else ["/" + project.note_name])]
    block = "\n".join(["# handover: begin", *names, "# handover: end\n"]).encode() if wanted else b""
    if _BLOCK.search(before):
        after = _BLOCK.sub(lambda _: block, before)
    else:
        after = before + (b"\n" if block and before and not before.endswith(b"\n") else b"") + block
    if after != before:
        path.parent.mkdir(exist_ok=True)
        files.write_atomic(path, after)
    return after != before
