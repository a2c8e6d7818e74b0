"""The report's own sentences for a model's evidence, which may be reworded, joined or made up."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.text.folding import UNSPACED, fold, loosely
from batch_reader.service.text.phrases import Phrase

MAX_QUOTE_CHARS = 1_000  # A longer sentence is no quote, since a part of it may say the opposite.

_LEAST_TERMS = 2  # One word alone stands in any report.
_CLOSE = 0.6  # Of the evidence's terms, or of a sentence's, that the two must share.
_LEAST_OF_A_SENTENCE = 4  # Terms, for a sentence that is only one part of the evidence.
_MOST_PLACES = 20  # Of those that have the very words.
_MOST_CLAIMS = 5  # Sentences of the evidence, each of which is compared with all of the report's.
_NO_EVIDENCE = ("none", "n/a")
# In doubt a sentence goes on: past an abbreviation, and past the end of a wrapped line.
_SENTENCE_END = re.compile(
    r"""[.!?] (?<!\b[A-Za-z]\.) (?<!\b(?:St|Dr|Mr|Ms|Co|No|vs)\.) (?<!\b(?:Inc|Ltd|Mrs|Fig)\.)
        (?<!\b(?:Corp|Prof)\.) (?<!approx\.) ["'”’)*_]*+ (?=\s++[^a-z]|\s*\n)
    | [。！？] [”’」）*]*+
    | \n (?<!,\n) (?<!\b(?:of|to|by|in|or|no|is)\n) (?<!\b(?:not|the|and|was)\n) (?<!\bthat\n)
        (?![ \t]*+[a-z](?![\w-]*+:))
    | \n (?![ \t]*+\w) | \\n | ",(?=\ ?")  # The last two are in JSON.""",
    re.VERBOSE,
)
_BULLET = re.compile(r"^(?:[-*+•>]|#+|\d+[.)]) +")
# A word, or two neighbouring characters of a script without spaces.
_TERM = re.compile(rf"([^\W{UNSPACED}]++)|(?=([{UNSPACED}]{{2}}))")
_FILLERS = frozenset(
    "a an and are as at be by for from has have in is it its of on or that the this to was were "  # noqa: SIM905
    "with report says states".split()
)
_NUMBER = re.compile(
    r"\d++(?:[.,]\d++)*+|[万亿]|\b(?:two|three|four|five|six|seven|eight|nine|ten|once|twice"
    r"|hundred|thousand|[mb]illion)\b"
)
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nor|neither|nobody|nothing|without|cannot|untrue|false|denie[sd]"
    r"|unable|unlikely|lack(?:s|ed|ing)?|nicht|kein\w*|pas|não)\b|n't|[不未没无非]|ない|ません"
)


def closest_passage(evidence: str, parts: Sequence[str]) -> str | None:
    """Whole sentences. Evidence that changes a number or a negation has none."""
    evidence = unquoted(evidence.strip(" .\r\n"))[:MAX_QUOTE_CHARS].strip(" .…")
    if not _terms(evidence) or loosely(evidence) in _NO_EVIDENCE:
        return None
    phrase = Phrase(evidence)
    holding = [passage for part in parts for passage in _around(phrase, part)]
    if len(_terms(evidence)) < _LEAST_TERMS:  # It counts only as a whole bullet or sentence.
        return next((whole for whole in holding if _terms(whole) == _terms(evidence)), None)
    if fitting := [passage for passage in holding if _has_its_numbers(evidence, passage)]:
        return min(fitting, key=len)
    sentences = [sentence for part in parts for sentence in _sentences(part)]
    claims = [claim for joined in re.split(r"\.{3}|…", evidence) for claim in _sentences(joined)]
    scored = _scored(claims[:_MOST_CLAIMS], sentences)
    return max(scored, key=lambda pair: pair[0], default=(0, None))[1]


def _around(phrase: Phrase, text: str) -> Iterator[str]:
    """The sentences that hold its very words."""
    spans = list(islice(phrase.spans(text), _MOST_PLACES))
    bounds = _bounds(text) if spans else []
    for start, end in spans:
        first, last = bisect_right(bounds, start) - 1, bisect_right(bounds, end - 1)
        if bounds[last] - bounds[first] <= MAX_QUOTE_CHARS:
            yield _BULLET.sub("", text[bounds[first] : bounds[last]].strip())


def _bounds(text: str) -> list[int]:
    return [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]


def _sentences(text: str) -> list[str]:
    spans = (span for span in pairwise(_bounds(text)) if span[1] - span[0] <= MAX_QUOTE_CHARS)
    return [_BULLET.sub("", text[start:end].strip()) for start, end in spans]


def _scored(claims: Sequence[str], sentences: Sequence[str]) -> Iterator[tuple[float, str]]:
    claimed = [(claim, _terms(claim)) for claim in claims]
    for sentence in sentences:
        terms = _terms(sentence)
        for claim, wanted in claimed:
            shared = len(terms & wanted)
            holds_the_claim = shared >= max(_CLOSE * len(wanted), _LEAST_TERMS)
            is_a_part_of_it = shared >= max(_CLOSE * len(terms), _LEAST_OF_A_SENTENCE)
            if (holds_the_claim or is_a_part_of_it) and _agree(claim, sentence):
                yield shared / len(terms | wanted), sentence


def _agree(claim: str, sentence: str) -> bool:
    ours, theirs = (len(_NEGATION.findall(fold(text))) for text in (claim, sentence))
    return ours == theirs and _has_its_numbers(claim, sentence)


def _has_its_numbers(claim: str, passage: str) -> bool:
    claimed, written = (set(_NUMBER.findall(fold(text))) for text in (claim, passage))
    return claimed <= written


def _terms(text: str) -> set[str]:
    return {word or pair for word, pair in _TERM.findall(fold(text))} - _FILLERS
