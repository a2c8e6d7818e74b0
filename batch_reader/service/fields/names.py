"""Which names a batch's reports use. A sample suggests them, and decides nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import compress
from random import Random

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.fields.rows import HAS, Rows
from batch_reader.service.query import built_in
from batch_reader.service.query.spelling import as_column_name
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import Name, name_key, spelling_of
from batch_reader.service.text.folding import UNSPACED

EMPTY_ANSWER = "No response generated"  # The host's report for a run that said nothing.

MAX_SAMPLED = 100
MAX_SAMPLED_CHARS = 400_000  # Long reports end the sample early, though not before a few.
MIN_SAMPLED = 20

_READ_CHARS = 100_000  # Of one report: the host's default ceiling.
_KNOWN_NAMES = 300
_NEAREST = 4
_MAX_NAME_CHARS = 60
_MAX_NAME_WORDS = 6
_MAX_UNSPACED_CHARS = 12
_UNSPACED = re.compile(f"[{UNSPACED}]")
# What stands before a colon is often half a sentence: "Here is the plan", "Based on this".
_A_SENTENCE = re.compile(
    r"""^(?: let|here|below|based|given|to|so|now|therefore|thus|first|next|then|using|we|i|it|this
        | these|the|if|for|from|since|in|after|before|however|considering|step\ \d++ ) (?:[\ ,']|$)
    | \b(?:is|are|was|were|be|have|has|get|follows|following|includes?|we|that|as|of|to|by|with)$
    | [。！？"] | [a-z]{3}[.!?]\  | [,，].*[,，] | ^[/{<] | ^[a-z]$ | https?$ | \]\(
    | ^[a-z]\)|^\([a-z\d]\) | 如下|以下|包括|[是为]$""",
    re.VERBOSE | re.IGNORECASE,
)


def sampled_reports(rows: Rows) -> tuple[list[Report], int]:
    """And their mean length."""
    having = list(compress(rows.positions, rows[HAS[built_in.REPORT]]))
    # Seeded, so that the same batch gives the same answer. Every nth could follow a pattern.
    chosen = Random(0).sample(having, min(len(having), MAX_SAMPLED))  # noqa: S311
    reports, chars = list[Report](), 0
    while chosen and chars < MAX_SAMPLED_CHARS:
        items, chosen = rows.snapshot.items_at(chosen[:MIN_SAMPLED]), chosen[MIN_SAMPLED:]
        for chunk in rows.snapshot.scan.chunks(items, built_in.REPORT.sources):
            texts = [text for text in built_in.REPORT.values(chunk) if text != EMPTY_ANSWER]
            reports += (
                Report(text[:_READ_CHARS], is_cut=len(text) > _READ_CHARS) for text in texts
            )
            chars += sum(map(len, texts))
    return reports, chars // max(len(reports), 1)


def names_of(reports: Sequence[Report]) -> dict[str, int]:
    """Each as the first report spells it, with the number that have it. The commonest is first."""
    counts, spellings = Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    for report in with_checkpoints(reports, every=1):
        names = {(spelling_of(name).sign, name_key(name)): name for name in report.names()}
        counts.update(names.keys())
        spellings = names | spellings
    named = ((spellings[key], count) for key, count in counts.most_common(4 * _KNOWN_NAMES))
    return dict([(name, count) for name, count in named if _is_a_name(name)][:_KNOWN_NAMES])


def names_in_use(snapshot: Snapshot) -> list[str]:
    def names() -> list[str]:
        reports, _ = sampled_reports(Rows(snapshot))
        return list(names_of(reports))

    return snapshot.remembered("names", names, lambda _: snapshot.unfinished)


def nearest_names(snapshot: Snapshot, name: Name) -> list[str]:
    """Only those that are close: a name that is merely common would mislead."""
    known = {key: column.name for key, column in built_in.BY_KEY.items()}
    known |= {name_key(spelling): as_column_name(spelling) for spelling in names_in_use(snapshot)}
    known.pop(name.key, None)
    close = get_close_matches(name.key, known, cutoff=0.75)
    containing = [
        key
        for key in known
        if name.starts_a_word_of(key) or (len(key) > 1 and f" {key} " in f" {name.key} ")
    ]
    return [known[key] for key in dict.fromkeys([*close, *containing])][:_NEAREST]


def _is_a_name(spelling: str) -> bool:
    if len(spelling) > _MAX_NAME_CHARS or not any(map(str.isalpha, spelling)):
        return False
    is_short = (
        len(spelling.split()) <= _MAX_NAME_WORDS
        and len(_UNSPACED.findall(spelling)) <= _MAX_UNSPACED_CHARS
    )
    return is_short and not _A_SENTENCE.search(spelling)
