"""Stands in for what a living client keeps on disk."""

import fcntl
import json
import os


class Alive:
    """A session's client, in this process, from now until `end`."""

    def __init__(self, machine, session, status="busy"):
        self.session, self._lock = session, None
        if session.agent == "claude":
            self._file = machine.home / f".claude/sessions/{session.id}.json"
        else:
            self._file = machine.home / f".codex/thread-writer-locks/{session.id}.lock"
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self.be(status)

    def be(self, status):
        if self.session.agent == "claude":
            self._file.write_text(
                json.dumps({"pid": os.getpid(), "sessionId": self.session.id, "status": status})
            )
        elif self._lock is None:
            self._lock = open(self._file, "w")  # noqa: SIM115
            fcntl.flock(self._lock, fcntl.LOCK_EX)

    def kill(self):
        """The files stay as they were."""
        if self._lock:
            self._lock.close()
        else:
            self._file.write_text(json.dumps({**json.loads(self._file.read_text()), "procStart": "1"}))
