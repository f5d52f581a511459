"""The lines that keep the note out of git, packages and images. No other module knows what they look like.

Those in `.git/info/exclude` hold on every branch. Those in the work tree are written only when the user asks.
"""

import re
from pathlib import Path

from handover import settings
from handover.host import files, git_command
from handover.install import originals, packagers
from handover.install.packagers import Risk
from handover.project import Project

ASIDE = ".handover.tmp"
_BLOCK = re.compile(rb"# handover: begin\r?\n.*?# handover: end(?:\r?\n|\Z)", re.DOTALL)
# How the names end of the files that we add lines to.
_EDITED = ("ignore", "MANIFEST.in")
_COMMENT = b"# Private; added by `handover on`"
# Only a line of a form that we write, in case the user has replaced it with one of their own.
_OUR_LINE = rb"[^\r\n]*(?:\.(?i:md)(?:\.before-handover[.\d]*)?|/handover)"
# A setting lists the files that we added to, each with what purging has to restore.
_RECORD, _EXISTED, _CREATED, _UNENDED = "note.lines_added", "existed", "created", "unended"


def is_missing(project: Project) -> bool:
    is_needed = project.worktree.git and project.wants_note_in_tree
    return bool(is_needed) and not _BLOCK.search(_content(_exclude_file(project)))


def excludes_note(project: Project) -> bool:
    if not project.worktree.git:
        return False
    block = _BLOCK.search(_content(_exclude_file(project)))
    return block is not None and f"/{project.note_name}".encode() in block[0].splitlines()


def exclude(project: Project, wanted: bool = True) -> bool:
    """Write or remove our lines in `info/exclude`, and tell whether that changed it."""
    if not project.worktree.git or (wanted and not project.wants_note_in_tree):
        return False
    path = _exclude_file(project)
    before = _content(path)
    block = _block(project) if wanted else b""
    after = _with_block(before, block)
    if after != before:
        path.parent.mkdir(exist_ok=True)
        files.write_atomic(path, after)
    return after != before


def risks(project: Project) -> list[Risk]:
    """What would take the note along if it lay in the work tree."""
    found = packagers.for_file(project, project.note_in_tree)
    if project.worktree.git and not _git_ignores(project):
        return [_for_git(project), *found]
    return found


def remedy(project: Project, risk: Risk) -> str:
    if not risk.line:
        return risk.remedy
    if project.wants_note_in_tree and _can_edit(project, risk.file):
        return f"`handover on` adds the line `{risk.line}` to {_name(project, risk.file)}."
    if files.is_wide(_content(risk.file)):
        return f"Save {risk.file} as UTF-8, and run `handover on`."
    return f"Add the line `{risk.line}` to {risk.file}."


def add_lines(project: Project, for_note: bool) -> list[str]:
    """Add to the work tree's ignore files the lines that they lack, and say which."""
    # The state's lines come first: a new .dockerignore then needs the note's line too.
    changes = _add(project, packagers.for_state(project))
    if project.settings.share.handover:
        changes += _take_out(project, rb"(?:/|exclude )?" + re.escape(project.note_name.encode()))
    elif for_note:
        # Also where git ignores the note already: many tools read .gitignore and nothing else.
        if not packagers.ignored(project.root, project.note_name, (".gitignore",)):
            changes += _add(project, [_for_git(project)])
        changes += _add(project, risks(project)) + _add(project, _for_originals(project))
    return changes


def without_our_lines(text: bytes) -> bytes:
    return _entry(_OUR_LINE).sub(b"", text)


def remove_lines(project: Project) -> list[str]:
    """Leave a worktree's ignore files as they would be without us. Lines that came from a colleague stay."""
    return _take_out(project, _OUR_LINE)


def has_only_our_changes(project: Project, name: str) -> bool:
    """Whether a file that git shows as changed or new differs from the last commit by our lines alone."""
    if not name.endswith(_EDITED):
        return False
    now = _content(project.root / name).decode("utf-8", "replace").encode()  # As git's answer is read.
    committed = git_command.run(project.root, "cat-file", "blob", f"HEAD:{name}").encode()
    return _COMMENT in now and is_same_but_for_our_lines(name, now, committed)


def is_same_but_for_our_lines(name: str, first: bytes, second: bytes) -> bool:
    """Of two contents that a file has had."""
    if not name.endswith(_EDITED) or _COMMENT not in first + second:
        return False
    return without_our_lines(first).splitlines() == without_our_lines(second).splitlines()


def _block(project: Project) -> bytes:
    note = [] if project.settings.share.handover else ["/" + project.note_name]
    aside = [f"/{name}" for name in _uncovered_originals(project, project.root / ".gitignore")]
    return "\n".join(["# handover: begin", ASIDE, *note, *aside, "# handover: end\n"]).encode()


def _with_block(text: bytes, block: bytes) -> bytes:
    if _BLOCK.search(text):
        return _BLOCK.sub(lambda _: block, text)
    if block and text and not text.endswith(b"\n"):
        text += b"\n"
    return text + block


def _git_ignores(project: Project) -> bool:
    """Any .gitignore beats `info/exclude`, and git follows no link to one."""
    verdict = None
    if not (project.root / ".gitignore").is_symlink():
        verdict = packagers.ignored(project.root, project.note_name, (".gitignore",))
    if verdict is None:
        verdict = packagers.like_git(packagers.lines_of(_exclude_file(project)), project.note_name)
    return bool(verdict)


def _for_git(project: Project) -> Risk:
    return Risk("`git add -A`", project.root / ".gitignore", f"/{project.note_name}")


def _for_originals(project: Project) -> list[Risk]:
    """A file that the user had kept out under the note's name stays out under its new one."""
    return [
        Risk("", file, f"{start}{name}")
        for file, start in (
            (project.root / ".gitignore", "/"),
            (project.root / ".npmignore", "/"),
            (project.root / ".dockerignore", ""),
        )
        for name in _uncovered_originals(project, file)
        if not packagers.like_git(packagers.lines_of(file), name)
    ]


def _uncovered_originals(project: Project, file: Path) -> list[str]:
    names = [_name(project, path) for path in originals.beside_note(project)]
    users = without_our_lines(_content(file)).decode("utf-8-sig", "replace").splitlines()
    if names and packagers.like_git(users, project.note_name):
        return names
    return []


def _add(project: Project, found: list[Risk]) -> list[str]:
    changes = []
    for file, line in dict.fromkeys((risk.file, risk.line) for risk in found if risk.line):
        if not _can_edit(project, file):
            continue
        before = _content(file)
        after = _with_line(before, line.encode())
        if after != before:
            _record(project, file)
            file.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomic(file, after)
            changes.append(f"Added `{line}` to {_name(project, file)}")
    return changes


def _with_line(text: bytes, line: bytes) -> bytes:
    """At the end, where it beats every `!` line."""
    end = b"\r\n" if b"\r\n" in text else b"\n"
    text = _entry(re.escape(line)).sub(b"", text)
    if _lacks_line_end(text):
        text += end
    return text + _COMMENT + end + line + end


def _take_out(project: Project, line: bytes) -> list[str]:
    changes = []
    for name, was in _recorded(project).items():
        file = project.root / name
        if not _can_edit(project, file):
            continue
        before = _content(file)
        after = _entry(line).sub(b"", before)
        if after == before:
            continue
        were_the_last_lines = before.startswith(after) and before.count(_COMMENT, len(after))
        if was == _UNENDED and were_the_last_lines and _COMMENT not in after:
            after = after.removesuffix(b"\n").removesuffix(b"\r")
        if was == _CREATED and not after:
            file.unlink()
            changes.append(f"Deleted {file}, which held only our lines. If git tracks it, commit that")
        else:
            files.write_atomic(file, after)
            changes.append(f"Took our lines out of {file}")
    return changes


def _record(project: Project, file: Path) -> None:
    recorded, was = _recorded(project), _EXISTED
    if not file.exists():
        was = _CREATED
    elif _lacks_line_end(file.read_bytes()):
        was = _UNENDED
    if _name(project, file) not in recorded or _COMMENT not in _content(file):
        recorded[_name(project, file)] = was
        settings.store(
            project.worktree, "local", _RECORD, [f"{name}: {was}" for name, was in recorded.items()]
        )


def _recorded(project: Project) -> dict[str, str]:
    entries = (entry.rpartition(": ") for entry in settings.load(project.worktree).note.lines_added)
    return {name: was for name, _, was in entries}


def _entry(line: bytes) -> re.Pattern[bytes]:
    return re.compile(re.escape(_COMMENT) + rb"\r?\n" + line + rb"(?:\r?\n|\Z)")


def _lacks_line_end(text: bytes) -> bool:
    return bool(text.decode("utf-8-sig", "replace")) and not text.endswith(b"\n")


def _can_edit(project: Project, file: Path) -> bool:
    """A link may lead out of the project."""
    is_plain = file.resolve() == file and (file.is_file() or not file.exists())
    return file.is_relative_to(project.root) and is_plain and not files.is_wide(_content(file))


def _name(project: Project, file: Path) -> str:
    return file.relative_to(project.root).as_posix()


def _exclude_file(project: Project) -> Path:
    return Path(project.worktree.common, "info", "exclude")


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
