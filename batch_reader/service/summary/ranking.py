"""Which fields a reader wants first.

A batch's result stands in nearly every report, varies, and is set off from the rest. It stands
alone, where its parts come as a run of like fields. Its name is only one more piece of evidence.
"""

import re
from collections.abc import Sequence
from statistics import fmean

from batch_reader.service.summary.discovering import CONCLUDES, Candidate
from batch_reader.service.text.folding import loosely
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.lists import entries_of
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.numbers.units import CURRENCIES, top_of

MAX_LEADING = 5
MAX_SCORECARD = 40
MOST = 0.5  # Of the reports.

_SOME = 0.25
_FEW = 0.1
_LEAST_RUN = 3  # So many fields, reports or values are no longer chance.
_HARDLY_VARIES = 0.97
_LOPSIDED = 0.8
_LEAST_AGREEMENT = 0.9  # Of the reports in which two names have one value.
_MAX_CHOICES = 12
_LARGEST_SCORE = 100
_EDGE = 0.12  # Of a report, at its start or its end.
_STARTS_A_FORM = re.compile(r"\S++ (?:\[.\]|[^\n:：]{1,80}+[:：])")
_JUDGES = re.compile(
    r"\b(?:scores?|rating|grade|risk|tier|view|stance|sentiment|label|class\w*|category|severity"
    r"|priority|quality|relevan\w*|assessment|impression|probability|status|level|correct\w*)\b"
    r"|评[分级价]|得分|分数|等级|星级|观点|风险|相关|指数|評価"
)
_OF_THE_WHOLE = re.compile(r"\b(?:overall|final)\b|综合|总体|整体|最终|総合")
_SETS_A_SCALE = re.compile(r"\bmax(?:imum)?(?: score| points)?$|\bweight$|满分|权重")
_QUALIFIES = re.compile(r"\b(?:confidence|certainty|max\w*|weight)\b|置信|信心|满分|权重")
_DESCRIBES = re.compile(
    r"\b(?:id|ids|date|time|timestamp|version|model|author\w*|language|url|name|type|count|number"
    r"|source|format|year|index|line|lines|tokens?)\b|编号|日期|时间|版本|作者|模型|来源"
)


def ranked(fields: Sequence[Candidate]) -> list[Candidate]:
    """Those that are worth counting come first, and in each part the likeliest result."""
    weights = {field: _weight(field, fields) for field in fields}
    return sorted(fields, key=lambda field: (not is_worth_counting(field), -weights[field]))


def leading_among(fields: Sequence[Candidate]) -> list[Candidate]:
    """Of ranked fields. None is better than a rare or a meaningless one."""
    scorecard = scorecard_among(fields)
    leading = _once_each([it for it in fields if is_worth_counting(it) and it not in scorecard])
    return leading[:MAX_LEADING] or _for_want_of_a_result(fields)


def _for_want_of_a_result(fields: Sequence[Candidate]) -> list[Candidate]:
    """A report's only number, or else a judgement that is the same in all of them."""
    common = [field for field in fields if field.share >= MOST and not _says(_DESCRIBES, field)]
    numbers = [it for it in common if isinstance(it.kind, Amounts) and len(it.counts) > 1]
    judgements = [it for it in common if _says(_JUDGES, it) and _has_a_scale(it)]
    return numbers if len(numbers) == 1 else judgements[:1]


def scorecard_among(fields: Sequence[Candidate]) -> list[Candidate]:
    """The further scores on the first one's scale."""
    scores = (field for field in fields[:MAX_LEADING] if is_worth_counting(field))
    first = next(filter(_is_a_score, scores), None)
    if first is None:
        return []
    others = [
        field
        for field in fields
        if field is not first and field.share >= _SOME and not _says(_QUALIFIES, field)
        if _is_on_the_scale_of(first, field) and not _are_one(first, field)
    ]
    # A bare number under any name is one if it stands in a run of them, beside the first.
    beside = [field for field in others if field.section == first.section and _is_small(field)]
    beside = [field for field in beside if field.share >= MOST]
    run = beside if len(beside) >= _LEAST_RUN else []
    return _once_each([it for it in others if _is_a_score(it) or it in run])[:MAX_SCORECARD]


def is_worth_counting(field: Candidate) -> bool:
    counts, concludes = field.counts, _concludes(field)
    is_marked = concludes or field.is_all_that_is_said or _says(_JUDGES, field)
    # Some batches hold stubs beside their reports, so a plain verdict may be in few.
    is_a_verdict = concludes and _has_a_scale(field)
    if not counts or counts.total() < (_FEW if is_a_verdict else MOST) * len(field.reports):
        return False
    if field.kind.name == "list":
        return _entries_repeat(field)
    if _says(_SETS_A_SCALE, field) or (_says(_DESCRIBES, field) and not is_marked):
        return False
    is_the_point = concludes or field.is_all_that_is_said
    is_a_judgement = _has_a_scale(field) and _is_set_off(field)
    if _commonest_share(field) > _HARDLY_VARIES and not (is_the_point or is_a_judgement):
        return False
    if isinstance(field.kind, Words):
        return _is_a_choice_of_few(field, is_marked=is_marked)
    if isinstance(field.kind, Amounts):
        return is_marked or _is_a_score(field) or _is_an_amount(field)
    return False


def _is_a_choice_of_few(field: Candidate, *, is_marked: bool) -> bool:
    counts, has_a_scale = field.counts, _has_a_scale(field)
    commonest = sum(count for _, count in counts.most_common(_MAX_CHOICES))
    is_a_small_batch = is_marked and not field.is_a_whole_reply and len(counts) <= _LEAST_RUN
    repeats = has_a_scale or is_a_small_batch or len(counts) <= counts.total() / 2
    if not repeats or commonest < _LOPSIDED * counts.total():
        return False
    if is_marked or has_a_scale:
        return True
    if field.are_sections:  # Such as the titles of appendices.
        return False
    return _commonest_share(field) <= _LOPSIDED and len(counts) <= _MAX_CHOICES


def _has_a_scale(field: Candidate) -> bool:
    return isinstance(field.kind, Words) and field.kind.is_checked


def _weight(field: Candidate, fields: Sequence[Candidate]) -> float:
    """How likely the field is to be the batch's result. The heaviest is shown first."""
    concludes = _concludes(field)
    weight = 4 * (len(field.keys) / len(field.reports))
    weight += 2.5 * min(1 - _commonest_share(field), 0.4)

    if concludes:
        weight += 3
    if _says(_OF_THE_WHOLE, field):
        weight += 1
    if _says(_JUDGES, field):
        weight += 1.5
    if _says(_QUALIFIES, field) or (_says(_DESCRIBES, field) and not concludes):
        weight -= 3

    if field.is_a_whole_reply:
        weight += 2
    if _is_set_off(field):
        weight += 1
    if not _EDGE < field.place < 1 - _EDGE:
        weight += 0.5
    if any(other is not field and field.is_named_like(other) for other in fields):
        weight += 0.5  # A report comes back to its result.
    if not _says(CONCLUDES, field) and _is_one_of_a_run(field, fields):
        weight -= 1.5

    return weight + _weight_of_its_kind(field)


def _weight_of_its_kind(field: Candidate) -> float:
    kind = field.kind
    if isinstance(kind, Amounts):
        if _is_a_score(field):
            return 1.5
        return 1.25 if _is_an_amount(field) else -1
    if _has_a_scale(field):
        is_a_flag = field.counts.keys() <= {"true", "false"}
        return 0 if is_a_flag else 1.5
    return -1 if kind.name == "date" else 0


def _is_set_off(field: Candidate) -> bool:
    """Whether it is a choice or a number with a heading of its own, or written in capitals."""
    if not isinstance(field.kind, Words | Amounts):
        return False
    in_capitals = sum(len(it.choice) > 2 and it.choice.isupper() for it in field.having.values())
    is_a_choice = isinstance(field.kind, Words)
    return field.are_sections or (is_a_choice and 2 * in_capitals > len(field.having))


def _is_one_of_a_run(field: Candidate, fields: Sequence[Candidate]) -> bool:
    """Whether several common fields in its section take the same values, as a checklist's do."""
    if not isinstance(field.kind, Words | Amounts) or not field.counts:
        return False
    alike = [
        other
        for other in fields
        if other.share >= MOST and other.kind.description == field.kind.description
        if other.section == field.section and other.counts.keys() & field.counts.keys()
    ]
    return len(alike) >= _LEAST_RUN and field is not _their_mean(alike)


def _their_mean(run: Sequence[Candidate]) -> Candidate | None:
    """The number of a run that is the mean of the others in each report, if there is one."""
    if not isinstance(run[0].kind, Amounts):
        return None
    columns = (field.cells.values for field in run)
    rows = [[value[0] for value in row] for row in zip(*columns, strict=True) if all(row)]
    for index, field in enumerate(run if len(rows) >= _LEAST_RUN else ()):
        errors = [abs(row[index] - fmean(row)) for row in rows]
        spread = fmean(max(row) - min(row) for row in rows)
        if fmean(errors) < _FEW * spread:
            return field
    return None


def _once_each(fields: Sequence[Candidate]) -> list[Candidate]:
    kept = list[Candidate]()
    for field in fields:
        if not any(_are_one(field, other) for other in kept):
            kept.append(field)
    return kept


def _are_one(field: Candidate, other: Candidate) -> bool:
    """Whether two names stand for one field, since they agree too often for chance."""
    is_its_path = field.words.endswith(f".{other.words}") or other.words.endswith(f".{field.words}")
    if is_its_path and field.kind.name == other.kind.name == "list":
        return True
    both = field.keys.keys() & other.keys.keys()
    agreeing = sum(field.keys[index] == other.keys[index] for index in both)
    could_differ = _commonest_share(field) < _LOPSIDED and len(both) >= 2 * _LEAST_RUN
    is_telling = could_differ or field.is_named_like(other)
    return bool(both) and is_telling and agreeing >= _LEAST_AGREEMENT * len(both)


def _is_on_the_scale_of(first: Candidate, score: Candidate) -> bool:
    """A bare number is, if none is too large."""
    if not isinstance(score.kind, Amounts) or not score.counts:
        return False
    if score.unit == first.unit:
        return True
    top = top_of(first.unit)
    return not score.unit and top is not None and max(score.numbers) <= top


def _is_a_score(field: Candidate) -> bool:
    kind = field.kind
    if not isinstance(kind, Amounts) or not field.counts:
        return False
    is_marked = _says(_JUDGES, field) or _concludes(field) or _JUDGES.search(field.section)
    return bool(top_of(kind.only or "") or (is_marked and _is_small(field)))


def _is_small(field: Candidate) -> bool:
    return field.unit in ("", "%") and all(abs(it) <= _LARGEST_SCORE for it in field.numbers)


def _is_an_amount(field: Candidate) -> bool:
    """Whether it is money, or a total that is measured and not counted."""
    if field.unit in CURRENCIES.values():
        return True
    is_measured = any(number != int(number) for number in field.numbers)
    return field.is_a_whole_reply or (is_measured and "total" in field.words.split())


def _commonest_share(field: Candidate) -> float:
    return max(field.counts.values()) / field.counts.total() if field.counts else 1


def _entries_repeat(field: Candidate) -> bool:
    """Whether counting them says anything. Bullets that are labels are a form, and no findings."""
    mentions = field.having.values()
    entries = [loosely(entry) for it in mentions for entry in it.entries or entries_of(it.text)]
    is_a_form = 2 * sum(bool(_STARTS_A_FORM.match(it.text)) for it in mentions) > len(mentions)
    return 0 < len(set(entries)) <= len(entries) / 2 and not is_a_form


def _concludes(field: Candidate) -> bool:
    """By its own name, or for a score by what it is nested in, as `overall.score`."""
    outer, _, _ = field.words.rpartition(".")
    is_of_the_whole = CONCLUDES.search(outer) and _says(_JUDGES, field)
    return _says(CONCLUDES, field) or bool(is_of_the_whole)


def _says(words: re.Pattern[str], field: Candidate) -> bool:
    return bool(words.search(field.words.rpartition(".")[2]))
