"""A section is a choice only if it opens with one."""

import re

from batch_reader.service.text.folding import fold
from batch_reader.service.text.words import is_among, words_of
from batch_reader.service.text.wrapping import TICKS, bare
from batch_reader.service.values.choices.reading import is_short
from batch_reader.service.values.choices.scales import is_a_step
from batch_reader.service.values.own_verdicts import JUDGEMENTS

_LABEL = re.compile(
    r"(?:[-*+•] |> )?(?P<name>[^\n:：.。|]{1,60}+)[:：](?:\*\*(?!\S))? ?(?P<value>[^\n]*+)"
)
_TWO_CHINESE_CHARACTERS = re.compile("(?=([\u4e00-\u9fff]{2}))")
_ONLY_LINE_CHARS = 30
_MAX_LABEL_WORDS = 4
_LEAST_WORD_CHARS = 3


def after_its_own_label(section: str, heading: str) -> str:
    """The `Hold` of `**Overall rating:** Hold` under the heading Rating, or else nothing."""
    label = _LABEL.match(section)
    if label is None or len(words := words_of(fold(label["name"]))) > _MAX_LABEL_WORDS:
        return ""
    name, heading = fold(label["name"]), fold(heading)
    repeats = (word for word in _words_and_pairs(heading) if is_among(word, name))
    if words and any(len(word) >= _LEAST_WORD_CHARS or not word.isascii() for word in repeats):
        return label["value"].strip()
    return ""


def _words_and_pairs(heading: str) -> list[str]:
    """Chinese has no spaces, and most of its words are two characters."""
    return words_of(heading) + _TWO_CHINESE_CHARACTERS.findall(heading)


def after_a_bare_label(value: str) -> str:
    """The `High` of `Rating: High`, whatever it stands under. Otherwise nothing."""
    label = _LABEL.match(value) if ":" in value or "：" in value else None
    is_bare = label and fold(label["name"]).strip() in JUDGEMENTS
    return label["value"].strip() if label and is_bare else ""


def opens_with_its_choice(section: str, line: str, choice: str) -> bool:
    """In bold, in capitals, as a step of a scale, or alone on its line."""
    if is_a_step(choice):
        return True
    if section.startswith("#"):  # A heading names a part, unless it is set off too.
        return choice.isupper()
    if opens_with_a_label(section, choice):
        return False
    is_set_off = section.removeprefix("> ").startswith(("**", *TICKS)) or choice.isupper()
    is_all_of_it = "\n" not in section and line.rstrip(".。") == choice
    is_alone = is_short(line) or (is_all_of_it and len(choice) <= _ONLY_LINE_CHARS)
    return is_set_off or (is_alone and not section.startswith(("- ", "* ")))


def opens_with_a_label(section: str, choice: str) -> bool:
    """Not in `REVISE - Confidence: high`, where the choice ends before the label."""
    label = _LABEL.match(section)
    if label is None or not is_short(label["name"]):
        return False
    return len(choice) >= len(bare(label["name"].strip())) and _is_a_label(section, label)


def _is_a_label(section: str, label: re.Match[str]) -> bool:
    """`**Call:** Hold` is one. In `**Defer**: two permits are missing`, the rest is a reason."""
    name = label["name"].strip()
    if "**" in name and not name.endswith("**"):
        return name.count("**") == 1  # The colon is inside the bold text.
    is_in_a_run = _LABEL.match(section[label.end() :].lstrip()) is not None
    return is_in_a_run or is_short(label["value"].rstrip(".") or "none")
