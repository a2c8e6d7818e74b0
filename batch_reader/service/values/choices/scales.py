"""Words that have a usual order. A scale orders values and joins their spellings, no more."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from batch_reader.service.text.folding import starts_with_word
from batch_reader.service.values.choices.given import choice_key

# From the lowest step. `|` joins values of one step, and `=` the spellings of one value.
_SCALES = (
    "none=无=无风险|negligible, very low=极低|minimal, low=low risk=低=低风险, "
    "medium low=low medium=较低=中低, "
    "medium=moderate=med=medium risk=moderate risk=中=中等=中风险, "
    "medium high=较高=中高|elevated, high=high risk=高=高风险, very high=极高=很高|"
    "severe=严重, critical|extreme",
    "info=informational, trivial, minor, moderate, major, critical, blocker",
    "very poor=很差, poor=差=较差|bad|weak, fair=一般=中=中等|average|adequate, "
    "good=良=良好=好|strong, very good, excellent=优=优秀|outstanding",
    "strong sell=强烈卖出, sell=卖出, underweight=减持|reduce, hold=持有|neutral=中性|观望, "
    "overweight=增持|accumulate, buy=买入, strong buy=强烈买入",
    "very negative, negative=消极=负面|bearish=看空=看跌, cautious=谨慎, neutral=中性|mixed, "
    "constructive=建设性, positive=积极=正面|bullish=看多=看涨, very positive",
    "strong reject, reject=rejected=拒绝, weak reject=borderline reject, "
    "major revision=major revisions, borderline, minor revision=minor revisions, "
    "weak accept=borderline accept, accept=accepted=接受|approve=approved, strong accept",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very unlikely, unlikely, possible, likely, very likely",
    "small, medium, large",
    "easy=简单=容易, medium=moderate=中等, hard=difficult=困难",
    "fail=failed=不通过=未通过=不合格, partial, pass=passed=通过=合格",
    "incorrect=wrong=错误, partially correct=部分正确, correct=正确",
    "no=否, partial=partially, yes=是",
    "false, true",
    "invalid, valid",
    "niedrig|gering, mittel, hoch, kritisch",
    "laag, gemiddeld, hoog",
    "faible|bas=basse, moyen=moyenne|modéré=modérée, élevé=élevée|haut=haute, critique",
    "bajo=baja|baixo=baixa, medio=media|moderado=moderada, alto=alta, crítico=crítica",
    "низкий=низкая, средний=средняя, высокий=высокая",
    "낮음, 중간|보통, 높음",
)
_LONGEST_STEP = 40  # Characters.


class Scale:
    def __init__(self, written: str) -> None:
        self.ranks: dict[str, int] = {}  # By each value's first spelling.
        self.values: dict[str, str] = {}  # That spelling, by any other.
        for rank, step in enumerate(written.split(", ")):
            for value in step.split("|"):
                spellings = list(map(choice_key, value.split("=")))
                self.ranks[spellings[0]] = rank
                self.values |= dict.fromkeys(spellings, spellings[0])
        self._longest_first = tuple(sorted(self.values, key=len, reverse=True))

    def start_of(self, key: str) -> str | None:
        """The spelling with which a value starts, as `reject` in `reject and resubmit`."""
        if not key.startswith(self._longest_first):
            return None
        for step in self._longest_first:
            if key == step or (len(step) > 1 and starts_with_word(key, step)):  # 中国 is not 中.
                return step
        return None


SCALES = tuple(map(Scale, _SCALES))
_RANKS = {
    spelling: frozenset(
        (index, scale.ranks[scale.values[spelling]])
        for index, scale in enumerate(SCALES)
        if spelling in scale.values
    )
    for spelling in set().union(*(scale.values for scale in SCALES))
}


@lru_cache(maxsize=1_024)
def ranks_of(text: str) -> frozenset[tuple[int, int]]:
    """For each scale that the whole text is a step of, the scale's index and the step's rank."""
    key = choice_key(text).rstrip(".") if len(text) < _LONGEST_STEP else ""
    return _RANKS.get(key, frozenset())


def is_a_step(text: str) -> bool:
    return bool(ranks_of(text))


def scale_of(keys: Mapping[str, int]) -> tuple[Scale | None, str]:
    """The scale that most of these values are on, given the count of each.

    Also the word that most of them add to their step, as in `high confidence`, or nothing.
    """
    best: tuple[Scale | None, str] = None, ""
    most = (sum(keys.values()) - 1) / 2
    for scale in SCALES:
        steps, endings = Counter[str](), Counter[str]()
        for key, count in keys.items():
            step = scale.start_of(key)
            if step and not is_a_step(key.removeprefix(step)):  # Not `strong no`.
                steps[scale.values[step]] += count
                endings[key.removeprefix(step)] += count
        on_the_scale, ending = endings[""], ""
        if len(steps) > 1:
            ((commonest, count),) = endings.most_common(1)
            on_the_scale = steps.total()
            ending = commonest if 2 * count > sum(keys.values()) else ""
        if on_the_scale > most:
            best, most = (scale, ending), on_the_scale
    return best
