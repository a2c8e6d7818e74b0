"""Which fields a reader wants first."""

import re
from collections.abc import Sequence
from enum import IntEnum

from batch_reader.service.summary.discovering import Candidate
from batch_reader.service.text.folding import loosely
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.lists import entries_of
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import CURRENCIES, top_of
from batch_reader.service.values.texts import UNREAD_LIST

MAX_LEADING = 5
MAX_SCORECARD = 40

MOST = 0.5  # Of the reports.
_SOME = 0.25
_LEAST_RUN = 3
_HARDLY_VARIES = 0.97
_LOPSIDED = 0.8
_MAX_CHOICES = 12
_LARGEST_SCORE = 100
_EDGE = 0.12  # Of a report, at its start or its end.

_STARTS_A_FORM = re.compile(r"\S++ (?:\[.\]|[^\n:：]{1,80}+[:：])")
_OVERALL = re.compile(
    r"\b(?:overall|final|total (?:score|points|rating)|total$|verdict|decision|recommend\w*"
    r"|conclusion|answer|winner|result|outcome|judge?ment|prediction|signal|action)\b"
    r"|综合|总[分体评]|整体|最终|结论|推荐|建议|答案|结果|决策|総合"
)
_JUDGES = re.compile(
    r"\b(?:scores?|rating|grade|risk|tier|view|stance|sentiment|label|class\w*|category|severity"
    r"|priority|quality|relevan\w*|assessment|impression|probability|status|level|correct\w*)\b"
    r"|评[分级价]|得分|分数|等级|星级|观点|风险|相关|指数|評価"
)
_SETS_A_SCALE = re.compile(r"\bmax(?:imum)?(?: score| points)?$|\bweight$|满分|权重")
_QUALIFIES = re.compile(r"\b(?:confidence|certainty|max\w*|weight)\b|置信|信心|满分|权重")
_DESCRIBES = re.compile(
    r"\b(?:id|ids|date|time|timestamp|version|model|author\w*|language|url|name|type|count|number"
    r"|source|format|year|index|line|lines|tokens?)\b|编号|日期|时间|版本|作者|模型|来源"
)


class Tier(IntEnum):
    VERDICT = 0
    AMOUNT = 1
    LIST = 2
    CHOICE = 3
    TEXT = 4
    DETAIL = 5  # Dates, ids, plain counts, and whatever hardly varies.


def ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    def rank(candidate: Candidate) -> tuple[float, ...]:
        tier = tier_of(candidate)
        return tier, -(_prominence(candidate) if tier is Tier.VERDICT else candidate.share)

    return sorted(candidates, key=rank)


def leading_among(fields: Sequence[Candidate]) -> list[Candidate]:
    """Of ranked fields. None is better than a rare or a meaningless one."""
    scorecard = scorecard_among(fields)
    worthy = (
        field
        for field in fields
        if tier_of(field) < Tier.TEXT and field.counts.total() >= MOST * len(field.reports)
    )
    leading = [field for field in worthy if field not in scorecard][:MAX_LEADING]
    # Where nothing is marked as a result, a report's only number is one.
    numbers = [field for field in fields if isinstance(field.kind, Amounts) and field.share >= MOST]
    numbers = [field for field in numbers if len(field.counts) > 1 and not _says(_DESCRIBES, field)]
    return leading or (numbers if len(numbers) == 1 else [])


def scorecard_among(fields: Sequence[Candidate]) -> list[Candidate]:
    """The further scores on the first one's scale."""
    numbers = [field for field in fields if isinstance(field.kind, Amounts) and field.counts]
    first = next((field for field in numbers if tier_of(field) is Tier.VERDICT), None)
    if first is None or first not in fields[:MAX_LEADING] or not _is_a_score(first):
        return []
    others = [
        field
        for field in numbers
        if field is not first and field.share >= _SOME and not _says(_QUALIFIES, field)
        if _is_on_the_scale_of(first, field)
    ]
    # A bare number under any name is one if it stands in a run of them, beside the first.
    beside = [field for field in others if field.section == first.section and _is_small(field)]
    beside = [field for field in beside if field.share >= MOST]
    run = beside if len(beside) >= _LEAST_RUN else []
    return [field for field in others if _is_a_score(field) or field in run][:MAX_SCORECARD]


def _is_on_the_scale_of(first: Candidate, score: Candidate) -> bool:
    """A bare number is, if none is too large."""
    (_, ours), (_, theirs) = (next(filter(None, field.cells.values)) for field in (first, score))
    top = top_of(ours) if not theirs else None
    return ours == theirs or all(top and value[0] <= top for value in score.cells.values if value)


def tier_of(field: Candidate) -> Tier:
    kind, counts = field.kind, field.counts
    if kind is UNREAD_LIST:
        return Tier.LIST if _entries_repeat(field) else Tier.TEXT
    if not isinstance(kind, Amounts | Words):
        return Tier.TEXT if kind.name == "text" else Tier.DETAIL
    is_marked = _says(_OVERALL, field) or _says(_JUDGES, field)
    if not counts or (
        max(counts.values()) > _HARDLY_VARIES * counts.total() and not _says(_OVERALL, field)
    ):
        return Tier.DETAIL
    if _says(_SETS_A_SCALE, field) or (_says(_DESCRIBES, field) and not is_marked):
        return Tier.DETAIL
    is_common = counts.total() >= MOST * len(field.reports)
    if isinstance(kind, Words):
        commonest = sum(count for _, count in counts.most_common(_MAX_CHOICES))
        repeats = len(counts) <= counts.total() / 2 or kind.is_checked
        is_prose = field.are_sections and not kind.is_checked
        if is_prose or not repeats or commonest < 0.8 * counts.total():
            return Tier.TEXT
        if is_common and (is_marked or kind.is_checked):
            return Tier.VERDICT
        is_lopsided = max(counts.values()) > _LOPSIDED * counts.total()
        return Tier.TEXT if is_lopsided or len(counts) > _MAX_CHOICES else Tier.CHOICE
    if is_common and (_is_a_score(field) or (_says(_OVERALL, field) and not _is_money(kind))):
        return Tier.VERDICT
    return Tier.AMOUNT if _is_money(kind) or (is_marked and is_common) else Tier.DETAIL


def _prominence(field: Candidate) -> float:
    """How clearly its name and its place mark it as the overall one."""
    by_name = (
        3 * _says(_OVERALL, field) + 1.5 * _says(_JUDGES, field) - 3 * _says(_QUALIFIES, field)
    )
    at_the_top = sum(not mention.where.section for mention in field.having.values())
    by_place = (not _EDGE < field.place < 1 - _EDGE) + at_the_top / len(field.having)
    varies = 1 - max(field.counts.values()) / field.counts.total()
    return by_name + by_place / 2 + 4 * field.share + min(varies, 0.3)


def _is_a_score(field: Candidate) -> bool:
    kind = field.kind
    if not isinstance(kind, Amounts) or not field.counts:
        return False
    is_marked = _says(_JUDGES, field) or _says(_OVERALL, field) or _JUDGES.search(field.section)
    return bool(top_of(kind.only or "") or (is_marked and _is_small(field)))


def _is_small(field: Candidate) -> bool:
    values = filter(None, field.cells.values)
    return all(abs(number) <= _LARGEST_SCORE and unit in ("", "%") for number, unit in values)


def _is_money(kind: Amounts) -> bool:
    return not kind.are_counts and bool(kind.targets) and kind.targets[0] in CURRENCIES.values()


def _entries_repeat(field: Candidate) -> bool:
    """Whether counting them says anything. Bullets that are labels are a form, and no findings."""
    texts = [mention.text for mention in field.having.values()]
    entries = [loosely(entry) for text in texts for entry in entries_of(text)]
    is_a_form = 2 * sum(bool(_STARTS_A_FORM.match(text)) for text in texts) > len(texts)
    return len(set(entries)) <= len(entries) / 2 and not is_a_form


def _says(words: re.Pattern[str], field: Candidate) -> bool:
    return bool(words.search(field.names[0].key.rpartition(".")[2]))
