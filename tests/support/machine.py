"""A throwaway machine: its own home, an environment built from nothing, and no real agent within reach."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil

from support import transcripts

AGENTS = ("claude", "codex", "pi", "gemini", "copilot", "opencode", "qwen")
_TOOLS = os.pathsep.join(
    dict.fromkeys(
        [
            *(str(Path(found).parent) for name in ("git", "node", "tmux") if (found := shutil.which(name))),
            "/usr/bin",
            "/bin",
        ]
    )
)
_FOLDERS = {"CONFIG": ".config/handover", "DATA": ".local/share/handover", "STATE": ".local/state/handover"}
# On a Mac the data and the state share one folder, which has a space in its name.
MAC_FOLDERS = _FOLDERS | dict.fromkeys(("DATA", "STATE"), "Library/Application Support/handover")
# Stands in for a model. It logs its input, and acts out the next entry of a script.
_SUMMARIZER = """
import json, os, re, subprocess, sys, time
folder, prompt = sys.argv[1], sys.stdin.read()
with open(folder + "/prompts", "a") as log:
    log.write(json.dumps(prompt) + "\\n")
steps = json.load(open(folder + "/script"))
step = steps[min(len(open(folder + "/prompts").readlines()), len(steps)) - 1]
exec(step.get("code", ""))
while "until" in step and not os.path.exists(step["until"]):
    time.sleep(0.02)
turn = re.findall(r"^\\[turn (\\d+)\\]$", prompt, re.M)[-1]
text = step["print"] if "print" in step else json.dumps(step.get("answer", {"add": []})).replace('"LAST"', turn)
print(re.sub(r"ID<(.*?)>", lambda m: re.search(r"(?m)^(\\w{12}) .*" + re.escape(m[1]), prompt)[1], text))
sys.exit(step.get("exit", 0))
"""
# For a scripted model: two plain children, one in a session of its own, and one that forks twice.
FORKS = """
for script in ("sleep 301", "sleep 302", "setsid sleep 303", "(setsid sleep 304 &)"):
    subprocess.Popen(script, shell=True)
time.sleep(300)
"""


def wait_for(condition, what="the condition", seconds=30):
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        if waited > seconds:
            raise AssertionError(f"Gave up waiting for {what() if callable(what) else what}")
        time.sleep(0.02 if waited < 2 else 0.1)  # A look may start a process, and other tests need the cores.
    return result


def ask(process, question, otherwise=None):
    """What psutil says of a process, which may end at any moment: every such call goes through here."""
    try:
        return question(process)
    except psutil.Error:
        return otherwise


def command_of(process):
    return " ".join(ask(process, psutil.Process.cmdline, []))


def kill(pid):
    """Kill a process that a test started, and tell whether it was still there."""
    return ask(pid, lambda pid: psutil.Process(pid).kill() or True, False)


def section(note, heading):
    """The text under a heading, or nothing."""
    match = re.search(rf"^## {re.escape(heading)}\n(.*?)(?=^## |\Z)", note, re.MULTILINE | re.DOTALL)
    return match[1] if match else ""


class Machine:
    # `pytest --mac-layout` replaces these.
    folders = _FOLDERS

    def __init__(self, folder, python=sys.executable, warm=None, older=()):
        """`older` has the pids of processes that were there before it, which saves asking each for its home."""
        self.warm, self._older = warm, {os.getpid(), *older}
        self.folder = Path(folder).resolve()
        self.home, self.bin, self.python = self.folder / "home", self.folder / "bin", str(python)
        for path in (self.home, self.bin, self.folder / "tmp"):
            path.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.folder / "tmp"),
            "PATH": os.pathsep.join([str(self.bin), str(Path(python).parent), _TOOLS]),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            # Many tests wait for the worker to leave.
            "HANDOVER_READING_STAY_SECONDS": "0",
            # Only a client that a test puts here can ever be started.
            **{f"HANDOVER_{name.upper()}_BIN": str(self.bin / name) for name in AGENTS},
        }
        self.data, self.state = (self.home / self.folders[name] for name in ("DATA", "STATE"))
        if self.folders != _FOLDERS or sys.platform == "win32":  # There they come from the system.
            self.env |= {f"HANDOVER_{name}_DIR": str(self.home / path) for name, path in self.folders.items()}
        if sys.platform == "win32":
            self.env |= self._windows_variables()
        (self.home / ".gitconfig").write_text(
            "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        )

    def _windows_variables(self):
        temporary = dict.fromkeys(("TEMP", "TMP"), self.env["TMPDIR"])
        return {**temporary, "USERPROFILE": str(self.home), "SYSTEMROOT": os.environ["SYSTEMROOT"]}

    def project(self, name="shop", git=True, commit=True):
        project = Project(self, self.home / name)
        project.root.mkdir(parents=True)
        if git:
            project.git("init", "-q")
        if git and commit:
            project.git("commit", "-qm", "Start", "--allow-empty")
        return project

    def processes(self):
        """The living processes that were started in this machine's environment."""
        # Not `process_iter`, whose objects are shared between calls and threads.
        found = (ask(pid, self.if_ours) for pid in psutil.pids() if pid not in self._older)
        return list(filter(None, found))

    def if_ours(self, pid):
        process = psutil.Process(pid)
        is_ours = process.environ().get("HOME") == str(self.home)
        return process if is_ours and process.status() != psutil.STATUS_ZOMBIE else None

    def named(self, name):
        return [process for process in self.processes() if ask(process, psutil.Process.name) == name]

    def is_idle(self):
        """One listing can miss a process that starts its successor and ends, or one in the middle of an exec."""
        for _ in range(3):
            if self.processes():
                return False
            time.sleep(0.01)
        return True

    def close(self):
        for _ in range(50):  # A process may start another between the listing and the kill.
            living = self.processes()
            if not living:
                return
            for process in living:
                ask(process, psutil.Process.kill)
            time.sleep(0.01)

    def configure(self, text):
        path = self.home / ".config/handover/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def script_model(self, *steps, **settings):
        """Make a scripted command the summarizer. Its last step repeats."""
        (self.folder / "script").write_text(json.dumps(steps or [{}]))
        command = [sys.executable, "-S", "-c", _SUMMARIZER, str(self.folder)]
        lines = [f"{key} = {json.dumps(value)}" for key, value in {"command": command, **settings}.items()]
        self.configure("\n".join(["[summarizer]", *lines]))

    def prompts(self):
        path = self.folder / "prompts"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def hook_file(self, agent):
        return self.home / {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}[agent]

    def hook_command(self, agent):
        return json.loads(self.hook_file(agent).read_bytes())["hooks"]["Stop"][-1]["hooks"][-1]["command"]


class Project:
    """A folder on a machine, used as a person and an agent would use it."""

    def __init__(self, machine, root):
        self.machine, self.root = machine, Path(root)
        self.note_file = self.root / "HANDOVER.md"

    @property
    def state(self):
        """In the machine's home, by the id in the git folder, unless the git folder has the state itself."""
        git = self.root / ".git"
        if git.is_file():
            git = (self.root / git.read_text().removeprefix("gitdir:").strip()).resolve()
            git = git.parents[1] if git.parent.name == "worktrees" else git
        id = git / "handover-id"
        home = self.machine.state / "projects" / (id.read_text().strip() if id.exists() else "-")
        return home if home.is_dir() else git / "handover"

    def flag(self, name):
        return next((value for (value,) in self.sql("select value from flag where name = ?", name)), None)

    def _environment(self, changes):
        return {
            name: value
            for name, value in {**self.machine.env, **(changes or {})}.items()
            if value is not None
        }

    def start(self, command, env=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=self._environment(env),
            shell=isinstance(command, str),
            **pipes | options,
        )

    def _complete(self, command, stdin, env):
        warm, ours = self.machine.warm, [sys.executable, "-P", "-m", "handover"]
        if (
            warm
            and command[:4] == ours
            and (done := warm.run(command[4:], self.root, self._environment(env), stdin))
        ):
            return done
        process = self.start(command, env)
        out, err = process.communicate(stdin, timeout=120)
        return process.returncode, out, err

    def call(self, command, stdin="", env=None, exit=0):
        code, out, err = self._complete(command, stdin.encode() if isinstance(stdin, str) else stdin, env)
        done = subprocess.CompletedProcess(command, code, out.decode(), err.decode())
        assert exit is None or done.returncode == exit, (
            f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
        )
        return done

    def git(self, *arguments):
        return self.call(["git", *map(str, arguments)]).stdout.strip()

    def commit(self, name, text="x", message="Change"):
        self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-qm", message)

    def write(self, name, text="x"):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def at(self, path):
        return Project(self.machine, self.root / path)

    def begin(self, *arguments, **options):
        """Start a command of handover's, and do not wait for it."""
        return self.start([self.machine.python, "-P", "-m", "handover", *map(str, arguments)], **options)

    def run(self, *arguments, **options):
        done = self.call([self.machine.python, "-P", "-m", "handover", *map(str, arguments)], **options)
        assert "Traceback" not in done.stderr and "unexpected" not in done.stderr, done.stderr
        return done

    def out(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self.out(*arguments, "--json", **options))

    def on(self, *flags):
        self.run("on", "--claude", "--codex", *(flags or ["--no-model"]))
        return self

    def claude(self, id=None):
        id = id or str(uuid.uuid4())
        folder = self.machine.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(self.root))
        return transcripts.Claude(folder / f"{id}.jsonl", self.root, id)

    def codex(self, id=None, **meta):
        id = id or str(uuid.uuid4())
        path = self.machine.home / f".codex/sessions/2026/12/25/rollout-2026-12-25T10-00-00-{id}.jsonl"
        return transcripts.Codex(path, self.root, id, **meta)

    def pi(self):
        id = str(uuid.uuid4())
        return transcripts.Pi(self.machine.home / f".pi/agent/sessions/project/{id}.jsonl", self.root, id)

    def payload(self, session, event="Stop", **fields):
        known = {"session_id": session.id, "transcript_path": str(session.path), "cwd": str(self.root)}
        return json.dumps({**known, "hook_event_name": event, **fields})

    def hook(self, session, event="Stop", env=None, **fields):
        """Run the installed hook command, and return what it printed."""
        # Without the shell's `|| true`, so that the hook's own exit code is what is checked.
        command = self.machine.hook_command(session.agent).removesuffix(" 2>/dev/null || true")
        done = self.call(command, self.payload(session, event, **fields), env)
        assert done.stderr == ""
        return done.stdout

    def queue(self, session, event="Stop", **fields):
        """A hook that starts no worker."""
        return self.hook(session, event, {"HANDOVER_NO_WORKER": "1"}, **fields)

    def show(self, *sessions):
        """Report these sessions' turns, catch up without a worker, and return the note."""
        for session in sessions:
            self.queue(session)
        return self.out("show", env={"HANDOVER_NO_WORKER": "1"})

    def brief(self, session=None, source="startup"):
        printed = self.queue(session or self.claude(), "SessionStart", source=source)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    @property
    def note(self):
        """From the work tree, or else the main worktree's from the state."""
        for path in (self.note_file, self.state / "notes/main/HANDOVER.md"):
            with contextlib.suppress(FileNotFoundError):
                return path.read_text("utf-8")
        return ""

    def wait_for_note(self, text):
        wait_for(lambda: text in self.note, lambda: f"{text!r} in the note:\n{self.note}\n{self.logs()}")
        return self.note

    def wait_until_idle(self):
        wait_for(
            lambda: not self.worker_is_signed_in() and self.machine.is_idle(),
            lambda: f"the end of {list(map(command_of, self.machine.processes()))}\n{self.logs()}",
        )

    def worker(self):
        """The pid in the worker's lock, read without starting a process or waking a worker."""
        lock = self.state / "worker.lock"
        signed = lock.read_text().strip() if lock.exists() else ""
        return int(signed) if signed.isdigit() else None

    def worker_is_signed_in(self):
        """While a process execs, its environment cannot be read, but its pid is in the lock."""
        pid = self.worker()
        gone = psutil.STATUS_ZOMBIE
        return bool(pid) and ask(pid, lambda pid: psutil.Process(pid).status(), gone) != gone

    def logs(self):
        return "".join(path.read_text() for path in self.state.glob("*.log"))

    def sql(self, query, *values):
        with (
            contextlib.closing(sqlite3.connect(self.state / "handover.db", timeout=10)) as database,
            database,
        ):
            return database.execute(query, values).fetchall()

    def job_states(self):
        return [state for (state,) in self.sql("select state from job order by id")]

    def stored_bytes(self):
        """Everything that handover keeps for this project, as it lies on disk."""
        paths = [path for path in (*self.state.rglob("*"), self.note_file) if path.is_file()]
        return b"\n".join(path.read_bytes() for path in paths)
