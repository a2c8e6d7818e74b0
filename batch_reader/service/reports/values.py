"""What a value is when it is compared, sorted or grouped: a number, a time or a line of text."""

import re
from datetime import datetime
from decimal import Decimal

from batch_reader.service.reports.loose import fold
from batches.stored import decode_moment

Number = int | float

MAX_COMPARED_CHARS = 2_000  # Of a first line. It bounds the memory of a sort or a grouping.

_FIRST_LINE = re.compile(r"\s*+(?:[-*+•>][ \t]++(?=\S))?([^\r\n]*)")
_CLOSING = " .,;:!?。、"
# Full-width forms, and the marks and spaces that can stand inside a number.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_NARROW |= str.maketrans("−–\u00a0\u2009\u202f’", "--   '", "*`")  # type: ignore[arg-type]

_SCALES = {
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("m", "mn", "million", "百万"), 10**6),
    **dict.fromkeys(("b", "bn", "billion"), 10**9),
    **dict.fromkeys(("trillion", "万亿"), 10**12),
    **dict.fromkeys(("万", "萬"), 10**4),
    **dict.fromkeys(("亿", "億"), 10**8),
    "千万": 10**7,
}
_LARGEST = Decimal("1e150")  # So that no sum or mean overflows a float.
_CURRENCY = "[$€£¥￥₹₩]"
_NUMBER = re.compile(
    rf"""
    (?: (?<![A-Za-z0-9]) (?P<minus>-) | \+ )?
    (?: (?P<currency> (?:[A-Z]{{1,2}}(?=\$))? {_CURRENCY} ) \ ? (?P<inner_minus>-)? )?
    # Not the digits of FY2023, COVID-19 or v1.2.
    (?<![A-Za-z0-9]) (?<![A-Za-z0-9]-) (?<![0-9][.,])
    (?: (?P<spaced> [0-9]{{1,3}} (?:[ '][0-9]{{3}}){{1,8}} (?![0-9]) (?:[.,][0-9]{{1,30}})? )
      | (?P<digits> (?:[0-9]{{1,40}}+ | (?<![\w.])(?=\.[0-9])) (?:[.,][0-9]{{1,40}}+){{0,9}}+ )
        (?![0-9]) )
    (?: [eE] (?P<exponent> [-+]?[0-9]{{1,2}} ) (?![0-9A-Za-z]) )?
    (?: \ ? (?P<scale> 万亿|千万|百万|[万萬亿億]
          # A small m may be metres or minutes, unless this is money.
          | (?: [kKMB] | (?i: bn|mn|thousand|million|billion|trillion ) | (?(currency)[mb]|(?!)) )
            (?![A-Za-z]) ) )?
    """,
    re.VERBOSE,
)
_DIGIT = re.compile("[0-9]")
_AFTER_A_NUMBER = re.compile(rf" ?(?:%|{_CURRENCY})?[{_CLOSING}]*")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2,3})*,[0-9]{3}|(?:\.[0-9]{3}){2,})")
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(Z|[+-]\d\d(?::?\d\d)?|UTC)?)?"
    r"(?!\d)",
    re.ASCII,
)


def first_line(text: str) -> str:
    """Without the bullet, if the text is a list."""
    line = _FIRST_LINE.match(text)
    return line[1][:MAX_COMPARED_CHARS].rstrip() if line else ""


def first_number(line: str) -> Number | None:
    line = line.translate(_NARROW)
    match = _NUMBER.search(line) if _DIGIT.search(line) else None
    return _value(match) if match else None


def only_number(line: str) -> Number | None:
    """The number, if the line holds nothing else."""
    line = line.translate(_NARROW)
    match = _NUMBER.match(line)
    if match is None or not _AFTER_A_NUMBER.fullmatch(line, match.end()):
        return None
    return _value(match) if _is_one_number(match["digits"] or "") else None


def _is_one_number(digits: str) -> bool:
    """Not a version such as 1.2.3, or a list such as 1,2,3."""
    whole = re.sub(r"[.,][0-9]+$", "", digits)
    separators = set(re.findall("[.,]", digits))
    return not whole or whole.isdigit() or len(separators) > 1 or bool(_THOUSANDS.fullmatch(digits))


def _value(match: re.Match[str]) -> Number:
    if match["spaced"]:
        digits = re.sub("[ ']", "", match["spaced"]).replace(",", ".")
    else:
        digits = _with_one_point(match["digits"])
    amount = Decimal(f"{digits}e{match['exponent'] or 0}")
    if match["scale"]:
        amount *= _SCALES[match["scale"].lower()]
    amount = min(amount, _LARGEST)
    number = int(amount) if amount == amount.to_integral_value() else float(amount)
    return -number if match["minus"] or match["inner_minus"] else number


def _with_one_point(digits: str) -> str:
    if _THOUSANDS.fullmatch(digits):
        return re.sub("[.,]", "", digits)
    *whole, fraction = re.split("[.,]", digits)
    if "." in digits and "," in digits:  # The last one is the decimal mark.
        return f"{''.join(whole)}.{fraction}"
    return ".".join([*whole, fraction][:2])


def leading_time(line: str) -> datetime | None:
    """The ISO date or time that the line starts with."""
    match = _TIME.match(line.lstrip("*`"))
    if match is None:
        return None
    day, clock, zone = match.groups("")
    return decode_moment(f"{day}T{clock or '00:00'}{zone.removesuffix('UTC')}")


def only_time(line: str) -> datetime | None:
    return leading_time(line) if _TIME.fullmatch(line.strip(f"*`{_CLOSING}")) else None


def identity(line: str) -> Number | datetime | str:
    """Two lines are equal, and in one group, when this is."""
    if (number := only_number(line)) is not None:
        return number
    folded = fold(line).strip()
    return only_time(line) or folded.rstrip(_CLOSING) or folded
