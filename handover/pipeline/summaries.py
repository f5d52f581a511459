"""Between the store and the model: the turns to tell it of, and its answer's way back."""

from collections.abc import Collection

from handover.errors import HandoverError
from handover.host.files import read_text
from handover.install import templates
from handover.items import Reason, Source
from handover.note import template
from handover.project import Project
from handover.store.handle import Store
from handover.store.rows import Turn
from handover.summarize import answer, prompt


def next_part(store: Store, jobs: Collection[int], subject: str, limit: int) -> list[Turn]:
    """The oldest unsent turns of one subject, up to the size of one call. Turns with nothing to tell are let go."""
    enabled = store.project.settings.flag("summarizer.enabled")
    unsent = []
    for turn in store.turns.owned_by(jobs):
        if not (enabled and turn.digest and turn.topic):
            store.turns.change(turn.id, digest="", job=None)
        elif turn.topic == subject:
            unsent.append(turn)
    return _within(unsent, limit * 1.25)


def _within(turns: list[Turn], limit: float) -> list[Turn]:
    size = 0
    for count, turn in enumerate(turns):
        size += len(turn.digest.encode())
        if count and size > limit:
            return turns[:count]
    return turns


def prompt_for(store: Store, turns: list[Turn]) -> prompt.Prompt:
    session = store.sessions.get(turns[-1].session)
    project = (session and store.project.sibling(session.root)) or store.project
    told = [prompt.Told(turn.id, turn.digest, turn.prompt) for turn in turns]
    return prompt.build(
        _policy(project),
        templates.load(project)[0],
        store.items.open_in(turns[0].branch, turns[0].topic),
        told,
    )


def _policy(project: Project) -> str:
    try:
        return templates.read(project, template.PROMPT)[:20_000]
    except (HandoverError, OSError):
        return read_text(templates.packaged(template.PROMPT))


def apply(store: Store, checked: answer.Answer, sent: list[Turn]) -> None:
    now = [store.turns.get(turn.id) or turn for turn in sent]
    branch = now[0].branch  # The session may have moved on to a new branch during the call.
    sources = {turn.id: Source(turn.agent, turn.session, turn.number, turn.at) for turn in sent}
    barred = {
        item.id
        for item in store.items.ended_in(branch, now[0].topic)
        if item.reason not in (Reason.OLD, Reason.REPLACED)
    }
    with store.items.editing(branch, now[0].topic) as ledger:
        answer.apply(checked, ledger, branch, sources, barred)
    for told, turn in zip(sent, now, strict=True):
        # What was added to a turn during the call waits for that turn's next job.
        store.turns.change(turn.id, digest=turn.digest.removeprefix(told.digest), job=None)
    for session in filter(None, map(store.sessions.get, {turn.session for turn in sent})):
        store.worktrees.outdate(session.root)
