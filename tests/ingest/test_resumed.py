"""Sessions that are resumed, or started in another folder than the root."""

import time

from handover.extract.requests import CONTINUE


def test_the_records_that_a_resume_writes_do_not_reopen_a_request_that_another_agent_answered(shop):
    cut = shop.claude().user("Add the tax").edit("a.py").limit(int(time.time() + 3600))
    shop.show(cut)
    shop.show(shop.codex().user(CONTINUE).edit("b.py").reply("The tax is in."))
    with cut.path.open("a") as file:
        file.write('{"type": "mode"}\n')
    assert "and answered it" in shop.brief(cut, "resume")


def test_a_relative_path_starts_at_the_folder_that_the_session_was_started_in(shop):
    shop.write("billing/tax.py")
    patch = "*** Begin Patch\n*** Update File: tax.py\n+TAX = 20\n*** End Patch"
    session = (
        shop.at("billing")
        .codex()
        .user("Add the tax")
        .call("apply_patch", patch, "Success. Updated")
        .reply("Done.")
    )
    for note in (shop.show(session), shop.out("make", "--transcript", session.path)):
        assert "`billing/tax.py`" in note and "`tax.py`" not in note
