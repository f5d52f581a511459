"""The tools that would take a private file along, because they do not read `.git/info/exclude`.

Each has a function that follows its rules as far as one path needs. In doubt, the tool takes the file.
"""

import os
import posixpath
import re
import tomllib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from msgspec import Struct

from handover.agents.readers import Json, table
from handover.errors import HandoverError
from handover.host import files, git_command
from handover.host.json_decoder import decode_json
from handover.project import Project

_DOCKER_FILE = re.compile(
    r"(?:.*[._-])?(?:docker|container)file(?:[._-].*)?|(?:docker-|podman-)?compose(?:[.-].*)?\.ya?ml"
    r"|docker-bake\.\w+|fly\.toml|.*\.(?:docker|container)ignore",
    re.IGNORECASE,
)
_SOURCE_CODE = (".py", ".js", ".ts", ".go", ".rs", ".rb", ".java", ".md", ".vim", ".lua")
_DOCKER_WORDS = ("dockerfile", "containerfile", "compose", "dockerignore")
_NOT_SEARCHED = {".git", "node_modules", ".venv", "venv", ".tox", "__pycache__", "target", "vendor"}
_MOST_FOLDERS = 300
# Each reads its own file by git's rules, and not .gitignore. It is in use if that file is there, or a sign of it.
_UPLOADERS = (
    ("`vercel deploy`", ".vercelignore", ("vercel.json", ".vercel")),
    ("`cf push`", ".cfignore", ()),
    ("`eb deploy`", ".ebignore", ()),
    ("`func azure functionapp publish`", ".funcignore", ()),
    ("`dart pub publish`", ".pubignore", ()),
)
# In pyproject.toml, under [tool]. These lists beat .gitignore.
_PYTHON_INCLUDES = (
    "poetry.include",
    "pdm.build.includes",
    "pdm.build.source-includes",
    "flit.sdist.include",
    "maturin.include",
    "scikit-build.sdist.include",
    "uv.build-backend.source-include",
)

# The patterns may be a stranger's, and one with more stars could take for ever.
_MOST_STARS = 8


class Risk(Struct, frozen=True):
    tool: str
    # The file that decides it.
    file: Path
    # A line for the end of that file, which keeps the path out. Where no line can, what the user has to do.
    line: str = ""
    remedy: str = ""


def for_file(project: Project, path: Path) -> list[Risk]:
    checks = (_npm, _vsce, _prettier, _hatchling, _python, _setuptools, _cargo, _docker, _gcloud, _helm)
    return [
        risk
        for folder in _package_roots(project, path)
        for check in (*checks, _uploaders)
        for risk in check(folder, path.relative_to(folder).as_posix())
    ]


def for_state(project: Project) -> list[Risk]:
    """The other tools leave out the git folder by themselves."""
    if not (project.state_is_in_repository and project.state.is_relative_to(project.root)):
        return []
    state = project.state.relative_to(project.root).as_posix()
    docker = list(_docker(project.root, state)) or before_any_dockerfile(project.root, state)
    return [*_setuptools(project.root, state), *docker]


def before_any_dockerfile(root: Path, state: str) -> list[Risk]:
    """A state cannot step aside, as the note does, when a Dockerfile comes later."""
    file = root / ".dockerignore"
    if like_docker(lines_of(file), state):
        return []
    return [Risk("A Docker build", file, state)]


def lines_of(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    """As the tools read an ignore file: one in UTF-16 means nothing to them."""
    try:
        return files.read_bytes(path).decode(encoding, "replace").replace("\r\n", "\n").split("\n")
    except (OSError, HandoverError):
        return []


def like_git(lines: Iterable[str], path: str) -> bool | None:
    """Whether the lines match a path, or take it back with `!`. None if they say nothing of it."""
    usable = [_tamed(line) for line in lines]
    try:
        return _by_pathspec(usable, path)
    except (ValueError, re.error):
        return _by_pathspec(filter(_is_valid, usable), path)


def _by_pathspec(lines: Iterable[str], path: str) -> bool | None:
    # Its import is a tenth of a command's time, and most projects need no match.
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines).check_file(path).include


def like_docker(lines: Iterable[str], path: str) -> bool:
    """Every pattern starts at the root, a final slash means nothing, and the last one that fits decides."""
    for line in reversed([line.strip() for line in lines if not line.startswith("#")]):
        if line and from_root(line.removeprefix("!").strip().replace("[!", "[\\!"), path):
            return not line.startswith("!")
    return False


def from_root(pattern: str, path: str) -> bool:
    """Whether a glob fits a path, or a folder that it is in."""
    anchored = posixpath.normpath("/" + pattern.lstrip("/"))
    parts = [path, *map(str, PurePosixPath(path).parents[:-1])]
    return anchored != "/" and any(like_git([anchored], part) for part in parts)


def ignored(root: Path, path: str, names: tuple[str, ...]) -> bool | None:
    """By the first of these ignore files in each folder on the way to a path. The deepest that speaks decides."""
    for folder in (root / path).parents[: path.count("/") + 1]:
        file = next((folder / name for name in names if (folder / name).exists()), None)
        if file is None:
            continue
        lines, rest = lines_of(file), (root / path).relative_to(folder).as_posix()
        # npm ignores case, as git does on some disks, and so `!*.MD` takes a note back.
        if like_git([line.lower() for line in lines], rest.lower()) is False:
            return False
        if (verdict := like_git(lines, rest)) is not None:
            return verdict
    return None


def _package_roots(project: Project, path: Path) -> list[Path]:
    """The folders from the worktree's root down to a file, and a checkout that the worktree lies in."""
    inside = [folder for folder in path.parents if folder.is_relative_to(project.root)]
    common = Path(project.worktree.common)
    around = [folder.parent for folder in (common, *common.parents) if folder.name == ".git"]
    return [*inside, *(folder for folder in around if folder in project.root.parents)]


def _npm(root: Path, path: str) -> Iterator[Risk]:
    manifest = root / "package.json"
    if not manifest.is_file():
        return
    listed = _parsed(manifest, decode_json).get("files")
    if re.fullmatch(r"(?:readme|copying|licen[sc]e)\.md", path, re.IGNORECASE):
        yield Risk("`npm pack`", manifest, remedy="Set note.file to another name.")
    elif isinstance(listed, list):  # That list beats the ignore files.
        if like_git(map(_npm_pattern, _words(listed)), path.lower()):
            yield Risk("`npm pack`", manifest, remedy=f'Add "!{path}" to the end of "files" in {manifest}.')
    elif not ignored(root, path, (".npmignore", ".gitignore")):
        name = ".npmignore" if (root / ".npmignore").exists() else ".gitignore"
        yield Risk("`npm pack`", root / name, f"/{path}")


def _npm_pattern(entry: str) -> str:
    """Alternatives in braces or parentheses are taken to fit anything."""
    if entry.startswith("!") and not entry.startswith("!("):
        return "!" + entry[1:].lower().removeprefix("./")
    pattern = re.sub(r"\{[^{}]*/.*", "**", entry.lower())
    pattern = re.sub(r"\{.*?\}|[@+!?*]\(.*?\)", "*", pattern)
    if not pattern.strip("./"):
        return "*"
    return re.sub(r"^\./", "/", pattern)


def _vsce(root: Path, path: str) -> Iterator[Risk]:
    manifest, file = _parsed(root / "package.json", decode_json), root / ".vscodeignore"
    if "vscode" not in _at(manifest, "engines") or ("files" in manifest and not file.exists()):
        return
    lines = [line.strip() for line in lines_of(file)]
    # There a line with `!` wins, wherever it stands.
    if any(from_root(line[1:], path) for line in lines if line.startswith("!")):
        yield Risk("`vsce package`", file, remedy=f"Narrow the line with `!` that matches it in {file}.")
    elif not like_docker([line for line in lines if not line.startswith("/")], path):
        yield Risk("`vsce package`", file, path)


def _prettier(root: Path, path: str) -> Iterator[Risk]:
    """It ships nothing, but its check would fail. It reads .gitignore from version 3 on, unless told otherwise."""
    manifest = _text(root / "package.json")
    if "prettier" not in manifest and not any([*root.glob(".prettier*"), *root.glob("prettier.config.*")]):
        return
    names = [".prettierignore", ".gitignore"]
    if re.search(r'"prettier"\s*:\s*"\W*[012]\b|--ignore-path[ =]\S*\.prettierignore', manifest):
        names = [".prettierignore"]
    if not any(like_git(lines_of(root / name), path) for name in names):
        yield Risk("Prettier's check", root / names[-1], f"/{path}")


def _hatchling(root: Path, path: str) -> Iterator[Risk]:
    manifest = root / "pyproject.toml"
    project = _parsed(manifest, tomllib.loads)
    if not str(_at(project, "build-system").get("build-backend")).startswith("hatchling"):
        return
    build = _at(project, "tool", "hatch", "build") | _at(_parsed(root / "hatch.toml", tomllib.loads), "build")
    for target, by_default in (("sdist", ["*"]), ("wheel", [])):
        options, tool = build | _at(build, "targets", target), f"hatchling's {target}"
        selected = [*_words(options.get("include")), *_words(options.get("packages"))]
        selected = _words(options.get("only-include")) or selected or by_default
        forced = [*_words(options.get("artifacts")), *_at(options, "force-include")]
        excluded = like_git(_words(options.get("exclude")), path)
        if _selects(forced, path):
            yield Risk(tool, manifest, remedy=f"Narrow `artifacts` or `force-include` in {manifest}.")
        elif _selects(selected, path) and not excluded:
            # It keeps a BOM as part of the first line, and drops a .gitignore that matches the project's own path.
            lines = lines_of(root / ".gitignore", "utf-8")
            if options.get("ignore-vcs") or excluded is False or like_git(lines, root.as_posix()):
                remedy = f'Add "/{path}" to the end of `exclude` in [tool.hatch.build.targets.{target}].'
                yield Risk(tool, manifest, remedy=remedy)
            elif not like_git(lines, path):
                yield Risk(tool, root / ".gitignore", f"/{path}")


def _selects(entries: list[str], path: str) -> bool:
    patterns = [re.sub(r"\A\./?\Z", "*", entry) for entry in entries]
    return bool(like_git(patterns, path))


def _python(root: Path, path: str) -> Iterator[Risk]:
    manifest = root / "pyproject.toml"
    project = _parsed(manifest, tomllib.loads)
    for key in _PYTHON_INCLUDES:
        *tables, name = key.split(".")
        if any(from_root(entry, path) for entry in _words(_at(project, "tool", *tables).get(name))):
            yield Risk("The Python package", manifest, remedy=f"Narrow tool.{key} in {manifest}.")
    backend = str(_at(project, "build-system").get("build-backend"))
    if backend.startswith("scikit_build_core") and not ignored(root, path, (".gitignore",)):
        yield Risk("scikit-build-core's sdist", root / ".gitignore", f"/{path}")


def _setuptools(root: Path, path: str) -> Iterator[Risk]:
    """Only MANIFEST.in brings in files that git does not track."""
    is_in, is_folder = False, (root / path).is_dir()
    file = f"{path}/file" if is_folder else path
    for line in _text(root / "MANIFEST.in").replace("\\\n", " ").splitlines():
        command, *words = line.partition("#")[0].split() or [""]
        if any(from_root(pattern, file) for pattern in _manifest_patterns(command, words, file)):
            is_in = command.endswith(("include", "graft"))
    if is_in:
        command = "prune" if is_folder else "exclude"
        yield Risk("setuptools' sdist", root / "MANIFEST.in", f"{command} {path}")


def _manifest_patterns(command: str, words: list[str], file: str) -> list[str]:
    if command.startswith("recursive-"):
        return [f"{words[0]}/**/{word}" for word in words[1:]]
    if command.startswith("global-"):
        return [f"**/{word}" for word in words]
    if command in ("graft", "prune"):
        return [f"{word}/**" for word in words]
    return [word for word in words if "**" in word or word.removeprefix("./").count("/") == file.count("/")]


def _cargo(root: Path, path: str) -> Iterator[Risk]:
    """Cargo asks git, unless it is given a list or there is no git."""
    manifest = root / "Cargo.toml"
    parsed = _parsed(manifest, tomllib.loads)
    package = _at(parsed, "package")
    included = _words(package.get("include"))
    if _at(package, "include").get("workspace"):
        included = _words(_at(parsed, "workspace", "package").get("include"))
    if included:
        if _selects(included, path):
            yield Risk(
                "`cargo package`", manifest, remedy=f'Add "!/{path}" to the end of `include` in {manifest}.'
            )
    elif package and not _is_in_git(root) and not like_git(_words(package.get("exclude")), path):
        yield Risk("`cargo package`", manifest, remedy=f'Add "/{path}" to `exclude` in {manifest}.')


def _is_in_git(root: Path) -> bool:
    return any((folder / ".git").exists() for folder in (root, *root.parents))


def _docker(root: Path, path: str) -> Iterator[Risk]:
    """A Dockerfile in any folder may be built from the root. Its own ignore file replaces the common one."""
    found = _docker_files(root)
    if not found:
        return
    own = [file for file in found if file.suffix in (".dockerignore", ".containerignore")]
    podman = [file for file in found if file == root / ".containerignore"]
    for file in (root / ".dockerignore", *podman, *own):
        if not like_docker(lines_of(file), path):
            yield Risk("A Docker build", file, path)


def _docker_files(root: Path) -> list[Path]:
    """Those that git tracks, however deep, and any other in the folders nearest to the root."""
    wanted = (f":(icase)*{word}*" for word in _DOCKER_WORDS)
    tracked = git_command.run(root, "--no-literal-pathspecs", "ls-files", "-z", "--", *wanted).split("\0")
    found = {root / name for name in tracked if _is_dockers(name.rpartition("/")[2])}
    waiting = deque([str(root)])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            break
        folder, folders, names = next(os.walk(waiting.popleft()), ("", [], []))
        if folder != str(root) and ".git" in (*folders, *names):  # Another checkout.
            continue
        found.update(Path(folder, name) for name in names if _is_dockers(name))
        inner = (os.path.join(folder, name) for name in sorted(folders) if name not in _NOT_SEARCHED)
        waiting.extend(path for path in inner if not os.path.islink(path))
    return sorted(file for file in found if file.exists())


def _is_dockers(name: str) -> bool:
    return not name.endswith(_SOURCE_CODE) and _DOCKER_FILE.fullmatch(name) is not None


def _gcloud(root: Path, path: str) -> Iterator[Risk]:
    file = root / ".gcloudignore"
    if not file.exists():  # gcloud then goes by .gitignore.
        is_used = (root / "app.yaml").exists() or (root / "cloudbuild.yaml").exists()
        if is_used and not like_git(lines_of(root / ".gitignore"), path):
            yield Risk("An upload by `gcloud`", root / ".gitignore", f"/{path}")
        return
    lines = []
    for line in lines_of(file):
        if line.strip() == "#!include:.gitignore":
            lines += lines_of(root / ".gitignore")
        else:
            lines.append(line)
    if not like_git(lines, path):
        yield Risk("An upload by `gcloud`", file, f"/{path}")


def _helm(root: Path, path: str) -> Iterator[Risk]:
    """There the first line that fits decides, and `**` is an error."""
    if (root / "Chart.yaml").is_file():
        lines = [line.strip() for line in lines_of(root / ".helmignore") if "**" not in line]
        if not like_git(reversed(lines), path):
            yield Risk("`helm package`", root / ".helmignore", f"/{path}")


def _uploaders(root: Path, path: str) -> Iterator[Risk]:
    for tool, name, signs in _UPLOADERS:
        is_used = any((root / sign).exists() for sign in (name, *signs))
        if is_used and not like_git(lines_of(root / name), path):
            yield Risk(tool, root / name, f"/{path}")


def _text(path: Path) -> str:
    try:
        return files.read_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except (OSError, HandoverError):
        return ""


def _parsed(path: Path, parse: Callable[[str], object]) -> Json:
    try:
        return table(parse(_text(path)))
    except (ValueError, RecursionError):
        return {}


def _at(value: Json, *keys: str) -> Json:
    for key in keys:
        value = table(value.get(key))
    return value


def _words(value: object) -> list[str]:
    """A list of patterns, each of which may be a table with a `path`."""
    if not isinstance(value, list):
        return []
    return [str(table(entry).get("path", entry)) for entry in value]


def _tamed(line: str) -> str:
    if line.count("*") <= _MOST_STARS:
        return line
    return "!*" if line.startswith("!") else ""


def _is_valid(line: str) -> bool:
    try:
        _by_pathspec([line], "name")
    except (ValueError, re.error):
        return False
    return True
