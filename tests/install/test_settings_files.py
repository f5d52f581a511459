import ast
import json
import sys
import tomllib
import venv

import pytest

from handover.agents.codex import trust
from handover.agents.hook_command import HookCommand
from handover.agents.hook_file import HookFile
from handover.hooks import router
from handover.install import launcher
from support import CHECKOUT
from support.scenes import scene

THEIRS = {
    "permissions": {"deny": ["Read(.env)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say 完了"}]}]},
}


THEIR_BYTES = (
    (json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n").replace("\n", "\r\n").encode("utf-8-sig")
)
THEIR_COMMAND = ".claude/commands/handover.md"


@scene
def beside_theirs(repo, machine):
    """On, for a user whose settings are a link and who has a `/handover` command. Returns what `on` said."""
    (real := machine.home / "dotfiles.json").write_bytes(THEIR_BYTES)
    real.chmod(0o640)
    repo.write(machine.home / THEIR_COMMAND, "My own command")
    machine.hook_file("claude").symlink_to(real)
    return repo.out("on", "--claude", "--codex", "--no-model")


def test_on_names_the_file_that_it_changed(machine, beside_theirs):
    assert str(machine.hook_file("claude")) in beside_theirs


def test_a_second_on_changes_nothing(repo, machine, beside_theirs):
    once = machine.hook_file("claude").read_bytes()
    assert "already on" in repo.out("on", "--claude", "--codex", "--no-model")
    assert machine.hook_file("claude").read_bytes() == once


def test_the_users_own_slash_command_is_not_answered_for_them(repo, beside_theirs):
    assert repo.hook(repo.claude(), "UserPromptSubmit", prompt="/handover status") == ""


def test_uninstall_leaves_the_users_files_as_they_were(repo, machine, beside_theirs):
    repo.run("uninstall")
    link, commands = machine.hook_file("claude"), (machine.home / THEIR_COMMAND).parent
    assert link.is_symlink() and link.read_bytes() == THEIR_BYTES and link.stat().st_mode & 0o777 == 0o640
    assert [path.read_text() for path in commands.iterdir()] == ["My own command"]
    assert not machine.hook_file("codex").exists()


@scene
def uninstalled(shop):
    shop.show(shop.claude().turn("Add the tax"))
    shop.run("uninstall")


def test_uninstall_keeps_the_note_of_a_project_that_is_now_off(shop, uninstalled):
    assert "Add the tax" in shop.note and not shop.json("status")["enabled"]


def test_a_later_purge_from_anywhere_leaves_nothing_in_the_project(shop, machine, uninstalled):
    state, exclude = shop.state, ".git/info/exclude"
    shop.at("..").run("uninstall", "--purge")
    assert not state.exists() and not shop.note_file.exists()
    assert (shop.root / exclude).read_bytes() == (machine.project("untouched").root / exclude).read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1,\n// note\n"b": 2}', "line 3"),
        (b'{"a": [1,\n]}', "line "),
        ("{}".encode("utf-16"), "UTF-16"),
        (b'{"hooks": [1]}', "object"),
        (b'{"a": 1, "a": 2}', "twice"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_named_and_nothing_changes(repo, machine, content, cause):
    (path := machine.hook_file("codex")).parent.mkdir()
    path.write_bytes(content)
    error = repo.run("on", "--claude", "--codex", exit=1).stderr
    assert str(path) in error and cause in error and error.count("\n") == 1
    assert (
        path.read_bytes() == content and not machine.hook_file("claude").exists() and not repo.state.exists()
    )


def test_a_hook_that_shares_our_group_survives(shop, machine):
    settings = json.loads(machine.hook_file("claude").read_text())
    settings["hooks"]["Stop"][0]["hooks"].append(own := {"type": "command", "command": "mine"})
    machine.hook_file("claude").write_text(json.dumps(settings))
    shop.on().run("uninstall")
    assert json.loads(machine.hook_file("claude").read_text()) == {"hooks": {"Stop": [{"hooks": [own]}]}}


@pytest.mark.parametrize(
    "entries",
    [
        '[hooks.state."/h.json:stop:0:0"]\ntrusted_hash = "ours"\n\n[hooks.state."/h.json:stop:1:0"]\ntrusted_hash = "theirs"\n',
        '[hooks.state]\n"/h.json:stop:0:0" = { trusted_hash = "ours" }\n"/h.json:stop:1:0" = { trusted_hash = "theirs" }\n',
    ],
)
def test_trust_entries_follow_their_hooks(machine, entries):
    (path := machine.folder / "config.toml").write_text(
        f'# top\nmodel = "m"\n\n{entries}\n# servers\n[mcp_servers.x]\ncommand = "y"  # why\n'
    )
    trust.follow(path, type(path)("/h.json"), {("Stop", 0, 0): None, ("Stop", 1, 0): ("Stop", 0, 0)})
    text = path.read_text()
    assert tomllib.loads(text) == {
        "model": "m",
        "hooks": {"state": {"/h.json:stop:0:0": {"trusted_hash": "theirs"}}},
        "mcp_servers": {"x": {"command": "y"}},
    }
    assert all(comment in text for comment in ("# top", "# servers", "# why"))


def test_an_environment_with_an_awkward_path_works_and_can_be_replaced(repo, machine):
    folder = machine.folder / 'A B\'s "道具" $x'
    venv.create(folder, symlinks=True)
    own = [path for path in sys.path if path.endswith("site-packages")]
    next(folder.glob("lib/*/site-packages")).joinpath("own.pth").write_text(
        f"import site; site.addsitedir({own[0]!r})\n"
    )
    repo.call([str(folder / "bin/python"), "-P", "-m", "handover", "on", "--claude", "--no-model"])
    repo.hook(repo.claude().turn("Add the tax"))
    repo.wait_for_note("Add the tax")
    repo.wait_until_idle()

    folder.rename(machine.folder / "moved")
    assert "point nowhere" in repo.out("doctor", exit=1)
    repo.run("setup")
    assert (
        machine.hook_file("claude").read_text().count('"Stop"') == 1
        and "道具" not in machine.hook_file("claude").read_text()
    )
    assert "Add the tax" in repo.brief()


def test_the_hook_command_is_fixed():
    # Codex's trust is a hash of the command: changing this text would switch every user's hooks off.
    fixed = "import os,sys;handover_launcher=sys.argv[1];os.path.isfile(handover_launcher) and exec(open(handover_launcher,'rb').read())"
    assert launcher.argv("codex")[1:5] == ["-I", "-S", "-c", fixed]


def test_every_process_starts_without_a_window_on_windows():
    shown_in_the_terminal = {"demo.py", "client.py", "system.py"}
    starters = ("subprocess.run", "subprocess.Popen", "asyncio.create_subprocess_exec")
    paths = [path for folder in ("handover", "hooks", "tasks") for path in (CHECKOUT / folder).rglob("*.py")]
    starts = [
        (path.name, [keyword.arg for keyword in node.keywords])
        for path in paths
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in starters
    ]
    with_window = {name for name, keywords in starts if "creationflags" not in keywords}
    assert starts and with_window <= shown_in_the_terminal


def test_tracked_hooks_are_harmless_where_handover_is_missing(repo):
    repo.on("--no-model", "--track-hooks")
    command = json.loads((repo.root / ".claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0][
        "command"
    ]
    text = repo.payload(repo.claude().turn("Add the tax"))
    missing = repo.call(command, text, {"PATH": "/nowhere"})
    assert (missing.stdout, missing.stderr, repo.job_states()) == ("", "", [])
    repo.call(command, text)
    repo.wait_for_note("Add the tax")


def test_the_router_can_be_removed_and_stays_removed(shop):
    shop.run("router", "uninstall", "--claude")
    assert shop.on().json("router", "status")["installed"] == {"claude": False, "codex": True}
    shop.run("router", "install", "--claude")
    assert shop.json("router", "status")["installed"]["claude"]


def test_the_plugin_matches_the_package():
    from handover import __version__

    plugin = CHECKOUT / "plugin"
    assert json.loads((plugin / ".claude-plugin/plugin.json").read_text())["version"] == __version__
    hooks = HookFile(plugin / "hooks/hooks.json")
    assert hooks.events(HookCommand("claude").posix.__eq__) == [
        "SessionStart",
        "Stop",
        "SessionEnd",
        "PreCompact",
        "UserPromptSubmit",
    ]
    for command in (CHECKOUT / "templates/commands").iterdir():
        lines = [line for line in command.read_text().split("\n") if "Installed by handover" not in line]
        assert (plugin / "commands" / command.name).read_text().split("\n") == lines


def test_a_further_agents_broken_settings_stop_nothing_else(repo, machine):
    for name, text in ((".claude", "{}"), (".gemini", "{,}")):
        (machine.home / name).mkdir()
        (machine.home / name / "settings.json").write_text(text)
    assert "Gemini CLI was left out" in repo.out("on", "--no-model") and machine.hook_command("claude")
    repo.run("router", "status")
    assert "Add the tax" in repo.show(repo.claude().turn("Add the tax"))
    assert "gemini" not in json.dumps(
        [f for f in repo.json("doctor", exit=None)["findings"] if f["level"] == "error"]
    )
    repo.run("uninstall")
    assert (machine.home / ".gemini/settings.json").read_text() == "{,}"


def test_the_slash_command_names_every_command_that_works_in_a_session():
    text = (CHECKOUT / "templates/commands/handover.md").read_text()
    named = text.partition("these work here:")[2].partition(";")[0].replace(" and ", ", ")
    assert sorted(name.strip() for name in named.split(",")) == sorted(router.COMMANDS)


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "QWEN.md"])
def test_a_repository_cannot_have_the_note_written_where_an_agent_obeys_it(machine, name):
    project = machine.project()
    project.write(".handover/config.toml", f'note.file = "{name}"')
    assert project.json("config", "get", "note.file", exit=1)["value"] == "HANDOVER.md"


def test_switching_a_record_off_leaves_the_hook_that_on_everywhere_needs(machine):
    outside = machine.project(git=False)
    outside.on("--no-model", "--everywhere")
    before = machine.hook_file("claude").read_text()
    outside.run("hook-uninstall", "precompact")
    assert "PreCompact" in before and machine.hook_file("claude").read_text() == before
