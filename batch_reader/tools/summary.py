from functools import partial
from typing import Any

from batch_reader.service import Scope
from batch_reader.service.groups import abridge
from batch_reader.service.summary import CriterionGroup, ErrorGroup, Summary
from batch_reader.tools import wording
from batch_reader.tools.base import THE_BATCH, BatchTool
from batch_reader.tools.responses import BudgetTooSmall, encode, largest_fitting

# No text takes more than this share of the budget, so a long one cannot crowd out the rest.
_TEXTS_PER_BUDGET = 25
_MIN_TEXT_CHARS = 60


class SummarizeBatch(BatchTool):
    name: str = "summarize_batch"
    description: str = (
        "Start here for any question about a batch as a whole. One call gives exact counts by "
        "execution status and, separately, by acceptance outcome, with the unmet and UNVERIFIED "
        "criteria and the errors of failed items in groups, largest first. A group shows one real "
        "example, its number of items and sample positions; `omitted` counts the groups that did "
        "not fit. Then list or search to pick items, and only then read. "
        f"{wording.STATUSES} {wording.NO_POLLING} {wording.UNTRUSTED} {wording.NOT_ACCEPTANCE}"
    )
    guidance = (
        "Start with summarize_batch. It answers how many items failed or missed their criteria, "
        "and why, with sample positions."
    )
    arguments = THE_BATCH

    def answer(self, scope: Scope, budget: int, batch_id: str) -> str:
        summary = self.reader.summarize(scope, batch_id)
        groups = len(summary.errors) + len(summary.unmet_criteria)
        width = max(_MIN_TEXT_CHARS, budget // _TEXTS_PER_BUDGET)
        try:
            return largest_fitting(partial(_present, summary, width), 0, groups, budget)
        except BudgetTooSmall:
            return largest_fitting(lambda less: _present(summary, less, 0), 0, width, budget)


def _present(summary: Summary, width: int, count: int) -> str:
    groups: list[ErrorGroup | CriterionGroup] = [*summary.errors, *summary.unmet_criteria]
    shown = sorted(groups, key=lambda group: -group.items)[:count]
    return encode(
        {
            "status": "ok",
            "batch_id": summary.batch.id,
            "title": _clip(summary.batch.title, width),
            "batch_status": summary.batch.status,
            "total_items": summary.batch.total_items,
            "counts": summary.counts,
            "acceptance": summary.acceptance,
            "retried": summary.retried,
            "truncated": summary.truncated,
            "token_usage": summary.token_usage,
            "unmet_criteria": [_entry(g, width) for g in shown if isinstance(g, CriterionGroup)],
            "errors": [_entry(g, width) for g in shown if isinstance(g, ErrorGroup)],
            "omitted": summary.omitted + len(groups) - count,
        }
    )


def _entry(group: ErrorGroup | CriterionGroup, width: int) -> dict[str, Any]:
    size = {"items": group.items, "positions": group.positions}
    if isinstance(group, ErrorGroup):
        return {"error": _clip(group.error, width), **size}
    return {
        "criterion": _clip(group.criterion, width),
        "outcome": group.outcome,
        "detail": _clip(group.detail, width),
        **size,
    }


def _clip(text: str, width: int) -> str:
    """Abridge to `width` as the response spells it, where one `<` takes six characters."""
    length = min(len(text), width)
    while (spelled := len(encode(abridge(text, length))) - len('""')) > width:
        length = length * width // spelled
    return abridge(text, length)
