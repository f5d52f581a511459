"""To another machine and back, with the real clients and a real `git daemon`."""

import contextlib
import re
import time

import pytest

from support.clients import Clients
from support.machine import wait_for
from support.remotes import add_origin, clone, git_daemon, state_of

pytestmark = pytest.mark.clients
REQUEST = "Add 20% tax to the cart total."


@pytest.fixture
def on_devbox(repo, clients):
    """The clients of a second home, whose clone shares a remote with the first."""
    add_origin(repo)
    with git_daemon(repo) as url:
        repo.git("remote", "set-url", "origin", url)
        devbox = clone(repo, "devbox", url=url)
        with contextlib.closing(Clients(devbox)) as second, contextlib.closing(devbox.machine):
            yield second


def test_claude_is_cut_here_codex_finishes_there_and_the_open_session_is_told(repo, clients, on_devbox):
    devbox = on_devbox.project
    for project in (repo, devbox):
        project.run("on", "--no-model")
    repo.git("switch", "-qc", "feat/tax")
    clients.anthropic.steps = [
        clients.write("claude", "cart.py"),
        clients.anthropic.limit(time.time() + 7200),
    ]
    claude = clients.interface("claude")
    claude.type(REQUEST)
    repo.wait_for_note("hit its usage limit")
    devbox.run("pull", re.search(r"handover pull (\S+)", repo.out("push"))[1])
    assert state_of(devbox) == state_of(repo)

    on_devbox.openai.steps = [on_devbox.write("codex", "tax.py"), {"text": "The tax is in, in cents."}]
    on_devbox.terminal("handover", "switch", "codex").wait("The tax is in")
    assert all(words in on_devbox.openai.turns[0] for words in (REQUEST, "cart.py", "hit its usage limit"))
    devbox.wait_for_note("The tax is in")
    devbox.run("push")

    repo.run("pull")
    assert state_of(repo) == state_of(devbox) and (repo.root / "tax.py").read_text() == "TAX = 20\n"
    clients.anthropic.steps, before = [], len(clients.anthropic.turns)
    claude.type("Where are we?")
    told = wait_for(lambda: clients.anthropic.turns[before:], claude.screen)[0]
    assert "took over the request that was cut off" in told and "The tax is in" in told and "`tax.py`" in told
