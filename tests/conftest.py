import contextlib
import gc
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

from handover.agents import versions
from released import stored
from support import clients as real
from support.machine import MAC_FOLDERS, Machine, Project, wait_for
from support.scenes import Stage, scene
from support.warm import Warm

IN_CI = bool(os.environ.get("CI"))
# Only the packaging tests pass these on, and only to pip.
PIP_VARIABLES = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("PIP_", "SSL_", "HTTP", "NO_PROXY", "REQUESTS_"))
}
PARENT = "/var/tmp" if os.access("/var/tmp", os.W_OK) else None
HAS_TMUX = shutil.which("tmux") is not None

# A shell's background job ignores Ctrl-C, and every process that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """These need a large download or much time, so they run only when `-m` names them."""
    for marker in ("agents", "browser", "meaning", "stories"):
        if marker not in config.option.markexpr:
            items[:] = [item for item in items if not item.get_closest_marker(marker)]


def pytest_collection_finish():
    gc.freeze()  # Or else every collection goes through all the tests and modules.


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start a new interpreter for every command")
    parser.addoption("--mac-layout", action="store_true", help="keep handover's folders where a Mac has them")
    parser.addoption(
        "--under", metavar="FOLDER", help="put the tests' machines there, as on a disk that ignores case"
    )


def pytest_configure(config):
    global PARENT
    PARENT = config.getoption("--under") or PARENT
    if config.getoption("--mac-layout"):
        Machine.folders = MAC_FOLDERS


@pytest.fixture(scope="session")
def warm(pytestconfig):
    if pytestconfig.getoption("--cold") or sys.platform != "linux":
        yield None
    else:
        with contextlib.closing(Warm()) as server:
            yield server


def new_folder():
    """A short path, because tmux and the clients put sockets under it."""
    return tempfile.mkdtemp(prefix="ho", dir=PARENT)


def end_every_process(machine):
    wait_for(lambda: machine.close() or machine.is_idle(), "the end of the test's processes")


@pytest.fixture(scope="session")
def stage():
    folder = Path(new_folder()).resolve()
    yield Stage(folder / "m")
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(autouse=True)
def machine(request, monkeypatch, warm):
    """Every test runs on a throwaway machine, in this process too: the real home and environment are out of reach."""
    has_scene = "stage" in request.fixturenames
    if has_scene:
        stage = request.getfixturevalue("stage")
        if stage.folder.exists():  # The last test left something that could not be removed.
            stage.folder = Path(tempfile.mkdtemp(dir=stage.folder.parent))
        folder = stage.folder
    else:
        folder = new_folder()
    machine = Machine(folder, warm=warm, older=psutil.pids())
    for name in list(os.environ):
        if not name.startswith("PYTEST_") and name != "SYSTEMROOT":
            monkeypatch.delenv(name)
    for name, value in {**machine.env, "USERPROFILE": str(machine.home)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(machine.home)
    assert Path.home() == machine.home
    yield machine
    machine.close()
    if has_scene:  # The next test has the same paths.
        end_every_process(machine)
        versions.of.cache_clear()
    monkeypatch.undo()
    shutil.rmtree(folder, ignore_errors=True)


@scene
def repo(machine):
    """A repository in which handover is not enabled."""
    return machine.project()


@scene
def shop(repo):
    """A repository in which handover is on for both agents, with no model."""
    return repo.on()


@pytest.fixture
def left_by(stage, machine):
    """Fills a second home as a release left it: `left_by("format-3")`. That returns its projects by name."""
    old = stored.machine_in(machine.folder)
    old.warm = machine.warm

    def restore(release):
        names = stage.provide(machine, release, lambda: list(stored.restore(old, stored.FOLDER / release)))
        return {name: Project(old, old.home / name) for name in names}

    yield restore
    end_every_process(old)


@pytest.fixture
def clients(repo):
    missing = [name for name in ("claude", "codex") if not (real.INSTALLED / name).exists()] + ["tmux"] * (
        not HAS_TMUX
    )
    if missing:
        (pytest.fail if IN_CI else pytest.skip)(f"{', '.join(missing)} not installed: run scripts/test")
    both = real.Clients(repo)
    yield both
    repo.machine.close()
    both.close()


@pytest.fixture
def has_tmux():
    if not HAS_TMUX:
        (pytest.fail if IN_CI else pytest.skip)("tmux is not installed: run scripts/test")


@pytest.fixture
def pip_variables():
    return PIP_VARIABLES
