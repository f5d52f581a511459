"""The installed hook command, and the launcher that it loads.

Codex trusts a hash of the command, so the command never changes; all that can change is in the
launcher. The command names no script, because Python exits 2 for a missing one, and exit code 2
blocks the user's prompt.
"""

import os
import sys
from pathlib import Path

import handover
from handover import config
from handover.agents.capabilities import Agent
from handover.agents.hook_command import LAUNCHER_VARIABLE, HookCommand, InstalledHook
from handover.errors import HandoverError
from handover.host import files, system
from handover.host.folders import config_folder, data_folder, read_small, state_folder

BOOTSTRAP = (
    f"import os,sys;{LAUNCHER_VARIABLE}=sys.argv[1];"
    f"os.path.isfile({LAUNCHER_VARIABLE}) and exec(open({LAUNCHER_VARIABLE},'rb').read())"
)
# Each Python that this machine's hooks have named.
PYTHONS = "pythons"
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
    return Path(data_folder(), "launcher.py")


def python() -> str:
    """This Python, by the name that the hooks have for it: an environment has `python`, `python3` and more."""
    this = Path(sys.executable)
    for known in map(Path, reversed(_pythons())):
        if known.parent == this.parent and known.exists() and known.samefile(this):
            return str(known)
    return sys.executable


def pinned_folders() -> dict[str, str]:
    """The variables that lead to the user's folders in whatever environment a client passes on."""
    folders = {"DATA": data_folder(), "STATE": state_folder(), "CONFIG": config_folder()}
    return {f"HANDOVER_{name}_DIR": folder for name, folder in folders.items()}


def text() -> str:
    package = os.path.dirname(handover.__file__)
    # In an editable install `hooks` and its siblings lie beside the package, not inside it.
    siblings = list({os.path.dirname(config.FOLDER)} - {package})
    pinned = list(pinned_folders().items())
    return _TEXT.format(folders=pinned, package=package, parent=os.path.dirname(package), siblings=siblings)


def is_current() -> bool:
    return path().is_file() and path().read_bytes() == text().encode()


def write() -> bool:
    """Write the launcher, and tell whether that changed it."""
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    this, known = python(), _pythons()
    if this not in known:
        files.write_atomic(path().with_name(PYTHONS), "\n".join([*known, this]), 0o600)
    if is_current():
        return False
    files.write_atomic(path(), text(), 0o600)
    return True


def argv(agent: str, data_folder: Path | None = None) -> list[str]:
    file = data_folder / path().name if data_folder else path()
    return [python(), "-I", "-S", "-c", BOOTSTRAP, str(file), agent]


def command(agent: str) -> HookCommand:
    return HookCommand(agent, tuple(argv(agent)), from_home=not system.WINDOWS, replaces=is_from_here)


def is_from_here(hook: InstalledHook) -> bool:
    """Whether this machine wrote a hook of ours, and not another that shares the settings file."""
    named, file = hook.paths()
    # Read as a POSIX line, PowerShell's doubled quote is lost.
    if file.replace("'", "") != str(path()).replace("'", ""):
        # It is ours too if the data folder has moved since.
        return not file or (Path(file).is_relative_to(Path.home()) and os.path.exists(file))
    return "$HOME" not in hook.command or named in (*_pythons(), sys.executable)


def check(agent: Agent) -> None:
    """Run the stored command once, the way that the agent will."""
    trial = agent.installer.trial(command(agent.name).then("--check"))
    if (system.output_of(trial) or "").strip() != "ready":
        raise HandoverError(
            f"The hook command does not run with {python()}. Install handover again, with pipx or uv."
        )


def _pythons() -> list[str]:
    return read_small(str(path().with_name(PYTHONS))).splitlines()
