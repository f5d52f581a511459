"""The model pass from the transcript to the note, with a scripted command as the model."""

import json

import pytest

from support import transcripts
from support.machine import section, wait_for
from support.scenes import scene


def line(kind, text):
    return {"kind": kind, "text": text, "turn": "LAST"}


@scene
def shop(repo, machine):
    machine.script_model()
    return repo.on("--model")


def summarize(shop, session, **answer):
    shop.machine.script_model({"answer": answer or {"add": []}})
    shop.queue(session)
    shop.run("flush")
    return shop.machine.prompts()[-1]


def test_the_prompt_has_what_a_colleague_would_need(shop):
    summarize(shop, shop.claude().turn("Speed up the export"), title="Faster export")
    session = shop.claude().user("Add sales tax to the cart").plan("# Tax\n1. Store cents\n2. Round")
    summarize(shop, session.reply("Round per line (1) or per order (2)?"))
    session.user("2").edit("src/shop/cart/sums/total.py").say(f"Testing {shop.root}/tests now.")
    session.run(f"pytest {shop.root}/tests", 0, "12 passed in 0.3s").run("gh pr view", 0, "state: MERGED")
    prompt = summarize(shop, session.run("git push", 0, "main -> main").reply("Pushed."))

    wanted = (
        "Goal: Add sales tax",
        "1. Store cents",
        "per order (2)?",
        "edited: src/shop/cart/sums/total.py",
    )
    wanted += ("pytest tests => passed: 12 passed", "state: MERGED", "main -> main", "(open): Faster export")
    assert [text for text in wanted if text not in prompt] == []
    assert str(shop.root) not in prompt and prompt.index("Answer with") > prompt.index("AGENT: Pushed.")


def test_a_state_is_shown_only_until_the_next_turn(shop):
    session = shop.claude().turn("Add the tax")
    summarize(shop, session, state="Tax works; refunds are untested.")
    assert "refunds are untested" in section(shop.note, "Where it stands")
    assert "refunds are untested" not in shop.show(session.turn("Test the refunds"))


FACT = "The integration tests need `make db` first."


@scene
def fact(shop):
    shop.git("switch", "-qc", "tax")
    summarize(shop, shop.claude().turn("Add the tax"), add=[line("fact", FACT)])


def test_a_fact_outlasts_its_topic(shop, fact):
    assert FACT in shop.show(shop.claude().turn("Rename the logger"))


def test_a_fact_reaches_the_default_branch_once_its_branch_is_resolved(shop, fact):
    shop.git("switch", "-q", "main")
    assert FACT not in shop.show(shop.claude().turn("Update the changelog"))
    shop.run("resolve", "tax")
    assert FACT in shop.brief()


def test_the_model_can_join_a_topic_to_an_earlier_one(shop):
    summarize(shop, shop.claude().turn("Add the tax"), add=[line("decision", "Amounts are cents.")])
    ((earlier,),) = shop.sql("select id from topic")
    summarize(
        shop,
        shop.codex().turn("The totals are a cent off"),
        topic=earlier,
        title="Sales tax",
        state="Mended.",
    )
    assert all(text in shop.note for text in ("Handover: Sales tax", "Amounts are cents", "Mended."))


@scene
def picked(shop):
    session = shop.claude().turn("Add the tax. Don't mock the database.")
    summarize(shop, session, add=[line("rule", "Don't mock the database"), line("rule", "Always use tabs")])
    return session


def test_a_picked_rule_is_marked(shop, picked):
    assert "picked by the model" in section(shop.note, "Rules")


def test_a_picked_rule_is_announced_once_in_whichever_session_comes_next(shop, picked):
    assert "rules drop" in shop.queue(shop.codex()) and shop.queue(picked) == ""


def test_a_dropped_entry_is_shown_only_with_its_job(shop, picked):
    shown = " ".join(shop.out("jobs", 1).split())
    assert '"Always use tabs": it is not a statement that the user typed' in shown and "tabs" not in shop.note


def test_a_second_try_says_what_was_wrong_and_is_the_last(shop, machine):
    machine.script_model({"print": "I would rather not."}, retry_seconds=0)
    shop.queue(shop.claude().turn("Add the tax"))
    shop.run("flush", exit=1)
    first, second = machine.prompts()
    assert "no valid JSON" in second and "no valid JSON" not in first and shop.job_states() == ["failed"]


@pytest.mark.parametrize("moment", ["save", "PreCompact", "SessionEnd"])
def test_a_call_waits_until_the_note_is_needed(shop, machine, moment):
    session = shop.claude().turn("Add the tax")
    shop.hook(session)
    wait_for(lambda: shop.sql("select id from job where read"))
    assert shop.json("status")["next_call"]["reason"] == "quiet" and not machine.prompts()
    if moment == "save":
        shop.run("save")
    else:
        shop.hook(session, moment)
    assert "Add the tax" in wait_for(machine.prompts)[0]


@pytest.mark.parametrize(
    ("text", "env"),
    [
        ('[summarizer]\ncomand = ["ollama"]', {}),
        ('[summariser]\ncommand = ["ollama"]', {}),
        ('[summarizer]\ncommand = "ollama run qwen3"', {}),
        ('[summarizer]\nagent = "ollama"', {}),
        ("[summarizer\n", {}),
        ("", {"HANDOVER_SUMMARIZER_CMD": "ollama"}),
    ],
    ids=range(6),
)
def test_a_summarizer_setting_that_is_not_understood_means_no_call(shop, machine, text, env):
    machine.configure(text)
    status = json.loads(shop.out("status", "--json", env=env))
    assert status["agents"]["claude"]["summarizer"] is None and status["problems"]


def test_on_says_whose_model_it_will_call(repo):
    (said,) = [text for text in repo.out("on", "--claude").split("\n") if "--no-model" in text]
    assert "Claude Code (haiku) on the account that the session uses" in said
    assert "call a model" not in repo.out("on", "--claude", "--no-model")


def test_one_accounts_usage_limit_does_not_hold_up_another(shop, machine):
    machine.configure("")
    client = machine.bin / "claude"
    client.write_text(
        '#!/bin/sh\ncase "$CLAUDE_CONFIG_DIR" in\n'
        "*work) echo 'usage limit reached, resets Jan 1, 3pm'; exit 1;;\n"
        """*) echo '{"result": "{}"}';;\nesac\n"""
    )
    client.chmod(0o755)
    for name in ("work", "play"):
        shop.write(f"../{name}/.claude.json", json.dumps({"oauthAccount": transcripts.OWNER}))
        env = {"CLAUDE_CONFIG_DIR": str(machine.home / name), "HANDOVER_NO_WORKER": "1"}
        shop.hook(shop.claude().owned().turn(f"Add the tax for {name}"), env=env)
    shop.run("flush", exit=1)
    assert shop.job_states() == ["retrying", "done"]
