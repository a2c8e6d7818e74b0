"""A field of whole texts."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from batch_reader.service.reports.entries import Place
from batch_reader.service.text.folding import loosely
from batch_reader.service.values.kind import Kind, Test, alphabetical
from batch_reader.service.values.mentions import Mention, mention_of


@dataclass(frozen=True)
class Texts(Kind):
    """A value as it is written, remark and all. Its value is its mention."""

    name: str = "text"  # Or `list`, until its entries are read.
    is_of_records: bool = False
    has_marks: bool = True  # Citations and wrapping, which are no part of it.

    def read(self, mention: Mention) -> Mention | None:
        return None if mention.where.place >= Place.SENTENCE else mention

    def keys(self, value: Mention) -> Iterable[tuple[Hashable, Any]]:
        text = value.line if self.has_marks and "\n" not in value.text else value.text
        return [(value.digest or loosely(text), text)]

    def shown(self, value: Mention, mention: Mention) -> str:
        return value.text

    def equal_to(self, literal: str) -> Test:
        ((key, _),) = self.keys(mention_of(literal))
        return lambda value: any(key == theirs for theirs, _ in self.keys(value))

    def sort_keys(self, values: Sequence[Mention]) -> Sequence[Any]:
        return [alphabetical(mention.line) for mention in values]


TEXT, STORED_TEXT, UNREAD_LIST = Texts(), Texts(has_marks=False), Texts("list")
RECORDS = Texts("list", is_of_records=True)
