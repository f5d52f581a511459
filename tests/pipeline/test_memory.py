"""What a user had one agent remember reaches the agents that do not read its file."""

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


def test_a_line_that_nobody_asked_for_is_not_given(shop):
    for prompt in ("Mend the export", "/init", "Mend it, and don't add that to CLAUDE.md"):
        remember(shop, prompt)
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


def test_auto_memory_is_redacted_rebuilt_and_forgotten(shop):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    remember(shop, line=f"{LINE} with {secret}", name="../.claude/projects/shop/memory/deploys.md")
    assert secret.encode() not in shop.stored_bytes() and LINE not in shop.brief()
    for path in shop.state.glob("handover.db*"):
        path.unlink()
    shop.show()
    assert f"{LINE} with [redacted]" in shop.brief(shop.codex())
    shop.run("forget", "staging cluster", "--yes")
    assert "cluster" not in shop.brief(shop.codex())
