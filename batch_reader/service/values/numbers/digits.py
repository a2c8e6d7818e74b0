"""One number as it is written: its digits, its scale and its unit."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

import msgspec

from batch_reader.service.text.words import CURRENCY_SIGNS
from batch_reader.service.values.numbers.units import (
    CURRENCIES,
    MAY_BE_MINUTES,
    MEASURES,
    SCALE_LETTERS,
    SCALE_SIGNS,
    SCALE_WORDS,
    converted,
    family_of,
    top_of,
)

Number = int | float

# Full-width forms, and the marks and spaces that can stand inside a number.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_NARROW |= str.maketrans("−–‑\u00a0\u2009\u202f’", "---   '", "*`\ufe0f")  # type: ignore[arg-type]
_LARGEST = Decimal("1e150")  # So that no sum or mean overflows a float.


def _one_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_CURRENCY_BEFORE = _one_of(
    word for word in CURRENCIES if not word.islower() and word[-1] not in "元円원"
)
_NUMBER = re.compile(
    rf"""
    (?![a-z\ ])  # Nothing below starts so, and words are then passed over quickly.
    (?: (?<![A-Za-z0-9%)]) (?P<minus>-) | \+ )?
    (?: (?P<currency> (?<![A-Za-z]) (?: {_CURRENCY_BEFORE} | [A-Z]{{1,2}}\$ ) ) (?:\ ?\$)?
        \ ?~? (?P<inner_minus> - | \( (?=[0-9.,]{{1,40}}[KMB]?\)) )?
      # Not the digits of FY2023, COVID-19 or v1.2.
      | (?<![A-Za-z0-9]) (?<![A-Za-z0-9]-) (?<![0-9][.,]) )
    (?: (?P<spaced> [0-9]{{1,3}} (?:[ '][0-9]{{3}}){{1,8}} (?![0-9]) (?:[.,][0-9]{{1,30}})? )
      | (?P<digits> (?:[0-9]{{1,40}}+ | (?<![\w.])(?=\.[0-9])) (?:[.,][0-9]{{1,40}}+){{0,9}}+ )
        (?![0-9]) )
    (?: (?: [eE] | \ ?[×x]\ ?10\^\{{? ) (?P<exponent> [-+]?[0-9]{{1,3}} ) \}}? (?![0-9A-Za-z]) )?
    (?P<half> \ ?½ | \ 1/2(?![0-9]) )?
    """,
    re.VERBOSE,
)
_DIGIT = re.compile("[0-9]")
_CHARS_BEFORE = 20  # The most that a sign and a currency can take.
_SIGNS = f"[{''.join(SCALE_SIGNS)}]{{1,2}}"
_SCALE = re.compile(
    rf"""[)+余多]? [ -]{{0,2}}
    (?: (?P<signs> {_SIGNS} ) (?![克米瓦卡分])  # Those make it the "kilo" of a measure.
      | (?P<word> (?i: {_one_of(SCALE_WORDS)} ) ) (?![^\W\u3000-\u9fff]) (?:\.(?=\ ))?
      | (?P<letter> MM|mm|[kKmMbBtT] ) (?![A-Za-z0-9&]|-[A-Za-z0-9]{{1}}\b) ) [+余多]?""",
    re.VERBOSE,
)
_SMALLER_PART = re.compile(rf" ?([0-9],[0-9]{{3}}|[0-9]{{1,4}}) ?({_SIGNS})")  # As in 1亿2000万.
_LAST_PART = re.compile(r"(?: (?=[0-9,]++원))?(?:[0-9],[0-9]{3}|[0-9]{3,4})(?![0-9.,])")  # 1万5000
_UNIT = re.compile(
    # Not the next number's, as in $5-$6M.
    rf"(?!-(?:{_CURRENCY_BEFORE}) ?[0-9]| ?[{CURRENCY_SIGNS}][0-9])"
    rf"[)+余多]?[ -]?(?:de |d')?({_one_of([*CURRENCIES, *MEASURES])})(?![A-Za-z])"
    r"(?!(?<=成)[员本交功分立绩果品年])"  # Words that only start with 成.
)
_CODE = re.compile(r"\+? ([a-z]{0,3}[A-Z]{3,6}[a-z]?)(?![\w-])")  # Such as WETH.
_ITS_SCALE = (
    r"(?:/|out of|(?:of|von|van|sur|de|из)(?= (?:5|10|100)\b))"
    r" ?([1-9][0-9]{0,3})(?:\.0+)?(?![0-9]|[.,/][0-9])"
)
_A_SCALE = re.compile(_ITS_SCALE)
_OUT_OF = re.compile(rf"(?:[分点점]| points?| stars?|\])? ?(?:\((?=out))?{_ITS_SCALE}")
_SCALE_IN_WORDS = re.compile(
    r"""(?<=\d) (?:分|点|\ points?)? \ ?\(?
    (?: on\ an?\ (?:[01]\ ?(?:-|to)\ ?)? (\d{1,3}) (?:[-\ ]point)? \ scale
      | on\ a\ scale\ (?:of|from)\ [01]\ ?(?:-|to)\ ?(\d{1,3})\b
      | (?<=\() (?: 满分\ ?(\d{1,3})分? | (\d{1,3})(?:分制|点満点) ) (?=\)) ) \)?""",
    re.VERBOSE,
)
_SCALE_FIRST = re.compile(r"(\d{1,3})(?:点満点中|点中|점 만점에) ?([\d.]{1,6}+)[点점]?")
_STARS = re.compile(
    r"[\s(\[]*+(?P<full>(?:[★⭐🌟] ?)*+)(?P<part>[¼½¾⯨⯪✬]|\.5\b)?(?P<empty>(?: ?[☆✩])*+)"
)
_A_SIGN = re.compile(r" ?[×+÷*=<>]")
_AFTER_STARS = re.compile(r"[ (\[:]*+")
_PART_OF_A_DURATION = re.compile(
    r"(?:,? | and |零)?([0-9]{1,4}(?:\.[0-9]{1,4})?) ?"
    rf"({_one_of([*MEASURES, *MAY_BE_MINUTES])})(?![A-Za-z])"
)
_WORD = re.compile(r"\+?[ -]?([^\W\d_]{1,20})")
_RANGE = re.compile(r" ?(?:[-~〜—到至]|to) ?")
_RANGE_END = re.compile(r"\W?[0-9.,]++")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2,3})*,[0-9]{3}|(?:\.[0-9]{3}){2,})")
_EITHER_MARK = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


class Amount(msgspec.Struct, frozen=True, gc=False):
    number: Number
    unit: str = ""  # Empty if it has none that we know.
    word: str = ""  # What it counts, if it has no unit: the `staff` of `350 staff`.
    leads: bool = True  # No word of its own stands before it.
    unknown: frozenset[str] = frozenset()  # Words beside it, which may change what it means.
    is_a_range: bool = False  # The number is its start.
    mark: str = ""  # The decimal mark that its digits prove.
    other: Number | None = None  # What `1,400` or `1.400` is where the comma is that mark.


class Written(msgspec.Struct, gc=False):
    amount: Amount
    start: int
    end: int  # After its unit.
    scale: int  # The factor of its scale word, or 1.


def narrowed(line: str) -> str:
    is_narrow = line.isascii() and "*" not in line and "`" not in line
    return line if is_narrow else line.translate(_NARROW)


def with_scales_as_digits(line: str) -> str:
    """`4 on a 5-point scale` becomes `4/5`."""
    if line.isascii() and "scale" not in line:
        return line
    line = _SCALE_FIRST.sub(r"\2/\1", line)
    return _SCALE_IN_WORDS.sub(lambda scale: f"/{scale[scale.lastindex or 0]}", line)


def may_have_a_score(line: str) -> bool:
    return bool(_A_SCALE.search(line))


def numbers_in(line: str, most: int) -> list[Written]:
    """Of a narrowed line. A range is its start, and a version such as 1.2.3 is no number."""
    numbers, at = list[Written](), 0
    while len(numbers) < most and (digit := _DIGIT.search(line, at)):
        # The pattern is slow, so it starts only shortly before the next digit.
        if (match := _NUMBER.search(line, max(at, digit.start() - _CHARS_BEFORE))) is None:
            break
        written = _written(match)
        at = written.end
        if _is_one_number(match["digits"] or ""):
            numbers.append(written)
    return numbers


def stars_in(line: str) -> Amount | None:
    """The score of a line that starts with stars. Digits right after them say it more exactly."""
    stars = _STARS.match(line)
    if stars is None or not (stars["full"] or stars["empty"]):
        return None
    full, empty = len(stars["full"].replace(" ", "")), len(stars["empty"].replace(" ", ""))
    rest = line[stars.end() :]
    for stated in numbers_in(rest, 1):
        amount = stated.amount
        if not _AFTER_STARS.fullmatch(rest, 0, stated.start):
            break
        if top := top_of(amount.unit):
            return amount if amount.number <= top else None
        is_alone = not amount.unit and amount.word in ("", "star", "stars", "星", "分")
        if _A_SIGN.match(rest, stated.end):  # The number starts their remark.
            break
        if is_alone and full == 1 and not empty:  # One star before a number is an ornament.
            return None
        if is_alone and abs(amount.number - full) < 1:
            return Amount(amount.number, "/5")
    scale = 5 if full + empty <= 5 else 10
    part = {None: 0, "¼": 0.25, "¾": 0.75}.get(stars["part"], 0.5)
    return Amount(full + part, f"/{scale}") if full <= scale else None


def scale_at(text: str, at: int, *, is_money: bool) -> tuple[int, int]:
    """The factor that stands there, and where it ends."""
    if (match := _SCALE.match(text, at)) is None:
        return 1, at
    if match["signs"]:
        return _product(match["signs"]), match.end()
    if match["word"]:
        return SCALE_WORDS.get(match["word"].lower(), 1), match.end()
    # A small m may be metres or minutes, and a T after a space tonnes, unless this is money.
    letter, unit = match["letter"], _UNIT.match(text, match.end())
    is_doubtful = letter in ("m", "mm", "b", "t") or match[0].startswith(" T")
    if is_doubtful and not (is_money or (unit and unit[1] in CURRENCIES)):
        return 1, at
    return SCALE_LETTERS[letter.lower()], match.end()


def _product(signs: str) -> int:
    return math.prod(SCALE_SIGNS[sign] for sign in signs)


def _written(match: re.Match[str]) -> Written:
    line, digits = match.string, _unscaled(match)
    scale, end = scale_at(line, match.end(), is_money=bool(match["currency"]))
    size, end = _with_smaller_parts(digits, scale, line, end)
    unit, end = _unit(match, end)
    if unit == "m" and (part := _PART_OF_A_DURATION.match(line, end)) and part[2] == "s":
        unit = "minutes"
    if family_of(unit) == "time":
        size, end = _with_shorter_times(size, unit, line, end)
    last = _end_of_the_range(match, end)
    if last and unit == "%" and last["currency"]:  # That is `up 15% to $2`.
        last = None
    if top_of(unit) and line.startswith(" - ", end):  # That is `3/5 - 2/9 tests fail`.
        last = None
    if last:
        last_scale, end = scale_at(line, last.end(), is_money=unit in CURRENCIES.values())
        last_unit, end = _unit(last, end)
        if scale == 1:
            scale = last_scale
            while scale > 1 and digits * scale > _unscaled(last) * last_scale:  # As in $800-1.2B.
                scale = max(scale // 1_000, 1)
            size = digits * scale
        unit = unit or last_unit
    is_bracketed = line[: match.start()] == "(" and ")" in line[match.end() : end + 1]
    is_a_loss = is_bracketed and (unit == "%" or unit in CURRENCIES.values())
    if match["minus"] or match["inner_minus"] or is_a_loss:
        size = -size
    written, other = match["spaced"] or match["digits"], None
    if _EITHER_MARK.fullmatch(written):
        other = _plain(size * 1_000 if "." in written else size / 1_000)
    word = None if unit else _WORD.match(line, end)
    amount = Amount(
        _plain(size),
        unit,
        word=word[1] if word else "",
        is_a_range=bool(last),
        mark="" if other else _mark(written),
        other=other,
    )
    return Written(amount, match.start(), end, scale)


def _with_shorter_times(size: Decimal, unit: str, line: str, end: int) -> tuple[Decimal, int]:
    """`1 hour 30 minutes` is 1.5 hours."""
    longer = unit
    while part := _PART_OF_A_DURATION.match(line, end):
        shorter = "minutes" if part[2] in MAY_BE_MINUTES else MEASURES[part[2]]
        if family_of(shorter) != "time" or converted(1, shorter, longer) >= 1:
            break
        size += Decimal(repr(converted(float(part[1]), shorter, unit)))
        longer, end = shorter, part.end()
    return size, end


def _with_smaller_parts(digits: Decimal, scale: int, line: str, end: int) -> tuple[Decimal, int]:
    """`1亿2000万` is a sum. In `3千5百万`, the 万 is that of both."""
    done, last = Decimal(0), digits * scale
    while (part := _SMALLER_PART.match(line, end)) and SCALE_SIGNS[part[2][0]] < scale:
        if SCALE_SIGNS[part[2][-1]] > scale:
            last *= SCALE_SIGNS[part[2][-1]]
        scale, end = _product(part[2]), part.end()
        done, last = done + last, Decimal(int(part[1].replace(",", "")) * scale)
    if line[end - 1] in SCALE_SIGNS and (part := _LAST_PART.match(line, end)):
        done, end = done + int(re.sub("[ ,]", "", part[0])), part.end()
    return done + last, end


def _end_of_the_range(start: re.Match[str], end: int) -> re.Match[str] | None:
    line = start.string
    is_between = line[max(start.start() - 8, 0) : start.start()].lower() == "between "
    joint = _RANGE.match(line, end)
    if is_between and line.startswith(" and ", end):
        end += len(" and ")
    elif joint and (joint[0] != " - " or not _starts_a_remark(line, joint.end())):
        end = joint.end()
    else:
        return None
    # On a copy, since the pattern takes no digits after a hyphen.
    return _NUMBER.match(f"{' ' * end}{line[end:]}", end)


def _starts_a_remark(line: str, at: int) -> bool:
    """After a spaced dash: `8 - 3 issues` has a remark, and `8 - 9 million` is a range."""
    digits = _RANGE_END.match(line, at)
    if digits and _SCALE.match(line, digits.end()):
        return False
    return bool(_WORD.match(line, digits.end() if digits else at))


def _unit(match: re.Match[str], end: int) -> tuple[str, int]:
    """The unit of the number that ends there, and where that ends."""
    line, unit = match.string, ""
    if after := _UNIT.match(line, end):
        unit, end = CURRENCIES.get(after[1]) or MEASURES[after[1]], after.end()
    elif not match["currency"] and (after := _OUT_OF.match(line, end)):
        unit, end = f"/{after[1]}", after.end()
    elif not match["currency"] and (after := _CODE.match(line, end)):
        unit, end = after[1], after.end()
    if (currency := match["currency"]) and unit not in CURRENCIES.values():
        unit = CURRENCIES.get(currency, currency)
    return unit, end


def _plain(size: Decimal) -> Number:
    size = max(min(size, _LARGEST), -_LARGEST)
    return int(size) if size == size.to_integral_value() else float(size)


def _unscaled(match: re.Match[str]) -> Decimal:
    if match["spaced"]:
        digits = re.sub("[ ']", "", match["spaced"]).replace(",", ".")
    else:
        digits = _with_one_point(match["digits"])
    size = Decimal(f"{digits}e{match['exponent'] or 0}")
    return size + Decimal("0.5") if match["half"] else size


def _mark(digits: str) -> str:
    if _THOUSANDS.fullmatch(digits):
        return "." if "," in digits else ","
    return max(".,", key=digits.rfind) if "." in digits or "," in digits else ""


def _is_one_number(digits: str) -> bool:
    """Not a version such as 1.2.3, or a list such as 1,2,3."""
    points, commas = digits.count("."), digits.count(",")
    return points + commas < 2 or bool(points and commas) or bool(_THOUSANDS.fullmatch(digits))


def _with_one_point(digits: str) -> str:
    if "," not in digits and digits.count(".") < 2:
        return digits
    if _THOUSANDS.fullmatch(digits):
        return re.sub("[.,]", "", digits)
    *whole, fraction = re.split("[.,]", digits)
    return f"{''.join(whole)}.{fraction}"  # The last one is the decimal mark.
