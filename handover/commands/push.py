"""`push`: send a topic, with its commits and uncommitted changes, to another machine or a colleague."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.commands import access, exchange
from handover.commands.exchange import Step
from handover.errors import HandoverError
from handover.host import files
from handover.ingest import catch_up, sent
from handover.model.events import Ending
from handover.model.items import Kind, State
from handover.model.topic import Topic
from handover.project import Project
from handover.store import exchanges
from handover.store.exchanges import Exchange, ExchangeEvent
from handover.store.store import Store
from handover.transfer import bundle, checkout, keys, landing, pack, remote, tree
from handover.transfer.bundle import Bundle, Conversation, Manifest
from handover.transfer.keys import Key
from handover.transfer.remote import Remote
from handover.transfer.repository import Repository


class PushOptions(Struct, frozen=True):
    remote: str = ""
    file: Path | None = None
    topic: str | None = None
    share: bool = False
    dry_run: bool = False


class Contents(Struct, frozen=True):
    """What goes, and what cannot."""

    topic: Topic | None
    # Another topic, which was pulled here last and has gone on since.
    staying: Topic | None
    title: str
    turns: int
    rules: int
    facts: int
    # The lines that were written into the note by hand.
    written: int
    # Empty on a detached HEAD.
    branch: str
    commits: int
    staged: list[str]
    unstaged: list[str]
    untracked: list[str]
    # Why, by each path.
    left_out: dict[str, str]
    operation: str
    size: int
    # The remote or the file.
    through: str
    is_shared: bool


class Pushed(Struct, frozen=True):
    contents: Contents
    is_sent: bool
    # Empty once another machine is known to have it.
    code: str = ""
    # What `pull` has to be told beside the code, if anything.
    remote: str = ""
    # In a session the code would go into the transcript, and so to the model.
    is_code_hidden: bool = False


def push(project: Project, options: PushOptions, confirm: Callable[[Contents], bool], step: Step) -> Pushed:
    """`confirm` is shown what goes before anything does."""
    with exchange.opened(project, "push") as (store, repository):
        topic = _work_to_push(store, options.topic)
        store = _in_its_worktree(store, repository, topic)
        project, repository = store.project, repository.at(store.project.root).quarantined()
        if checkout.is_unfinished(repository):
            raise HandoverError(
                f"A pull into {project.root} was cut short. Run `handover pull` there to finish it."
            )
        key = _key_for(store, topic, options.share)
        target, refs = None, {}
        if options.file:
            _require_replaceable(options.file)
        else:
            target = remote.choose(repository, options.remote, key.remote)
            with step(f"Asking {target.label}"):
                refs = remote.list_refs(repository, target, target.push_url)

        with step("Reading the worktree"):
            found = tree.scan(repository, exchange.note_test(project))
        with step("Packing the commits and files"):
            shared = remote.shared_commits(repository, target, refs)
            commits, bases = pack.unsent_commits(repository, found.state.head, shared)
            manifest = _manifest(store, topic, key, found.state, bases)
            manifest = replace(manifest, withheld=_withheld(project, repository, key, found.state))
            sealed = bundle.seal(Bundle(manifest, pack.pack(repository, found.state, bases)), key)
            pack.require_size(sealed)
        filtered = tree.filtered_in_commits(repository, found.state.head, bases) if commits else {}
        for path, name in filtered.items():
            found.left_out.setdefault(path, f"its commits have only what the filter {name} made of it")

        through = target.label if target else str(options.file)
        contents = _contents(store, topic, manifest.conversation, found, commits, len(sealed), through, key)
        if not confirm(contents) or options.dry_run:
            return Pushed(contents, is_sent=False)

        # Both are stored first, so that what arrives in spite of a kill can be read and answered.
        keys.keep(project.state, key)
        sending = _exchange(store, topic, key, manifest, target.label if target else Path(through).name)
        if target:
            sending = replace(sending, commit=remote.wrap(repository, sealed))
        exchanges.add(project, sending)
        if target:
            ref = remote.ref_for(key, project.writer, sending.topic or f"branch {sending.branch}")
            with step(f"Sending {bundle.size_in_words(len(sealed))} to {target.label}") as percent:
                remote.send(repository, target, ref, sending.commit, percent)
            keys.keep(project.state, replace(key, remote=target.name))
        elif options.file:
            files.write_atomic(options.file, sealed)

        exchanges.add(project, replace(sending, event=ExchangeEvent.SENT))
        sent.note_sent(store, sending.topic, sending.through, key.is_shared)
        catch_up.write_outdated(store, "push")
        is_in_session = access.is_typed_in_session() or access.asking_session(store) is not None
        is_code_hidden = is_in_session and not key.is_answered
        code = "" if key.is_answered or is_code_hidden else key.code
        return Pushed(contents, True, code, _remote_to_name(target, key), is_code_hidden)


def _work_to_push(store: Store, id: str | None) -> Topic | None:
    """Work that a session is in the middle of goes only if it is named."""
    if topic := access.named_topic(store, id):
        return topic
    topic, choice = access.named_or_chosen(store, None), store.choose()
    if choice.at_work and choice.shown != topic and not (topic and topic.is_unfinished):
        busy = choice.at_work[0]
        raise HandoverError(
            f"{agents.title(busy.holder)} is at work here, so its files may be half written. Stop it first, "
            f"or send the work as it stands with `handover push --topic {busy.id}`."
        )
    done = _done_since_its_pull(store)
    if done and not (topic and (topic.is_unfinished or topic.received > done.received)):
        return store.assess([done])[0]
    return topic


def _done_since_its_pull(store: Store) -> Topic | None:
    """Until it goes back, the other side has it as unfinished."""
    worktree = store.project.worktree
    here = (worktree.root, worktree.branch())
    for each in reversed(exchanges.read(store.project)):
        topic = (
            store.topics.get(each.topic) if each.event in (ExchangeEvent.SENT, ExchangeEvent.PULLED) else None
        )
        if topic and (topic.root, topic.branch) == here:
            is_owed = each.event is ExchangeEvent.PULLED and topic.closed and topic.closed_at > each.at
            return topic if is_owed else None
    return None


def _gone_on_since_its_pull(store: Store) -> Topic | None:
    root = store.project.worktree.root
    moved = [each for each in exchanges.read(store.project) if each.has_moved_files and each.root == root]
    if not moved or moved[-1].event is not ExchangeEvent.PULLED:
        return None
    topic = store.topics.get(moved[-1].topic)
    return topic if topic and topic.updated > moved[-1].at else None


def _in_its_worktree(store: Store, repository: Repository, topic: Topic | None) -> Store:
    """An answered topic may have been merged, or committed on a new branch. It then goes with this one."""
    if topic is None:
        return store
    for worktree in exchange.worktrees(store.project):
        if worktree.worktree.branch() == topic.branch:
            return Store(worktree, store.db)
    tip = repository.commit_at(f"refs/heads/{topic.branch}")
    if topic.ending == Ending.ANSWERED and (not tip or repository.is_ancestor(tip, "HEAD")):
        return store
    raise HandoverError(
        f"The topic {topic.id} is on the branch {topic.branch}, which is not checked out. "
        f"Run `git switch {topic.branch}`, and then this again."
    )


def _key_for(store: Store, topic: Topic | None, share: bool) -> Key:
    """A colleague's work goes back to them. The user's own goes to a colleague only with `share`."""
    known = keys.load(store.project.state)
    if share and topic is None:
        raise HandoverError("There is no topic to share on this branch. `handover board` lists the topics.")
    if topic:
        for key in reversed(known):
            bound = store.topics.get(key.topic)
            if bound and bound.id == topic.id and not key.is_retired and (share or key.is_received):
                return key
        if share:
            return keys.new_key(topic.id)

    own = {key.id: key for key in known if not key.is_shared}
    came_with = [
        own[each.key]
        for each in exchanges.read(store.project)
        if topic and each.topic == topic.id and each.event is ExchangeEvent.PULLED and each.key in own
    ]
    return next(reversed([*own.values(), *came_with]), None) or keys.new_key()


def _require_replaceable(path: Path) -> None:
    if not path.parent.is_dir():
        raise HandoverError(f"The folder {path.parent} does not exist. Create it, or name another file.")
    if not os.path.lexists(path):
        return
    if path.is_file() and not path.is_symlink():
        with open(path, "rb") as file:
            if file.read(len(bundle.MARK)) in (b"", bundle.MARK):
                return
    raise HandoverError(f"{path} exists, and `handover push` did not write it. Name another file.")


def _manifest(
    store: Store, topic: Topic | None, key: Key, state: bundle.TreeState, bases: list[str]
) -> Manifest:
    """It names the earlier bundles that it has grown from, so that the other side knows what it may replace."""
    worktree = store.project.worktree
    branch, follows, replaces = worktree.branch(), list[str](), list[str]()
    for earlier in exchanges.read(store.project):
        its_topic = store.topics.get(earlier.topic)
        is_same_topic = (its_topic and its_topic.id) == (topic and topic.id) and (
            topic or earlier.branch == branch
        )
        is_here = earlier.has_moved_files and earlier.root == worktree.root
        has_gone_along = is_same_topic and (topic is None or topic.branch == branch)
        if is_here and (has_gone_along or earlier.branch == branch):
            follows += [*earlier.follows, earlier.id]
        had_only_files = is_here and not earlier.topic and (earlier.branch, earlier.key) == (branch, key.id)
        if had_only_files or (is_same_topic and (is_here or earlier.event is ExchangeEvent.SENT)):
            replaces += [*earlier.replaces, earlier.id]
        if is_here and earlier.is_renamed and earlier.branch == branch:
            state = replace(state, branch=landing.sent_name(state.branch))

    conversation = sent.conversation(store, topic, topic.branch if topic else branch, key.is_shared)
    return Manifest(
        os.urandom(8).hex(),
        time.time(),
        state,
        tuple(bases),
        _latest(follows),
        _latest(replaces),
        conversation,
    )


def _withheld(
    project: Project, repository: Repository, key: Key, state: bundle.TreeState
) -> tuple[bytes, ...]:
    """A colleague learns no name that did not come from them."""
    move = checkout.last_move(repository)
    came = next((each for each in exchanges.read(project) if move and each.id == move.bundle), None)
    if move is None or came is None or (key.is_shared and came.key != key.id):
        return ()
    return tuple(map(os.fsencode, tree.withheld(repository, move.after, state)))


def _latest(ids: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))[-bundle.MOST_EARLIER :]


def _exchange(store: Store, topic: Topic | None, key: Key, manifest: Manifest, through: str) -> Exchange:
    """What it follows is not kept, since those bundles are in the journal themselves."""
    worktree, state = store.project.worktree, manifest.tree
    return Exchange(
        id=manifest.id,
        event=ExchangeEvent.SENDING,
        key=key.id,
        commit="",
        topic=topic.id if topic else "",
        root=worktree.root,
        branch=worktree.branch(),
        head=state.head,
        index=state.index,
        files=state.files,
        through=through,
        is_shared=key.is_shared,
    )


def _contents(
    store: Store,
    topic: Topic | None,
    conversation: Conversation,
    found: tree.Scan,
    commits: int,
    size: int,
    through: str,
    key: Key,
) -> Contents:
    rows = [item.row for item in conversation.items if item.row.state == State.OPEN and not item.row.topic]
    rules, facts = (sum(row.kind == kind for row in rows) for kind in (Kind.RULE, Kind.FACT))
    pulled = _gone_on_since_its_pull(store)
    return Contents(
        topic=topic,
        staying=None if topic and pulled and pulled.id == topic.id else pulled,
        title=store.items.titles([topic.id]).get(topic.id, "") if topic else "",
        turns=len(conversation.turns),
        rules=rules,
        facts=facts,
        written=len(rows) - rules - facts,
        branch=found.state.branch,
        commits=commits,
        staged=found.staged,
        unstaged=found.unstaged,
        untracked=found.untracked,
        left_out=found.left_out,
        operation=found.operation,
        size=size,
        through=through,
        is_shared=key.is_shared,
    )


def _remote_to_name(target: Remote | None, key: Key) -> str:
    """A remote's name means nothing in another clone, and the other side remembers the one that it has used."""
    if target is None or target.name == "origin" or (key.is_answered and key.remote == target.name):
        return ""
    return replace(target, name=target.push_url).label


def code(project: Project, topic: str | None, share: bool) -> str:
    """The code of the key that a `push` would use."""
    with exchange.opened(project, "push") as (store, _):
        chosen = access.named_or_chosen(store, topic) if share else None
        key = _key_for(store, chosen, share)
        keys.keep(store.project.state, key)
        return key.code


class Deleted(Struct, frozen=True):
    count: int
    remote: str


def delete(project: Project, options: PushOptions, step: Step) -> Deleted:
    """What this machine sent, and what it has pulled from the user's other machines. A shared key is not used again."""
    with exchange.opened(project, "push") as (store, repository):
        project, known = store.project, keys.load(store.project.state)
        topic = store.topics.named(options.topic).id if options.topic else None
        target = remote.choose(repository, options.remote, known[-1].remote if known else "")
        with step(f"Asking {target.label}"):
            refs = remote.list_refs(repository, target, target.push_url)

        chosen: dict[str, str] = {}
        retired = []
        for key in known:
            own = _deletable(store, key, refs, topic) if key.is_shared or not options.share else {}
            chosen |= own
            if own and key.is_shared and not key.is_received:
                retired.append(replace(key, is_retired=True))
        if chosen and not options.dry_run:
            with step(f"Deleting from {target.label}"):
                remote.delete(repository, target, chosen)
            for key in retired:
                keys.keep(project.state, key)
        return Deleted(len(chosen), target.label)


def _deletable(store: Store, key: Key, refs: dict[str, str], topic: str | None) -> dict[str, str]:
    """Another machine's work that was not pulled here stays."""
    known = {each.commit: each for each in exchanges.read(store.project)}
    found = {}
    for ref, commit in refs.items():
        each = known.get(commit)
        is_pulled = each is not None and each.event is not ExchangeEvent.WAITING and not key.is_shared
        is_ours = remote.is_written_by(ref, key, store.project.writer)
        its_topic = store.topics.get(each.topic) if each else None
        is_meant = topic is None or (its_topic is not None and its_topic.id == topic)
        if is_meant and ref.startswith(remote.prefix_of(key)) and (is_ours or is_pulled):
            found[ref] = commit
    return found
