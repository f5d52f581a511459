"""No tool takes the private note along. npm, hatchling and Prettier are the real ones."""

import io
import json
import os
import shutil
import sys
import tarfile

import pytest

from handover.install import ignore
from handover.project import Project
from support import CHECKOUT
from support.scenes import scene

NOTE, TYPED = "HANDOVER.md", "Add the tax for Acme"
PACKAGE = json.dumps({"name": "shop", "version": "1.0.0"}, indent=2) + "\n"
HATCH = '[project]\nname = "shop"\nversion = "1"\n[build-system]\nbuild-backend = "hatchling.build"\n'
SDIST = HATCH + "[tool.hatch.build.targets.sdist]\n"
VSCE = '{"engines": {"vscode": "^1.80.0"}}'
PRETTIER = CHECKOUT / ".venv/tools/node_modules/.bin/prettier"
IN_CI = bool(os.environ.get("CI"))
needs_npm = pytest.mark.skipif(not (IN_CI or shutil.which("npm")), reason="npm is not installed")


def write(repo, contents):
    for name, text in contents.items():
        repo.write(name, text)


def turn(repo):
    assert TYPED in repo.show(repo.claude().turn(TYPED))


def unpacked(folder):
    (archive,) = folder.glob("shop*gz")
    with tarfile.open(fileobj=io.BytesIO(archive.read_bytes())) as tar:
        return b"".join(tar.extractfile(entry).read() for entry in tar if entry.isfile()).decode()


def npm_pack(repo):
    folder = repo.machine.folder
    repo.call(["npm", "pack", "--offline", "--no-update-notifier", "--pack-destination", str(folder)])
    return unpacked(folder)


def sdist(repo):
    repo.call([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", str(repo.machine.folder)])
    return unpacked(repo.machine.folder)


@pytest.mark.parametrize(
    ("contents", "files"),
    [
        ({}, []),
        ({".gitignore": "*\n!*/\n!*.md"}, [".gitignore"]),
        ({"package.json": "{}"}, [".gitignore"]),
        ({"package.json": "{}", ".gitignore": "*.md"}, []),
        ({"package.json": "{}", ".gitignore": "*\n!*/\n!*.py"}, []),
        ({"package.json": "{}", ".gitignore": "HANDOVER.md/"}, [".gitignore"]),
        ({"package.json": "{}", ".npmignore": "*\n!*.MD"}, [".npmignore"]),
        ({"package.json": "{}", ".gitignore": NOTE, ".npmignore": "x"}, [".npmignore"]),
        ({"package.json": '{"files": ["src", "lib/*.{js,md}"]}'}, []),
        ({"package.json": '{"files": ["*.{js,md}"]}', ".npmignore": NOTE}, ["package.json"]),
        ({"package.json": '\ufeff{"files": ["./"]}', ".gitignore": NOTE}, ["package.json"]),
        ({"package.json": '{"files": ["*.md", "!HANDOVER.md"]}'}, []),
        ({"package.json": "[", ".gitignore": "[z-a]\n!\nx\\\n" + "**a" * 50}, [".gitignore"]),
        ({"package.json": VSCE, ".gitignore": NOTE}, [".vscodeignore"]),
        ({"package.json": VSCE, ".gitignore": NOTE, ".vscodeignore": "**/*.md"}, []),
        (
            {"package.json": '{"devDependencies": {"prettier": "^2.8"}}', ".gitignore": NOTE},
            [".prettierignore"],
        ),
        ({".prettierrc": "{}"}, [".gitignore"]),
        ({"pyproject.toml": HATCH}, [".gitignore"]),
        ({"pyproject.toml": HATCH, ".gitignore": "/" + NOTE}, []),
        ({"pyproject.toml": HATCH, ".gitignore": f"/{NOTE}\nshop"}, ["pyproject.toml"]),
        ({"pyproject.toml": SDIST + 'only-include = ["shop"]'}, []),
        ({"pyproject.toml": SDIST + "ignore-vcs = true", ".gitignore": NOTE}, ["pyproject.toml"]),
        ({"pyproject.toml": '[tool.poetry]\ninclude = [{path = "*.md"}]'}, ["pyproject.toml"]),
        ({"MANIFEST.in": "include README.md\nrecursive-include docs *.md"}, []),
        ({"MANIFEST.in": "include *.md", ".gitignore": NOTE}, ["MANIFEST.in"]),
        ({"MANIFEST.in": "graft ."}, ["MANIFEST.in"]),
        ({"MANIFEST.in": "graft .\nglobal-exclude *.md"}, []),
        ({"Cargo.toml": '[package]\nname = "shop"'}, []),
        ({"Cargo.toml": '[package]\ninclude = ["*.md"]'}, ["Cargo.toml"]),
        ({"Dockerfile": "", ".gitignore": NOTE}, [".dockerignore"]),
        ({"compose.prod.yaml": ""}, [".dockerignore"]),
        ({"src/dockerfile.py": ""}, []),
        ({"deploy/images/api/Dockerfile.prod": "", ".dockerignore": ".git"}, [".dockerignore"]),
        ({"Dockerfile": "", ".dockerignore": "*\n!src"}, []),
        ({"Dockerfile": "", ".dockerignore": " ./HANDOVER.md/ "}, []),
        ({"Dockerfile": "", ".dockerignore": "**/*.md\n!H*"}, [".dockerignore"]),
        ({"Containerfile": "", ".dockerignore": NOTE, ".containerignore": ""}, [".containerignore"]),
        ({".dockerignore": "*", "ci/api.Dockerfile.dockerignore": ""}, ["api.Dockerfile.dockerignore"]),
        ({".gcloudignore": "x", ".gitignore": NOTE}, [".gcloudignore"]),
        ({".gcloudignore": "#!include:.gitignore", ".gitignore": NOTE}, []),
        ({"Chart.yaml": ""}, [".helmignore"]),
        ({"vercel.json": "{}", ".gitignore": NOTE}, [".vercelignore"]),
    ],
)
def test_each_tools_rules_are_followed_and_its_line_helps(repo, contents, files):
    write(repo, {**contents, ".git/info/exclude": f"/{NOTE}\n"})
    project = Project.at(repo.root)
    risks = ignore.risks(project)
    assert [risk.file.name for risk in risks] == files
    for risk in risks:
        with open(risk.file, "a") as file:
            file.write(f"\n{risk.line}\n")
    assert ignore.risks(project) == [risk for risk in risks if not risk.line]


@needs_npm
@pytest.mark.parametrize("flags", [(), ("--everywhere",)])
def test_nothing_that_was_typed_is_in_a_package(repo, flags):
    write(repo, {"package.json": PACKAGE, "pyproject.toml": HATCH, "Dockerfile": "COPY . ."})
    repo.on("--no-model", *flags)
    turn(repo)
    assert repo.note_file.exists() == (not flags)
    assert TYPED not in npm_pack(repo)
    next(repo.machine.folder.glob("shop*gz")).unlink()
    assert TYPED not in sdist(repo)
    holding = [
        path for path in repo.root.rglob("*") if path.is_file() and TYPED.encode() in path.read_bytes()
    ]
    assert holding == ([] if flags else [repo.note_file])
    assert flags or NOTE in (repo.root / ".dockerignore").read_text().splitlines()


@needs_npm
@pytest.mark.parametrize(
    "contents",
    [
        {"package.json": PACKAGE, ".npmignore": "tests"},
        {"package.json": json.dumps({**json.loads(PACKAGE), "files": ["*.md"]})},
    ],
)
def test_a_package_that_comes_after_on_gets_nothing_from_the_next_write(shop, contents):
    turn(shop)
    write(shop, contents)
    assert TYPED in npm_pack(shop)
    turn(shop)
    assert TYPED not in npm_pack(shop)


REMEDY = "`handover on` adds the line `HANDOVER.md` to .dockerignore."


@scene
def later_dockerfile(shop):
    """Returns a session that has had a turn since an edit of the note and a new Dockerfile."""
    shop.show(session := shop.claude().turn(TYPED))
    shop.write(NOTE, shop.note + "\n## Rules\n\n- Ask before deploying.\n")
    shop.write("Dockerfile", "COPY . .")
    shop.show(session.turn("Round the tax"))
    return session


def test_a_later_dockerfile_sends_the_note_away_with_its_edits(shop, later_dockerfile):
    assert not shop.note_file.exists() and "Ask before deploying" in shop.note
    assert not (shop.root / ".dockerignore").exists()


def test_the_user_is_told_once_how_to_get_the_note_back(shop, later_dockerfile):
    assert [REMEDY in shop.queue(later_dockerfile) for _ in range(2)] == [True, False]
    assert REMEDY in shop.out("status")


def test_on_brings_back_a_note_that_was_sent_away(shop, later_dockerfile):
    assert "Added `HANDOVER.md` to .dockerignore" in shop.out("on", "--claude")
    assert "Ask before deploying" in shop.note_file.read_text() and not list(shop.state.glob("notes/*"))


def test_a_worktree_inside_the_checkout_is_in_that_ones_docker_context(repo):
    repo.commit("Dockerfile")
    repo.on().commit("a.py")
    repo.git("worktree", "add", "-q", ".claude/worktrees/otter")
    turn(inner := repo.at(".claude/worktrees/otter"))
    assert not inner.note_file.exists()


@pytest.mark.parametrize("file", ["Dockerfile", "README.md"])
def test_docker_is_told_to_leave_out_a_state_in_the_git_folder_before_any_dockerfile_comes(repo, file):
    repo.write(file, "COPY . .")
    refusal = repo.run("on", "--claude", "--no-file", env={"DEVCONTAINER": "true"}, exit=1).stderr
    assert ".dockerignore" in refusal and not repo.state.exists()
    repo.run("on", "--claude", "--no-model", env={"DEVCONTAINER": "true"})
    assert ".git/handover" in (repo.root / ".dockerignore").read_text().splitlines()
    repo.run("uninstall", "--purge", env={"DEVCONTAINER": "true"})
    assert not (repo.root / ".dockerignore").exists()


@pytest.mark.skipif(not (IN_CI or PRETTIER.exists()), reason="Prettier is not installed: run scripts/test")
def test_prettiers_check_still_passes(repo):
    repo.commit("package.json", PACKAGE)
    turn(repo.on())
    repo.write(NOTE, repo.note + "\n*   Ragged\n")
    repo.call([str(PRETTIER), "--check", "."])
    repo.call([str(PRETTIER), "--check", ".", "--ignore-path", "none"], exit=1)


@pytest.mark.parametrize(
    "before", [None, b"", b"dist\n", b"dist", b"\xef\xbb\xbf", b"\xef\xbb\xbfa\r\nb\r\n", b"a\r\ncaf\xe9"]
)
def test_on_adds_its_line_in_the_files_own_manner_and_purge_restores_every_byte(repo, before):
    file = repo.root / ".gitignore"
    if before is not None:
        repo.commit(".gitignore", before)
    assert "Added `/HANDOVER.md` to .gitignore" in repo.out("on", "--claude", "--no-model")
    after, end = file.read_bytes(), b"\r\n" if b"\r\n" in (before or b"") else b"\n"
    assert after.startswith(before or b"") and after.endswith(end + b"/HANDOVER.md" + end)
    assert "Added" not in repo.out("on", "--claude") and file.read_bytes() == after
    assert ignore.has_only_our_changes(Project.at(repo.root), ".gitignore")
    repo.run("uninstall", "--purge")
    assert (file.read_bytes() if file.exists() else None) == before


def test_purge_leaves_the_users_lines_and_a_colleagues(shop, machine):
    file = shop.root / ".gitignore"
    ours = file.read_text()
    file.write_text(f"{ours}notes.md\n")
    assert not ignore.has_only_our_changes(Project.at(shop.root), ".gitignore")
    colleagues = machine.project("clone")
    colleagues.commit(".gitignore", ours)
    colleagues.on().run("uninstall", "--purge")
    assert file.read_text() == "notes.md\n" and (colleagues.root / ".gitignore").read_text() == ours


@pytest.mark.parametrize("is_link", [True, False])
def test_an_ignore_file_that_cannot_be_added_to_is_left_alone(repo, machine, is_link):
    content = b"dist\n" if is_link else "dist\n".encode("utf-16")
    file = machine.home / "elsewhere" if is_link else repo.root / ".dockerignore"
    file.write_bytes(content)
    if is_link:
        (repo.root / ".dockerignore").symlink_to(file)
    assert "kept in the state folder" in repo.out("on", "--claude", "--no-model")
    turn(repo)
    assert file.read_bytes() == content and not repo.note_file.exists()


def test_track_handover_takes_our_line_out_again(shop):
    turn(shop)
    shop.run("on", "--claude", "--track-handover")
    assert shop.git("status", "--porcelain") == "?? HANDOVER.md"
