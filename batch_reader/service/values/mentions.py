"""What is remembered of a find: enough to count it, and little enough to keep 100,000."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from batch_reader.service.reports.entries import SECTIONS, Entry, Place
from batch_reader.service.text.emphasis import opening_in_bold
from batch_reader.service.text.wrapping import (
    bare,
    boxed_or_bracketed,
    first_line,
    is_unstated,
    without_marks,
)
from batch_reader.service.values.choices.reading import (
    choice_in,
    is_short,
    shorter_form,
    the_ticked_one,
    with_a_value_after_it,
)
from batch_reader.service.values.choices.sections import (
    after_a_bare_label,
    after_its_own_label,
    opens_with_a_label,
    opens_with_its_choice,
)
from batch_reader.service.values.dates.reading import Day, day_in
from batch_reader.service.values.numbers.digits import Amount
from batch_reader.service.values.numbers.words import amount_in, amount_of_a_figure

KEPT_CHARS = 300

BULLET = r"(?:[-*+•] |\d{1,3}[.)、] ?(?!\d)|[(（]\d{1,2}[)）] ?)"

_CHOICE_CHARS = 100
_A_LIST = re.compile(
    rf"""\[(?:\]|"|\{{"|')|(?:[^\n]*[:：][*\s]*\n)?\s*+{BULLET}(?:.*\n\s*+\S|.{{30}})"""
)
# A heading, or the first entry of a list.
_NUMBERING = re.compile(
    r"\s*+(?:#{1,6} |1[.)、] ?(?=\D.*\n\s*+2[.)、])|1[.)、] ?\D{12}|[(（]1[)）] ?(?=\w))"
)
_SUBHEADING = re.compile("#{1,6} ")
_IS_NO_CHOICE = re.compile(r"""\||\{"|1[.)、] ?\D.*\n\s*+2[.)、]""")  # A table, JSON or a list.
_IS_CODE = re.compile(r"```|\\(?:label|begin|add|item|par)")
_ONE_LABEL = re.compile(r"(?!\{)[^\n:：]{1,30}+[:：](?!//)[^\n:：]{1,60}+")
_A_LATER_FIGURE = re.compile(r"\n[ \t]*+(?:[-*+•] |[^\n:：]{1,60}+[:：])[^\n\d]{0,60}+\d")
_LABELLED_BY_A_PERIOD = re.compile(r"[^\n:：\d]{0,30}+\d[^\n:：]{0,30}+[:：][^\n\d]{0,20}+\d")
_SEVERAL_IN_JSON = re.compile(r"""\{["']|\[(?:\{|"[^"]*+",|[-\d.]++, ?[-\d.]++.*\]$)""")
_ONLY_A_FIGURE = re.compile(r"[$€£]?[0-9]{1,3}+(?:[.,][0-9]{1,3}+)?(?:[KMB%]|/(?:5|10|100))?")
_DIGIT_OR_STAR = re.compile(r"[\d★☆⭐🌟]")


class Where(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    place: Place = Place.OWN
    name: int = 0  # Which of the column's names it stands under.
    section: str = ""  # Empty at the top of the report.
    is_final: bool = False  # As in `Final score`.
    is_qualified: bool = False  # As in `Score (draft)`.
    depth: int = 0
    is_revised: bool = False  # Its section is the final one by name.
    is_concluding: bool = False  # Its section sums up by name.
    is_in_prose: bool = False  # And not in JSON or YAML, or a value by itself.

    @property
    def is_of_the_whole(self) -> bool:
        return not self.section or self.is_revised or self.is_concluding

    def rank(self, *, prefers_short: bool) -> tuple[int, ...]:
        """The least is best. A number, a date or a verdict is seldom a whole section."""
        is_long = prefers_short and self.place in SECTIONS and self.place < Place.PART
        is_doubtful = self.place >= Place.PART
        order = is_long, self.place, self.depth, self.is_qualified
        return is_doubtful, self.name, not self.is_final, *order


class Mention(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """One value of one report, read at once as each kind that it could be."""

    text: str
    digest: int  # Of the whole value, if the text is only its start. Otherwise 0.
    where: Where
    line: str  # The first, without marks and wrapping.
    choice: str  # That line without its remark. Empty if it can be no choice.
    shorter: str  # What it stands for, if the batch bears that out.
    amount: Amount | None
    day: Day | None
    is_unstated: bool  # It says that there is no value, as `N/A` does.
    is_cut: bool  # The report was cut off in its first line.
    is_a_list: bool
    entries: tuple[str, ...] | None = None  # Where its text alone does not tell them.
    is_of_records: bool = False  # It lists the differing values of several records.


class Found(NamedTuple):
    entry: Entry  # It has the whole value, where the mention may have only its start.
    mention: Mention


class Setting(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """What stands around a value, as far as that decides how it is read."""

    name: str = ""
    beside: str = ""  # A label's bracket or a column's header, which may give a unit.
    bold: str = ""  # The bold words with which it starts.
    verdict: str = ""  # What an object of JSON or YAML stands for.
    score: str = ""  # One that follows the reasons for it.
    is_inline: bool = False  # It stands on its label's line, so a `+` is no bullet.
    is_cut: bool = False


_ALONE, _NO_SETTING = Where(), Setting()


def mention_of(
    value: str, where: Where = _ALONE, setting: Setting = _NO_SETTING, *, keep_whole: bool = False
) -> Mention:
    """A value, read as each kind that it could be. A long one keeps only its start and a hash.

    `keep_whole` is for a long value that could not be fetched again.
    """
    if keep_whole or len(value) <= KEPT_CHARS:
        return _mention(value, 0, where, setting)
    start = (
        boxed_or_bracketed(first_line(value))
        or without_marks(value[: 10 * KEPT_CHARS])[:KEPT_CHARS]
    )
    return _mention(start, _digest_of(value), where, setting)


def _digest_of(value: str) -> int:
    """Unlike `hash`, it is the same in every process."""
    return int.from_bytes(sha256(value.encode(errors="replace")).digest()[:8]) or 1


@lru_cache(maxsize=1_024)  # Labels repeat a few short values thousands of times.
def _mention(text: str, digest: int, where: Where, setting: Setting) -> Mention:
    if _ONLY_A_FIGURE.fullmatch(text):
        return _of_a_figure(text, where, setting)
    value, bold = text, setting.bold or opening_in_bold(text)
    is_a_section = where.place in SECTIONS
    may_repeat_its_name = is_a_section or _ONE_LABEL.fullmatch(text)
    after = after_its_own_label(text, setting.name) if may_repeat_its_name else ""
    if after := setting.verdict or after or after_a_bare_label(text):
        value, bold, is_a_section = after, opening_in_bold(after), False
    has_a_sign = setting.is_inline and value.startswith(("+ ", "- ")) and "\n" not in value
    line = bare(value[:2] + first_line(value[2:]) if has_a_sign else first_line(value))
    unstated, amount, day = is_unstated(line), None, None
    if _DIGIT_OR_STAR.search(line) and not unstated:
        day = day_in(line)
        if not (_NUMBERING.match(value) or _SEVERAL_IN_JSON.match(value)):
            amount = amount_in(line, setting.name, setting.beside)
        if amount and _is_one_of_several(amount, value):
            amount = None
    if amount and is_a_section and not (amount.unit or is_short(choice_in(line))):
        amount = None  # A sentence may start with any count.
    if setting.score and not (amount and amount.leads):
        score = amount_in(setting.score, setting.name)
        amount = score and replace(score, leads=False)
    choice, shorter = _choice_and_shorter(value, line, bold, setting.name, is_a_section)
    if after and amount and amount.leads and "\n" in text:  # Its verdict may follow its score.
        choice, shorter = "", ""
    return Mention(
        text=text,
        digest=digest,
        where=where,
        line=line,
        choice=choice,
        shorter=shorter,
        amount=amount,
        day=day,
        is_unstated=unstated,
        is_cut=setting.is_cut,
        is_a_list=value is text and bool(_A_LIST.match(text)),
    )


def _choice_and_shorter(
    value: str, line: str, bold: str, name: str, is_a_section: bool
) -> tuple[str, str]:
    if ticked := the_ticked_one(value):
        line, bold, is_a_section = bare(ticked), opening_in_bold(ticked), False
    elif _IS_NO_CHOICE.match(value) or _IS_CODE.match(line):
        return "", ""
    elif value.startswith("#") and (subheading := _SUBHEADING.match(line)):
        line = bare(line[subheading.end() :])
    choice = choice_in(line, bold)
    if is_a_section and not opens_with_its_choice(value, line, choice):
        may_be_one = is_short(choice) and not opens_with_a_label(value, choice)
        return "", choice if may_be_one and not _A_LIST.match(value) else ""
    if (whole := with_a_value_after_it(choice, line)) != choice:
        return whole, choice
    return choice, shorter_form(choice, name) if 0 < len(choice) < _CHOICE_CHARS else ""


def _of_a_figure(text: str, where: Where, setting: Setting) -> Mention:
    """It has no marks, remark or words, and so is read in half the time."""
    return Mention(
        text=text,
        digest=0,
        where=where,
        line=text,
        choice=text,
        shorter="",
        amount=amount_of_a_figure(text, setting.name, setting.beside),
        day=None,  # It is too short for a year.
        is_unstated=False,
        is_cut=setting.is_cut,
        is_a_list=False,
    )


def _is_one_of_several(amount: Amount, text: str) -> bool:
    """Whether it is the first of some alternatives, such as a best and a worst case."""
    has_a_label = not amount.leads or _LABELLED_BY_A_PERIOD.match(text)
    return bool(has_a_label and _A_LATER_FIGURE.search(text))
