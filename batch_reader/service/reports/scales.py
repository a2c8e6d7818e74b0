"""Words that have a usual order, such as low, medium and high."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from batch_reader.service.reports.choices import Choices, Chosen, choice_key
from batch_reader.service.text.folding import UNSPACED

# From the lowest step. `|` joins values of one step, and `=` the spellings of one value.
_SCALES = (
    "none=无=无风险|negligible, very low=极低|minimal, low=低=低风险, "
    "medium low=low medium=较低=中低, medium=moderate=med=中=中等=中风险, "
    "medium high=较高=中高|elevated, high=高=高风险, very high=极高=很高|severe=严重, "
    "critical|extreme",
    "info=informational, trivial, minor, moderate, major, critical, blocker",
    "very poor=很差, poor=差=较差|bad|weak, fair=一般=中=中等|average|adequate, "
    "good=良=良好=好|strong, very good, excellent=优=优秀|outstanding",
    "strong sell=强烈卖出, sell=卖出, underweight=减持|reduce, hold=持有|neutral=中性|观望, "
    "overweight=增持|accumulate, buy=买入, strong buy=强烈买入",
    "very negative, negative=消极=负面|bearish=看空=看跌, cautious=谨慎, neutral=中性|mixed, "
    "constructive=建设性, positive=积极=正面|bullish=看多=看涨, very positive",
    "strong reject, reject=rejected=拒绝, weak reject=borderline reject, major revision, "
    "borderline, minor revision, weak accept=borderline accept, "
    "accept=accepted=接受|approve=approved, strong accept",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very unlikely, unlikely, possible, likely, very likely",
    "small, medium, large",
    "easy=简单=容易, medium=moderate=中等, hard=difficult=困难",
    "fail=failed=不通过=未通过=不合格, partial, pass=passed=通过=合格",
    "incorrect=wrong=错误, partially correct=部分正确, correct=正确",
    "no=否, partial=partially, yes=是",
    "false, true",
)
# After a step, these make a verdict of its own: `Accept with changes`, `No lawsuits`.
_OWN_VERDICT = re.compile(
    r"[ ,]*+(?:with(?:out)?|if|unless|after|pending|subject|until|to|or|not)\b"
)
_NEEDS_NOTHING_AFTER = ("no", "none", "无", "partial", "partially")
_A_WORD = re.compile(r" ?\w")
_RUNS_ON = re.compile(f"(?!风险|[度级等])[{UNSPACED}]")  # 中国 does not start with the step 中.
_LOOKED_AT = 200  # Different values, the commonest, from which the scale is told.


class Scale:
    def __init__(self, written: str) -> None:
        steps = [[value.split("=") for value in step.split("|")] for step in written.split(", ")]
        self._choices = Choices([value for step in steps for value in step])
        self.ranks = {value[0]: rank for rank, step in enumerate(steps) for value in step}
        self.starts = tuple(word for step in steps for value in step for word in value)

    def step_in(self, line: str) -> Chosen | None:
        """The step that a value starts with, if all that follows is a remark."""
        return _step_in(self._choices, line)


@lru_cache(maxsize=16_384)
def _step_in(choices: Choices, line: str) -> Chosen | None:
    chosen = choices.at_the_start(line)
    if chosen is None or _OWN_VERDICT.match(chosen.rest):
        return None
    if chosen.written.lower() in _NEEDS_NOTHING_AFTER and _A_WORD.match(chosen.rest):
        return None
    return None if len(chosen.written) == 1 and _RUNS_ON.match(chosen.rest) else chosen


SCALES = tuple(map(Scale, _SCALES))
_BEFORE_A_STEP = re.compile(r"\W*+")


def scale_of(values: Mapping[str, int]) -> Scale | None:
    """The one that most of these values, each with its count, are on."""
    commonest = Counter(values).most_common(_LOOKED_AT)
    keys = [_BEFORE_A_STEP.sub("", choice_key(value[:40]), 1) for value, _ in commonest]
    best, most = None, sum(count for _, count in commonest) / 2 - 0.5
    for scale in SCALES:
        steps, stands_alone = Counter[str](), False
        for (value, count), key in zip(commonest, keys, strict=True):
            if key.startswith(scale.starts) and (chosen := scale.step_in(value)):
                steps[chosen.choice] += count
                stands_alone |= not _A_WORD.match(chosen.rest.removeprefix(" risk"))
        if steps.total() > most and (stands_alone or len(steps) > 1):
            best, most = scale, steps.total()
    return best
