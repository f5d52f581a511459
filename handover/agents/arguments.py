"""What a client's arguments mean, by `config/clients/command-lines.toml`."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from handover import config


class _Part(Struct, frozen=True):
    """An option by its long name, with its values. A word that is no option has no name."""

    name: str
    words: list[str]
    value: str = ""


class Arguments:
    def __init__(self, agent: str, words: Sequence[str] = ()) -> None:
        self.words = list(words)
        self._agent = agent
        self._facts: dict[str, Any] = config.load("clients/command-lines").get(agent, {})
        self._end = self.words.index("--") if "--" in self.words else len(self.words)
        self._parts = list(self._parse(self.words[: self._end]))
        self._names = {part.name for part in self._parts}
        self._command = next((part.words[0] for part in self._parts if not part.name), "")

    def _listed(self, *keys: str) -> list[str]:
        return [word for key in keys for word in self._facts.get(key, "").split()]

    def _parse(self, words: list[str]) -> Iterator[_Part]:
        pairs = self._listed("short")
        long_names = dict(zip(pairs[::2], pairs[1::2], strict=True))
        valued = self._listed("one", "optional", "many")
        while words:
            word = words.pop(0)
            if not _is_option(word):
                yield _Part("", [word])
                continue
            name, has_value, value = word.partition("=")
            if word[:2] in long_names and len(name) > 2:
                name = word[:2]
                if long_names[name] in valued:  # As in -sread-only.
                    has_value, value = "=", word[2:]
                else:  # As in -pc.
                    words.insert(0, f"-{word[2:]}")
                    word, has_value = name, ""
            name = long_names.get(name, name)
            values = [] if has_value else self._take_values(name, words)
            yield _Part(name, [word, *values], value or "".join(values[:1]))

    def _take_values(self, name: str, words: list[str]) -> list[str]:
        if name in self._listed("one") and words:
            return [words.pop(0)]
        values: list[str] = []
        while words and not _is_option(words[0]):
            takes_another = name in self._listed("many") or (name in self._listed("optional") and not values)
            if not takes_another:
                break
            values.append(words.pop(0))
        return values

    @property
    def prints(self) -> bool:
        """Whether they ask for one answer, with no terminal."""
        return not {*self._names, self._command}.isdisjoint(self._listed("print"))

    @property
    def can_be_followed(self) -> bool:
        """Whether they start a session that another agent could go on with."""
        barring = self._listed("untouched")
        if self.prints:
            barring += self._listed("scripted")
        return self._command not in self._listed("commands") and self._names.isdisjoint(barring)

    @property
    def model(self) -> str:
        return next((part.value for part in reversed(self._parts) if part.name == "--model"), "")

    def lasting(self) -> list[str]:
        """The options that also hold for a later start: no prompt, and none that chooses a session."""
        passing = ["", *self._listed("once", "print")]
        return [word for part in self._parts if part.name not in passing for word in part.words]

    def beside(self, flags: Sequence[str]) -> list[str]:
        """These arguments as they were typed, with those of `flags` that they do not replace."""
        replaced = self._names - {"", "--config", "--enable", "--disable", "--add-dir", *self._listed("many")}
        parts = Arguments(self._agent, flags)._parts
        added = [word for part in parts if part.name not in replaced for word in part.words]
        at = self._position_for(parts)
        return [*self.words[:at], *added, *self.words[at:]]

    def _position_for(self, added: list[_Part]) -> int:
        if self._command in self._listed("print", "resuming"):
            return self.words.index(self._command) + 1
        if added and added[-1].name in self._listed("optional", "many"):  # It would swallow a prompt.
            return self._end
        return 0

    def read_only(self, reach: Sequence[str], has_terminal: bool) -> list[str] | None:
        """These flags, changed so that the client changes nothing. None if it has no flag for that.

        `reach` is from `Launcher.within_reach`, and tells the client's version.
        """
        own, widening = self._listed("read_only"), self._listed("widening")
        if not own or self._facts.get("no_read_only_beside") in reach:
            return None
        if self._facts.get("read_only_needs_terminal") and not has_terminal:
            return None
        kept = [
            part
            for part in self._parts
            if part.name not in widening
            and f"{part.name}={part.value.partition('=')[0].strip()}" not in widening
        ]
        return [*own, *(word for part in kept for word in part.words), *self.words[self._end :]]


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"
