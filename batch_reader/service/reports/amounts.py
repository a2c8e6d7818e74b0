"""Which numbers of a value may be the value. In doubt none is."""

import re
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace

from batch_reader.service.reports.dates import without_dates
from batch_reader.service.reports.numbers import Amount, Written, narrowed, numbers_in, scale_at
from batch_reader.service.reports.units import CURRENCIES, MEASURES, top_of
from batch_reader.service.text.wrapping import is_unstated

_MAX_CANDIDATES = 6
_GAP = "†"  # Stands for what is no candidate.

_STARS = re.compile(
    r"[\s(\[]*+(?P<full>(?:[★⭐🌟] ?)*+)(?P<half>[½⯨⯪✬]|\.5\b)?(?P<empty>(?: ?[☆✩])*+)"
)
_AFTER_STARS = re.compile(r"[ (\[:]*+")
_YEAR = r"(?:19|20)\d\d"
_NO_CANDIDATE = re.compile(
    rf"""(?:https?://|www\.)[^\s)>]*+ | (?<![\w.+-])[\w.+-]++@[\w.-]++ | ~~[^~]++~~
    | \\[dt]?frac\{{[^{{}}]*+\}}\{{[^{{}}]*+\}} | \b0x[0-9a-fA-F]++ | \b\d{{1,2}}:\d\d\b
    # A period.
    | \b(?:[QH][1-4]|FY|CY)\ ?'?(?:{_YEAR}|\d\d\b)(?:[-/]\d\d\b)?
    | \b[1-4][QH]\ ?(?:{_YEAR}|\d\d)?\b
    | \b{_YEAR} (?: [-/](?:{_YEAR}|\d\d)\b | \ ?[QH][1-4]\b | [AEF]\b | \ ?财?年(?:度|[上下]半年)?
        | (?=\ ?(?:\([^()]{{0,30}}\))?:) )
    | \b(?:[Ii]n|[Bb]y|[Ff]or|[Aa]s\ of|[Ss]ince|[Ff]iscal|[Yy]ear)\ {_YEAR}\b(?=.*\d)
    | \b\d{{1,2}}-(?:month|year|day|week)\b(?=.*\d) | 第\d++ | \b\d++(?:st|nd|rd|th)\b
    # A scale's ends.
    | \(\ ?[01]\ ?(?:-|~|to)\ ?(?:5|10|100)\ ?分?\)(?=.*\d)
    | scale\ (?:of|from)\ \d\ ?(?:-|to)\ ?\d++
    | 满分\ ?\d++分? | (?<![\d\ \]分点★☆⭐½]) \ ?/\ ?\d++""",
    re.VERBOSE | re.ASCII,
)
_BEFORE_THE_VALUE = re.compile(
    rf"""(?: [\s~≈(\["'\\$✅✔⚠❌]
    | (?:(?:on|by|in|as\ of)\ )?{_GAP}[\s:,，]*+ (?:\([^()]{{0,30}}\)[\s:]*+)?
    | (?: about|around|approx(?:imately|\.)?|roughly|circa|ca?\.|est(?:imated|\.)?|nearly|between
        | only|just|over|(?:more\ than)|(?:at\ least)|an? ) (?![a-z])
    | 大?约为? | 大概 | 約 | 超过? | 近 | 共计? )*+""",
    re.VERBOSE | re.IGNORECASE,
)
_TIMES = re.compile(r"(?<=[\d)%])( ?)\*\1(?=[\d(])")
_OPERATOR = re.compile(r"\)? ?(?:[+×÷→⇒^]|\\times|\\cdot|x |[-=]>|/) ?[($€£¥]?\d")
_A_CALCULATION = re.compile(
    r"""\D{0,6}+ [\d.,]++ (?:/\d++)?+ [^\d=,;(]{0,15}? (?:\([^()]*+\))? [\ )]*+
    (?: [-+×÷x·/] | \\times ) \ ? [($€£¥]{0,2} \d""",
    re.VERBOSE,
)
_WORKING = re.compile(r"(?:[^.;。]|\.(?! ))*(?<![<>=!])[=≈](?![=>])")  # In the first sentence.
# The old value and the new one stand side by side.
_A_CHANGE = re.compile(r"(?:\b(?:from|vs\.?|versus) |[由从])\W{0,3}\d")
_IN_THOUSANDS = re.compile(r" ?\(((?:in )?(?:[A-Z]{3} )?(?:thousands|millions|billions)[^()]*+)\)")
_BRACKETED = re.compile(r"\([^()]*+\)")
_ALONE_IN_BRACKETS = re.compile(r"\[([0-9]{1,3})\]\.?")
_IS_A_YEAR = re.compile(_YEAR)
# After a year: `2023 data unavailable`, or `2024 revenue was €4M`.
_SAYS_WHEN = re.compile(
    r""".{0,40}? \b (?: unavailable | not\ (?:available|disclosed|published|reported) )
    | (?: (?!(?:at|for|worth|with)\b) [^\W\d]++ [\ :]*+ ){1,3} ~?[$€£¥]""",
    re.VERBOSE,
)
_SCALE_ENDS = re.compile(
    r"(?:\b[01] ?(?:-|~|to) ?|out of |/ ?|满分 ?)([1-9]\d{0,2})\b(?![.,]\d)", re.I | re.A
)
_BESIDE = re.compile(r"[$€£¥₹%]|[A-Za-z]++|[十百千万亿]++|[^\W\d十百千万亿A-Za-z]++")
# After a number, these count nothing.
_NO_NOUN = {
    *("a", "and", "as", "at", "because", "but", "by", "due", "for", "from", "if", "in", "is", "of"),
    *("on", "or", "out", "over", "overall", "per", "since", "so", "the", "to", "total", "which"),
    *("with", "point", "points", "pts", "star", "stars"),
}
_NO_UNSPACED_NOUN = ("分", "点", "星", "颗星", "左右")


def amounts_in(line: str, beside: str = "") -> tuple[Amount, ...]:
    """The one that the value starts with, or else those that have a unit."""
    line = narrowed(_TIMES.sub("×", line))
    if alone := _ALONE_IN_BRACKETS.fullmatch(line):  # With nothing before it, it cites nothing.
        line = alone[1]
    if stars := _stars(line):
        return (stars,)
    line = _after_the_working(_NO_CANDIDATE.sub(_GAP, without_dates(line)))
    numbers = numbers_in(line)
    if (first := next(numbers, None)) is None:
        return ()
    others = islice(numbers, _MAX_CANDIDATES)
    if not _leads(line, first):
        if _A_CHANGE.search(line):
            return ()
        having_a_unit = (written for written in (first, *others) if written.amount.unit)
        amounts = (_with_what_stands_beside(written, beside) for written in having_a_unit)
        possible = (amount for amount in amounts if not _is_above_its_scale(amount))
        return tuple(replace(amount, leads=False) for amount in possible)
    amount = _with_what_stands_beside(first, beside)
    if _OPERATOR.match(line, first.end) or _is_above_its_scale(amount):
        return ()
    # In `3 links are broken, so 6/10` either may be meant.
    return () if amount.word and any(top_of(rest.amount.unit) for rest in others) else (amount,)


def _stars(line: str) -> Amount | None:
    stars = _STARS.match(line)
    if stars is None or not (stars["full"] or stars["empty"]):
        return None
    full, empty = len(stars["full"].replace(" ", "")), len(stars["empty"].replace(" ", ""))
    rest = line[stars.end() :]
    stated = next(numbers_in(rest), None)
    if stated and _AFTER_STARS.fullmatch(rest, 0, stated.start):
        amount = stated.amount
        if top_of(amount.unit):
            return None if _is_above_its_scale(amount) else amount
        is_alone = not amount.unit and (not amount.word or amount.word in _NO_NOUN)
        if is_alone and full == 1 and not empty:  # One star before a number is an ornament.
            return None
        if is_alone and abs(amount.number - full) < 1:
            return replace(amount, unit="/5", word="")
    scale = 5 if full + empty <= 5 else 10
    return Amount(full + 0.5 if stars["half"] else full, f"/{scale}") if full <= scale else None


def _after_the_working(line: str) -> str:
    """What follows the last `=` of a calculation. `8/10 = good` is none."""
    if "=" not in line and "≈" not in line:
        return line
    working = _WORKING.match(_BRACKETED.sub(lambda match: "0" * len(match[0]), line))
    first = next(numbers_in(line), None)
    if working is None or first is None:
        return line
    is_stated_first = _leads(line, first) and not _is_above_its_scale(first.amount)
    return line if is_stated_first and not _A_CALCULATION.match(line) else line[working.end() :]


def _leads(line: str, written: Written) -> bool:
    if not _BEFORE_THE_VALUE.fullmatch(line, 0, written.start):
        return False
    if not (written.amount.word and _IS_A_YEAR.fullmatch(line, written.start, written.end)):
        return True
    rest = line[written.end :].lstrip()
    return not (is_unstated(rest) or _SAYS_WHEN.match(rest))


def _is_above_its_scale(amount: Amount) -> bool:
    return amount.number > (top_of(amount.unit) or amount.number)


def _with_what_stands_beside(written: Written, beside: str) -> Amount:
    amount, remark = written.amount, _IN_THOUSANDS.match(written.line, written.end)
    scale, unit = _scale_and_unit(remark[1] if remark else beside)
    if amount.word.lower() in _NO_NOUN or amount.word.startswith(_NO_UNSPACED_NOUN):
        amount = replace(amount, word="")
    is_money = not unit and amount.unit in CURRENCIES.values()
    if scale > 1 and not written.is_scaled and (amount.unit in ("", unit) or is_money):
        other = amount.other and _times(amount.other, scale)
        amount = replace(amount, number=_times(amount.number, scale), other=other)
    return amount if amount.unit or amount.word or not unit else replace(amount, unit=unit)


def _times(number: float, scale: int) -> float:
    product = float(f"{number * scale:.15g}")
    return int(product) if product.is_integer() else product


@lru_cache(maxsize=512)
def _scale_and_unit(beside: str) -> tuple[int, str]:
    """From a label's bracket or a header, such as `USD millions` or `1-10`."""
    if not beside.strip():
        return 1, ""
    beside = narrowed(beside)
    if ends := _SCALE_ENDS.search(without_dates(beside)):
        return 1, f"/{ends[1]}"
    words = _BESIDE.findall(beside)
    units = (
        CURRENCIES.get(word) or ((len(word) > 2 or word == "%") and MEASURES.get(word))
        for word in words
    )
    unit = next(filter(None, units), "")
    is_money = unit in CURRENCIES.values()
    scales = (
        scale_at(word, 0, is_money=is_money)
        for word in words
        if len(word) > 1 or is_money or not word.isascii()
    )
    return max((scale for scale, _ in scales), default=1), unit
