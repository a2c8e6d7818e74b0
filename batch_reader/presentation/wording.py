"""The words that pages and commands use for the service's values."""

from batch_reader.service.query.spelling import as_label
from batch_reader.service.summary.histograms import Bin
from batch_reader.service.text.shortening import clipped
from batch_reader.service.text.words import CURRENCY_SIGNS
from batches.excerpts import Excerpt

_SIGNS_BEFORE = tuple(CURRENCY_SIGNS)
_WORDS = {
    "does_not_hold": "does not hold",
    "unverified": "UNVERIFIED",
    "no_criteria": "no criteria",
}
_NAME_CHARS = 200
_LARGE = ((10**12, "T"), (10**9, "B"), (10**6, "M"))


def words(name: str) -> str:
    """Returns the host's words for an outcome. A status stays as it is stored."""
    return _WORDS.get(name, name)


def label_of(column: str) -> str:
    """Returns a column or a total without the quotation marks that a query needs."""
    return as_label(column).replace('"', "")


def source_of(excerpt: Excerpt) -> str:
    """Says where an excerpt is from, as in: Handbook, pages 2, 7 (Policies)."""
    source = clipped(excerpt.document_name or "An unnamed document", _NAME_CHARS)
    if excerpt.pages:
        noun = "page" if len(excerpt.pages) == 1 else "pages"
        source += clipped(f", {noun} {', '.join(map(str, excerpt.pages))}", _NAME_CHARS)
    if excerpt.dataset_name:
        source += f" ({clipped(excerpt.dataset_name, _NAME_CHARS)})"
    return source


def rounded(number: float) -> float:
    """Keeps two decimals, or four digits of a small number. JSON and files have all digits."""
    shown = round(number, 2) if abs(number) >= 10 else float(f"{number:.4g}")
    return int(shown) if shown == int(shown) else shown


def compact(number: float) -> str:
    """Writes a number briefly, as in 1.46B. Under 10,000 it has no comma: it may be a year."""
    for size, letter in _LARGE:
        if abs(number) >= size:
            return f"{rounded(number / size):,}{letter}"
    return f"{rounded(number):,}" if abs(number) >= 10_000 else str(rounded(number))


def figure(number: float, unit: str) -> str:
    if unit in _SIGNS_BEFORE:
        return f"{'-' if number < 0 else ''}{unit}{compact(abs(number))}"
    is_attached = unit in ("", "%") or unit.startswith("/")
    return f"{compact(number)}{'' if is_attached else ' '}{unit}"


def label_of_bin(counted: Bin, unit: str) -> str:
    unit = "" if unit.startswith("/") else unit
    if counted.start is not None and counted.is_one_value:
        return figure(counted.start, unit)
    if counted.start is None:
        return "all values" if counted.end is None else f"under {figure(counted.end, unit)}"
    if counted.end is None:
        return f"{figure(counted.start, unit)} or more"
    # A word such as "seconds" is said once.
    first_unit = unit if unit in (*_SIGNS_BEFORE, "%") else ""
    return f"{figure(counted.start, first_unit)} to under {figure(counted.end, unit)}"
