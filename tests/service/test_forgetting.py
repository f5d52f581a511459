"""What is forgotten is gone, and nothing else is."""

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def test_words_match_as_words_and_the_command_shows_what_goes(shop):
    shop.show(shop.claude().turn("Plan it", todos=["Call Anna", "Fly to Savannah", "Thank Anna's team"]))
    planned = shop.out("forget", "Anna", "--all", "--dry-run")
    assert "Call Anna" in planned and "Savannah" not in planned and "Call Anna" in shop.show()
    shop.run("forget", "Anna", "--all")
    assert b"Anna" not in shop.stored_bytes() and "Fly to Savannah" in shop.note


def test_a_phrase_goes_from_across_line_breaks_and_does_not_return_with_a_rebuild(shop, machine):
    machine.script_model({"print": '{"add": [], "remark": "blue\\nheron"}'})
    shop.run("on", "--claude", "--model")
    session = shop.claude().turn(
        "Start project blue\nheron today", "Project blue\n  heron is on.", files=["a.py"]
    )
    shop.queue(session)
    shop.run("flush")
    shop.run("forget", "blue heron", "--all")
    assert b"heron" not in shop.stored_bytes() and "Start project" in shop.note
    for path in shop.state.glob("handover.db*"):
        path.unlink()
    shop.note_file.unlink()
    assert "Start project" in shop.show(session) and b"heron" not in shop.stored_bytes()


def test_a_token_in_a_branch_name_is_never_stored_shown_or_sent(shop, machine):
    machine.script_model()
    shop.run("on", "--claude", "--model")
    shop.git("checkout", "-qb", f"fix/{TOKEN}")
    session = shop.claude().record(
        "user", gitBranch=f"fix/{TOKEN}", message={"role": "user", "content": "Hi"}
    )
    shop.queue(session.turn("Add the tax", files=["a.py"]))
    shop.run("flush")
    shown = [shop.brief(), shop.out("board"), shop.out("status"), *machine.prompts()]
    assert "Add the tax" in shown[0] and TOKEN[4:] not in "".join(shown)
    assert TOKEN[4:].encode() not in shop.stored_bytes()
