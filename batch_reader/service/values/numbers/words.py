"""The number that a line gives, if every word around it is accounted for.

A word is understood, such as `loss`, or harmless, such as `about`. Any other stays with the
number as unknown, and empties the cell unless most of the field's values say it too.
"""

import re
from functools import lru_cache

from msgspec.structs import replace

from batch_reader.service.reports.names import ANSWERS, spelling_of
from batch_reader.service.text.folding import fold
from batch_reader.service.text.words import CONDITION, CURRENCY_SIGNS, is_among, words_of
from batch_reader.service.text.wrapping import is_unstated
from batch_reader.service.values.choices.scales import is_a_step
from batch_reader.service.values.dates.reading import without_dates
from batch_reader.service.values.numbers.digits import (
    Amount,
    Written,
    may_have_a_score,
    narrowed,
    numbers_in,
    scale_at,
    stars_in,
    with_scales_as_digits,
)
from batch_reader.service.values.numbers.units import (
    CURRENCIES,
    MEASURES,
    SCALE_WORDS,
    family_of,
    top_of,
)

_MAX_NUMBERS = 7  # That are looked at for a score. Otherwise only the second can be a rival.
_MAX_WORDS_IN_A_NAME = 5  # Before an `=`.
_GAP = "†"  # Stands for a period, an address or the like, whose digits are no value.
_YEAR = r"(?:19|20)\d\d"
_NO_VALUE = re.compile(
    rf"""(?! (?<=[A-Za-z]) [a-z] )  # None starts inside a word, which spares most of the tries.
    (?: (?:https?://|www\.)[^\s)>]*+ | (?<![\w.+-])[\w.+-]++@[\w.-]++ | ~~[^~]++~~
    | \\[dt]?frac\{{[^{{}}]*+\}}\{{[^{{}}]*+\}} | \b0x[0-9a-fA-F]++ | \b\d{{1,2}}(?::\d\d)++\b
    # A period.
    | \b(?:[QH][1-4]|FY|CY)\ ?'?(?:{_YEAR}|\d\d\b)(?:[-/]\d\d\b)?
    | \b[1-4][QH]\ ?(?:{_YEAR}|\d\d)?\b | \b[QH][1-4]\b
    | \b{_YEAR} (?: [-/](?:{_YEAR}|\d\d)\b | \ ?[QH][1-4]\b | [AEF]\b | \ ?财?年(?:度|[上下]半年)?
        | (?=\ ?(?:\([^()]{{0,30}}\))?:) | (?=\ ~?[{CURRENCY_SIGNS}]\d) )
    | \b(?:[Ii]n|[Bb]y|[Ff]or|[Aa]s\ of|[Ss]ince|[Ff]iscal|[Yy]ear)\ {_YEAR}\b
    | \b\d{{1,2}}-(?:month|year|day|week)\b(?=.*\d) | 第\d++ | \b\d++(?:st|nd|rd|th)\b
    # A scale's ends.
    | \(\ ?[01]\ ?(?:-|~|to)\ ?(?:5|10|100)\ ?分?\)(?=.*\d)
    | scale\ (?:of|from)\ \d\ ?(?:-|to)\ ?\d++
    | 满分\ ?\d++分? | (?<![\d\ \]分点점★☆⭐½]) \ ?/\ ?\d++ )""",
    re.VERBOSE | re.ASCII,
)
_HARMLESS = re.compile(
    r"""(?<![^\W\u3000-\u9fff]) (?:
      # Hedges.
        about|around|approx(?:imately)?|roughly|circa|ca?|est(?:imated?)?|nearly|almost|between
      | only|just|over|under|(?:more|less)\ than|at\ (?:least|most)|up\ to|or\ (?:so|more|less)
      | environ|etwa|rund|aprox(?:imadamente)?|cerca\ de|около|약|정도
      # Periods, and a share.
      | (?:per|an?|each|this|last)\ (?:year|annum|quarter|month|week|day|hour|share)
      | (?<=/)\ ?(?:year|yr|month|mo|week|day|hour|hr|share)
      | annual(?:ly|ized)?|yearly|quarterly|monthly|weekly|daily|fiscal|current(?:ly)?
      | yoy|qoq|ttm|ltm|ytd|year[-\ ](?:over|on)[-\ ]year|as\ of
      # Words that only say that this is the value.
      | an?|the|of|in|on|at|by|for|is|was|total|overall|final|net|(?:points?|pts|stars?)(?!:)
      ) (?![^\W\u3000-\u9fff])
    | 大?约为? | 大概 | 約 | 超过? | 近 | 左右 | 以[上下] | 程度 | 共计? | 合计 | 预计 | 同比 | 环比
    | [每/][年月股] | 颗?星 | [分点점] | 为""",
    re.VERBOSE,
)
_DOWN = re.compile(
    r"""\b(?: loss | deficit | down | minus | negative | (?:declin|decreas)ed? | drop | fall | fell
      )\b | [↓▼⬇] | 亏损 | 赤字 | 下[降跌滑] | 减少 | 负(?!债) | 減少""",
    re.VERBOSE,
)
_UP = re.compile(
    r"\b(?:profit|gain|up|plus|growth|increased?|rise|rose)\b|[↑▲⬆]|盈利|增[长加]|上[升涨]"
)
_REMARK = re.compile(
    r"""\ [-|·\#]{1,2}\  | [—(\[【;，、。!?±★☆⭐] | [,.:](?=\ |$)
    | \ [\u2600-\u27bf\U0001f000-\U0001faff] | </?[a-z|]  # An emoji, or a tag.
    | \ \+\ (?=[^\W\d]|[\d.%-]++%\ )  # As in `$200K + equity`.""",
    re.VERBOSE,
)
_IN_BRACKETS = re.compile(r" ?\(([^()\d]{1,40}+)\)")
_ALONE_IN_BRACKETS = re.compile(r"\[([0-9]{1,3})\]\.?")
# A ratio. Without decimals, as in `3:1`, it may be a result.
_TO_ONE = re.compile(r"(~?[0-9]{1,3}+\.[0-9]{1,3}+) ?: ?1(?![\d.:])")
_ONLY_A_FRACTION = re.compile(r"(?:\\[dt]?frac\{)?(-?\d{1,9})(?:/|\}\{)([1-9]\d{0,8})\}?\.?", re.A)
_BEFORE_AN_ALTERNATIVE = re.compile(r"(?: ?\([^()]*+\))? ?(?:[,;，、/|]|and|or|vs\.?) ?~?")
_NO_PLAIN_COUNT = re.compile(r"[<>≤≥]|\b(?:in|on|at|by|for) $")  # As in `by 3 rules`.
_TIMES = re.compile(r"(?<=[\d)%])( ?)\*\1(?=[\d(])")
_OPERATOR = re.compile(
    rf"\)? ?(?:[+×÷→⇒^]|\\times|\\cdot|x |[-=]>|/) ?[({CURRENCY_SIGNS}]?\d"
    r"| ?(?:[√π]|\\(?:sqrt|pi|ln|log|sin|cos))|:\d|\(\d++\)\^|[a-z](?:\^| [-+] \d)"
)
_GOES_ON_IN_LATEX = re.compile(r"\d ?[-+×÷/] ?\\[a-z]{2}[^=≈]*+$")  # With no result after it.
_A_CALCULATION = re.compile(
    rf"""\D{{0,6}}+ [\d.,]++ (?:/\d++)?+ [^\d=,;(]{{0,15}}? (?:\([^()]*+\))? [\ )]*+
    (?: [-+×÷x·/] | \\times ) \ ? (?: [({CURRENCY_SIGNS}]{{0,2}} \d | (?<=\ \+\ ) \w )""",
    re.VERBOSE,
)
_A_SHARE_OF = re.compile(r"\d++ ?/ ?\d++ ?[=≈] ?[\d.]++ ?%")  # As in `17/17 = 100%`.
_MORE_DIGITS = re.compile(r" ?\d")  # As in `1 million 200 thousand`.
_A_DASH = re.compile(r"\w [-—] |\w—")
_WORKING = re.compile(r"(?:[^.;。]|\.(?! ))*(?<![<>=!])[=≈](?![=>])")  # In the first sentence.
_ANOTHER_SOLUTION = re.compile(r"(?: or | and |或|, )[a-z] ?=")  # As in `x = 5 or x = -2`.
_BRACKETED = re.compile(r"\([^()]*+\)")
# The old value and the new one stand side by side.
_A_CHANGE = re.compile(r"(?:\b(?:from|vs\.?|versus) |[由从])\W{0,3}\d")
_IS_A_YEAR = re.compile(_YEAR)
_SCALE_ENDS = re.compile(
    r"(?:\b[01] ?(?:-|~|to) ?|out of |(?<!\d\d)/ ?|满分 ?)([1-9]\d{0,2})\b(?![.,]\d)", re.I | re.A
)
_BESIDE = re.compile(rf"[{CURRENCY_SIGNS}%]|[A-Za-z]++|[十百千万亿]++|[^\W\d十百千万亿A-Za-z]++")
_LEAST_WHOLE_SUM = 10_000  # Under `USD millions`, a sum this large with its own `$` may be whole.


@lru_cache(maxsize=4_096)  # Without their marks and citations, many lines are the same.
def amount_in(line: str, name: str = "", beside: str = "") -> Amount | None:
    """`name` is the field's. `beside` is its bracket or its header, which may give a unit."""
    line = narrowed(_TIMES.sub("×", line) if "*" in line else line)
    if alone := _ALONE_IN_BRACKETS.fullmatch(line):  # With nothing before it, it cites nothing.
        line = alone[1]
    if ratio := _TO_ONE.match(line):
        line = ratio[1] + line[ratio.end() :]
    if stars := stars_in(line):
        return stars
    if fraction := _as_a_fraction(line, name):
        return fraction
    if "\\" in line and _GOES_ON_IN_LATEX.search(line):
        return None
    line = _NO_VALUE.sub(_GAP, without_dates(with_scales_as_digits(line)))
    line = _after_the_working(line)
    numbers = numbers_in(line, _MAX_NUMBERS if may_have_a_score(line) else 2)
    if not numbers:
        return None
    first, *others = numbers
    name = fold(name)
    unknown_before = _unknown_words(line[: first.start], name)
    if unknown_before and any(top_of(written.amount.unit) for written in numbers):
        return _score_among_words(line, numbers)
    if _OPERATOR.match(line, first.end) or (others and _has_a_rival(line, first, others, name)):
        return None
    if first.scale > 1 and not first.amount.unit and _MORE_DIGITS.match(line, first.end):
        return None
    amount = _with_its_scale_and_unit(first, line, beside)
    if amount is None or _is_above_its_scale(amount):
        return None
    return _with_its_words(amount, first, line, name, unknown_before)


def amount_of_a_figure(figure: str, name: str, beside: str) -> Amount | None:
    """For a line that is one number and no word, such as `$5M` or `7/10`."""
    if fraction := _as_a_fraction(figure, name):
        return fraction
    (written,) = numbers_in(figure, 1)
    if written.end < len(figure):  # As in `$7/10`.
        return None
    amount = _with_its_scale_and_unit(written, figure, beside)
    return None if amount is None or _is_above_its_scale(amount) else amount


def _as_a_fraction(line: str, name: str) -> Amount | None:
    """As an answer, `4/5` is no score."""
    fraction = _ONLY_A_FRACTION.fullmatch(line)
    if fraction is None or spelling_of(name).core not in ANSWERS:
        return None
    return Amount(float(f"{int(fraction[1]) / int(fraction[2]):.12g}"))


def _with_its_words(
    amount: Amount, written: Written, line: str, name: str, unknown_before: frozenset[str]
) -> Amount | None:
    before, after = fold(line[: written.start]), fold(_up_to_the_remark(line[written.end :]))
    if CONDITION.search(f"{before} {after}"):
        return None
    is_in_a_remark = bool(_REMARK.search(before.rpartition(_GAP)[2].lstrip(" (,:，")))
    if is_in_a_remark and _DOWN.search(before):  # `Negative (85%)` may be how sure it is.
        return None
    if unknown_before and is_in_a_remark:
        if amount.unit and is_a_step(_up_to_the_remark(before)):  # As in `High (80%)`.
            return replace(amount, leads=False)
        if before.strip(" ~") != f"{_up_to_the_remark(before)}:":  # Not even a label of its own.
            return None
    if not amount.unit and (unknown_before or _NO_PLAIN_COUNT.search(before)):
        return None

    unknown_after = _unknown_words(after, name)
    if top_of(amount.unit):  # No word can change a score that has its scale.
        unknown_after, after = frozenset(), ""
    elif not amount.unit:
        amount = replace(amount, word=amount.word if fold(amount.word) in unknown_after else "")
        if _counts_something(written, line, unknown_after):
            unknown_after, after = frozenset(), after if written.scale > 1 else ""
    if bracket := _IN_BRACKETS.match(line, written.end):
        after += "" if _unknown_words(bracket[1], "") else f" {fold(bracket[1])}"
    if amount.unit == "JPY":  # Japanese accounts mark a loss with a triangle.
        before = before.replace("▲", "▼").replace("△", "▼")
    if _DOWN.search(f"{before} {after}") and not _DOWN.search(name):
        if _UP.search(f"{before} {after}"):
            return None
        amount = _scaled(amount, -1) if amount.number > 0 else amount
    unknown = unknown_before | unknown_after
    return replace(amount, unknown=unknown, leads=not unknown_before)


@lru_cache(maxsize=1_024)  # The same few words stand beside thousands of numbers.
def _unknown_words(text: str, name: str) -> frozenset[str]:
    rest = _UP.sub(" ", _DOWN.sub(" ", _HARMLESS.sub(" ", fold(text))))
    return frozenset(word for word in words_of(rest) if not is_among(word, name))


def _up_to_the_remark(text: str) -> str:
    remark = _REMARK.search(text)
    return text[: remark.start()] if remark else text


def _counts_something(written: Written, line: str, words: frozenset[str]) -> bool:
    """Whether the words after a plain number can name what it counts, as in `350 staff`."""
    word = fold(written.amount.word)
    if _IS_A_YEAR.fullmatch(line, written.start, written.end):  # Or they say when.
        return words == {word} and not is_unstated(word)
    return len(word) < 3 or not any(scale.startswith(word) for scale in SCALE_WORDS)  # `5 mil`


def _score_among_words(line: str, numbers: list[Written]) -> Amount | None:
    """The one score of a line such as `Solid work, 8/10`. After a colon it is a part's."""
    scores = [written for written in numbers if top_of(written.amount.unit)]
    before = line[: scores[0].start]
    is_a_parts = ":" in before and not is_a_step(_up_to_the_remark(before))
    if len({written.amount for written in scores}) > 1 or is_a_parts or _A_CHANGE.search(line):
        return None
    amount = scores[0].amount
    return None if _is_above_its_scale(amount) else replace(amount, leads=False)


def _has_a_rival(line: str, first: Written, others: list[Written], name: str) -> bool:
    """Whether a later number may as well be meant: `$64 or $31`, `3 links broke, so 6/10`."""
    ours, second = first.amount, others[0]
    families = (family_of(other.amount.unit) for other in others)
    if not ours.unit and ours.word and "score" in families:
        return True
    between = line[first.end : second.start]
    if not ours.unit:
        is_a_list = between == ", " and not (second.amount.unit or second.amount.word)
        is_a_tally = ours.word and second.amount.word and between.strip() == f"{ours.word},"
        if is_a_tally and not is_among(fold(ours.word), name):  # As in `0 major, 3 minor`.
            return True
        return is_a_list or between in (" and ", " or ", " vs ")
    if family_of(second.amount.unit) != family_of(ours.unit):
        return False
    return not _REMARK.search(between) or bool(_BEFORE_AN_ALTERNATIVE.fullmatch(between))


def _after_the_working(line: str) -> str:
    """What follows the last `=` of a calculation. `8/10 = good` is none."""
    if "=" not in line and "≈" not in line:
        return line
    working = _WORKING.match(_BRACKETED.sub(lambda match: "0" * len(match[0]), line))
    numbers = numbers_in(line, 1)
    if working is None or not numbers or stars_in(line[working.end() :]):
        return line
    (first,) = numbers
    if first.start >= working.end() and line.count(" ", 0, working.end()) > _MAX_WORDS_IN_A_NAME:
        return line  # It is a sentence that quotes a setting.
    if _A_DASH.search(line, 0, min(first.start, working.end())):  # The working is in a remark.
        return line
    if first.start < working.end() and _ANOTHER_SOLUTION.search(line, first.end, working.end()):
        return ""
    if _A_SHARE_OF.match(line):
        return line[working.end() :]
    leads = not _unknown_words(line[: first.start], "")
    is_stated_first = leads and not _is_above_its_scale(first.amount)
    return line if is_stated_first and not _A_CALCULATION.match(line) else line[working.end() :]


def _is_above_its_scale(amount: Amount) -> bool:
    top = top_of(amount.unit)
    return top is not None and amount.number > top


def _with_its_scale_and_unit(written: Written, line: str, beside: str) -> Amount | None:
    """From a bracket after it, as in `$5 (CAD millions)`, or else from its label."""
    amount, bracket = written.amount, _IN_BRACKETS.match(line, written.end)
    scale, unit = _scale_and_unit(beside)
    if bracket and all(map(_is_a_scale_or_a_currency, bracket[1].split())):
        scale, unit = _scale_and_unit(bracket[1])
        amount = replace(amount, unit=unit) if unit and amount.unit in ("", "$", "¥") else amount
    is_money = amount.unit in CURRENCIES.values()
    if scale > 1 and written.scale > 1:
        if written.scale < scale and not amount.unit:  # `1.2万` under `亿元` may mean either.
            return None
    elif scale > 1 and (amount.unit in ("", unit) or (is_money and not unit)):
        if is_money and abs(amount.number) >= _LEAST_WHOLE_SUM:
            return None
        amount = _scaled(amount, scale)
    names_its_own = amount.word and _unknown_words(amount.word, "")
    return amount if amount.unit or names_its_own else replace(amount, unit=unit)


def _is_a_scale_or_a_currency(word: str) -> bool:
    return word == "in" or word in CURRENCIES or word.lower() in SCALE_WORDS


def _scaled(amount: Amount, factor: int) -> Amount:
    def times(number: float) -> float:
        product = float(f"{number * factor:.15g}")
        return int(product) if product.is_integer() else product

    return replace(amount, number=times(amount.number), other=amount.other and times(amount.other))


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
