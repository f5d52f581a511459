import json
import re
import stat
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import pytest

from handover.cli import page as whole_page
from handover.cli.page import topics
from handover.commands.timeline import InferredCut, of_topics
from handover.commands.view import view as overview_of
from handover.host import child_process
from handover.project import Project
from support.machine import wait_for
from support.scenes import scene

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the desktop's programs are shell scripts here")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.tags, self.text, self.details = Path(path), [], "", []
        self.feed(self.path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag == "template" and data.strip():
            self.details.append(json.loads(data))
        if self.lasttag not in ("script", "style"):
            self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def view(project, *arguments):
    return Page(project.json("view", *arguments)["path"])


def spans(project):
    ours = Project.at(project.root)
    (topic,) = overview_of(ours).projects[0].topics
    (timeline,) = of_topics(ours, {topic: "Title"}, ())
    return [(span.first.agent, len(span.exchanges), span.taken_from, span.cut) for span in timeline.spans]


def test_the_page_is_written_to_the_state_folder(worked):
    assert view(worked).path.parent == worked.state


def test_unfinished_work_comes_first(worked):
    assert view(worked).values("data-lane") == ["fix/webhooks", "feat/search", "main"]


def test_the_page_marks_where_work_was_cut_or_taken_over(worked):
    page = view(worked)
    assert page.values("data-cut") == ["Cut off by a usage limit", "", "Cut off by a usage limit", ""]
    assert page.values("data-from") == ["", "", "", "Claude Code"]


def test_the_page_has_the_brief_that_was_given(worked):
    assert worked.given and worked.given in view(worked).text


def test_a_rule_is_shown_with_its_source(worked):
    source = r"existing migration\s+Said to Claude Code, .*\s+· turn 1 of a session in Rotate"
    assert re.search(source, view(worked).text)


def test_every_link_leads_to_a_place_on_the_page(worked):
    page = view(worked)
    assert page.values("href") and {link[1:] for link in page.values("href")} <= set(page.values("id"))


def test_a_cut_is_kept_when_the_user_only_says_to_go_on(shop):
    session = shop.claude().turn("Add the export.", "It is half done.").user("continue").limit()
    shop.show(session)
    assert spans(shop) == [("claude", 2, "", "limit")]
    shop.show(shop.codex().turn("continue", "The export works."))
    assert spans(shop) == [("claude", 2, "", "limit"), ("codex", 1, "claude", "")]
    shop.sql("update turn set ending = ''")
    assert spans(shop) == [("claude", 2, "", InferredCut.UNANSWERED), ("codex", 1, "claude", "")]


def test_only_a_turn_that_was_cut_is_marked(shop):
    session = (
        shop.claude().turn("Add the export.").user("Add the import.").interrupt().turn("Add the report.")
    )
    shop.show(session)
    assert spans(shop) == [("claude", 2, "", "interrupted"), ("claude", 1, "", "")]


def test_the_demo_page_tells_the_round_trip(repo, machine):
    page = Page(repo.out("demo", "--view").strip())
    assert "Claude Code" in page.values("data-from") and "hit its usage limit" in page.text
    assert "Cut off by a usage limit" in page.values("data-cut")
    assert str(machine.folder) not in page.path.read_text("utf-8")
    assert list((machine.folder / "tmp").iterdir()) == [page.path]


def test_transcript_text_stays_text(hostile):
    page = view(hostile)
    tags = [tag for tag, _ in page.tags]
    assert tags.count("script") == 1 and "img" not in tags and not page.values("onerror")
    assert all(link.startswith("#") for link in page.values("href"))
    assert '<script>document.title="taken"</script>' in page.text and "\x1b" not in page.text
    assert any(value.startswith("default-src 'none';") for value in page.values("content"))


def test_all_projects_are_on_one_page_and_a_broken_one_is_named(shop, machine):
    blog, broken, off = (machine.project(name).on() for name in ("blog", "broken", "off"))
    blog.show(blog.claude().user("Write the feed.").limit())
    shop.show(shop.claude().turn("Add the export."))
    off.show(off.claude().turn("Add the secret."))
    off.run("off")
    broken.sql("pragma user_version = 999")
    for page in (view(shop, "--all"), view(shop.at(".."))):
        assert page.values("data-lane") == ["blog · main", "shop · main"]
        assert f"{broken.root} was left out" in page.text


def test_with_no_project_it_says_what_to_do(repo):
    assert "handover on" in repo.run("view", exit=1).stderr


@pytest.mark.parametrize(("is_cut", "group"), [(True, "group cut"), (False, "group history")])
def test_imported_work_is_unfinished_only_if_it_was_left_cut(shop, is_cut, group):
    session = shop.claude().user("Add the export.")
    shop.show(session.limit() if is_cut else session.reply("It is in."))
    shop.sql("update topic set closed = 'history'")
    assert [name for name in view(shop).values("class") if name.startswith("group")] == [group]


def test_unfinished_work_is_shown_with_its_folder_and_uncommitted_files(shop):
    shop.git("worktree", "add", "-qb", "otter", ".claude/worktrees/brave-otter")
    tree = shop.at(".claude/worktrees/brave-otter")
    tree.write("cart.py")
    tree.show(tree.claude().user("Add the cart.").edit("cart.py").edit("gone.py").limit())
    (work,) = overview_of(Project.at(shop.root)).projects[0].unfinished
    assert (work.folder, work.topic.branch, work.uncommitted) == (tree.root, "otter", ("cart.py",))


def test_a_project_with_a_worktree_inside_keeps_its_own_name(shop, machine):
    machine.project("blog").on()
    shop.git("worktree", "add", "-qb", "otter", ".claude/worktrees/brave-otter")
    shop.on().show(shop.claude().user("Add the cart.").limit())
    assert view(shop, "--all").values("data-lane") == ["shop · main"]
    assert "brave-otter" not in shop.out("board", "--all")


@pytest.mark.parametrize(("cost", "shown"), [(0.0031, "$0.0031"), (0, "not reported"), (0.25, "$0.25")])
def test_a_cost_is_never_rounded_to_nothing(shop, cost, shown):
    columns = "summarizer, model, state, started, seconds, prompt, answer, error, tokens_in, tokens_out, cost"
    shop.sql(
        f"insert into run ({columns}) values ('claude', '', 'done', ?, 1, '', '', '', 9, 9, ?)",
        time.time(),
        cost,
    )
    assert view(shop).text.count(shown) == 3


def test_a_file_is_shown_under_each_turn_that_changed_it(shop):
    session = shop.claude()
    for words in ("Add the cart", "Round the cart", "Test the cart"):
        session.turn(words, files=["cart.py"])
    shop.show(session)
    (session,) = view(shop).details[0]["sessions"]
    assert [items for *_, items in session["turns"]] == [[["file", "cart.py"]]] * 3


def test_news_is_among_what_a_session_was_told(shop):
    session = shop.claude()
    shop.brief(session)
    shop.show(session.turn("Add the cart"))
    shop.show(shop.codex().turn("Add the tax", files=["tax.py"]))
    told = json.loads(shop.queue(session, "UserPromptSubmit", prompt="Now the discount"))
    assert told["hookSpecificOutput"]["additionalContext"] in view(shop).text


def test_a_subagents_rules_are_among_what_a_session_was_told(shop):
    shop.show(session := shop.claude().turn("Add the cart. Never push to main."))
    told = json.loads(shop.queue(session, "SubagentStart", agent_id="a1"))
    assert told["hookSpecificOutput"]["additionalContext"] in view(shop).text


def test_a_second_core_makes_the_same_page(worked, monkeypatch):
    overview = overview_of(Project.at(worked.root))
    alone = "".join(whole_page.html(overview))
    monkeypatch.setattr(child_process, "cores", lambda: 2)
    monkeypatch.setattr(topics, "_BATCH_TOPICS", 1)
    monkeypatch.setattr(topics, "_WORTH_A_CHILD", 1)
    monkeypatch.setattr(topics, "_HEAD_START", 1)
    here = []
    monkeypatch.setattr(topics, "of_topics", lambda *arguments: here.append(1) or of_topics(*arguments))
    assert "".join(whole_page.html(overview)) == alone and len(here) == 2


def test_a_personal_rule_is_shown_once(shop, machine):
    machine.project("blog").on().run("pin", "--user", "Answer briefly")
    assert [page.text.count("Answer briefly") for page in (view(shop), view(shop, "--all"))] == [1, 1]


def test_the_queue_and_the_cost_are_shown(repo, machine):
    machine.script_model()
    repo.on("--model").show(repo.claude().turn("Add the export.", files=["export.py"]))
    repo.run("flush")
    repo.sql("update run set cost = 0.25, tokens_in = 1200")
    repo.sql("update job set state = 'failed', error = 'no answer came'")
    text = view(repo).text
    assert "$0.25" in text and "1 model call, 1,200 tokens in" in text and "no answer came" in text


@scene
def pages(shop):
    shop.show(shop.claude().turn("Ship it to the Zanzibar office."))
    pages = [view(shop), view(shop, "--all")]
    assert all("Zanzibar" in page.text for page in pages)
    return [page.path for page in pages]


def test_forgetting_deletes_the_pages(shop, pages):
    shop.run("forget", "Zanzibar", "--yes")
    assert not any(path.exists() for path in pages)
    assert not any("Zanzibar" in page.text for page in (view(shop), view(shop, "--all")))


def test_purging_deletes_the_pages(shop, pages):
    shop.run("uninstall", "--purge")
    assert not any(path.exists() for path in pages)


def test_purging_deletes_the_page_of_all_projects_even_after_a_problem(shop, machine):
    page = view(shop, "--all")
    machine.hook_file("claude").write_text("{ broken")
    shop.run("uninstall", "--purge", exit=1)
    assert not page.path.exists()


def test_out_replaces_only_a_page_of_ours(shop):
    shop.write("mine.html", "<p>Mine</p>")
    assert "--force" in shop.run("view", "--out", "mine.html", exit=1).stderr
    assert (shop.root / "mine.html").read_text() == "<p>Mine</p>"
    for flags in (["--force"], []):
        assert "No topic yet" in view(shop, "--out", "mine.html", *flags).text


@pytest.mark.parametrize(("path", "cause"), [(".", "not a regular file"), ("no/page.html", "does not exist")])
def test_out_refuses_a_place_that_is_none_for_a_page(shop, path, cause):
    assert cause in shop.run("view", "--out", path, "--force", exit=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="files have no such mode there")
@pytest.mark.parametrize("flags", [[], ["--out", "mine.html", "--force"]])
def test_a_page_is_private(shop, flags):
    shop.write("mine.html", "<p>Mine</p>")
    assert stat.S_IMODE(view(shop, *flags).path.stat().st_mode) == 0o600


@pytest.fixture
def desktop(machine):
    """Programs that log how they were started. Only they can be found."""
    log = machine.folder / "started"

    def install(default, *browsers):
        scripts = {name: f'echo "{name} $1" >> {log}' for name in ("xdg-open", *browsers)}
        for name, script in {**scripts, "xdg-mime": f"echo {default}"}.items():
            (machine.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (machine.bin / name).chmod(0o755)
        return log

    return install


@on_linux
def test_the_desktops_browser_is_started(shop, machine, desktop):
    log = desktop("firefox.desktop")
    path = shop.out("view", env={"DISPLAY": ":none", "PATH": str(machine.bin)}).strip()
    wait_for(lambda: log.exists() and log.read_text() == f"xdg-open {Path(path).as_uri()}\n")


@on_linux
@pytest.mark.parametrize(
    ("display", "default"), [(None, "firefox.desktop"), (":none", "w3m.desktop"), (":none", "")]
)
def test_with_no_graphical_browser_it_prints_the_path(shop, machine, desktop, display, default):
    log = desktop(default, "lynx", "w3m")
    done = shop.run("view", env={"DISPLAY": display, "BROWSER": "lynx", "PATH": str(machine.bin)})
    assert done.stdout == f"{shop.state / 'view.html'}\n" and "No browser" in done.stderr and not log.exists()


@on_linux
def test_git_is_asked_nothing_about_a_topic(shop, machine):
    def calls():
        trace = machine.folder / "trace"
        trace.write_text("")
        shop.json("view", env={"GIT_TRACE": str(trace), "HANDOVER_NO_WORKER": "1"})
        return len(trace.read_text().splitlines())

    counts = []
    for names in (["cart", "tax"], ["feed", "login"]):
        for name in names:
            shop.show(shop.claude().turn(f"Rewrite {name}.", files=[f"{name}.py"]))
        counts.append(calls())
    assert len(view(shop).values("data-lane")) == 4 and counts[1] <= counts[0]
