from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from batch_reader.service import Summary, arguments
from batch_reader.service.causes.largest import CriterionGroup, ErrorGroup, interleaved
from batch_reader.service.summary.request import SummaryRequest
from batch_reader.service.summary.summary import summarize
from batch_reader.service.text.shortening import abridge
from batch_reader.specs import wording
from batch_reader.specs.responses import BudgetTooSmall, encode, largest_fitting
from batch_reader.specs.spec import THE_BATCH, Spec, ToolCall

# No text takes more than this share of the budget, so a long one cannot crowd out the rest.
_TEXTS_PER_BUDGET = 25
_MIN_TEXT_CHARS = 60

_LISTS = ("unmet_criteria", "errors", "unfinished_errors")
_LARGEST_GROUPS = 3  # These are worth more than the findings.
# What goes, in this order, when the answer does not fit even so.
_DISPENSABLE = (
    "sources",
    "scorecard",
    "agreement.confusion",
    "agreement.values",
    "report_fields",
    "without_fields",
    "hint",
    "acceptance_of_succeeded",
    "progress",
    "stop_reasons",
    "empty_reports",
    "unfinished_errors",
    "omitted_items",
    "omitted_fields",
    "baseline",
    "agreement",
)


def answer(call: ToolCall, batch_id: str, **asked: Any) -> str:
    found = call.session.read_batch(batch_id, summarize, SummaryRequest.parse(asked))
    return fitted(call, found, {})


def fitted(call: ToolCall, summary: Summary, more: dict[str, Any]) -> str:
    """Fits the budget by dropping the fields that do not lead, and then the last causes."""
    width = max(_MIN_TEXT_CHARS, call.budget // _TEXTS_PER_BUDGET)
    groups = _groups(summary)
    most = min(len(groups), call.budget // _MIN_TEXT_CHARS)  # No group is shorter than that.
    leading, every = len(summary.leading), len(summary.report_fields)

    def present(without: int, width: int, count: int, offered: int = leading) -> str:
        fields = _fields(
            summary,
            groups,
            count,
            width,
            0 if "report_fields" in _DISPENSABLE[:without] else offered,
        )
        return call.ok(_without(_DISPENSABLE[:without], fields) | more)

    with suppress(BudgetTooSmall):
        return largest_fitting(partial(present, 0, width, most), leading, every, call.budget)
    for without in range(len(_DISPENSABLE) + 1):
        has_findings = "report_fields" not in _DISPENSABLE[:without] and leading
        least = min(most, _LARGEST_GROUPS) if has_findings else 0
        with suppress(BudgetTooSmall):
            return largest_fitting(partial(present, without, width), least, most, call.budget)
    return largest_fitting(lambda less: present(len(_DISPENSABLE), less, 0), 0, width, call.budget)


def _without(names: Sequence[str], fields: dict[str, Any]) -> dict[str, Any]:
    """An agreement says which of its parts were left out."""
    kept = {name: value for name, value in fields.items() if name not in names}
    agreement = kept.get("agreement", {})
    if omitted := [part for part in agreement if f"agreement.{part}" in names]:
        rest = {part: value for part, value in agreement.items() if part not in omitted}
        kept["agreement"] = rest | {"omitted": omitted}
    return kept


def _groups(summary: Summary) -> list[tuple[str, ErrorGroup | CriterionGroup]]:
    """Lists each group with the name of its list, the one to drop first at the end."""
    lists = [
        [(name, group) for group in getattr(summary, name)]
        for name in ("errors", "unmet_criteria", "unfinished_errors")
    ]
    return list(interleaved(lists, size=lambda named: named[1].items))


def _fields(
    summary: Summary, groups: list[Any], count: int, width: int, offered: int
) -> dict[str, Any]:
    shown, left_out = groups[:count], groups[count:]
    progress = {"progress": vars(summary.progress)} if summary.progress else {}
    ungrouped = {"ungrouped_items": summary.ungrouped_items} if summary.ungrouped_items else {}
    baseline = summary.baseline
    found = {
        "omitted_fields": len(summary.report_fields[offered:]),
        "sampled_from": summary.sampled_from,
        "scorecard": summary.scorecard,
        "sources": summary.sources,
        "without_fields": summary.without_fields and summary.without_fields.given,
        "hint": summary.hint,
        "baseline": baseline and vars(baseline) | {"title": _clip(baseline.title, width)},
        "agreement": summary.agreement and summary.agreement.given,
    }
    return {
        "batch_id": summary.batch_id,
        "title": _clip(summary.title, width),
        "batch_status": summary.batch_status,
        "total_items": summary.total_items,
        **({"gaps": summary.gaps} if summary.gaps else {}),
        "counts": summary.counts,
        "acceptance": summary.acceptance,
        "acceptance_of_succeeded": summary.acceptance_of_succeeded,
        "retried": summary.retried,
        "truncated": summary.truncated,
        "stop_reasons": summary.stop_reasons,
        "empty_reports": summary.empty_reports,
        "token_usage": summary.token_usage,
        **progress,
        "report_fields": [field.given for field in summary.report_fields[:offered]],
        **{name: value for name, value in found.items() if value},
        **{name: [_entry(it, width) for of, it in shown if of == name] for name in _LISTS},
        "omitted": summary.omitted + len(left_out),
        "omitted_items": summary.omitted_items + sum(group.items for _, group in left_out),
        **ungrouped,
    }


def _entry(group: ErrorGroup | CriterionGroup, width: int) -> dict[str, Any]:
    size = {name: getattr(group, name) for name in ("items", "positions", "variants", "group")}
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


SPEC = Spec(
    name="summarize_batch",
    purpose=(
        "Start here: what a batch found, and what failed and why. report_fields names what the "
        "reports hold, the main result first; one with `reports` is counted in all of them "
        "(lowest, highest: keys), unless it has sampled_from. scorecard: means of the other scores "
        "that most reports have; rarer scores are in report_fields. sources: reports citing each "
        "domain. without_fields: succeeded, but short and often "
        "an error or a refusal. Errors and unmet criteria are grouped by cause, each with one "
        f"example. Tokens cover last attempts only. {wording.NOT_ACCEPTANCE}"
    ),
    guidance=(
        "Start with summarize_batch. It says what the reports found, and how many items failed or "
        "missed their criteria, and why; `omitted` counts the groups that did not fit. To rerun "
        "are the failed items and those in without_fields."
    ),
    arguments={
        **THE_BATCH,
        arguments.FIELDS: "Columns to count instead.",
        arguments.BASELINE: "Another run or a table of labels: gives the first field's agreement.",
        arguments.AGAINST: "Its column, if named differently.",
    },
    answer=answer,
)
