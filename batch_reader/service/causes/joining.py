"""Joining templates that differ in one place, where many different names stand.

It depends only on the set of templates, never on their order.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from batch_reader.service.causes.folding import SLOT
from batch_reader.service.causes.places import MANY_NAMES, is_a_name, varying_places
from batch_reader.service.causes.template_store import TemplateStore
from batch_reader.service.db.calls import with_checkpoints

NO_GROUP = 0  # In place of a digest, for what there was no time to group.

# Each round can find one more place that varies. It also samples afresh from what is left, and so
# finds the small causes that a large one had crowded out of the sample.
_ROUNDS = 3
_LEAST_SHARED_LETTERS = 4  # Texts that are little more than the name have nothing in common.


class NamePattern(NamedTuple):
    """Of two that fit a template, the greater wins: it has more names, or else keeps more text."""

    names: int
    length: int
    template: str  # With a slot for the name.
    start: int  # Of that slot.


class NamePatterns:
    """The patterns that some templates show. They apply to other templates too."""

    def __init__(self, templates: Collection[str]) -> None:
        # A template is looked up by the text around a name. Trying each pattern would be too slow.
        self.by_surroundings: dict[tuple[str, str], NamePattern] = {}
        self._lengths_after = defaultdict[str, set[int]](set)  # By the text before the name.
        for pattern in _best_patterns(templates):
            before = pattern.template[: pattern.start]
            after = pattern.template[pattern.start + len(SLOT) :]
            self.by_surroundings[before, after] = pattern
            self._lengths_after[before].add(len(after))
        self._starts = {len(before) for before in self._lengths_after}

    def without_name(self, template: str) -> str:
        """Returns the template of the best pattern that fits, or else the one given."""
        fitting = []
        for start in self._starts:
            before = template[:start]
            for length in self._lengths_after.get(before, ()):
                end = len(template) - length
                pattern = self.by_surroundings.get((before, template[end:]))
                if pattern is None or pattern.template == template:
                    continue
                if start < end and is_a_name(template, start, end):
                    fitting.append(pattern)
        return max(fitting).template if fitting else template


def joining_rounds(
    templates: TemplateStore, sample_size: int, is_out_of_time: Callable[[], bool]
) -> Iterator[dict[int, int]]:
    """Yields, for each round, the new digest of each template that it changed.

    Out of time, a round still joins as many templates as a sample has, so that there are groups
    to show. The others become NO_GROUP: left as they are, each would pass for a cause of its own.
    """
    for _ in range(_ROUNDS):
        # Each rank learns alone, or five files that every item must write would pass for names.
        samples = templates.sample_by_rank(sample_size)
        patterns = {rank: NamePatterns(sample) for rank, sample in samples.items()}
        if not any(learned.by_surroundings for learned in patterns.values()):
            return
        joined, changes = TemplateStore(), dict[int, int]()
        gives_up = False
        for count, (number, template, rank) in enumerate(with_checkpoints(templates, every=50)):
            if count % sample_size == 0:
                gives_up = is_out_of_time() and count > 0
            if gives_up:
                changes[number] = NO_GROUP
                continue
            slotted = patterns[rank].without_name(template) if rank in patterns else template
            if (new_number := joined.add(slotted, rank)) != number:
                changes[number] = new_number
        yield changes
        templates = joined


def _best_patterns(templates: Collection[str]) -> set[NamePattern]:
    """Returns the best pattern of each template that has one."""
    places = list(varying_places(templates))
    # Counted by hash, which saves a copy of the template for each of its places.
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
    best: dict[str, NamePattern] = {}
    for (text, start, end), surrounding in with_checkpoints(named, every=100):
        slotted = text[:start] + SLOT + text[end:]
        if names[surrounding] >= MANY_NAMES and slotted != text and _says_enough(slotted):
            found = NamePattern(names[surrounding], len(slotted), slotted, start)
            best[text] = max(found, best.get(text, found))
    return set(best.values())


def _says_enough(template: str) -> bool:
    _kind, _, text = template.partition("\n")
    return sum(map(str.isalpha, text)) >= _LEAST_SHARED_LETTERS
