"""What there is to explain about one item: its outcome, its unmet criteria and its failure."""

from typing import Any

from django.db.models import Case, When

from batch_reader.service.folding import group_id
from batches.expressions import Start
from batches.statuses import ItemStatus
from batches.stored import RawJSON, decode_json
from batches.verdicts import Outcome, Verdict, decode_verdict, leaves_of, outcome_of

MAX_ERROR_CHARS = 10_000  # Of an error, what decides its group. It bounds a scan's memory.

ERROR = "error"
_NEVER_JUDGED = "never judged"

# (kind, text, detail). Plain tuples, since a summary makes several for each of 100,000 items.
Finding = tuple[str, str, str]


def evidence_columns() -> tuple[Any, ...]:
    """The columns that `examine` takes, for `stream`. None of them is the report."""
    # A cancelled or requeued item can carry an error too, but it has not failed.
    failure = Case(When(status=ItemStatus.FAILED, then=Start("error", MAX_ERROR_CHARS)))
    return ("status", failure, "acceptance_criteria", "acceptance_verdict")


def examine(
    status: str, error: str | None, raw_criteria: RawJSON, raw_verdict: RawJSON
) -> tuple[Outcome, list[Finding]]:
    verdict = decode_verdict(raw_verdict)
    judged = isinstance(verdict, Verdict)
    criteria = None if judged else decode_json(raw_criteria)  # A verdict alone decides.
    outcome = outcome_of(criteria, verdict)
    findings: list[Finding] = []
    # That an item which failed or has yet to run has no verdict needs no group to explain it.
    if outcome is not Outcome.HOLDS and (judged or status == ItemStatus.SUCCEEDED):
        for leaf in leaves_of(criteria, verdict):
            if not (leaf.checked and leaf.holds):
                findings.append(
                    (leaf.outcome if judged else _NEVER_JUDGED, leaf.criterion, leaf.detail)
                )
    if status == ItemStatus.FAILED:
        findings.append((ERROR, error or "", ""))
    return outcome, findings


def outcome_of_kind(kind: str) -> Outcome:
    """Criteria that no verdict covers are UNVERIFIED too, but a cause of their own."""
    return Outcome.UNVERIFIED if kind == _NEVER_JUDGED else Outcome(kind)


def is_in_group(group: str, findings: list[Finding], item_key: str) -> bool:
    # Without the key as well: see `Tally.groups`.
    return any(
        group in (group_id(kind, text, item_key), group_id(kind, text, ""))
        for kind, text, _ in findings
    )
