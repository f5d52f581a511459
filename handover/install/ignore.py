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
    after = _with_block(before, _block(project) if wanted else b"")
    if after != before:
        path.parent.mkdir(exist_ok=True)
        files.write_atomic(path, after)
    return after != before


def _block(project: Project) -> bytes:
    note = [] if project.settings.flag("share.handover") else ["/" + project.note_name]
    return "\n".join(["# handover: begin", ".handover.tmp", *note, "# handover: end\n"]).encode()


def _with_block(text: bytes, block: bytes) -> bytes:
    if _BLOCK.search(text):
        return _BLOCK.sub(lambda _: block, text)
    lacks_line_end = block and text and not text.endswith(b"\n")
    return text + b"\n" + block if lacks_line_end else text + block
