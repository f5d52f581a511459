import shutil

import pytest
from cli.test_mcp import call, served

import handover
from handover.project import Project
from handover.store.store import Store
from support.hub import MODEL, hub
from support.scenes import scene

PASSWORDS = "Passwords are kept in clear text. Hash them."
WORK = {
    PASSWORDS: "They go through bcrypt with a salt now.",
    "The product photos take ages to appear": "I resized the images and load them lazily.",
    "Send the customer a receipt after checkout": "The order confirmation goes out by email.",
}
ASKED = "encrypt login credentials"
with_model = pytest.mark.meaning


@pytest.fixture
def mirror(machine):
    assert MODEL.is_dir(), "run scripts/fetch_model.py"
    with hub(machine) as server:
        yield server


@pytest.fixture
def folder(machine):
    return machine.data / "meaning-model"


@scene
def worked(shop):
    for request, reply in WORK.items():
        shop.queue(shop.claude().turn(request, reply))
    shop.show()
    return shop


@pytest.fixture
def ready(worked, folder):
    shutil.copytree(MODEL, folder)
    worked.on("--meaning").wait_until_idle()
    return worked


@pytest.fixture
def no_extra(machine):
    """The variables of a process that finds no onnxruntime."""
    (machine.folder / "sitecustomize.py").write_text("import sys\nsys.modules['onnxruntime'] = None\n")
    machine.warm = None  # A forked process would not read that file.
    return {"PYTHONPATH": str(machine.folder)}


def found(project, *words, **options):
    topics = project.json("search", *words, **options)["topics"]
    return [(topic["title"][:9], topic["by_meaning"]) for topic in topics]


def vectors(project):
    return [data for (data,) in project.sql("select data from vector")]


def test_without_the_extra_search_says_once_what_it_lacks(worked, no_extra):
    first, second = (worked.run("search", "bcrypt", env=no_extra) for _ in range(2))
    assert PASSWORDS[:9] in first.stdout and first.stdout == second.stdout
    assert "[meaning]" in first.stderr and "meaning" not in second.stderr


def test_without_the_extra_switching_on_changes_nothing(repo, machine, no_extra):
    assert "[meaning]" in repo.run("on", "--claude", "--meaning", env=no_extra, exit=1).stderr
    assert not machine.hook_file("claude").exists()


def test_the_setting_alone_downloads_nothing_and_its_fault_is_named(worked, folder):
    worked.run("config", "set", "search.meaning", "true")
    assert found(worked, "bcrypt") == [("Passwords", False)]
    assert "handover on --meaning" in worked.json("status")["meaning"]["fault"]
    worked.wait_until_idle()
    assert not folder.exists()


@with_model
def test_on_downloads_once_and_nothing_else_connects_or_writes_elsewhere(worked, machine, mirror, folder):
    done = worked.run("on", "--claude", "--meaning", env={"HF_TOKEN": "hf_dummy"})
    assert "Downloading" in done.stderr and str(folder) in done.stdout
    assert all("/resolve/" in path and "hf_dummy" not in str(headers) for path, headers in mirror.requests)
    mirror.requests.clear()
    worked.on("--meaning").wait_until_idle()
    assert found(worked, ASKED) == [("Passwords", True)]
    assert not mirror.requests and not (machine.home / ".cache").exists()
    worked.run("uninstall")
    assert folder.exists()
    worked.run("uninstall", "--purge")
    assert not folder.exists()


@with_model
def test_a_failed_or_false_download_is_explained_and_switches_nothing_on(repo, mirror, folder):
    offline = {"HF_HUB_OFFLINE": "1"}
    assert "Could not download" in repo.run("on", "--claude", "--meaning", env=offline, exit=1).stderr
    mirror.replaced["tokenizer.json"] = b"<html>Sign in to the network</html>"
    assert "wrong checksum" in repo.run("on", "--claude", "--meaning", exit=1).stderr
    assert not (folder / "tokenizer.json").exists() and not repo.json("status")["enabled"]


@with_model
def test_exact_matches_come_first_then_meaning_and_no_noise(ready):
    ready.hook(ready.claude().turn("Rename the menu entry", "It reads 'encrypt login credentials' now."))
    ready.wait_until_idle()
    assert found(ready, ASKED) == [("Rename th", False), ("Passwords", True)]
    assert "by meaning" in ready.out("search", "slow pictures")
    assert found(ready, "slow pictures", "--file", "a.py") == []
    for unrelated in ("banana bread recipe", "xyzzy", "天気はどうですか"):
        assert found(ready, unrelated) == []
    assert handover.open(ready.root).search("slow pictures") == []


@with_model
def test_everywhere_reaches_imported_history_and_the_agents_tool(repo, machine, folder):
    shutil.copytree(MODEL, folder)
    repo.claude().turn(PASSWORDS, WORK[PASSWORDS])
    repo.run("on", "--claude", "--no-model", "--everywhere", "--meaning", "--history", "--mcp")
    repo.wait_until_idle()
    assert found(repo, "--all", ASKED) == [("Passwords", True)]
    with served(repo, machine) as ask:
        assert "by meaning" in call(ask, words=ASKED)[0]
    repo.run("on", "--claude", "--everywhere", "--no-meaning")
    assert vectors(repo) == [] and found(repo, ASKED) == []


@with_model
def test_forget_takes_the_vectors_at_once_even_without_the_extra(ready, no_extra):
    before = vectors(ready)
    ready.run("forget", "--yes", PASSWORDS, env=no_extra)
    ready.wait_until_idle()
    assert before and not any(vector in ready.stored_bytes() for vector in before)
    assert "still to read" in ready.run("search", "slow pictures", env={"HANDOVER_NO_WORKER": "1"}).stderr
    ready.run("status")
    ready.wait_until_idle()
    assert found(ready, "slow pictures") == [("The produ", True)]


def test_a_vector_of_text_that_was_forgotten_meanwhile_is_not_stored(worked):
    with Store.open(Project.at(worked.root)) as store:
        texts = store.vectors.next_texts(100)
        worked.run("forget", "--yes", "bcrypt")
        store.vectors.add([(row, text, text.encode()) for row, text in texts.items()])
    assert vectors(worked) and b"bcrypt" not in b"".join(vectors(worked))


@with_model
def test_a_rebuild_makes_the_vectors_again(ready):
    (ready.state / "handover.db").write_bytes(b"damaged" * 1000)
    ready.run("show")
    ready.wait_until_idle()
    assert found(ready, ASKED) == [("Passwords", True)]


@with_model
def test_a_damaged_model_costs_no_turn_and_on_mends_it(ready, mirror, folder):
    (folder / "onnx/model_quantized.onnx").write_bytes(b"damaged")
    ready.hook(ready.claude().turn("Translate the shop into French"))
    ready.wait_until_idle()
    assert "French" in ready.note and "damaged" in ready.out("status")
    assert "damaged" in ready.out("doctor", exit=None)
    done = ready.run("search", "bcrypt")
    assert PASSWORDS[:9] in done.stdout and "handover on --meaning" in done.stderr
    ready.on("--meaning").wait_until_idle()
    assert ready.json("status")["meaning"] == {"on": True, "waiting": 0, "fault": None}
