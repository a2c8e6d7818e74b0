"""What a reader must know to trust a table, with the mend as a link where there is one."""

import re
from collections.abc import Iterator, Mapping, Sequence

from batch_reader.presentation.headings import label_of
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.view import View
from batch_reader.service import InvalidRequest, Table, arguments
from batch_reader.service.language.query import Query
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.table.notes import Notes

_SHOWN_MEND_CHARS = 80
_IS_PARTIAL = 'stop_reason != "" or truncated = true'


def warnings_of(view: View, table: Table) -> Iterator[Remark]:
    """Where the table is not what was asked for."""
    if table.scanned_to is not None:
        rest = view.url(where=(*view.where, f"position > {table.scanned_to}"))
        yield Remark(
            f"Partial: one page cannot read so much, and this covers the items up to "
            f"#{table.scanned_to} only. A download is whole.",
            [Way("Go on from there", rest)],
        )
    if view.surplus:
        yield Remark(
            f"A table has room for {arguments.COLUMNS.most} columns beside the built-in ones. "
            f"Left out: {len(view.surplus)}.",
            [Way("Show those instead", view.url(columns=view.surplus))],
        )
    if view.totals and not view.is_grouped:
        yield Remark(
            f"A total needs groups, so this list does not show {', '.join(view.totals)}.",
            [Way("Total these items as one group", view.url(columns=view.totals))],
        )


def notes_of(view: View, table: Table, instead: Mapping[str, Sequence[str]]) -> Iterator[Remark]:
    """`instead` has the names that reports have in place of a column's."""
    can_be_narrowed = table.cut_short_items != table.total and not table.sampled_from
    for name, sentence in table.sentences():
        if name == "hint":
            yield Remark(sentence, list(_mend(view, *table.mend)) if table.mend else [])
        elif name == "cut_short_items" and can_be_narrowed:
            yield Remark(sentence, [Way("List them", view.url_of_items(_IS_PARTIAL))])
        elif name not in ("scanned_to", "only_in_baseline"):  # Those are shown elsewhere.
            yield Remark(_with_labels(sentence, view.query))
    for column, names in instead.items():
        either = "|".join([column, *names])
        others = ", ".join(f"“{name}”" for name in names)
        yield Remark(
            f"Reports without “{column}” have {others} instead.",
            [Way(f"Read {others} too", _replaced(view, column, either).url())],
        )


def doubts_of(notes: Notes, column: str, label: str) -> list[str]:
    return [sentence.replace(f"“{column}”", f"“{label}”") for _, sentence in notes.sentences()]


def _with_labels(sentence: str, query: Query) -> str:
    for column in query.named_columns:
        sentence = sentence.replace(f"“{column.name}”", f"“{label_of(column, query)}”")
    return sentence


def _mend(view: View, old: str, new: str) -> Iterator[Way]:
    mended = _replaced(view, old, new)
    if mended.parameters == view.parameters:  # Then it is about the search box's condition.
        mended = _replaced(view.changed(q=None, where=(*view.search, *view.where)), old, new)
    try:
        is_changed = mended.query.given != view.query.given
    except InvalidRequest:
        return
    if is_changed:
        yield Way(f"Use {clipped(new, _SHOWN_MEND_CHARS)}", mended.url())


def _replaced(view: View, old: str, new: str) -> View:
    """Where it is a whole column, and else wherever it stands as a word."""
    lists = {
        "columns": view.chosen,
        "group_by": view.group_by,
        "where": view.where,
        "sort": (view.parameters.get("sort", ""),),
    }
    text = re.escape(old)
    pattern = re.compile(rf"(?:^|(?<=^-)){text}$")
    if not any(pattern.search(entry) for entries in lists.values() for entry in entries):
        pattern = re.compile(rf'"{text}"|(?<!\w){text}(?!\w)')
    changed = {
        name: tuple(pattern.sub(lambda _: new, entry) for entry in entries)
        for name, entries in lists.items()
    }
    (sort,) = changed.pop("sort")
    return view.changed(**changed, sort=sort)
