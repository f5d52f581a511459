import json
import os
import stat
import sys
import tomllib

import pytest

from handover import agents
from handover.install import servers
from support.scenes import scene

ABLE = [agent.name for agent in agents.having("mcp")]
RULE = "mcp__handover__search"
TOML = [
    "",
    'model = "a"',
    '\ufeff# Mine\r\nmodel = "a"\r\n',
    '[mcp_servers.docs] # Mine\ncommand = "npx"\n\n[tui]\nx = 1\n\n\n# The end\n',
    'mcp_servers.docs.command = "npx"\n',
    'mcp_servers = {docs = {command = "npx"}}\n',
    "[mcp_servers]\n",
    "note = '''\n[mcp_servers.handover]\nx = 1\n'''\n",
]


def placed(name, text):
    agent = agents.get(name)
    path = agent.mcp.file()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return agent, path


def there_and_back(name, text):
    agent, path = placed(name, text)
    path.chmod(0o640)
    assert servers.add(agent) and servers.ours(agent) == servers.this_one(agent) and not servers.add(agent)
    assert servers.remove(agent) and path.read_bytes() == text.encode()
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("text", TOML)
def test_toml_comes_back_byte_for_byte(text):
    there_and_back("codex", text)


@pytest.mark.parametrize("name", [name for name in ABLE if name != "codex"])
@pytest.mark.parametrize(
    "text", ["{}", '{"KEY": { }}', '{\r\n\t"KEY": {\r\n\t\t"docs": {"é": 1.50}\r\n\t}\r\n}']
)
def test_json_comes_back_byte_for_byte(name, text):
    there_and_back(name, text.replace("KEY", agents.get(name).mcp.key))


@scene
def registered(repo):
    """Returns what `on` said."""
    return repo.out("on", "--everywhere", "--mcp", "--no-model", *(f"--{name}" for name in agents.NAMES))


def test_on_registers_with_all_that_can(machine, registered):
    assert (
        registered.count("Added the search tool") == len(ABLE) and "cannot take an MCP server" in registered
    )
    assert json.loads(machine.hook_file("claude").read_text())["permissions"] == {"allow": [RULE]}


def test_uninstall_leaves_no_file(repo, machine, registered):
    repo.run("uninstall")
    left = [machine.hook_file("claude"), *(agents.get(name).mcp.file() for name in ABLE)]
    assert [path for path in left if path.exists()] == []


def test_a_server_and_a_rule_of_the_users_own_stay(repo, machine):
    own = '[mcp_servers.handover]\ncommand = "handover"\nargs = ["mcp"]\n'
    _, path = placed("codex", own)
    machine.hook_file("claude").parent.mkdir()
    machine.hook_file("claude").write_text(rules := json.dumps({"permissions": {"allow": [RULE]}}))
    assert "a server of your own" in repo.out("on", "--claude", "--codex", "--mcp")
    repo.run("uninstall")
    assert (path.read_text(), machine.hook_file("claude").read_text()) == (own, rules)


@scene
def entries(repo):
    """The files of Claude Code's and Codex's entries. The user has added to the second."""
    repo.on("--no-model", "--mcp")
    paths = [agents.get(name).mcp.file() for name in ("claude", "codex")]
    paths[1].write_text(paths[1].read_text() + "# Slow\nstartup_timeout_sec = 40\n\n# Mine\n[tui]\nx = 1\n")
    return paths


def point_nowhere(paths):
    for path in paths:
        path.write_text(path.read_text().replace(json.dumps(sys.executable), '"/gone/python"'))


def test_after_a_reinstall_doctor_tells(repo, entries):
    point_nowhere(entries)
    assert repo.out("doctor", exit=1).count("The search tool points nowhere") == 2


@pytest.mark.parametrize("repair", [["on", "--claude", "--codex"], ["doctor", "--fix"]])
def test_a_repair_keeps_what_the_user_added(repo, entries, repair):
    before = [path.read_text() for path in entries]
    point_nowhere(entries)
    repo.run(*repair, exit=None)
    assert [path.read_text() for path in entries] == before


def test_no_mcp_removes_only_ours(repo, machine, entries):
    assert repo.out("on", "--claude", "--codex", "--no-mcp").count("Removed the search tool") == 2
    assert tomllib.loads(left := entries[1].read_text()) == {"tui": {"x": 1}} and "# Mine" in left
    assert RULE not in machine.hook_file("claude").read_text()


def test_a_broken_file_is_named_only_when_it_matters(repo):
    _, path = placed("claude", "{ broken")
    assert str(path) not in repo.out("on", "--claude") and str(path) in repo.out("on", "--claude", "--mcp")
    repo.run("uninstall")
    path.unlink()
    repo.on("--mcp")
    path.write_text(path.read_text() + "broken")
    assert str(path) in repo.run("uninstall", exit=1).stderr


def test_a_lock_that_claude_code_abandoned_is_taken_over():
    agent, path = placed("claude", "{}")
    lock = path.with_name(".claude.json.lock")
    lock.mkdir()
    os.utime(lock, (1, 1))
    assert servers.add(agent) and not lock.exists()
