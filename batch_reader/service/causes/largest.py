"""The largest causes, each with its count and one real example."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from batch_reader.service.causes.joining import NO_GROUP
from batch_reader.service.causes.ledger import Ledger, group_id, text_hash
from batch_reader.service.causes.problems import (
    ERROR_KINDS,
    SOURCES,
    Problem,
    ProblemKind,
    problems_in,
)
from batch_reader.service.db.calls import with_checkpoints
from batches.verdicts import Outcome

MAX_GROUPS_SHOWN = 400  # More than fit in a tool response or are read on a page.
MAX_VARIANTS = 100
SAMPLE_POSITIONS = 5

_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Cause:
    group: str
    items: int
    variants: int
    positions: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ErrorGroup(Cause):
    error: str
    is_a_consequence: bool = field(default=False, repr=False)  # Of another item's failure.


@dataclass(frozen=True, kw_only=True)
class CriterionGroup(Cause):
    criterion: str
    outcome: Outcome
    detail: str


@dataclass(frozen=True, kw_only=True)
class Causes:
    unmet_criteria: tuple[CriterionGroup, ...]
    errors: tuple[ErrorGroup, ...]
    unfinished_errors: tuple[ErrorGroup, ...]
    omitted: int
    omitted_items: int  # An item counts once for each omitted group that it is in.
    ungrouped_items: int  # Those with a problem that there was no time to group.


@dataclass
class _Sample:
    example: tuple[int, int]  # The position and the text hash of the group's first problem.
    positions: dict[int, None] = field(default_factory=dict)
    texts: set[int] = field(default_factory=set)


def largest_causes(ledger: Ledger) -> Causes:
    sizes = _items_by_group(ledger)
    ungrouped_items = sizes.pop(NO_GROUP, 0)
    kinds = dict(zip(ledger.groups, ledger.kinds, strict=True))
    by_kind = defaultdict[str, list[int]](list)
    for group, _ in sizes.most_common():
        by_kind[kinds[group]].append(group)
    # A consequence follows what may have caused it, and a miss says more than a missing check.
    errors = by_kind[ProblemKind.ERROR] + by_kind[ProblemKind.CONSEQUENCE]
    criteria = by_kind[ProblemKind.DOES_NOT_HOLD] + by_kind[ProblemKind.UNVERIFIED]
    unfinished = by_kind[ProblemKind.UNFINISHED]
    ranked = interleaved([errors, criteria, unfinished], size=sizes.__getitem__)
    samples = _samples(ledger, set(islice(ranked, MAX_GROUPS_SHOWN)))
    examples = _read_again(ledger, {sample.example for sample in samples.values()})
    shown: dict[int, Any] = {
        group: _cause(group, sizes[group], sample, examples[sample.example])
        for group, sample in samples.items()
    }
    return Causes(
        unmet_criteria=tuple(shown[group] for group in criteria if group in shown),
        errors=tuple(shown[group] for group in errors if group in shown),
        unfinished_errors=tuple(shown[group] for group in unfinished if group in shown),
        omitted=len(sizes) - len(shown),
        omitted_items=sizes.total() - sum(sizes[group] for group in shown),
        ungrouped_items=ungrouped_items,
    )


def interleaved(lists: Iterable[Iterable[_T]], size: Callable[[_T], int]) -> Iterator[_T]:
    """Yields the groups in the order in which they deserve room.

    Each list keeps its own order, and the list whose next group is the largest goes next.
    """
    return heapq.merge(*lists, key=size, reverse=True)


def _items_by_group(ledger: Ledger) -> Counter[int]:
    sizes, last_counted = dict[int, int](), dict[int, int]()
    for group, position in with_checkpoints(zip(ledger.groups, ledger.positions, strict=True)):
        if last_counted.get(group) != position:  # Two like criteria of one item count once.
            last_counted[group] = position
            sizes[group] = sizes.get(group, 0) + 1
    return Counter(sizes)


def _samples(ledger: Ledger, groups: Container[int]) -> dict[int, _Sample]:
    samples: dict[int, _Sample] = {}
    entries = zip(ledger.groups, ledger.positions, ledger.texts, strict=True)
    for group, position, text in with_checkpoints(entries):
        if group not in groups:
            continue
        if group not in samples:
            samples[group] = _Sample((position, text))
        sample = samples[group]
        if len(sample.positions) < SAMPLE_POSITIONS:
            sample.positions[position] = None
        if len(sample.texts) < MAX_VARIANTS:
            sample.texts.add(text)
    return samples


def _read_again(ledger: Ledger, examples: set[tuple[int, int]]) -> dict[tuple[int, int], Problem]:
    """Fetches the examples' texts, which the ledger does not keep, and shortens them."""
    items = ledger.snapshot.items_at(sorted({position for position, _ in examples}))
    found = {}
    for chunk in ledger.snapshot.scan.chunks(items, SOURCES):
        for problem in problems_in(chunk):
            if (example := (problem.position, text_hash(problem))) in examples:
                found[example] = problem.shortened()
    return found


def _cause(group: int, items: int, sample: _Sample, example: Problem) -> Cause:
    shared: dict[str, Any] = {
        "group": group_id(group),
        "items": items,
        "variants": len(sample.texts),
        "positions": tuple(sample.positions),
    }
    if example.kind in ERROR_KINDS:
        is_a_consequence = example.kind == ProblemKind.CONSEQUENCE
        return ErrorGroup(**shared, error=example.text, is_a_consequence=is_a_consequence)
    return CriterionGroup(
        **shared, criterion=example.text, outcome=Outcome(example.kind), detail=example.detail
    )
