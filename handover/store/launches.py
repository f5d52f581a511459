"""How a client that is started on a topic tells its first session which one.

Each start has a ticket of its own in the client's environment, so two terminals share nothing.
Hooks import this: standard library only.
"""

import os

from handover.store.flags import Flags

VARIABLE = "HANDOVER_LAUNCH"


def issue(flags: Flags, agent: str, topic: str) -> dict[str, str]:
    """The variable to start the client with."""
    ticket = f"{agent}-{os.urandom(8).hex()}"
    flags.put(f"launch {ticket}", topic)
    return {VARIABLE: ticket}


def redeem(flags: Flags, agent: str, session: str) -> str:
    """The topic's id, for the first session alone: later ones in that client, and those that it starts, inherit the ticket."""
    ticket = os.environ.get(VARIABLE, "")
    if not ticket.startswith(f"{agent}-"):
        return ""
    topic, _, holder = (flags.get(f"launch {ticket}") or "").partition(" ")
    if topic and not holder:
        flags.put(f"launch {ticket}", f"{topic} {session}")
    return topic if holder in ("", session) else ""
