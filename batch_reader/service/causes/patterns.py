"""Patterns: the text around a place where many templates have different names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from batch_reader.service.causes.folding import SLOT
from batch_reader.service.causes.places import MANY_NAMES, is_a_name, varying_places
from batch_reader.service.causes.template_store import RankedTemplate
from batch_reader.service.db.calls import with_checkpoints

_LEAST_SHARED_LETTERS = 4  # Texts that are little more than the name have nothing in common.


class NamePattern(NamedTuple):
    """Of two that fit a template, the greater wins: it has more names, or else keeps more text."""

    names: int
    length: int
    template: str  # With a slot for the name.


class NamePatterns:
    """What a set of templates shows, in whatever order. It applies to other templates too."""

    def __init__(self, templates: Collection[str]) -> None:
        # By the name's offset, the text before it, and the length of the text after it. So a
        # template is looked up, and not compared with each pattern.
        self._index: dict[int, dict[str, dict[int, dict[str, NamePattern]]]] = {}
        for pattern, start in _best_patterns(templates):
            before, after = pattern.template[:start], pattern.template[start + len(SLOT) :]
            by_length_after = self._index.setdefault(start, {}).setdefault(before, {})
            by_length_after.setdefault(len(after), {})[after] = pattern

    def __bool__(self) -> bool:
        return bool(self._index)

    def without_name(self, template: str) -> str:
        """The template of the best pattern that fits, or else the one given."""
        fitting = self._fitting(template)
        return max(fitting).template if fitting else template

    def _fitting(self, template: str) -> list[NamePattern]:
        fitting = []
        for start, by_text_before in self._index.items():
            by_length_after = by_text_before.get(template[:start])
            if by_length_after is None:
                continue
            for length, by_text_after in by_length_after.items():
                end = len(template) - length
                pattern = by_text_after.get(template[end:]) if end > start else None
                if pattern and pattern.template != template and is_a_name(template, start, end):
                    fitting.append(pattern)
        return fitting


def patterns_by_rank(sample: Iterable[RankedTemplate]) -> dict[int, NamePatterns]:
    """Each rank learns alone, or five files that every item must write would pass for names."""
    by_rank = defaultdict(list)
    for text, rank in sample:
        by_rank[rank].append(text)
    learned = {rank: NamePatterns(templates) for rank, templates in by_rank.items()}
    return {rank: patterns for rank, patterns in learned.items() if patterns}


def _best_patterns(templates: Collection[str]) -> set[tuple[NamePattern, int]]:
    """The best pattern of each template that has one, with the offset of its slot."""
    places = list(varying_places(templates))
    # Counted by hash, so that no copy of a template is held for each of its places.
    surroundings = [hash((text[:start], text[end:])) for text, start, end in places]
    sharers = Counter(surroundings)
    named = [
        (place, surrounding)
        for place, surrounding in with_checkpoints(
            zip(places, surroundings, strict=True), every=100
        )
        if sharers[surrounding] >= MANY_NAMES and is_a_name(*place)
    ]
    names = Counter(surrounding for _, surrounding in named)
    best: dict[str, tuple[NamePattern, int]] = {}
    for (text, start, end), surrounding in with_checkpoints(named, every=100):
        slotted = text[:start] + SLOT + text[end:]
        if names[surrounding] >= MANY_NAMES and slotted != text and _says_enough(slotted):
            found = NamePattern(names[surrounding], len(slotted), slotted), start
            best[text] = max(found, best.get(text, found))
    return set(best.values())


def _says_enough(template: str) -> bool:
    _kind, _, text = template.partition("\n")
    return sum(map(str.isalpha, text)) >= _LEAST_SHARED_LETTERS
