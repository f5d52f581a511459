import json
import shutil

import pytest

from handover.install import packagers
from handover.project import Project

HATCH = '[build-system]\nbuild-backend = "hatchling.build"\n'
SDIST = HATCH + "[tool.hatch.build.targets.sdist]\n"
NOTE, STATE = "HANDOVER.md", ".git/handover"


@pytest.mark.parametrize(
    ("contents", "remedies"),
    [
        ({}, []),
        ({"package.json": "{}"}, ["`/HANDOVER.md` to .gitignore"]),
        ({"package.json": "{}", ".gitignore": "*.md"}, []),
        ({"package.json": "{}", ".gitignore": "*.md\n!H*"}, ["to .gitignore"]),
        ({"package.json": "{}", ".gitignore": NOTE, ".npmignore": "x"}, ["to .npmignore"]),
        ({"package.json": '{"files": ["src"]}'}, []),
        ({"package.json": '{"files": ["*.md"]}', ".npmignore": NOTE}, ['"!HANDOVER.md"']),
        ({"package.json": '{"files": ["*.md", "!HANDOVER.md"]}'}, []),
        ({"package.json": "[", ".gitignore": "[z-a]\n" + "**a" * 50}, ["to .gitignore"]),
        ({"pyproject.toml": HATCH}, ["to .gitignore"]),
        ({"pyproject.toml": HATCH, ".gitignore": "/" + NOTE}, []),
        ({"pyproject.toml": SDIST + 'only-include = ["shop"]'}, []),
        ({"pyproject.toml": SDIST + "ignore-vcs = true", ".gitignore": NOTE}, ["`exclude`"]),
        ({"MANIFEST.in": "include README.md\nrecursive-include docs *.md"}, []),
        ({"MANIFEST.in": "include *.md", ".gitignore": NOTE}, ["`exclude HANDOVER.md`"]),
        ({"MANIFEST.in": "graft .\nexclude HANDOVER.md"}, ["`prune .git/handover`"]),
        ({"MANIFEST.in": "graft .\nglobal-exclude *.md\nprune .git"}, []),
        ({"Cargo.toml": '[package]\nname = "shop"'}, []),
        ({"Cargo.toml": '[package]\ninclude = ["*.md"]'}, ['"!/HANDOVER.md"']),
        (
            {"Dockerfile": "", ".gitignore": NOTE},
            [f"`{NOTE}` to .dockerignore", f"`{STATE}` to .dockerignore"],
        ),
        ({"docker/Dockerfile": "", ".dockerignore": ".git"}, [f"`{NOTE}`"]),
        ({"Dockerfile": "", ".dockerignore": "*\n!src"}, []),
        ({"Dockerfile": "", ".dockerignore": f"{NOTE}\nhandover"}, [f"`{STATE}`"]),
        (
            {"Dockerfile": "", ".dockerignore": "*", "Dockerfile.dockerignore": ".git/"},
            ["to Dockerfile.dockerignore"],
        ),
    ],
)
def test_each_risk_comes_with_its_line(repo, contents, remedies):
    repo.state.mkdir()
    for name, text in contents.items():
        repo.write(name, text)
    risks = packagers.risks(Project.at(repo.root))
    assert len(risks) == len(remedies) and all(
        words in risk.remedy for words, risk in zip(remedies, risks, strict=True)
    )


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_on_and_doctor_warn_for_as_long_as_npm_would_pack_the_note(repo):
    def packed():
        listing = json.loads(
            repo.call(["npm", "pack", "--dry-run", "--json", "--offline", "--no-update-notifier"]).stdout
        )
        return NOTE in [file["path"] for file in listing[0]["files"]]

    repo.write("package.json", '{"name": "shop", "version": "1.0.0"}')
    repo.write(NOTE, "Mine\n")
    assert "Add the line `/HANDOVER.md` to .gitignore" in repo.out("on", "--claude", "--no-model")
    assert packed() and "`npm pack` would include" in repo.out("doctor", exit=None)
    repo.write(".gitignore", "/HANDOVER.md\n")
    assert not packed() and "npm pack" not in repo.out("doctor", exit=None)
