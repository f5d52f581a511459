"""For the benchmarks: what a session's start and its prompts wait for, at each kind of moment."""

import time
from functools import partial

from measuring import Case, compare, timed
from support.machine import AGENTS, Machine, Project, wait_for
from support.transcripts import Transcript

# These lose what they are told at their start, so their brief comes with the first prompt.
BRIEFED_AT_PROMPT = ("gemini", "opencode")
NAME_NO_TRANSCRIPT = ("copilot", "opencode")


class Moments:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._line = project.machine.hook_command("claude")

    def _hook(self, session: Transcript, event: str, env: dict[str, str], **fields: str) -> tuple[float, str]:
        if session.agent in NAME_NO_TRANSCRIPT:
            fields["transcript_path"] = ""
        command = self._line.replace(" claude 2>", f" {session.agent} 2>")
        payload, began = self.project.payload(session, event, **fields), time.perf_counter()
        printed = self.project.call(command, payload, env).stdout
        return time.perf_counter() - began, printed

    def _session(self, agent: str) -> Transcript:
        session = self.project.codex() if agent == "codex" else self.project.claude()
        session.agent = agent
        return session

    def start(self, agent: str = "claude", env: dict[str, str] | None = None) -> float:
        """The slower of the hooks that run until the agent has its brief."""
        session = self._session(agent)
        seconds, printed = self._hook(session, "SessionStart", env or {}, source="startup")
        if agent in BRIEFED_AT_PROMPT:
            later, printed = self._hook(session, "UserPromptSubmit", env or {}, prompt="Paint the shed")
            seconds = max(seconds, later)
            self.project.sql("delete from flag where name glob 'open *'")
        if agent == "codex":  # Its first record would be unread input for the next case.
            self.project.run("flush")
        self.project.wait_until_idle()
        assert "Add " in printed, printed
        return seconds

    def under_run(self, agent: str) -> float:
        run = f"{agent}-{time.monotonic_ns()}"
        self.project.sql("insert into flag (name, value, at) values (?, '', ?)", f"run {run}", time.time())
        return self.start(agent, {"HANDOVER_RUN": run})

    def first_prompt(self) -> float:
        session = self._session("claude")
        self._hook(session, "SessionStart", {}, source="startup")
        words = "The tax of feature 1x3 is rounded twice in the billing totals. Find out why, and mend it."
        return self._hook(session, "UserPromptSubmit", {}, prompt=words)[0]

    def prompt(self) -> float:
        session = self._session("claude")
        self._hook(session, "SessionStart", {}, source="startup")
        self._hook(session, "UserPromptSubmit", {}, prompt="Look at the invoices")
        self.project.queue(session.turn("Look at the invoices"))
        self.project.run("flush")
        self._hook(session, "UserPromptSubmit", {}, prompt="And at the receipts")  # It takes any news.
        words = "Now move `round_half_up` from billing/tax.py into the shared module, and update its callers."
        return self._hook(session, "UserPromptSubmit", {}, prompt=words)[0]

    def after_an_edit(self) -> float:
        self.project.write("a.py", str(time.monotonic_ns()))
        return self.start()

    def after_a_commit(self) -> float:
        self.project.commit("b.py", str(time.monotonic_ns()))
        return self.start()

    def after_a_fetch(self) -> float:
        commit = self.project.git("commit-tree", "main^{tree}", "-p", "main", "-m", str(time.monotonic_ns()))
        self.project.git("update-ref", "refs/remotes/origin/main", commit)
        return self.start()

    def after_a_cut(self, agent: str) -> float:
        """Codex fires no hook at its limit."""
        project, session = self.project, self._session(agent)
        words = f"Add item {time.monotonic_ns()}"
        project.hook(session, "SessionStart", source="startup")
        project.hook(session, "UserPromptSubmit", prompt=words)
        session.user(words).edit("a.py").limit()
        if agent == "claude":
            project.hook(session, "StopFailure")
        wait_for(lambda: words in project.note)
        project.wait_until_idle()
        seconds = self.start()
        project.run("done")
        project.run("flush")
        return seconds


def worked_in(machine: Machine, name: str) -> Moments:
    """A feature branch with one topic, which has an uncommitted file and a failing check."""
    project = machine.project(name).on("--no-model", *(f"--{agent}" for agent in AGENTS))
    project.git("checkout", "-qb", "tax")
    project.write("a.py")
    project.show(project.claude().turn("Add the tax. Never push to main.", files=["a.py"], failing="pytest"))
    project.run("flush")
    return Moments(project)


def starts(machine: Machine, rounds: int) -> None:
    quiet, moved, cut, talking = (worked_in(machine, name) for name in ("quiet", "moved", "cut", "talking"))
    cases: dict[str, Case] = {
        "python -I -S -c pass": lambda: timed(quiet.project, [machine.python, "-I", "-S", "-c", "pass"]),
        **{f"Session start in {agent}": partial(quiet.start, agent) for agent in AGENTS},
        **{f"Session start in {agent}, under `run`": partial(quiet.under_run, agent) for agent in AGENTS},
        "Session start after an edit": moved.after_an_edit,
        "Session start after a commit": moved.after_a_commit,
        "Session start after a fetch": moved.after_a_fetch,
        "Session start after a cut turn of Claude Code's": partial(cut.after_a_cut, "claude"),
        "Session start after a cut turn of Codex's": partial(cut.after_a_cut, "codex"),
        "A first prompt": talking.first_prompt,
        "A later prompt": talking.prompt,
    }
    compare(cases, rounds, "bare")
