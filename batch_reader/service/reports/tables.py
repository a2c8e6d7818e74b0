"""Tables: a value by its row's first cell, or by the header over a table's only row."""

import re
from functools import lru_cache, partial
from itertools import islice

from batch_reader.service.reports.entries import Entry, Label, Place, Span, span_of
from batch_reader.service.reports.label_values import INDENT
from batch_reader.service.reports.labels import entry_on
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name, spelling_of, without_numbering
from batch_reader.service.text.folding import as_shown

ROW = rf"\n {INDENT} \|"

_ROW = re.compile(ROW, re.VERBOSE)
_CELL = re.compile(r"((?:[^\n|\\]|\\.)*+)\|?")
_RULE = re.compile(r"\n[ \t>|:]{0,40}+-++[ :]*+\|[-|: \t\r]*+(?![^\n])")
_OF_THE_VALUE = re.compile(
    "(?:score|rating|value|grade|result|points|amount|verdict)s?"
    "|close|price|收盘(?:价|点位)?|现价|最新价?"
    "|得分|评分|分数|评级|星级|数值|金额|结果|評価|点数|スコア|結果|점수|평가|결과"
    "|punkte|bewertung|wert|valeur|nota|puntuación|pontuação|valor|оценка|значение"
)
# These say how much a row counts, and not what it scored.
_BESIDE_THE_POINT = re.compile(
    "weight(?:ing)?|max(?:imum)?(?: score| points)?|权重|满分"
    "|重み|配点|가중치|배점|gewicht(?:ung)?|poids|peso|вес"
)
_OF_A_REMARK = re.compile(
    "(?:note|comment|remark|reason|detail)s?|evidence|rationale|justification"
    "|备注|说明|理由|依据|備考|コメント|비고|근거"
)
_A_PLAIN_FIGURE = re.compile(r"\W{0,2}\d[\d,]*+\.\d++|\W{0,2}\d[\d,]{3,}+")  # Not a rank.
_A_CHANGE = re.compile(r"[-+−] ?[\d.,]++ ?%")
_MAX_ROWS = 100  # That are looked through for a header or for totals.
_ROWS = re.compile(rf"(?:\n[ \t>]{{0,24}}+\|.*+){{1,{_MAX_ROWS}}}+")
_TOTALS = re.compile(
    r"\W++(?:(?:grand )?total|overall|合计|总计|总分|合計|총점|합계|gesamt|итого)[*_ :：]*+\|",
    re.IGNORECASE,
)
_MAX_CELLS = 50
_HEADER_CHARS = 1_000


def in_this_row(layout: Layout, row: re.Match[str]) -> list[Label]:
    text, line = row.string, row.start()
    if rule := _RULE.match(text, line_end(text, line + 1)):  # This is a header.
        return _under_the_header(text, line, rule.end())
    first = _CELL.match(text, row.end(), line_end(text, row.end()))
    name = first and _cell_at(text, *first.span(1))
    if not name:
        return []
    unnumbered = without_numbering(as_shown(name.value))
    labels = [Label(unnumbered, partial(_entries, layout, row, unnumbered))]
    if unnumbered != name.value:
        labels.append(Label(name.value, partial(_entries, layout, row, name.value), offered=""))
    return labels


def crossing(layout: Layout, line: int, row: Name, column: Name) -> list[Entry]:
    """For `row.column`: this line's cells under `column`, if its first cell spells `row`."""
    spans = _cells(layout.prose_and_data, line)
    first = spans[0] if spans else None
    if not first or not any(map(row.is_spelled, (first.value, without_numbering(first.value)))):
        return []
    cells = _with_their_headers(layout.prose_and_data, line, spans, first.value, Place.TABLE)
    return [cell for cell in cells if column.is_spelled(cell.header)]


def _entries(layout: Layout, row: re.Match[str], name: str) -> list[Entry]:
    text, line = row.string, row.start()
    spans = _cells(text, line)
    cells = _with_their_headers(text, line, spans, name, Place.ROW)
    cells = [cell for cell in cells if not _is_headed(cell, _BESIDE_THE_POINT)]
    if cells and len(spans) == 2:  # Such a row is as good as a label.
        (cell,) = cells
        entry = entry_on(layout, row, Span(cell.value, cell.start, cell.end), name)
        entry.header = cell.header
        return [entry]
    values = [cell for cell in cells if _is_headed(cell, _OF_THE_VALUE)]
    values = values or _without_remarks_and_changes(cells)
    if len(values) == 1 and (len(cells) > 1 or _is_headed(values[0], _OF_THE_VALUE)):
        values[0].place = Place.TABLE
    return values or cells


def _without_remarks_and_changes(cells: list[Entry]) -> list[Entry]:
    """Beside a plain figure, a signed percentage says how that has changed."""
    cells = [cell for cell in cells if not _is_headed(cell, _OF_A_REMARK)]
    if any(_A_PLAIN_FIGURE.fullmatch(cell.value) for cell in cells):
        return [cell for cell in cells if not _A_CHANGE.match(cell.value)]
    return cells


def _is_headed(cell: Entry, words: re.Pattern[str]) -> bool:
    return bool(words.fullmatch(spelling_of(cell.header).core))


def _with_their_headers(
    text: str, line: int, spans: list[Span | None], name: str, place: Place
) -> list[Entry]:
    """The cells of a row after its first."""
    cells = spans[1:]
    headers = _headers(text, line)[1:] or [""] * len(cells)
    pairs = zip(cells, headers, strict=False)
    return [Entry(*cell, place, name, header=header) for cell, header in pairs if cell]


def _cell_at(text: str, start: int, end: int) -> Span | None:
    cell = span_of(text, start, end)
    if cell and "\\|" in cell.value:
        return cell._replace(value=cell.value.replace("\\|", "|"))
    return cell


def _cells(text: str, line: int) -> list[Span | None]:
    """Of the row on this line. None stands for an empty one."""
    if (row := _ROW.match(text, line)) is None:
        return []
    end = row.end() + len(text[row.end() : line_end(text, row.end())].rstrip())
    cells = islice(_CELL.finditer(text, row.end(), end), _MAX_CELLS)
    return [_cell_at(text, *cell.span(1)) for cell in cells if cell[0]]


def with_its_header(text: str, line: int, end: int) -> str | None:
    """A row under its table's header and rule, if there are any. None if it is a header itself."""
    return None if _RULE.match(text, end) else _header_and_rule(text, line) + text[line:end]


def _header_and_rule(text: str, line: int) -> str:
    for _ in range(_MAX_ROWS):
        line = text.rfind("\n", 0, line)
        if line <= 0 or not _ROW.match(text, line):
            break
        if rule := _RULE.match(text, line):
            return text[text.rfind("\n", 0, line) : rule.end()]
    return ""


def _headers(text: str, line: int) -> list[str]:
    return _header_cells(_header_and_rule(text, line)[:_HEADER_CHARS])


@lru_cache(maxsize=256)
def _header_cells(row: str) -> list[str]:
    return [cell.value if cell else "" for cell in _cells(row, 0)]


def _under_the_header(text: str, header: int, first_row: int) -> list[Label]:
    """A header names values only if its table has one row, or ends in a row of totals."""
    rows = _ROWS.match(text, first_row)
    if rows is None:
        return []
    last_row = text.rfind("\n", first_row, rows.end())
    is_the_only_row = last_row == first_row
    if not (is_the_only_row or _TOTALS.match(text, last_row)):
        return []
    names = _header_cells(text[header : line_end(text, header + 1)][:_HEADER_CHARS])
    pairs = zip(names, _cells(text, last_row), strict=False)
    entries = [Entry(*cell, Place.TABLE, name) for name, cell in pairs if name and cell]
    if is_the_only_row:
        return [Label(entry.name, partial(list, [entry])) for entry in entries]
    totals = (entry for entry in entries if any(map(str.isdigit, entry.value)))
    return [Label(total.name, partial(list, [total]), offered="") for total in totals]
