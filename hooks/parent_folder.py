"""Sessions that were started in a folder above the repositories that they work in.

The hook of a folder that is no project imports this: standard library only.
"""

import os

from handover.hooks.payload import Payload
from handover.host import everywhere, folders, journal
from handover.host.folders import Worktree, read_small
from handover.store import inbox

_OPEN = ".open"


def bookmark(session: str) -> str:
    """A file that holds how far the session has been looked through, and the repository that it last worked in."""
    return os.path.join(folders.state_folder(), folders.ABOVE, inbox.file_name(session))


def last_place(session: str) -> Worktree | None:
    root = read_small(bookmark(session)).partition(" ")[2] if session else ""
    return folders.locate(root) if os.path.isdir(root) else None


def may_hold_projects(worktree: Worktree) -> bool:
    if os.path.exists(everywhere.file()) and (
        not worktree.git or worktree.root == os.path.realpath(os.path.expanduser("~"))
    ):
        return True
    start = os.path.join(worktree.root, "")
    return any(root.startswith(start) for root in folders.listed_roots(folders.data_folder()))


def open_mark(session: str) -> str:
    """A file that is there from a prompt until a hook reports the turn's end, which Codex does not at a limit."""
    return os.path.join(folders.state_folder(), folders.ABOVE, _OPEN, inbox.file_name(session))


def note_prompt(worktree: Worktree, agent: str, payload: Payload) -> None:
    session, transcript = payload.text("session_id"), payload.text("transcript_path")
    if session and transcript:
        path = open_mark(session)
        os.makedirs(os.path.dirname(os.path.dirname(path)), mode=0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(
                "\0".join((agent, session, os.path.abspath(transcript), worktree.root)).encode(
                    "utf-8", "replace"
                )
            )


def open_turns(worktree: Worktree) -> list[list[str]]:
    """The agent, session, transcript and folder of each that may be at work in this project without its knowing."""
    folder = os.path.join(folders.state_folder(), folders.ABOVE, _OPEN)
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        pointers = read_small(os.path.join(folder, name)).split("\0")
        is_above = pointers[3:] and worktree.root.startswith(os.path.join(pointers[3], ""))
        if is_above and not journal.last(worktree.state, journal.SESSION, session=pointers[1]):
            found.append(pointers)
    return found


def send_scout(worktree: Worktree, agent: str, event: str, payload: Payload) -> None:
    """Only the transcript shows where the turn worked, and the agent must not wait for that to be read."""
    from handover.host import accounts, system

    pointers = (payload.text("session_id"), os.path.abspath(payload.text("transcript_path")), worktree.root)
    process = accounts.as_text(accounts.of_client(agent, pointers[0]))  # The scout is no child of the client.
    system.spawn_detached([*system.PYTHON, "-m", "handover.hooks.scout", agent, event, *pointers, process])
