"""The page in Chromium, offline, on files that the tests wrote."""

import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.browser
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
TOKENS, WEBHOOKS, SEARCH = (
    "Rotate the refresh tokens",
    "Retry the payment webhooks",
    "商品検索のインデックスを追加して",
)


@pytest.fixture
def opened(machine):
    """Opens a project's page. Any error, refusal by the page's policy or second request fails the test."""
    from playwright.sync_api import sync_playwright

    assert CHROMIUM, "Chromium is not installed"
    faults = []

    def open_page(project, *arguments, width=1200, **options):
        address = Path(project.json("view", *arguments)["path"]).as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, env=machine.env)
        yield open_page
        browser.close()
    assert faults == []


def titles(page):
    return page.locator(".row:not([hidden]) .title").all_text_contents()


def chosen(page):
    return page.locator("#detail h2").inner_text()


def test_the_filter_finds_half_remembered_words(worked, opened):
    page = opened(worked)
    for words, found in {
        "HASHED decide": [TOKENS],
        "rotation token": [TOKENS],
        "retries webh": [WEBHOOKS],
        "family": [TOKENS],
        "webs": [],
        "pay/hooks.py": [WEBHOOKS],
        "make migrate": [TOKENS],
        "cafe": [TOKENS],
        "caching": [SEARCH],
        "検索": [SEARCH],
        "インデックスの追加": [SEARCH],
        "unfinished": [WEBHOOKS, TOKENS],
        "codex": [SEARCH, TOKENS],
        "payment giraffe webhook": [WEBHOOKS],
        "ayment": [],
        "(*[\\": [WEBHOOKS, SEARCH, TOKENS],
    }.items():
        page.fill("#filter", words)
        assert titles(page) == found, words
    page.fill("#filter", "hashed")
    assert (
        page.locator(".excerpt mark").inner_text() == page.locator("#detail mark").inner_text() == "hashing"
    )


def test_the_timeline_marks_cuts_and_handovers(worked, opened):
    page = opened(worked)
    assert page.locator(".lane > .branch").all_inner_texts() == ["feat/search", "fix/webhooks", "main"]
    assert (page.locator(".run .cut").count(), page.locator(".run .handed").count()) == (2, 1)
    page.click(".run:has(.handed)")
    assert chosen(page) == TOKENS
    page.click("#detail .who a >> nth=0")
    assert page.locator("#briefs [open] pre").text_content() == worked.given
    page.go_back()
    assert chosen(page) == TOKENS


def test_the_keyboard_is_enough(worked, opened):
    page = opened(worked)
    for key in ("/", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert chosen(page) == SEARCH
    page.keyboard.press("/")
    page.keyboard.type("rotate")
    for key in ("Enter", "Enter"):
        page.keyboard.press(key)
    assert chosen(page) == TOKENS and page.evaluate("document.activeElement.id") == "detail"
    for key in ("Escape", "Escape"):
        page.keyboard.press(key)
    assert len(titles(page)) == 3
    for key in ("/", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#rules").is_visible()


def test_a_phone_shows_one_thing_at_a_time_and_never_scrolls_sideways(worked, opened):
    worked.show(worked.claude().turn("Draw a new logo."))
    page = opened(worked, width=340)
    assert not page.locator("#detail").is_visible() and page.locator("#later").is_disabled()
    page.click("#earlier")
    assert page.locator("#later").is_enabled()
    for link in (
        ".row >> nth=2",
        ".back",
        "nav [href='#rules']",
        "nav [href='#briefs']",
        "nav [href='#queue']",
    ):
        page.click(link)
        assert page.locator("#detail").is_visible() == link.startswith(".row")
        assert page.evaluate("document.documentElement.scrollWidth") == 340, link


def test_it_follows_the_systems_colors_until_told_otherwise(shop, opened):
    def ground(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light, dark = (opened(shop, color_scheme=scheme) for scheme in ("light", "dark"))
    assert ground(light) != ground(dark)
    light.click("#theme")
    assert ground(light) == ground(dark)
    light.reload()
    assert ground(light) == ground(dark)


def test_markup_in_a_transcript_does_nothing(hostile, opened):
    page = opened(hostile)
    page.fill("#filter", "script onerror")
    assert "<script>" in page.locator("#detail .reply").inner_text()
    assert page.title() == "shop · handover" and page.locator("img, a:not([href^='#'])").count() == 0


def test_one_project_can_be_picked_from_all(shop, machine, opened):
    blog = machine.project("blog").on()
    blog.show(blog.claude().user("Write the feed.").limit())
    shop.show(shop.claude().turn("Add the export."))
    page = opened(shop, "--all")
    assert titles(page) == ["Write the feed", "Add the export"]
    page.click("#projects button:has-text('shop')")
    assert titles(page) == ["Add the export"]
    page.click("nav [href='#rules']")
    assert page.locator("#projects [aria-pressed='true']").is_visible()


def test_the_command_that_is_offered_goes_on_with_the_work_from_the_home_folder(shop, machine, opened):
    shop.git("worktree", "add", "-qb", "feed", "../the blog's feed")
    tree = shop.at("../the blog's feed")
    tree.show(tree.claude().user("Write the feed.").limit())
    (machine.bin / "codex").write_text('#!/bin/sh\necho "codex in $PWD: $*"\n')
    (machine.bin / "handover").write_text(f'#!/bin/sh\nexec {machine.python} -P -m handover "$@"\n')
    for name in ("codex", "handover"):
        (machine.bin / name).chmod(0o755)
    page = opened(shop, "--all", permissions=["clipboard-read", "clipboard-write"])
    page.focus("#unfinished .copy")
    page.keyboard.press("Enter")
    page.wait_for_selector(".copy:text('Copied')")
    command = page.evaluate("navigator.clipboard.readText()")
    assert f"codex in {tree.root.resolve()}: " in shop.at(machine.home).call(command).stdout


@pytest.mark.parametrize("width", [1200, 390])
def test_a_failed_job_is_on_the_first_screen(worked, opened, width):
    worked.queue(worked.claude().turn("Draw a new logo."))
    worked.show()
    worked.sql(
        "update job set state = 'failed', error = 'no answer came' where id = (select max(id) from job)"
    )
    failure = opened(worked, width=width).locator(".failure")
    box = failure.bounding_box()
    assert box["y"] + box["height"] < 800 and box["x"] + box["width"] <= width
    assert all(
        words in failure.inner_text() for words in ("no answer came", "handover retry", "Draw a new logo")
    )


def test_the_note_shows_a_prompt_as_it_was_typed(shop, opened):
    typed = r"Mend pkg/__init__.py so that 2*3*4 and **/*.py work in C:\\work\_old\*.txt"
    shop.show(shop.claude().user(typed).limit())
    note = opened(shop).locator("#detail .note")
    assert typed in note.inner_text() and note.locator("b").all_inner_texts() == ["Cut off."]


def test_a_code_block_of_a_reply_is_set_apart(shop, opened):
    shop.show(
        shop.claude().turn("Add the tax", "Run this:\n\n```sh\nmake  test\n```\nThen ship.", files=["a.py"])
    )
    shop.sql("update item set text = ? where kind = 'reply'", "Run this:\n```sh\nmake  test\n```\nThen ship.")
    turn = opened(shop).locator("#detail .turn")
    assert turn.locator(".reply").all_inner_texts() == ["Run this:", "Then ship."]
    assert (turn.locator("pre").inner_text(), turn.locator("summary").inner_text()) == (
        "make  test",
        "1 file",
    )


def test_the_oldest_of_many_topics_has_its_note(shop, opened):
    for number in range(101):
        shop.claude().turn(f"Add feature {number}", todos=[f"Describe `f{number}`"])
    shop.run("import")
    page = opened(shop)
    page.click(".row >> nth=100")
    assert page.locator("#detail .note li code").all_inner_texts() == ["f0"]
