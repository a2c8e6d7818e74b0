"""The number that a line of text gives."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from batch_reader.service.reports.dates import without_dates
from batch_reader.service.reports.units import CURRENCIES, MEASURES, SCALES
from batch_reader.service.reports.wrapping import without_marks

Number = int | float

CLOSING = " .,;:!?。、"

# Full-width forms, and the marks and spaces that can stand inside a number.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_NARROW |= str.maketrans("−–\u00a0\u2009\u202f’", "--   '", "*`")  # type: ignore[arg-type]
_LARGEST = Decimal("1e150")  # So that no sum or mean overflows a float.


def _one_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_HAN_SCALE = _one_of(each for each in SCALES if not each.isascii())
_CURRENCY_CODE = _one_of(filter(str.isupper, CURRENCIES))
_NUMBER = re.compile(
    rf"""
    (?: (?<![A-Za-z0-9]) (?P<minus>-) | \+ )?
    (?: (?P<currency> (?<![A-Za-z]) (?:{_CURRENCY_CODE})
          | (?:[A-Z]{{1,2}}(?=\$))? [$€£¥￥₹₩] )
        \ ? (?P<inner_minus> - | \( (?=[0-9.,]{{1,40}}[KMB]?\)) )?
      # Not the digits of FY2023, COVID-19 or v1.2.
      | (?<![A-Za-z0-9]) (?<![A-Za-z0-9]-) (?<![0-9][.,]) )
    (?: (?P<spaced> [0-9]{{1,3}} (?:[ '][0-9]{{3}}){{1,8}} (?![0-9]) (?:[.,][0-9]{{1,30}})? )
      | (?P<digits> (?:[0-9]{{1,40}}+ | (?<![\w.])(?=\.[0-9])) (?:[.,][0-9]{{1,40}}+){{0,9}}+ )
        (?![0-9]) )
    (?: (?: [eE] | \ ?[×x]\ ?10\^\{{? ) (?P<exponent> [-+]?[0-9]{{1,3}} ) \}}? (?![0-9A-Za-z]) )?
    (?: \ ? (?P<scale> (?:{_HAN_SCALE}) (?![克米瓦卡])  # Those make it the "kilo" of a measure.
          # A small m may be metres or minutes, and a T after a space tonnes, unless this is money.
          | (?: (?i: thousand|lakh|million|crore|billion|trillion|mio|bn|mn|tn )
              | (?: MM | [kKMB] | (?<!\ )T | (?(currency)(?:mm|[mbtT])|(?!)) ) (?![0-9&]) )
            (?![A-Za-z]) ) )?
    """,
    re.VERBOSE,
)
_SMALLER_PART = re.compile(rf"([0-9]{{1,4}})({_HAN_SCALE})")  # As in 1亿2000万.
_UNIT = re.compile(rf" ?({_one_of([*CURRENCIES, *MEASURES])})(?![A-Za-z])")
_OUT_OF = re.compile(r" ?(?:/|out of) ?(5|10|20|100)(?![0-9])")
_RANGE = re.compile(r" ?(?:[-~—到至]|to) ?")
_DIGIT = re.compile("[0-9]")
_NO_AMOUNT = re.compile(
    r"""(?:https?://|www\.)[^\s)>]*+ | (?<![\w.+-])[\w.+-]++@[\w.-]++
    | \\[dt]?frac\{[^{}]*+\}\{[^{}]*+\} | \b[QH][1-4]\ 20\d\d\b""",
    re.VERBOSE | re.ASCII,
)
_IN_SQUARE_BRACKETS = re.compile(r"\[([0-9]{1,3})\]\.?")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_BEFORE_A_YEAR = re.compile(r"(?:\b(?:in|by|for|as of|since|fiscal|FY|year) |\()$", re.IGNORECASE)
_FROM_A_YEAR_TO_MONEY = re.compile(r"\W*+(?:(?!(?:at|for|worth|with)\b)[A-Za-z]++\W*+){0,3}")
_NO_PROSE = re.compile(
    r"""[\s~≈(\["'\\$]*+
    (?: (?: about|around|approx(?:imately|\.)?|roughly|circa|ca?\.|est(?:imated|\.)?|nearly
          | between | 大?约为? | 大概 | 約 | 人民币 ) [\s~]*+ )?""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_A_NUMBER = re.compile(rf" ?[%$€£¥￥₹₩]?[{CLOSING}]*")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2,3})*,[0-9]{3}|(?:\.[0-9]{3}){2,})")


class Amount(NamedTuple):
    number: Number
    unit: str  # Empty if it has none that we know.
    in_prose: bool  # The line does not start with it.
    rest: str  # What follows it and its unit.


def first_amount(line: str) -> Amount | None:
    """The first number that is no part of a mark, an address or a date."""
    line = line.translate(_NARROW)
    if not _DIGIT.search(line):
        return None
    if alone := _IN_SQUARE_BRACKETS.fullmatch(line):  # With nothing before it, it cites nothing.
        line = alone[1]
    line = without_dates(_NO_AMOUNT.sub("†", without_marks(line)))
    match = _NUMBER.search(line)
    while match and _YEAR.fullmatch(match[0]):
        following = _NUMBER.search(line, match.end())
        if following is None or not _only_says_when(match, following):
            break
        match = following
    return _amount(match) if match else None


def only_number(line: str) -> Number | None:
    """The number, if the line holds nothing else."""
    line = line.translate(_NARROW)
    match = _NUMBER.match(line)
    if match is None or not _AFTER_A_NUMBER.fullmatch(line, match.end()):
        return None
    return _amount(match).number if _is_one_number(match["digits"] or "") else None


def is_well_formed(text: str) -> bool:
    """Whether its first number is one number, and not a version or a list."""
    match = _NUMBER.search(text.translate(_NARROW))
    return match is not None and _is_one_number(match["digits"] or "")


def _only_says_when(year: re.Match[str], following: re.Match[str]) -> bool:
    line = year.string
    if _BEFORE_A_YEAR.search(line, max(0, year.start() - 8), year.start()):
        return True
    if line.startswith(("年", "财年"), year.end()):
        return True
    is_money = _unit(following, following.end())[0] in CURRENCIES.values()
    return is_money and bool(_FROM_A_YEAR_TO_MONEY.fullmatch(line, year.end(), following.start()))


def _amount(match: re.Match[str]) -> Amount:
    line, end = match.string, match.end()
    amount, scale = _unscaled(match), _scale(match)
    unit, rest = _unit(match, end)
    if scale == 1 and (last := _end_of_the_range(match)):
        scale = _scale(last)
        while scale > 1 and amount * scale > _unscaled(last) * _scale(last):  # As in $800-1.2B.
            scale = max(scale // 1_000, 1)
        unit = unit or _unit(last, last.end())[0]
    amount *= scale
    while (part := _SMALLER_PART.match(line, end)) and SCALES[part[2]] < scale:
        scale, end = SCALES[part[2]], part.end()
        amount += int(part[1]) * scale
        unit, rest = _unit(match, end)
    amount = min(amount, _LARGEST)
    number = int(amount) if amount == amount.to_integral_value() else float(amount)
    before = line[: match.start()]
    is_a_loss = before == "(" and rest.startswith(")") and unit in CURRENCIES.values()
    if match["minus"] or match["inner_minus"] or is_a_loss:
        number = -number
    return Amount(number, unit, not _NO_PROSE.fullmatch(before), rest)


def _end_of_the_range(start: re.Match[str]) -> re.Match[str] | None:
    line, end = start.string, start.end()
    if line[: start.start()].lower().endswith("between ") and line.startswith(" and ", end):
        return _NUMBER.match(line[end + len(" and ") :])
    joint = _RANGE.match(line, end)
    return _NUMBER.match(line[joint.end() :]) if joint else None


def _unit(match: re.Match[str], end: int) -> tuple[str, str]:
    """The unit of the number that ends there, and the text after both."""
    line = match.string
    if after := _UNIT.match(line, end):
        unit, end = CURRENCIES.get(after[1]) or MEASURES[after[1]], after.end()
    elif after := _OUT_OF.match(line, end):
        unit, end = f"/{after[1]}", after.end()
    else:
        unit = ""
    if (currency := match["currency"]) and unit not in CURRENCIES.values():
        unit = CURRENCIES.get(currency, currency)
    return unit, line[end:]


def _scale(match: re.Match[str]) -> int:
    return SCALES[match["scale"].lower()] if match["scale"] else 1


def _unscaled(match: re.Match[str]) -> Decimal:
    if match["spaced"]:
        digits = re.sub("[ ']", "", match["spaced"]).replace(",", ".")
    else:
        digits = _with_one_point(match["digits"])
    return Decimal(f"{digits}e{match['exponent'] or 0}")


def _is_one_number(digits: str) -> bool:
    """Not a version such as 1.2.3, or a list such as 1,2,3."""
    whole = re.sub(r"[.,][0-9]+$", "", digits)
    separators = set(re.findall("[.,]", digits))
    return not whole or whole.isdigit() or len(separators) > 1 or bool(_THOUSANDS.fullmatch(digits))


def _with_one_point(digits: str) -> str:
    if _THOUSANDS.fullmatch(digits):
        return re.sub("[.,]", "", digits)
    *whole, fraction = re.split("[.,]", digits)
    if "." in digits and "," in digits:  # The last one is the decimal mark.
        return f"{''.join(whole)}.{fraction}"
    return ".".join([*whole, fraction][:2])
