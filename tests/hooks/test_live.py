"""What a session that stays open is told, and what its user is shown."""

import json
import time

import pytest

from handover.items import FileItem, Origin, ReplyItem, RequestItem, RuleItem, Source, make_item
from handover.note import news as wording
from support.machine import wait_for


def told(project, session, event="UserPromptSubmit", **fields):
    printed = project.queue(session, event, **{"prompt": "Go on", **fields})
    return json.loads(printed).get("hookSpecificOutput", {}).get("additionalContext", "") if printed else ""


def shown(project, session, event="Stop", **fields):
    return json.loads(project.queue(session, event, **fields) or "{}").get("systemMessage", "")


@pytest.fixture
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
        return [make_item(item_type, f"{n} {text}", "main", Origin.USER, Source(at=n)) for n in range(40)]

    much = [*items(RequestItem, "x" * 900), *items(ReplyItem, "y" * 900), *items(FileItem, "z/" * 190)]
    work = [wording.Work("Claude Code", "abcd", time.time(), "limit", much)] * 20
    for length in (20, 115, 2000):
        text = wording.compose(wording.News(work, items(RuleItem, "r" * length), wording.Cut.ANSWERED))
        assert len(text) <= 1500 and "took over" in text and "new rules left out" in text


def test_the_user_sees_one_line_at_a_time_unless_that_is_turned_off(shop, machine):
    session = shop.claude()
    shop.show(session.turn("Add the tax. Never use tabs."))
    session.turn("Never push to main.")
    shop.show()
    lines = [shown(shop, session) for _ in range(3)]
    assert '"Never use tabs"' in lines[0] and "rules drop" in lines[0] and "push" in lines[1] and not lines[2]
    start = shown(shop, shop.codex(), "SessionStart", source="startup")
    assert start == "handover: a list of recent work, 2 rules."
    machine.configure("notices = false")
    shop.show(session.turn("Never use floats."))
    assert shown(shop, session) == shown(shop, shop.codex(), "SessionStart", source="startup") == ""


def test_a_subagent_gets_the_rules_alone_and_also_one_of_this_turn(shop):
    session = shop.claude()
    told(shop, session)
    rules = told(
        shop, session.user("Add the tax. Never use tabs.").edit("a.py"), "SubagentStart", agent_id="a1"
    )
    assert '"Never use tabs"' in rules and "Add the tax" not in rules and "a.py" not in rules


def test_codexs_quota_warns_once_hurries_the_model_and_shows_in_status(shop, machine):
    machine.script_model()
    shop.run("on", "--codex", "--model")
    session, resets = shop.codex(), time.time() + 3600
    shop.show(session.turn("Add the tax", files=["a.py"]).quota(89, resets))
    assert shown(shop, session) == ""
    shop.hook(session.turn("Round it", files=["a.py"]).quota(91, resets))
    wait_for(machine.prompts)
    assert "91% of its 5-hour quota, which resets" in shown(shop, session)
    shop.show(session.turn("Test it").quota(95, resets + 1))
    assert shown(shop, session) == "" and "95% of the 5-hour quota used" in shop.out("status")


@pytest.mark.parametrize("own", ["", "jq_like() { wc -c; }; jq_like; echo 'é $HOME' # mine\nexit 3"])
def test_the_status_line_is_wrapped_unchanged_and_given_back(repo, machine, own):
    file = machine.hook_file("claude")
    file.parent.mkdir()
    line = {"statusLine": {"type": "command", "command": own, "padding": 0}} if own else {"model": "opus"}
    file.write_text(before := json.dumps(line, indent=4))
    machine.script_model()
    session = repo.on("--model", "--quota").on("--model").claude()
    told(repo, session)
    session.turn("Add the tax", files=["a.py"])
    limits = {"five_hour": {"used_percentage": 92, "resets_at": int(time.time() + 600)}}
    payload = repo.payload(session, rate_limits=limits) + "\n"
    wrapped = repo.call(json.loads(file.read_text())["statusLine"]["command"], payload, exit=None)
    plain = repo.call(own or "true", payload, exit=None)
    assert (wrapped.stdout, wrapped.returncode) == (plain.stdout, plain.returncode)
    assert "Claude Code has used 92%" in shown(repo, session)
    assert repo.json("status")["agents"]["claude"]["quota"][0]["percent"] == 92
    wait_for(machine.prompts)
    repo.run("uninstall")
    assert file.read_text() == before


def test_more_commands_are_answered_without_the_model(shop, cut, machine):
    for name in ("claude", "codex"):
        (machine.bin / name).touch(0o755)
    answers = {
        "switch": "run `handover switch codex --topic",
        "search the tax": "Add the tax",
        "rules": "rule",
        "done": "Add the tax",
    }
    for typed, answer in answers.items():
        assert (
            answer in json.loads(shop.queue(cut, "UserPromptSubmit", prompt=f"@handover {typed}"))["reason"]
        )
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
