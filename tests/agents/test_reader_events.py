"""The events that the readers give for plans, commands, endings and the user's words."""

import json

import pytest

from handover import agents
from handover.agents import transcript
from handover.model.events import (
    Answer,
    Command,
    Declined,
    Ended,
    Ending,
    Label,
    Plan,
    Reply,
    Request,
    Started,
    Todos,
    Working,
)
from handover.privacy import Cleaner
from support import SAMPLES
from support.transcripts import Claude, Codex

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
STEPS = "# Tax {}\n\n1. Add the rate\n2. Test it"


def read(source, *kinds):
    path = SAMPLES / f"{source}.jsonl" if isinstance(source, str) else source.path
    cursor = transcript.Cursor()
    found = list(transcript.read(path, transcript.identify(path), cursor))
    assert (cursor.skipped, cursor.unknown) == (0, 0)
    return [event for event in found if isinstance(event, kinds)]


def turns(source):
    return [request.text for request in read(source, Request) if request.key]


def ends(source):
    return [
        (event.what, "declined") if isinstance(event, Declined) else (event.line, event.exit)
        for event in read(source, Command, Declined)
    ]


def plans(source):
    return [(plan.text, plan.approved) for plan in read(source, Plan)]


@pytest.fixture
def claude(machine):
    return Claude(machine.folder / "claude.jsonl", "/srv/shop")


@pytest.fixture
def codex(machine):
    return Codex(machine.folder / "codex.jsonl", "/srv/shop")


@pytest.fixture(params=[Claude, Codex])
def client(request):
    return request.param


def test_a_turn_cut_while_working(client, machine):
    session = client(machine.folder / "s.jsonl", "/srv/shop").user("Add the tax").plan("1. Rate")
    session.todos("x Rate", "> Round", "Test").say("Testing now.").start("make test").interrupt()
    *_, todos, remark, started, ended = read(session, Todos, Reply, Started, Command, Ended)
    assert (todos.entries, todos.active) == ((("Rate", True), ("Round", False), ("Test", False)), ("Round",))
    assert (remark.final, started.line, ended.how) == (False, "make test", Ending.INTERRUPTED)
    assert plans(session)[0] == ("1. Rate", False) and plans(session)[-1][1]


def test_a_script_and_a_person_take_turns_in_one_session(client, machine):
    session = client(machine.folder / "s.jsonl", "/srv/shop", attended=False).turn("One")
    session.attended = True
    session.turn("Two")
    session.attended = False
    assert [request.attended for request in read(session.turn("Three"), Request)] == [False, True, False]


def test_real_sessions_say_who_attends():
    assert [r.attended for r in read("claude/background-commands", Request)][:2] == [False, True]
    assert [r.attended for r in read("codex/rollout-plan", Request)] == [False, True, True, True, False]


def test_apps_built_on_an_sdk_are_attended(claude, machine):
    claude.user("Add the tax", entrypoint="sdk-ts", promptSource="sdk")
    app = Codex(machine.folder / "app.jsonl", "/srv/shop", source="exec", originator="codex_sdk_ts")
    app.payload("event_msg", type="task_started", turn_attribution={"turn_trigger": "exec"}).user(
        "Add the tax"
    )
    assert [read(session, Request)[0].attended for session in (claude, app)] == [True, True]


def test_attendance_is_known_before_the_first_request(client, machine):
    session = client(machine.folder / "s.jsonl", "/srv/shop", attended=False)
    if client is Claude:
        session.record("attachment", attachment={"type": "hook_success"})
    cursor = transcript.Cursor()
    list(transcript.read(session.path, agents.get(session.agent), cursor))
    assert cursor.state["attended"] is False


def test_only_the_plan_that_the_user_accepted_is_approved():
    proposed = [(STEPS.format(1), False), (STEPS.format(2), False)]
    assert plans("claude/plan") == [*proposed, (STEPS.format(2), True), (STEPS.format(3), False)]
    assert all(plan.path.startswith("/home/dev/.claude/plans/") for plan in read("claude/plan", Plan))
    assert [(r.text, bool(r.key)) for r in read("claude/plan", Request)][:3] == [
        ("/plan add a tax to the cart", True),
        ("write it down", True),
        ("use cents", False),
    ]


def test_an_edited_plan_is_approved_as_edited(claude):
    result = "User has approved your plan.\n\n## Approved Plan (edited by user):\n1. Round"
    assert plans(claude.tool("ExitPlanMode", {"plan": "1. Rate"}, result))[-1] == ("1. Round", True)


def test_a_fresh_session_for_a_plan_names_its_parent():
    label, request, plan = read("claude/plan-fresh", Label, Request, Plan)
    assert (label.name, label.value) == ("parent", "d4ed83a7-6e9f-45f6-ba77-bf01e0843181")
    assert request.key and request.text == "Implement the following plan:\nuse cents"
    assert (plan.text, plan.approved) == ("# Tax 1\n\n1. Add", True)


def test_a_fork_names_its_parent_once(claude):
    claude.user("One", forkedFrom={"sessionId": "abc"}).user("Two", forkedFrom={"sessionId": "abc"})
    assert [type(event) for event in read(claude, Label, Request)] == [Label, Request, Request]
    assert [label.value for label in read("codex/rollout-fork", Label)] == [
        "01a2acc2-abfc-7e02-ae66-0af24a887f8f"
    ]


def test_a_plan_of_codexs_is_approved_by_the_next_request():
    assert plans("codex/rollout-plan") == [(STEPS.format(1), False), ("", True), (STEPS.format(2), False)]


def test_a_plan_inside_a_reply_is_taken_out_of_it(codex):
    codex.user("Plan it").reply("Here.\n<proposed_plan>\n1. Rate\n</proposed_plan>")
    assert plans(codex) == [("1. Rate", False)] and [reply.text for reply in read(codex, Reply)] == ["Here."]


@pytest.mark.parametrize(
    ("prompt", "text", "path"),
    [
        ("Read the approved plan at /a b/approved-plan.md and implement it.", "", "/a b/approved-plan.md"),
        ("A previous agent produced the plan below to accomplish the task.\n\n1. Rate", "1. Rate", ""),
    ],
)
def test_codex_hands_a_plan_to_a_fresh_session(codex, prompt, text, path):
    request, plan = read(codex.user(prompt), Request, Plan)
    assert (request.text, plan.text, plan.path, plan.approved) == ("Implement the plan.", text, path, True)


def test_cancelled_and_deleted_todos_are_left_out(claude, codex):
    for number, subject in enumerate(("Rate", "Round", "Test"), 1):
        claude.tool("TaskCreate", {"subject": subject}, toolUseResult={"task": {"id": str(number)}})
    claude.tool("TaskUpdate", {"taskId": "1", "status": "deleted"})
    claude.tool("TaskUpdate", {"taskId": "3", "status": "in_progress"})
    steps = {"Rate": "cancelled", "Round": "pending", "Test": "in_progress"}
    codex.call("update_plan", {"plan": [{"step": s, "status": t} for s, t in steps.items()]}, "")
    for session in (claude, codex):
        todos = read(session, Todos)[-1]
        assert (todos.entries, todos.active) == ((("Round", False), ("Test", False)), ("Test",))


def test_background_commands_end_once_and_refused_ones_never_ran():
    failing = ("sleep 2; echo 2 failed; exit 3", 3)
    assert [end for end in ends("claude/background-commands") if end[0].startswith(("sleep", "echo"))] == [
        ("echo forbidden", "declined"),
        failing,
        ("sleep 4; echo late", 0),
        ("echo hi", None),
    ]
    assert ends("codex/rollout-background") == [failing, ("echo forbidden", "declined")]
    assert read("codex/rollout-background", Started)[-1].line == "sleep 100"


def in_background(claude, status=None, summary=""):
    claude.tool("Bash", {"command": "make test"}, "Command running in background with ID: b1")
    if status:
        fields = f"<task-id>b1</task-id><status>{status}</status><summary>{summary}</summary>"
        claude.user(f"<task-notification>{fields}</task-notification>")
    return claude


@pytest.mark.parametrize(
    ("status", "summary", "exits"),
    [
        ("completed", 'Background command "expect exit code 7" completed (exit code 0)', [0]),
        ("failed", 'Background command "tests" failed', [1]),
        ("killed", 'Background command "tests" was stopped', []),
    ],
)
def test_a_notice_gives_the_end_of_a_background_command(claude, status, summary, exits):
    assert ends(in_background(claude, status, summary)) == [("make test", exit) for exit in exits]


@pytest.mark.parametrize(
    ("tool", "details"),
    [
        ("BashOutput", {"shellId": "b1", "status": "failed", "exitCode": 2, "stdout": "1 failed"}),
        ("TaskOutput", {"task": {"task_id": "b1", "status": "failed", "exitCode": 2, "output": "1 failed"}}),
    ],
)
def test_fetched_output_ends_a_background_command(claude, tool, details):
    in_background(claude).tool(tool, {}, toolUseResult={"shellId": "b1", "status": "running"})
    assert [(c.exit, c.output) for c in read(claude.tool(tool, {}, toolUseResult=details), Command)] == [
        (2, "1 failed")
    ]


@pytest.mark.parametrize(("edited", "outputs"), [(False, ["", "1 failed"]), (True, [""])])
def test_output_read_later_counts_unless_files_changed_since(claude, edited, outputs):
    in_background(claude, "failed", "failed with exit code 2")
    if edited:
        claude.edit("a.py")
    claude.tool(
        "Read", {}, toolUseResult={"file": {"filePath": "/tmp/tasks/b1.output", "content": "1 failed"}}
    )
    assert [command.output for command in read(claude, Command)] == outputs


def test_a_persisted_output_is_read_from_the_details(claude):
    claude.tool(
        "Bash", {"command": "make"}, "<persisted-output>\nstart", toolUseResult={"stdout": "start\nend"}
    )
    assert read(claude, Command)[0].output == "start\nend"


@pytest.mark.parametrize(
    ("version", "result", "end"),
    [
        ("2.0.5", "Bash operation blocked by hook:\n- use the other runner", "declined"),
        ("2.0.5", "Permission to use Bash with command make has been denied.", "declined"),
        ("2.0.20", "PreToolUse:Bash hook error: [guard]: use the other runner", "declined"),
        ("2.0.20", "Hook requested permission behavior: deny", "declined"),
        ("2.0.76", "use the other runner please", "declined"),
        ("2.1.100", "Exit code 137\n[Request interrupted by user for tool use]", "declined"),
        ("2.0.5", "Error: 1 test failed", 1),
        ("2.0.76", "Exit code 2\nPreToolUse: is not defined", 2),
    ],
)
def test_a_command_fails_only_if_it_ran(claude, version, result, end):
    claude.tool("Bash", {"command": "make"}, result, error=True, version=version)
    assert (ends(claude), read(claude, Request)) == ([("make", end)], [])


def script(codex, call, prints, output, seconds=5.0):
    header = f"Script completed\nWall time {seconds} seconds\nOutput:\n"
    return codex.call("exec", f"const r = await tools.{call}; text(r.output); {prints}", header + output)


POLL = "write_stdin({session_id: 7, yield_time_ms: 5000})"


@pytest.mark.parametrize(
    ("last", "exits"),
    [
        ((POLL, "text(`status=${r.exit_code}`)", "1 failed\nstatus=2"), [2]),
        ((POLL, 'text("rc " + r.exit_code)', "1 failed\nrc 2"), [2]),
        ((POLL, "", "1 failed", 0.4), [None]),
        (('write_stdin({session_id: 7, chars: "", yield_time_ms: 1000})', "", "1 failed", 3.0), [None]),
        ((POLL, "", "still building"), []),
        (('write_stdin({session_id: 7, chars: "\\u0003", yield_time_ms: 900})', "", "task failed", 0.1), []),
    ],
)
def test_a_script_is_followed_by_what_it_prints(codex, last, exits):
    script(
        codex,
        'exec_command({cmd: "make"})',
        "if (r.session_id) text(`pid ${r.session_id}`)",
        "building\npid 7",
    )
    script(codex, POLL, "", "still building")
    assert ends(script(codex, *last)) == [("make", exit) for exit in exits]


def test_a_failed_poll_does_not_lose_the_command(codex):
    codex.call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
    codex.call("write_stdin", {"session_id": 7}, "write_stdin failed: stdin is closed")
    assert ends(codex.call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\n")) == [
        ("make", 2)
    ]


def test_every_tool_call_is_work(codex):
    assert len(read(codex.payload("response_item", type="web_search_call"), Working)) == 1


def test_a_plain_429_is_an_error_and_credits_and_the_week_are_limits():
    endings = [ended.how for ended in read("claude/background-commands", Ended)]
    assert endings == [Ending.ERROR, Ending.LIMIT, Ending.LIMIT]


@pytest.mark.parametrize(
    ("error", "text", "how", "resets"),
    [
        ("rate_limit", "API Error: Rate limit reached", Ending.ERROR, False),
        ("invalid_request", "Context limit reached", Ending.ERROR, False),
        ("rate_limit", "Nothing left this week · resets 3pm (UTC)", Ending.LIMIT, True),
        ("rate_limit", "You've hit your org's monthly spend limit", Ending.LIMIT, False),
        (None, "Claude AI usage limit reached|1900000000", Ending.LIMIT, True),
    ],
)
def test_limits_in_versions_without_quota_fields(claude, error, text, how, resets):
    claude.assistant({"type": "text", "text": text}, None, isApiErrorMessage=True, error=error)
    assert [(ended.how, bool(ended.resets)) for ended in read(claude, Ended)] == [(how, resets)]


def test_a_codex_turn_that_completes_without_an_answer_at_a_full_quota_is_at_its_limit():
    assert [(e.how, e.resets) for e in read("codex/rollout-silent-limit", Ended)] == [
        (Ending.LIMIT, 1798224711)
    ]


def test_a_codex_turn_that_completes_without_an_answer_is_an_error(codex):
    codex.user("One").say("Looking.").payload("event_msg", type="task_complete", last_agent_message=None)
    assert [ended.how for ended in read(codex, Ended)] == [Ending.ERROR]


def test_a_plan_is_an_answer_even_at_a_full_quota(codex):
    full = {"primary": {"used_percent": 100, "resets_at": 5}}
    codex.user("Two").item("Plan", text="1. Rate").payload("event_msg", type="token_count", rate_limits=full)
    codex.payload("event_msg", type="task_complete", last_agent_message=None)
    assert [ended.how for ended in read(codex, Ended)] == [Ending.ANSWERED]


@pytest.mark.parametrize(
    "text",
    [
        "<agent-notification>\n<status>completed</status>\n</agent-notification>",
        '{"task_id":"b1","description":"Run the tests","task_type":"local_bash"}',
        "Your claude.ai usage limit has reset. Go on.",
        "Base directory for this skill: /skills/tax\n\nAlways round up.",
        "<handover-note>\nNever push to main.\n</handover-note>",
        "<command-name>/goal</command-name><command-args>clear</command-args>",
        "<command-name>/plan</command-name><command-args></command-args>",
        "/compact keep the tax",
    ],
)
def test_the_clients_text_is_no_request_wherever_it_is_filed(claude, text):
    claude.user("Add the tax").write({"type": "queue-operation", "operation": "enqueue", "content": text})
    claude.record("attachment", attachment={"type": "queued_command", "prompt": text}).user(text)
    assert [request.text for request in read(claude, Request)] == ["Add the tax"]


def test_a_records_marks_come_before_its_wording(claude):
    claude.user("Go on", origin={"kind": "auto-continuation"}).user("Go on", promptSource="system")
    claude.user("<command-name>/novel</command-name><command-args>on</command-args>", rowSource="local")
    claude.user("Stop hook feedback: why do I see this?", promptSource="typed")
    assert turns(claude) == ["Stop hook feedback: why do I see this?"]


def test_leaving_a_dialog_gives_the_answers_so_far(claude):
    asked = '- "Which rate?"\n  Answer: 20%\n- "Which unit?"\n  (No answer provided)'
    feedback = f"The user wants to clarify these questions.\n    Ask them.\n\n    Questions asked:\n{asked}"
    claude.tool("AskUserQuestion", {}, REFUSAL + feedback, error=True)
    assert [(a.question, a.text) for a in read(claude, Answer, Request)] == [("Which rate?", "20%")]


def test_commands_that_state_the_work_start_a_turn():
    assert turns("claude/background-commands")[2:6] == [
        "/goal the tests pass",
        "/loop 5m check the build",
        "/code-review 12",
        "/init",
    ]
    assert turns("codex/rollout-review-goal") == [
        "/review check the rounding",
        "/review current changes",
        "/init",
        "/goal make the tests pass",
    ]


def test_a_goal_counts_once_and_only_if_the_user_set_it(codex):
    for status in ("active", "paused", "active"):
        codex.payload("event_msg", type="thread_goal_updated", goal={"objective": "Green", "status": status})
    codex.payload("event_msg", type="thread_goal_updated", goal={"objective": "Its own"}, turnId="t")
    assert turns(codex) == ["/goal Green"]


def test_words_beside_an_image_or_queued_while_idle_start_a_turn(claude):
    claude.user([{"type": "image"}, {"type": "text", "text": "Match this"}]).reply("Done.")
    claude.write({"type": "queue-operation", "operation": "enqueue", "content": "Now in blue"})
    claude.record("attachment", attachment={"type": "queued_command", "prompt": "Now in blue"})
    assert turns(claude) == ["Match this", "Now in blue"] and len(read(claude, Request)) == 2


def test_a_paste_stays_with_its_tags_on_lines_of_their_own(client, machine):
    session = client(machine.folder / "s.jsonl", "/srv/shop")
    session.user('See <pasted_content id="1">a log</pasted_content id="1">why?')
    assert turns(session) == ['See \n<pasted_content id="1">\na log\n</pasted_content id="1">\nwhy?']


def test_our_brief_is_no_part_of_a_request(client, machine):
    session = client(machine.folder / "s.jsonl", "/srv/shop")
    assert turns(session.user("<handover-note>\nOld\n</handover-note>\nSee why")) == ["See why"]


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*.jsonl")), ids=lambda path: path.stem)
def test_saving_and_redacting_the_state_after_every_line_changes_nothing(path):
    agent, cursor, found = transcript.identify(path), transcript.Cursor(), []
    while cursor.offset < path.stat().st_size:
        found += transcript.read(path, agent, cursor, cursor.offset + 1)
        cursor.state = json.loads(json.dumps(Cleaner().deep(cursor.state)))
    assert found == list(transcript.read(path, agent, transcript.Cursor()))


def test_reading_goes_on_from_a_state_of_the_first_release(claude, codex):
    claude.user([{"type": "tool_result", "tool_use_id": "a", "content": "ok"}]).user("Next")
    codex.call("write_stdin", {"session_id": 7}, "Process exited with code 0\nOutput:\nok").user("Next")
    running = {"id": "session:7", "commands": ["make"], "cwd": "", "files": [], "questions": {}}
    states = (
        (claude, {"calls": [[3904355907, "Bash", "make"]], "parents": ["root"], "queued": [], "tasks": {}}),
        (codex, {"calls": [running], "session": "s", "has_events": True, "own_from": 0, "turns": 1}),
    )
    for session, state in states:
        cursor = transcript.Cursor(state=state)
        *_, command, request = transcript.read(session.path, transcript.identify(session.path), cursor)
        assert (command.line, command.exit, request.text, request.attended) == ("make", 0, "Next", True)
