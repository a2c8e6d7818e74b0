"""The report's own passage for a model's evidence, which may be reworded, joined or made up."""

import re
from collections.abc import Iterable, Iterator

from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.reports.loose import UNSPACED, fold
from batch_reader.service.reports.phrases import Phrase

MAX_QUOTE_CHARS = 500

_LEAST_TERMS = 2  # One word alone stands in any report.
_CLOSE = 0.6  # Of the evidence's terms, or of a sentence's, that the two must share.
_LEAST_OF_A_SENTENCE = 4  # Terms, for a sentence that is only one part of the evidence.
_SENTENCE = re.compile(rf"\S(?:[^\n.!?。！？]|[.!?](?!\s)){{0,{MAX_QUOTE_CHARS - 2}}}+[.!?。！？]?")
# A word, or two neighbouring characters of a script without spaces.
_TERM = re.compile(rf"([^\W{UNSPACED}]++)|(?=([{UNSPACED}]{{2}}))")
_FILLERS = frozenset(
    "a an and are as at be by for from has have in is it its of on or that the this to was were "  # noqa: SIM905
    "with report says states".split()
)


def closest_passage(evidence: str, parts: Iterable[str]) -> str | None:
    evidence = unquoted(evidence.strip(" .\n"))
    evidence = evidence[: 2 * MAX_QUOTE_CHARS].strip(" .…")
    if len(wanted := _terms(evidence)) < _LEAST_TERMS:
        return None
    parts, phrase = list(parts), Phrase(evidence)
    for part in parts:
        for start, end in phrase.spans(part):
            closes = part.startswith((".", "。"), end)
            return part[start : end + closes][:MAX_QUOTE_CHARS]
    score, passage = max(_scored(wanted, parts), key=lambda pair: pair[0], default=(0, ""))
    return passage.strip() if score else None


def _scored(wanted: set[str], parts: Iterable[str]) -> Iterator[tuple[float, str]]:
    for sentence in (each for part in parts for each in _SENTENCE.findall(part)):
        terms = _terms(sentence)
        shared = len(terms & wanted)
        holds_the_evidence = shared >= max(_CLOSE * len(wanted), _LEAST_TERMS)
        is_a_part_of_it = shared >= max(_CLOSE * len(terms), _LEAST_OF_A_SENTENCE)
        if holds_the_evidence or is_a_part_of_it:
            yield shared / len(terms | wanted), sentence


def _terms(text: str) -> set[str]:
    return {word or pair for word, pair in _TERM.findall(fold(text))} - _FILLERS
