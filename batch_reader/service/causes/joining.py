"""Joining templates that differ in one place, where many different words stand.

It depends only on the set of templates, never on their order.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from batch_reader.service.causes.folding import SLOT
from batch_reader.service.causes.vocabulary import CODE, names_a_fault
from batch_reader.service.reports.loose import UNSPACED

MANY_WORDS = 5
MAX_TEMPLATE_CHARS = 400  # A longer one is never joined.

_ROUNDS = 3  # Each can find one more place that varies.
_LONGEST_UNSPACED_NAME = 8
_LEAST_CONTEXT = 4  # Letters that the joined texts must share.

_LETTER = rf"[^\W{UNSPACED}]"
_PLACE = re.compile(
    rf"""{CODE} | \.\w{{1,5}}(?!\S)  # A code and a file's extension stay.
    | (?P<place> [A-Z]{_LETTER}*+ (?: (?:\ &|\ of)? \ [A-Z]{_LETTER}*+ )++  # Several words.
        | (?:{_LETTER}|\0) (?: {_LETTER} | [\0/'-] | \.(?=[\w\0-]*+[./]) )*+ )
    | (?P<unspaced> [{UNSPACED}]++ )""",
    re.VERBOSE,
)
_FIRST_WORD = re.compile(r"\w+ ")


class Joiner:
    """Learns from templates, each with its rank: only those of one rank count as alternatives."""

    def __init__(self, templates: Collection[tuple[str, int]]) -> None:
        self._rounds: list[dict[tuple[str, int], int]] = []
        for _ in range(_ROUNDS):
            patterns = {(template, rank): _patterns(template) for template, rank in templates}
            words = Counter((each, rank) for (_, rank), found in patterns.items() for each in found)
            varying = {pattern: count for pattern, count in words.items() if count >= MANY_WORDS}
            if not varying:
                break
            self._rounds.append(varying)
            templates = {(_best(*key, found, varying), key[1]) for key, found in patterns.items()}

    def __bool__(self) -> bool:
        return bool(self._rounds)

    def join(self, template: str, rank: int) -> str:
        for varying in self._rounds:
            template = _best(template, rank, _patterns(template), varying)
        return template


def _best(template: str, rank: int, patterns: set[str], varying: Mapping[Any, int]) -> str:
    found = [each for each in patterns if (each, rank) in varying and each != template]
    return max(found, key=lambda each: (varying[each, rank], len(each), each), default=template)


def _patterns(template: str) -> set[str]:
    """The template with a slot in one place, for each place where a name could stand."""
    if len(template) > MAX_TEMPLATE_CHARS:
        return set()
    text_start = template.find("\n") + 1  # Past its kind.
    letters = sum(map(str.isalpha, template[text_start:]))
    return {
        template[:start] + SLOT + template[end:]
        for start, end in _places(template, text_start)
        if letters - (end - start) >= _LEAST_CONTEXT and not names_a_fault(template[start:end])
    }


def _places(template: str, start: int) -> Iterator[tuple[int, int]]:
    for match in _PLACE.finditer(template, start):
        if match["place"]:
            yield match.span()
            if first := _FIRST_WORD.match(template, *match.span()):  # It may start the sentence.
                yield first.end(), match.end()
        elif match["unspaced"]:
            for at in range(*match.span()):
                last = min(at + _LONGEST_UNSPACED_NAME, match.end())
                yield from ((at, end) for end in range(at + 2, last + 1))
