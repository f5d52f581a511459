"""Write the table of agents, from the registry, into each page that has its two markers."""

import re
from pathlib import Path

from handover import agents, config
from handover.agents.capabilities import Agent

_ROOT = Path(__file__).resolve().parent.parent
_MARKED = re.compile(r"(?<=<!-- agents -->\n).*?(?=<!-- /agents -->)", re.DOTALL)
_COLUMNS = {
    "source": "Reads sessions",
    "hooks": "Live note",
    "launcher": "`switch`, `run`",
    "headless": "Model pass",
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
    head = ["Agent", "Flag", "Tested with", *_COLUMNS.values()]
    top, *rest = (f"| {' | '.join(cells)} |\n" for cells in (head, *map(row, agents.known())))
    return "".join([top, "|---" * len(head) + "|\n", *rest])


def pages() -> list[Path]:
    found = [_ROOT / "README.md", *_ROOT.glob("docs/*.md")]
    return [page for page in found if _MARKED.search(page.read_text("utf-8"))]


def current(page: Path) -> str:
    return _MARKED.sub(lambda _: table(), page.read_text("utf-8"))


if __name__ == "__main__":
    for page in pages():
        page.write_text(current(page), "utf-8")
