"""`on`: start to record a project."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from handover import agents, settings
from handover.agents import homes
from handover.agents.capabilities import Agent
from handover.commands import access, everywhere, import_, other_tools, setup, template
from handover.errors import HandoverError
from handover.host.everywhere import off_file
from handover.ingest import note_file, note_location
from handover.install import hooks, ignore, packagers, servers
from handover.model.events import Ending
from handover.project import Project, known, location, sessions, unrecorded
from handover.store import database, inbox, journal
from handover.store.store import Store
from handover.summarize import summarizer
from handover.text import ago, clip, one_line


class OnOptions(Struct, frozen=True):
    """What `on` was asked for. None leaves a choice as it was."""

    model: bool | None = None
    per_branch: bool | None = None
    track_handover: bool | None = None
    file: bool | None = None
    enforce: bool | None = None
    monitor: bool | None = None
    template: str | None = None
    force_template: bool = False
    track_hooks: bool = False
    quota: bool | None = None
    mcp: bool | None = None
    resume_at_reset: bool | None = None


class FirstNote(Struct, frozen=True):
    """Which earlier session the note starts from."""

    # The start of its id; empty for the latest, and None if none was asked for.
    prefix: str | None = None
    # Whether to mention the latest session when none was asked for, and how to ask the user about it.
    offer: bool = False
    confirm: Callable[[str], bool] | None = None


class SwitchedOn(Struct, frozen=True):
    root: Path
    changes: list[str]
    hints: list[str]


def on(project: Project, names: list[str], options: OnOptions, first: FirstNote) -> SwitchedOn:
    chosen, was = setup.choose_agents(project, names), project.agents
    servers.require_library(options.mcp)
    changes = enable(project, chosen, options)
    hints: list[str] = []
    project = Project.at(project.root)
    changes += _trusted(project, chosen, hints) + servers.offer(chosen, options.mcp, hints)
    changes += [
        f"Switched on for {agent.title} in {project.root}" for agent in chosen if agent.name not in was
    ]
    changes += _start_note(project, first)
    if not names:
        hints += _passed_over()
    if changes and (line := summarizer.disclosure([agent.name for agent in chosen], project.settings)):
        hints.append(line)
    return SwitchedOn(project.root, changes, [*hints, *_hints(project, chosen, options)])


def adopt(project: Project, agent: str, session: str, transcript: Path) -> None:
    """Read a session from before the project was enabled."""
    worktree = project.worktree
    pointers = {"transcript": str(transcript), "root": worktree.root, "branch": worktree.branch()}
    inbox.register(worktree, {"agent": agent, "session": session, **pointers})
    import_.revive(project, session)
    access.caught_up(project, "on").close()


def enable(project: Project, chosen: list[Agent], options: OnOptions) -> list[str]:
    _check(project, options)
    for agent in chosen:  # Settings that cannot be edited must stop this before the project gets a state.
        hooks.plan(project, agent, setup.events_for(agent, False))
    moves, project = _provide_state(project)
    before = set(project.worktree.switched_on())
    switches = before | {agent.name for agent in chosen}
    switched = []
    for name, wanted in (("enforce", options.enforce), ("monitor", options.monitor)):
        if wanted and name not in before:
            switches.add(name)
            switched.append(f"Switched on: {name}")
        elif wanted is False and name in before:
            switches.remove(name)
            switched.append(f"Switched off: {name}")
    changes = hooks.install(project, chosen, lambda agent: setup.events_for(agent, "monitor" in switches))
    changes += hooks.listen_for_quota(chosen, options.quota)
    if options.track_hooks:
        changes += hooks.install_in_project(project, chosen)
    project.switch_to(sorted(switches), "on")
    if project.worktree.git:
        Path(off_file(project.worktree)).unlink(missing_ok=True)
    known.enlist(project)
    changes += moves + switched + _store_options(project, options)
    project = Project(project.worktree)
    changes += _prepare_tree(project)
    if options.force_template:
        changes += template.copy_templates(project, force=True)
    access.caught_up(project, "on").close()
    return changes


def on_everywhere(project: Project, names: list[str], options: OnOptions) -> SwitchedOn:
    if options != OnOptions(
        model=options.model, quota=options.quota, mcp=options.mcp, resume_at_reset=options.resume_at_reset
    ):
        raise HandoverError(
            "With --everywhere, only the agents, --model, --quota, --mcp, --meaning, --resume-at-reset "
            "and --history can be chosen."
        )
    chosen = setup.choose_agents(project, names)
    servers.require_library(options.mcp)
    hints: list[str] = []
    changes = everywhere.switch_on(project, chosen, options.model, options.quota)
    changes += _trusted(project, chosen, hints) + servers.offer(chosen, options.mcp, hints)
    if options.resume_at_reset is not None:
        path = settings.store(project.worktree, "user", "resume_at_reset", options.resume_at_reset)
        changes.append(f"Set resume_at_reset to {json.dumps(options.resume_at_reset)} in {path}")
    everywhere.decide(Project(project.worktree))
    project = Project.at(project.root)
    if not names:
        hints += _passed_over()
    hints += filter(None, [summarizer.disclosure([agent.name for agent in chosen], project.settings)])
    hints += [hint for agent in chosen for hint in _client_hints(project, agent)]
    hints.append("`handover off` excludes one repository, and the setting everywhere.exclude whole folders.")
    return SwitchedOn(project.root, changes, hints)


def with_history() -> list[tuple[Project, list[import_.PastSession]]]:
    """Each project that `on --everywhere` covers and that has earlier sessions. This switches them on."""
    found = list(import_.on_this_machine())
    roots = dict.fromkeys(session.worktree.root for session in found)
    # Once its repository is on, a submodule is part of that.
    projects = {root: everywhere.settled(Project.at(root), take=True) for root in roots}
    projects = {root: project for root, project in projects.items() if project.agents and project.writable}
    work: dict[Path, tuple[Project, list[import_.PastSession]]] = {}
    for session in found:
        project = projects.get(session.worktree.root)
        if project and unrecorded.may_be_taken(project, session.found):
            _, past = work.setdefault(project.state, (project, []))
            past.append(session._replace(worktree=project.worktree))
    return list(work.values())


def _passed_over() -> list[str]:
    reasons = {agent.title: hooks.why_passed_over(agent) for agent in agents.every() if agent.installer}
    return [f"{title} was left out: {reason}" for title, reason in reasons.items() if reason]


def _hints(project: Project, chosen: list[Agent], options: OnOptions) -> Iterator[str]:
    for agent in chosen:
        yield from _client_hints(project, agent)
    with Store.open(project) as store:
        yield from access.problems(store)
        if obstacle := note_location.obstacle(store):
            yield str(obstacle)
    own = project.root / ".handover/template.md"
    if options.template and own.exists() and not options.force_template:
        yield f"{own} overrides that template. Add --force-template to replace it."
    for risk in packagers.for_state(project):
        yield f"{risk.tool} would include {project.state}, which holds your prompts. {ignore.remedy(project, risk)}"
    if others := other_tools.seen(project):
        yield f"Found {', '.join(others)}. `handover migrate --dry-run` shows how to take over."


def _client_hints(project: Project, agent: Agent) -> Iterator[str]:
    if not settings.program_of(agent.name, project.settings):
        yield f"`{agent.name}` is not on PATH. Run `handover on` again once it is."
    if covered := hooks.covered_homes(agent):
        folders = ", ".join(map(str, [homes.current(agent.name), *covered]))
        yield f"These config folders of {agent.title} are covered: {folders}."
    if agent.goes_on and project.settings.resume_at_reset and not setup.want_router():
        yield f"To go on at a reset, {agent.title} needs the hook for prompts: run `handover router install`."
    for obstacle in agent.installer.obstacles(project.root):
        yield f"{obstacle.detail} {obstacle.remedy}"


def _start_note(project: Project, first: FirstNote) -> list[str]:
    if first.prefix is not None:
        for session in import_.newest_first(project):
            if session.id.startswith(first.prefix):
                return [_read_in(project, session)]
        raise HandoverError(
            "handover is on, but this project has no such session, or it ran while recording was off. "
            "`handover list` shows them."
        )
    if not first.offer or journal.session_ids(project):
        return []
    latest = next(import_.newest_first(project), None)
    if latest is None:
        return []
    if first.confirm is None:
        return [
            f"To start the note from the latest session, {_about(project, latest)}, run `handover on --latest`"
        ]
    if first.confirm(f"Start the note from the latest session, {_about(project, latest)}?"):
        return [_read_in(project, latest)]
    return []


def _about(project: Project, found: sessions.SessionFile) -> str:
    request = clip(one_line(project.cleaner(found.first_request)), 50)
    return f'{found.agent.title} session {found.id[:8]} ("{request}", {ago(found.changed)})'


def _read_in(project: Project, found: sessions.SessionFile) -> str:
    adopt(project, found.agent.name, found.id, found.path)
    said = f"Read {_about(project, found)} into {project.note_label}"
    with Store.open(project) as store:
        topic = store.topics.of_session(found.id)
    if topic and topic.ending in (Ending.LIMIT, Ending.ERROR):
        said += ". It was cut off: `handover switch` goes on with it"
    return said


def _check(project: Project, options: OnOptions) -> None:
    if options.template is not None:
        settings.checked("note.template", options.template, "local", "--template")
    if options.file is False and (options.track_handover or options.track_hooks or options.force_template):
        raise HandoverError(
            "--no-file changes nothing in the work tree. Leave out either it or the flag that would."
        )
    if options.file is False and location.wants_repository(project.worktree):
        if packagers.before_any_dockerfile(project.root, ".git/handover"):
            raise HandoverError(
                "Here the state is kept in .git/handover, which a Docker build would take along. "
                "Add the line `.git/handover` to .dockerignore, or leave out --no-file."
            )
    if options.enforce and not (
        options.per_branch or options.track_handover or note_file.shared_files(project)
    ):
        raise HandoverError("--enforce guards a tracked note. Add --per-branch or --track-handover.")
    if project.known:
        Store.open(project).close()  # A database from a newer release stops everything here.


def _prepare_tree(project: Project) -> list[str]:
    """Make the worktree a safe place for the note."""
    changes = note_location.uncover_originals(project)
    if not project.wants_note_in_tree:
        return changes
    is_possible = not note_location.lasting_obstacle(project)
    with Store.open(project) as store, note_file.lock(project):
        if is_possible and (aside := note_location.make_room(store)):
            changes.append(f"Took in your own {project.note_name}, and set it aside as {aside}")
    if ignore.exclude(project):
        what = "Let git see" if project.settings.share.handover else "Had git ignore"
        changes.append(f"{what} {project.note_name}: {Path(project.worktree.common, 'info', 'exclude')}")
    return changes + ignore.add_lines(project, for_note=is_possible)


def _provide_state(project: Project) -> tuple[list[str], Project]:
    was_known = project.known
    provided = Project(location.provide(project.worktree, location.wants_repository(project.worktree)))
    if was_known and provided.state != project.state:
        with Store.open(provided) as store:
            database.choose_journal_mode(store.db, provided)
        return [f"Moved the project's state to {provided.state}"], provided
    if provided.state_is_in_repository and not was_known:
        return [
            f"Keeping the project's state in {provided.state}, where it outlasts this home folder"
        ], provided
    return [], provided


def _store_options(project: Project, options: OnOptions) -> list[str]:
    wanted: dict[str, settings.Value | None] = {
        "summarizer.enabled": options.model,
        "share.per_branch": options.per_branch,
        "share.handover": options.track_handover,
        "note.template": options.template,
        "note.in_tree": options.file,
        "resume_at_reset": options.resume_at_reset,
    }
    changes, now = [], project.settings
    for key, value in wanted.items():
        if value is None:
            continue
        if now.by_key[key].value != value or now.by_key[key].level != "local":
            settings.store(project.worktree, "local", key, value)
            changes.append(f"Set {key} to {json.dumps(value)} for this project")
    return changes


def _trusted(project: Project, chosen: list[Agent], hints: list[str]) -> list[str]:
    try:
        return hooks.trust(project, chosen)
    except HandoverError as error:
        hints.append(f"{error} The hooks are installed but not trusted yet: run `handover trust`.")
        return []
