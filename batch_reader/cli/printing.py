"""The service's answers for a person at a terminal."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from textwrap import fill
from typing import Any

from batch_reader.cli.comparing import comparison
from batch_reader.presentation.pages.batch import FieldCard, FindingsPanel
from batch_reader.presentation.pages.comparison import ComparisonPanel
from batch_reader.presentation.run_wording import (
    models_of,
    replies_at_the_limit,
    tokens_of,
    why_incomplete,
)
from batch_reader.presentation.terminal import TEXT_WIDTH, paragraph, rendered_bars, rendered_table
from batch_reader.presentation.wording import source_of, words
from batch_reader.service import Summary, Table
from batch_reader.service.causes.largest import ErrorGroup
from batch_reader.service.items.detail import ItemDetail
from batch_reader.service.summary.extremes import Extremes
from batch_reader.service.summary.findings import NOTHING_LEADS
from batch_reader.service.summary.progress import Standing
from batch_reader.service.table.notes import Notes
from batch_reader.service.text.shortening import abridge, counted, printable
from batches.verdicts import Outcome

_GROUPS_SHOWN = 15
_EXAMPLE_CHARS = 200
_SHORT_ID_CHARS = 8


def batches(standings: Sequence[Standing], next_before: str | None) -> None:
    rows: list[tuple[Any, ...]] = [
        (
            each.batch.id[-_SHORT_ID_CHARS:],
            each.batch.title,
            "stalled" if each.progress and each.progress.stalled else each.batch.status,
            each.batch.total_items,
            each.counts["failed"],
            f"{each.batch.created_at:%Y-%m-%d %H:%M}" if each.batch.created_at else None,
            each.batch.user_id,
        )
        for each in standings
    ]
    headings: tuple[str, ...] = (
        "id",
        "title",
        "status",
        "items",
        "failed",
        "created (UTC)",
        "user",
    )
    if all(each.batch.is_a_file for each in standings):  # A file has no user.
        headings, rows = headings[:-1], [row[:-1] for row in rows]
    print(rendered_table(headings, rows) if rows else "No batches.")
    if next_before:
        _say(f"For older ones, add --before {next_before}")


def summary(found: Summary, extremes: Extremes | None = None) -> None:
    also = {
        "retried": found.retried,
        "truncated when stored": found.truncated_when_stored,
        "empty": found.empty_reports,
    }
    facts = {
        "Batch": None if found.batch.is_a_file else found.batch_id,
        "Status": f"{found.batch_status}, {found.total_items:,} items",
        "Gaps": found.gaps,
        "Execution": _counts(found.counts),
        "Acceptance": _counts(found.acceptance) if found.has_criteria else None,
        "…of succeeded": _counts(found.acceptance_of_succeeded) if found.has_criteria else None,
        "Stopped early": _counts(found.other_stop_reasons),
        "Cut off": replies_at_the_limit(found),
        "Also": _counts(also),
        "Models" if len(found.models) > 1 else "Model": models_of(found),
        "Tokens": tokens_of(found),
    }
    if moving := found.progress:
        stalled = ": STALLED" if moving.stalled else ""
        facts["Last activity"] = f"{moving.last_activity_at:%Y-%m-%d %H:%M} UTC{stalled}"
        if moving.estimated_finish:
            facts["May finish"] = f"{moving.estimated_finish:%Y-%m-%d %H:%M} UTC"
    _say(found.title)
    _facts(facts)
    if found.comparison:
        comparison(ComparisonPanel(found.comparison, found.batch))
    _findings(found, extremes or {})
    for heading, errors in (
        ("Why items failed", found.errors),
        ("Errors of unfinished items", found.unfinished_errors),
    ):
        _groups(heading, [(it, _example_of(it)) for it in errors])
    unmet = [
        (it, f"{words(it.outcome)}: {it.criterion} ({it.detail})") for it in found.unmet_criteria
    ]
    _groups("Unmet and UNVERIFIED criteria", unmet)
    if found.omitted:
        print(f"\n{found.omitted:,} more groups are left out.")
    if found.ungrouped_items:
        print(f"\nTime ran out for grouping. Items in no group: {found.ungrouped_items:,}.")


def _example_of(group: ErrorGroup) -> str:
    example = abridge(group.error, _EXAMPLE_CHARS).strip() or "No error was recorded."
    return f"consequence: {example}" if group.is_a_consequence else example


def _findings(found: Summary, extremes: Extremes) -> None:
    reports = found.counted_reports
    if found.leading or found.sources:
        sample = f", an even sample of {found.sampled_from:,}" if found.sampled_from else ""
        print(f"\nWhat {counted(reports, 'report')} found{sample}")
    for card in FindingsPanel(found, extremes).cards:
        _card(card)
    if found.scorecard:
        print("\nScores that most reports have: means")
        _bars(found.scorecard, found.top_score)
    if found.sources:
        print("\nThe most cited domains")
        _bars(found.sources)
    if lost := found.without_fields:
        positions = ", ".join(f"#{position}" for position in lost.positions)
        short = counted(lost.items, "short report")
        _say(f"\n{short} gave no value ({positions}). For example:\n  {lost.example}")
    if reports and not found.leading:
        print(f"\n{paragraph(NOTHING_LEADS)}")
    if others := [field.column for field in found.report_fields if field.reports is None]:
        heading = "Other fields" if found.leading else "Fields"
        _say("\n" + fill(f"{heading}: {', '.join(others)}", TEXT_WIDTH, subsequent_indent="  "))


def _card(card: FieldCard) -> None:
    lacking = f" (missing or unclear in {card.lacking.items:,})" if card.lacking.items else ""
    _say(f"\n{card.field.column}{lacking}")
    if card.statistics:
        _say("  " + ", ".join(f"{each.name.lower()} {each.value}" for each in card.statistics))
    _bars({bar.label: bar.items for bar in card.bars})
    if card.rarer_values:
        reports = counted(int(card.rarer.items), "report")
        print(f"  and {counted(card.rarer_values, 'rarer value')}, in {reports}")
    for sentence in card.field.note_sentences:
        _say(f"  {sentence}")
    for label, items in card.extremes.items():
        print(f"  {label.lower()}:")
        width = max(len(each.value) for each in items)
        for each in items:
            _say(f"    {each.value:>{width}}  {each.key}  {each.heading}".rstrip())


def _bars(counts: Mapping[str, float], most: float = 0) -> None:
    if counts:
        print(rendered_bars(counts, most))


def table(page: Table) -> None:
    print(rendered_table(page.columns, page.rows))
    shown = f"Rows {page.offset + 1:,}–{page.offset + len(page.rows):,}" if page.rows else "None"
    more = (
        f" For more, add --offset {page.next_offset} or --output FILE." if page.next_offset else ""
    )
    print(f"\n{shown} of {page.row_count:,}. Items that match: {page.total:,}.{more}")
    notes(page)


def notes(found: Notes) -> None:
    sys.stdout.flush()
    for name, sentence in found.sentences():
        if name != "read_as":
            print(f"batch-reader: {printable(sentence)}", file=sys.stderr)


def item(found: ItemDetail) -> None:
    _say(f"#{found.position} {found.item_key}")
    has_criteria = found.acceptance != Outcome.NO_CRITERIA
    has_attempts = found.attempt > 1 or not found.batch.is_a_file
    incomplete = " ".join(why_incomplete(found))
    _facts(
        {
            "Execution": found.status,
            "Acceptance": words(found.acceptance) if has_criteria else None,
            "Attempts": str(found.attempt) if has_attempts else None,
            "Incomplete": incomplete,
            "Stopped early": None if incomplete else found.stop_reason,
            "Model": found.model_name,
            "Tokens": _tokens(found.token_usage),
            "Took": str(found.duration or ""),
        }
    )
    leaves = [(words(leaf.outcome), leaf.criterion, leaf.detail) for leaf in found.leaves]
    _section("Criteria", ("acceptance", "criterion", "detail"), leaves)
    for heading, text in (("Error", found.error), ("Report", found.result)):
        if text:
            _say(f"\n{heading}\n{'(only white space)' if text.isspace() else text}")
    for excerpt in found.excerpts:
        end = "…" if excerpt.truncated else ""
        _say(f"\nExcerpt {excerpt.address}: {source_of(excerpt)}\n{excerpt.text}{end}")
    if found.omitted_excerpts:
        print(f"\nDeerFlow did not keep {counted(found.omitted_excerpts, 'more excerpt')}.")


def _tokens(usage: Any) -> str:
    usage = usage if isinstance(usage, dict) else {}
    counts = {"in": usage.get("input_tokens"), "out": usage.get("output_tokens")}
    return _counts({name: count for name, count in counts.items() if type(count) is int})


def as_json(serializer: str, value: object) -> None:
    from batch_reader.api import serializers  # It needs Django set up.

    data = getattr(serializers, serializer)(value, context={"links": False}).data
    print(printable(json.dumps(data, ensure_ascii=False, indent=2)))  # Its escapes are JSON's.


def _groups(heading: str, groups: Sequence[tuple[Any, str]]) -> None:
    rows = [(it.items, it.variants, text, it.group) for it, text in groups[:_GROUPS_SHOWN]]
    _section(heading, ("items", "variants", "one example", "group"), rows)
    if len(groups) > _GROUPS_SHOWN:
        print(f"--json has {len(groups) - _GROUPS_SHOWN:,} more groups.")


def _section(heading: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    if rows := list(rows):
        print(f"\n{heading}\n{rendered_table(headings, rows)}")


def _facts(facts: Mapping[str, str | None]) -> None:
    for name, value in facts.items():
        if value:
            _say(f"{name + ':':<16}{value}")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {words(name)}" for name, count in counts.items() if count)


def _say(text: str) -> None:
    print(printable(text))
