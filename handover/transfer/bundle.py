"""A bundle is what one `push` sends: a line that names the format, and then, encrypted, a manifest and a git pack.

Whoever has the key can write one, so each field that reaches git, a path or the database has a form that is checked.
"""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from handover.errors import HandoverError
from handover.model import item_row
from handover.model.events import Ending
from handover.model.item_row import ItemRow
from handover.privacy import Forgotten
from handover.transfer.keys import Key

FORMAT = 1
MARK = b"handover-bundle "
LIMIT = 50_000_000
# How many earlier bundles a manifest names.
MOST_EARLIER = 200
_FIRST_LINE = re.compile(re.escape(MARK) + rb"(\d{1,9})\n")

Hash = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{40}|[0-9a-f]{64})\Z")]
HashOrNone = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{4,64})?\Z")]
Name = Annotated[str, Meta(pattern=r"\A(?:\w[\w.:@/+=-]{0,299})?\Z")]
Moment = Annotated[float, Meta(ge=0, le=1e10)]
Count = Annotated[int, Meta(ge=0, lt=1 << 31)]


class DamagedBundleError(HandoverError):
    def __init__(self, detail: str) -> None:
        super().__init__(f"The pushed work is damaged: {detail}. Nothing was changed. Have it pushed again.")


class TooLargeError(HandoverError):
    pass


class TreeState(Struct, frozen=True):
    """All that a worktree holds for git."""

    # Empty on a detached HEAD.
    branch: str
    # Empty before the first commit.
    head: Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{40}|[0-9a-f]{64})?\Z")]
    # The trees of what is staged, and of the files. An uncommitted file is in there byte for byte.
    index: Hash
    files: Hash
    # The paths of `git add -N`, which no tree can hold.
    intended: tuple[bytes, ...] = ()


class SentTopic(Struct, frozen=True):
    id: Annotated[str, Meta(pattern=r"\A[2-9a-z]{4,32}\Z")]
    started: Moment
    updated: Moment
    asked: Moment
    agent: Name
    session: Name
    ending: Ending
    resets: Moment
    commit: HashOrNone
    attended: bool
    closed: Literal["", "done", "merged", "resolved", "history"]
    closed_at: Moment
    was_cut: bool
    mode: Literal["", "plan", "read-only"]
    # Whether the client of its last turn is known to have ended.
    is_client_gone: bool


class SentTurn(Struct, frozen=True):
    key: Annotated[str, Meta(min_length=1, max_length=1000)]
    agent: Name
    session: Name
    number: Count
    commit: HashOrNone
    at: Moment
    prompt: str
    ending: Ending | None


class SentItem(Struct, frozen=True):
    # With no text, it only says that the item has ended.
    row: ItemRow
    # When it was said or, if that is later, when the user last decided on it.
    changed: Moment


class Conversation(Struct, frozen=True):
    """A topic, whole, with the rules and facts that hold for it."""

    # The label of the branch that its items name.
    branch: str
    topic: SentTopic | None = None
    turns: tuple[SentTurn, ...] = ()
    items: tuple[SentItem, ...] = ()
    forgotten: tuple[Forgotten, ...] = ()


class Manifest(Struct, frozen=True):
    id: Name
    at: Moment
    tree: TreeState
    # The commits that the pack builds on, and does not have.
    bases: tuple[Hash, ...]
    # The earlier bundles from whose files this one's have grown, and those of which it also has all the turns.
    follows: tuple[Name, ...]
    replaces: tuple[Name, ...]
    conversation: Conversation
    # Files that the sender pulled and still has, but cannot send: git ignores them there. They were not deleted.
    withheld: tuple[bytes, ...] = ()


class Bundle(Struct, frozen=True):
    manifest: Manifest
    pack: bytes


class _CheckedRow(Struct):
    """The columns of an item that are not free text."""

    id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{6,64}\Z")]
    agent: Annotated[str, Meta(max_length=40)]
    session: Name
    turn: Count
    at: Moment
    runs: Count
    resets: Moment


def seal(bundle: Bundle, key: Key) -> bytes:
    plain = msgspec.json.encode(bundle.manifest) + b"\n" + bundle.pack
    return b"%s%d\n%s" % (MARK, FORMAT, key.encrypt(plain))


def unseal(data: bytes, key: Key) -> Bundle | None:
    """None if it was sealed with another key."""
    first_line = _FIRST_LINE.match(data)
    if first_line is None:
        raise DamagedBundleError("it does not begin as those of `handover push` do")
    if int(first_line[1]) > FORMAT:
        raise HandoverError(
            f"The pushed work is from a newer release (format {int(first_line[1])}; this one knows {FORMAT}). "
            "Nothing was changed. Upgrade handover."
        )

    try:
        plain = key.decrypt(data[first_line.end() :])
    except ValueError:
        raise DamagedBundleError("it was changed or cut short on its way") from None
    if plain is None:
        return None

    line, _, pack = plain.partition(b"\n")
    try:
        manifest = msgspec.json.decode(line, type=Manifest)
        for item in manifest.conversation.items:
            msgspec.convert(item.row, _CheckedRow, from_attributes=True)
            item_row.from_row(item.row)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise DamagedBundleError(f"its manifest cannot be read ({str(error)[:200]})") from None
    return Bundle(manifest, pack)


def size_in_words(size: int) -> str:
    if size < 1_000_000:
        return f"{max(round(size / 1000), 1)} KB"
    return f"{size / 1_000_000:.1f} MB".replace(".0 ", " ")


def require_size(size: int, what: str, advice: str) -> None:
    if size > LIMIT:
        raise TooLargeError(
            f"{what} {size_in_words(size)}, and the limit is {size_in_words(LIMIT)}. Nothing was changed. {advice}"
        )
