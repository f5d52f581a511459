"""A fork or a side chat leaves its parent's work standing."""

import pytest

from support.machine import section


@pytest.mark.parametrize("agent", ["claude", "codex"])
@pytest.mark.parametrize("is_cut_first", [False, True])
def test_a_fork_that_does_other_work_leaves_the_parents_request(shop, agent, is_cut_first):
    parent = getattr(shop, agent)().user("Add the tax rate").edit("tax.py")
    shop.show(parent.limit() if is_cut_first else parent)
    if agent == "codex":
        fork = shop.codex(forked_from_id=parent.id)
    else:
        fork = shop.claude()
        fork.path.write_text(parent.path.read_text().replace(parent.id, fork.id))
        fork.last = parent.last
    shop.show(fork.turn("Rename the helpers", files=["tax.py"]))
    shop.show(parent if is_cut_first else parent.limit())
    brief = shop.brief()
    assert "> Add the tax rate" in section(brief, "The turn that was cut off")
    assert "Rename the helpers" in section(brief, "Other work")


def test_an_unanswered_side_chat_leaves_no_topic(shop):
    shop.show(main := shop.codex().turn("Add the tax rate", files=["tax.py"]))
    side = shop.codex(thread_source="tui_side_chat", forked_from_id=main.id)
    shop.show(side.user("explain ports").limit())
    assert [topic["title"] for topic in shop.json("board")["branches"][0]["topics"]] == ["Add the tax rate"]
    assert "untitled" not in shop.brief()
    assert "explain sockets" in shop.show(side.turn("explain sockets")) + shop.out("board")
