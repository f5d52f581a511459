import re

import pytest

from support.machine import section


def headings(note):
    return re.findall(r"^## (.*)", note, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "heading", "words"),
    [
        ("default-ja", "ルール", "利用上限"),
        ("classic", "9. Cautions", "usage limit"),
        ("classic-ja", "9. 注意事項", "利用上限"),
    ],
)
def test_each_packaged_template_gives_its_headings_and_language(repo, name, heading, words):
    repo.on("--no-model", "--template", name)
    note = repo.show(
        repo.claude().user("Add the tax. Never push to main.").run("pytest", 1, "FAILED x").limit()
    )
    assert (
        "Never push to main" in section(note, heading)
        and words in note
        and repo.git("status", "--porcelain") == "?? .gitignore"
    )


def test_the_strongest_level_is_read_at_each_update(shop, machine):
    shop.show(shop.claude().turn("Add the tax. Never push to main.", todos=["Write docs"]))
    user = machine.home / ".config/handover/template.md"
    user.parent.mkdir(parents=True)
    user.write_text("## Open\n{{todos}}\n## Laws\n{{ Rules }}\n")
    assert headings(shop.show()) == ["Open", "Laws"]
    shop.run("template", "sync")
    own = shop.root / ".handover/template.md"
    assert own.read_text() == user.read_text() and shop.json("template", "path")["template"]["in_use"] == str(
        own
    )
    own.write_bytes("## 1. 注意点\r\n-\r\n## 2. 次にやること\r\n-\r\n".encode("utf-8-sig"))
    shop.run("template", "sync")
    assert headings(note := shop.show()) == ["1. 注意点", "2. 次にやること"] and "回答済み" in note
    shop.on("--force-template")
    assert headings(shop.note) == ["Open", "Laws"] and "注意点" in own.with_suffix(".md.bak").read_text()


def test_a_bad_or_linked_template_is_named_and_the_note_goes_on(shop, machine):
    session = shop.claude().turn("Add the tax. Never push to main.")
    shop.write(".handover/template.md", "## A\n{{rulez}}\n")
    assert "## Rules" in shop.show(session) and "no slot {{rulez}}" in shop.out("status")
    (machine.home / "secret.md").write_text("outside words\n## A\n{{rules}}")
    (shop.root / ".handover/template.md").unlink()
    (shop.root / ".handover/template.md").symlink_to(machine.home / "secret.md")
    assert "outside words" not in shop.show() and "is a link" in shop.out("status")
    shop.run("template", "sync", "--force", exit=1)
