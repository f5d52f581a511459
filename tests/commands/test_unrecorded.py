"""Sessions that the user kept out stay out."""

import shutil
import time

import pytest

DISABLED = {"HANDOVER_DISABLE": "1"}
WAYS = [["import"], ["on", "--claude", "--history"], ["on", "--claude", "--latest"]]


def prompts(project):
    return [prompt for (prompt,) in project.sql("select prompt from turn order by id")]


def on_main(session, request):
    return session.user(request, gitBranch="main").reply("Done.")


def replaced(machine, project):
    time.sleep(0.02)  # A file's times are coarser than the clock.
    shutil.rmtree(project.root)
    project = machine.project()
    project.commit("blog.py")
    return project


def under_disable(machine):
    machine.project("other").on()
    repo = machine.project()
    session = on_main(repo.claude(), "Plan the layoffs")
    repo.hook(session, env=DISABLED)
    return repo, session


def while_off_everywhere(machine):
    other = machine.project("other")
    other.run("on", "--everywhere", "--claude", "--no-model")
    other.run("off", "--everywhere")
    repo = machine.project()
    session = on_main(repo.claude(), "Plan the layoffs")
    other.run("on", "--everywhere", "--claude")
    return repo, session


def in_an_earlier_repository(machine):
    repo = machine.project()
    session = on_main(repo.claude(), "Plan the layoffs")
    return replaced(machine, repo), session


@pytest.mark.parametrize("kept_out", [under_disable, while_off_everywhere, in_an_earlier_repository])
def test_it_is_not_taken_in_any_way_nor_when_it_is_resumed(machine, kept_out):
    repo, session = kept_out(machine)
    repo.on()
    for way in WAYS:
        repo.run(*way, exit=None)
    assert prompts(repo) == []
    repo.brief(session, "resume")
    repo.show(on_main(session, "Add the tax"))
    repo.run("import")
    assert prompts(repo) == ["Add the tax"] and b"layoffs" not in repo.stored_bytes()


def test_a_recorded_session_loses_only_the_turns_under_disable(shop):
    session = shop.claude().turn("Add the tax")
    shop.queue(session)
    time.sleep(0.02)
    shop.hook(session.write({"type": "mode"}), "SessionStart", DISABLED, source="resume")
    shop.hook(session.turn("Plan the layoffs"), env=DISABLED)
    shop.show(session.turn("Add the refund"))
    assert prompts(shop) == ["Add the tax", "Add the refund"]


def test_codex_names_its_commit_so_a_new_clone_of_the_same_repository_keeps_its_sessions(machine, repo):
    repo.codex(git={"branch": "main", "commit_hash": repo.git("rev-parse", "HEAD")}).turn("Add the tax")
    repo.codex(git={"branch": "main", "commit_hash": "1" * 40}).turn("Plan the layoffs")
    time.sleep(0.02)
    origin = repo.root.rename(machine.home / "origin")
    repo.root.mkdir()
    repo.git("clone", "-q", origin, ".")
    repo.on().run("import")
    assert prompts(repo) == ["Add the tax"]


def test_a_session_from_before_git_init_is_taken(machine):
    folder = machine.project(git=False)
    folder.write("cart.py")
    folder.claude().turn("Add the tax")
    time.sleep(0.02)
    folder.git("init", "-q")
    folder.on().run("import")
    assert prompts(folder) == ["Add the tax"]


def test_a_file_of_an_earlier_repository_can_be_named(machine):
    repo, session = in_an_earlier_repository(machine)
    repo.on().run("import", session.path)
    assert prompts(repo) == ["Plan the layoffs"]


@pytest.mark.clients
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_client_under_disable_leaves_nothing_when_it_is_resumed(repo, machine, clients, agent):
    machine.env["HANDOVER_NO_WORKER"] = "1"
    repo.on()
    first = {"claude": ["claude", "-p"], "codex": ["codex", "exec", "-"]}[agent]
    again = {"claude": ["claude", "-p", "-c"], "codex": ["codex", "exec", "resume", "--last", "-"]}[agent]
    repo.call(first, "Plan the layoffs", DISABLED)
    repo.call(again, "Add the tax")
    repo.call(again, "Go on with the layoffs", DISABLED)
    repo.call(again, "Add the refund")
    repo.run("flush")
    assert prompts(repo) == ["Add the tax", "Add the refund"]
