"""A line of JSON that is too long to hold, read with only the ends of its long strings."""

from collections.abc import Iterable

from handover.text import lazy_regex, skipped

# In bytes. Each end has more than is stored of any text, however it is escaped.
_END = 1024 * 1024
_STRING_BODY = lazy_regex(rb'(?:[^"\\]++|\\.)*+')
# A space or a line break, which cannot be part of a longer escape or character.
_BREAK = lazy_regex(rb" |(?<!\\)\\[nu]|(?<=[\w+/=]{6})[\w+/=]|[\xc2-\xf4]")
_PRIVATE = lazy_regex(rb"(?i)<private")
_FOLLOWING_BYTES = bytes(range(0x80, 0xC0))


class _String:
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


def abridged(chunks: Iterable[bytes], limit: int) -> bytes | None:
    """None if it is still over the limit. The chunks are read to their end in any case."""
    line, rest = bytearray(), b""
    string: _String | None = None
    for chunk in chunks:
        data, position, rest = rest + chunk, 0, b""
        while position < len(data) and len(line) <= limit:
            if string is None:
                end = data.find(b'"', position) + 1
                line += data[position : end or None]
                position, string = (end, _String()) if end else (len(data), None)
                continue
            body = _STRING_BODY.match(data, position)
            end = body.end() if body else position
            string.add(data[position:end])
            if data[end : end + 1] != b'"':
                rest = data[end : end + 1]  # The chunk may end in the middle of an escape.
                break
            line += string.abridged() + b'"'
            position, string = end + 1, None
    return bytes(line) if len(line) <= limit and string is None else None
