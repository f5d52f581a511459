"""`handover.summarize.digest`. Events now arrive redacted."""

from dataclasses import replace

from handover import events
from handover.facts import shell
from handover.privacy import Cleaner
from handover.privacy.events import cleaned
from handover.summarize.digest import extended


def extend(digest: str, event: events.Event, clean: Cleaner) -> str:
    if isinstance(event, events.Command) and shell.parse(event.line).main.role < shell.Role.ACTION:
        return digest
    if isinstance(event, events.FileChange):
        event = replace(event, path="/".join(event.path.replace("\\", "/").split("/")[-3:]))
    return extended(digest, cleaned(event, clean))
