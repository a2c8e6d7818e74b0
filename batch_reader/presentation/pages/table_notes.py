"""What a reader must know to trust a table, with the mend as a link where there is one."""

import re
from collections.abc import Iterator

from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.view import View
from batch_reader.service import InvalidRequest, Table, arguments
from batch_reader.service.text.shortening import clipped

_SHOWN_MEND_CHARS = 80
_IS_PARTIAL = ('stop_reason != "" or truncated = true', 'report != ""')


def warnings_of(view: View) -> Iterator[Remark]:
    """Where the table is not what was asked for."""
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


def notes_of(view: View, table: Table) -> Iterator[Remark]:
    can_be_narrowed = table.cut_short_items != table.total and not table.sampled_from
    for name, said in table.sentences():
        sentence = said if name in ("hint", "nearest", "values") else said.replace('"', "")
        if name == "hint":
            yield Remark(sentence, list(_mend(view, *table.mend)) if table.mend else [])
        elif name == "cut_short_items" and can_be_narrowed:
            cut_short = view.url(
                where=_IS_PARTIAL, q=None, group_by=None, sort=None, columns=view.plain_columns
            )
            yield Remark(sentence, [Way("List all such items", cut_short)])
        elif name != "only_in_baseline":  # The comparison shows that.
            yield Remark(sentence)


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
