"""Fields of words: choices, whole texts and lists."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from batch_reader.service.errors import Unfit
from batch_reader.service.reports.choices import Choices
from batch_reader.service.reports.finders.finder import Place
from batch_reader.service.reports.mentions import Mention, mention_of
from batch_reader.service.reports.scales import Scale
from batch_reader.service.text.folding import CLOSING, loosely
from batch_reader.service.text.wrapping import bare, without_remark
from batch_reader.service.values.kind import Kind, Test, alphabetical


class Word(NamedTuple):
    key: str
    label: str
    rank: int | None = None  # On its field's scale.


@lru_cache(maxsize=8_192)
def word_of(line: str) -> Word:
    label = bare(without_remark(line)).rstrip(CLOSING + "，") or line
    return Word(loosely(label), label)


@dataclass(frozen=True)
class Words(Kind):
    """An open choice: a value that nobody foresaw is a group of its own."""

    name = "choice"

    scale: Scale | None = None

    @property
    def is_checked(self) -> bool:  # type: ignore[override]
        return self.scale is not None

    @property
    def description(self) -> str:
        return "ordered choice" if self.scale else self.name

    def read(self, mention: Mention) -> Word | None:
        if mention.text.startswith("|"):  # A table.
            return None
        word = self._word(mention.line)
        is_doubtful = mention.where.place >= Place.PART_OF_A_HEADING
        return None if is_doubtful and self.scale and word.rank is None else word

    def fits(self, value: Word) -> bool:
        return self.scale is None or value.rank is not None

    def keys(self, value: Word) -> Iterable[tuple[Hashable, Any]]:
        return [(value.key, value.label)]

    def shown(self, value: Word, mention: Mention) -> str:
        return value.label

    def equal_to(self, literal: str) -> Test | None:
        word = self._word(line := bare(literal))
        if loosely(line).removesuffix(" risk") != loosely(word.label).removesuffix(" risk"):
            return None  # It spells out a remark.
        return lambda value: bool(value.key == word.key)

    def magnitudes(self, values: Sequence[Word]) -> Sequence[Any]:
        return [word.rank for word in values] if self.scale else super().magnitudes(values)

    def bound(self, literal: str) -> Any:
        if self.scale is None:
            return super().bound(literal)
        if (rank := self._word(literal).rank) is None:
            raise Unfit(f"it takes a step of its scale: {', '.join(self.scale.ranks)}")
        return rank

    def sort_keys(self, values: Sequence[Word]) -> Sequence[Any]:
        return [alphabetical(word.key) if word.rank is None else word.rank for word in values]

    def _word(self, line: str) -> Word:
        if self.scale and (step := self.scale.step_in(line)):
            return Word(step.choice, step.written, self.scale.ranks[step.choice])
        word = word_of(line)
        if self.scale and word.key in self.scale.starts:  # `Medium - High` is not medium.
            return Word(loosely(line), line)
        return word


@dataclass(frozen=True)
class GivenChoices(Words):
    """One of the choices that a query gives, in their order."""

    is_checked = True

    choices: Choices = Choices([])  # noqa: RUF009 - it is never changed

    def read(self, mention: Mention) -> Word | None:
        choice = _leading(self.choices, mention.line)
        return None if choice is None else self._named(choice)

    def equal_to(self, literal: str) -> Test:
        rank = self.bound(literal)
        return lambda value: bool(value.rank == rank)

    def magnitudes(self, values: Sequence[Word]) -> Sequence[Any]:
        return [word.rank for word in values]

    def bound(self, literal: str) -> Any:
        if (choice := self.choices.named(literal)) is None:
            raise Unfit(f"it takes one of its choices: {', '.join(self.choices.shown)[:200]}")
        return self._named(choice).rank

    def _named(self, choice: str) -> Word:
        return Word(loosely(choice), choice, self.choices.shown.index(choice))


_leading = lru_cache(maxsize=8_192)(Choices.leading)


@dataclass(frozen=True)
class Texts(Kind):
    """A value as it is written, remark and all. Its value is its mention."""

    name: str = "text"  # Or `list`, until its entries are read.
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


class Entries(Kind):
    """A list. Its value is a tuple of texts, each without its remark."""

    name = "list"

    def keys(self, value: tuple[str, ...]) -> Iterable[tuple[Hashable, Any]]:
        return {loosely(entry): entry for entry in value}.items()

    def shown(self, value: tuple[str, ...], mention: Mention) -> list[str]:
        return list(value)

    def equal_to(self, literal: str) -> Test:
        key = loosely(literal)
        return lambda value: key in map(loosely, value)

    def sort_keys(self, values: Sequence[tuple[str, ...]]) -> Sequence[Any]:
        return [alphabetical(", ".join(entries)) for entries in values]


TEXT, STORED_TEXT, UNREAD_LIST = Texts(), Texts(has_marks=False), Texts("list")
WORDS, ENTRIES = Words(), Entries()
