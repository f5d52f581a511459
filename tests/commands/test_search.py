import pytest
from hypothesis import given
from hypothesis import strategies as st

import handover
from handover.commands import search
from handover.project import Project
from support.scenes import scene

NO_WORKER = {"HANDOVER_NO_WORKER": "1"}
WORK = {
    "cache": (
        "Pick a cache for the sessions",
        "We decided against Redis, because eviction dropped the logins.",
        [],
    ),
    "names": ("Rename parseInvoiceTotal", "It is now in GitHub's style.", ["billing/tax_rates.py"]),
    "japanese": (
        "認証処理のタイムアウトを修正してください",
        "トークンの有効期限を延ばしました。",
        ["auth/token.py"],
    ),
    "other": ("Add a cache header to the images", "Done.", ["web/images.py", "billing/tax_rates.py"]),
}


@scene
def worked(shop):
    for number, (request, reply, files) in enumerate(WORK.values()):
        shop.git("checkout", "-qb", f"work-{number}")
        shop.show(shop.claude().turn(request, reply, files=files))
    return shop


def titles(project, *words):
    return [topic["title"] for topic in project.json("search", *words)["topics"]]


ASKED = {
    "cache": ["deciding redis", "logins evicted", "why did we drop redis memcached?", "SESSION cache redis"],
    "names": ["invoice", "parseinvoicetotal", "parse_invoice", "github", "rates billing rename", "nvoiceTot"],
    "japanese": ["認証", "タイムアウト 認証", "トークンの期限", "認証のタイムアウトを直した", "ﾀｲﾑｱｳﾄ"],
}


@pytest.mark.parametrize(("name", "query"), [(name, query) for name in ASKED for query in ASKED[name]])
def test_half_remembered_words_find_the_topic_first(worked, name, query):
    assert handover.open(worked.root).search(query)
    assert titles(worked, query)[0] == WORK[name][0]


@pytest.mark.parametrize("query", ["kubernetes", "redis kubernetes helm chart", "%"])
def test_words_that_are_mostly_unknown_find_nothing(worked, query):
    assert titles(worked, query) == []


def test_a_result_begins_with_the_id_that_show_takes(worked):
    printed = worked.out("search", "redis", "evicting")
    id = printed.split()[0]
    assert printed.startswith(f"{id}  Pick a cache") and "Claude Code" in printed
    assert "Redis" in worked.out("show", id)


def test_a_result_says_which_words_it_lacks(worked):
    printed = worked.out("search", "redis", "evicting", "memcached")
    assert "Redis, because eviction" in printed and "matches: Redis, eviction · without: memcached" in printed


def test_an_excerpt_marks_the_words_that_matched(worked):
    (topic,) = worked.json("search", "redis", "evicting", "memcached")["topics"]
    excerpt = topic["excerpts"][0]
    assert [excerpt["text"][start:end] for start, end in excerpt["marks"]] == ["Redis", "eviction"]


def test_file_limits_the_search_to_the_topics_that_changed_it(worked):
    both = [WORK["other"][0], WORK["names"][0]]
    for path in (
        "billing/tax_rates.py",
        "tax_rates.py",
        "billing/",
        str(worked.root / "billing/tax_rates.py"),
    ):
        assert titles(worked, "--file", path) == both
    assert titles(worked, "--file", "tax_rates.py", "cache") == both[:1]
    assert titles(worked, "--file", "rates.py") == []


def test_limit_bounds_the_number_of_topics(worked):
    assert len(titles(worked, "cache")) == 2 and len(titles(worked, "cache", "--limit", "1")) == 1


def test_no_syntax_makes_a_search_fail(worked):
    handle = handover.open(worked.root)
    syntax = st.sampled_from(
        ['"', "*", "^", "NEAR(", "AND", "OR", "NOT", "-", "text:", "{", ")", "'", "%", "\\", "\0"]
    )

    @given(st.lists(syntax | st.text(max_size=4), min_size=1, max_size=5).map("".join).filter(str.split))
    def check(typed):
        assert isinstance(handle.search(typed), list)

    check()


def test_an_operator_is_a_word_like_any(worked):
    assert titles(worked, "cache NOT redis")[0] == WORK["cache"][0]


def test_forget_reaches_the_index(worked):
    assert titles(worked, "eviction")
    worked.run("forget", "eviction", "--yes")
    assert titles(worked, "eviction") == [] and b"evict" not in worked.stored_bytes()
    assert titles(worked, "redis") == [WORK["cache"][0]]


def test_a_rule_that_has_ended_is_shown_as_ended(shop):
    rule = shop.json("pin", "Never use lodash")
    assert "ended" not in shop.out("search", "lodash")
    shop.run("rules", "drop", rule["id"])
    assert "(ended: deleted by hand): Never use lodash" in shop.out("search", "lodash")


@scene
def site(machine, shop):
    site, off = machine.project("site").on(), machine.project("off").on()
    for project in (shop, site, off):
        project.show(project.claude().turn(f"Add the tax to the {project.root.name}"))
    off.run("off")
    return site


def test_all_searches_every_project_that_is_on(shop, site):
    assert titles(shop, "tax") == ["Add the tax to the shop"]
    assert sorted(titles(shop, "tax", "--all")) == ["Add the tax to the shop", "Add the tax to the site"]


def test_outside_a_project_all_are_searched(shop, site):
    assert sorted(titles(shop.at(".."), "tax")) == ["Add the tax to the shop", "Add the tax to the site"]


def test_another_projects_topic_can_be_shown_from_anywhere(shop, site):
    found = shop.json("search", "--all", "tax site")["topics"][0]
    assert found["project"] == str(site.root)
    assert (
        "Add the tax to the site" in shop.at("..").out("show", found["id"]) == shop.out("show", found["id"])
    )


def test_the_agents_words_are_never_shown_as_the_users(shop):
    shop.show(shop.claude().turn("Tidy the schema", "I will drop the ledger table.").turn("Add the tax"))
    lines = [line.strip() for line in shop.out("search", "schema", "ledger").splitlines() if line[:2] == "  "]
    assert lines[1].startswith("request ") and lines[1].endswith(": Tidy the schema")
    assert lines[2].startswith("agent's reply ") and lines[2].endswith(": I will drop the ledger table.")
    assert {excerpt["kind"] for excerpt in shop.json("search", "ledger")["topics"][0]["excerpts"]} == {
        "reply"
    }


def test_a_topic_with_the_rare_word_comes_before_one_with_the_common(shop):
    for number, request in enumerate(["Upload with zstd", *["Upload the file, the big file"] * 3]):
        shop.git("checkout", "-qb", f"work-{number}")
        shop.show(shop.claude().turn(request))
    assert titles(shop, "upload file zstd")[0] == "Upload with zstd"


@scene
def dashes(shop):
    shop.show(shop.claude().turn("Push with --force and build with -march", files=["ci/push.sh"]))


def test_words_may_start_with_a_dash(shop, dashes):
    assert len(titles(shop, "--force")) == len(titles(shop, "-march", "--limit=1")) == 1


@pytest.mark.parametrize("typed", ["--file ci/push.sh --force", "build --limit 1 --all"])
def test_a_search_in_a_session_takes_the_options_too(shop, dashes, typed):
    assert "Push with" in shop.queue(shop.claude(), "UserPromptSubmit", prompt=f"@handover search {typed}")


def test_of_very_many_matches_the_latest_are_ranked_and_a_rare_word_still_finds_an_old_one(shop, monkeypatch):
    for number in range(6):
        shop.git("checkout", "-qb", f"work-{number}")
        shop.show(shop.claude().turn(f"Add feature {'tax' if number == 0 else number}", "Finished."))
    monkeypatch.setattr("handover.store.index._MOST_RANKED", 2)
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")

    def found(words):
        return [result.title for result in search.search(Project.at(shop.root), words, 10).results]

    assert "Add feature 5" in found("feature") and "Add feature tax" not in found("feature")
    assert found("feature tax")[0] == "Add feature tax"


def test_a_word_that_only_looks_inflected_finds_no_other_word(shop):
    shop.show(shop.claude().turn("Mend the login redirect"), shop.claude().turn("Drop redis from the cart"))
    assert titles(shop, "redis") == ["Drop redis from the cart"]
