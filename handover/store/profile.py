"""What a hook needs of the settings and of the agents, which are too slow for it to read: kept for each worktree.

Hooks import this: standard library only.
"""

import os

import handover
from handover.host import folders, quick_json
from handover.host.folders import Worktree
from handover.model.record import Record
from handover.note.brief import Body, Limit
from handover.note.header import Words
from handover.store import bodies, edited
from handover.store.flags import Flags
from handover.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Stands for the text in a stored answer.
BLANK = "\0"
_VARIABLES = (
    "HANDOVER_NOTE_",
    "HANDOVER_NOTICES",
    "HANDOVER_SESSIONS_",
    "HANDOVER_REDACT",
    "HANDOVER_SHARE_",
)


class ClientProfile(Record):
    """How one client is answered."""

    cap: int
    # What a character of one, two, three and four bytes counts against that.
    weights: list[int]
    # The JSON that hands `BLANK` to the model, by event.
    answers: dict[str, str]
    briefed_at_start: bool
    # Texts, one of which the hook's environment or the transcript's start has whenever a script may run the session.
    script_signs: list[str]
    # A limit ends its turn with no hook, so the worker follows each turn.
    is_followed: bool
    # Its transcript is written by us, from a database, and so does not grow by itself.
    is_indexed: bool
    # The instruction files that it loads, as `config/memory.toml` lists them.
    reads: list[list[str]]
    follows_imports: bool
    # How the prompt starts with which it goes on by itself at a reset, if it does.
    goes_on_with: str = ""
    # What marks a compaction in its transcript, if no hook follows one.
    compaction_sign: str = ""

    @property
    def limit(self) -> Limit:
        return Limit(self.cap, self._size)

    def _size(self, text: str) -> int:
        if text.isascii() or self.weights[-1] == 1:
            return len(text)
        return sum(self.weights[len(character.encode("utf-8", "replace")) - 1] for character in text)

    def answer(self, event: str, text: str, line: str = "") -> str:
        """`line` is for the user."""
        answer = self.answers[event].replace(quick_json.dump(BLANK), quick_json.dump(text))
        if not line:
            return answer
        return f'{answer[:-1]}, "systemMessage": {quick_json.dump(line)}}}'


class Profile(Record):
    version: str
    # As `fingerprint_of` gave them before anything else was read.
    fingerprint: str
    branch: str
    note_name: str
    # The fingerprints of the note files that were there and are not ours to read.
    other_notes: dict[str, str]
    notices: bool
    unattended: str
    personal: Body
    phrases: dict[str, str]
    titles: dict[str, str]
    clients: dict[str, ClientProfile]
    # A prompt that only says to go on has one of the first, and no word but the second, with spaces between.
    go_on_words: list[str]
    words_around_go_on: str
    # The words that point at no earlier topic, with spaces between.
    common_words: str

    @property
    def words(self) -> Words:
        return Words(self.phrases, lambda name: self.titles.get(name, name))


def fingerprint_of(worktree: Worktree) -> str:
    """Changes whenever a profile might. By content, because two saves can fall within one tick of the clock."""
    user = folders.config_folder()
    paths = (os.path.join(user, "config.toml"), os.path.join(user, "rules.txt"), worktree.file("config.toml"))
    files = [
        edited.file_fingerprint(path)
        for path in (*paths, os.path.join(worktree.root, ".handover", "config.toml"))
    ]
    variables = [
        f"{name}={value}"
        for name, value in os.environ.items()
        if name.removeprefix("PB").startswith(_VARIABLES)
    ]
    return digest(handover.__version__, *worktree.switched_on(), *files, *sorted(variables), length=16)


def get(flags: Flags, worktree: Worktree) -> Profile | None:
    """None if it has to be made anew."""
    found = stored(flags, worktree)
    if found is None or found.fingerprint != fingerprint_of(worktree):
        return None
    return found


def stored(flags: Flags, worktree: Worktree) -> Profile | None:
    text = flags.get(f"profile {worktree.root}")
    if not text:
        return None
    fields: Any = quick_json.parse(text)
    if not fields or fields["version"] != handover.__version__:
        return None
    clients = {name: ClientProfile(**client) for name, client in fields["clients"].items()}
    return Profile(**{**fields, "clients": clients, "personal": bodies.from_stored(fields["personal"])})


def put(flags: Flags, worktree: Worktree, profile: Profile) -> None:
    clients = {name: client.fields() for name, client in profile.clients.items()}
    personal = bodies.to_stored(profile.personal)
    text = quick_json.dump({**profile.fields(), "clients": clients, "personal": personal})
    if flags.get(f"profile {worktree.root}") != text:
        flags.put(f"profile {worktree.root}", text)
