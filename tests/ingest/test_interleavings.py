"""Random interleavings of sessions, limits, questions, checkouts, merges and fetches, against a plain model of them."""

import random
from collections import Counter

import pytest
from msgspec import Struct

from handover import agents
from handover.commands import access
from handover.hooks import late_brief, news
from handover.host import folders
from handover.project import Project as Opened
from handover.store import inbox
from support.machine import Project
from support.presence import Alive

pytestmark = pytest.mark.stories

STEPS = 28


class Task(Struct):
    title: str
    branch: str
    file: str
    # The session that is in a turn of it, if any.
    worker: object = None
    is_cut: bool = False


class World:
    def __init__(self, shop, seed):
        self.random, self.machine = random.Random(seed), shop.machine
        shop.git("worktree", "add", "-qb", "side", "../side")
        shop.git("clone", "-qb", "main", ".", self.machine.home / "server")
        shop.git("remote", "add", "origin", self.machine.home / "server")
        self.server = Project(self.machine, self.machine.home / "server")
        self.trees = [shop, Project(self.machine, self.machine.home / "side")]
        self.tasks, self.turns, self.clients, self.count = [], {}, {}, 0
        self.story = []

    def branch(self, tree):
        return folders.locate(str(tree.root)).branch()

    def report(self, tree, session, event):
        worktree = folders.locate(str(tree.root))
        job = inbox.job_for(worktree, session.agent, session.id, event, str(session.path))
        inbox.register(worktree, job)
        if event != "SessionStart":
            inbox.submit(worktree, job)

    def open_session(self, tree):
        session = getattr(tree, self.random.choice(["claude", "codex"]))()
        self.clients[session.id] = Alive(self.machine, session, "idle")
        self.report(tree, session, "SessionStart")
        start = late_brief.at_start(Opened.at(tree.root), agents.get(session.agent), session.id, "startup")
        return session, start.text

    def say(self, tree, session, prompt):
        self.count += 1
        told = news.at_prompt(Opened.at(tree.root), agents.get(session.agent), session.id, prompt)
        self.clients[session.id].be("busy")
        self.turns[session.id] = self.branch(tree)
        session.user(prompt)
        return told

    def busy(self, tree):
        return [task for task in self.tasks if task.worker and task.worker.cwd == str(tree.root)]

    def begin(self, tree):
        session, _ = self.open_session(tree)
        task = Task(f"Build part {self.count}", self.branch(tree), f"part{self.count}.py", session)
        self.say(tree, session, task.title)
        tree.write(task.file)
        session.edit(task.file)
        self.tasks.append(task)

    def end(self, tree):
        if not self.busy(tree):
            return
        task, how = (
            self.random.choice(self.busy(tree)),
            self.random.choice(["limit", "limit", "kill", "answer"]),
        )
        session, task.worker, task.is_cut = task.worker, None, how != "answer"
        if how == "kill":
            self.clients[session.id].kill()
            return
        self.clients[session.id].be("idle")
        session.limit() if how == "limit" else session.reply("Done.")
        if how == "answer" or session.agent == "claude":  # Codex fires no hook at its limit.
            self.report(tree, session, "Stop" if how == "answer" else "StopFailure")

    def ask(self, tree):
        session, _ = self.open_session(tree)
        self.say(tree, session, f"How do I list open ports, take {self.count}?")
        self.report(tree, session.reply("With lsof."), "Stop")

    def go_on(self, tree):
        waiting = [task for task in self.tasks if task.is_cut and task.branch == self.branch(tree)]
        if not waiting:
            return
        session, brief = self.open_session(tree)
        told = brief + "\n" + self.say(tree, session, "continue")
        titles = [line[2:] for line in told.split("\n") if line.startswith("# Build")]
        given = next((task for task in self.tasks if titles and task.title == titles[-1]), None)
        assert given is not None and given.worker is None, "work was given to two agents, or to none"
        latest = self.tasks.index(given) > max(map(self.tasks.index, waiting))
        assert given.branch == self.branch(tree) and (given.is_cut or latest or not self.leads(waiting))
        given.worker, given.is_cut = session.edit(given.file), False

    def leads(self, waiting):
        """Whether cut work surely has not given way: nothing else was begun on its branch since it was."""
        return [task for task in self.tasks if task.branch == waiting[-1].branch][-1] is waiting[-1]

    def checkout(self, tree):
        if self.busy(tree):
            return
        tree.git("add", "-A")
        tree.git("commit", "-qm", "Save", "--allow-empty")
        taken = {self.branch(other) for other in self.trees}
        known = sorted({"main", "side", *(task.branch for task in self.tasks)} - taken)
        self.count += 1
        if known and self.random.random() < 0.5:
            tree.git("checkout", "-q", self.random.choice(known))
        else:
            tree.git("checkout", "-qb", f"feat{self.count}", self.random.choice(["main", "HEAD"]))

    def merge(self, tree):
        self.server.git("pull", "-q", "--no-rebase", "--no-ff", "--no-edit", "origin", self.branch(tree))

    def fetch(self, tree):
        self.count += 1
        self.server.commit(f"theirs{self.count}.py")
        tree.git("fetch", "-q")

    def step(self):
        acts = [self.begin, self.end, self.ask, self.go_on, self.checkout, self.merge, self.fetch]
        (act,), tree = self.random.choices(acts, [4, 6, 2, 4, 3, 1, 1]), self.random.choice(self.trees)
        self.story.append(f"{act.__name__} in {tree.root.name}")
        act(tree)

    def check(self):
        with access.caught_up(Opened.at(self.trees[0].root), "show") as store:
            topics = store.assess(store.topics.latest(1000, unattended=True))
            titles = store.items.titles(topic.id for topic in topics)
            turns = set(store.db.execute_sql("select session, branch from turn"))
        assert turns == set(self.turns.items()), "a turn changed its branch"
        assert max(Counter(titles.values()).values(), default=1) == 1, "one piece of work became two topics"
        found = {titles.get(topic.id): topic for topic in topics}
        for task in self.tasks:
            wanted = ["at work"] if task.worker else ["cut"] if task.is_cut else ["open", "finished", "done"]
            assert found[task.title].state in wanted and found[task.title].branch == task.branch, task


@pytest.mark.parametrize("seed", range(6))
def test_no_cut_work_is_lost_closed_or_given_twice_and_no_turn_changes_its_branch(repo, monkeypatch, seed):
    monkeypatch.setenv("HANDOVER_NO_WORKER", "1")
    world = World(repo.on("--no-model", "--no-file"), seed)
    try:
        for _ in range(STEPS):
            world.step()
            if world.random.random() < 0.2:
                world.check()
        world.check()
    except AssertionError as error:
        error.add_note("\n".join(world.story))
        raise
