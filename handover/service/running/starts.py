"""How `run` starts a client: the first time, and to go on with a cut turn."""

from msgspec import Struct

from handover.agents.arguments import Arguments
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import system
from handover.project import Project
from handover.service import access, switching
from handover.service.switching import Launch, Manner, Wishes
from handover.store.handle import Store
from handover.topic import CUT, Topic

# Linux takes no argument of more than 128 KiB, and Windows no command line of more than 32,767 characters.
_LONGEST_ARGUMENT = 30_000 if system.WINDOWS else 120_000


class Start(Struct, frozen=True):
    argv: list[str]
    env: dict[str, str] = {}
    # What a client with no terminal reads. With None it reads our own standard input.
    piped: bytes | None = b""


def first(project: Project, agent: Agent, wishes: Wishes, is_followed: bool = True) -> Start:
    """`wishes.flags` may be any arguments of the client's, with a subcommand or a prompt."""
    found, launcher = switching.program(project, agent), agent.launcher
    arguments, own = Arguments(agent.name, wishes.flags), switching.own_flags(project, agent)
    prompt, piped = wishes.prompt, None
    if wishes.manner is Manner.PRINT and prompt:
        piped = b""
        if len(prompt.encode("utf-8", "replace")) > _LONGEST_ARGUMENT or "\0" in prompt:
            prompt, piped = "", prompt.encode("utf-8", "replace")
    if wishes.manner is Manner.PRINT and not arguments.prints:
        words = Arguments(agent.name, launcher.unattended(arguments.words, "", prompt)).beside(own)
    else:
        words = [*arguments.beside(own), *launcher.start(prompt)]
    reach = launcher.within_reach(found) if is_followed else []
    return Start([found, *(flag for flag in reach if flag not in words), *words], piped=piped)


def cut_work_of(project: Project, session: str) -> Topic | None:
    """A session's topic, if that is cut and nobody else has gone on with it."""
    with access.caught_up(project, "switch") as store:
        topic = store.topics.of_session(session)
        return topic if topic and store.assess([topic])[0].state == CUT else None


def has_topic(project: Project, session: str) -> bool:
    with Store.open(project) as store:
        return store.topics.of_session(session) is not None


def carry_on(project: Project, agent: Agent, session: str, wishes: Wishes) -> Launch:
    """Have an agent go on with a session's cut turn, whatever else was done on the branch."""
    with access.caught_up(project, "switch") as store:
        topic = store.topics.of_session(session)
        if topic is None or store.assess([topic])[0].state != CUT:
            raise HandoverError(
                "That work no longer waits for an agent. `handover status` says where it stands."
            )
        return switching.hand_over(store.worktree(topic.root) or store, agent, topic, wishes)
