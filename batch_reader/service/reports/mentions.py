"""What is remembered of a find: enough to count it, and little enough to keep 100,000."""

import re
from functools import lru_cache

import msgspec

from batch_reader.service.reports.amounts import amounts_in
from batch_reader.service.reports.dates import Day, day_in
from batch_reader.service.reports.finders.finder import SECTIONS, Place
from batch_reader.service.reports.numbers import Amount
from batch_reader.service.text.wrapping import (
    bare,
    first_line,
    is_unstated,
    singled_out,
    without_marks,
)

KEPT_CHARS = 300

_DIGIT_OR_STAR = re.compile(r"[\d★☆⭐🌟]")


class Where(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    place: Place = Place.OWN
    name: int = 0  # Which of the column's names it stands under.
    section: str = ""  # Empty at the top of the report.
    is_final: bool = False  # As in `Final score`.
    is_qualified: bool = False  # As in `Score (draft)`.
    depth: int = 0
    is_revised: bool = False  # Its section is the final one by name.

    def rank(self, *, prefers_short: bool) -> tuple[int, ...]:
        """The least is best. A number, a date or a verdict is seldom a whole section."""
        is_long = prefers_short and self.place in SECTIONS and self.place < Place.PART
        is_doubtful = self.place >= Place.PART
        order = is_long, self.place, self.depth, self.is_qualified
        return is_doubtful, self.name, not self.is_final, *order


class Mention(msgspec.Struct, frozen=True, gc=False):
    text: str
    digest: int  # Of the whole value, if the text is only its start. Otherwise 0.
    where: Where
    amounts: tuple[Amount, ...]
    day: Day | None
    is_cut: bool  # The report was cut off in its first line.

    @property
    def line(self) -> str:
        """The first, without marks and wrapping."""
        return _bare_line(self.text)

    @property
    def is_unstated(self) -> bool:
        return is_unstated(self.line)


_ALONE = Where()


def mention_of(
    value: str,
    where: Where = _ALONE,
    *,
    beside: str = "",
    is_cut: bool = False,
    is_kept: bool = False,
) -> Mention:
    """`beside` is a label's bracket or a column's header, which may give a unit.

    With `is_kept` it holds all of a long value, which could not be fetched again.
    """
    if is_kept or len(value) <= KEPT_CHARS:
        return _mention(value, 0, where, beside, is_cut)
    start = without_marks(value[: 10 * KEPT_CHARS])[:KEPT_CHARS]
    if chosen := singled_out(first_line(value)):
        start = chosen
    return _mention(start, hash(value), where, beside, is_cut)


@lru_cache(maxsize=1_024)  # Labels repeat a few short values thousands of times.
def _mention(text: str, digest: int, where: Where, beside: str, is_cut: bool) -> Mention:
    line = _bare_line(text)
    if not _DIGIT_OR_STAR.search(line) or is_unstated(line):
        return Mention(text, digest, where, (), None, is_cut)
    amounts = () if _is_numbering(text) else amounts_in(line, beside)
    return Mention(text, digest, where, amounts, day_in(line), is_cut)


_NUMBERING = re.compile(
    r"\s*+(?:#{1,6} |1[.)、] ?(?=\D.*\n\s*+2[.)、])|1[.)、] ?\D{12}|[(（]1[)）] ?(?=\w))"
)


def _is_numbering(text: str) -> bool:
    """Whether it starts with a heading, or with the first entry of a list."""
    return bool(_NUMBERING.match(text))


@lru_cache(maxsize=8_192)
def _bare_line(text: str) -> str:
    return bare(first_line(text))
