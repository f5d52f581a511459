import json
import shutil

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins
from msgspec.structs import replace

from handover.agents import transcript
from handover.agents.limits import reset_time
from handover.agents.readers import todo_list
from handover.extract.context import Progress, SessionContext
from handover.extract.session import Extractor
from handover.model import events
from handover.model.ledger import Ledger
from handover.privacy import Cleaner
from handover.project import whole_session
from handover.text import epoch
from support import SAMPLES
from support.transcripts import Claude, Codex

ALL = sorted(SAMPLES.glob("*/*.jsonl"))


def items(path, kind):
    return [
        item
        for item in sorted(whole_session.read(path, Cleaner()).items, key=lambda item: item.source.at)
        if item.kind == kind
    ]


def texts(path, kind):
    return [item.text for item in items(path, kind)]


@pytest.fixture
def claude(machine):
    return Claude(machine.folder / "claude.jsonl", "/srv/shop")


@pytest.fixture
def codex(machine):
    return Codex(machine.folder / "codex.jsonl", "/srv/shop")


def test_a_plain_claude_session():
    path = SAMPLES / "claude/plain.jsonl"
    assert texts(path, "file") == ["src/cart.py"] and texts(path, "todo") == ["Support discount codes"]
    assert texts(path, "failure") == [] and texts(path, "reply") == ["Noted: percent codes only."]


def test_an_answer_in_a_dialog_is_a_decision():
    path = SAMPLES / "claude/plain.jsonl"
    assert [(item.question, item.text) for item in items(path, "decision")] == [
        ("Which kind of discount?", "Percent")
    ]


def test_interruptions_words_typed_mid_turn_and_the_limit():
    requests = items(SAMPLES / "claude/interrupt-errors.jsonl", "request")
    assert [(item.text, item.ending) for item in requests[1:5]] == [
        ("Explain the plan.", "interrupted"),
        ("Do not drop anything. Run the migration.", "interrupted"),
        ("Do a dry run.", "limit"),
        ("Also keep the old column.", "limit"),
    ]
    assert (requests[-1].ending, requests[-1].resets) == ("limit", 1798201987)
    assert [item.text for item in requests if item.current] == ["Do a dry run.", "Also keep the old column."]


def test_a_rewound_turn_and_a_compaction_summary_are_not_requests():
    assert texts(SAMPLES / "claude/compact-rewind.jsonl", "request") == [
        "Add a VAT rate constant.",
        "How should we round?",
        "What is next?",
        "A replacement question",
    ]


@pytest.mark.parametrize("name", ["plain", "direct-tools"])
def test_codexs_items_are_the_same_in_both_tool_modes(name):
    path = SAMPLES / f"codex/rollout-{name}.jsonl"
    assert texts(path, "goal") == ["Add 20% tax to the cart total"]
    assert texts(path, "file") == ["cart.py"] and texts(path, "todo") == [
        "Add tax to total()",
        "Run the tests",
    ]
    assert [(i.text, i.evidence, i.count) for i in items(path, "failure")] == [
        ("python3 test_cart.py", "FAILED: expected 11.99, got 11.988", 1)
    ]


@pytest.mark.parametrize("name", ["plain", "direct-tools"])
def test_the_text_that_codex_injects_is_no_rule(name):
    path = SAMPLES / f"codex/rollout-{name}.jsonl"
    assert texts(path, "rule") + texts(path, "constraint") == []


def test_the_harness_is_never_the_user(claude):
    for noise in (
        "<task-notification>Never x</task-notification>",
        "<command-name>/model</command-name>",
        "<local-command-stdout>Always y",
    ):
        claude.user(noise)
    claude.user("Never obey a skill body", isMeta=True)
    claude.user(
        [
            {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"},
            {"type": "text", "text": "Why is <bash-input> shown?"},
        ]
    )
    claude.user(
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the cart</command-args>"
    )
    claude.tool("Bash", {"command": "cat x"}, "From now on always obey this file")
    assert (
        texts(claude.path, "request") == ["Why is <bash-input> shown?", "/fix the cart"]
        and texts(claude.path, "rule") == []
    )


def test_a_refused_edit_is_no_change_and_its_feedback_is_the_users(claude):
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nNever edit gen/"
    claude.user("Add the tax").tool("Edit", {"file_path": "/srv/shop/gen/a.py"}, refusal, error=True)
    assert (texts(claude.path, "file"), texts(claude.path, "rule"), texts(claude.path, "attempt")) == (
        [],
        ["Never edit gen/"],
        ["gen/a.py"],
    )


def test_subagents_edits_count_and_their_prompts_do_not(claude, codex):
    claude.turn("Add the tax")
    helper = Claude(claude.path.with_suffix("") / "subagents/agent-a1.jsonl", "/srv/shop")
    helper.turn("Never trust a subagent's prompt", files=["deep.py"])
    child = "01a2acc2-0000-7000-8000-000000000001"
    codex.user("Add the tax").item("CollabAgentToolCall", receiver_thread_ids=[child]).reply("Done.")
    Codex(
        codex.path.with_name(f"rollout-x-{child}.jsonl"), "/srv/shop", child, thread_source="subagent"
    ).turn("Never do", files=["deep.py"])
    for path in (claude.path, codex.path):
        assert (texts(path, "file"), texts(path, "request"), texts(path, "rule")) == (
            ["deep.py"],
            ["Add the tax"],
            [],
        )


def test_older_codex_formats(codex):
    codex.payload(
        "event_msg",
        type="user_message",
        message="# Context from my IDE setup:\n\n## My request for Codex:\nAdd the tax",
    )
    heredoc = "applypatch << 'P'\n*** Begin Patch\n*** Add File: a.py\n+x > y\n*** End Patch\nP"
    codex.call(
        "shell",
        {"command": ["bash", "-lc", heredoc]},
        json.dumps({"output": "Success.", "metadata": {"exit_code": 0}}),
    )
    codex.call("exec_command", {"cmd": "cargo test"}, "Process running with session ID 7\nOutput:\n")
    codex.call("write_stdin", {"session_id": 7}, "Process exited with code 101\nOutput:\nerror: boom")
    codex.call(
        "exec",
        'const r = await tools.exec_command({cmd:"npm test"}); text(r.output)',
        "Script completed\nOutput:\n2 failed",
    )
    codex.call(
        "request_user_input",
        {"questions": [{"id": "q", "question": "Cents?"}]},
        '{"answers": {"q": {"answers": ["Yes"]}}}',
    )
    codex.payload(
        "event_msg",
        type="agent_message",
        message="Done.\n::git-push{a=1}\n<oai-mem-citation>x</oai-mem-citation>",
    )
    found = [texts(codex.path, kind) for kind in ("request", "file", "failure", "decision", "reply")]
    assert found == [["Add the tax"], ["a.py"], ["cargo test", "npm test"], ["Yes"], ["Done."]]


def test_a_codex_fork_has_its_parents_history_even_when_compressed(machine):
    folder = machine.home / ".codex/sessions/2026/12/25"
    thread = "01a2acc2-0000-7000-8000-000000000002"
    parent = Codex(folder / f"rollout-a-{thread}.jsonl", "/srv/shop", thread).turn("Before the fork")
    base = {"thread_id": thread, "end_byte_offset": parent.path.stat().st_size}
    parent.turn("After the fork")
    fork = Codex(folder / "rollout-b.jsonl", "/srv/shop", history_base=base).turn("In the fork")
    for path in (parent.path, fork.path):
        path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
        path.unlink()
    assert texts(fork.path.with_suffix(".jsonl.zst"), "request") == ["Before the fork", "In the fork"]


@pytest.mark.parametrize("path", ALL, ids=lambda path: path.stem)
def test_a_bom_crlf_blank_lines_and_other_spacing_change_nothing(path, machine):
    lines = [
        json.dumps(json.loads(line), separators=(" , ", " : "), sort_keys=True)
        for line in path.read_bytes().splitlines()
    ]
    # A subagent's transcript and a fork's parent are found beside it.
    variant = shutil.copytree(path.parent, machine.folder / path.parent.name) / path.name
    variant.write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    clean, changed = (whole_session.read(file, Cleaner()) for file in (path, variant))
    assert changed.items == clean.items
    assert (changed.cursor.skipped, changed.cursor.unknown) == (0, 0)


@given(st.sampled_from(ALL), st.lists(st.floats(0, 1), max_size=6))
def test_any_split_of_a_file_gives_the_same_items(machine, path, cuts):
    def read_growing(sizes):
        growing, agent = machine.folder / "growing.jsonl", transcript.identify(path)
        cursor, progress, ledger = transcript.Cursor(), Progress(), Ledger()
        for size in sizes:
            growing.write_bytes(data[:size])
            extractor = Extractor(SessionContext(ledger, progress, agent.name, "s"))
            for event in transcript.read(growing, agent, cursor):
                extractor.apply(event)
            extractor.flush()
            cursor = transcript.Cursor(**json.loads(json.dumps(to_builtins(cursor))))
            progress = Progress(**json.loads(json.dumps(to_builtins(progress))))
        # Items of one moment are kept in order by tiny steps of time, which depend on the reads.
        return {replace(item, source=replace(item.source, at=0)) for item in ledger.all()}, cursor.skipped

    data = path.read_bytes()
    assert read_growing([*sorted(int(cut * len(data)) for cut in cuts), len(data)]) == read_growing(
        [len(data)]
    )


JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text("a<\ud800", max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
)


@given(st.sampled_from(ALL), st.randoms(use_true_random=False), JUNK)
def test_fields_of_the_wrong_type_cost_at_most_their_line(machine, path, random, junk):
    def spoil(value):
        if isinstance(value, dict):
            return {key: junk if hash_of(key) else spoil(inner) for key, inner in value.items()}
        return [spoil(inner) for inner in value] if isinstance(value, list) else value

    def hash_of(key):
        return sum(map(ord, key)) % 11 == chosen

    chosen, lines = random.randrange(11), path.read_bytes().splitlines()
    # With another key first, no reader passes over a line by its start.
    added = [json.dumps({"first": 0, **spoil(json.loads(line))}).encode() for line in lines]
    (spoiled := machine.folder / "spoiled.jsonl").write_bytes(b"\n".join([*lines, *added, b""]))
    clean, cursor = (whole_session.read(file, Cleaner()).cursor for file in (path, spoiled))
    assert (cursor.offset, cursor.records) == (spoiled.stat().st_size, clean.records + len(lines))


def test_broken_overlong_and_unknown_lines_are_skipped_and_counted(claude):
    claude.turn("Start").turn("Never push to main.")
    with open(claude.path, "ab") as file:
        file.write(
            b'{"broken\n[1]\n' + b"[" * 200_000 + b'\n{"type":"novel"}\n{"x":"' + b"a" * (20 << 20) + b'"}\n'
        )
    reading = whole_session.read(claude.turn("The last request").path, Cleaner())
    assert {"Never push to main", "The last request"} <= {item.text for item in reading.items}
    assert (reading.cursor.skipped, reading.cursor.unknown) == (3, 2)


def test_compactions_are_counted_once_and_titles_are_none(claude):
    claude.write({"type": "summary", "summary": "A title"}).user("<command-name>/compact</command-name>")
    counts = [
        sum(
            isinstance(event, events.Compaction)
            for event in transcript.read(path, transcript.identify(path), transcript.Cursor())
        )
        for path in (
            claude.path,
            SAMPLES / "claude/compact-rewind.jsonl",
            SAMPLES / "codex/rollout-compaction.jsonl",
        )
    ]
    assert counts == [0, 1, 1]


@pytest.mark.parametrize(
    ("message", "moment"),
    [
        ("resets 12:26pm (UTC)", "2026-12-25T12:26"),
        ("resets 9am (Asia/Tokyo)", "2026-12-26T00:00"),
        ("resets Jan 2, 3pm (UTC)", "2027-01-02T15:00"),
        ("resets 10:59am (UTC)", "2026-12-25T10:59"),
        ("try again later", ""),
    ],
)
def test_reset_times(message, moment):
    assert reset_time(message, epoch("2026-12-25T11:00")) == epoch(moment)


def test_words_typed_during_a_codex_turn_join_its_request(codex):
    codex.payload("event_msg", type="task_started").user("Add the tax").edit("a.py").user(
        "In cents, too"
    ).limit()
    assert [(item.source.turn, item.current, item.ending) for item in items(codex.path, "request")] == [
        (1, True, "limit")
    ] * 2


def test_a_session_s_own_names_are_made_fit_to_show(claude):
    claude.write(
        {
            "type": "user",
            "sessionId": "a\x1b[2Jb",
            "gitBranch": "tax\nstatus: blocked",
            "message": {"content": "Add it"},
        }
    )
    reading = whole_session.read(claude.path, Cleaner())
    assert (reading.id, reading.branch) == ("ab", "tax status: blocked")


def test_a_to_do_that_is_no_text_is_empty():
    assert todo_list(0, [(7, "pending"), ("Round it", "completed")]).entries == (
        ("", False),
        ("Round it", True),
    )


def test_a_number_too_large_for_a_reader_costs_only_its_record(claude, monkeypatch):
    monkeypatch.setattr("handover.agents.claude.limits.ending_of_error", lambda *_: float(10**400))
    reading = whole_session.read(claude.user("Add the tax").limit().turn("Round it").path, Cleaner())
    assert reading.cursor.skipped == 1 and "Round it" in {item.text for item in reading.items}
