"""Taking over from other handover tools: their hooks go, and all their data stays."""

import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from handover import agents, config, settings
from handover.agents import transcript
from handover.agents.base import Json, table, text_of, whole
from handover.agents.installing.hookfile import HookFile
from handover.errors import HandoverError
from handover.host import files, places
from handover.install import commands, hooks, rivals, templates
from handover.note import template
from handover.pipeline import absorb, publish
from handover.project import Project
from handover.service import access, projects, setup
from handover.store import inbox
from handover.store.handle import Store

_HEADER_VALUES = ((r"最終更新|(?:last )?updated", "updated"), (r"エージェント|agent", "agent"))


@dataclass(frozen=True, slots=True)
class Step:
    says: str
    # None for something that is only reported.
    does: Callable[[], object] | None = None


def migrate(project: Project, dry_run: bool) -> Iterator[str]:
    """Take each step, or none, and say what it is."""
    for step in plan(project):
        if step.does and not dry_run:
            step.does()
        if step.says:
            yield step.says


def plan(project: Project) -> list[Step]:
    """Every step, in an order in which no turn goes unrecorded. Making the plan changes nothing."""
    installed = rivals.installed(project)
    own = [
        files.inside(project.root, folder)
        for folder in rivals.folders(project.root)
        if project.root != Path.home()
    ]
    steps = [
        step for folder in rivals.folders(Path.home())[:1] for step in _settings(project, folder, "user")
    ]
    fresh = not (project.state / rivals.MIGRATED).exists()
    baton, branch_notes = rivals.baton_note(project), rivals.has_branch_notes(project)
    if fresh and (own or baton or branch_notes):
        steps += [step for folder in own[:1] for step in _settings(project, folder, "local")]
        steps += _switch_on(project, [_read(project, folder / "config.json") for folder in own], branch_notes)
        steps += [step for folder in own for step in _pending(project, folder)]
        if baton:
            steps.append(Step(f"Take in baton's latest note, {baton}", partial(_take_note, project, baton)))
        steps.append(Step("", partial(_finish, project)))
    for entry in installed:
        steps += _remove(project, entry)
    return steps


def _read(project: Project, path: Path) -> Json:
    try:
        inner = path.is_relative_to(project.root) and project.root != Path.home()
        return table(json.loads(files.read_text(files.inside(project.root, path) if inner else path)))
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise HandoverError(f"{path} is not valid JSON ({error}). Correct it and run this again.") from None


def _settings(project: Project, folder: Path, level: str) -> Iterator[Step]:
    theirs = _read(project, folder / "config.json")
    wanted: dict[str, Any] = {
        "note.file": theirs.get("handoverFile"),
        "summarizer.timeout": whole(theirs.get("workerTimeoutMs")) / 1000 or None,
    }
    models = {name: table(table(theirs.get("agents")).get(name)).get("model") for name in agents.NAMES}
    models |= {name: theirs.get("model") for name in agents.NAMES if name in folder.name}
    wanted |= {
        f"{name}.model": m
        for name, m in models.items()
        if m not in config.load("rivals")["pbhandover"]["default_models"]
    }
    if theirs.get("redactSecrets") is False:
        yield Step(
            f"{folder} turns redaction off. It stays on; `handover config set redact false` changes that"
        )
    for key, value in wanted.items():
        if (
            value is not None
            and project.settings.values[key] != value
            and project.settings.sources[key][0] != level
        ):
            try:
                settings.checked(key, value, level, str(folder / "config.json"))
                yield Step(
                    f"Set {key} to {value!r} ({level} level)",
                    partial(settings.store, project.place, level, key, value),
                )
            except HandoverError as error:
                yield Step(f"Skip a setting. {error}")
    for name, key in ((template.TEMPLATE, "templateFile"), (template.PROMPT, "promptFile")):
        source, target = folder / name, Path(places.config_folder(), name)
        if level == "local":
            source = files.inside(project.root, text_of(theirs.get(key)) or source)
            target = files.inside(project.root, Path(".handover", name))
        if source.is_file() and not target.exists():
            text = (
                _converted(files.read_text(source)) if name == template.TEMPLATE else files.read_text(source)
            )
            yield Step(f"Copy {source} to {target}", partial(templates.install, target, text, False))


def _converted(text: str) -> str:
    """pbhandover had its model fill in the header lines; here they are values."""
    for label, name in _HEADER_VALUES:
        text = re.sub(rf"(?im)^((?:{label})[:：])[ \t]*-?[ \t]*$", rf"\1 {{{{{name}}}}}", text, count=1)
    return template.PLACEHOLDER.sub(
        lambda m: m[0] if m[1].lower() in (*template.SLOTS, *template.VALUES) else m[1], text
    )


def _switch_on(project: Project, configs: list[Json], branch_notes: bool) -> Iterator[Step]:
    if configs and all(theirs.get("enabled") is False for theirs in configs):
        yield Step("pbhandover was off in this project, so handover stays off")
        return
    listed = [
        name
        for theirs in configs
        for name in agents.NAMES
        if table(table(theirs.get("agents")).get(name)).get("enabled")
    ]
    chosen = setup.choose_agents(project, list(dict.fromkeys(listed)))
    flags = {
        key: any(theirs.get(key) is True for theirs in configs) for key in ("trackHandover", "trackHooks")
    }
    options = projects.Options(
        per_branch=branch_notes or None,
        track_handover=flags["trackHandover"] or None,
        track_hooks=flags["trackHooks"],
    )

    def enable() -> None:
        projects.enable(Project(project.place), chosen, options)
        hooks.trust(project, chosen)

    names = " and ".join(agent.title for agent in chosen)
    yield Step(
        f"Switch handover on for {names}{', with a note for each branch' * branch_notes}, and take in the note",
        enable,
    )


def _pending(project: Project, folder: Path) -> Iterator[Step]:
    for path in sorted(folder.glob("queue/*.json")):
        try:
            source = Path(text_of(_read(project, path).get("transcriptPath"))).resolve()
            # The job may have come with a clone, and must not name just any file.
            own = source.is_file() and any(
                source.is_relative_to(agent.source.home().resolve()) for agent in agents.every()
            )
            agent = transcript.identify(source) if own else None
        except (HandoverError, OSError):
            agent = None
        if agent is None:
            yield Step(f"Skip the job {path.name}: it names no transcript in an agent's folder")
        else:
            yield Step(f"Queue the pending job {path.name}", partial(_queue, project, agent.name, source))


def _queue(project: Project, agent: str, source: Path) -> None:
    cursor = transcript.Cursor()
    next(transcript.read(source, agents.get(agent), cursor), None)
    session, place = cursor.state.get("session") or source.stem, project.place
    if not project.known:
        return
    job: inbox.Fields = {
        "agent": agent,
        "session": session,
        "transcript": str(source),
        "root": place.root,
        "branch": place.branch(),
    }
    inbox.register(place, job)
    more: inbox.Fields = {
        "key": f"{session}:migrate",
        "event": "migrate",
        "size": 0,
        "commit": "",
        "window": 0,
        "created": time.time(),
    }
    inbox.submit(place, {**job, **more})


def _take_note(project: Project, path: Path) -> None:
    if project.known:
        with Store.open(project) as store, publish.lock(project):
            absorb.absorb(store, path, project.place.branch())


def _finish(project: Project) -> None:
    if project.known:
        access.caught_up(Project(project.place), "migrate").close()
        (project.state / rivals.MIGRATED).touch()


def _remove(project: Project, entry: rivals.Installed) -> Iterator[Step]:
    agent = entry.agent
    if entry.tool == "session-handover":  # Its two records go on being written, by us.
        for event in sorted({"PreCompact", "SessionEnd"} & set(entry.events)):
            yield Step(
                f"Keep the {event} record on for every project",
                partial(setup.record_everywhere, project, event, True),
            )
    if entry.events:
        remove = partial(hooks.remove, agent, entry.path, rivals.matcher(entry.tool))
        yield Step(f"Remove the hooks of {entry.tool} from {entry.path}", remove)
    for plugin in entry.plugins:
        yield Step(
            f"Disable the plugin {plugin} in {entry.path}", partial(_disable_plugin, entry.path, plugin)
        )
    slash = commands.path_of(agent, "handover")
    if (
        entry.tool == "pbhandover"
        and entry.path == agent.installer.hook_file()
        and slash
        and slash.is_file()
        and b"pbhandover" in slash.read_bytes()
    ):
        kept = slash.with_suffix(".md.pbhandover")
        yield Step(
            f"Rename {slash} to {kept.name}, and put ours in its place",
            lambda: (slash.replace(kept), commands.install(agent)),
        )


def _disable_plugin(path: Path, plugin: str) -> None:
    file = HookFile(path)
    file.data["enabledPlugins"][plugin] = False
    file.save()
