"""A note as editors and formatters really save it."""

import random
import re
import textwrap

import handover
from handover.host import shared_file
from handover.note import markdown
from handover.project import Project
from handover.store import upkeep
from handover.store.store import Store
from support.machine import section
from support.scenes import scene

ITEMS = "select kind, text, state, origin from item order by kind, text"


@scene
def session(shop):
    session = shop.claude().user("Add the tax_rate. Never use tabs in *.py or any other file that we keep.")
    session.edit("a_b.py").todos("Write the docs for tax_rate and for every caller of it", "Ship it")
    shop.show(session.run("pytest", 1, "FAILED test_a.py::test_total").reply("The snake_case names stay."))
    return session


def restyled(note, seed):
    """The same note as another formatter would write it."""
    chance = random.Random(seed)
    front, _, body = note.partition("\n---\n")
    bullet, width, lines = chance.choice("-*+"), chance.randrange(20, 70), []
    for line in body.split("\n"):
        if chance.random() < 0.7 and "`" not in line:
            line = re.sub(r"(?<=\w)_(?=\w)", r"\\_", line)
        if line.startswith("- "):
            indent = chance.choice(["", "  "])
            line = textwrap.fill(
                bullet + line[1:],
                width,
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
        lines.append(line + "\n" * (line.startswith("#") and chance.random() < 0.5))
    return front + "\n---\n" + "\n".join(lines) + "\n" * chance.randrange(3)


def test_restyling_changes_no_block(shop, session):
    def blocks(text):
        parts = markdown.parse(text).sections
        return [(part.name, block.identity, block.checkbox) for part in parts for block in part.blocks]

    note = shop.note
    for seed in range(200):
        assert blocks(restyled(note, seed)) == blocks(note), seed


def test_a_formatters_save_is_no_edit(shop, session):
    note, items = shop.note, shop.sql(ITEMS)
    for seed in range(3):
        shop.write("HANDOVER.md", restyled(note, seed))
        shop.show()
        assert shop.sql(ITEMS) == items


def test_a_wrapped_rule_is_one_rule(shop, session):
    shop.write("HANDOVER.md", shop.note.replace("## Rules\n", "## Rules\n- Do not\ndeploy on Fridays\n"))
    shop.show()
    written = shop.sql("select text from item where kind = 'rule' and text like '%Fridays%'")
    assert [" ".join(text.split()) for (text,) in written] == ["Do not deploy on Fridays"]


def test_sub_bullets_code_and_repeats_come_back_in_their_place(shop, session):
    written = "- Ask ops\n  - before noon\n- Ask legal\n  - before noon\n\n```sh\nmake deploy\n```\n\n- Again\n- Again\n"
    shop.write("HANDOVER.md", shop.note.replace("- [ ] Ship it", written + "- [ ] Ship it"))
    note = shop.show(session.turn("Go on with the tax_rate"))
    assert re.search(rf"every caller of it\n+{re.escape(written)}\n*- \[ \] Ship it", section(note, "To-dos"))


def test_a_line_of_the_models_that_the_user_changed_is_the_users(shop, machine):
    machine.script_model({"answer": {"add": [{"kind": "decision", "text": "Round half up", "turn": "LAST"}]}})
    shop.run("on", "--claude", "--model")
    shop.queue(shop.claude().turn("Add the tax", "We round half up.", files=["a.py"]))
    shop.run("flush")
    line = next(line for line in section(shop.note, "Decisions").split("\n") if "Round half up" in line)
    shop.write("HANDOVER.md", shop.note.replace(line, line.replace("up", "down") + " says legal"))
    shop.show()
    ((origin,),) = shop.sql("select origin from item where state = 'open' and text like 'Round half%'")
    assert (
        origin == "hand edit" and "says legal" in shop.note and "model" not in section(shop.note, "Decisions")
    )


def test_an_undo_undoes(shop, session):
    note, items = shop.note, shop.sql(ITEMS)
    shop.write("HANDOVER.md", re.sub(r'(?m)^- "Never use tabs.*\n', "", note))
    assert "Never use tabs" not in section(shop.show(), "Rules")
    shop.write("HANDOVER.md", note)
    assert section(shop.show(), "Rules") == section(note, "Rules") and shop.sql(ITEMS) == items


def test_without_its_front_matter_nothing_is_doubled(shop, session):
    note, items = shop.note, shop.sql(ITEMS)
    shop.write("HANDOVER.md", note.partition("\n---\n")[2])
    assert shop.show().partition("\n---\n")[2] == note.partition("\n---\n")[2]
    assert shop.sql(ITEMS) == items


def test_an_idle_worktrees_edit_merges_after_many_versions_elsewhere(shop, session):
    shop.git("worktree", "add", "-q", "../idle", "-b", "idle")
    idle = shop.at("../idle")
    idle.show(idle.claude().turn("Add the cart", todos=["Count it", "Sum it"]))
    for _ in range(9):  # Each doubles the versions of the busy branch.
        columns = "branch, at, cause, text, sources, open_items"
        shop.sql(
            f"insert into revision (revision, {columns}) select '', {columns} from revision where branch = 'main'"
        )
    with Store.open(Project.at(shop.root)) as store:
        upkeep.tidy(store)
    idle.write("HANDOVER.md", idle.note.replace("- [ ] Count it\n", ""))
    assert section(idle.show(), "To-dos").strip() == "- [ ] Sum it"


def test_a_save_between_our_reading_and_our_writing_is_kept(shop, session, monkeypatch):
    replace, edited = shared_file.replace, shop.note.replace("- [ ] Ship it", "- [ ] Ship it\n- [ ] Tell ops")

    def after_a_save(path, *rest):
        monkeypatch.setattr(shared_file, "replace", replace)
        path.write_text(edited)
        return replace(path, *rest)

    monkeypatch.setattr(shared_file, "replace", after_a_save)
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    shop.queue(session.turn("Go on with the tax_rate", "Rounded."))
    handover.open(shop.root).note()
    assert shared_file.replace is replace and "Tell ops" in shop.note and "Rounded." in shop.note
