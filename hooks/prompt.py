"""A prompt's hook. Most prompts are told nothing, and finding that out needs the standard library alone."""

import handover
from handover.host import quick_json
from handover.host.quick_sqlite import Error
from handover.store import inbox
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


class PromptHook:
    def __init__(self, box: inbox.Inbox, job: inbox.Fields, words: str) -> None:
        self.box, self.job, self.words = box, job, words
        self.agent, self.session, self.branch = str(job["agent"]), str(job["session"]), str(job["branch"])

    def open_turn(self) -> None:
        before = self.box.flags.open_turn(self.session, self.agent, self.branch)
        # A turn that ended with no hook belongs to the branch that it began on.
        if before not in ("", self.branch) and self.job["transcript"]:
            self.box.submit({**self.job, "branch": before, "commit": ""})
            inbox.wake(self.box.worktree)

    def answer(self) -> str | None:
        """What the hook prints, or None if the library has to be asked."""
        if (known := self._profile()) is None:
            return None
        dialect = known["dialects"][self.agent]
        if dialect["goes_on_with"] and self.words.startswith(dialect["goes_on_with"]):
            return None
        if dialect["is_followed"]:
            inbox.wake(self.box.worktree)
        last_word = ascii(self.words[-20:].strip().rstrip(".").rpartition(" ")[2].lower())[1:-1]
        try:
            rows = (
                self.box.database().execute(_SESSION, {"id": self.session, "last_word": last_word}).fetchall()
            )
        except Error:
            return ""
        if not rows:
            return None
        briefed, turn, names_a_topic, has_work = rows[0]
        if names_a_topic or _HANDED in self.words or (not has_work and may_go_on(self.words, known)):
            return None
        if not (dialect["hears_at_start"] or briefed or turn):
            text = self._first_brief()
        else:
            text = "" if self.box.flags.has_heard(self.session, self.branch) else None
        if text is None or not (text := self.with_recall(text, known)):
            return text
        return str(dialect["answers"]["UserPromptSubmit"]).replace('"\\u0000"', quick_json.dump(text))

    def _profile(self) -> "Any":
        """As plain values: `store.profile` would import what only a brief needs."""
        stored = self.box.flags.get(f"profile {self.box.worktree.root}")
        known: Any = quick_json.parse(stored) if stored else None
        is_usable = known and known["version"] == handover.__version__ and self.agent in known["dialects"]
        return known if is_usable else None

    def _first_brief(self) -> str | None:
        """For a client that loses what it is told at its start."""
        from handover.hooks import start
        from handover.store import profile

        known = profile.get(self.box.flags, self.box.worktree)
        given = start.brief(self.box, known, self.job, "startup") if known else None
        return given.text if given else None

    def with_recall(self, text: str, known: "Any" = None) -> str:
        """What the prompt is told anyway, and then what earlier sessions knew of it, if there is room."""
        if (known := known or self._profile()) is None:
            return text
        try:
            database = self.box.database()
            rows = database.execute(
                "select turn from session where id = ? and briefed", (self.session,)
            ).fetchall()
            if not rows:  # A script's run is told nothing.
                return text
            items, topics = named_items(database, self.words), []
            if rows == [(0,)]:
                topics = matching_topics(database, self.words, set(known["common_words"].split()))
            if not (items or topics):
                return text
            from handover.ingest import recall

            return recall.added_to(text, database, self.box.worktree, self.session, items, topics)
        except Error:
            return text


def may_go_on(prompt: str, known: "Any") -> bool:
    """A quick look, which `extract.requests` settles. In a script without spaces it goes by characters."""
    if len(prompt.strip()) > _LONGEST_GO_ON:
        return False
    said, allowed = prompt.lower().replace("'", "").replace("’", ""), f" {known['words_around_go_on']} "
    own = "".join(character if character.isalnum() else " " for character in said).split()
    if not all(f" {word} " in allowed if word.isascii() else set(word) <= set(allowed) for word in own):
        return False
    return any(word in "".join(own) or word in said for word in known["go_on_words"])
