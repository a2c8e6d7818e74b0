"""A sentence that states a value, `The answer is (C)`, or a name with its amount behind it.

Any sentence can look like one, so it counts only where its value fits the field's kind.
"""

import re
from collections import deque
from collections.abc import Iterable

from batch_reader.service.reports.entries import Entry, Place, span_of
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import ANSWERS, Name
from batch_reader.service.text.folding import UNSPACED
from batch_reader.service.text.words import CURRENCY_SIGNS
from batch_reader.service.text.wrapping import MAX_COMPARED_CHARS, boxed_or_bracketed

_FLAGS = re.VERBOSE | re.IGNORECASE
# After any other word the sentence may be about another one: "last year's score", "a wrong answer".
_ITS_OWN = re.compile(
    rf"""(?: \A | [^\w\s'’/] | (?<![^\W{UNSPACED}])
        (?: the(?:\ above)?|my|our|its|so|thus|therefore|hence|final|overall|total|correct|right
          | best|likely|closest|appropriate|accurate | d(?:er|ie|as)|het|de|l[ae]|el )
      | 所以|因此|故|最终|最后|正确|总体|综合|本题|的|最終|総合|の|따라서|그러므로 ) [\s*_]*+ \Z""",
    _FLAGS,
)
_ANOTHERS = re.compile(
    r"""(?: \b (?: previous|prior|last\ year['’]s|old|former|earlier|rival\w*|competitor\w*|peers?
          | average|median|consensus|industry|sector|if|minimum|maximum|not|(?:change|rise|fall)\ in
          | (?:increase|decrease)\ in|less|plus|minus|by ) (?:['’]s?)? \W*+
      | (?:原|前次?|上次|去年|同期|平均|行业|对手|最[高低]|若|如果) .{0,2}
      | [-+/=]\ ? (?<=\S\ [-+/=]\ ) ) \Z""",
    _FLAGS,
)
_IS = re.compile(
    r"""[*_"”]*+ (?: \ (?:to|for|of) \ (?: this\ \w++ | the\ (?:question|problem|blank) )
      | \ (?:here|score|rating) )?
    (?: \ \( [^()\n]{1,40}+ \) )?
    (?: \ (?: is | ist | est? | é | (?:would|will|should|must)\ be )
        (?:,?\ (?:therefore|thus|(?:most\ )?likely),?)?
        (?:\ (?:to|an?)(?=\ [*"“a-z]\S))? (?![a-z]) [*_]*+ [:：]?
      | (?!\ :\d) \ ?[:：=] | (?:应该?|就)? [是为為选] [:：]? | は[、:：]? | [은는]\  )""",
    _FLAGS,
)
_GIVEN = re.compile(
    r"\b(?:giv|assign|award|receiv|deserv|earn|merit)[a-z]*+ [^.]{0,40}?"
    r"\ban? (?:overall |final )?\Z"
)
_MONEY = rf"""(?: (?-i:[A-Z]{{0,3}})[{CURRENCY_SIGNS}] | (?-i:USD|EUR|RMB|CNY) | 人民币 ) \ ? \d
    | \d[\d.,]*+ (?:\ ?[-~至到]\ ?\d[\d.,]*+)? \ ?[余多]?[千万亿百]{{0,2}}
      (?:[美港欧日]?元|美金|港币|dollars|euros)"""
_AMOUNT = rf"""[\s*_~≈]*+ (?:(?:about|around|approximately|roughly)\ |大?约为?)? [*~-]*+
    (?: (?P<money> {_MONEY} ) | [★⭐]
      | \d[\d.]*+ \ ? (?: % | 分(?!钟) | 倍 | (?:/|out\ of)\ ?\d ) )"""
_AN_AMOUNT = re.compile(_AMOUNT, _FLAGS)
# What may stand between a name and its amount.
_LINK = re.compile(
    rf"""[*_"”]*+ (?: \ ?[(（][^()（）\n]{{1,40}}+[)）] )?
    (?: (?:\ (?:amount|value|figure)(?:\ \([^()\n]{{1,40}}+\))?)?
        (?: \ (?:for|of|in|at|as\ of) \ [^\n$.;:=]{{1,60}}? )?
        \ (?: is|was|were|are|total(?:l?ed|s)|(?:stands|stood|remains)\ at|reached )
      | \ (?: of|at|(?:from\ \S++\ )?to )
      | (?:[由从][^\s，。]{{1,14}}?)? (?:[上下]调|调整|提[高升]|维持)? (?:[为是至到在]|达到?)?
      | \ ?[(（] ) (?={_AMOUNT})""",
    _FLAGS,
)
# The name and a figure fill a line, or a part of it between bars: `Score ..... 8`, `| Score 8 |`.
_STARTS_A_PART = re.compile(r"(?:\A|[|│·]|\*\*[:：]|[:：]\*\*)[-\s*_]*+\Z")
_FILLS_ITS_PART = re.compile(
    rf"[ \t*_.…|│]++([-+~{CURRENCY_SIGNS}]{{0,2}}\d[^\s|│]{{0,12}}+)"
    r"(?: \([^()\d\n]{1,20}+\))?[ \t\r]*+(?![^\n|│·])"
)
# A count and its name fill such a part too: `58 incidents`.
_A_COUNT = re.compile(r"(?:\A|[|│·;:]|, |\d [a-z]++ )[-\s*_]*+(\d{1,3}(?:,\d{3})++|\d++)[*_]*+ \Z")
_ENDS_A_PART = re.compile(r"[*_. \t\r]*+(?![^\n|│·;])|,? \d++ [a-z]")
_A_SCORE_FOR = re.compile(r"(?:score|rating) of (\d[\d./]*+(?: out of \d++)?) (?:for|in|on) \Z")
_SENTENCE = re.compile(r"(?:[^\n.。]|\.(?! )){0,200}+")
_SPACE = re.compile(r"(?:[\s*]|\\\[|\$\$)*+")
_MAX_TRIED = 200  # Of the places where a name stands, the last so many are looked at.
_NEAR = 70  # Characters that are looked at before the name.


def entries_in(layout: Layout, name: Name, lines: Iterable[tuple[int, int]]) -> list[Entry]:
    """On these lines, each given by its start and its end."""
    text, entries = layout.prose_and_data, []
    box = text.rfind("\\boxed{") if name.key in ANSWERS else -1
    if box >= 0 and (span := span_of(text, box, line_end(text, box))):
        entries.append(Entry(*span, Place.SENTENCE, name.text))
    places = (
        (line, words) for line, end in lines for words in name.as_words.finditer(text, line, end)
    )
    for line, words in deque(places, _MAX_TRIED):
        before = text[max(line + 1, words.start() - _NEAR) : words.start()]
        stated = _value_after_the_name(text, name, before, words.end())
        if stated := stated or _value_before_the_name(text, before, *words.span()):
            place, start, end = stated
            if place is Place.PHRASE and layout.prose[words.start()] == "\0":
                continue  # A fence holds what a program printed.
            if span := span_of(text, start, min(end, start + MAX_COMPARED_CHARS)):
                entries.append(Entry(*span, place, name.text))
    return sorted(entries, key=lambda entry: entry.start)


def _value_after_the_name(
    text: str, name: Name, before: str, name_end: int
) -> tuple[Place, int, int] | None:
    """The kind of place, and where the value starts and ends. `before` precedes the name."""
    verb = _IS.match(text, name_end)
    if verb and _ITS_OWN.search(before):  # The score is 7
        space = _SPACE.match(text, verb.end())  # The value may stand on the next line.
        # A report names many sums of money, so a later one corrects no earlier one.
        amount = name.key not in ANSWERS and _AN_AMOUNT.match(text, verb.end())
        place = Place.PHRASE if amount and amount["money"] else Place.SENTENCE
        end = line_end(text, space.end() if space else verb.end())
        if before.endswith("(") and (bracket := text.find(")", name_end, end)) >= 0:
            end = bracket
        return place, verb.end(), end
    if text.startswith(" of ", name_end) and _GIVEN.search(before):  # I give it a score of 7
        return Place.SENTENCE, name_end + len(" of "), line_end(text, name_end)
    if (figure := _FILLS_ITS_PART.match(text, name_end)) and _STARTS_A_PART.search(before):
        return Place.PHRASE, *figure.span(1)
    link = _LINK.match(text, name_end)
    sentence = _SENTENCE.match(text, link.end() if link else name_end)
    if sentence and link and not _ANOTHERS.search(before):  # A target of $40
        return Place.PHRASE, *sentence.span()
    if sentence and boxed_or_bracketed(sentence[0]):  # Verdict [[A]]
        return Place.SENTENCE, *sentence.span()
    return None


def _value_before_the_name(
    text: str, before: str, name_start: int, name_end: int
) -> tuple[Place, int, int] | None:
    figure = _A_SCORE_FOR.search(before)  # A score of 4 for clarity
    if figure is None and _ENDS_A_PART.match(text, name_end):
        figure = _A_COUNT.search(before)
    if figure is None:
        return None
    offset = name_start - len(before)
    return Place.PHRASE, offset + figure.start(1), offset + figure.end(1)
