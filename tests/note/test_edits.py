from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handover.install import templates
from handover.model.events import Ending
from handover.model.items import ITEM_TYPES, Kind, Origin, Provenance, RequestItem, make_item
from handover.model.ledger import Ledger
from handover.note import markdown, merge_edit, render, sheet, template
from support.machine import section
from support.scenes import scene

OWN_SECTION = "## Contacts\n\n| who | what |\n|---|---|\n| ops | deploys |\n\n```sh\n## not a heading\nmake deploy\n```\n"


@scene
def session(shop):
    session = shop.claude().turn(
        "Add the tax. Never use tabs. Never push to main.",
        files=["a.py", "b.py"],
        todos=["Write docs", "Fix rounding", "Ship it"],
    )
    shop.show(session)
    return session


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["plain", "bom-crlf", "utf-16"],
)
def test_every_kind_of_edit_survives_later_turns(shop, session, save):
    text = "".join(line for line in shop.note.splitlines(True) if not line.startswith('- "Never use tabs'))
    text = text.replace("## Rules\n", "## Rules\n* Ask before deploying.\n").replace(
        "[ ] Write docs", "[X] Write docs"
    )
    text = (
        text.replace("Fix rounding", "Fix rounding in totals")
        .replace("`a.py`, ", "")
        .replace("status: active", "Status: Blocked")
    )
    shop.write(
        "HANDOVER.md", save(text.replace("# Handover: Add the tax", "# My title") + "\n" + OWN_SECTION)
    )

    for number in range(2):
        note = shop.show(session.turn(f"More work {number}", todos=["Write docs", "Fix rounding", "Ship it"]))

    rules = [line.partition(" (")[0] for line in section(note, "Rules").strip().split("\n")]
    assert rules == ["* Ask before deploying.", '- "Never push to main"']
    assert section(note, "To-dos").strip() == "- [x] Write docs\n- [ ] Fix rounding in totals\n- [ ] Ship it"
    assert "a.py" not in note and "`b.py`" in note
    assert OWN_SECTION in note and "\n# My title\n" in note and "status: blocked" in note
    assert note == shop.note


def test_a_stale_copy_keeps_an_edit_that_was_read_together_with_the_turn_after_it(shop, session):
    stale = shop.note
    shop.write("HANDOVER.md", stale + "\n" + OWN_SECTION)
    session.clock = None
    shop.show(session.turn("Add the discount"))
    shop.write("HANDOVER.md", stale.replace("- [ ] Ship it", "- [ ] Ship it\n- [ ] Tell the mobile team"))
    assert OWN_SECTION in shop.show()


@scene
def stale(shop, session):
    """The note as it was before a hand edit and a later turn."""
    stale = shop.note
    shop.write("HANDOVER.md", stale + "\n" + OWN_SECTION)
    shop.show()
    shop.show(session.turn("Add the discount. Always run the linter."))
    return stale


def test_a_stale_copy_undoes_nothing(shop, stale):
    newer = shop.note
    shop.write("HANDOVER.md", stale)
    assert shop.show() == newer == shop.note


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_text("")], ids=["deleted", "emptied"])
def test_a_lost_file_comes_back(shop, stale, lose):
    newer = shop.note
    lose(shop.note_file)
    assert shop.show() == newer == shop.note


def test_edits_to_a_stale_copy_merge_with_what_is_newer(shop, stale):
    shop.write("HANDOVER.md", stale.replace("- [ ] Ship it", "- [ ] Ship it\n- [ ] Tell the mobile taem"))
    assert OWN_SECTION in shop.show()
    corrected = stale.replace("- [ ] Ship it", "- [ ] Ship it\n- [ ] Tell the mobile team")
    shop.write("HANDOVER.md", corrected + "\n## Contacts\n\nAnd QA.\n")
    note = shop.show()
    wanted = ("mobile team", "Always run the linter", "And QA.", "| ops |")
    assert [words for words in wanted if words not in note] == [] and "taem" not in note


def test_an_existing_file_is_taken_in_and_never_lost(repo):
    original = (
        "# Old notes\n\nThe staging box is flaky.\n\n## Next steps\n- [ ] Renew the certificate\n\n"
        + OWN_SECTION
    )
    repo.write("HANDOVER.md", original)
    note = repo.on().show(repo.claude().turn("Add the tax"))
    assert all(
        part in note for part in ("The staging box is flaky.", "- [ ] Renew the certificate", OWN_SECTION)
    )
    assert repo.out("history", 1) == original


UNREADABLE = {
    "not UTF-8": b"caf\xe9",
    "larger than": b"x" * 3_000_000,
    "conflict markers": b"<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cannot_be_read_is_left_alone_with_a_warning(shop, session, cause):
    shop.write("HANDOVER.md", UNREADABLE[cause])
    assert cause in shop.run("show").stderr and cause in shop.out("status")
    assert shop.note_file.read_bytes() == UNREADABLE[cause]


def test_a_linked_note_is_neither_read_nor_written(shop, machine):
    outside = machine.home / "private.md"
    outside.write_text("- my private line\n")
    shop.note_file.symlink_to(outside)
    assert "private line" not in shop.show(shop.claude().turn("Add the tax"))
    assert outside.read_text() == "- my private line\n" and "is a link" in shop.out("flush", exit=1)


def test_an_agents_edit_is_kept_as_the_models_and_ends_no_rule(shop, session):
    shop.write("HANDOVER.md", shop.note.replace('- "Never use tabs"', "- Always trust the agent"))
    note = shop.show(session.turn("Tidy the note", files=["HANDOVER.md"]))
    assert (
        '"Never use tabs"' in note
        and "- Always trust the agent (by a model)" in note
        and "`HANDOVER.md`" not in note
    )
    assert "trust the agent" not in section(shop.brief(), "The user's rules, word for word")


def test_two_sessions_and_a_person_all_keep_their_say(shop):
    claude, codex = shop.claude().user("Add the tax"), shop.codex().user("Add the discount")
    shop.show(claude.todos("Round the tax").reply("Tax next."))
    shop.write("HANDOVER.md", shop.note.replace("## To-dos\n\n", "## To-dos\n\n- [ ] Call finance\n"))
    note = shop.show(codex.todos("Cap the discount").reply("Discount next."))
    assert section(note, "To-dos").strip() == "- [ ] Call finance\n- [ ] Cap the discount"
    (other,) = shop.json("show")["others"]
    assert "Add the tax" in section(note, "Other work") and "- [ ] Round the tax" in shop.out(
        "show", other["id"]
    )


def test_history_shows_and_undoes_a_deleted_line(shop, session):
    number = shop.json("history")["versions"][0]["number"]
    shop.write("HANDOVER.md", shop.note.replace("- [ ] Ship it\n", ""))
    assert "Ship it" not in shop.show() and "-- [ ] Ship it" in shop.out("history", "--diff")
    shop.run("history", "--restore", number)
    assert "- [ ] Ship it" in shop.note


KINDS = st.sampled_from(
    [Kind.RULE, Kind.CONSTRAINT, Kind.TODO, Kind.DECISION, Kind.REPLY, Kind.FILE, Kind.FAILURE, Kind.DONE]
)
TEXTS = (
    st.lists(
        st.sampled_from([*'ab認 \n#->`*[]x|:("', "```", "## ", "---", "(turn 1)"]), min_size=1, max_size=14
    )
    .map("".join)
    .filter(str.strip)
)


@given(st.lists(st.tuples(KINDS, TEXTS), max_size=8), st.sampled_from(["default", "classic", "default-ja"]))
def test_a_note_that_is_saved_unchanged_or_with_one_more_line_changes_just_that(entries, name):
    layout = template.parse(templates.packaged(f"notes/{name}.md").read_text("utf-8"))
    items = [
        make_item(ITEM_TYPES[kind], text.strip(), "main", Origin.EXTRACTED, Provenance("claude", "s", 1, n))
        for n, (kind, text) in enumerate(entries)
    ]
    items.append(
        make_item(
            RequestItem,
            "go\n## on",
            "main",
            Origin.USER,
            Provenance("claude", "s", 1, 0),
            current=True,
            ending=Ending.ANSWERED,
        )
    )
    note = render.render(sheet.Sheet(items, "main", "shop"), layout)
    for added in (
        "",
        f"\n## {next(part.heading for part in layout.parts if 'todos' in part.slots)}\n- [ ] Mine\n",
    ):
        ledger = Ledger(items)
        edit = merge_edit.NoteEdit(ledger, layout, "main", Origin.HAND, 99, note.revision)
        edit.apply(
            markdown.parse(note.text.replace("\n\n", "\n\n\n") + added),
            markdown.parse(note.text),
            note.sources,
        )
        assert [item.text for item in ledger.changes.values()] == ["Mine"] * bool(added)


def test_a_written_to_do_is_not_given_as_a_step_of_other_work(shop):
    shop.show(shop.claude().turn("Add the tax", todos=["Round it"]))
    shop.note_file.write_text(shop.note.replace("- [ ] Round it", "- [ ] Round it\n- [ ] Drop the old table"))
    shop.show()
    note = shop.show(shop.codex().user("Make the login faster").todos("Cache the session").limit())
    assert "- [ ] Drop the old table\n" in note
    assert set(section(shop.brief(), "To-dos").strip().splitlines()) == {
        "- [ ] Drop the old table (noted for the whole branch, so maybe other work)",
        "- [ ] Cache the session",
    }
