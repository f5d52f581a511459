"""Which remembered lines an agent is owed: those that still stand in their file, and in none that it reads.

Hooks import this: standard library only.
"""

import os

from handover.host.spellings import ERASED
from handover.store.memories import Memory
from handover.store.profile import ClientProfile
from handover.text import code, one_line

_MOST_BYTES, _DEEPEST_IMPORT = 1 << 18, 5
_GAP = "\0"


class _Files:
    def __init__(self, root: str) -> None:
        self.root = root
        self._lines: dict[str, list[str]] = {}

    def path(self, name: str, folder: str = "") -> str:
        if name.startswith("${"):
            choice, _, rest = name[2:].partition("}")
            variable, _, default = choice.partition(":-")
            name = (os.environ.get(variable) or default) + rest
        return os.path.normpath(os.path.join(folder or self.root, os.path.expanduser(name)))

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = [_plain(line) for line in _read(path).splitlines()]
        return self._lines[path]

    def loaded(self, dialect: ClientProfile, path: str) -> list[str]:
        """The lines that a client has where the file at `path` holds."""
        folders, folder = {self.root}, os.path.dirname(path)
        if self.root.startswith(folder + os.sep):
            folders.add(folder)
        while folder.startswith(self.root + os.sep):
            folders.add(folder)
            folder = os.path.dirname(folder)
        found = set()
        for names in dialect.reads:
            if "*" in names[0] and _matches(self.path(names[0]).split("*"), path):
                found.add(path)
            for folder in folders:
                present = [each for name in names if os.path.isfile(each := self.path(name, folder))]
                found.update(present[:1])
        for _ in range(_DEEPEST_IMPORT if dialect.follows_imports else 0):
            found |= {imported for each in found for imported in self._imports(each)}
        return [line for each in found for line in self.lines(each)]

    def _imports(self, path: str) -> list[str]:
        words = (word for line in self.lines(path) if "@" in line for word in line.split())
        names = (word[1:].rstrip(".,;:)") for word in words if word.startswith("@"))
        return [self.path(name, os.path.dirname(path)) for name in names]


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES)
    except OSError:
        return ""
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def _plain(line: str) -> str:
    line = one_line(line)
    return line[2:] if line.startswith(("- ", "* ", "+ ")) else line


def _matches(pieces: list[str], text: str) -> bool:
    """Whether a text is these pieces, with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    if not text.startswith(pieces[0]):
        return False
    rest = text[len(pieces[0]) :]
    for piece in pieces[1:-1]:
        if piece not in rest:
            return False
        rest = rest[rest.index(piece) + len(piece) :]
    return rest.endswith(pieces[-1])


def _stands_in(memory: Memory, lines: list[str]) -> bool:
    """What was redacted or forgotten may be anything in the file."""
    own = [_plain(line) for line in memory.text.split("\n") if not line.startswith("#")]
    wanted = [line.replace(ERASED, _GAP).replace("[redacted]", _GAP) for line in own]
    if not any(character.isalnum() for line in wanted for character in line):
        return False
    known = set(lines)
    return all(
        line in known or (_GAP in line and any(_matches(line.split(_GAP), each) for each in known))
        for line in wanted
    )


def owed(memories: list[Memory], root: str, dialect: ClientProfile | None) -> list[Memory]:
    """With no dialect, all that stand."""
    files = _Files(root)
    standing = [memory for memory in memories if _stands_in(memory, files.lines(files.path(memory.file)))]
    names = {memory.file for memory in standing}
    loaded = {name: files.loaded(dialect, files.path(name)) if dialect else [] for name in names}
    # An index's entry only says again what the file that it points to says.
    links = [f"]({os.path.basename(name)})" for name in names]
    found = {
        wording(memory): memory
        for memory in standing
        if not _stands_in(memory, loaded[memory.file]) and not any(link in memory.text for link in links)
    }
    return list(found.values())


def wording(memory: Memory) -> str:
    first, *rest = memory.text.split("\n")
    if first.startswith("#") and rest:
        return " ".join([first.lstrip("# ").rstrip(":") + ":", _plain(rest[0]), *rest[1:]])
    return " ".join([_plain(first), *rest])


def entry(memory: Memory, agent: str) -> str:
    name = memory.file
    if os.path.isabs(name) or name.startswith("~"):
        name = os.path.basename(name)
    return f"- {wording(memory)} ({agent}, in {code(name)})"
