"""The few words or phrases with which most of a field's values start."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from batch_reader.service.reports.choices import choice_key
from batch_reader.service.reports.loose import UNSPACED
from batch_reader.service.reports.values import starts_with_word

FITTING_SHARE = 0.8  # Of the sampled values, for a typed column to be offered.
MAX_CHOICES = 8

_MAX_WORDS = 3
_MAX_UNSPACED_CHARS = 6
_PHRASE = re.compile(r"""[(\["']?(\w(?:[\w'’&+ -]*?))(?: [-–—] |(?!://)[^\w'’&+ -]|$)""")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_NO_VERDICT = re.compile(
    r"(?:the|an|this|these|it|we|in|to|of|for|based|there|see|first|so|however|overall)\b|[ai] ",
    re.I,
)
_NEGATION = re.compile(r"(?:not?|non|very|strong(?:ly)?|do|does|partial(?:ly)?)", re.IGNORECASE)

# Well-known scales, from the lowest. The words of one step stand together.
_SCALES = (
    "none|negligible, very low|minimal, low, medium low, medium|moderate|med, medium high, "
    "elevated, high, very high|severe, critical|extreme",
    "info|informational, trivial, minor, moderate, major, critical, blocker",
    "very poor, poor|bad|weak, fair|average|adequate, good|strong, very good, excellent",
    "strong sell, sell, underweight, hold|neutral, overweight, buy, strong buy",
    "very negative, negative|bearish, neutral|mixed, positive|bullish, very positive",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very unlikely, unlikely, possible, likely, very likely",
    "small, medium, large",
    "easy, medium|moderate, hard|difficult",
    "无, 极低, 低|低风险, 较低|中低, 中|中等|中风险, 较高|中高, 高|高风险, 极高|严重",
    "差, 一般|中, 良|良好, 优|优秀",
    "卖出, 减持, 持有|中性, 增持, 买入",
    "消极|负面, 中性, 积极|正面",
)
_STEPS = [
    {word: step for step, words in enumerate(scale.split(", ")) for word in words.split("|")}
    for scale in _SCALES
]


def likely_choices(lines: Sequence[str], *, are_sections: bool) -> list[str]:
    """Each in its commonest spelling. Empty where the values are too varied."""
    phrases = [match[1].strip() for line in lines if (match := _PHRASE.match(line))]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    short = Counter(choice_key(each) for each in phrases if _is_short(each))
    for phrase in phrases:
        is_a_word = any(map(str.isalpha, phrase))
        if (
            is_a_word
            and not _NO_VERDICT.match(phrase)
            and (start := _verdict_in(phrase, short, are_sections))
        ):
            spellings[choice_key(start)][start] += 1
    # Once is enough for a step of a known scale. Off such a scale, so it is for a whole value.
    known = set[str]().union(*_STEPS)
    is_a_scale = len(known & spellings.keys()) > 1
    whole = known if is_a_scale else {choice_key(line).rstrip(".。") for line in lines} | known
    likely = [counts for key, counts in spellings.items() if counts.total() > 1 or key in whole]
    largest = sorted(likely, key=lambda counts: -counts.total())
    letters = [counts for counts in largest if len(next(iter(counts))) == 1]
    # The letters of a multiple choice are offered whole, however many there are.
    largest = letters if len(letters) > MAX_CHOICES else largest[:MAX_CHOICES]
    # Values that never repeat are names, however few.
    repeat = sum(counts.total() for counts in largest) >= 2 * len(largest)
    return (
        [counts.most_common(1)[0][0] for counts in largest] if repeat and len(largest) > 1 else []
    )


def in_their_order(choices: Sequence[str]) -> tuple[list[str], bool]:
    """And whether they form a well-known scale."""
    if all(len(choice) == 1 and choice.isascii() for choice in choices):
        return sorted(choices), False
    keys = {choice: choice_key(choice) for choice in choices}
    for steps in _STEPS:
        ranks = {choice: steps[key] for choice, key in keys.items() if key in steps}
        if len(set(ranks.values())) == len(choices):
            return sorted(choices, key=ranks.__getitem__), True
    return list(choices), False


def _is_short(phrase: str) -> bool:
    if _IS_UNSPACED.search(phrase):
        return len(phrase) <= _MAX_UNSPACED_CHARS
    return len(phrase.split()) <= _MAX_WORDS


def _verdict_in(phrase: str, short: Counter[str], is_a_section: bool) -> str | None:
    """`BUY UNH` gives `BUY`, but `Strong buy` and `United States` stay whole."""
    key, words = choice_key(phrase), phrase.split()
    is_known = any(key in steps for steps in _STEPS)
    if key in short and (is_known or len(words) == 1):
        return phrase
    for count in range(min(len(words) - 1, _MAX_WORDS), 0, -1):
        start = " ".join(words[:count])
        stands_alone = choice_key(start) in short and starts_with_word(key, choice_key(start))
        if stands_alone and not _NEGATION.fullmatch(start):
            return start
    if short[key] > 1:
        return phrase
    if is_a_section:  # The first word of its prose is no verdict, however often it is the same.
        return None
    if words[0].isupper():
        return words[0]
    return phrase if key in short else None
