import re

import pytest

from support.machine import section
from support.scenes import scene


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


USERS, JAPANESE = (
    "## Open\n{{todos}}\n## Laws\n{{ Rules }}\n",
    "## 1. 注意点\r\n-\r\n## 2. 次にやること\r\n-\r\n",
)
OWN = ".handover/template.md"


@scene
def users_template(shop):
    shop.show(shop.claude().turn("Add the tax. Never push to main.", todos=["Write docs"]))
    shop.write("../.config/handover/template.md", USERS)


def test_a_new_template_counts_at_the_next_update(shop, users_template):
    assert headings(shop.show()) == ["Open", "Laws"]


def test_sync_copies_the_users_template_into_the_project(shop, users_template):
    shop.run("template", "sync")
    assert (shop.root / OWN).read_text() == USERS
    assert shop.json("template", "path")["template"]["in_use"] == str(shop.root / OWN)


def test_the_projects_template_is_the_stronger_even_after_a_sync(shop, users_template):
    shop.write(OWN, JAPANESE.encode("utf-8-sig"))
    shop.run("template", "sync")
    assert headings(note := shop.show()) == ["1. 注意点", "2. 次にやること"] and "回答済み" in note


def test_force_template_replaces_the_projects_with_a_backup(shop, users_template):
    shop.write(OWN, JAPANESE)
    shop.on("--force-template")
    assert headings(shop.note) == ["Open", "Laws"] and "注意点" in (shop.root / f"{OWN}.bak").read_text()


def test_a_bad_template_gives_way_to_the_default_with_a_warning(shop):
    shop.write(OWN, "## A\n{{rulez}}\n")
    assert "## Rules" in shop.show(shop.claude().turn("Add the tax. Never push to main."))
    assert "no slot {{rulez}}" in shop.out("status")


def test_a_linked_template_is_neither_read_nor_written(shop, machine):
    (outside := machine.home / "secret.md").write_text(text := "outside words\n## A\n{{rules}}")
    (shop.root / OWN).parent.mkdir(exist_ok=True)
    (shop.root / OWN).symlink_to(outside)
    note = shop.show(shop.claude().turn("Add the tax. Never push to main."))
    assert "## Rules" in note and "outside words" not in note and "is a link" in shop.out("status")
    shop.run("template", "sync", "--force", exit=1)
    assert outside.read_text() == text
