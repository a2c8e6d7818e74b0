"""A name may stand over a block that holds its verdict, as in `"clarity": {"score": 4, …}`."""

import re

import msgspec

from batch_reader.service.reports.entries import SECTIONS, Entry
from batch_reader.service.reports.names import SCORES, name_key
from batch_reader.service.text.emphasis import plain

# Such a label says nothing of what is judged, so what it stands under does.
JUDGEMENTS = frozenset(
    {*SCORES, "verdict", "level", "label", "result", "total", "overall"}
    | {
        "判定",
        "评级",
        "等级",
        "结论",
        "结果",
        "合计",
        "总计",
        "评价",
        "評価",
        "結論",
        "結果",
        "合計",
    }
)
# In prose, a status is that of the whole report as often as not.
_JUDGEMENTS_IN_DATA = JUDGEMENTS - {"label", "total"} | {"status", "value"}

_OBJECT = msgspec.json.Decoder(dict[str, object])
_IN_YAML = re.compile(r"""^([a-z_]{1,20}+): ++["']?([^\n"']++)""", re.MULTILINE)
_A_SCORE = re.compile(
    rf"\n(?:[-*+] )?[*_]*+(?:{'|'.join(SCORES)})[*_]*+[:：][*_ ]*+(\d[^\n]{{0,60}}+)", re.IGNORECASE
)


def verdict_in_data(entry: Entry) -> str:
    """Of a JSON or YAML object with one such key. Otherwise nothing."""
    if not (entry.is_data or ("\n" in entry.value and entry.place not in SECTIONS)):
        return ""
    verdicts = [
        str(value)
        for key, value in _members(entry.value)
        if name_key(key) in _JUDGEMENTS_IN_DATA and isinstance(value, str | int | float)
    ]
    return verdicts[0] if len(verdicts) == 1 else ""


def _members(value: str) -> list[tuple[str, object]]:
    if not value.startswith("{"):
        return _IN_YAML.findall(value) if "\n" in value and _IN_YAML.match(value) else []
    try:
        return list(_OBJECT.decode(value).items())
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return []


def score_after_the_reasons(entry: Entry) -> str:
    """The one `Score: 4` in a section or a list that has no parts. Otherwise nothing."""
    scores = _A_SCORE.findall(entry.value)
    return plain(scores[0]) if len(scores) == 1 and "\n#" not in entry.value else ""
