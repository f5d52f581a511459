"""A code is taken as people keep it, and stays out of sessions."""

import json

import pytest

from handover import agents
from support.remotes import hand_over, state_of


def typed(project, session, words):
    return json.loads(project.queue(session, "UserPromptSubmit", prompt=words))["reason"]


@pytest.mark.parametrize(
    ("form", "encoding"),
    [("{}\r\n", "utf-8-sig"), ("  handover pull {}\r\n", "utf-16"), ("Run `handover pull {}` now", "utf-8")],
)
def test_a_code_is_read_as_it_was_saved(laptop, devbox, form, encoding):
    saved = form.format(laptop.json("push")["code"]).encode(encoding)
    assert devbox.json("pull", "-", stdin=saved)["pulled"]


def test_a_code_may_be_an_argument_with_a_byte_order_mark(laptop, devbox):
    assert devbox.json("pull", f"\ufeff{laptop.json('push')['code']}\r")["pulled"]


def test_the_whole_line_also_names_the_url_or_the_file(laptop, devbox, machine):
    carrier = machine.folder / "a carrier.git"
    laptop.git("init", "-q", "--bare", carrier)
    for target in ([carrier], ["--file", devbox.root / "my work"]):
        laptop.write("tax.py", str(target))
        devbox.run("pull", "-", stdin=laptop.out("push", *target))
        assert (devbox.root / "tax.py").read_text() == str(target)


def test_push_in_a_session_sends_the_work_and_shows_no_code(laptop, devbox, cut):
    said = typed(laptop, cut, "@handover push") + typed(laptop, cut, "@handover push --code")
    assert "handover pull CODE" in said and "handover-own-" not in said
    assert devbox.json("pull", laptop.out("push", "--code").strip())["new_turns"] == 2


def test_an_agent_that_runs_push_is_shown_no_code(laptop, cut):
    said = laptop.out("push", env={agents.get("claude").session_variable: cut.id})
    assert "handover pull CODE" in said and "handover-own-" not in said


def test_sharing_in_a_session_lists_the_files_first(laptop, cut):
    said = typed(laptop, cut, "@handover push --share")
    assert "tax.py" in said and "--yes" in said and laptop.git("ls-remote", "origin", "refs/handover/*") == ""
    said = typed(laptop, cut, "@handover push --share --yes")
    assert "--code --share --topic" in said and "handover-share-" not in said


def test_pull_in_a_session_keeps_a_code_from_the_model_and_does_not_take_it(laptop, devbox, cut):
    code, before = laptop.json("push")["code"], state_of(devbox)
    said = typed(devbox, devbox.codex(), f"@handover pull {code} and go on")
    assert "in a terminal" in said and code not in said
    assert state_of(devbox) == before and code.encode() not in devbox.stored_bytes()


def test_pull_in_a_session_works_once_the_code_is_known(laptop, devbox, cut):
    hand_over(laptop, devbox)
    devbox.write("tax.py", "done")
    devbox.run("push")
    assert "Pulled" in typed(laptop, cut, "@handover pull") and state_of(laptop) == state_of(devbox)
