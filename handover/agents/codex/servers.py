"""Our MCP server in Codex's `config.toml`. Codex runs a read-only tool without asking."""

import contextlib
import tomllib
from pathlib import Path

from handover.agents.base import Json, table
from handover.agents.codex import settings
from handover.agents.installing.memos import memo
from handover.agents.serving import NAME, Entries, Server, section
from handover.errors import HandoverError
from handover.host import files

_KEY = "mcp_servers"


class CodexServers(Entries):
    def file(self) -> Path:
        return settings.home() / "config.toml"

    def registered(self) -> Server | None:
        servers = section(_parsed(self._text()), _KEY, self.file())
        return self.server_in(table(servers[NAME])) if NAME in servers else None

    def register(self, server: Server) -> None:
        text = self._text()
        entry = self.repointed(table(_parsed(text).get(_KEY)).get(NAME, {}), server)
        self._write(text, _holding(text, entry))

    def unregister(self) -> None:
        text = self._text()
        self._write(text, _holding(text, None))

    def tidy(self) -> None:
        """A file that we made goes, if it is empty again."""
        path, created = self.file(), memo("created", self.file())
        if created.exists() and path.is_file() and not path.is_symlink() and not path.read_bytes().strip():
            path.unlink()
            created.unlink()

    def _text(self) -> str:
        """With the BOM and the line ends that it has."""
        try:
            text = files.read_bytes(self.file()).decode("utf-8")
            _parsed(text)
        except FileNotFoundError:
            return ""
        except (ValueError, RecursionError) as error:
            raise HandoverError(
                f"{self.file()} is not valid TOML in UTF-8 ({error}). Correct it and run this again."
            ) from None
        return text

    def _write(self, before: str, after: str) -> None:
        path = self.file()
        if self._text() != before:
            raise HandoverError(f"{path} was changed by another program just now. Run this again.")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            memo("created", path).touch()
        files.write_atomic(path, after, 0o600)


def _parsed(text: str) -> Json:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _holding(text: str, entry: Json | None) -> str:
    """The text with this entry, or with none. All else must mean what it did."""
    from handover.host import toml_editor

    keys = (_KEY, NAME)
    with contextlib.suppress(ValueError):
        edited = toml_editor.remove(text, keys) if entry is None else toml_editor.put(text, keys, entry)
        if _apart(_parsed(edited)) == (_apart(_parsed(text))[0], entry):
            return edited
    raise HandoverError(
        f"`{_KEY}` in Codex's config.toml cannot be edited safely. Write each server as a table."
    )


def _apart(values: Json) -> tuple[Json, object]:
    """All that is the user's, and our entry."""
    servers = dict(table(values.get(_KEY)))
    ours = servers.pop(NAME, None)
    return values | {_KEY: servers}, ours
