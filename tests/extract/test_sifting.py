"""What is dropped before redaction changes no line of a note."""

from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from handover import slices
from handover.extract.context import Progress, SessionContext
from handover.extract.session import Extractor
from handover.extract.sifting import only_shown
from handover.model import events
from handover.model.events import Ending
from handover.model.items import MOST_REQUESTS, DoneItem, FailureItem, FileItem, RequestItem, only
from handover.model.ledger import Ledger
from handover.privacy import Cleaner
from handover.project import whole_session
from support.transcripts import Claude

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def run(line, exit=0, output=""):
    return [events.Working(0), events.Started(0, line), events.Command(0, line, exit, output)]


STEPS = [
    [events.Request(0, "Add the tax", "key")],
    [events.Request(0, "Round the total", "key")],
    [events.Request(0, "continue", "key")],
    [events.Request(0, "And the tests too")],
    [events.Reply(0, "I will look at the cart.", final=False)],
    [events.Reply(0, "It is in.")],
    [events.Reply(0, "Pushed. Shall I go on?")],
    [events.Working(0), events.Usage(0, 500), events.Working(0, found=40), events.Usage(0, 900)],
    [events.Working(0), events.FileChange(0, "cart.py")],
    [events.Ended(0, Ending.ANSWERED)],
    [events.Ended(0, Ending.LIMIT, "Limit reached")],
    [events.Ended(0, Ending.INTERRUPTED)],
    [events.Rewind(0, 1)],
    [events.Compaction(0, "So far")],
    [events.Started(0, "./deploy"), events.Declined(0, "./deploy")],
    run("./deploy", 0, "deployed"),
    run("./deploy", 1, "no route"),
    run("git push"),
    run("pytest", 0, "3 passed"),
    run("pytest", 1, "FAILED test_total"),
]


def extracted(found):
    """The open items, without the times, which tick on with each item."""
    extractor = Extractor(SessionContext(Ledger(), Progress(), "claude", "one"))
    for event in found:
        extractor.apply(event)
    extractor.flush()
    items = sorted(extractor.context.ledger.all(), key=lambda item: item.source.at)
    return [
        replace(item, source=replace(item.source, at=0)) for item in items
    ], extractor.context.progress.tokens


@settings(max_examples=400)
@given(st.lists(st.sampled_from(STEPS), max_size=25))
def test_what_is_not_shown_changes_no_open_item(steps):
    found = [replace(event, at=at) for at, event in enumerate(chain(STEPS[0], *steps), 1)]
    assert extracted(only_shown(found).values()) == extracted(found)


def test_only_the_last_run_of_a_command_and_the_closing_reply_are_kept():
    remark, closing = events.Reply(0, "I will deploy.", final=False), events.Reply(0, "It is live.")
    found = [remark, *run("./deploy", 0, "first"), *run("./deploy", 0, "second"), closing, *STEPS[0]]
    shown = only_shown(found).values()
    assert [event.output for event in shown if isinstance(event, events.Command)] == ["second"]
    assert [event.text for event in shown if isinstance(event, events.Reply)] == ["", "It is live."]


@pytest.fixture
def long_session(machine, monkeypatch):
    monkeypatch.setattr(slices, "_SLICE_EVENTS", 50)
    session = Claude(machine.folder / "session.jsonl", "/srv/shop")
    session.user("Add the tax").run("pytest", 1, "FAILED test_total").run("sed -i s/a/b/ cart.py")
    session.run("git commit -m Tax", 0, f"[main 1a2b3c4] Use {TOKEN}").reply("The tax is in.")
    session.user("Mend the test").run("pytest", 0, "3 passed").reply("It passes.")
    for number in range(3 * MOST_REQUESTS):
        session.turn(f"Add feature {number}", f"Feature {number} is in.")
    return whole_session.read(session.turn("Lint it", failing="ruff check").path, Cleaner()).items


def test_of_commands_long_ago_the_files_and_commits_stay(long_session):
    assert [item.text for item in only(FileItem, long_session)] == ["cart.py"]
    assert [(item.commit, item.text) for item in only(DoneItem, long_session)] == [
        ("1a2b3c4", "Use [redacted]")
    ]


def test_a_failure_long_ago_does_not_outlast_its_fix(long_session):
    assert [item.text for item in only(FailureItem, long_session)] == ["ruff check"]


def test_each_request_of_a_long_session_keeps_its_answer(long_session):
    requests = only(RequestItem, long_session)
    assert requests[0].answer == "The tax is in." and all(request.answer for request in requests)
