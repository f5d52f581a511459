"""The clients' config folders that a hook or a variable has named. Hooks import this: standard library only."""

import os

from handover.host import folders

NAME = "homes"
# The variable by which a user gives each client another folder, and with it another account.
VARIABLES = {
    "claude": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "pi": "PI_CODING_AGENT_DIR",
    "gemini": "GEMINI_CLI_HOME",
    "copilot": "COPILOT_HOME",
    "qwen": "QWEN_HOME",
}


def in_environment(agent: str) -> str:
    named = os.environ.get(VARIABLES.get(agent, ""), "")
    return named and os.path.abspath(os.path.expanduser(named))


def remembered(agent: str) -> list[str]:
    lines = folders.read_small(os.path.join(folders.data_folder(), NAME)).splitlines()
    return [line.partition(" ")[2] for line in lines if line.startswith(f"{agent} ")]


def remember(agent: str) -> None:
    """Keep the folder that this process's environment names."""
    named = in_environment(agent)
    if not named or not named.isprintable() or named in remembered(agent):
        return
    try:
        with open(os.path.join(folders.data_folder(), NAME), "ab") as file:
            file.write(f"{agent} {named}\n".encode())
    except OSError:  # The next hook tries again.
        return
