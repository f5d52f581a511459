"""Who summarizes: the agent that did the turns, another agent, or a command of the user's."""

import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from handover import agents, config
from handover.settings import Settings, program_of

if TYPE_CHECKING:
    from handover.agents.calls import CallError, Completion, Runner

COMMAND = "command"


def name_for(agent: str, settings: Settings) -> str:
    return COMMAND if settings.words("summarizer.command") else settings.text("summarizer.agent") or agent


def models_of(name: str, settings: Settings) -> list[str]:
    """The model that is set, or else the defaults, which outlast any one name being retired."""
    if name == COMMAND:
        return [""]
    chosen = settings.text(f"{name}.model")
    return [chosen] if chosen else list(config.load("agents").get(name, {}).get("models", [""]))


@dataclass
class Summarizer:
    name: str
    settings: Settings
    model: str = ""
    # Set from another thread to end the call.
    interrupt: threading.Event | None = None

    def complete(self, prompt: str) -> "Completion":
        from handover.agents.calls import CallError, Trouble
        from handover.summarize.supervise import Supervisor

        with tempfile.TemporaryDirectory(prefix="handover-", ignore_cleanup_errors=True) as folder:
            run = Supervisor(Path(folder), self.settings.number("summarizer.timeout"), self.interrupt)
            *preferred, last = models_of(self.name, self.settings)
            for model in preferred:
                try:
                    return self._call(run, model, prompt)
                except CallError as error:
                    if error.trouble is not Trouble.MODEL:
                        raise
            return self._call(run, last, prompt)

    def _call(self, run: "Runner", model: str, prompt: str) -> "Completion":
        from handover.agents.calls import CallError, Completion, Trouble, classify

        self.model = model
        if self.name == COMMAND:
            output = run(self.settings.words("summarizer.command"), prompt)
            if output.exit:
                raise classify((output.stderr or output.stdout).strip()[-500:] or f"exit code {output.exit}")
            return Completion(output.stdout)
        program = program_of(self.name, self.settings)
        if program is None:
            raise CallError(
                Trouble.SETUP, f"`{self.settings.text(f'{self.name}.bin') or self.name}` was not found"
            )
        return agents.get(self.name).headless.complete(run, program, model, prompt)

    def remedy(self, error: "CallError") -> str:
        """How to mend a failure that no retry will."""
        if self.name == COMMAND:
            return "Check the setting summarizer.command."
        login = config.load("agents").get(self.name, {}).get("login", self.name)
        return {
            "login": f"Log in with `{login}`, or check the account's credit.",
            "model": f"Choose a model with `handover config set {self.name}.model NAME`.",
        }.get(error.trouble, f"Install or upgrade it, or set HANDOVER_{self.name.upper()}_BIN.")
