"""Which remembered lines an agent is owed: those that are still in their file, and in none that it reads.

Hooks import this: standard library only.
"""

import os

from handover.host.spellings import ERASED
from handover.store.memories import Memory
from handover.store.profile import ClientProfile
from handover.text import code, one_line

_MOST_BYTES = 256 * 1024
_DEEPEST_IMPORT = 5
# Takes the place of what was redacted or forgotten, and matches anything.
_GAP = "\0"


class _MemoryFiles:
    """The agents' memory files, such as CLAUDE.md. Each is read once."""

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

    def loaded(self, client: ClientProfile, path: str) -> list[str]:
        """The lines that a client loads in the folders to which the file at `path` applies."""
        folders, folder = {self.root}, os.path.dirname(path)
        if self.root.startswith(folder + os.sep):
            folders.add(folder)
        while folder.startswith(self.root + os.sep):
            folders.add(folder)
            folder = os.path.dirname(folder)
        found = set()
        for names in client.reads:
            if "*" in names[0] and _matches(self.path(names[0]).split("*"), path):
                found.add(path)
            for folder in folders:
                present = [each for name in names if os.path.isfile(each := self.path(name, folder))]
                found.update(present[:1])
        if client.follows_imports:
            for _ in range(_DEEPEST_IMPORT):
                found |= {imported for each in found for imported in self._imports(each)}
        return [line for each in found for line in self.lines(each)]

    def _imports(self, path: str) -> list[str]:
        words = (word for line in self.lines(path) if "@" in line for word in line.split())
        names = (word[1:].rstrip(".,;:)") for word in words if word.startswith("@"))
        return [self.path(name, os.path.dirname(path)) for name in names]


def owed(memories: list[Memory], root: str, client: ClientProfile | None) -> list[Memory]:
    """With no client, all that are still in their files."""
    files = _MemoryFiles(root)
    current = [memory for memory in memories if _is_among(memory, files.lines(files.path(memory.file)))]
    names = {memory.file for memory in current}
    loaded = {}
    if client:
        loaded = {name: files.loaded(client, files.path(name)) for name in names}
    # An index's entry only says again what the file that it points to says.
    links = [f"]({os.path.basename(name)})" for name in names]
    found = {}
    for memory in current:
        is_index_entry = any(link in memory.text for link in links)
        if not is_index_entry and not _is_among(memory, loaded.get(memory.file, [])):
            found[wording(memory)] = memory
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
    if line.startswith(("- ", "* ", "+ ")):
        return line[2:]
    return line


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


def _is_among(memory: Memory, lines: list[str]) -> bool:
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
