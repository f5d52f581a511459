"""The real `claude` and `codex` programs, as `scripts/test` installs them, on a throwaway machine."""

import json
import shlex
import time

from support import CHECKOUT, apis, transcripts
from support.machine import wait_for

INSTALLED = CHECKOUT / ".clients/node_modules/.bin"


class Clients:
    def __init__(self, project):
        self.project, machine = project, project.machine
        self.anthropic, self.openai = apis.Anthropic(), apis.OpenAi()
        for name in ("claude", "codex"):
            (machine.bin / name).symlink_to(INSTALLED / name)
            (machine.home / f".{name}").mkdir(exist_ok=True)
        machine.env |= {
            "ANTHROPIC_BASE_URL": self.anthropic.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_TMPDIR": machine.env["TMPDIR"],
            "XDG_RUNTIME_DIR": machine.env["TMPDIR"],
            "SCRIPTED_KEY": "dummy",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
        }
        # Only a subscription has usage limits, so the client gets a made-up one.
        login = {
            "accessToken": "dummy",
            "expiresAt": 4e12,
            "scopes": ["user:inference"],
            "subscriptionType": "max",
        }
        onboarded = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "oauthAccount": transcripts.OWNER,
            "projects": {str(project.root): {"hasTrustDialogAccepted": True}},
        }
        permissions = {"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash", "Write", "Edit"]}}
        for name, value in (
            (".claude/.credentials.json", {"claudeAiOauth": login}),
            (".claude.json", onboarded),
            (".claude/settings.json", permissions),
        ):
            (machine.home / name).write_text(json.dumps(value, indent=2))
        self.codex_config = machine.home / ".codex/config.toml"
        self.codex_config.write_text(
            'model_provider = "scripted"\nsandbox_mode = "danger-full-access"\napproval_policy = "never"\n'
            "check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false\n\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.openai.url}/v1"\n'
            'env_key = "SCRIPTED_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0\n\n'
            f'[projects.{json.dumps(str(project.root))}]\ntrust_level = "trusted"\n'
        )

    def close(self):
        self.anthropic.close()
        self.openai.close()

    def api(self, agent):
        return {"claude": self.anthropic, "codex": self.openai}[agent]

    def ask(self, agent, prompt, *steps, flags=(), exit=0):
        """One headless run. Returns the first request that it made."""
        api = self.api(agent)
        api.steps, before = list(steps), len(api.turns)
        command = {"claude": ["claude", "-p", *flags], "codex": ["codex", "exec", *flags, "-"]}[agent]
        self.project.call(command, prompt, exit=exit)
        return api.turns[before] if len(api.turns) > before else ""

    def say(self, agent, prompt):
        """Type a prompt into a new terminal session. Returns the first request that it made."""
        api = self.api(agent)
        api.steps, before = [], len(api.turns)
        self.interface(agent).type(prompt)
        return wait_for(lambda: api.turns[before:])[0]

    def write(self, agent, name):
        if agent == "claude":
            return {
                "tool": "Write",
                "input": {"file_path": str(self.project.root / name), "content": "TAX = 20\n"},
            }
        return {
            "tool": "apply_patch",
            "input": f"*** Begin Patch\n*** Add File: {name}\n+TAX = 20\n*** End Patch",
        }

    def shell(self, agent, command):
        return (
            {"tool": "Bash", "input": {"command": command}}
            if agent == "claude"
            else {"tool": "exec_command", "input": {"cmd": command}}
        )

    def terminal(self, *command):
        return Terminal(self.project, command)

    def interface(self, agent):
        """An agent's terminal interface, ready for a prompt."""
        terminal = self.terminal(*{"claude": ["claude"], "codex": ["codex", "--no-daemon"]}[agent])
        terminal.wait({"claude": "accept edits", "codex": "Ask Codex"}[agent])
        return terminal


class Terminal:
    """A program in a tmux server of its own, which ends with the machine."""

    def __init__(self, project, command):
        self.project, self.socket = project, project.machine.folder / f"t{time.monotonic_ns() % 10**6}"
        self._tmux(
            "new-session",
            "-d",
            "-x",
            "140",
            "-y",
            "70",
            shlex.join(command) + '; echo "EXITED $?"; sleep 300',
        )

    def _tmux(self, *arguments):
        return self.project.call(["tmux", "-f", "/dev/null", "-S", str(self.socket), *arguments]).stdout

    def screen(self):
        return self._tmux("capture-pane", "-p", "-J").rstrip()

    def wait(self, text):
        wait_for(lambda: text in self.screen(), lambda: f"{text!r} on the screen:\n{self.screen()}", 60)

    def resize(self, columns):
        self._tmux("resize-window", "-x", str(columns))

    def keys(self, *keys):
        self._tmux("send-keys", *keys)

    def type(self, text):
        self.keys("-l", text)
        self.wait(text[-25:])
        time.sleep(0.4)  # Both clients take an Enter that follows text at once for part of a paste.
        self.keys("Enter")
