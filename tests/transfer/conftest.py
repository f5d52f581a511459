import pytest

from support.remotes import add_origin, clone, other_home
from support.scenes import scene


@scene
def laptop(repo):
    """A clone that is on. Another home has a second clone of its origin, which is on too."""
    repo.machine.env["HANDOVER_NO_WORKER"] = "1"
    repo.write(".gitignore", "*.log\n")
    repo.write("notes.txt", "one\n")
    repo.commit("cart.py", "total = 0\n")
    add_origin(repo)
    clone(repo, "devbox").on()
    return repo.on()


@pytest.fixture
def devbox(laptop):
    other = other_home(laptop, "devbox")
    yield other
    other.machine.close()


@scene
def cut(laptop):
    """The laptop's Claude Code session, which a limit cut on the branch feat/tax."""
    laptop.git("switch", "-qc", "feat/tax")
    laptop.write("cart.py", "total = 1\n")
    laptop.write("tax.py", "RATE = 20\n")
    session = laptop.claude()
    laptop.brief(session)
    session.turn("Look at the cart for Acme Holdings. Never use floats for money.", "It sums cents.")
    session.user("Add the tax").edit("cart.py").edit("tax.py").todos("Round it").say(
        "Next comes the rounding."
    )
    laptop.show(session.run("pytest", 1, "FAILED test_total").limit())
    return session
