"""A whole batch at a glance, from one statement that reads no report."""

from collections.abc import Mapping
from dataclasses import dataclass

from batch_reader.service.catalogue import BatchInfo, get_batch, no_items_yet
from batch_reader.service.findings import ERROR, evidence_columns, examine, outcome_of_kind
from batch_reader.service.groups import Tally
from batch_reader.service.scopes import Visible
from batch_reader.service.streams import stream
from batches.stored import decode_token_usage
from batches.verdicts import Outcome

MAX_GROUPS_SHOWN = 200  # Of each list. More than fit in a tool response or are read on a page.


@dataclass(frozen=True, kw_only=True)
class Group:
    id: str
    items: int
    positions: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ErrorGroup(Group):
    error: str


@dataclass(frozen=True, kw_only=True)
class CriterionGroup(Group):
    criterion: str
    outcome: Outcome
    detail: str


@dataclass(frozen=True, kw_only=True)
class Summary:
    batch: BatchInfo
    counts: Mapping[str, int]
    acceptance: Mapping[str, int]
    retried: int
    truncated: int
    token_usage: Mapping[str, int]
    unmet_criteria: tuple[CriterionGroup, ...]
    errors: tuple[ErrorGroup, ...]
    omitted: int


def summarize(visible: Visible, batch_id: str) -> Summary:
    tally = Tally()
    summary = _one_pass(visible, batch_id, tally)
    return summary if tally.exact else _one_pass(visible, batch_id, Tally(set(tally.counts)))


def _one_pass(visible: Visible, batch_id: str, tally: Tally) -> Summary:
    counts = no_items_yet()
    acceptance = dict.fromkeys(map(str, Outcome), 0)
    retried = truncated = input_tokens = output_tokens = total_tokens = 0
    columns = ("position", "item_key", "attempt", "result_truncated", "token_usage")
    with stream(visible.items(batch_id).values_list(*columns, *evidence_columns())) as rows:
        for position, key, attempt, was_cut, raw_usage, status, error, criteria, verdict in rows:
            outcome, findings = examine(status, error, criteria, verdict)
            counts[status] = counts.get(status, 0) + 1
            acceptance[outcome] += 1
            retried += attempt > 1
            truncated += was_cut
            usage = decode_token_usage(raw_usage)
            input_tokens += usage.input_tokens
            output_tokens += usage.output_tokens
            total_tokens += usage.total_tokens
            for finding in findings:
                tally.add(position, key, finding)
    errors, unmet = _sorted_groups(tally)
    return Summary(
        batch=get_batch(visible, batch_id),
        counts=counts,
        acceptance=acceptance,
        retried=retried,
        truncated=truncated,
        token_usage={
            "input_tokens": input_tokens,
            "output_tokens": output_tokens,
            "total_tokens": total_tokens,
        },
        unmet_criteria=tuple(unmet[:MAX_GROUPS_SHOWN]),
        errors=tuple(errors[:MAX_GROUPS_SHOWN]),
        omitted=tally.uncounted + len(unmet[MAX_GROUPS_SHOWN:]) + len(errors[MAX_GROUPS_SHOWN:]),
    )


def _sorted_groups(tally: Tally) -> tuple[list[ErrorGroup], list[CriterionGroup]]:
    errors, unmet = [], []
    for key, count in tally.groups():
        positions = tuple(count.positions)
        if count.kind == ERROR:
            errors.append(
                ErrorGroup(id=key, items=count.items, positions=positions, error=count.text)
            )
        else:
            unmet.append(
                CriterionGroup(
                    id=key,
                    items=count.items,
                    positions=positions,
                    criterion=count.text,
                    outcome=outcome_of_kind(count.kind),
                    detail=count.detail,
                )
            )
    return errors, unmet
