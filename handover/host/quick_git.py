"""What a hook asks git, without `subprocess`."""

from handover.host import checks, system

STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")


def ask(root: str, *questions: tuple[str, ...]) -> list[str | None]:
    """The questions run side by side. An answer is None if git said no, is missing or took too long."""
    git = system.find_program("git")
    if git is None:
        return [None] * len(questions)
    start = (git, "-C", root, "--no-optional-locks", "--literal-pathspecs")
    answers = checks.outputs_of([[*start, *question] for question in questions], system.git_environment())
    return [None if answer is None else answer.decode("utf-8", "replace") for answer in answers]


def changed(root: str, names: list[str]) -> set[str]:
    """Those of these files that have uncommitted changes."""
    (answer,) = ask(root, (*STATUS, "--", *names)) if names else (None,)
    return {entry[3:] for entry in (answer or "").split("\0") if entry}
