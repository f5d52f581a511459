"""A code is taken as people keep it, and stays out of sessions."""

import pytest

from handover import agents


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


def test_an_agent_that_runs_push_is_shown_no_code(laptop, cut):
    said = laptop.out("push", env={agents.get("claude").session_variable: cut.id})
    assert "handover pull CODE" in said and "handover-own-" not in said
