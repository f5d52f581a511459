"""pbhandover and its two predecessors: their settings, template, prompt and pending jobs."""

import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from handover import agents, config, settings
from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.agents.readers import Json, table, text_of, whole
from handover.commands import other_tools
from handover.commands.migrate.step import MigrationStep
from handover.errors import HandoverError
from handover.host import files
from handover.host.folders import config_folder
from handover.host.json_decoder import decode_json
from handover.install import templates
from handover.note import template
from handover.project import Project, location
from handover.store import inbox
from handover.text import digest

_HEADER_VALUES = ((r"最終更新|(?:last )?updated", "updated"), (r"エージェント|agent", "agent"))


class PbhandoverChoices(Struct, frozen=True):
    is_off: bool
    agents: list[str]
    tracks_note: bool
    tracks_hooks: bool


def folders(project: Project) -> list[Path]:
    """The project's own, newest tool first. In the home folder they are the user's."""
    if project.root == Path.home():
        return []
    return [files.inside(project.root, folder) for folder in other_tools.folders(project.root)]


def choices(project: Project) -> PbhandoverChoices:
    configs = [_read(project, folder / "config.json") for folder in folders(project)]
    return PbhandoverChoices(
        is_off=bool(configs) and all(theirs.get("enabled") is False for theirs in configs),
        agents=[name for name in agents.NAMES if _is_set([_agent(c, name) for c in configs], "enabled")],
        tracks_note=_is_set(configs, "trackHandover"),
        tracks_hooks=_is_set(configs, "trackHooks"),
    )


def user_settings(project: Project) -> Iterator[MigrationStep]:
    for folder in other_tools.folders(Path.home())[:1]:
        yield from _settings(project, folder, "user")
        for name in (template.TEMPLATE, template.PROMPT):
            yield from _copy(folder / name, Path(config_folder(), name))


def project_settings(project: Project) -> Iterator[MigrationStep]:
    for folder in folders(project)[:1]:
        yield from _settings(project, folder, "local")
        theirs = _read(project, folder / "config.json")
        for name, key in ((template.TEMPLATE, "templateFile"), (template.PROMPT, "promptFile")):
            source = files.inside(project.root, text_of(theirs.get(key)) or folder / name)
            yield from _copy(source, files.inside(project.root, Path(".handover", name)))


def pending_jobs(project: Project) -> Iterator[MigrationStep]:
    for folder in folders(project):
        yield from (_job(project, path) for path in sorted(folder.glob("queue/*.json")))


def _is_set(tables: list[Json], key: str) -> bool:
    return any(values.get(key) is True for values in tables)


def _agent(theirs: Json, name: str) -> Json:
    return table(table(theirs.get("agents")).get(name))


def _read(project: Project, path: Path) -> Json:
    try:
        source = path
        if path.is_relative_to(project.root) and project.root != Path.home():
            source = files.inside(project.root, path)
        return table(decode_json(files.read_text(source)))
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise HandoverError(f"{path} is not valid JSON ({error}). Correct it and run this again.") from None


def _settings(project: Project, folder: Path, level: str) -> Iterator[MigrationStep]:
    path = folder / "config.json"
    theirs, ours = _read(project, path), project.settings
    if theirs.get("redactSecrets") is False:
        yield MigrationStep(
            f"{folder} turns redaction off. It stays on; `handover config set redact false` changes that"
        )
    for key, value in _wanted(theirs, folder.name).items():
        if value is not None and ours.by_key[key].value != value and ours.by_key[key].level != level:
            yield _set(project, level, key, value, path)


def _wanted(theirs: Json, tool: str) -> dict[str, Any]:
    wanted = {
        "note.file": theirs.get("handoverFile"),
        "summarizer.timeout": whole(theirs.get("workerTimeoutMs")) / 1000 or None,
    }
    for name in agents.NAMES:
        # Each predecessor served the one agent in its name.
        section = theirs if name in tool else _agent(theirs, name)
        model = section.get("model")
        if model not in config.load("rivals")["pbhandover"]["default_models"]:
            wanted[f"{name}.model"] = model
    return wanted


def _set(project: Project, level: str, key: str, value: Any, source: Path) -> MigrationStep:
    try:
        settings.checked(key, value, level, str(source))
    except HandoverError as error:
        return MigrationStep(f"Skip a setting. {error}")
    return MigrationStep(
        f"Set {key} to {value!r} ({level} level)", partial(_store, project, level, key, value)
    )


def _store(project: Project, level: str, key: str, value: Any) -> None:
    worktree = project.worktree
    if level == "local":
        worktree = location.provide(worktree, location.wants_repository(worktree))
    settings.store(worktree, level, key, value)


def _copy(source: Path, target: Path) -> Iterator[MigrationStep]:
    if not source.is_file() or target.exists():
        return
    text = files.read_text(source)
    if target.name == template.TEMPLATE:
        text = _converted(text)
    elif digest(*text.split()) in config.load("rivals")["pbhandover"]["stock_prompts"]:
        return
    yield MigrationStep(f"Copy {source} to {target}", partial(templates.install, target, text, False))


def _converted(text: str) -> str:
    """pbhandover had its model fill in the header lines; here they are values."""
    for label, name in _HEADER_VALUES:
        text = re.sub(rf"(?im)^((?:{label})[:：])[ \t]*-?[ \t]*$", rf"\1 {{{{{name}}}}}", text, count=1)

    def unless_unknown(placeholder: re.Match[str]) -> str:
        if placeholder[1].lower() in (*template.SLOTS, *template.VALUES):
            return placeholder[0]
        return placeholder[1]

    return template.PLACEHOLDER.sub(unless_unknown, text)


def _job(project: Project, path: Path) -> MigrationStep:
    try:
        source = Path(text_of(_read(project, path).get("transcriptPath"))).resolve()
        agent = _author(source)
    except (HandoverError, OSError):
        agent = None
    if agent is None:
        return MigrationStep(f"Skip the job {path.name}: it names no transcript in an agent's folder")
    return MigrationStep(f"Queue the pending job {path.name}", partial(_queue, project, agent, source))


def _author(source: Path) -> Agent | None:
    # The job may have come with a clone, and must not name just any file.
    is_inside = any(source.is_relative_to(agent.source.home().resolve()) for agent in agents.every())
    if is_inside and source.is_file():
        return transcript.identify(source)
    return None


def _queue(project: Project, agent: Agent, source: Path) -> None:
    if not (project := Project.at(project.root)).known:
        return
    cursor = transcript.Cursor()
    next(transcript.read(source, agent, cursor), None)
    session, worktree = cursor.state.get("session") or source.stem, project.worktree
    job: inbox.JobFields = {
        "agent": agent.name,
        "session": session,
        "transcript": str(source),
        "root": worktree.root,
        "branch": worktree.branch(),
    }
    inbox.register(worktree, job)
    job |= {"key": f"{session}:migrate", "event": "migrate", "created": time.time()}
    inbox.submit(worktree, {**job, "size": 0, "commit": "", "window": 0})
