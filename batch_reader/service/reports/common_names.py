"""Which names some reports use."""

import re
from collections import Counter
from collections.abc import Iterable

from batch_reader.service.reports.names import name_key, spelling_of
from batch_reader.service.reports.scanner import Report
from batch_reader.service.text.folding import UNSPACED_CHARACTER

_KNOWN_NAMES = 300
_MAX_NAME_CHARS = 60
_MAX_NAME_WORDS = 6
_MAX_UNSPACED_CHARS = 12
# What stands before a colon is often half a sentence: "Here is the plan", "Based on this".
_A_SENTENCE = re.compile(
    r"""^(?: let|here|below|based|given|to|so|now|therefore|thus|first|next|then|using|we|i|it|this
        | these|the|if|for|from|since|in|after|before|however|considering|step\ \d++ ) (?:[\ ,']|$)
    | \b(?:is|are|was|were|be|have|has|get|follows|following|includes?|we|that|as|of|to|by|with)$
    | [。！？"] | [a-z]{3}[.!?]\  | [,，].*[,，] | ^[/{<!'] | ^[a-z]$ | https?$ | \]\(
    | ^[a-z]\)|^\([a-z\d]\) | 如下|以下|包括|[是为]$""",
    re.VERBOSE | re.IGNORECASE,
)


def names_of(reports: Iterable[Report]) -> dict[str, int]:
    """Each as the first report spells it, with the number that have it. The commonest is first."""
    counts, spellings = Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    for report in reports:
        names = {(spelling_of(name).sign, name_key(name)): name for name in report.names()}
        counts.update(names.keys())
        for key, name in names.items():
            spellings.setdefault(key, name)
    common: dict[str, int] = {}
    for key, count in counts.most_common(4 * _KNOWN_NAMES):
        if len(common) < _KNOWN_NAMES and _is_a_name(spellings[key]):
            common[spellings[key]] = count
    return common


def _is_a_name(spelling: str) -> bool:
    # Folding drops some letters, such as the ornament `ﾟ`, and makes others, as of `№`.
    has_letters = all(any(map(str.isalpha, text)) for text in (spelling, name_key(spelling)))
    if len(spelling) > _MAX_NAME_CHARS or not has_letters:
        return False
    is_short = (
        len(spelling.split()) <= _MAX_NAME_WORDS
        and len(UNSPACED_CHARACTER.findall(spelling)) <= _MAX_UNSPACED_CHARS
    )
    return is_short and not _A_SENTENCE.search(spelling)
