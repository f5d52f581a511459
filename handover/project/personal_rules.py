"""The user's rules for every project: a text file beside their settings, with one rule on each line.

They are given to agents and are written into no note, since any note file can end up in a repository.
"""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from handover.errors import HandoverError
from handover.host import files, folders
from handover.model import events
from handover.model.items import (
    EVERYWHERE,
    Item,
    Kind,
    Origin,
    Provenance,
    RuleItem,
    RuleStatus,
    item_id,
    make_item,
)
from handover.privacy import Cleaner
from handover.text import lazy_regex, one_line, printable

_BULLET = lazy_regex(r"^[-*•] ")
_MASK = "[a personal rule]"
# Fewer letters than this stand in other sentences by chance.
_SHORTEST_MASKED = 8


def file() -> Path:
    return Path(folders.config_folder(), "rules.txt")


def _lines() -> list[str]:
    try:
        return files.read_text(file()).splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise HandoverError(f"{file()} cannot be read: {error.strerror}.") from None


def _text(line: str) -> str:
    return _BULLET.sub("", one_line(printable(line)))


def rules(clean: Cleaner) -> list[Item]:
    """A line that starts with `#` is a comment."""
    texts = [text for line in _lines() if (text := _text(line)) and not line.lstrip().startswith("#")]
    if not texts:
        return []
    written = file().stat().st_mtime
    sources = (Provenance(at=written - len(texts) + number) for number in range(len(texts)))
    made = (
        make_item(RuleItem, clean(text), EVERYWHERE, Origin.HAND, source, status=RuleStatus.PERSONAL)
        for text, source in zip(texts, sources, strict=True)
    )
    return list({rule.id: rule for rule in made}.values())


def masker(clean: Cleaner) -> Callable[[events.Event], events.Event]:
    """Takes the rules out of what an agent says, since it may repeat its brief, and a note may be tracked."""
    try:
        worded = [re.findall(r"[^\W_]+", rule.text) for rule in rules(clean)]
    except HandoverError:  # Then no brief has them either.
        worded = []
    forms = [
        r"[\W_]{1,8}".join(words) for words in worded if len("".join(words).encode()) >= _SHORTEST_MASKED
    ]
    if not forms:
        return lambda event: event
    longest_first = "|".join(sorted(forms, key=len, reverse=True))
    found = re.compile(rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])", re.IGNORECASE)
    return lambda event: _masked(event, lambda text: found.sub(_MASK, text))


def _masked(event: events.Event, mask: Callable[[str], str]) -> events.Event:
    match event:
        case events.Reply() | events.Plan():
            return replace(event, text=mask(event.text))
        case events.Todos():
            entries = tuple(
                (mask(text), done) for text, done in event.entries if mask(text).strip(" .!") != _MASK
            )
            return replace(event, entries=entries, active=tuple(map(mask, event.active)))
        case events.Command() if "handover" in event.line:
            return replace(event, line=mask(event.line), output=mask(event.output))
        case events.Started() | events.Background() if "handover" in event.line:
            return replace(event, line=mask(event.line))
    return event


def add(rule: Item) -> None:
    lines = _lines()
    if rule.id not in (item_id(Kind.RULE, _text(line)) for line in lines):
        _write([*lines, f"- {rule.text}"])


def remove(rule: Item, clean: Cleaner) -> None:
    _write([line for line in _lines() if item_id(Kind.RULE, clean(_text(line))) != rule.id])


def _write(lines: list[str]) -> None:
    file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.write_atomic(file(), "".join(line + "\n" for line in lines), 0o600)
