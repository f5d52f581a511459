"""The sessions of the clients that `run` has started. Their hooks name them."""

import os

from handover.host import journal
from handover.host.places import Place
from handover.store import inbox

VARIABLE = "HANDOVER_RUN"


def _flag(run: str) -> str:
    return f"run {run}"


def begin(place: Place, run: str) -> None:
    with inbox.Inbox(place, patience=10) as box:
        box.flags.put(_flag(run))


def end(place: Place, run: str) -> None:
    with inbox.Inbox(place) as box:
        box.flags.drop(_flag(run))


def report(box: inbox.Inbox, agent: str, session: str) -> None:
    """Called by a session's first hook. Only the first session is the client's own for certain."""
    run = os.environ.get(VARIABLE, "")
    named = box.flags.get(_flag(run)) if run.startswith(f"{agent}-") else None
    if named is None:
        return
    if not named:
        journal.amend_session(box.place.state, session, launched=True)
    box.flags.put(_flag(run), f"{named}{session}\n")


def sessions(place: Place, run: str) -> list[str]:
    with inbox.Inbox(place) as box:
        return (box.flags.get(_flag(run)) or "").splitlines()
