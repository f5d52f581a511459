"""Where the note's template and the summarizer's prompt are, and copying them for the user to change."""

from pathlib import Path

from handover import templates
from handover.errors import HandoverError
from handover.host import files, folders
from handover.install import originals
from handover.note.template import PROMPT, TEMPLATE, Template, parse
from handover.project import Project

_LIMIT = 64 * 1024


def packaged(name: str) -> Path:
    return Path(templates.FOLDER, name)


def levels(project: Project, name: str) -> dict[str, Path]:
    """Where `template.md` or `prompt.md` may be, strongest level first."""
    own = name
    if name == TEMPLATE:
        own = f"notes/{project.settings.note.template}.md"
    return {
        "project": project.root / ".handover" / name,
        "user": Path(folders.config_folder(), name),
        "package": packaged(own),
    }


def in_use(project: Project, name: str, skip: str = "") -> Path:
    paths = levels(project, name)
    # `setup` writes the user's file unasked, so a template that is named beats it.
    if name == TEMPLATE and project.settings.by_key["note.template"].level != "package":
        del paths["user"]
    level = next(
        level for level, path in paths.items() if level != skip and (path.exists() or path.is_symlink())
    )
    if level == "project":
        return files.inside(project.root, paths[level])
    return paths[level]


def read(project: Project, name: str) -> str:
    """Only a text that somebody has changed can hold a secret."""
    text = files.read_text(in_use(project, name), _LIMIT)
    if text == files.read_text(levels(project, name)["package"]):
        return text
    return project.cleaner(text)


def load(project: Project) -> tuple[Template, str]:
    """The project's template. A bad one gives way to the packaged one, and its fault is returned."""
    try:
        path = in_use(project, TEMPLATE)
        template = parse(read(project, TEMPLATE), path)
        if len(template.parts) == 1 and len(template.parts[0].slots) == 1:
            raise HandoverError(
                f"{path} has no `## headings` and no slots. `handover template sync --force` renews it."
            )
        return template, ""
    except (HandoverError, OSError) as error:
        return parse(files.read_text(levels(project, TEMPLATE)["package"])), str(error)


def sync(project: Project, force: bool) -> list[Path]:
    """Give the project its own copy of the template and the prompt. A replaced file is kept as .bak."""
    written = []
    for name in (TEMPLATE, PROMPT):
        target = files.inside(project.root, levels(project, name)["project"])
        text = files.read_text(in_use(project, name, skip="project"))
        if install(target, text, force):
            written.append(target)
    return written


def install(target: Path, text: str, force: bool) -> bool:
    if target.exists():
        if not force or target.read_bytes() == text.encode():
            return False
        originals.set_aside(target, ".bak")
    target.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomic(target, text)
    return True


def for_file(project: Project, path: Path) -> Template:
    """The template of the live note, or that of a branch's tracked one."""
    if path == project.note_in_tree or path.is_relative_to(project.state):
        return load(project)[0]
    return parse(files.read_text(packaged("branch.md")))
