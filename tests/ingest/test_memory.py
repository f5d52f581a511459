"""What a user had one agent remember reaches the agents that do not read its file."""

import pytest

from support.scenes import scene

LINE, ASK = "Deploys go through the staging cluster first", "Remember that we deploy to staging first"


def remember(shop, prompt=ASK, line=LINE, name="CLAUDE.md", attended=True):
    shop.write(name, f"- Old line\r\n- {line}")
    session = shop.claude()
    session.attended = attended
    patch = {"structuredPatch": [{"lines": [" - Old line", f"+- {line}"]}]}
    session.user(prompt).tool("Edit", {"file_path": str(shop.root / name)}, toolUseResult=patch)
    return shop.show(session.reply("Noted."))


def test_a_line_is_in_the_briefs_of_others_alone_while_it_stands(shop):
    note = remember(shop)
    brief = shop.brief(shop.codex())
    assert f"- {LINE} (Claude Code, in `CLAUDE.md`)" in brief and "Old line" not in brief
    assert LINE not in note + shop.brief() + shop.out("show", "--json") + str(shop.sql("select * from brief"))
    shop.write("CLAUDE.md", f"- {LINE}, except on Fridays")
    assert LINE not in shop.brief(shop.codex())


@pytest.mark.parametrize("prompt", ["Mend the export", "/init", "Mend it, and don't add that to CLAUDE.md"])
def test_a_line_that_nobody_asked_for_is_not_given(shop, prompt):
    remember(shop, prompt)
    assert LINE not in shop.brief(shop.codex())


def test_a_line_that_a_script_asked_for_is_not_given(shop):
    remember(shop, attended=False)
    assert LINE not in shop.brief(shop.codex())


def test_a_shell_append_is_not_repeated_to_an_agent_that_imports_or_links_the_file(shop):
    shop.write("AGENTS.md", f"- {LINE}\n")
    shop.show(shop.codex().user("これを覚えておいて").run(f"echo '- {LINE}' >> AGENTS.md").reply("Noted."))
    assert LINE in shop.brief()
    shop.write("CLAUDE.md", "@AGENTS.md\n")
    assert LINE not in shop.brief()
    (shop.root / "CLAUDE.md").unlink()
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert LINE not in shop.brief()


SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@scene
def auto_memory(shop):
    remember(shop, line=f"{LINE} with {SECRET}", name="../.claude/projects/shop/memory/deploys.md")


def test_auto_memory_is_redacted(shop, auto_memory):
    assert SECRET.encode() not in shop.stored_bytes()
    assert f"{LINE} with [redacted]" in shop.brief(shop.codex())


def test_auto_memory_is_not_repeated_to_its_own_agent(shop, auto_memory):
    assert LINE not in shop.brief()


def test_auto_memory_comes_back_with_a_rebuild(shop, auto_memory):
    for path in shop.state.glob("handover.db*"):
        path.unlink()
    shop.show()
    assert f"{LINE} with [redacted]" in shop.brief(shop.codex())


def test_auto_memory_can_be_forgotten(shop, auto_memory):
    shop.run("forget", "staging cluster", "--yes")
    assert "cluster" not in shop.brief(shop.codex())
