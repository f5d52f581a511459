"""Feed seeded mutations to the transcript readers and to the note's reader, in a throwaway home.

    python scripts/fuzz.py transcripts|notes [--minutes 10] [--seed 0] [--cases N] [--slow 10]

A find is an exception other than HandoverError, or a case that is very slow. Cases have consecutive seeds,
so `--seed SEED --cases 1` repeats one. The exit code is 1 if anything was found.
"""

import argparse
import contextlib
import json
import os
import random
import re
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from handover import agents
from handover.errors import HandoverError
from handover.host import files
from handover.install import templates
from handover.model.items import Item, Origin
from handover.model.ledger import Ledger
from handover.note import as_json, markdown, render, template
from handover.note.merge_edit import NoteEdit
from handover.note.merge_import import NoteImport
from handover.note.sheet import Sheet
from handover.privacy import Cleaner
from handover.project import whole_session

SAMPLES = Path(__file__).resolve().parents[1] / "tests/samples"
# Pieces that mean something to Markdown, a shell, a terminal, redaction or one of the readers.
PIECES = (
    *"\n\r\t \0\\`'\"*_#>|-[](){}<>&;$=:/.?!~@%•。İ²٣\u2028\u202e\ufeff\ud800😀",
    *(
        "\n\n",
        "\r\n",
        "```",
        "~~~",
        "---\n",
        "\n# ",
        "\n## ",
        "\n- ",
        "\n- [x] ",
        "\n- [ ] ",
        "\n1. ",
        "\n> ",
    ),
    *("\n    ", "|-|-|\n", "<!--", "](", "![", "**", "{{", "{0}", " (pinned)", " (Dec 25)", "\n<<<<<<< "),
    *("\nrevision: ", "\nstatus: blocked", "\nupdated: 9999-12-31T23:59:59-23:59", "\npr: #", "[forgotten]"),
    *(
        " && ",
        " || ",
        " | ",
        "$(",
        "<<EOF\n",
        "cd ",
        "bash -c ",
        "pytest ",
        "go test ",
        "git commit ",
        "sudo ",
    ),
    *(
        "\x1b[31m",
        "\x1b]",
        "FAILED ",
        "1 passed",
        "error: ",
        "Exit code ",
        "../",
        "C:\\",
        "file://",
        "https://",
    ),
    *(
        "<private>",
        "</private>",
        "password=",
        "token is ",
        "-----BEGIN ",
        "<handover-note>",
        "<command-name>",
    ),
    *(
        "never ",
        "always use ",
        "from now on ",
        "forget that ",
        "yes",
        "continue",
        "しないで",
        "不要",
        "9" * 30,
    ),
)
ODD_VALUES = (
    *(None, True, False, 0, -1, 1.5, 2**63, -(10**30), 1e308, float("nan"), float("inf")),
    *("", " ", "0", "-1", "0001-01-01T00:00:00", "9999-12-31T23:59:59-23:59"),
    *([], {}, [None], [[]], [{}], [""], [1, 2], {"type": "text"}, {"type": "text", "text": 1}),
)


def mutated_text(text: str, chance: random.Random) -> str:
    """Put something in place of a stretch, which may be empty."""
    start = chance.choice([0, len(text), chance.randint(0, len(text)), chance.randint(0, len(text))])
    end = start + chance.choice([0, 0, 1, 10, 100, len(text)])
    few = "".join(chance.choices(PIECES, k=chance.randint(1, 3)))
    many = "".join(chance.choices(PIECES, k=20))
    repeated = few * chance.choice([3, 50, 3000])
    return (
        text[:start] + chance.choice(["", few, few, many, repeated, text[start:end][:500] * 2]) + text[end:]
    )


def mutated_lines(lines: list[Any], chance: random.Random) -> list[Any]:
    """Drop, double, move or shuffle a few."""
    start = chance.randint(0, len(lines))
    end = start + chance.randint(1, 4)
    taken, rest = lines[start:end], lines[:start] + lines[end:]
    position = chance.choice([start, chance.randint(0, len(rest))])
    return rest[:position] + chance.choice([[], taken, taken * 2, taken[::-1]]) + rest[position:]


def keys_in(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container in a JSON value with each of its keys."""
    if isinstance(value, dict | list):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        for key in keys:
            yield value, key
            yield from keys_in(value[key])


def mutated_record(line: str, other: str, chance: random.Random) -> str:
    """Change one value of a record, perhaps to a value of the `other` record."""
    try:
        record, donors = json.loads(line), list(keys_in(json.loads(other)))
        holder, key = chance.choice(list(keys_in(record)))
        donor, name = chance.choice(donors)
    except (ValueError, IndexError, RecursionError):
        return mutated_text(line, chance)
    roll = chance.random()
    if roll < 0.1:
        del holder[key]
    elif roll < 0.6 and isinstance(holder[key], str):
        holder[key] = mutated_string(holder[key], other, chance)
    else:
        holder[key] = chance.choice([donor[name], chance.choice(ODD_VALUES), chance.choice(ODD_VALUES)])
    return json.dumps(record, separators=(",", ":"))


def mutated_string(text: str, other: str, chance: random.Random) -> str:
    """Some clients write a tool's arguments as JSON inside a string."""
    if text.startswith("{") and chance.random() < 0.7:
        return mutated_record(text, other, chance)
    return mutated_text(text, chance)


def mutated_records(lines: list[str], chance: random.Random) -> list[str]:
    lines = list(lines)
    for _ in range(chance.choice([1, 5, len(lines), 3 * len(lines)])):
        index = chance.randrange(len(lines))
        if chance.random() < 0.03:
            lines[index] = mutated_text(lines[index], chance)
        else:
            lines[index] = mutated_record(lines[index], chance.choice(lines), chance)
    return lines


def mutated_transcript(sample: Path, chance: random.Random) -> Path:
    first, *lines = sample.read_text("utf-8").split("\n")
    lines = mutated_records(lines, chance)
    for _ in range(chance.randrange(3)):
        lines = mutated_lines(lines, chance)
    # Without its first record, a file is often no transcript at all.
    if chance.random() < 0.2:
        first = mutated_record(first, first, chance)
    path = Path.home() / "session.jsonl"
    path.write_bytes("\n".join([first, *lines]).encode("utf-8", "surrogatepass"))
    return path


def mutated_database(sample: Path, chance: random.Random) -> Path | None:
    source = agents.get("opencode").source
    source.home().mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(source.home() / "opencode.db")) as database, database:
        database.executescript("pragma synchronous = off; " + sample.read_text("utf-8"))
        holders = "select m.name from sqlite_master m, pragma_table_info(m.name) c where c.name = 'data'"
        for (table,) in database.execute(holders).fetchall():
            if rows := dict(database.execute(f"select rowid, data from {table}")):
                texts = (
                    text.encode("utf-8", "replace") for text in mutated_records([*rows.values()], chance)
                )
                update = f"update {table} set data = cast(? as text) where rowid = ?"
                database.executemany(update, zip(texts, rows, strict=True))
    return next(source.transcripts(None), None)


@cache
def layouts() -> list[template.Template]:
    return [
        template.parse(path.read_text("utf-8")) for path in sorted(templates.packaged("notes").glob("*.md"))
    ]


def rendered(
    items: list[Item], layout: template.Template, chance: random.Random, branch: str = "main"
) -> render.Note:
    """Render a note, and check that it and its JSON can be written."""
    sheet = Sheet(items, branch, "shop", budget=chance.choice([0, 0, 600, 20_000]))
    note = render.render(sheet, layout)
    (note.text + json.dumps(as_json.as_json(sheet), ensure_ascii=False, allow_nan=False)).encode()
    return note


def transcript_case(chance: random.Random) -> None:
    sample = chance.choice(sorted([*SAMPLES.glob("*/*.jsonl"), *SAMPLES.glob("*/*.sql")]))
    mutate = mutated_database if sample.suffix == ".sql" else mutated_transcript
    if path := mutate(sample, chance):
        reading = whole_session.read(path, Cleaner())
        json.dumps(Cleaner().deep(reading.cursor.state))  # The worker stores this.
        rendered(reading.items, chance.choice(layouts()), chance, reading.branch)


@cache
def items_of(sample: Path) -> list[Item]:
    items = whole_session.read(sample, Cleaner()).items
    return [replace(item, branch=item.branch and "main") for item in items]


def saved(text: str, chance: random.Random) -> str:
    """A note as it is read after someone has changed it."""
    lines = text.split("\n")
    for _ in range(chance.choice([1, 3, 10])):
        index = chance.randrange(len(lines))
        lines[index] = mutated_text(lines[index], chance)
        lines = mutated_lines(lines, chance) or [""]
    data = "\n".join(lines).encode("utf-8", "replace")[: markdown.SIZE_LIMIT]
    return Cleaner()("\n".join(files.decode(data, Path("note")).split("\n")[: markdown.LINE_LIMIT]))


def note_case(chance: random.Random) -> None:
    """Each note that results is changed again, so that what was taken in is also read back."""
    ledger = Ledger(items_of(chance.choice(sorted(SAMPLES.glob("*/*.jsonl")))))
    layout = chance.choice(layouts())
    for _ in range(2):
        note = rendered(ledger.all(), layout, chance)
        text = saved(note.text.replace("- [ ]", chance.choice(["- [ ]", "- [x]"])), chance)
        if chance.random() < 0.6:
            edit = NoteEdit(
                ledger, layout, "main", chance.choice([Origin.HAND, Origin.MODEL]), 2e9, note.revision
            )
            edit.apply(markdown.parse(text), markdown.parse(note.text), note.sources)
        else:
            ledger = chance.choice([ledger, Ledger()])
            text = chance.choice([text, re.sub("(?m)^revision: .*\n", "", text)])
            NoteImport(ledger, layout, "main", Origin.IMPORTED, 2e9, "file").apply(markdown.parse(text))
    rendered(ledger.all(), layout, chance)


CASES = {"transcripts": transcript_case, "notes": note_case}


class TooSlow(BaseException):
    """No handler in the product may take it for a bad record."""


def too_slow(*_: object) -> None:
    raise TooSlow("out of processor time")


def attempt(case: Callable[[random.Random], None], seed: int, seconds: float) -> BaseException | None:
    with tempfile.TemporaryDirectory(prefix="handover-fuzz-") as home:
        os.environ["HOME"] = home
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            with contextlib.suppress(HandoverError):
                case(random.Random(seed))
        except (Exception, TooSlow) as error:
            return error
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=CASES)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first case")
    parser.add_argument("--cases", type=int, help="stop after so many")
    parser.add_argument("--slow", type=float, default=10, help="the processor seconds that a case may take")
    options = parser.parse_args()
    os.environ.clear()
    signal.signal(signal.SIGPROF, too_slow)
    deadline, count, seen = time.monotonic() + options.minutes * 60, 0, set()
    while count != options.cases and time.monotonic() < deadline:
        seed, count = options.seed + count, count + 1
        if error := attempt(CASES[options.target], seed, options.slow):
            frames = traceback.format_tb(error.__traceback__, -6)
            if (find := (type(error), *frames[-2:])) not in seen:
                seen.add(find)
                print(f"Seed {seed}: {type(error).__name__}: {error!s:.200}\n{''.join(frames)}", flush=True)
    print(f"{count} cases, {len(seen)} finds")
    return int(bool(seen))


if __name__ == "__main__":
    sys.exit(main())
