"""The places in a template where a name could stand."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter

from batch_reader.service.causes.vocabulary import names_a_fault
from batch_reader.service.db.calls import checkpoint, with_checkpoints
from batch_reader.service.text.folding import UNSPACED

MANY_NAMES = 5  # Fewer different words in one place may well be as many different causes.

_LONGEST_UNSPACED_NAME = 8
_UNSPACED_NAME = re.compile(rf"[{UNSPACED}]{{1,{_LONGEST_UNSPACED_NAME}}}")
_LETTER = rf"[^\W{UNSPACED}]"
_SPACED_NAME = re.compile(
    rf"""\.\w{{1,5}}(?!\S)  # A file's extension is passed over.
    | (?P<name> [A-Z]{_LETTER}*+ (?: (?:\ &|\ of)? \ [A-Z]{_LETTER}*+ )++  # Bank of New Zealand
        | (?:{_LETTER}|\0) (?: {_LETTER} | [\0/'-] | \.(?=[\w\0-]*+[./]) )*+ )  # One word
    """,
    re.VERBOSE,
)
_FIRST_WORD = re.compile(r"\w+ ")
_HOLDS_A_CODE = re.compile(r"\A\d|\d{3}")  # Folding has left no other numbers.


def is_a_name(template: str, start: int, end: int) -> bool:
    if _UNSPACED_NAME.fullmatch(template, start, end):
        # With a character on each side, since the place may cut a word for a fault in two.
        return not names_a_fault(template[start - 1 : end + 1])
    match = _SPACED_NAME.match(template, start)
    if match is None or match.span("name") != (start, end):
        return False
    return not (names_a_fault(match["name"]) or _HOLDS_A_CODE.search(match["name"]))


def varying_places(templates: Collection[str]) -> Iterator[tuple[str, int, int]]:
    """Each template with the start and end of each place where many others may differ from it.

    Those others share all that comes before the place, and all that comes after it. That rules
    out nearly every place, which matters most in a script without spaces, where a name could
    start at any character.
    """
    from_the_left = _forks(templates)
    from_the_right = _forks([template[::-1] for template in templates])
    for template in with_checkpoints(templates, every=50):
        text_start = template.find("\n") + 1  # The first line holds the problem's kind.
        starts = [fork for fork in from_the_left[template] if fork >= text_start]
        ends = [len(template) - fork for fork in from_the_right[template[::-1]]]
        if not (starts and ends):
            continue
        for start, end in _words(template, text_start):
            if start <= starts[-1] and end >= ends[-1]:
                yield template, start, end
        for start in starts:
            for end in range(start + 1, start + _LONGEST_UNSPACED_NAME + 1):
                if end in ends and _UNSPACED_NAME.fullmatch(template, start, end):
                    yield template, start, end


def _forks(texts: Collection[str]) -> defaultdict[str, list[int]]:
    """For each text, the rising offsets at which many texts that began like it part ways."""
    forks = defaultdict[str, list[int]](list)
    branches = [sorted(texts)]
    while branches:
        branch = branches.pop()
        if len(branch) < MANY_NAMES:
            continue
        checkpoint()
        fork = _shared_length(branch[0], branch[-1])  # Being sorted, all share what these two do.
        for text in branch:
            forks[text].append(fork)
        by_next_character = groupby(branch, itemgetter(slice(fork, fork + 1)))
        branches.extend(list(alike) for _, alike in by_next_character)
    return forks


def _shared_length(first: str, second: str) -> int:
    for offset, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return offset
    return min(len(first), len(second))


def _words(template: str, start: int) -> Iterator[tuple[int, int]]:
    for match in _SPACED_NAME.finditer(template, start):
        if match["name"]:
            yield match.span()
            # In "Unknown Acme Ltd", the first word has its capital for starting the sentence.
            if first := _FIRST_WORD.match(template, *match.span()):
                yield first.end(), match.end()
