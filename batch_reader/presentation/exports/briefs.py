"""The brief: a batch's summary as a file to hand on."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.template import Context, Engine

from batch_reader.presentation.exports.files import XLSX, Writing, excel_rows
from batch_reader.presentation.exports.meanings import TypedTable
from batch_reader.presentation.exports.spreadsheets import Worksheet, workbook
from batch_reader.presentation.pages.batch import BatchOverview, FindingsPanel, columns_on_the_run
from batch_reader.presentation.pages.comparison import ComparisonPanel
from batch_reader.presentation.run_wording import models_of, replies_at_the_limit, tokens_of
from batch_reader.presentation.wording import words
from batch_reader.service import Summary
from batch_reader.service.db.calls import patient
from batch_reader.service.query.columns import Namer
from batch_reader.service.query.query import Query
from batch_reader.service.session import Session
from batch_reader.service.summary.agreement import Agreement
from batch_reader.service.summary.extremes import extremes_of
from batch_reader.service.summary.report_fields import ReportField

BRIEFS = {"brief.html": "text/html; charset=utf-8", "brief.xlsx": XLSX}

_PACKAGE = Path(__file__).parents[2]


def brief(session: Session, summary: Summary, name: str) -> Iterator[bytes]:
    """`name` is a key of `BRIEFS`."""
    return _workbook(session, summary) if name == "brief.xlsx" else iter([_page(session, summary)])


def _page(session: Session, summary: Summary) -> bytes:
    with patient():
        extremes = session.read_batch(summary.batch_id, extremes_of, summary)
    # An engine of its own, since commands and tools run without Django's template settings.
    engine = Engine(
        dirs=[str(_PACKAGE / "templates")],
        libraries={"batch_reader": "batch_reader.templatetags.batch_reader"},
    )
    styles = (_PACKAGE / "static/batch_reader" / name for name in ("parts.css", "brief.css"))
    context = {
        "is_a_brief": True,
        "links": None,
        "page": BatchOverview(summary, periods=[], findings=FindingsPanel(summary, extremes)),
        "comparison": summary.comparison and ComparisonPanel(summary.comparison, summary.batch),
        "summary": summary,
        "batch": summary.batch,
        "progress": summary.progress,
        "now": datetime.now(UTC),
        "style": "".join(path.read_text(encoding="utf-8") for path in styles),
    }
    return engine.get_template("batch_reader/brief.html").render(Context(context)).encode()


def _workbook(session: Session, summary: Summary) -> Iterator[bytes]:
    """Has no sheet and no column that would be empty."""
    first = ["position", "item_key", "status"]
    if summary.has_criteria:
        first.append("acceptance")
    last = [name for name in columns_on_the_run(summary) if name != "report" or not summary.leading]
    given: dict[str, Any] = {}
    if summary.baseline and summary.agreement:
        last.insert(0, f"baseline.{summary.agreement.against}")
        given["baseline_batch_id"] = summary.baseline.batch_id
    given["columns"] = [*first, *(field.plain_column for field in summary.leading), *last]
    with patient():
        export = session.export(summary.batch_id, Query.parse(given))
    # By column and not by place, since a table shows a column once, however often it is named.
    shown = export.query.shown
    fields = {Namer().column(field.plain_column, "fields"): field for field in summary.leading}
    names = [_name(fields[column]) if column in fields else column.spelling for column in shown]
    table = TypedTable.of(export, names)
    for index, column in enumerate(shown):
        if column in fields:
            table.headings[index] = _heading(fields[column])
    sheets = [
        *(_agreement(summary.agreement) if summary.agreement else ()),
        Worksheet("Findings", ("field", "value", "reports", "figure"), list(_findings(summary))),
        Worksheet("Items", table.headings, excel_rows(Writing(export), table)),
        Worksheet("Causes", ("kind", "items", "one example", "detail"), list(_causes(summary))),
        Worksheet("Notes", (), [*_notes(summary), *table.notes]),
    ]
    return workbook(*(sheet for sheet in sheets if sheet.rows))


def _name(field: ReportField) -> str:
    """A field that is named like a built-in column, such as `status`, keeps its prefix."""
    return f"report.{field.name}" if field.plain_column.startswith("report.") else field.name


def _heading(field: ReportField) -> str:
    unit = field.numbers.get("unit")
    return f"{_name(field)} ({unit})" if unit else _name(field)


def _findings(summary: Summary) -> Iterator[tuple[Any, ...]]:
    for field in summary.leading:
        heading = _heading(field)
        for value, reports in field.values.items():
            yield heading, value, reports
        if field.other_values:
            yield heading, f"({field.other_values:,} rarer values are not shown)"
        for name, figure in field.numbers.items():
            if name != "unit":
                yield heading, name, field.reports, figure
        if lacking := summary.counted_reports - (field.reports or 0):
            yield heading, "(missing or unclear)", lacking
    for name, mean in summary.scorecard.items():
        yield name, "mean", None, mean
    for domain, reports in summary.sources.items():
        yield "Cited domain", domain, reports


def _agreement(found: Agreement) -> Iterator[Worksheet]:
    figures = [it for it in found.given.items() if not isinstance(it[1], dict)]
    yield Worksheet("Agreement", (), figures)
    scores = [(value, *of_it.values()) for value, of_it in found.values.items()]
    yield Worksheet("By value", ("value", "items", "precision", "recall", "f1"), scores)
    pairs = [
        (theirs, ours or "(no value)", items)
        for theirs, row in found.confusion.items()
        for ours, items in row.items()
    ]
    yield Worksheet("Confusion", (f"baseline.{found.against}", found.column, "items"), pairs)


def _causes(summary: Summary) -> Iterator[tuple[Any, ...]]:
    for kind, groups in (("failed", summary.errors), ("unfinished", summary.unfinished_errors)):
        for group in groups:
            yield "consequence" if group.is_a_consequence else kind, group.items, group.error
    for unmet in summary.unmet_criteria:
        yield words(unmet.outcome), unmet.items, unmet.criterion, unmet.detail
    if lost := summary.without_fields:
        yield "succeeded without the fields", lost.items, lost.example
    if summary.omitted:
        yield f"{summary.omitted:,} more groups", summary.omitted_items
    if summary.ungrouped_items:
        yield "not grouped in time", summary.ungrouped_items


def _notes(summary: Summary) -> Iterator[tuple[str, Any]]:
    yield from (("batch", summary.title), ("batch_id", summary.batch_id))
    yield "batch_status", summary.batch_status
    yield "written", datetime.now(UTC)
    acceptance = summary.acceptance if summary.has_criteria else {}
    for kind, counts in (("status", summary.counts), ("acceptance", acceptance)):
        yield from ((f"{kind}: {words(name)}", count) for name, count in counts.items() if count)
    for name, text in (
        ("models", models_of(summary)),
        ("tokens", tokens_of(summary)),
        ("cut off", replies_at_the_limit(summary)),
    ):
        if text:
            yield name, text
    if not summary.leading:
        yield "findings", "No field stands out as the reports’ result. Items has their texts."
    if summary.baseline:
        changes = vars(summary.baseline).items()
        yield from ((f"baseline: {name}", it) for name, it in changes if name != "changed")
        yield from ((f"changed: {name}", n) for name, n in summary.baseline.changed.items())
        if summary.leading and summary.hint:
            yield "agreement", summary.hint
    for field in summary.leading:
        yield from ((field.name, sentence) for sentence in field.note_sentences)
    if summary.sampled_from:
        sample = f"{summary.counted_reports:,} of {summary.sampled_from:,} reports"
        yield "sampled_from", f"The findings are of an even sample: {sample}. Items has them all."
