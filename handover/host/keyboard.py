"""What a terminal sends to a program: keys, pastes and its own reports. From the keys, whether there is a draft."""

import re
import time
from enum import Enum, auto

from msgspec import Struct

_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_TOKEN = re.compile(
    rb"\x1b\[M...|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1bO[A-Z]|\x1b[^\x1b]"
    rb"|[\xc0-\xff][\x80-\xbf]*|.",
    re.DOTALL,
)
# A report that one read has only the start of. An Escape alone is a key.
_BEGUN = re.compile(
    rb"(?:\x1b\[[0-?]*[ -/]*|\x1b\[M.{0,2}|\x1b[\]P_][^\x07\x1b]{1,200}\x1b?|(?<=.)\x1b)\Z", re.DOTALL
)
_MOUSE = re.compile(rb"\x1b\[<[\d;-]+[Mm]|\x1b\[M...", re.DOTALL)
# Focus, the answers to a program's questions, and the release of a key.
_REPORT = re.compile(
    rb"\x1b\[(?:[IO]|[?>=].*|[\d;]+(?:[Rtn]|\$y)|[\d;:]*;\d+:3[u~A-Z])|\x1b[\]P_].+", re.DOTALL
)
# A key as the two keyboard protocols that clients turn on spell it.
_KITTY = re.compile(rb"\x1b\[(?P<code>\d+)[\d:]*(?:;(?P<held>\d+)[\d:;]*)?u")
_XTERM = re.compile(rb"\x1b\[27;(?P<held>\d+);(?P<code>\d+)~")
_SHIFT, _CONTROL, _LOCKS = 1, 4, 192

INTERRUPT = b"\x03"
_ENTER, _BACKSPACES, _ERASE_LINE, _ERASE_WORD = b"\r", (b"\x7f", b"\x08"), b"\x15", b"\x17"
_NEWLINES = (b"\n", b"\x1b\r")
_UP = (b"\x1b[A", b"\x1bOA", b"\x10")
# These put text into the input that was not typed: search the history, an editor, a picture, yank, undo.
_INSERTING = (b"\x12", b"\x07", b"\x16", b"\x19", b"\x1f")
# One of these, alone, answers a question such as "Allow this command?".
_ANSWERS = "123456789yap"
# Some clients date a request to the second.
_SLACK = 1


class InputKind(Enum):
    KEY = auto()
    PASTE = auto()
    MOUSE = auto()
    REPORT = auto()


class Input(Struct, frozen=True):
    kind: InputKind
    data: bytes

    @property
    def is_typed(self) -> bool:
        return self.kind in (InputKind.KEY, InputKind.PASTE)


class Keyboard:
    """Splits what is read from a terminal, in whatever pieces it comes."""

    def __init__(self) -> None:
        self._begun, self._is_pasting = b"", False

    def split(self, data: bytes) -> list[Input]:
        data, self._begun = self._begun + data, b""
        if begun := _BEGUN.search(data, max(len(data) - 256, 0)):
            data, self._begun = data[: begun.start()], begun[0]
        inputs, at = [], 0
        while token := _TOKEN.match(data, at):
            if self._is_pasting or token[0] == _PASTE_START:
                pasted, end, _ = data[at:].partition(_PASTE_END)
                self._is_pasting = not end
                found = Input(InputKind.PASTE, pasted + end)
            elif _MOUSE.fullmatch(token[0]):
                found = Input(InputKind.MOUSE, token[0])
            elif _REPORT.fullmatch(token[0]):
                found = Input(InputKind.REPORT, token[0])
            else:
                found = Input(InputKind.KEY, token[0])
            at += len(found.data)
            inputs.append(found)
        return inputs


def plain(key: bytes) -> bytes:
    """A key as a terminal with no keyboard protocol sends it."""
    spelled = _KITTY.fullmatch(key) or _XTERM.fullmatch(key)
    if spelled is None:
        return key
    code, held = int(spelled["code"]), (int(spelled["held"] or 1) - 1) & ~_LOCKS
    if code == ord(_ENTER) and held:
        return b"\n"
    if held == _CONTROL and ord("a") <= code <= ord("z"):
        return bytes([code & 0x1F])
    if held in (0, _SHIFT) and code < 0xD800:
        return chr(code).encode()
    return key


class Draft:
    """Whether a client's input may hold words that it has not taken. In doubt, it does."""

    def __init__(self) -> None:
        # When the user last pressed a key.
        self.typed = 0.0
        # When words were last sent with Enter, until the client is known to have taken them.
        self._sent = 0.0
        self._clear()

    def _clear(self) -> None:
        self._text = ""
        # Once the cursor has left the end, the keys no longer tell what is erased.
        self._has_moved = False
        self._has_unseen_text = False

    def see(self, typed: Input) -> None:
        self.typed, key = time.time(), plain(typed.data)
        if typed.kind is InputKind.PASTE or key in _UP + _INSERTING:
            self._has_unseen_text = self._has_moved = True
            if key not in _UP:
                self._text += "…"
        elif key == _ENTER:
            self._enter()
        elif key == INTERRUPT:
            self._clear()
        elif key in _NEWLINES:
            self._text += "\n"
        elif key in (*_BACKSPACES, _ERASE_LINE, _ERASE_WORD):
            self._erase(key)
        elif key[0] >= ord(" "):
            self._text += key.decode("utf-8", "replace")
        elif self._text:
            self._has_moved = True

    def _enter(self) -> None:
        """Enter may also have accepted a completion or made a new line, or the words may wait in a queue."""
        is_command = self._text.startswith(("/", "!", "@handover "))
        if self._text.strip("123456789 ") and not is_command:
            self._sent = self.typed
        self._clear()

    def _erase(self, key: bytes) -> None:
        if self._has_moved:
            return
        if key == _ERASE_LINE:
            self._text = self._text[: self._text.rfind("\n") + 1]
        elif key == _ERASE_WORD:
            self._text = re.sub(r"\w* *\Z", "", self._text)
        else:
            self._text = self._text[:-1]

    def follow(self, taken: float, moved: float) -> None:
        """The client last took words of the user's at `taken`, and last did anything at `moved`."""
        if self._sent <= taken + _SLACK:
            self._sent = 0.0
        if len(self._text) == 1 and self._text in _ANSWERS and self.typed < moved:
            self._clear()

    @property
    def exists(self) -> bool:
        return bool(self._text or self._has_unseen_text or self._sent)
