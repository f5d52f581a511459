"""Which worktree a hook is for, also where its session was started in a folder above the repositories that it works in.

Standard library only.
"""

import os

from handover.hooks.delivery import TURN_ENDS, Delivery
from handover.host import everywhere, folders, journal
from handover.host.folders import Worktree, read_small
from handover.store import inbox

# A longer name of a transcripts' folder is cut, and gets a hash.
_LONGEST_NAME = 200
_OPEN = ".open"


def of_folder(hook: Delivery) -> Worktree:
    """The working directory follows the agent's `cd`; the session stays with its own repository."""
    worktree = _settled(hook, hook.payload.text("cwd") or os.getcwd())
    launched = os.environ.get(hook.agent.upper() + "_PROJECT_DIR")
    if launched and _settled(hook, launched).state != worktree.state:
        return _settled(hook, _moved_to(hook) or launched)
    return worktree


def _settled(hook: Delivery, folder: str) -> Worktree:
    worktree = folders.locate(folder)
    if worktree.is_settled:
        return worktree
    hook.load_library()
    from handover.commands import access

    return access.first_use(folder).worktree


def _moved_to(hook: Delivery) -> str:
    """After `/cd` the variable stays as it was, and only the transcript's folder is named after the new one."""
    name = _letters(os.path.basename(os.path.dirname(hook.payload.text("transcript_path"))))
    folder = hook.payload.text("cwd")
    while name and folder != os.path.dirname(folder):
        is_cut = len(folder) > _LONGEST_NAME and name.startswith(_letters(folder[:_LONGEST_NAME]))
        if is_cut or _letters(folder) == name:
            return folder
        folder = os.path.dirname(folder)
    return ""


def _letters(path: str) -> str:
    return "".join(char for char in path if char.isascii() and char.isalnum())


def of_session(hook: Delivery) -> Worktree:
    """Serve `on --everywhere`, and a session that works in a repository below its own folder."""
    if everywhere.is_undecided(hook.worktree):
        hook.load_library()
        from handover.commands.everywhere import decide
        from handover.project import Project

        decide(Project(hook.worktree))
        hook.worktree = of_folder(hook)  # A submodule is now part of the repository around it.
    if os.path.isdir(hook.worktree.state) or not _may_hold_projects(hook.worktree):
        return hook.worktree
    if not hook.session:
        return hook.worktree

    if hook.event in TURN_ENDS:
        hook.complete_payload()
        _send_scout(hook)
    elif hook.event == "UserPromptSubmit" and hook.payload.text("transcript_path"):
        _note_open_turn(hook)
    last_root = read_small(offset_file(hook.session)).partition(" ")[2]
    return folders.locate(last_root) if os.path.isdir(last_root) else hook.worktree


def _may_hold_projects(worktree: Worktree) -> bool:
    if os.path.exists(everywhere.file()):
        if not worktree.git or worktree.root == os.path.realpath(os.path.expanduser("~")):
            return True
    start = os.path.join(worktree.root, "")
    return any(root.startswith(start) for root in folders.listed_roots(folders.data_folder()))


def _send_scout(hook: Delivery) -> None:
    """Only the transcript shows where the turn worked, and the agent must not wait for that to be read."""
    from handover.host import accounts, system

    transcript = os.path.abspath(hook.payload.text("transcript_path"))
    process = accounts.as_text(
        accounts.of_client(hook.agent, hook.session)
    )  # The scout is no child of the client.
    arguments = (hook.agent, hook.event, hook.session, transcript, hook.worktree.root, process)
    system.spawn_detached([*system.PYTHON, "-m", "handover.hooks.scout", *arguments])


def _note_open_turn(hook: Delivery) -> None:
    path = open_turn_file(hook.session)
    os.makedirs(os.path.dirname(os.path.dirname(path)), mode=0o700, exist_ok=True)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    transcript = os.path.abspath(hook.payload.text("transcript_path"))
    with open(path, "wb") as file:
        file.write(
            "\0".join((hook.agent, hook.session, transcript, hook.worktree.root)).encode("utf-8", "replace")
        )


def offset_file(session: str) -> str:
    """It holds how far the session has been looked through, and the repository that it last worked in."""
    return os.path.join(folders.state_folder(), folders.ABOVE, inbox.file_name(session))


def open_turn_file(session: str) -> str:
    """It is there from a prompt until a hook reports the turn's end, which Codex does not at a limit."""
    return os.path.join(folders.state_folder(), folders.ABOVE, _OPEN, inbox.file_name(session))


def open_turns_above(worktree: Worktree) -> list[list[str]]:
    """The agent, session, transcript and folder of each that may be at work in this project without its knowing."""
    folder = os.path.join(folders.state_folder(), folders.ABOVE, _OPEN)
    if not os.path.isdir(folder):
        return []
    found = []
    for name in os.listdir(folder):
        pointers = read_small(os.path.join(folder, name)).split("\0")
        is_above = pointers[3:] and worktree.root.startswith(os.path.join(pointers[3], ""))
        if is_above and not journal.last(worktree.state, journal.SESSION, session=pointers[1]):
            found.append(pointers)
    return found
