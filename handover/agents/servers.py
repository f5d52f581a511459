"""Our MCP server in a client's settings."""

from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from handover.agents.hook_file import HookFile
from handover.agents.installers import JsonHooks
from handover.agents.readers import Json, table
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


class ServerEntries:
    """An entry in the shape that most clients share."""

    def server_in(self, entry: Json) -> Server:
        return Server((str(entry.get("command")), *words(entry.get("args"))), table(entry.get("env")))

    def pointing(self, server: Server) -> Json:
        return {"command": server.argv[0], "args": list(server.argv[1:]), "env": dict(server.env)}

    def repointed(self, entry: Json, server: Server) -> Json:
        """What else the user has set in our entry stays."""
        return entry | self.pointing(Server(server.argv, {**self.server_in(entry).env, **server.env}))


class JsonServers(ServerEntries):
    """For a client that lists its MCP servers in a JSON file."""

    key = "mcpServers"

    def __init__(self, file: Callable[[], Path], extra: Json, commented: bool = False) -> None:
        """`extra` is what a new entry says besides how the server starts."""
        self._file, self._extra, self._editor = file, extra, JsonHooks()
        self._editor.commented = commented

    def file(self) -> Path:
        return self._file()

    def registered(self) -> Server | None:
        return self._registered_in(self.file())

    def register(self, server: Server) -> None:
        file = self._editor.opened(self.file())
        servers = file.data[self.key] = section(file.data, self.key, file.path)
        servers[NAME] = self.repointed(servers.get(NAME, self._extra), server)
        self._editor.save(file)

    def unregister(self) -> None:
        file = self._editor.opened(self.file())
        table(file.data.get(self.key)).pop(NAME, None)
        drop_if_emptied(file, self.key)
        self._editor.save(file)

    def tidy(self) -> None:
        """The entry is all that there is."""

    def _registered_in(self, path: Path) -> Server | None:
        servers = section(self._editor.opened(path).data, self.key, path)
        if NAME not in servers:
            return None
        return self.server_in(table(servers[NAME]))


def drop_if_emptied(file: HookFile, *keys: str) -> None:
    """Drop an empty value and the objects that held only it, unless they were there, empty, before we came."""
    holder = file.data
    for key in keys[:-1]:
        holder = table(holder.get(key))
    if keys and not holder.get(keys[-1]) and "/" + "/".join(keys) not in file.blanks:
        holder.pop(keys[-1], None)
        drop_if_emptied(file, *keys[:-1])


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
