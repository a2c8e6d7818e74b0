"""How the name of a key, a label or a heading is spelled, and when two are the same."""

import re
from functools import cached_property

from batch_reader.service.reports.loose import UNSPACED, Phrase, fold

_SEPARATORS = re.compile(r"[-_ ]+")
_DECORATION = re.compile(r"^[\W_]+")
_NUMBERING = re.compile(
    r"""[\W_]*+
    (?: (?i:part|section|chapter|step) \ (?:\d{1,3}|[IVX]{1,5}) \b [.:：)]?
      | \d{1,3} (?:\.\d{1,3})*+ (?: [.、．)）:：] | (?=\s) | (?=[^\x00-\x7f]) )
      | (?:[IVX]{1,5}|[A-Za-z]) [.)] (?=\s)
      | 第 [一二三四五六七八九十\d]{1,3} (?:部分|[章节]) [、:：]?
      | [一二三四五六七八九十]{1,3} [、.．)）:：\s]
    ) \s*+""",
    re.VERBOSE,
)
_STARTS_UNSPACED = re.compile(f"[{UNSPACED}]")


def name_key(name: str) -> str:
    """Loose, with `_` and `-` as spaces, and without a leading emoji or a closing colon."""
    return _DECORATION.sub("", _SEPARATORS.sub(" ", fold(name))).rstrip(" :")


def without_numbering(heading: str) -> str:
    numbering = _NUMBERING.match(heading)
    return heading[numbering.end() :] if numbering else heading


class Name:
    """A name to look up in many reports."""

    def __init__(self, spelling: str) -> None:
        self.key = name_key(spelling)
        self.path = tuple(map(name_key, spelling.split(".")))

    @cached_property
    def anchor(self) -> re.Pattern[str]:
        """Matches on every line that could hold the name."""
        return Phrase(max(self.key.split(), key=len)).anchor

    def starts_a_word_of(self, key: str) -> bool:
        return bool(self._in_a_heading.search(key))

    @cached_property
    def _in_a_heading(self) -> re.Pattern[str]:
        word_start = "" if _STARTS_UNSPACED.match(self.key) else rf"(?<![^\W{UNSPACED}])"
        return re.compile(word_start + re.escape(self.key))
