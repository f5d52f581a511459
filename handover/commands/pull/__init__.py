"""`pull`: take the work that another machine or a colleague pushed."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.commands import access, exchange
from handover.commands.exchange import Step
from handover.errors import HandoverError
from handover.host import files, folders
from handover.ingest import catch_up, note_file, pulled
from handover.ingest.pulled import Destination, Merged
from handover.install import ignore
from handover.model.items import Kind, State
from handover.project import Project
from handover.store import exchanges
from handover.store.exchanges import Exchange, ExchangeEvent
from handover.store.store import Store
from handover.text import clip, one_line
from handover.transfer import bundle, checkout, keys, landing, pack, remote, tree
from handover.transfer.bundle import Bundle, Manifest, TreeState
from handover.transfer.checkout import ObstacleError
from handover.transfer.keys import Key
from handover.transfer.landing import Arrival
from handover.transfer.remote import Remote
from handover.transfer.repository import Repository


class PullOptions(Struct, frozen=True):
    code: str = ""
    remote: str = ""
    file: Path | None = None
    topic: str | None = None


class PulledFiles(Struct, frozen=True):
    where: Destination
    has_changed: bool
    # Why they went into a new worktree.
    obstacle: str = ""


class Taken(Struct, frozen=True):
    merged: Merged
    title: str
    files: PulledFiles
    # The paths with uncommitted changes.
    uncommitted: list[str]
    is_shared: bool
    has_forgotten: bool


class Pulled(Struct):
    # The remote or the file.
    through: str = ""
    taken: Taken | None = None
    # Other work that is there, and is pulled when it is named.
    waiting: list[Exchange] = []
    remarks: list[str] = []
    # Why some bundles could not be read.
    problems: list[str] = []


class _Received(Struct, frozen=True):
    bundle: Bundle
    key: Key
    # The commit that carried it, if a remote did.
    commit: str = ""


def pull(project: Project, options: PullOptions, step: Step) -> Pulled:
    """Of several pieces of work, the one that was sent last."""
    with exchange.opened(project, "pull") as (store, repository):
        project, result = store.project, Pulled()
        known = _keys_to_try(project, options.code)
        result.remarks += finish_interrupted(store, repository)
        if options.topic:
            _offer_again(project, options.topic)
        source = None
        if options.file:
            result.through, received = str(options.file), [_from_file(options.file, known, options.code)]
        else:
            source = remote.choose(repository, options.remote, known[-1].remote)
            result.through = source.label
            received = _from_remote(store, repository.quarantined(), source, known, options, result, step)

        chosen, passed_over = _choose(store, received, options)
        if chosen:
            key = replace(chosen.key, is_answered=True, remote=source.name if source else chosen.key.remote)
            result.taken = _take(store, repository, replace(chosen, key=key), source, result.through, step)
        elif result.problems:
            raise HandoverError(result.problems[0])
        elif options.topic and not options.file:
            raise HandoverError(
                f"No work with the id {options.topic} is waiting. `handover pull` lists what is."
            )
        exchanges.add(project, *passed_over)
        result.waiting = _waiting(project, result.waiting, passed_over)
        return result


def _keys_to_try(project: Project, code: str) -> list[Key]:
    known = keys.load(project.state)
    if code:
        given = keys.from_code(code)
        return [next((key for key in known if key.code == given.code), given)]
    if not known:
        raise HandoverError(
            "The first pull here needs the code that `handover push` printed: run `handover pull CODE`. "
            "`handover push --code` prints it again on the other machine."
        )
    return known


def finish_interrupted(store: Store, repository: Repository) -> list[str]:
    remarks = []
    for worktree in exchange.worktrees(store.project):
        if not Path(worktree.worktree.git, checkout.UNFINISHED).exists():
            continue
        with note_file.lock(store.project):
            is_finished = checkout.resume(repository.at(worktree.root))
        if is_finished:
            remarks.append(f"Finished an earlier pull into {worktree.root}, which was cut short.")
        else:
            remarks.append(
                f"An earlier pull into {worktree.root} was cut short. You have worked there since, so it stays as it is."
            )
    return remarks


def _offer_again(project: Project, id: str) -> None:
    """Work whose worktree was removed can be pulled once more."""
    moved = [
        each for each in exchanges.read(project) if each.has_moved_files and as_waiting(each).topic == id
    ]
    roots = {each.worktree.root for each in exchange.worktrees(project)}
    if moved and moved[-1].event is ExchangeEvent.PULLED and moved[-1].root not in roots:
        exchanges.add(project, as_waiting(moved[-1]))


def as_waiting(taken: Exchange) -> Exchange:
    return replace(taken, event=ExchangeEvent.WAITING, topic=taken.topic or _short_id(taken.id))


def _short_id(bundle_id: str) -> str:
    """What `--topic` calls work that has no topic."""
    return bundle_id[:6]


def _from_file(path: Path, known: list[Key], code: str) -> _Received:
    if not path.is_file():
        raise HandoverError(f"There is no file {path}. Name the one that `handover push --file` wrote.")
    bundle.require_size(
        path.stat().st_size, f"{path} has", "Name the file that `handover push --file` wrote."
    )
    data = files.read_bytes(path, bundle.LIMIT)
    for key in reversed(known):
        if opened := bundle.unseal(data, key):
            return _Received(opened, key)
    which = "That code does not open" if code else "No code that is known here opens"
    raise HandoverError(
        f"{which} {path}. Nothing was changed. Give the code that `handover push` printed with it."
    )


def _from_remote(
    store: Store,
    repository: Repository,
    source: Remote,
    known: list[Key],
    options: PullOptions,
    result: Pulled,
    step: Step,
) -> list[_Received]:
    """Only what has not been seen is fetched. What waits, and what cannot be read, is noted in `result`."""
    key_of: dict[str, Key] = {}
    for url in dict.fromkeys([source.url, source.push_url]):
        with step(f"Asking {source.label}"):
            refs = remote.list_refs(repository, source, url)
        key_of = {ref: key for key in known for ref in refs if ref.startswith(remote.prefix_of(key))}
        if key_of:
            break
    if options.code and not key_of:
        raise HandoverError(
            f"{source.label} has no work for that code. Nothing was changed. Check that the code is this project's, "
            "and that the push went to this remote and was not deleted since."
        )

    seen = {each.commit: each for each in exchanges.read(store.project)}
    wanted = []
    for ref in key_of:
        earlier = seen.get(refs[ref])
        is_waiting = earlier is not None and earlier.event is ExchangeEvent.WAITING
        if earlier is None or (is_waiting and earlier.topic == options.topic):
            wanted.append(ref)
        if earlier and is_waiting:
            result.waiting.append(earlier)
    if wanted:
        with step(f"Fetching from {source.label}") as percent:
            remote.fetch(repository, source, url, wanted, percent)

    received = []
    for ref in wanted:
        try:
            opened = bundle.unseal(remote.unwrap(repository, refs[ref]), key_of[ref])
            if opened is None:
                raise bundle.DamagedBundleError("the key that its ref names does not open it")
            received.append(_Received(opened, key_of[ref], refs[ref]))
        except HandoverError as error:
            result.problems.append(str(error))
    return received


def _choose(
    store: Store, received: list[_Received], options: PullOptions
) -> tuple[_Received | None, list[Exchange]]:
    """The bundle to take, and what to note of the others. None that a later one has all of is ever taken."""
    known = {each.id: each for each in exchanges.read(store.project)}
    replaced = {id for each in known.values() if each.has_moved_files for id in each.replaces}
    replaced.update(id for each in received for id in each.bundle.manifest.replaces)
    chosen, others = None, []
    for each in sorted(received, key=lambda each: each.bundle.manifest.at, reverse=True):
        manifest = each.bundle.manifest
        earlier, noted = known.get(manifest.id), _noted(store.project, each)
        if earlier and earlier.event is not ExchangeEvent.WAITING:
            if each.commit and not earlier.commit:  # It came in a file first.
                others.append(replace(earlier, commit=each.commit))
        elif manifest.id in replaced:
            others.append(replace(noted, event=ExchangeEvent.REPLACED))
        elif chosen is None and options.topic in (None, noted.topic, earlier and earlier.topic):
            chosen = each
        elif earlier is None:
            others.append(noted)
    return chosen, others


def _noted(project: Project, received: _Received) -> Exchange:
    """As it is listed while it waits: by its topic's id on the other side, or else by its own."""
    manifest = received.bundle.manifest
    conversation = manifest.conversation
    rows = (item.row for item in conversation.items)
    title = next((row.text for row in rows if row.kind == Kind.GOAL and row.state == State.OPEN), "")
    return Exchange(
        id=manifest.id,
        event=ExchangeEvent.WAITING,
        key=received.key.id,
        commit=received.commit,
        topic=conversation.topic.id if conversation.topic else _short_id(manifest.id),
        title=clip(one_line(project.cleaner(title)), 60),
        branch=one_line(
            project.cleaner(folders.branch_label(manifest.tree.branch, project.worktree.state), 100)
        ),
        is_shared=received.key.is_shared,
    )


def _waiting(project: Project, earlier: list[Exchange], passed_over: list[Exchange]) -> list[Exchange]:
    known = exchanges.read(project)
    replaced = {id for each in known if each.has_moved_files for id in each.replaces}
    listed = {each.id for each in (*earlier, *passed_over)} - replaced
    return [each for each in known if each.id in listed and each.event is ExchangeEvent.WAITING]


def _take(
    store: Store, repository: Repository, received: _Received, source: Remote | None, through: str, step: Step
) -> Taken:
    """The files first: a kill after them leaves a bundle that the next pull finds in place, and only has to merge."""
    project, manifest, key = store.project, received.bundle.manifest, received.key
    if set(manifest.bases) - set(repository.present(manifest.bases)):
        with step("Fetching the commits that the work builds on") as percent:
            remote.fetch_bases(repository, source, manifest.bases, percent)
    quarantine = repository.quarantined()
    with step("Checking what arrived"):
        pack.unpack(quarantine, received.bundle)
        state = landing.without_notes(quarantine, manifest.tree, exchange.note_test(project))
        uncommitted = sorted(tree.uncommitted_paths(quarantine, state))
    keys.keep(project.state, key)
    with step("Writing the files"), note_file.lock(project):
        landed = _land(store, quarantine, manifest, state)

    has_forgotten = not key.is_shared and pulled.forget_too(store, manifest.conversation.forgotten)
    where = landed.where
    if has_forgotten:  # The branch's label may have lost a word.
        where = replace(where, branch=folders.nearest(where.root).branch())
    known = store.topics.get(key.topic) or pulled.known_topic(store, manifest.conversation)
    merged = pulled.merge(store, manifest, known, where, key.is_shared)
    topic = merged.topic.id if merged.topic else ""
    if key.is_shared:
        keys.keep(project.state, replace(key, topic=topic))
    taken = replace(
        _noted(project, received),
        event=ExchangeEvent.PULLED,
        topic=topic,
        root=where.root,
        branch=where.branch,
        head=state.head,
        index=state.index,
        files=state.files,
        is_renamed=bool(state.branch)
        and where.branch != folders.branch_label(state.branch, project.worktree.state),
        follows=manifest.follows[-bundle.MOST_EARLIER :],
        replaces=manifest.replaces[-bundle.MOST_EARLIER :],
        through=source.label if source else Path(through).name,
    )
    exchanges.add(project, taken)
    catch_up.write_outdated(store, "pull")

    if merged.topic:
        merged = replace(merged, topic=store.assess([merged.topic])[0])
    title = store.items.titles([topic]).get(topic, "")
    return Taken(merged, title, landed, uncommitted, key.is_shared, has_forgotten)


def _land(store: Store, repository: Repository, manifest: Manifest, state: TreeState) -> PulledFiles:
    project = store.project
    trees = {str(each.root): each.worktree.branch() for each in exchange.worktrees(project)}
    moved = [each for each in exchanges.read(project) if each.has_moved_files and each.root in trees]
    if later := [each for each in moved if manifest.id in each.follows]:
        return PulledFiles(Destination(later[-1].root, later[-1].branch), has_changed=False)

    earlier = [each for each in moved if each.id in manifest.follows]
    states = [TreeState("", each.head, each.index, each.files) for each in earlier]
    for root, label in trees.items():
        move = checkout.last_move(repository.at(Path(root)))
        if move and move.bundle == manifest.id:  # A kill came between the files and the topic.
            return PulledFiles(
                Destination(root, label, landing.is_new_worktree(repository, move)), has_changed=True
            )
        if move and move.bundle in manifest.follows:
            states.append(move.after)
    withheld = set(map(os.fsdecode, manifest.withheld))
    arrival = Arrival(
        manifest.id, state, states, exchange.note_test(project), ignore.is_same_but_for_our_lines, withheld
    )

    root, branch = _first_choice(repository, project, trees, earlier, state)
    try:
        _require_nobody_at_work(store, root)
        has_changed = landing.in_place(repository.at(Path(root)), arrival, branch)
        return PulledFiles(Destination(root, folders.nearest(root).branch()), has_changed)
    except ObstacleError as error:
        obstacle = f"{root} stays as it is, because {error}"
    # In a rebase git shows no branch as checked out, and the label still names it.
    in_use = {*checkout.checked_out(repository), *trees.values()}
    try:
        root = str(landing.into_new_worktree(repository, arrival, in_use))
    except ObstacleError as error:
        raise HandoverError(
            f"{obstacle}, and {error}. Nothing was changed. Commit or stash your changes, and pull again."
        ) from None
    return PulledFiles(
        Destination(root, folders.nearest(root).branch(), is_new_worktree=True), True, obstacle
    )


def _first_choice(
    repository: Repository, project: Project, trees: dict[str, str], earlier: list[Exchange], state: TreeState
) -> tuple[str, str]:
    """The worktree and the branch: where this work was last put under another name, where its branch is, or here."""
    label = folders.branch_label(state.branch, project.worktree.state)
    for each in reversed(earlier):
        if trees[each.root] != each.branch:
            continue
        branch = tree.position(repository.at(Path(each.root)))[0]
        if state.branch in (branch, landing.sent_name(branch)):
            return each.root, branch
    return next((root for root in trees if trees[root] == label), project.worktree.root), state.branch


def _require_nobody_at_work(store: Store, root: str) -> None:
    asker = access.asking_session(store)
    for topic in store.choose(folders.nearest(root).branch(), asker.id if asker else "").at_work:
        if topic.root == root:
            raise ObstacleError(f"{agents.title(topic.holder)} is at work in it")
