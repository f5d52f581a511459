"""Reading a transcript from a saved offset, in bounded memory, whichever agent wrote it."""

import contextlib
import math
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

from msgspec import Struct
from msgspec.structs import asdict

from handover import agents
from handover.agents.capabilities import Agent
from handover.agents.readers import CallReader, Json, Reader, UnknownRecordError, text_of
from handover.errors import HandoverError
from handover.host import files
from handover.host.json_decoder import decode_json
from handover.model.events import Command, Event, FileChange, Reference, Rewind
from handover.text import epoch, lazy_regex, printable, skipped

LINE_LIMIT = 8 * 1024 * 1024
_BUFFER = 128 * 1024
_CHECKSUM_BYTES = 256
_END_BYTES = 4 * 1024 * 1024
_SNIFFED_LINES = 1000
_MOST_ANCESTORS = 100
_BOM = b"\xef\xbb\xbf"

# In bytes. Each end has more than is stored of any text, however it is escaped.
_END = 1024 * 1024
_STRING_BODY = lazy_regex(rb'(?:[^"\\]++|\\.)*+')
# A space or a line break, which cannot be part of a longer escape or character.
_BREAK = lazy_regex(rb" |(?<!\\)\\[nu]|(?<=[\w+/=]{6})[\w+/=]|[\xc2-\xf4]")
_PRIVATE = lazy_regex(rb"(?i)<private")
_FOLLOWING_BYTES = bytes(range(0x80, 0xC0))


class Cursor(Struct):
    """How far a transcript has been read, and what its reader must remember."""

    offset: int = 0
    # A checksum of the first bytes and of those before the offset, to notice a replaced file.
    mark: int = 0
    at: float = 0.0
    state: Json = {}
    records: int = 0
    skipped: int = 0
    unknown: int = 0
    # Whether a line is still being written at the offset.
    partial: bool = False
    # The cursor of each subagent's transcript, by the file's name.
    helpers: dict[str, dict[str, Any]] = {}

    def learned(self, name: str) -> str:
        """The session's "session", "cwd" or "branch", fit to be shown on a line and to name a file."""
        return printable(text_of(self.state.get(name))).replace("\n", " ")


def records(path: Path, holding: bytes = b"") -> Iterator[Json]:
    """Every line that is a JSON object, and has these bytes."""
    with _opened(path) as file:
        for line, _, _ in _lines(file):
            try:
                if line and holding in line:
                    yield _parse(line)
            except (ValueError, RecursionError):
                continue


def identify(path: Path) -> Agent | None:
    """Tell by its content which agent wrote a file: other clients run our hooks too."""
    with _opened(path) as file:
        for index, (line, _, _) in enumerate(islice(_lines(file), _SNIFFED_LINES)):
            if index == 0 and line and files.is_wide(line):
                raise HandoverError(
                    f"{path} is saved as UTF-16, and transcripts are UTF-8. Save it as UTF-8."
                )
            with contextlib.suppress(ValueError, RecursionError):
                record = _parse(line or b"")
                # Claude Code's form comes last, because other clients' records resemble it.
                for agent in sorted(agents.known(), key=lambda agent: agent.name in agents.ALWAYS_SHOWN):
                    if agent.source.recognizes(record):
                        return agent
    return None


def require_agent(path: Path) -> Agent:
    if not path.exists():
        raise HandoverError(f"{path} does not exist. `handover list` shows the sessions.")
    if agent := identify(path):
        return agent
    what = "not a transcript of any agent that handover reads"
    if path.stat().st_size == 0:
        what = "empty"
    raise HandoverError(f"{path} is {what}. `handover list` shows the sessions.")


def continues(path: Path, cursor: Cursor) -> bool:
    """Tell whether the file is still the one that the cursor was made on."""
    return cursor.mark == _checksum(path, cursor.offset)


def read(
    path: Path, agent: Agent, cursor: Cursor, until: int | None = None, depth: int = 0
) -> Iterator[Event]:
    """Yield the events of the lines that start before `until`, and move the cursor past them."""
    if agent.finder and not cursor.offset:
        cursor.state.update(agent.finder.known_beside(path))
    reader = agent.source.reader(cursor.state)
    cursor.partial = False
    cursor.at = cursor.at or path.stat().st_mtime
    with _opened(path) as file:
        _skip(file, cursor.offset)
        for line, size, ended in _lines(file):
            if until is not None and cursor.offset >= until:
                break
            found = _events_of(line, ended, reader, cursor)
            if cursor.partial:
                break
            cursor.offset += size
            yield from found
            if cursor.offset == size and agent.is_revision(path):
                yield from _rewind_of(path, agent, cursor, depth)
        else:
            if isinstance(reader, CallReader):
                yield from reader.observed_ends(math.inf)
    cursor.mark = _checksum(path, cursor.offset)


def take_back(cursor: Cursor, interrupted: float) -> list[Event]:
    """A client that is interrupted before it has shown anything may take the prompt back, and record nothing."""
    if not 0 < cursor.state.get("recallable", 0) < interrupted:
        return []
    cursor.state.update(recallable=0, recalled=True)
    return [Rewind(interrupted, 1)]


def skip_to_end(path: Path, agent: Agent, cursor: Cursor) -> None:
    """Read the first record, which says whose the session is, and go on to its last turns."""
    list(read(path, agent, cursor, 1))
    cursor.offset = max(cursor.offset, path.stat().st_size - _END_BYTES)


def read_subagents(path: Path, agent: Agent, cursor: Cursor) -> Iterator[Event]:
    """Yield the edits and commands of the session's subagents that are new since the last look."""
    for subagent in agent.source.reader(cursor.state).subagents(path):
        own = Cursor(**cursor.helpers.get(subagent.name, {}))
        if subagent.stat().st_size > own.offset:
            found = read(subagent, agent, own)
            yield from (event for event in found if isinstance(event, FileChange | Command | Reference))
            cursor.helpers[subagent.name] = asdict(own)


def read_whole(
    path: Path, agent: Agent, cursor: Cursor, until: int | None = None, depth: int = 0
) -> Iterator[Event]:
    """Yield a whole session: the history that a fork inherits, its own lines, and its subagents' work."""
    first = list(read(path, agent, cursor, 1))
    ancestor = agent.source.reader(cursor.state).ancestor(path)
    if depth < _MOST_ANCESTORS and ancestor and cursor.learned("session") not in ancestor[0].name:
        yield from read_whole(ancestor[0], agent, Cursor(), ancestor[1], depth + 1)
    yield from first
    yield from read(path, agent, cursor, until)
    yield from read_subagents(path, agent, cursor)
    cursor.skipped += cursor.partial


def abridged(chunks: Iterable[bytes], limit: int) -> bytes | None:
    """A line of JSON that is too long to hold, with only the ends of its long strings.

    None if it is still over the limit. The chunks are read to their end in any case.
    """
    line, rest = bytearray(), b""
    string: _LongString | None = None
    for chunk in chunks:
        data, position, rest = rest + chunk, 0, b""
        while position < len(data) and len(line) <= limit:
            if string is None:
                end = data.find(b'"', position) + 1
                if not end:
                    line += data[position:]
                    break
                line += data[position:end]
                position, string = end, _LongString()
                continue
            body = _STRING_BODY.match(data, position)
            end = body.end() if body else position
            string.add(data[position:end])
            if data[end : end + 1] != b'"':
                rest = data[end : end + 1]  # The chunk may end in the middle of an escape.
                break
            line += string.abridged() + b'"'
            position, string = end + 1, None
    if len(line) > limit or string is not None:
        return None
    return bytes(line)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        raise HandoverError(f"{path} is not a file. Name a session's .jsonl file.")
    with open(path, "rb", buffering=_BUFFER) as file:
        if path.suffix != ".zst":
            yield file
            return
        import zstandard

        try:
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield BufferedReader(cast(Any, stream), _BUFFER)
        except zstandard.ZstdError as error:
            raise HandoverError(f"{path} is not a whole zstd file ({error}).") from None


def _skip(file: BinaryIO, size: int) -> None:
    """A compressed stream cannot be entered in the middle."""
    if file.seekable():
        file.seek(size)
        return
    while size > 0 and (chunk := file.read(min(size, _BUFFER))):
        size -= len(chunk)


def _lines(file: BinaryIO) -> Iterator[tuple[bytes | None, int, bool]]:
    """Each line (abridged or None if it is over the limit), its size, and whether it has its end."""
    while line := file.readline(LINE_LIMIT):
        size = len(line)
        if size < LINE_LIMIT or line.endswith(b"\n"):
            yield line, size, line.endswith(b"\n")
        else:
            yield _long_line(line, file)


def _long_line(start: bytes, file: BinaryIO) -> tuple[bytes | None, int, bool]:
    size, ended = len(start), False

    def chunks() -> Iterator[bytes]:
        nonlocal size, ended
        yield start
        while not ended and (chunk := file.readline(_BUFFER)):
            size, ended = size + len(chunk), chunk.endswith(b"\n")
            yield chunk

    line = abridged(chunks(), LINE_LIMIT)
    return line, size, ended


def _parse(line: bytes) -> Json:
    record = decode_json(line.removeprefix(_BOM), lenient=True)
    if not isinstance(record, dict):
        raise ValueError
    return record


def _checksum(path: Path, offset: int) -> int:
    if path.suffix == ".zst" or not offset:
        return 0
    with open(path, "rb", buffering=0) as file:
        head = file.read(min(offset, _CHECKSUM_BYTES))
        file.seek(max(offset - _CHECKSUM_BYTES, 0))
        return zlib.crc32(head + file.read(min(offset, _CHECKSUM_BYTES)))


def _events_of(line: bytes | None, ended: bool, reader: Reader, cursor: Cursor) -> list[Event]:
    """A line that cannot be used is counted, unless it may still be being written."""
    if line is not None and ((ended and reader.skips(line)) or line.removeprefix(_BOM).isspace()):
        return []
    try:
        record = _parse(line or b"")
    except (ValueError, RecursionError):
        cursor.skipped += ended
        cursor.partial = not ended
        return []
    cursor.records += 1
    if "timestamp" in record:
        cursor.at = epoch(record["timestamp"]) or cursor.at
    try:
        return list(reader.feed(record, cursor.at))
    except UnknownRecordError:
        cursor.unknown += 1
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        cursor.skipped += 1
    return []


def _rewind_of(path: Path, agent: Agent, cursor: Cursor, depth: int) -> list[Event]:
    """What the session has abandoned, and what it keeps: that may not have been read from its previous file."""
    cursor.state["revision"] = cursor.at
    ancestor = agent.source.reader(cursor.state).ancestor(path)
    if ancestor is None and "base" in cursor.state:  # The previous file is lost.
        return []
    if ancestor is None or cursor.learned("session") not in ancestor[0].name:
        return [Rewind(cursor.at, 0)]
    if depth >= _MOST_ANCESTORS:
        return []
    previous = Cursor()
    kept = list(read(ancestor[0], agent, previous, ancestor[1], depth + 1))
    if not previous.at:
        return []
    return [Rewind(cursor.at, 0, previous.at), *kept]


class _LongString:
    def __init__(self) -> None:
        self.kept, self.gap_at, self.dropped, self.was_private = bytearray(), 0, 0, False

    def add(self, part: bytes) -> None:
        self.kept += part
        if len(self.kept) < 3 * _END:
            return
        self.gap_at = self.gap_at or self._break_after(_END)
        end = self._break_after(len(self.kept) - _END)
        middle = bytes(self.kept[self.gap_at : end])
        self.dropped += len(middle.translate(None, _FOLLOWING_BYTES)) - middle.count(b"\\")
        self.was_private |= _PRIVATE.search(middle) is not None
        del self.kept[self.gap_at : end]

    def _break_after(self, position: int) -> int:
        found = _BREAK.search(self.kept, position, position + 4096)
        return found.start() if found else position

    def abridged(self) -> bytes:
        if not self.dropped:
            return bytes(self.kept)
        # A private passage that began in the middle may go on in the end.
        gap = f"\\n{skipped(self.dropped)}\\n{'<private>' * self.was_private}"
        return bytes(self.kept[: self.gap_at] + gap.encode() + self.kept[self.gap_at :])
