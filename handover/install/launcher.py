"""The installed hook command, and the launcher that it loads.

Codex trusts a hash of the command, so the command never changes; all that can change is in the
launcher. The command names no script, because Python exits 2 for a missing one, and exit code 2
blocks the user's prompt.
"""

import os
import subprocess
import sys
from pathlib import Path

import handover
from handover import config
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import files, places, system

MARK = "handover_launcher"
BOOTSTRAP = f"import os,sys;{MARK}=sys.argv[1];os.path.isfile({MARK}) and exec(open({MARK},'rb').read())"
# For hooks that a repository or the plugin brings, which cannot know where anything is installed.
PORTABLE = "command -v handover >/dev/null 2>&1 && handover hook --agent {agent} || true"
_TEXT = """\
# Written by `handover setup`. The hooks in the agents' settings load this file.
import os, sys
try:
    for name, folder in {folders!r}:
        os.environ.setdefault(name, folder)
    if os.path.isdir({package!r}):
        sys.path.append({parent!r})
    else:  # The environment was rebuilt, perhaps for another version of Python.
        import site
        site.main()
    import handover
    handover.__path__.extend({siblings!r})
    from handover.hooks.entry import main
    if sys.argv[3:] == ["--check"]:
        os.write(1, b"ready")
    else:
        main(*sys.argv[2:])
finally:
    os._exit(0)
"""


def path() -> Path:
    return Path(places.data_folder(), "launcher.py")


def text() -> str:
    package = os.path.dirname(handover.__file__)
    folders = {"DATA": places.data_folder(), "STATE": places.state_folder(), "CONFIG": places.config_folder()}
    # In an editable install `hooks` and its siblings lie beside the package, not inside it.
    siblings = [folder] if (folder := os.path.dirname(config.FOLDER)) != package else []
    pinned = [(f"HANDOVER_{name}_DIR", folder) for name, folder in folders.items()]
    return _TEXT.format(folders=pinned, package=package, parent=os.path.dirname(package), siblings=siblings)


def is_current() -> bool:
    return path().is_file() and path().read_bytes() == text().encode()


def write() -> bool:
    """Write the launcher, and tell whether that changed it."""
    if is_current():
        return False
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.write_atomic(path(), text(), 0o600)
    return True


def argv(agent: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-c", BOOTSTRAP, str(path()), agent]


def is_ours(command: str) -> bool:
    return f"{MARK}=sys.argv[1]" in command or "&& handover hook --agent " in command


def check(agent: Agent) -> None:
    """Run the stored command once, the way that the agent will."""
    handler = agent.installer.handler([*argv(agent.name), "--check"], "Stop")
    command = [handler["command"], *handler["args"]] if "args" in handler else handler["command"]
    done = subprocess.run(
        command, shell="args" not in handler, input=b"", capture_output=True, creationflags=system.NO_WINDOW
    )
    if done.stdout != b"ready":
        raise HandoverError(
            f"The hook command does not run with {sys.executable}. Install handover again, with pipx or uv."
        )
