"""Which sessions have heard all the news of their branch. Each prompt asks, so this is standard library only.

A session that is up to date has a flag, and any other session that works on the branch takes it down.
A missing flag only means that the ledger has to be asked.
"""

import os

from handover.host.places import Place
from handover.store import inbox

FLAGS = "heard"


def _name(branch: str, session: str) -> str:
    return f"{inbox.file_name(branch)}.{inbox.file_name(session)}"


def has_all(place: Place, branch: str, session: str) -> bool:
    return os.path.exists(place.file(FLAGS, _name(branch, session)))


def raise_flag(place: Place, branch: str, session: str) -> None:
    """Do this before asking the ledger, so that work which comes in between takes it down again."""
    try:
        path = os.path.join(inbox.subfolder(place, FLAGS), _name(branch, session))
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError:
        return


def lower_flag(place: Place, branch: str, session: str) -> None:
    _remove(place, _name(branch, session))


def tell_others(place: Place, branch: str, session: str) -> None:
    """This session works on the branch."""
    try:
        names = os.listdir(place.file(FLAGS))
    except OSError:
        return
    own, start = _name(branch, session), _name(branch, "")
    for name in names:
        if name != own and name.startswith(start):
            _remove(place, name)


def _remove(place: Place, name: str) -> None:
    try:
        os.remove(place.file(FLAGS, name))
    except OSError:
        return
