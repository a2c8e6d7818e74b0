from dataclasses import dataclass, field
from datetime import UTC, datetime

from batch_reader.api.dataclass_serializer import DataclassSerializer


@dataclass
class Count:
    label: str | None
    items: int


@dataclass
class Answer:
    at: datetime
    is_whole: bool = False
    best: Count | None = None
    counts: tuple[Count, ...] = ()
    means: dict[str, int | float] = field(default_factory=dict)
    skipped: int | None = None
    for_a_page: str = field(default="private", repr=False)


class AnswerSerializer(DataclassSerializer):
    dataclass = Answer


AT = datetime(2026, 3, 1, tzinfo=UTC)


def test_an_optional_attribute_is_left_out_while_it_is_empty():
    assert AnswerSerializer(Answer(AT)).data == {"at": AT.isoformat(), "is_whole": False}


def test_attributes_need_no_declared_field():
    count = Count(None, 2)
    answer = Answer(AT, best=count, counts=(count,), means={"a": 1, "b": 0.5}, skipped=0)
    assert AnswerSerializer(answer).data == {
        "at": "2026-03-01T00:00:00+00:00",
        "is_whole": False,
        "best": {"label": None, "items": 2},
        "counts": [{"label": None, "items": 2}],
        "means": {"a": 1, "b": 0.5},
        "skipped": 0,
    }
