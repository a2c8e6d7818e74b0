"""Which of a report's mentions counts, given all the reports. These are pure functions."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.query.functions import Function
from batch_reader.service.reports.entries import SECTIONS, Place
from batch_reader.service.table.cells import MISSING, NO_TEXT, UNDECIDED, Cell, Cells, Empty
from batch_reader.service.table.kinds import kind_of
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.words import CURRENCY_SIGNS, words_of
from batch_reader.service.values.choices.reading import is_short
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.mentions import Mention, Where
from batch_reader.service.values.numbers.kind import Amounts
from batch_reader.service.values.texts import RECORDS, Texts

Mentions = tuple[Mention, ...]  # Of one field in one report, in the report's order.

_CLEAR_LEAD = 1.5  # So many times as many reports make a section the usual one.
_LEAST_PAIRS, _SHARED_BY_CHANCE = 5, 0.1
_ONLY_DIGITS = re.compile("[0-9][0-9.,]*+")
_A_FIGURE = re.compile(rf"~?[{CURRENCY_SIGNS}]?[0-9]")


def decide(
    mentions: Sequence[Mentions | None], function: Function | None = None, kind: Kind | None = None
) -> Cells:
    """The cells of one column. A `function` or a `kind` overrules what its values look like."""
    reports = Counter(filter(None, mentions))
    if _has_a_final_namesake(reports):
        own = {found: tuple(it for it in found if not it.where.is_final) for found in reports}
        mentions = [found and own[found] for found in mentions]
        reports = Counter(filter(None, mentions))
    sections = Counter[str]()
    for found, count in reports.items():
        for section in {mention.where.section for mention in found}:
            sections[section] += count
    if kind is None:
        likeliest = Counter[Mention]()
        for found, count in with_checkpoints(reports.items()):
            likeliest[_likeliest(found, sections)] += count
        kind = kind_of(likeliest, function)
    field = Field(kind, sections)
    known = {found: field.cell(found) for found in with_checkpoints([None, (), *reports])}
    return Cells.of(kind, list(map(known.__getitem__, with_checkpoints(mentions))))


def _has_a_final_namesake(reports: Mapping[Mentions, int]) -> bool:
    """`Final status` revises `Status`, unless the two take their choices from different sets."""
    first, final = Counter[str](), set[str]()
    for found, count in reports.items():
        if len(found) == 1:
            continue
        finals = [mention for mention in found if mention.where.is_final]
        others = [mention for mention in found if not mention.where.is_final]
        if finals and others:
            own = min(others, key=lambda mention: mention.where.rank(prefers_short=True))
            if own.amount or own.is_unstated or not is_short(own.choice):
                continue
            first[loosely(own.choice)] += count
            final.update(loosely(mention.choice) for mention in finals)
    shared = sum(count for choice, count in first.items() if choice in final)
    is_a_set = first.total() >= max(_LEAST_PAIRS, 2 * len(first))
    return is_a_set and shared <= _SHARED_BY_CHANCE * first.total()


@dataclass(frozen=True)
class Field:
    kind: Kind
    sections: Mapping[str, int]  # How many reports have the name in each.

    def cell(self, mentions: Mentions | None) -> Cell:
        """From the best place whose value fits, unless the usual section has another."""
        if not mentions:
            return NO_TEXT if mentions is None else MISSING
        if len(mentions) == 1:
            return self._cell_of(mentions[0])
        tiers = _tiers(mentions, prefers_short=not isinstance(self.kind, Texts))
        best: Cell | None = None
        for tier in tiers:
            if best and not self._could_beat(tier, best):
                continue
            cells = map(self._cell_of, _in_usual_sections(tier, self.sections))
            if standing := [cell for cell in cells if self._stands(cell)]:
                cell = self._among(standing, tier)
                if best is None or (not cell.empty and self._differ([best, cell])):
                    best = cell
        if best:
            return UNDECIDED if self._is_contested(best, mentions) else best
        cells = map(self._cell_of, _in_usual_sections(tiers[0], self.sections))
        return self._among(list(cells), tiers[0])

    def _could_beat(self, tier: Sequence[Mention], best: Cell) -> bool:
        """A lesser kind of place does if the batch's other reports have the name in its section."""
        if best.mention is None:
            return False
        ours, theirs = best.mention.where, tier[0].where
        if theirs.place >= Place.PART or theirs.place is Place.ROW or ours.is_revised:
            return False
        is_deeper = theirs.place not in SECTIONS and theirs.depth > ours.depth
        if is_deeper or (ours.name, ours.is_final) != (theirs.name, theirs.is_final):
            return False
        most = max(self.sections.get(mention.where.section, 0) for mention in tier)
        return most >= _CLEAR_LEAD * self.sections.get(ours.section, 0) > 0

    def _is_contested(self, best: Cell, mentions: Mentions) -> bool:
        """Whether a value in some part differs from one that speaks for the whole report.

        A part's section `Final status` may revise a label `Status`, or may be that part's own.
        """
        if best.mention is None or best.empty:
            return False
        ours = best.mention.where
        if ours.is_of_the_whole or (ours.is_final and ours.place < Place.HEADING):
            return False
        is_a_last_word = ours.is_final and ours.place is Place.HEADING
        if is_a_last_word and best.mention.amount:
            return False
        lead = self.sections.get(ours.section, 0) / _CLEAR_LEAD
        rivals = (
            self._cell_of(mention)
            for mention in mentions
            if (is_a_last_word or mention.where.is_of_the_whole)
            and mention.where.name == ours.name
            and mention.where.place < Place.HEADING
            and self.sections.get(mention.where.section, 0) > lead
        )
        return any(not rival.empty and self._differ([best, rival]) for rival in rivals)

    def _cell_of(self, mention: Mention) -> Cell:
        if mention.is_of_records and (self.kind != RECORDS or mention.entries is None):
            # Its mention stays for `each(X)`, unless that list would be cut.
            kept = None if mention.entries is None else mention
            return Cell(None, kept, Empty.UNDECIDED, is_repeated=True)
        is_cut = mention.is_cut and not isinstance(self.kind, Texts)
        value = None if is_cut else self.kind.read(mention)
        if value is None:
            is_a_guess = mention.where.place >= Place.SENTENCE
            return MISSING if is_a_guess else Cell(None, mention, Empty.UNFIT)
        is_apart = isinstance(self.kind, Amounts) and not self.kind.fits(value)
        return Cell(value, mention, Empty.OTHER_UNIT if is_apart else None)

    def _stands(self, cell: Cell) -> bool:
        """What does not fit gives way to what does, unless it is `N/A` or a doubtful figure."""
        if cell.value is not None and self.kind.fits(cell.value):
            return True
        mention = cell.mention
        if mention is None or mention.where.place > Place.ROW:
            return False
        if mention.where.place is Place.ROW:
            return (
                cell.value is None
                and isinstance(self.kind, Amounts)
                and bool(_ONLY_DIGITS.fullmatch(mention.line))
            )
        is_a_label = mention.where.place not in SECTIONS
        is_unread = isinstance(self.kind, Amounts) and is_a_label and _A_FIGURE.match(mention.line)
        return mention.is_unstated or mention.is_of_records or bool(is_unread)

    def _among(self, cells: Sequence[Cell], tier: Sequence[Mention]) -> Cell:
        """Where they differ and nothing decides, the cell is empty."""
        place = tier[0].where.place
        if place is Place.SENTENCE:
            return cells[-1]
        if place is Place.ROW and not self.kind.is_checked:
            return cells[0]
        if place is Place.PART:
            cells = _the_one_of_the_whole(cells) or cells
        rivals = cells if place in (Place.ROW, Place.PART, Place.PHRASE) else _of_the_whole(cells)
        if not rivals or self._differ(rivals):
            return UNDECIDED
        chosen = rivals[-1]
        others = [cell for cell in map(self._cell_of, tier) if cell.value is not None]
        is_repeated = place is not Place.ROW and self._differ([chosen, *others])
        return Cell(chosen.value, chosen.mention, chosen.empty, is_repeated or chosen.is_repeated)

    def _differ(self, cells: Sequence[Cell]) -> bool:
        return len({self._key(cell.value) for cell in cells}) > 1

    def _key(self, value: Any) -> Hashable:
        return None if value is None else tuple(key for key, _ in self.kind.keys(value))


def _of_the_whole(cells: Sequence[Cell]) -> list[Cell]:
    """The last of each section: of the final ones, else of the top, else of a conclusion."""
    last = {
        cell.mention.where.section: (cell.mention.where, cell) for cell in cells if cell.mention
    }
    revised = [cell for where, cell in last.values() if where.is_revised]
    on_top = [cell for where, cell in last.values() if not where.section]
    concluding = [cell for where, cell in last.values() if where.is_concluding]
    return revised or on_top or concluding or [cell for _, cell in last.values()]


def _the_one_of_the_whole(parts: Sequence[Cell]) -> list[Cell]:
    """Of a label that each section has, the one at the top or in the conclusion."""
    whole = [cell for cell in parts if cell.mention and cell.mention.where.is_of_the_whole]
    return whole if len(whole) == 1 else []


def _tiers(mentions: Mentions, *, prefers_short: bool) -> list[list[Mention]]:
    """The mentions that rank alike, the best first."""

    def rank(mention: Mention) -> tuple[int, ...]:
        return mention.where.rank(prefers_short=prefers_short)

    return [list(tier) for _, tier in groupby(sorted(mentions, key=rank), rank)]


def _in_usual_sections(tier: Sequence[Mention], sections: Mapping[str, int]) -> Sequence[Mention]:
    if len(tier) == 1 or tier[0].where.place >= Place.SENTENCE:
        return tier
    votes = [sections.get(mention.where.section, 0) for mention in tier]
    most = max(votes)
    usual = tier[votes.index(most)].where
    return [
        mention
        for mention, count in zip(tier, votes, strict=True)
        if count == most or count * _CLEAR_LEAD > most or _revises(mention.where, usual)
    ]


def _revises(where: Where, usual: Where) -> bool:
    """As the section `Updated review` does `Review`."""
    words = words_of(usual.section)
    return where.is_revised and bool(words) and all(word in where.section for word in words)


def _likeliest(mentions: Mentions, sections: Mapping[str, int]) -> Mention:
    """Before the field's kind is known."""
    if len(mentions) == 1:
        return mentions[0]
    usual = _in_usual_sections(_tiers(mentions, prefers_short=True)[0], sections)
    if usual[0].where.place is Place.ROW:
        return next((cell for cell in usual if cell.amount and cell.amount.unit), usual[0])
    on_top = [mention for mention in usual if not mention.where.section]
    usual = [mention for mention in on_top if is_short(mention.choice)] or usual
    figures = [mention for mention in usual if mention.amount or mention.day]
    return (figures or usual)[-1]
