from collections.abc import Iterator
from functools import partial
from typing import Any

from batch_reader.service import Summary
from batch_reader.service.causes.largest import CriterionGroup, ErrorGroup
from batch_reader.service.reports.shortening import abridge
from batch_reader.service.summary.report_fields import ReportField
from batch_reader.service.summary.summary import summarize
from batch_reader.specs import wording
from batch_reader.specs.responses import encode, largest_fitting
from batch_reader.specs.spec import THE_BATCH, Spec, ToolCall

# No text takes more than this share of the budget, so a long one cannot crowd out the rest.
_TEXTS_PER_BUDGET = 25
_MIN_TEXT_CHARS = 60

_LISTS = ("unmet_criteria", "errors", "unfinished_errors")
# What goes, in this order, when even the answer without groups does not fit.
_DISPENSABLE = (
    "report_fields",
    "acceptance_of_succeeded",
    "progress",
    "stop_reasons",
    "empty_reports",
    "unfinished_errors",
    "omitted_items",
)


def answer(call: ToolCall, batch_id: str) -> str:
    summary = call.session.read_batch(batch_id, summarize)
    width = max(_MIN_TEXT_CHARS, call.budget // _TEXTS_PER_BUDGET)
    groups = sorted(_groups(summary), key=lambda pair: -pair[1].items)

    def present(without: int, width: int, count: int) -> str:
        fields = _fields(summary, groups, count, width)
        return call.ok({k: v for k, v in fields.items() if k not in _DISPENSABLE[:without]})

    for without in range(len(_DISPENSABLE) + 1):
        if len(present(without, width, 0)) <= call.budget:
            # No group is shorter than a few dozen characters.
            most = min(len(groups), call.budget // _MIN_TEXT_CHARS)
            return largest_fitting(partial(present, without, width), 0, most, call.budget)
    return largest_fitting(lambda less: present(len(_DISPENSABLE), less, 0), 0, width, call.budget)


def _groups(summary: Summary) -> Iterator[tuple[str, ErrorGroup | CriterionGroup]]:
    for name in ("errors", "unmet_criteria", "unfinished_errors"):
        yield from ((name, group) for group in getattr(summary, name))


def _fields(summary: Summary, groups: list[Any], count: int, width: int) -> dict[str, Any]:
    shown, left_out = groups[:count], groups[count:]
    progress = {"progress": vars(summary.progress)} if summary.progress else {}
    ungrouped = {"ungrouped_items": summary.ungrouped_items} if summary.ungrouped_items else {}
    return {
        "batch_id": summary.batch_id,
        "title": _clip(summary.title, width),
        "batch_status": summary.batch_status,
        "total_items": summary.total_items,
        "counts": summary.counts,
        "acceptance": summary.acceptance,
        "acceptance_of_succeeded": summary.acceptance_of_succeeded,
        "retried": summary.retried,
        "truncated": summary.truncated,
        "stop_reasons": summary.stop_reasons,
        "empty_reports": summary.empty_reports,
        "token_usage": summary.token_usage,
        **progress,
        "report_fields": list(map(_offered, summary.report_fields)),
        **{name: [_entry(it, width) for of, it in shown if of == name] for name in _LISTS},
        "omitted": summary.omitted + len(left_out),
        "omitted_items": summary.omitted_items + sum(group.items for _, group in left_out),
        **ungrouped,
    }


def _offered(field: ReportField) -> dict[str, Any]:
    return {name: value for name, value in vars(field).items() if value != {}}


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
        "Start here for a whole batch: exact counts by status and by acceptance, progress, and "
        "errors and unmet criteria grouped by cause, each with one example (variants > 1: its "
        "text varies). report_fields has each field's column for the batch's table; "
        "its values count a sample only. Tokens cover last "
        f"attempts only. {wording.NOT_ACCEPTANCE}"
    ),
    guidance=(
        "Start with summarize_batch. It answers how many items failed or missed their criteria, "
        "and why; `omitted` counts the groups that did not fit. Its report_fields names what the "
        "reports hold, from a sample: count with the table."
    ),
    arguments=THE_BATCH,
    answer=answer,
)
