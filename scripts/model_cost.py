"""Replay a folder of transcripts at their real timing, and count the model's calls and prompt bytes.

Time is simulated. Each turn is read by the product when it ends, the product's own policy says when a call
is due, and the product builds that call's prompt. A fixed answer of a usual size stands in for the model.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from handover.agents import transcript
from handover.ingest import catch_up, summaries
from handover.model import events
from handover.project import Project, location
from handover.store.rows import Session, Turn
from handover.store.store import Store
from handover.summarize import answer
from handover.tasks import when_to_call_model
from support.machine import Machine

MOST_CALLS_A_TURN, MOST_BYTES_A_TURN = 0.25, 4096


class Moment(Struct, frozen=True):
    """The end of a turn, or the moment before a compaction."""

    offset: int
    at: float
    compacts: bool = False


def moments(path: Path) -> Iterator[Moment]:
    cursor, last = transcript.Cursor(), None
    for event in transcript.read(path, transcript.require_agent(path), cursor):
        begins = isinstance(event, events.Request) and bool(event.key)
        if last and (begins or isinstance(event, events.Compaction)):
            yield Moment(last.offset, last.at, not begins)
        if begins or (last and not isinstance(event, events.Label | events.Usage)):
            last = Moment(_line_end(path, cursor.offset), event.at)
    if last:
        yield Moment(path.stat().st_size, last.at)


def _line_end(path: Path, offset: int) -> int:
    with path.open("rb") as file:
        file.seek(max(offset - 1, 0))
        file.readline()
        return file.tell()


class Replay(Struct):
    store: Store
    quiet: float
    prompts: list[str] = []

    def play(self, source: Path) -> int:
        """Returns the number of turns."""
        project, data, ends = self.store.project, source.read_bytes(), list(moments(source))
        path, agent = project.root.parent / source.name, transcript.require_agent(source)
        self.store.sessions.enroll(Session("s", agent.name, str(path), str(project.root), "main"))
        for end, following in zip(ends, [*ends[1:], None], strict=True):
            path.write_bytes(data[: end.offset])
            catch_up.read_session(self.store, "s")
            is_urgent = end.compacts or following is None
            if (
                when_to_call_model.quiet_at(end.at, self._size(), is_urgent, self.quiet)
                <= (following or end).at
            ):
                self._call()
        return sum(not end.compacts for end in ends)

    def _unsent(self) -> list[Turn]:
        session = self.store.sessions.get("s")
        turns = (self.store.turns.numbered("s", number + 1) for number in range(session.progress.turn))
        return [turn for turn in turns if turn and turn.digest and turn.topic]

    def _size(self) -> int:
        return sum(len(turn.digest.encode()) for turn in self._unsent())

    def _call(self) -> None:
        if turns := self._unsent():
            asked = summaries.question(self.store, turns)
            self.prompts.append(asked.prompt.text)
            checked = answer.check(_usual_answer(turns[-1].id), asked.prompt, self.store.project.cleaner)
            with self.store.transaction():
                summaries.apply(self.store, checked, asked)


def _usual_answer(turn: int) -> str:
    lines = [{"kind": kind, "text": f"{kind} {turn} " * 12, "turn": turn} for kind in ("decision", "attempt")]
    return json.dumps({"title": "A title of six short words", "state": "Where it is. " * 30, "add": lines})


def replayed(source: Path, quiet: float | None) -> tuple[int, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(folder)
        os.environ.clear()
        os.environ.update(machine.env, HANDOVER_NO_WORKER="1")
        project = Project.at(machine.project().root)
        project = Project(location.provide(project.worktree, in_repository=False))
        project.switch_to(["claude", "codex"], "on")
        with Store.open(project) as store:
            if quiet is None:
                quiet = project.settings.summarizer.quiet_seconds
            replay = Replay(store, quiet)
            return replay.play(source), replay.prompts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--glob", default="*/*.jsonl", help="which of its files")
    parser.add_argument("--quiet-seconds", type=float, help="instead of the default")
    parser.add_argument("--show", action="store_true", help="print each prompt")
    options = parser.parse_args()
    turns, prompts = 0, []
    for source in sorted(options.corpus.resolve().glob(options.glob)):
        count, sent = replayed(source, options.quiet_seconds)
        print(f"{source.name}: {count} turns, {len(sent)} calls, {len(''.join(sent).encode())} bytes")
        if options.show:
            print("".join(sent), end="")
        turns, prompts = turns + count, prompts + sent
    if not turns:
        parser.error("no turn was found")
    calls, size = len(prompts) / turns, len("".join(prompts).encode()) / turns
    print(f"{turns} turns, {len(prompts)} calls\ncalls a turn: {calls:.3f}\nprompt bytes a turn: {size:.0f}")
    return int(calls > MOST_CALLS_A_TURN or size > MOST_BYTES_A_TURN)


if __name__ == "__main__":
    sys.exit(main())
