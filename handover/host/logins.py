"""What a client's files and command line say of its login and server.

A hook notes this during the session, and the same functions read it again before a call. The per-turn hook imports
this: standard library only, with neither `json` nor `tomllib`, which each take longer than the whole hook.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from handover.host.accounts import Process

    Variables = Mapping[str, str | None]


def _bytes(*parts: str) -> bytes:
    try:
        with open(os.path.join(*parts), "rb") as file:
            return file.read()
    except (OSError, ValueError):
        return b""


def _text(*parts: str) -> str:
    data = _bytes(*parts)
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8", "replace").lstrip("\ufeff")


def _from(data: bytes, word: bytes) -> str:
    """A little text from the quote before a word on. Claude Code's state can be megabytes long."""
    start = data.find(word)
    if start <= 0:
        return ""
    return data[start - 1 : start + 8000].decode("utf-8", "replace")


def _string(text: str, key: str) -> str:
    """The first value of a key in JSON text, still escaped, if that is a string."""
    position = text.find(f'"{key}"')
    if position < 0:
        return ""
    rest = text[position + len(key) + 2 : position + 8000].lstrip(": \t\r\n")
    if not rest.startswith('"'):
        return ""
    return rest[1:].replace("\\\\", "\0").replace('\\"', "\1").partition('"')[0]


def _home(env: "Variables") -> str:
    return env.get("HOME") or os.path.expanduser("~")


def written(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0.0


class Files:
    """What is known of one client. Each answer is empty where it has no such thing."""

    # The variable in which the client names its process, and the starts of those that it keeps from its hooks.
    pid_variable = ""
    hidden_variables: tuple[str, ...] = ()

    def login(self, env: "Variables") -> str:
        """Who is logged in. It may hold a key."""
        return ""

    def settings(self, env: "Variables", profile: str) -> str:
        """The settings that choose a server or a key, and none of those that change from day to day."""
        return ""

    def settings_written(self, env: "Variables", process: "Process") -> float:
        """When those last changed, for a client that reads them some time before its first hook."""
        return 0.0

    def override(self, process: "Process") -> str:
        """The name of an option by which the session left the stored settings. Never its value."""
        return ""

    def profile(self, process: "Process") -> str:
        return ""

    def is_server(self, process: "Process") -> bool:
        return False

    def may_hold_an_older_login(self, env: "Variables", process: "Process") -> bool:
        return False


class _Claude(Files):
    pid_variable = "CLAUDE_PID"
    hidden_variables = ("CLAUDE_CODE_OAUTH_", "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR")
    _KEY_SOURCES = (
        *("apiKeyHelper", "awsCredentialExport", "awsAuthRefresh", "gcpAuthRefresh"),
        "CLAUDE_CODE_OAUTH_TOKEN",
    )

    def login(self, env: "Variables") -> str:
        state = _bytes(os.path.expanduser(env.get("CLAUDE_CONFIG_DIR") or _home(env)), ".claude.json")
        account, key = _from(state, b'oauthAccount"'), _from(state, b'primaryApiKey"')
        ids = [_string(account, name) for name in ("accountUuid", "organizationUuid")]
        return " ".join([*ids, _string(key, "primaryApiKey")]).strip()

    def settings(self, env: "Variables", profile: str) -> str:
        """Their variables are left out, since a hook inherits those."""
        folder = env.get("CLAUDE_CONFIG_DIR") or os.path.join(_home(env), ".claude")
        text = _text(os.path.expanduser(folder), "settings.json")
        return "\n".join(_string(text, key) for key in self._KEY_SOURCES)

    def override(self, process: "Process") -> str:
        if any("user" not in sources for sources in process.option("--setting-sources")):
            return "--setting-sources"
        for name in ("--settings", "--managed-settings"):
            for value in process.option(name):
                text = self._settings_text(value)
                if not text or any(key in text for key in self._KEY_SOURCES):
                    return name
        return ""

    def _settings_text(self, value: str) -> str:
        """JSON, or a file's name. A pipe, as `<(…)` makes, has been read and may never end."""
        if value.lstrip().startswith("{"):
            return value
        path = os.path.join(os.environ.get("CLAUDE_PROJECT_DIR", ""), value)
        if path.startswith("/dev/") or not os.path.isfile(path):
            return ""
        return _text(path)


class _Codex(Files):
    _ROUTING_WORDS = ("provider", "base_url", "login", "auth", "profile", "workspace_id")
    _OTHER_TABLES = ("mcp_servers", "projects", "hooks", "plugins", "tui", "notice", "permissions", "apps")

    def _folder(self, env: "Variables") -> str:
        return os.path.expanduser(env.get("CODEX_HOME") or os.path.join(_home(env), ".codex"))

    def login(self, env: "Variables") -> str:
        stored = _text(self._folder(env), "auth.json")
        return _string(stored, "account_id") or _string(stored, "OPENAI_API_KEY")

    def _configs(self, env: "Variables", profile: str) -> list[str]:
        names = ["config.toml"]
        if profile:
            names.append(f"{profile}.config.toml")
        return [os.path.join(self._folder(env), name) for name in names]

    def settings(self, env: "Variables", profile: str) -> str:
        texts = map(_text, self._configs(env, profile))
        lines = [line for text in texts for line in self._routing_lines(text)]
        return "\n".join([*lines, *_text(self._folder(env), ".env").split()])

    def _routing_lines(self, text: str) -> list[str]:
        lines, table = [], ""
        for line in map(str.strip, text.splitlines()):
            if line.startswith("[") and line.partition("#")[0].rstrip().endswith("]"):
                table = line.lstrip("[ ")
            elif line and not line.startswith("#") and not table.startswith(self._OTHER_TABLES):
                if "model_providers" in table or self._routes(line.partition("=")[0]) or "base_url" in line:
                    lines.append(f"{table} {line}")
        return lines

    def _routes(self, key: str) -> bool:
        key = key.strip()
        return not key.startswith(self._OTHER_TABLES) and any(word in key for word in self._ROUTING_WORDS)

    def settings_written(self, env: "Variables", process: "Process") -> float:
        return max(map(written, self._configs(env, self.profile(process))))

    def override(self, process: "Process") -> str:
        if process.option("--ignore-user-config"):
            return "--ignore-user-config"
        for setting in process.option("-c", "--config"):
            key = setting.partition("=")[0].partition(".")[0].strip()
            # The rollout names the provider that was chosen.
            if key != "model_provider" and key.isidentifier() and self._routes(key):
                return f"-c {key}"
        return ""

    def profile(self, process: "Process") -> str:
        name = "".join(process.option("-p", "--profile")[-1:])
        if not all(char.isalnum() or char in "-_." for char in name):
            return ""
        return name

    def is_server(self, process: "Process") -> bool:
        return "app-server" in process.arguments

    def may_hold_an_older_login(self, env: "Variables", process: "Process") -> bool:
        """A running Codex goes on with its key after `codex login`. Renewing a ChatGPT login rewrites the file too."""
        path = os.path.join(self._folder(env), "auth.json")
        if written(path) <= process.started:
            return False
        return self.is_server(process) or not _string(_text(path), "account_id")


BY_AGENT: dict[str, Files] = {"claude": _Claude(), "codex": _Codex()}
