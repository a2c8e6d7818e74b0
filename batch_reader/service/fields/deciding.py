"""What a name means in a batch: its kind, and which of a report's mentions counts.

These are pure functions of all the batch's mentions.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.fields.cells import MISSING, NO_TEXT, Cell, Cells, Empty
from batch_reader.service.query.functions import Function, parse_choices
from batch_reader.service.reports.finders.finder import SECTIONS, Place
from batch_reader.service.values.choices.kind import GivenChoices, Words
from batch_reader.service.values.choices.reading import is_short
from batch_reader.service.values.choices.scales import is_a_step
from batch_reader.service.values.dates.kind import Days
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.lists import is_a_list
from batch_reader.service.values.mentions import Mention
from batch_reader.service.values.numbers.kind import Amounts, usual_words
from batch_reader.service.values.numbers.units import top_of
from batch_reader.service.values.texts import TEXT, UNREAD_LIST, Texts

Mentions = tuple[Mention, ...]  # Of one name in one report. The last in the report comes first.

_CLEAR_LEAD = 1.5  # So many times as many reports make a section the usual one.
_SECTION_LINE_CHARS = 60  # A section that starts with a longer line is prose.
_CODES_SHARE = 0.2
_LEAST_SENTENCES = 3  # From which alone a kind is told.
_A_FIGURE = re.compile(r"~?[$€£¥]?[0-9]")
_A_CODE = re.compile(r"0[0-9]|[0-9]++-?[A-Za-z][-\w]*[0-9]")
_OPENS_A_BLOCK = re.compile(
    r"[^\n:：]{1,60}+(?:[:：].*\n\s*+[^\n:：]{1,60}+[:：])|.*[:：]\**+(?:\n|$)"
)
_A_LETTER = re.compile(r"[(\[]?[A-J][)\]]?(?:$|[.,:;) ](?![a-z]))")
_CONCLUDES = re.compile(r"\b(?:overall|conclusion|verdict|summary)|结论|总结|总体|综合")
_LETTERS = GivenChoices(choices=parse_choices(tuple("ABCDEFGHIJ")))


@dataclass(frozen=True)
class Field:
    kind: Kind
    sections: Mapping[str, int]  # How many reports have the name in each.

    def cell(self, mentions: Mentions | None) -> Cell:
        if not mentions:
            return NO_TEXT if mentions is None else MISSING
        if len(mentions) == 1:
            return self._cell_of(mentions[0])
        tiers = _tiers(mentions, prefers_short=not isinstance(self.kind, Texts))
        for tier in tiers:
            cells = [self._cell_of(mention) for mention in _in_usual_sections(tier, self.sections)]
            if standing := self._standing(cells):
                return self._among(standing, tier)
        cells = [self._cell_of(mention) for mention in _in_usual_sections(tiers[0], self.sections)]
        return self._among(cells, tiers[0])

    def is_settled(self, cell: Cell) -> bool:
        """Otherwise a place of lower rank may hold a value that fits."""
        if cell.mention is None or not self.kind.is_checked:
            return True
        return self._fits(cell) or self._stands_empty(cell.mention)

    def _cell_of(self, mention: Mention) -> Cell:
        is_cut = mention.is_cut and not isinstance(self.kind, Texts)
        value = None if is_cut else self.kind.read(mention)
        if value is None:
            is_a_guess = mention.where.place >= Place.SENTENCE
            return MISSING if is_a_guess else Cell(None, mention, Empty.UNFIT)
        is_apart = isinstance(self.kind, Amounts) and not self.kind.fits(value)
        return Cell(value, mention, Empty.OTHER_UNIT if is_apart else None)

    def _fits(self, cell: Cell) -> bool:
        return cell.value is not None and self.kind.fits(cell.value)

    def _standing(self, cells: Sequence[Cell]) -> list[Cell]:
        """What does not fit gives way to what does, unless it is `N/A` or a doubtful figure."""
        return [cell for cell in cells if self._fits(cell) or self._stands_empty(cell.mention)]

    def _stands_empty(self, mention: Mention | None) -> bool:
        if mention is None or mention.where.place >= Place.ROW:
            return False
        is_a_label = mention.where.place not in SECTIONS
        is_unread = isinstance(self.kind, Amounts) and is_a_label and _A_FIGURE.match(mention.line)
        return mention.is_unstated or bool(is_unread)

    def _among(self, cells: Sequence[Cell], tier: Sequence[Mention]) -> Cell:
        """Where they differ and nothing decides, the cell is empty."""
        place = tier[0].where.place
        if place is Place.SENTENCE:
            return cells[0]
        if place is Place.ROW and not self.kind.is_checked:
            return cells[-1]  # The row's first cell.
        rivals = list(cells)
        if place not in (Place.ROW, Place.PART, Place.PHRASE):
            rivals = self._of_the_whole(cells)
        if self._differ(rivals):
            return Cell(None, None, Empty.UNDECIDED, is_repeated=True)
        others = [cell for cell in map(self._cell_of, tier) if cell.value is not None]
        chosen = rivals[0]
        is_repeated = place is not Place.ROW and self._differ([chosen, *others])
        return Cell(chosen.value, chosen.mention, chosen.empty, is_repeated)

    def _of_the_whole(self, cells: Sequence[Cell]) -> list[Cell]:
        """The last of each section: of the final ones, else of the top, else of a conclusion."""
        last = {
            cell.mention.where.section: (cell.mention.where, cell)
            for cell in reversed(cells)
            if cell.mention
        }
        revised = [cell for where, cell in last.values() if where.is_revised]
        on_top = [cell for where, cell in last.values() if not where.section]
        concluding = [cell for where, cell in last.values() if _CONCLUDES.search(where.section)]
        return revised or on_top or concluding or [cell for _, cell in last.values()]

    def _differ(self, cells: Sequence[Cell]) -> bool:
        return len({self._key(cell.value) for cell in cells}) > 1

    def _key(self, value: Any) -> Hashable:
        return None if value is None else tuple(key for key, _ in self.kind.keys(value))


def decide(
    mentions: Sequence[Mentions | None],
    function: Function | None = None,
    kind: Kind | None = None,
    more: Callable[[list[int]], Sequence[Mentions]] | None = None,
) -> Cells:
    """The cells of one column. A `function` or a `kind` overrules what its values look like.

    `more` gives all the mentions of these rows, where their likeliest do not fit.
    """
    reports = Counter(filter(None, mentions))
    sections = Counter[str]()
    for found, count in reports.items():
        for section in {mention.where.section for mention in found}:
            sections[section] += count
    if kind is None:
        likeliest = Counter[Mention]()
        for found, count in with_checkpoints(reports.items()):
            likeliest[_likeliest(found, sections)] += count
        kind = _kind_of(likeliest, function)
    field = Field(kind, sections)
    known = {found: field.cell(found) for found in with_checkpoints([None, (), *reports])}
    cells = list(map(known.__getitem__, mentions))
    unsettled = {found for found, cell in known.items() if not field.is_settled(cell)}
    if more and unsettled:
        rows = [row for row, found in enumerate(mentions) if found in unsettled]
        for row, found in with_checkpoints(zip(rows, more(rows), strict=True)):
            cells[row] = known.get(found) or known.setdefault(found, field.cell(found))
    return Cells.of(kind, cells)


def _tiers(mentions: Mentions, *, prefers_short: bool) -> list[list[Mention]]:
    def rank(mention: Mention) -> tuple[int, ...]:
        return mention.where.rank(prefers_short=prefers_short)

    return [list(tier) for _, tier in groupby(sorted(mentions, key=rank), rank)]


def _in_usual_sections(tier: Sequence[Mention], sections: Mapping[str, int]) -> Sequence[Mention]:
    if tier[0].where.place >= Place.SENTENCE:
        return tier
    votes = [sections.get(mention.where.section, 0) for mention in tier]
    most = max(votes)
    rivals = zip(tier, votes, strict=True)
    return [mention for mention, count in rivals if count == most or count * _CLEAR_LEAD > most]


def _likeliest(mentions: Mentions, sections: Mapping[str, int]) -> Mention:
    if len(mentions) == 1:
        return mentions[0]
    usual = _in_usual_sections(_tiers(mentions, prefers_short=True)[0], sections)
    if usual[0].where.place is Place.ROW:
        scores = [cell for cell in usual if cell.amount and cell.amount.unit]
        return scores[-1] if scores else usual[-1]  # The first in the row.
    return next((mention for mention in usual if mention.amount or mention.day), usual[0])


def _kind_of(mentions: Mapping[Mention, int], function: Function | None) -> Kind:
    if function and function.name == "choice":
        return GivenChoices(choices=parse_choices(function.arguments))
    if function and function.name == "date":
        return Days.of(mentions)
    if function:
        amounts = Amounts.of(mentions)
        return amounts.in_unit(*function.arguments) if function.arguments else amounts
    stated = {mention: count for mention, count in mentions.items() if not mention.is_unstated}
    named = {
        mention: count for mention, count in stated.items() if mention.where.place < Place.SENTENCE
    }
    in_sentences = sum(stated.values()) - sum(named.values())
    if in_sentences >= max(_LEAST_SENTENCES, sum(named.values())):
        kind = _likely_kind(stated, mentions)
        if kind.is_checked:
            return kind
        if 2 * sum(
            count for mention, count in stated.items() if _A_LETTER.match(mention.line)
        ) > sum(stated.values()):
            return _LETTERS
    return _likely_kind(named, mentions)


def _likely_kind(stated: Mapping[Mention, int], mentions: Mapping[Mention, int]) -> Kind:
    shapes, harmless = Counter[str](), usual_words(stated)
    for mention, count in with_checkpoints(stated.items()):
        shapes[_shape_of(mention, harmless)] += count
    half = shapes.total() / 2
    if shapes["date"] > shapes["number"] and shapes["date"] + shapes["year"] > half:
        return Days.of(mentions)
    if shapes["number"] + shapes["year"] > half and shapes["code"] < _CODES_SHARE * shapes.total():
        return Amounts.of(mentions)
    if shapes["list"] + shapes["bullet"] > half and 4 * shapes["list"] > shapes["bullet"]:
        return UNREAD_LIST
    words = Words.of(stated)
    are_short = shapes.total() - shapes["prose"] - shapes["list"] > half
    return words if words.scale or are_short else TEXT


def _shape_of(mention: Mention, harmless: frozenset[str]) -> str:
    if mention.day and mention.day.leads:
        return "year" if mention.day.is_a_year else "date"
    if _is_a_number(mention, harmless):
        return "code" if _A_CODE.match(mention.text) else "number"
    if is_a_list(mention.text):
        return "list"
    if mention.text.startswith(("- ", "* ")):
        return "bullet"
    return "word" if _is_short(mention) else "prose"


def _is_a_number(mention: Mention, harmless: frozenset[str]) -> bool:
    """`Buy at $42` and `High (80%)` are choices, whatever most values say."""
    amount = mention.amount
    if amount is None or amount.leads:
        return amount is not None
    if mention.digest or not _is_short(mention):
        return False
    is_usual = amount.unknown and amount.unknown <= harmless and not is_a_step(mention.choice)
    return bool(top_of(amount.unit) or is_usual)


def _is_short(mention: Mention) -> bool:
    line = mention.line
    is_only_a_start = line.startswith(("|", "#", "```")) or _OPENS_A_BLOCK.match(mention.text)
    if mention.where.place in SECTIONS and len(line) > _SECTION_LINE_CHARS:
        return False
    return not is_only_a_start and is_short(mention.choice)
