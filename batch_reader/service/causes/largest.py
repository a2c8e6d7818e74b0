"""The largest causes, each with its count and one real example."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from batch_reader.service.causes.examples import MAX_EXAMPLE_CHARS, cause_of
from batch_reader.service.causes.findings import (
    ERROR_KINDS,
    SOURCES,
    Finding,
    FindingKind,
    findings,
)
from batch_reader.service.causes.joining import NO_GROUP
from batch_reader.service.causes.ledger import Ledger, group_id, text_hash
from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.text.shortening import abridge
from batches.verdicts import Outcome

MAX_GROUPS_SHOWN = 400  # More than fit in a tool response or are read on a page.
MAX_VARIANTS = 100
SAMPLE_POSITIONS = 5


@dataclass(frozen=True, kw_only=True)
class Cause:
    group: str
    items: int
    variants: int
    positions: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ErrorGroup(Cause):
    error: str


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
    ungrouped_items: int  # Those with a finding that there was no time to group.


@dataclass
class _Sample:
    example: tuple[int, int]  # The position and the text hash of the group's first finding.
    positions: dict[int, None] = field(default_factory=dict)
    texts: set[int] = field(default_factory=set)


def largest_causes(ledger: Ledger) -> Causes:
    groups = ledger.groups
    sizes, last_counted = dict[int, int](), dict[int, int]()
    for group, position in with_checkpoints(zip(groups, ledger.positions, strict=True)):
        if last_counted.get(group) != position:  # Two like criteria of one item count once.
            last_counted[group] = position
            sizes[group] = sizes.get(group, 0) + 1
    ungrouped_items = sizes.pop(NO_GROUP, 0)
    shown = dict(Counter(sizes).most_common(MAX_GROUPS_SHOWN))
    samples: dict[int, _Sample] = {}
    entries = zip(groups, ledger.positions, ledger.texts, strict=True)
    for group, position, text in with_checkpoints(entries):
        if group in shown:
            sample = samples.get(group) or samples.setdefault(group, _Sample((position, text)))
            if len(sample.positions) < SAMPLE_POSITIONS:
                sample.positions[position] = None
            if len(sample.texts) < MAX_VARIANTS:
                sample.texts.add(text)
    described = _described(ledger, {sample.example for sample in samples.values()})
    lists: dict[str, list[Any]] = {"unmet_criteria": [], "errors": [], "unfinished_errors": []}
    for group, items in shown.items():
        sample = samples[group]
        name, make, texts = described[sample.example]
        size = {"items": items, "variants": len(sample.texts), "positions": tuple(sample.positions)}
        lists[name].append(make(group=group_id(group), **size, **texts))
    return Causes(
        **{name: tuple(found) for name, found in lists.items()},
        omitted=len(sizes) - len(shown),
        omitted_items=sum(sizes.values()) - sum(shown.values()),
        ungrouped_items=ungrouped_items,
    )


def _described(ledger: Ledger, examples: set[tuple[int, int]]) -> dict[tuple[int, int], Any]:
    """The examples are read again, so that the scan need not hold any."""
    items = ledger.snapshot.items_at(sorted({position for position, _ in examples}))
    return {
        example: _describe(finding)
        for chunk in ledger.snapshot.scan.chunks(items, SOURCES)
        for finding in findings(chunk)
        if (example := (finding.position, text_hash(finding))) in examples
    }


def _describe(finding: Finding) -> tuple[str, type[Cause], dict[str, Any]]:
    if finding.kind in ERROR_KINDS:
        name = "errors" if finding.kind == FindingKind.ERROR else "unfinished_errors"
        return name, ErrorGroup, {"error": cause_of(finding.text)}
    texts = {
        "criterion": abridge(finding.text, MAX_EXAMPLE_CHARS),
        "outcome": Outcome(finding.kind),
        "detail": abridge(finding.detail, MAX_EXAMPLE_CHARS),
    }
    return "unmet_criteria", CriterionGroup, texts
