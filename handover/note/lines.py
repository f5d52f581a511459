"""What the parts of a note share: its style, and its own words."""

from msgspec import Struct

from handover import agents, config
from handover.note.fit import Line as Line
from handover.note.header import Words


class Style(Struct, frozen=True):
    language: str = "en"
    # A shared note has no dates, which would differ between clones, and by default quotes no dialogue.
    shared: bool = False
    dialogue: bool = True
    # A brief is paid for at every start, so it has no old answers, and no pastes that their turn has dealt with.
    terse: bool = False
    # Lines that mention these words get space first.
    topic: str = ""


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def words_in(language: str) -> Words:
    return Words(config.load("wording")[language if language in ("en", "ja") else "en"], agents.title)


def say(language: str, phrase: str, **values: object) -> str:
    return words_in(language).say(phrase, **values)
