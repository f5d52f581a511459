"""The keys of `push` and `pull`, the codes that carry them, and the file in which a project keeps them."""

import hmac
import importlib
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from handover.errors import HandoverError
from handover.host import files, folders

_OWN, _SHARED = "handover-own-", "handover-share-"
_AGE = "AGE-SECRET-KEY-1"
_CODE = re.compile(rf"(?:{_OWN}|{_SHARED})[a-z0-9]{{58}}")


def library() -> Any:
    """It is not installed everywhere, and only `push` and `pull` may miss it."""
    try:
        return importlib.import_module("pyrage")
    except ImportError:
        raise HandoverError(
            "`push` and `pull` encrypt with the library pyrage, which is not installed. Add it with "
            "`pipx inject handover-queue pyrage`, or with pip. Where it has no wheel, as on Alpine or "
            "Windows on ARM, that needs a Rust compiler."
        ) from None


class Key(Struct, frozen=True):
    code: str
    # The one topic that a shared key is for.
    topic: str = ""
    # Whether its code came from elsewhere, and whether anything that it sealed has.
    is_received: bool = False
    is_answered: bool = False
    # After `push --delete` a shared key only reads.
    is_retired: bool = False
    # The name or URL of the remote that it was last used with.
    remote: str = ""

    @property
    def is_shared(self) -> bool:
        """Whether a colleague has it. No bundle can say otherwise."""
        return self.code.startswith(_SHARED)

    @property
    def id(self) -> str:
        return self.name_for("key")

    def name_for(self, *parts: str) -> str:
        """A name that may stand on the remote, since it tells nothing without the key."""
        return hmac.digest(self.code.encode(), "\0".join(parts).encode(), "sha256").hex()[:16]

    def encrypt(self, plain: bytes) -> bytes:
        return bytes(library().encrypt(plain, [self._identity().to_public()]))

    def decrypt(self, data: bytes) -> bytes | None:
        """None if it is for another key. Raises ValueError if it is damaged."""
        pyrage = library()
        try:
            return bytes(pyrage.decrypt(data, [self._identity()]))
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                return None
            raise ValueError(str(error)) from None

    def _identity(self) -> Any:
        return library().x25519.Identity.from_str(_AGE + self.code.rpartition("-")[2].upper())


def new_key(shared_topic: str = "") -> Key:
    secret = str(library().x25519.Identity.generate()).removeprefix(_AGE).lower()
    return Key((_SHARED if shared_topic else _OWN) + secret, shared_topic)


def looks_like_a_code(word: str) -> bool:
    """Also with a byte-order mark or other words around it. A path or URL may begin like one and be none."""
    word = word.lower()
    return bool(_CODE.search(word)) or word.strip().startswith((_OWN, _SHARED))


def from_code(text: str) -> Key:
    """The text may be the whole line that `push` printed. No error repeats it."""
    found = _CODE.search(text.lower())
    key = Key(found[0] if found else "", is_received=True)
    try:
        key.encrypt(b"")
    except library().IdentityError:
        raise HandoverError(
            "That code is mistyped or cut short. Copy it again: `handover push --code` prints it on the other machine."
        ) from None
    return key


def load(state: Path) -> list[Key]:
    """The one that was used last comes last."""
    path = state / folders.KEYS
    try:
        keys = msgspec.json.decode(files.read_bytes(path), type=list[Key])
        if all(_CODE.fullmatch(key.code) for key in keys):
            return keys
    except FileNotFoundError:
        return []
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    raise HandoverError(f"{path} is damaged. Delete it, and give `handover pull` the code again.")


def keep(state: Path, key: Key) -> None:
    known = load(state)
    keys = [*(other for other in known if other.code != key.code), key]
    if keys != known:
        files.write_atomic(state / folders.KEYS, msgspec.json.encode(keys), 0o600)
