"""What a session that stays open is told, and what its user is shown."""

import json
import time

import pytest

from handover.model.items import FileItem, Origin, Provenance, ReplyItem, RequestItem, RuleItem, make_item
from handover.note import news as wording
from support.machine import wait_for
from support.scenes import scene


def told(project, session, event="UserPromptSubmit", **fields):
    printed = project.queue(session, event, **{"prompt": "Go on", **fields})
    return json.loads(printed).get("hookSpecificOutput", {}).get("additionalContext", "") if printed else ""


def shown(project, session, event="Stop", **fields):
    return json.loads(project.queue(session, event, **fields) or "{}").get("systemMessage", "")


@scene
def cut(shop):
    session = shop.claude()
    shop.brief(session)
    shop.queue(session.user("Add the tax").edit("cart.py").limit(), "StopFailure")
    return session


def test_a_cut_session_is_told_once_that_another_finished_its_turn(shop, cut):
    other = shop.codex().user("continue").edit("tax.py").run("git commit -m Tax", 0, "[main 1a2b3c4] Add tax")
    shop.queue(other.reply("The tax is in.").turn("Thanks. Never use floats for money.", "Noted."))
    news = told(shop, cut, prompt="What is left to do?")
    wanted = ("Codex took over", "and answered it", "`tax.py`", "1a2b3c4", '"Never use floats for money"')
    assert [words for words in wanted if words not in news] == [] and "cart.py" not in news
    assert told(shop, cut) == "" and told(shop, cut, "SessionStart", source="resume") == ""


def test_other_work_is_not_taken_for_the_end_of_the_cut_turn(shop, cut):
    shop.queue(shop.codex().turn("Rename the logo", "Renamed.", files=["logo.svg"]))
    news = told(shop, cut)
    assert "Rename the logo" in news and "does not show whether" in news and "took over" not in news


def test_a_limit_that_fires_no_hook_is_still_news(shop, cut):
    other = shop.codex().user("continue").say("Rates first.").run("make")
    told(shop, other)
    assert "has not finished it" in told(shop, cut)
    other.say("Rounding is next.").run("make").limit()
    news = told(shop, cut)
    assert "Codex hit its usage limit" in news and "Rounding is next." in news


def test_without_news_a_prompt_loads_nothing(shop, cut):
    shop.git("worktree", "add", "-q", "../side", "-b", "side")
    side = shop.at("../side")
    side.queue(side.codex().turn("Rename the logo"))
    side.run("flush")
    assert shop.hook(cut, "UserPromptSubmit", {"HANDOVER_DEBUG": "1", "HANDOVER_NO_WORKER": "1"}) == ""
    assert "passed" in shop.logs() and "looked for news" not in shop.logs()


def test_news_fits_its_limit_however_much_happened():
    def items(item_type, text):
        return [make_item(item_type, f"{n} {text}", "main", Origin.USER, Provenance(at=n)) for n in range(40)]

    much = [*items(RequestItem, "x" * 900), *items(ReplyItem, "y" * 900), *items(FileItem, "z/" * 190)]
    work = [wording.OtherWork("Claude Code", "abcd", time.time(), "limit", much)] * 20
    for length in (20, 115, 2000):
        text = wording.compose(wording.News(work, items(RuleItem, "r" * length), wording.Cut.ANSWERED))
        assert len(text) <= 1500 and "took over" in text and "new rules left out" in text


@scene
def two_rules(shop):
    session = shop.claude()
    shop.show(session.turn("Add the tax. Never use tabs."))
    session.turn("Never push to main.")
    shop.show()
    return session


def test_the_user_sees_one_line_at_a_time(shop, two_rules):
    first, second, third = (shown(shop, two_rules) for _ in range(3))
    assert '"Never use tabs"' in first and "rules drop" in first
    assert '"Never push to main"' in second and third == ""


def test_the_user_sees_what_a_new_session_was_given(shop, two_rules):
    start = shown(shop, shop.codex(), "SessionStart", source="startup")
    assert start == "handover: a list of recent work, 2 rules."


def test_the_lines_for_the_user_can_be_turned_off(shop, machine):
    machine.configure("notices = false")
    shop.show(session := shop.claude().turn("Add the tax. Never use tabs."))
    assert shown(shop, session) == shown(shop, shop.codex(), "SessionStart", source="startup") == ""


def test_a_subagent_gets_the_rules_alone_and_also_one_of_this_turn(shop):
    session = shop.claude()
    told(shop, session)
    rules = told(
        shop, session.user("Add the tax. Never use tabs.").edit("a.py"), "SubagentStart", agent_id="a1"
    )
    assert '"Never use tabs"' in rules and "Add the tax" not in rules and "a.py" not in rules


def test_codexs_quota_warns_once_past_nine_tenths(shop):
    session, resets = shop.codex(), time.time() + 3600
    shop.show(session.turn("Add the tax", files=["a.py"]).quota(89, resets))
    assert shown(shop, session) == ""
    shop.show(session.turn("Round it", files=["a.py"]).quota(91, resets))
    assert "91% of its 5-hour quota, which resets" in shown(shop, session)
    shop.show(session.turn("Test it").quota(95, resets + 1))
    assert shown(shop, session) == ""


def test_a_quota_that_runs_low_brings_the_call_at_once(shop, machine):
    machine.script_model()
    shop.run("on", "--codex", "--model")
    shop.hook(shop.codex().turn("Round it", files=["a.py"]).quota(91, time.time() + 3600))
    assert "Round it" in wait_for(machine.prompts)[0]


def test_status_shows_codexs_quota(shop):
    shop.queue(shop.codex().turn("Test it").quota(95, time.time() + 3600))
    shop.show()
    assert "95% of the 5-hour quota used" in shop.out("status")


OWN_LINES = ["", "jq_like() { wc -c; }; jq_like; echo 'é $HOME' # mine\nexit 3"]


def with_status_line(machine, own):
    """Write Claude Code's settings, and return them."""
    line = {"statusLine": {"type": "command", "command": own, "padding": 0}} if own else {"model": "opus"}
    machine.hook_file("claude").parent.mkdir()
    machine.hook_file("claude").write_text(text := json.dumps(line, indent=4))
    return text


def status_line(repo, session, command=None):
    """Run the installed status line, or another, as Claude Code does at 92% of its quota."""
    installed = json.loads(repo.machine.hook_file("claude").read_text())["statusLine"]["command"]
    limits = {"five_hour": {"used_percentage": 92, "resets_at": int(time.time() + 600)}}
    done = repo.call(command or installed, repo.payload(session, rate_limits=limits) + "\n", exit=None)
    return done.stdout, done.returncode


@pytest.mark.parametrize("own", OWN_LINES)
def test_the_status_line_is_wrapped_unchanged(repo, machine, own):
    with_status_line(machine, own)
    session = repo.on("--no-model", "--quota").on().claude()
    assert status_line(repo, session) == status_line(repo, session, own or "true")


@pytest.mark.parametrize("own", OWN_LINES)
def test_the_status_line_is_given_back(repo, machine, own):
    before = with_status_line(machine, own)
    repo.on("--no-model", "--quota").on().run("uninstall")
    assert machine.hook_file("claude").read_text() == before


@pytest.mark.parametrize("own", OWN_LINES)
def test_the_status_line_reports_claudes_quota(repo, machine, own):
    with_status_line(machine, own)
    machine.script_model()
    session = repo.on("--model", "--quota").on("--model").claude()
    told(repo, session)
    status_line(repo, session.turn("Add the tax", files=["a.py"]))
    assert "Claude Code has used 92%" in shown(repo, session)
    assert repo.json("status")["agents"]["claude"]["quota"][0]["percent"] == 92
    assert "Add the tax" in wait_for(machine.prompts)[0]


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("switch", "run `handover switch codex --topic"),
        ("search the tax", "Add the tax"),
        ("rules", "There is no rule"),
        ("done", "Add the tax"),
    ],
)
def test_a_command_is_answered_without_the_model(shop, cut, machine, typed, answer):
    for name in ("claude", "codex"):
        (machine.bin / name).touch(0o755)
    assert answer in json.loads(shop.queue(cut, "UserPromptSubmit", prompt=f"@handover {typed}"))["reason"]


def test_a_sentence_that_begins_like_a_command_goes_to_the_model(shop, cut):
    assert shop.queue(cut, "UserPromptSubmit", prompt="@handover switch to a simpler design") == ""


def test_the_user_is_told_once_that_the_summarizer_has_stopped(shop, machine):
    machine.script_model({"print": "boom", "exit": 1}, attempts=1)
    shop.run("on", "--claude", "--model")
    lines = []
    for request in ("Add the tax", "Round it"):
        shop.queue(shop.claude().turn(request, files=["a.py"]))
        shop.run("flush", exit=None)
        lines.append(shown(shop, shop.claude(), "UserPromptSubmit"))
    assert lines == ["handover: the summarizer has stopped working. `handover doctor` says why.", ""]


def test_work_that_was_cut_too_is_not_said_to_have_finished_anything(shop, cut):
    shop.queue(shop.codex().turn("Rename the logo", "Renamed.", files=["logo.svg"]).user("Paint it").limit())
    news = told(shop, cut)
    assert 'in the topic "Rename the logo"' in news and "Paint it" in news
    assert "does not show whether" not in news and "Renamed." not in news


def test_work_that_changed_hands_is_told_once_with_its_last_state(shop):
    listener = shop.claude()
    shop.brief(listener)
    shop.show(listener.turn("Write the README", files=["README.md"]))
    shop.show(shop.claude().user("Let the codes expire").edit("codes.py").limit())
    shop.show(shop.codex().turn("continue", "They expire now.", files=["codes.py"]))
    news = told(shop, listener)
    assert "usage limit" not in news and news.index("Let the codes expire\n") < news.index("They expire now.")


def test_the_session_in_which_a_rule_was_typed_hears_of_its_end(shop):
    session = shop.claude()
    shop.brief(session)
    shop.show(session.turn("Add the tax. Never use floats for money."))
    shop.run("rules", "drop", shop.json("rules")["rules"][0]["id"])
    assert 'No longer holds: "Never use floats for money"' in told(shop, session)


def test_a_rule_that_is_written_into_the_note_reaches_the_very_next_prompt(shop, cut):
    shop.note_file.write_text(shop.show() + "\n## Rules\n\n- Never touch the vendor folder\n")
    assert "Never touch the vendor folder" in told(shop, cut)


def test_a_note_that_cannot_be_merged_does_not_slow_every_prompt(shop, cut):
    shop.note_file.write_text(shop.show() + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    told(shop, cut)
    shop.hook(cut, "UserPromptSubmit", {"HANDOVER_DEBUG": "1", "HANDOVER_NO_WORKER": "1"})
    assert "looked for news" not in shop.logs()
