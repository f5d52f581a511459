"""Write the tables of agents, from the registry, into each page that has their markers."""

import re
from collections.abc import Sequence
from pathlib import Path

from handover import agents, config
from handover.agents.capabilities import Agent

_ROOT = Path(__file__).resolve().parent.parent
_MARKED = re.compile(r"(<!-- (agents|differences) -->\n).*?(?=<!-- /\2 -->)", re.DOTALL)
_COLUMNS = {
    "source": "Reads sessions",
    "hooks": "Live note",
    "launcher": "`switch`, `run`",
    "headless": "Summaries",
}

# Where a client falls short of "yes", `config/agents.toml` says how, under these keys.
_ROWS = {
    "undo": "Undone turns go",
    "limit": "`run` sees its limit",
    "reset": "The reset time is known",
    "script": "A script's run is known",
    "plan": "Plan mode is carried over",
    "starts_planning": "Starts in plan mode",
    "alive": "Known to be at work",
    "runs": "Your `!` commands are read",
    "todos": "To-dos",
}


def row(agent: Agent) -> list[str]:
    tested = [
        facts["tested"]
        for name, facts in config.load("versions").items()
        if name.rstrip("0123456789") == agent.name
    ]
    able = ["yes" if name in agent.capabilities else "no" for name in _COLUMNS]
    return [agent.title, f"`--{agent.name}`", ", ".join(tested), *able]


def table() -> str:
    return _markdown(["Agent", "Flag", "Tested with", *_COLUMNS.values()], list(map(row, agents.known())))


def differences() -> str:
    head = ["", "The brief comes", "After a compaction", "Subagents get the rules", *_ROWS.values()]
    top, *rest = zip(head, *map(_column, agents.known()), strict=True)
    return _markdown(top, rest)


def _column(agent: Agent) -> list[str]:
    differs = config.load("agents")[agent.name].get("differs", {})
    start = "at the start" if agent.briefed_at_start else "first prompt"
    again = "next prompt" if agent.compaction_sign else "at once"
    subagents = "yes" if "SubagentStart" in agent.hooks.events else "no hook"
    return [
        agent.title,
        start,
        again,
        differs.get("subagents", subagents),
        *(differs.get(key, "yes") for key in _ROWS),
    ]


def _markdown(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    top, *rest = (f"| {' | '.join(cells)} |\n" for cells in (head, *rows))
    return "".join([top, "|---" * len(head) + "|\n", *rest])


def pages() -> list[Path]:
    found = [_ROOT / "README.md", *_ROOT.glob("docs/*.md")]
    return [page for page in found if _MARKED.search(page.read_text("utf-8"))]


def current(page: Path) -> str:
    tables = {"agents": table, "differences": differences}
    return _MARKED.sub(lambda found: found[1] + tables[found[2]](), page.read_text("utf-8"))


if __name__ == "__main__":
    for page in pages():
        page.write_text(current(page), "utf-8")
