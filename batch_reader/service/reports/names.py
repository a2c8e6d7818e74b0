"""How the name of a key, a label or a heading is spelled, and when two are the same."""

import re
from functools import cached_property, lru_cache

from batch_reader.service.reports import anchors
from batch_reader.service.reports.loose import UNSPACED, fold

_SEPARATORS = re.compile(r"[-_ ]+")
_DECORATION = re.compile(r"^[\W_]+")
_SIGN = re.compile(r"[\s*_`]*+([$€£¥%])")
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
# Bullets, emphasis and numbering. Ruling out only the usual letters is twice as quick as all.
_BEFORE_A_NAME = r"[^\nA-Za-z\u4e00-\u9fff]{0,40}?"
_REMEMBERED_CHARS = 100
_STARTS_UNSPACED = re.compile(f"[{UNSPACED}]")


def name_key(name: str) -> str:
    """Loose, with `_` and `-` as spaces, and without a leading emoji or a closing colon."""
    return (_remembered_key if len(name) <= _REMEMBERED_CHARS else _key)(name)


def _key(name: str) -> str:
    return _DECORATION.sub("", _SEPARATORS.sub(" ", fold(name))).rstrip(" :")


_remembered_key = lru_cache(maxsize=1_024)(_key)  # Thousands of reports spell the same few names.


def sign_of(name: str) -> str:
    """What tells `$ change` from `% change`, though both are a `change`."""
    sign = _SIGN.match(name)
    return sign[1] if sign else ""


def without_numbering(heading: str) -> str:
    numbering = _NUMBERING.match(heading)
    return heading[numbering.end() :] if numbering else heading


class Name:
    """A name to look up in many reports."""

    def __init__(self, spelling: str) -> None:
        self.key = name_key(spelling)
        self.path = tuple(map(name_key, spelling.split(".")))
        self.sign = sign_of(spelling)

    def is_spelled(self, spelling: str) -> bool:
        return name_key(spelling) == self.key and (not self.sign or sign_of(spelling) == self.sign)

    @cached_property
    def as_words(self) -> re.Pattern[str]:
        """Matches the name in a sentence."""
        words = "[-_ ]".join(map(re.escape, self.key.split()))
        return re.compile(rf"(?<![a-z]){words}(?![a-z])", re.IGNORECASE)

    def may_be_words_of(self, text: str) -> bool:
        """A quick look, for what `as_words` matches."""
        return any(pattern.search(text) for pattern in self._plain_anchors)

    @cached_property
    def _plain_anchors(self) -> list[re.Pattern[str]]:
        return anchors.in_either_case(max(self.key.split(), key=len))

    @cached_property
    def anchor(self) -> re.Pattern[str]:
        """Matches on every line that could hold the name."""
        return anchors.inside(max(self.path[-1].split() or self.key.split(), key=len))

    @cached_property
    def line_start(self) -> re.Pattern[str]:
        """Matches the line break before every line that could start with the name."""
        return re.compile(rf"\n{_BEFORE_A_NAME}{anchors.start_of(self.key.split()[0])}")

    def starts_a_word_of(self, key: str) -> bool:
        return bool(self._in_a_heading.search(key))

    @cached_property
    def _in_a_heading(self) -> re.Pattern[str]:
        word_start = "" if _STARTS_UNSPACED.match(self.key) else rf"(?<![^\W{UNSPACED}])"
        return re.compile(word_start + re.escape(self.key))
