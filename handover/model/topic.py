"""A topic is one piece of work: a goal, the sessions that pursued it, and an end.

Hooks import this: standard library only, and so without `Ending` and `Closed`, whose values it spells out.
"""

from handover.model.record import Record

AT_WORK, CUT, STOPPED, OPEN, FINISHED, DONE = "at work", "cut", "stopped", "open", "finished", "done"
# It was imported from a past session, and was never open here.
HISTORY = "history"
# The `taker` of a topic on which a client is being started, until a hook names its session.
LAUNCH = "launch"
# The `pulled_into` of a topic whose pull was undone.
NOWHERE = "nowhere"
# The modes in which a turn may change nothing.
PLAN, READ_ONLY = "plan", "read-only"


class Topic(Record):
    id: str
    branch: str
    started: float
    updated: float
    # Its last turn: whose it was, when it began, how it ended, and where HEAD stood then.
    agent: str = ""
    session: str = ""
    asked: float = 0.0
    ending: str = "answered"
    resets: float = 0.0
    commit: str = ""
    attended: bool = True
    # One of `Closed`, once it is done.
    closed: str = ""
    closed_at: float = 0.0
    # The topic that it became part of.
    joined: str = ""
    # The agent and the session that have taken it and have no turn in it yet, and since when.
    handed_to: str = ""
    handed_at: float = 0.0
    taker: str = ""
    # How to ask whether whoever has it is alive. See `host.presence`.
    probe: str = ""
    # The worktree of its last turn.
    root: str = ""
    # By this machine's clock: when its first request was made, when its last turn was written, and when a hook
    # last reported it.
    began: float = 0.0
    received: float = 0.0
    reported: float = 0.0
    # Whether a limit or an error ever ended one of its turns.
    was_cut: bool = False
    # `PLAN` or `READ_ONLY`, if its last turn was to change nothing.
    mode: str = ""
    # Whether a tracked note said how its last turn ended. That counts for as long as it has no session.
    told_by_note: bool = False
    # Its last `push`: when, and through which remote or file.
    sent_at: float = 0.0
    sent_through: str = ""
    sent_to_colleague: bool = False
    # Its last `pull`: when, and the worktree that got the files, if that is not its own.
    pulled_at: float = 0.0
    pulled_into: str = ""
    pulled_from_colleague: bool = False
    # The rest is not stored. `store.topic_ranking` finds it out from the clients, git and the items.
    found: str = ""
    is_question: bool = False
    uncommitted: frozenset[str] = frozenset()

    @property
    def state(self) -> str:
        if self.closed == HISTORY:
            return HISTORY
        if self.closed:
            return DONE
        if self.found:
            return self.found
        return {"answered": OPEN, "interrupted": STOPPED}.get(self.ending, CUT)

    def stored_fields(self) -> dict[str, object]:
        names = list(self.fields())
        return {name: getattr(self, name) for name in names[: names.index("found")]}

    @property
    def is_told_by_note(self) -> bool:
        return bool(self.told_by_note) and not self.session

    @property
    def is_sent_away(self) -> bool:
        return self.sent_at > self.pulled_at

    @property
    def waits_elsewhere(self) -> bool:
        """Whether it was sent away, and has not gone on here since."""
        return self.is_sent_away and self.sent_at > self.received

    @property
    def is_pull_undone(self) -> bool:
        return self.pulled_into == NOWHERE and not self.is_sent_away

    @property
    def files_written(self) -> float:
        """When its files were last written as part of it, or 0 if that is not known."""
        if not self.session:
            return 0.0
        return max(self.updated, self.pulled_at)

    @property
    def has_unanswered_turn(self) -> bool:
        return not self.closed and self.ending != "answered"

    @property
    def is_unfinished(self) -> bool:
        return self.state in (AT_WORK, CUT, STOPPED, OPEN)

    @property
    def coarse_state(self) -> str:
        """What JSON calls the state: cut, open, done or history."""
        if self.closed:
            return self.state
        return CUT if self.has_unanswered_turn else OPEN

    @property
    def holder(self) -> str:
        """The agent that has it, or had it last."""
        if self.state == AT_WORK and self.taker:
            return self.handed_to
        return self.agent
