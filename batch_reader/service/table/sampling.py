"""Which names a batch's reports use, from a sample of them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Self

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import sources_of
from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.loose import UNSPACED
from batch_reader.service.reports.names import name_key, sign_of
from batches.statuses import ItemStatus

EMPTY_ANSWER = "No response generated"  # The host's report for a run that said nothing.

MAX_SAMPLED = 100
MAX_SAMPLED_CHARS = 400_000  # Long reports end the sample early.

_SAMPLED_AT_ONCE = 20
_READ_CHARS = 100_000  # Of one report: the host's default ceiling.
_MAX_NAME_CHARS = 60
_MAX_NAME_WORDS = 6
_MAX_UNSPACED_CHARS = 12
_UNSPACED = re.compile(f"[{UNSPACED}]")
# What stands before a colon is often half a sentence: "Here is the plan", "Based on this".
_A_SENTENCE = re.compile(
    r"""^(?: let|here|below|based|given|to|so|now|therefore|thus|first|next|then|using|we|i|it|this
        | these|the|if|for|from|since|in|after|before|however|considering|step\ \d++ ) (?:[\ ,']|$)
    | \b(?:is|are|was|were|be|have|has|get|follows|following|includes?|we|that|as|of|to|by|with)$
    | [。！？"] | [a-z]{3}[.!?]\  | [,，].*[,，]
    | ^[a-z]\)|^\([a-z\d]\) | 如下|以下|包括|[是为]$""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass
class Sample:
    reports: list[Report] = field(default_factory=list)
    # By a name's sign and key: how many reports have it, and how the first of them spells it.
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    spellings: dict[tuple[str, str], str] = field(default_factory=dict)

    @classmethod
    def of(cls, reports: Iterable[Report]) -> Self:
        sample = cls()
        for report in with_checkpoints(reports, every=1):
            sample._add(report)
        return sample

    def _add(self, report: Report) -> None:
        self.reports.append(report)
        names = {(sign_of(it), name_key(it)): it for it in filter(_is_a_name, report.names())}
        self.counts.update(names.keys())
        self.spellings = names | self.spellings

    def commonest(self, most: int) -> list[tuple[str, int]]:
        return [(self.spellings[key], count) for key, count in self.counts.most_common(most)]


def sample_of(snapshot: Snapshot, positions: Sequence[int] | None = None) -> Sample:
    """Of the reports at these positions, or else of the items that succeeded."""
    return Sample.of(sampled_reports(snapshot, positions))


def sampled_reports(snapshot: Snapshot, positions: Sequence[int] | None = None) -> Iterator[Report]:
    texts = _sampled_texts(snapshot, _succeeded(snapshot) if positions is None else positions)
    return map(Report, with_checkpoints(texts, every=1))


def _is_a_name(spelling: str) -> bool:
    if len(spelling) > _MAX_NAME_CHARS or not any(map(str.isalpha, spelling)):
        return False
    is_short = (
        len(spelling.split()) <= _MAX_NAME_WORDS
        and len(_UNSPACED.findall(spelling)) <= _MAX_UNSPACED_CHARS
    )
    return is_short and not _A_SENTENCE.search(spelling)


def _succeeded(snapshot: Snapshot) -> list[int]:
    chunks = snapshot.scan.whole(snapshot.items.filter(status=ItemStatus.SUCCEEDED), [])
    return [position for chunk in chunks for position in chunk.positions]


def _sampled_texts(snapshot: Snapshot, positions: Sequence[int]) -> Iterator[str]:
    # Seeded, so that the same batch gives the same answer. Every nth could follow a pattern.
    chosen = Random(0).sample(positions, min(len(positions), MAX_SAMPLED))  # noqa: S311
    chars = 0
    while chosen and chars < MAX_SAMPLED_CHARS:
        items, chosen = snapshot.items_at(chosen[:_SAMPLED_AT_ONCE]), chosen[_SAMPLED_AT_ONCE:]
        for chunk in snapshot.scan.whole(items, sources_of([built_in.REPORT])):
            for text in filter(None, built_in.REPORT.values(chunk)):
                if text != EMPTY_ANSWER and chars < 2 * MAX_SAMPLED_CHARS:
                    yield text[:_READ_CHARS]
                chars += min(len(text), _READ_CHARS)
