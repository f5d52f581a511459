"""Our hook's command line, and the other values that pass between an installer and its callers."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.host import system

# Its name tells our hooks from anyone else's.
LAUNCHER_VARIABLE = "handover_launcher"
# For hooks that a repository or the plugin brings, which cannot know where anything is installed.
PORTABLE = "command -v handover >/dev/null 2>&1 && handover hook --agent {agent} || true"
_PORTABLE_POWERSHELL = (
    "if (Get-Command handover -ErrorAction Ignore) {{ handover hook --agent {agent} }}; exit 0"
)
_HOME = "$HOME"


def is_ours(command: str) -> bool:
    return f"{LAUNCHER_VARIABLE}=sys.argv[1]" in command or "&& handover hook --agent " in command


class InstalledHook(Struct, frozen=True):
    """One hook in a client's settings, ours or anyone's."""

    # By our name for it.
    event: str
    command: str
    # Its words, where no shell is involved.
    argv: tuple[str, ...] = ()

    def paths(self) -> tuple[str, str]:
        """The Python and the launcher that a hook of ours names, or nothing."""
        try:
            words = list(self.argv) or shlex.split(self.command.removeprefix("& "))
            return _expanded(words[0]), _expanded(words[words.index("-c") + 2])
        except (ValueError, IndexError):
            return "", ""


class HookCommand(Struct, frozen=True):
    """Our hook, in each form that a client may need."""

    agent: str
    # What runs it on this machine. Without these it finds `handover` on PATH, as a repository's hook must.
    argv: tuple[str, ...] = ()
    # Whether paths start from the home folder, so that machines with different homes can share the line.
    from_home: bool = False
    # Tells this machine's hooks from those of another that shares the settings, which must stay.
    replaces: Callable[[InstalledHook], bool] = lambda _: True

    def then(self, *words: str) -> "HookCommand":
        """With more arguments, such as our name for an event. The hook from PATH takes none."""
        if not self.argv:
            return self
        return replace(self, argv=(*self.argv, *words))

    @property
    def posix(self) -> str:
        if not self.argv:
            return PORTABLE.format(agent=self.agent)
        quote = _quoted_from_home if self.from_home else shlex.quote
        return " ".join(map(quote, self.argv)) + system.POSIX_NEVER_FAIL

    @property
    def powershell(self) -> str:
        if not self.argv:
            return _PORTABLE_POWERSHELL.format(agent=self.agent)
        return system.powershell_line(list(self.argv)) + "; exit 0"


class SettingsEdit(Struct, frozen=True):
    """A change of one file that is worked out and not yet made, so that a bad file stops all before any write."""

    is_needed: bool
    apply: Callable[[], object]


class HookObstacle(Struct, frozen=True):
    """Something in the client's own settings that keeps installed hooks from running."""

    detail: str
    remedy: str


def _expanded(word: str) -> str:
    if word.startswith(_HOME + "/"):
        return str(Path.home()) + word.removeprefix(_HOME)
    return word


def _quoted_from_home(word: str) -> str:
    home = str(Path.home())
    if word.startswith(home + os.sep):
        return f'"{_HOME}"{shlex.quote(word.removeprefix(home))}'
    return shlex.quote(word)
