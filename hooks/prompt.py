"""A prompt's hook. Most prompts are told nothing, and finding that out needs the standard library alone."""

from _sqlite3 import Error

from handover.host import quick_json
from handover.store import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# No prompt that only says to go on is longer.
_LONGEST_GO_ON = 120
_NAMES_A_TOPIC = "(topic "
_HAS_WORK = "select 1 from item where topic = ? and kind in ('file', 'todo', 'plan', 'done', 'pr') limit 1"


def answer(box: inbox.Inbox, job: inbox.Fields, prompt: str) -> str | None:
    """What the hook prints, or None if the library has to be asked."""
    agent, session, branch = str(job["agent"]), str(job["session"]), str(job["branch"])
    before = box.flags.open_turn(session, agent, branch)
    if (
        before not in ("", branch) and job["transcript"]
    ):  # That turn ended with no hook, on the branch that it began on.
        box.submit({**job, "branch": before, "commit": ""})
        inbox.wake(box.place)
    stored = box.flags.get(f"profile {box.place.root}")
    known: Any = quick_json.parse(stored) if stored else None
    if known is None or agent not in known["dialects"]:
        return None
    if (start := known["dialects"][agent].get("goes_on_with")) and prompt.startswith(start):
        return None
    if known["dialects"][agent]["is_followed"]:
        inbox.wake(box.place)
    try:
        rows = (
            box.database()
            .execute("select briefed, turn, topic, next_topic from session where id = ?", (session,))
            .fetchall()
        )
        if not rows:
            return None
        briefed, turn, topic, next_topic = rows[0]
        has_work = not next_topic and bool(box.database().execute(_HAS_WORK, (topic,)).fetchall())
    except Error:
        return ""
    if _NAMES_A_TOPIC in prompt or (not has_work and _may_go_on(prompt, known["go_on_words"])):
        return None
    if not (known["dialects"][agent]["hears_at_start"] or briefed or turn):
        return _first_brief(box, job)
    return "" if box.flags.has_heard(session, branch) else None


def _may_go_on(prompt: str, words: list[str]) -> bool:
    if len(prompt) > _LONGEST_GO_ON:
        return False
    said = prompt.lower()
    own = set("".join(character if character.isalnum() else " " for character in said).split())
    return any(word in own if word.isascii() else word in said for word in words)


def _first_brief(box: inbox.Inbox, job: inbox.Fields) -> str | None:
    """For a client that loses what it is told at its start."""
    from handover.hooks import start
    from handover.store import profile

    known = profile.get(box.flags, box.place)
    if known is None or (given := start.brief(box, known, job, "startup")) is None:
        return None
    return given.text and known.dialects[str(job["agent"])].answer("UserPromptSubmit", given.text)
