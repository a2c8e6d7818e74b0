"""When two lines of text are the same value."""

import re
from datetime import datetime

from batch_reader.service.reports.dates import only_date
from batch_reader.service.reports.loose import UNSPACED, fold
from batch_reader.service.reports.numbers import CLOSING, Number, only_number
from batch_reader.service.reports.wrapping import bare

_CODE = re.compile("0[0-9]")
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_INSIDE_A_WORD = re.compile(rf"(?<=[^\W{UNSPACED}])[^\W{UNSPACED}]|(?<=[0-9])[.,][0-9]")


def loosely(line: str) -> str:
    folded = fold(line).strip()
    return folded.rstrip(CLOSING) or folded


def identity(line: str) -> Number | datetime | str:
    """Two lines of a report are equal, and in one group, when this is. `007` is not `7`."""
    line = bare(line)
    if not _CODE.match(line) and (number := only_number(line)) is not None:
        return number
    if _ISO_DAY.match(line) and (day := only_date(line)):
        return day.start
    return loosely(line)


def starts_with_word(folded: str, start: str) -> bool:
    """As a whole word, in a script that has spaces. `7.5` does not start with `7`."""
    return folded.startswith(start) and not _INSIDE_A_WORD.match(folded, len(start))
