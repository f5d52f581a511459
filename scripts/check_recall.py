"""For the corpus check: how often real prompts bring up earlier work, and whether it is the right work.

All the sessions go into one project. No model runs, so the corpus's labels of decisions and failed attempts stand
in for its lines, and the labels of goals for first prompts about earlier work.
"""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from handover.extract import terms
from handover.store import recall
from support.machine import Project

_ADD = """insert or ignore into item (id, kind, text, branch, topic, origin, agent, session, turn, at, state, reason,
    status, context, outcome, current, runs, resets, section, markdown)
    values (?, 'decision', ?, 'main', ?, 'model', '', '', 0, 0, 'open', '', '', '', '', 0, 0, 0, '', '')"""


def labels(corpus: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each label with its session's transcript. That of a checkpoint counts for the last session before it."""
    for path in sorted(corpus.glob("*/*.facts.json")):
        transcript = path.with_name(path.name.replace(".facts.json", ".jsonl"))
        yield from ((transcript, label) for label in json.loads(path.read_bytes())["facts"])
    for path in sorted(corpus.glob("series/*/labels.json")):
        series = json.loads(path.read_bytes())
        for point in series["checkpoints"]:
            transcript = path.with_name(series["sessions"][point["after"] - 1]["file"])
            yield from ((transcript, label) for label in point["must"])


@contextlib.contextmanager
def without(database: sqlite3.Connection, topic: str) -> Iterator[None]:
    """A prompt is not looked up in its own topic."""
    for table in ("topic_words", "term"):
        database.execute(f"delete from {table} where topic = ?", (topic,))
    yield
    database.rollback()


def measure(project: Project, corpus: Path, more_prompts: list[str]) -> dict[str, tuple[int, int]]:
    project.on().run("import", *corpus.glob("series/*/*.jsonl"), *corpus.glob("c*/*.jsonl"))
    topics = {Path(path): topic for path, topic in project.sql("select transcript, topic from session")}
    labeled = [(topics[path], label["kind"], label["text"]) for path, label in labels(corpus)]
    lines = [(topic, text) for topic, kind, text in labeled if kind in ("decision", "attempt", "constraint")]
    for number, (topic, text) in enumerate(lines):
        project.sql(_ADD, f"line{number}", text, topic)
    project.run("search", "anything", exit=None)  # It brings the indexes up to date.
    prompts = project.sql("select topic, prompt, number = 1 from turn where prompt != ''")
    goals = {text: topic for topic, kind, text in labeled if kind == "goal"}
    common = set(terms.common_words())
    recalled, pointed = [], []
    with contextlib.closing(sqlite3.connect(project.state / "handover.db")) as database:
        for topic, prompt, is_first in (*prompts, *(("-", prompt, True) for prompt in more_prompts)):
            with without(database, topic):
                recalled.append(bool(recall.named_items(database, prompt)))
                if is_first:
                    pointed.append(bool(recall.matching_topics(database, prompt, common)))
        found = [(recall.matching_topics(database, text, common), topic) for text, topic in goals.items()]
    return {
        f"prompts that bring up one of {len(lines)} lines": (sum(recalled), len(recalled)),
        "first prompts that get a pointer": (sum(pointed), len(pointed)),
        "goals whose topic is pointed at first": (sum(got[:1] == [own] for got, own in found), len(found)),
        "goals that point at other topics only": (
            sum(bool(got) and own not in got for got, own in found),
            len(found),
        ),
    }
