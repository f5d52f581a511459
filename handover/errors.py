"""Errors that are shown to people as they are."""


class HandoverError(Exception):
    """Something the user can mend. The message names the cause, the file and the way out."""


class NewerDatabaseError(HandoverError):
    """The database was written by a later release, and must stay untouched."""


class SeveralCutError(HandoverError):
    """A command has to be told which work is meant."""

    def __init__(self, choices: dict[str, str]) -> None:
        super().__init__(
            "\n".join(
                ["Several pieces of work were cut off:", *(f"  {id}  {line}" for id, line in choices.items())]
            )
        )
        # A line about each, by its topic's id.
        self.choices = choices
