"""The installer of a client that loads every file in a folder, so that ours can be ours alone."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from handover.agents.installing.defaults import Defaults
from handover.agents.installing.values import Command, Edit, Hook, is_ours
from handover.agents.versions import Version
from handover.errors import HandoverError
from handover.host import files

_LIMIT = 1024 * 1024


class OwnFile(Defaults):
    """A client says where the file is, and how hooks are written in it."""

    def hook(self, command: Command, event: str) -> Hook:
        raise NotImplementedError

    def render(self, hooks: list[Hook]) -> str:
        raise NotImplementedError

    def parse(self, text: str) -> list[Hook]:
        """The hooks in what `render` wrote. Other text may raise."""
        raise NotImplementedError

    def installed(self, path: Path) -> list[Hook]:
        try:
            return self.parse(_text(path))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return []

    def installing(
        self,
        path: Path,
        command: Command,
        events: Collection[str],
        unknown: Collection[str] = (),
        version: Version | None = None,
    ) -> Edit:
        found = self.installed(path)
        if _text(path).strip() and not any(is_ours(hook.command) for hook in found):
            raise HandoverError(f"{path} was not written by handover. Rename it and run this again.")
        kept = [hook for hook in found if not is_ours(hook.command) or hook.event not in (*events, *unknown)]
        return self._holding(path, [*kept, *(self.hook(command, event) for event in events)])

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> Edit:
        found = self.installed(path)
        doomed = [
            hook for hook in found if matches(hook.command) and (events is None or hook.event in events)
        ]
        kept = [hook for hook in found if hook not in doomed]
        return Edit(bool(doomed), self._holding(path, kept).apply)

    def _holding(self, path: Path, hooks: list[Hook]) -> Edit:
        text = self.render(sorted(hooks, key=lambda hook: hook.event)) if hooks else ""
        return Edit(text != _text(path), partial(_write, path, text))


def _text(path: Path) -> str:
    try:
        return files.read_bytes(path, _LIMIT).decode("utf-8", "replace")
    except FileNotFoundError:
        return ""


def _write(path: Path, text: str) -> None:
    if text:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomic(path, text.encode())
    else:
        path.unlink(missing_ok=True)
