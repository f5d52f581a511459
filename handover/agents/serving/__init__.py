"""Our MCP server in a client's settings."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from handover.agents.base import Json, table
from handover.errors import HandoverError

NAME, TOOL = "handover", "search"
# With -E and -P no file of a repository is imported. They also tell our entry from one that a user wrote.
ARGUMENTS = ("-E", "-P", "-m", "handover", "mcp")
# The variable by which an entry tells the server which agent asks.
ASKER = "HANDOVER_MCP_AGENT"


class Server(Struct, frozen=True):
    """How a client starts a server."""

    argv: tuple[str, ...]
    env: Mapping[str, str]

    @property
    def is_ours(self) -> bool:
        return self.argv[1:] == ARGUMENTS

    def runs_as(self, other: "Server") -> bool:
        """It may have more variables, which the user added."""
        return self.argv == other.argv and other.env.items() <= self.env.items()


class Entries:
    """An entry in the shape that most clients share."""

    def server_in(self, entry: Json) -> Server:
        return Server((str(entry.get("command")), *words(entry.get("args"))), table(entry.get("env")))

    def pointing(self, server: Server) -> Json:
        return {"command": server.argv[0], "args": list(server.argv[1:]), "env": dict(server.env)}

    def repointed(self, entry: Json, server: Server) -> Json:
        """What else the user has set in our entry stays."""
        return entry | self.pointing(Server(server.argv, {**self.server_in(entry).env, **server.env}))


def words(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def section(settings: Json, key: str, path: Path) -> Json:
    """A table of the settings, which is empty if they have none."""
    found = settings.get(key, {})
    if not isinstance(found, dict):
        raise HandoverError(
            f"{path}: `{key}` should hold names with their values. Correct it and run this again."
        )
    return found
