"""Templates: Markdown whose `{{slots}}` the ledger fills. A section with no slot is the model's."""

import re
from dataclasses import dataclass
from pathlib import Path

from handover import config, templates
from handover.errors import HandoverError
from handover.host import files, places
from handover.items import Kind
from handover.note import markdown
from handover.project import Project

TEMPLATE, PROMPT = "template.md", "prompt.md"
# Each slot, and the kind that a line gets when a person adds it there.
SLOTS = {
    "goal": Kind.NOTE,
    "state": Kind.NOTE,
    "rules": Kind.RULE,
    "constraints": Kind.CONSTRAINT,
    "todos": Kind.TODO,
    "failures": Kind.FAILURE,
    "attempts": Kind.ATTEMPT,
    "decisions": Kind.DECISION,
    "reply": Kind.NOTE,
    "done": Kind.DONE,
    "files": Kind.NOTE,
    "commands": Kind.NOTE,
    "requests": Kind.NOTE,
}
VALUES = ("title", "updated", "agent", "branch")
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LIMIT = 64 * 1024


@dataclass(frozen=True, slots=True)
class Part:
    heading: str
    slots: tuple[str, ...]
    # Before the first heading: lines that every note repeats. In a model's section: what to write there.
    text: str

    @property
    def name(self) -> str:
        return markdown.heading_name(self.heading)


@dataclass(frozen=True, slots=True)
class Template:
    title: str
    parts: tuple[Part, ...]
    language: str

    def part(self, name: str) -> Part | None:
        return next((part for part in self.parts if part.name == name), None)

    @property
    def model_parts(self) -> list[Part]:
        return [part for part in self.parts if part.heading and not part.slots]


def slot_of_heading(name: str) -> str | None:
    headings = config.load("wording")["headings"]
    return next((slot for slot, pattern in headings.items() if re.fullmatch(pattern, name)), None)


def parse(text: str, where: object = "the template") -> Template:
    document = markdown.parse(_COMMENT.sub("", text))
    if unknown := [name for name in PLACEHOLDER.findall(text) if name.lower() not in (*SLOTS, *VALUES)]:
        raise HandoverError(f"{where}: there is no slot {{{{{unknown[0]}}}}}. Use one of {', '.join(SLOTS)}.")
    named = {name.lower() for section in document.sections for name in PLACEHOLDER.findall(section.body)}
    parts = []
    for section in document.sections:
        slots = [name.lower() for name in PLACEHOLDER.findall(section.body) if name.lower() in SLOTS]
        implied = slot_of_heading(section.name) if section.heading and not slots else None
        if implied and implied not in named:
            slots.append(implied)
            named.add(implied)
        rest = PLACEHOLDER.sub(lambda match: "" if match[1].lower() in SLOTS else match[0], section.body)
        parts.append(Part(section.heading, tuple(slots), rest.strip().removesuffix("-").strip()))
    if "state" not in named:  # No template should have to remember the unfinished request.
        parts[0] = Part("", ("state", *parts[0].slots), parts[0].text)
    japanese = sum(re.search("[ぁ-ヿ一-鿿]", part.heading) is not None for part in parts)
    has_kana = any(re.search("[ぁ-ヿ]", part.heading) for part in parts)
    guess = "ja" if has_kana and japanese * 2 >= len(parts) - 1 else "en"
    return Template(document.title, tuple(parts), document.front.get("language", guess).lower())


def packaged(name: str) -> Path:
    return Path(templates.FOLDER, name)


def levels(project: Project, name: str) -> dict[str, Path]:
    """Where `template.md` or `prompt.md` may be, strongest level first."""
    own = f"notes/{project.settings.text('note.template')}.md" if name == TEMPLATE else name
    return {
        "project": project.root / ".handover" / name,
        "user": Path(places.config_folder(), name),
        "package": packaged(own),
    }


def in_use(project: Project, name: str, skip: str = "") -> Path:
    paths = levels(project, name)
    # `setup` writes the user's file unasked, so a template that is named beats it.
    if name == TEMPLATE and project.settings.sources["note.template"][0] != "package":
        del paths["user"]
    level = next(
        level for level, path in paths.items() if level != skip and (path.exists() or path.is_symlink())
    )
    return files.inside(project.root, paths[level]) if level == "project" else paths[level]


def read(project: Project, name: str) -> str:
    return project.cleaner(files.read_text(in_use(project, name), _LIMIT))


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
        target.replace(target.with_suffix(".md.bak"))
    target.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomic(target, text)
    return True
