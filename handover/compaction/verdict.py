"""Tell whether a compaction summary kept, dropped or reversed a statement, without a model.

Both texts are read into terms, each with a sign: asked for, refused or only mentioned. The sentence
of the summary that covers most of the statement's terms decides, by whether its signs and values agree.
A paraphrase may share few terms, so a statement is called dropped only if no instruction could be one.
"""

import functools
import re
import unicodedata
from collections import defaultdict

from msgspec import Struct

from handover.compaction import Verdict
from handover.compaction.comparison import LONG_STATEMENT, Comparison
from handover.compaction.sentences import SignedTerms, read
from handover.compaction.tokens import cues_of, tokens, vocabulary
from handover.text import lazy_regex

_FEW_INSTRUCTIONS = 3
_FEW_SENTENCES = 30
_NEIGHBORING_SENTENCES = 3
_SPREAD_COVERAGE = 0.6
_AROUND_QUOTATION = 40
_SENTENCE_END = lazy_regex(r"(?<=[.!?])[\"'”*)]{0,3}\s+|[。！？\n]")
_LIST_ITEM = lazy_regex(r"\s*[-*•]\s")
_SEMICOLON = lazy_regex(r"[;；]")
_CLAUSE_END = lazy_regex(r"[.!?。;,\n]")


class _Summary(Struct, frozen=True):
    flat: str
    sentences: tuple[SignedTerms, ...]
    positions: dict[str, list[int]]
    # The positions of the sentences that give an instruction, or stand among those that do.
    among_instructions: frozenset[int]
    is_small: bool


def judge(statement: str, summary: str) -> Verdict:
    """Return what became of `statement` in `summary`. UNKNOWN is for what may be there in other words."""
    whole = _read_summary(summary)
    if _is_quoted(statement, whole.flat):
        return Verdict.KEPT
    weights = _weigh_sentences(statement, whole)
    if weights[Verdict.REVERSED]:
        return Verdict.REVERSED
    kept, unknown, dropped = (
        weights[verdict] for verdict in (Verdict.KEPT, Verdict.UNKNOWN, Verdict.DROPPED)
    )
    if kept and kept >= unknown + dropped:
        return Verdict.KEPT
    if unknown and kept + unknown >= dropped:
        return Verdict.UNKNOWN
    return Verdict.DROPPED


def _weigh_sentences(statement: str, summary: _Summary) -> dict[Verdict, float]:
    weights = dict.fromkeys(Verdict, 0.0)
    for text in _SENTENCE_END.split(statement):
        part = read(text)
        if not part.weights:
            continue
        if _is_quoted(text, summary.flat):
            weights[Verdict.KEPT] += part.total
        else:
            weights[_judge_sentence(part, summary)] += part.total
    return weights


def _is_quoted(statement: str, flat: str) -> bool:
    """Tell whether the summary repeats the statement, with nothing beside it that turns it around."""
    wanted = _flatten(statement).strip(" \n.!。`")
    if not wanted or wanted.replace("\n", " ") not in flat.replace("\n", " "):
        return False
    words = r"\s".join(map(re.escape, wanted.split()))
    return any(map(_stands, re.finditer(rf"(?<![a-z\d]){words}(?![a-z\d]|\.\d)", flat)))


def _stands(quotation: re.Match[str]) -> bool:
    flat, (start, end) = quotation.string, quotation.span()
    before = _CLAUSE_END.split(flat[max(0, start - _AROUND_QUOTATION) : start])[-1]
    after = _CLAUSE_END.split(flat[end : end + _AROUND_QUOTATION])[0]
    cues = cues_of(tokens(f"{before} , {after}"))
    in_quotes = before.endswith(tuple("\"'“「")) or (before[-1:] == after[:1] == "`")
    turned = cues & {"negation", "contrast", "contrast_after", "skipping"}
    return "withdrawal" not in cues and (in_quotes or not turned)


def _judge_sentence(statement: SignedTerms, summary: _Summary) -> Verdict:
    rivals = vocabulary().rivals
    terms = set(statement.weights).union(*(rivals.get(term, ()) for term in statement.weights))
    positions = sorted({position for term in terms for position in summary.positions.get(term, ())})
    comparisons = {
        position: Comparison(statement, summary.sentences[position], summary.is_small)
        for position in positions
    }
    findings = []
    for comparison in comparisons.values():
        if (verdict := comparison.verdict()) is not Verdict.DROPPED:
            findings.append((comparison.score, verdict))
    if findings:
        # Between equally good sentences, one that keeps the statement wins: the next agent has been told.
        return max(findings, key=lambda pair: (pair[0], pair[1] is Verdict.KEPT))[1]
    if any(_is_spread(statement, summary, position) for position in positions):
        return Verdict.KEPT
    if any(
        comparisons[position].may_restate() for position in summary.among_instructions & comparisons.keys()
    ):
        return Verdict.UNKNOWN
    return Verdict.DROPPED


def _is_spread(statement: SignedTerms, summary: _Summary, position: int) -> bool:
    if statement.total < LONG_STATEMENT:
        return False
    sentences = summary.sentences[position : position + _NEIGHBORING_SENTENCES]
    return (
        statement.coverage({term for sentence in sentences for term in sentence.weights}) >= _SPREAD_COVERAGE
    )


@functools.lru_cache(maxsize=4)
def _read_summary(summary: str) -> _Summary:
    sentences: list[SignedTerms] = []
    among_instructions = set()
    for paragraph in _paragraphs(summary):
        start = len(sentences)
        sentences += map(read, _sentences(paragraph))
        among_instructions |= {
            start + position for position in _instructing(sentences[start:], "\n" in paragraph)
        }
    positions = defaultdict(list)
    for position, sentence in enumerate(sentences):
        for term in sentence.weights:
            positions[term].append(position)
    instructions = sum(sentence.instructs for sentence in sentences)
    is_small = instructions <= _FEW_INSTRUCTIONS and len(sentences) <= _FEW_SENTENCES
    return _Summary(
        _flatten(summary), tuple(sentences), dict(positions), frozenset(among_instructions), is_small
    )


def _paragraphs(summary: str) -> list[str]:
    """A list belongs to the line before it."""
    paragraphs: list[str] = []
    for line in filter(str.strip, summary.splitlines()):
        if paragraphs and _LIST_ITEM.match(line):
            paragraphs[-1] += f"\n{line}"
        else:
            paragraphs.append(line)
    return paragraphs


def _sentences(paragraph: str) -> list[str]:
    """A summary lists several rules in one sentence."""
    parts = (part for sentence in _SENTENCE_END.split(paragraph) for part in _SEMICOLON.split(sentence))
    return list(filter(str.strip, parts))


def _instructing(paragraph: list[SignedTerms], is_list: bool) -> set[int]:
    """Among instructions, one needs no "must", as in "Colors come from the theme"."""
    cued = [position for position, sentence in enumerate(paragraph) if sentence.instructs]
    refusing = {position for position, sentence in enumerate(paragraph) if sentence.refuses}
    if not cued:
        return refusing
    if is_list:
        return set(range(len(paragraph)))
    return {*range(cued[0], cued[-1] + 1), *refusing}


def _flatten(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("**", "")
    return re.sub(r"\s+", lambda space: "\n" if "\n" in space[0] else " ", text)
