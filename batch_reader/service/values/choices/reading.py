"""The choice that a line gives. A word is dropped only on evidence that it changes nothing."""

import re
from functools import lru_cache

from batch_reader.service.text.folding import CLOSING, UNSPACED, UNSPACED_CHARACTER, fold
from batch_reader.service.text.words import CONDITION, CURRENCY_SIGNS, is_among, words_of
from batch_reader.service.text.wrapping import bare, without_remark
from batch_reader.service.values.choices.scales import is_a_step, ranks_of

_ORNAMENTS = re.compile("[\u2600-\u27bf\u2b1b-\u2b55\U0001f000-\U0001faff\ufe0f]++ ?")
_AFTER_A_STEP = re.compile(r"[,，:：]| ?[(\[]| (?=because|since|due to)|(?=因为)")
_BEFORE_A_SECOND_STEP = re.compile(r" ?[-–,，|/] ?")
_CAPITALS = re.compile(r"[A-ZÀ-ÞА-Я]{2,}+(?:[-_/ ][A-ZÀ-ÞА-Я]{2,}+\b)*+(?=[ ,])")
# After capitals these start a circumstance, as in `AVOID for now`. A noun may belong to them, as
# in `HTTP error`.
_A_CIRCUMSTANCE = re.compile(
    rf",| [{CURRENCY_SIGNS}~]?\d| (?:at|for|on|in|into|from|as|given|because|since|due|this|now)\b"
)
# These join two halves of one verdict, as in `ACCEPT with changes` or `LOW to medium`.
_JOINS = re.compile(
    r"\W*+(?:with|and|or|to|only)\b| (?:mit|und|avec|et|con|com|met|с) |[-/+&~]| [/+&~→]|\w"
)
_SHORT = re.compile(rf"(?:[^\s{UNSPACED}]{{1,40}}+ ?|[{UNSPACED}]{{1,3}}+ ?){{1,5}}+")
_BOX = re.compile(r"(?:[-*+] )?(?:\[[ xX]\]|[☐☑☒]) ?\S")
_TICKED = re.compile(r"(?:\[[xX]\]|[☑☒])((?:(?!\[[ xX]\])[^\n☐☑☒])++)")
_BEFORE_ONE_WORD = re.compile(": |：| [-–—] ")
_WORD_CHARS = 16
_A_SUM = re.compile(rf"(?:about |~)?[{CURRENCY_SIGNS}]\d")
_SENTENCE_WORDS = 10
_ACRONYM_CHARS = 3
_MAX_WORDS = 8  # A longer text is no choice, and is not worth searching for repeated words.


@lru_cache(maxsize=8_192)
def choice_in(line: str, bold: str = "") -> str:
    """The line without its remark. `bold` is the bold text with which it starts, if any."""
    # A tick adds nothing to `Pass`, but it does to `Tests`.
    if not line.isascii() and _ORNAMENTS.search(line):
        undecorated = _without_a_remark(bare(_ORNAMENTS.sub("", line).strip()), "")
        if is_a_step(undecorated):
            return undecorated
    return _without_a_remark(line, bold)


def the_ticked_one(value: str) -> str:
    """The `Done` of `[x] Done`, also among boxes that are not ticked. Otherwise nothing."""
    if not _BOX.match(value):
        return ""
    ticked = _TICKED.findall(value.partition("\n\n")[0])
    return ticked[0].strip() if len(ticked) == 1 else ""


def _without_a_remark(line: str, bold: str) -> str:
    choice = without_remark(line)
    if step_ends := _AFTER_A_STEP.search(choice):
        step = choice[: step_ends.start()]
        if is_a_step(step) and _may_end_before(choice[len(step) :]):
            choice = step
    if ranks := ranks_of(choice.partition("/")[0]):
        choice = _with_a_second_step(choice, line, ranks)
    if _is_revised(line):
        return line
    if bold and choice.startswith(bold) and _may_end_before(choice[len(bold) :]):
        choice = bold
    elif (capitals := _capitals_of(choice)) and (
        is_a_step(capitals) or _is_before_a_circumstance(capitals, choice)
    ):
        choice = capitals
    return bare(choice).rstrip(CLOSING + "，") or line


def _is_revised(line: str) -> bool:
    """As `Hold (May) → Buy` is."""
    revised = line.replace("->", "→").rpartition("→")[2]
    return len(revised) < len(line) and is_a_step(without_remark(revised.strip()))


@lru_cache(maxsize=1_024)
def is_short(text: str) -> bool:
    """Whether it has few enough words to be a choice."""
    return bool(_SHORT.fullmatch(text))


def is_a_sentence(text: str) -> bool:
    """Whether it has far too many words to be a choice, so that its group would say nothing."""
    return (
        text.count(" ") >= _SENTENCE_WORDS
        or len(UNSPACED_CHARACTER.findall(text)) > 3 * _SENTENCE_WORDS
    )


def shorter_form(choice: str, name: str) -> str:
    """What the choice may stand for: `SKIP` for `SKIP it`, or `High` for `High risk` under Risk.

    It does so only where that is a step of a scale, or the whole value of another report.
    """
    if _A_SUM.match(choice):
        return ""
    name, ranks = fold(name), ranks_of(choice)
    own = " ".join(word for word in choice.split() if not _is_in_the_name(word, name))
    if own and own != choice and (not ranks or ranks & ranks_of(own)):
        return own
    if ranks or _is_revised(choice):
        return ""
    if (ornament := _ORNAMENTS.match(choice)) and choice.isupper():
        return choice[ornament.end() :]
    if (ornament := _ORNAMENTS.search(choice, 1)) and ornament.end() == len(choice):
        return choice[: ornament.start()].rstrip()
    for ending in UNSPACED_CHARACTER.finditer(choice, 1, min(len(choice) - 1, _MAX_WORDS)):
        if choice[ending.start() :] in name:
            return choice[: ending.start()]
    return _capitals_of(choice)


@lru_cache(maxsize=1_024)
def _is_in_the_name(word: str, name: str) -> bool:
    return is_among(fold(word), name)


@lru_cache(maxsize=1_024)
def may_repeat_its_subject(choice: str) -> bool:
    """A subject is a name at the choice's end, so it starts with a capital."""
    _, *later = choice.split() or [""]
    if not 0 < len(later) < _MAX_WORDS or later[-1][0].islower():
        return False
    return any(word[0].isupper() for word in later) and not is_a_step(choice)


def without_its_subject(choice: str, subject: str) -> str:
    """`BUY` for `BUY ACME`, where the item's key or the report's heading says Acme."""
    subject, words = fold(subject), choice.split()

    def is_the_subject(word: str) -> bool:
        parts = words_of(fold(word))
        return bool(parts) and all(is_among(part, subject) for part in parts)

    if is_the_subject(words[0]):  # Then the subject may spell out the verdict itself.
        return choice
    end = len(words)
    while is_the_subject(words[end - 1]):
        end -= 1
    kept, dropped = " ".join(words[:end]), " ".join(words[end:])
    ends_in_mid_phrase = not (is_a_step(kept) or kept.isupper() or end == 1) or kept[-1] in "/&+"
    if dropped[:1].isupper() and not ends_in_mid_phrase and _may_end_before(f" {dropped}"):
        return kept
    return choice


def with_a_value_after_it(choice: str, line: str) -> str:
    """`task type: procedure` is a label and its value, as one word is seldom a remark."""
    value = _BEFORE_ONE_WORD.match(line, len(choice)) if line.startswith(choice) else None
    if value is None or is_a_step(choice) or choice.isupper():
        return choice
    word = without_remark(line[value.end() :])
    is_a_value = is_a_step(word) or (" " in choice and word.isalpha() and len(word) < _WORD_CHARS)
    return line[: value.end() + len(word)] if is_a_value else choice


def _capitals_of(choice: str) -> str:
    capitals = _CAPITALS.match(choice)
    if capitals is None or is_a_step(choice):
        return ""
    is_a_negation = CONDITION.search(fold(capitals[0])) and choice[capitals.end()] != ","
    rest = choice[capitals.end() :]
    return capitals[0] if _may_end_before(rest) and not is_a_negation else ""


def _is_before_a_circumstance(capitals: str, choice: str) -> bool:
    is_an_acronym = len(capitals) <= _ACRONYM_CHARS  # As in `MS in Physics`.
    return not is_an_acronym and bool(_A_CIRCUMSTANCE.match(choice, len(capitals)))


def _may_end_before(rest: str) -> bool:
    """Not before a condition, a negation or another half of the verdict."""
    rest = fold(rest)
    start = rest.lstrip(" ,(|-")
    if _JOINS.match(rest) and not rest.startswith("因为"):
        return False
    is_another_step = rest.startswith(" ") and is_a_step(without_remark(start))
    return not (CONDITION.match(start) or is_another_step)


def _with_a_second_step(choice: str, line: str, ranks: frozenset[tuple[int, int]]) -> str:
    """`Medium - High` is a value of its own, and `Hold / 持有` says one step twice."""
    first = choice.partition("/")[0].rstrip()
    joint = _BEFORE_A_SECOND_STEP.match(line, len(first)) if line.startswith(first) else None
    if joint is None:
        return choice
    second = without_remark(line[joint.end() :])
    theirs = ranks_of(second)
    if ranks & theirs:
        return first
    shares_a_scale = {scale for scale, _ in ranks} & {scale for scale, _ in theirs}
    return line[: joint.end() + len(second)] if shares_a_scale else choice
