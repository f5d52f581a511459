from handover.install import templates

OWN = "---\r\nrevision: 3\r\n---\r\n# My own notes\r\n\r\n* Renew the certificate\r\n".encode("utf-8-sig")


def test_after_uninstall_git_add_stages_no_note(shop):
    shop.show(shop.claude().turn("Add the tax"))
    assert "git goes on ignoring it" in shop.out("uninstall")
    shop.git("add", "-A")
    assert shop.git("status", "--porcelain") == "A  .gitignore" and shop.note_file.exists()


def test_purge_gives_back_the_users_own_file_in_a_repository_that_was_moved(repo, machine):
    repo.write("HANDOVER.md", OWN)
    repo.on().show(repo.claude().turn("Add the tax"))
    assert "Add the tax" in repo.note
    repo.root.rename(machine.home / "moved")
    machine.project("other").on()
    assert f"Not found: {repo.root}." in machine.project("elsewhere").out("uninstall", "--purge")
    repo.at(machine.home / "moved").run("uninstall", "--purge")
    assert (machine.home / "moved/HANDOVER.md").read_bytes() == OWN


def test_purge_leaves_a_file_that_took_the_notes_place(repo):
    repo.write("HANDOVER.md", OWN)
    repo.on().show(repo.claude().turn("Add the tax"))
    repo.write("HANDOVER.md", later := "---\nrevision: 4\n---\nWritten anew\n")
    repo.run("uninstall", "--purge")
    assert repo.note == later and (repo.root / "HANDOVER.md.before-handover").read_bytes() == OWN


def test_purge_deletes_nothing_while_git_does_not_answer(shop, machine):
    shop.show(shop.claude().turn("Add the tax"))
    (stranger := machine.data / "uv.lock").touch()
    (machine.bin / "git").write_text("#!/bin/sh\nexit 128\n")
    (machine.bin / "git").chmod(0o755)
    assert "git does not say" in shop.run("uninstall", "--purge", exit=1).stderr
    assert "Add the tax" in shop.note and shop.state.exists() and stranger.exists()


def test_an_earlier_backup_is_not_replaced(machine):
    (path := machine.home / "prompt.md").write_text("first")
    for text in ("second", "third"):
        templates.install(path, text, force=True)
    found = {path.name: path.read_text() for path in machine.home.glob("prompt*")}
    assert found == {"prompt.md": "third", "prompt.md.bak": "first", "prompt.md.bak.2": "second"}
