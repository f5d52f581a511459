"""What earlier sessions knew comes with the prompt that it matters to, and with few others."""

import json

import pytest

from handover.extract.terms import terms_of
from handover.host import terms
from support.scenes import scene

CHORES = (
    "Paint the shed",
    "Translate the landing page",
    "Compress the thumbnails",
    "Rotate the signing keys",
    "Archive stale invoices",
    "Speed up the sitemap",
)
DECISION = "Sessions stay in Postgres and not in Redis, because the operators will not run another server."
ATTEMPT = "Tried lru_cache on price_for: stale prices after a discount ends."


def say(shop, session, prompt, **fields):
    printed = shop.queue(session, "UserPromptSubmit", prompt=prompt, **fields)
    return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def started(shop, session=None):
    session = session or shop.claude()
    shop.brief(session)
    return session


@scene
def worked(repo, machine):
    added = [
        {"kind": "decision", "text": DECISION, "turn": "LAST"},
        {"kind": "attempt", "text": ATTEMPT, "turn": "LAST"},
    ]
    machine.script_model({"answer": {"add": added}}, {})
    shop = repo.on("--model")
    shop.queue(shop.claude().turn("Make the checkout remember a customer's basket", files=["basket.py"]))
    shop.run("flush")
    shop.show(*(shop.claude().turn(chore, files=[f"{number}.py"]) for number, chore in enumerate(CHORES)))
    shop.run("flush")
    return shop


ABOUT_THE_BASKET = "The basket is empty after checkout for some customers"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_first_prompt_about_earlier_work_gets_a_pointer(worked, agent):
    pointer = say(worked, started(worked, getattr(worked, agent)()), ABOUT_THE_BASKET)
    assert "Make the checkout remember" in pointer and "handover show" in pointer and "Paint" not in pointer


@pytest.mark.parametrize(
    "prompt",
    ["Please add a test for the new function", 'Draw a "logo" OR NEAR(a b) \0 \ud800', "basket"],
    ids=["common words", "syntax", "one word"],
)
def test_another_first_prompt_gets_no_pointer(worked, prompt):
    assert say(worked, started(worked), prompt) == ""


@scene
def busy(worked):
    """A session that has had its first turn."""
    session = started(worked)
    worked.show(session.turn("Draw a logo"))
    return session


def test_a_later_prompt_gets_no_pointer(worked, busy):
    assert say(worked, busy, ABOUT_THE_BASKET) == ""


def test_a_prompt_that_names_a_decision_gets_that_line_once(worked, busy):
    line = say(worked, busy, "could we put the counters into redis?")
    assert f"Decided: {DECISION}" in line and "a model's summary" in line and "lru_cache" not in line
    assert say(worked, busy, "Redis, I said") == ""


def test_a_prompt_with_only_the_words_of_the_reason_gets_no_line(worked, busy):
    assert say(worked, busy, "Tell the operators about another server") == ""


def test_a_failed_attempt_is_recalled_beside_the_news(worked, busy):
    worked.show(worked.codex().turn("Sweep the yard", files=["yard.py"]))
    told = say(worked, busy, "Make `price_for()` faster")
    assert "Sweep the yard" in told and f"did not work: {ATTEMPT}" in told


def test_nothing_is_recalled_for_a_script(worked):
    assert say(worked, started(worked, worked.codex(attended=False)), "Use Redis") == ""


def test_nothing_is_recalled_for_a_subagent(worked):
    assert say(worked, started(worked), "Use Redis", agent_id="a1") == ""


def test_what_is_forgotten_is_not_recalled(worked):
    worked.run("forget", "Redis", "--yes")
    assert b"redis" not in worked.stored_bytes().lower()
    worked.run("flush")
    assert say(worked, started(worked), "Use Redis") == ""
    assert "[forgotten]" in say(worked, started(worked), "Use Postgres")


@pytest.mark.parametrize(
    ("line", "prompt", "is_named"),
    [
        ("Dropped lodash for native methods", "add lodash back", True),
        ("Celery is out; jobs go through Huey", "try huey's scheduler", True),
        ("Keep one connection pool for each worker", "enlarge the connection pool", True),
        ("Parsing stays in src/tax/rates.py", "open rates.py", True),
        ("セッションの保存には Redis を使わない", "Redisを試して", True),
        ("不再使用消息队列处理订单", "把消息队列加回来", True),
        ("Keep one connection pool for each worker", "the worker lost its connection", False),
        ("The config file stays JSON", "update the config file, it is json", False),
        ("Use polling, because Safari drops the socket", "check it in Safari", False),
        ("Wir bleiben bei der alten Tabelle", "Bitte bei der Anmeldung eine Tabelle zeigen", False),
    ],
)
def test_a_subject_is_a_name_or_a_pair_of_words_and_never_the_reason(line, prompt, is_named):
    assert bool(terms_of(line) & terms.all_of(prompt)) == is_named
