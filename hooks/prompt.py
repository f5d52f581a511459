"""The handler of a prompt. Most prompts are told nothing, and finding that out needs the standard library alone."""

import os

import handover
from handover.hooks.delivery import Delivery
from handover.host import quick_json
from handover.host.quick_sqlite import Error
from handover.store import edited, inbox
from handover.store.recall import matching_topics, named_items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# No prompt that only says to go on is longer.
_LONGEST_GO_ON = 120
# What `switch` and `run` say, with or without a topic's id.
_HANDED = "Continue the unfinished request"
_SESSION = """select briefed, turn, exists (select 1 from topic where id = :last_word),
    next_topic = '' and topic != '' and exists (select 1 from item
    where item.topic = session.topic and kind in ('file', 'todo', 'plan', 'done', 'pr')) from session where id = :id"""
# The flag that says when a session was last given its brief again.
BRIEFED_AGAIN = "briefed again "
_READ_SO_FAR = (
    """select transcript, seen, (select max(at) from audit where session = ?1) from session where id = ?1"""
)
_LONGEST_UNREAD = 1 << 20
# A file's time comes from a coarser clock.
_MTIME_SLACK = 0.02


def handle(hook: Delivery) -> str:
    job, flags = hook.register(), hook.inbox.flags
    branch, prompt = str(job["branch"]), hook.payload.text("prompt")
    hook.queue_nothing()
    flags.tell_others(hook.session, branch)
    is_handoff = prompt.lstrip().startswith(("/handoff", "/handover:handoff"))
    if not is_handoff:
        if hook.payload.text("agent_id"):
            return ""
        before = flags.open_turn(hook.session, hook.agent, branch)
        # A turn that ended with no hook belongs to the branch that it began on.
        if before not in ("", branch) and job["transcript"]:
            hook.queue({**job, "branch": before, "commit": ""})
        if (output := _answer(hook, job, prompt)) is not None:
            return output
    hook.load_library()
    from handover.hooks import news

    if is_handoff:
        return news.note_for_handoff(hook)
    hook.debug("looked for news")
    return news.answer(hook, lambda text: _with_recall(hook, text, _profile(hook)))


def _answer(hook: Delivery, job: inbox.JobFields, prompt: str) -> str | None:
    """What the hook prints, or None if the library has to be asked."""
    if (known := _profile(hook)) is None:
        return None
    client = known["clients"][hook.agent]
    if client["goes_on_with"] and prompt.startswith(client["goes_on_with"]):
        return None
    if client["is_followed"]:
        inbox.wake(hook.worktree)
    last_word = ascii(prompt[-20:].strip().rstrip(".").rpartition(" ")[2].lower())[1:-1]
    try:
        rows = (
            hook.inbox.database().execute(_SESSION, {"id": hook.session, "last_word": last_word}).fetchall()
        )
    except Error:
        return ""
    if not rows:
        return None
    briefed, turn, names_a_topic, has_work = rows[0]
    if names_a_topic or _HANDED in prompt or (not has_work and may_go_on(prompt, known)):
        return None
    if client.get("compaction_sign") and _may_be_compacted(hook, client["compaction_sign"]):
        return None

    text = ""
    if not (client["briefed_at_start"] or briefed or turn):  # It lost what it was told at its start.
        from handover.hooks.session_start import brief_at_prompt

        if (start := brief_at_prompt(hook.inbox, job)) is None:
            return None
        text = start.text
    elif _may_have_news(hook, str(job["branch"]), known):
        return None
    if not (text := _with_recall(hook, text, known)):
        return ""
    return str(client["answers"]["UserPromptSubmit"]).replace('"\\u0000"', quick_json.dump(text))


def _may_have_news(hook: Delivery, branch: str, known: "Any") -> bool:
    """An edit of the note may have added a rule, which is meant for this very prompt."""
    if not hook.inbox.flags.is_up_to_date(hook.session, branch):
        return True
    looked = hook.inbox.flags.up_to_date_at(hook.session)  # A note that cannot be merged is looked at once.
    notes = filter(os.path.isfile, edited.note_paths(hook.worktree, known["note_name"]))
    written = [path for path in notes if os.path.getmtime(path) > looked - _MTIME_SLACK]
    return edited.any_of(hook.inbox.database(), written, known["other_notes"])


def _may_be_compacted(hook: Delivery, sign: str) -> bool:
    """Whether a compaction may have come since the last brief: one that is stored, or one that is not read yet."""
    transcript, seen, compacted = hook.inbox.database().execute(_READ_SO_FAR, (hook.session,)).fetchall()[0]
    if hook.payload.fields.get("compacted"):
        return True
    if (compacted or 0) > hook.inbox.flags.time_of(BRIEFED_AGAIN + hook.session):
        return True
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb") as file:
        file.seek(int(seen.partition(":")[0] or 0))
        unread = file.read(_LONGEST_UNREAD)
    return len(unread) == _LONGEST_UNREAD or sign.encode() in unread


def _profile(hook: Delivery) -> "Any":
    """As plain values: `store.profile` would import what only a brief needs."""
    stored = hook.inbox.flags.get(f"profile {hook.worktree.root}")
    known: Any = stored and quick_json.parse(stored)
    if known and known["version"] == handover.__version__ and hook.agent in known["clients"]:
        return known
    return None


def _with_recall(hook: Delivery, text: str, known: "Any") -> str:
    """What the prompt is told anyway, and then what earlier sessions knew of it, if there is room."""
    if known is None:
        return text
    prompt = hook.payload.text("prompt")
    try:
        database = hook.inbox.database()
        rows = database.execute(
            "select turn from session where id = ? and briefed", (hook.session,)
        ).fetchall()
        if not rows:  # A script's run is told nothing.
            return text
        items, topics = named_items(database, prompt), []
        if rows == [(0,)]:
            topics = matching_topics(database, prompt, set(known["common_words"].split()))
        if not (items or topics):
            return text
        from handover.ingest import recall

        return recall.added_to(text, database, hook.worktree, hook.session, items, topics)
    except Error:
        return text


def may_go_on(prompt: str, known: "Any") -> bool:
    """A quick look, which `extract.requests` settles. In a script without spaces it goes by characters."""
    if len(prompt.strip()) > _LONGEST_GO_ON:
        return False
    said, allowed = prompt.lower().replace("'", "").replace("’", ""), f" {known['words_around_go_on']} "
    own = "".join(character if character.isalnum() else " " for character in said).split()
    for word in own:
        if word.isascii() and f" {word} " not in allowed:
            return False
        if not set(word) <= set(allowed):
            return False
    return any(word in "".join(own) or word in said for word in known["go_on_words"])
