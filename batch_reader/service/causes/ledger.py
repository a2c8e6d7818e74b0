"""Problems in groups, one for each cause. The summary and the `group` filter share them."""

from array import array
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

from batch_reader.service.causes.joining import NO_GROUP, joining_rounds
from batch_reader.service.causes.problems import Problem, problems_in, templates
from batch_reader.service.causes.template_store import TemplateStore, digest
from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.db.scan import Chunk
from batch_reader.service.db.snapshot import Snapshot

MAX_TEMPLATES = 5_000  # Joining learns from this many at a time, and then applies to all.

_NO_FALLBACK = 0


def _numbers() -> "array[int]":
    return array("q")


def group_id(number: int) -> str:
    return number.to_bytes(8, signed=True).hex()


@dataclass
class Ledger:
    """Keeps a kind and four numbers for each problem, and each different template once.

    One that `may_stop_early` leaves items in no group when its call is nearly out of time. Any
    other groups them all, or fails at the deadline.
    """

    snapshot: Snapshot
    may_stop_early: bool = field(default=False, kw_only=True)
    positions: "array[int]" = field(default_factory=_numbers)
    kinds: list[str] = field(default_factory=list)
    texts: "array[int]" = field(default_factory=_numbers)  # Hashes, to count variants by.
    template_digests: "array[int]" = field(default_factory=_numbers)
    _fallbacks: "array[int]" = field(default_factory=_numbers)
    _store: TemplateStore = field(default_factory=TemplateStore)

    def add(self, chunk: Chunk) -> None:
        if self._is_out_of_time():
            for problem in problems_in(chunk):
                self._record(problem, text_hash(problem), NO_GROUP, _NO_FALLBACK)
            return
        seen: dict[tuple[int, int], tuple[int, int]] = {}  # Most texts repeat word for word.
        for problem in problems_in(chunk):
            text, key = text_hash(problem), problem.item_key
            if key in problem.text or key in problem.detail:
                template, fallback = self._digests(problem)
            else:
                alike = text, problem.rank
                if alike not in seen:
                    seen[alike] = self._digests(problem)
                template, fallback = seen[alike]
            self._record(problem, text, template, fallback)

    @cached_property
    def groups(self) -> "array[int]":
        """The group of each problem, or NO_GROUP for each problem of an item that was left out."""
        groups = self._templates_or_fallbacks()
        for changes in joining_rounds(self._store, MAX_TEMPLATES, self._is_out_of_time):
            groups = array("q", (changes.get(group, group) for group in with_checkpoints(groups)))
        return self._without_half_grouped_items(groups) if NO_GROUP in groups else groups

    def _is_out_of_time(self) -> bool:
        """It raises if the call is cancelled or past its deadline."""
        call = self.snapshot.scan.call
        call.checkpoint()
        return self.may_stop_early and call.should_wrap_up

    def _digests(self, problem: Problem) -> tuple[int, int]:
        template, fallback = templates(problem)
        number = self._store.add(template, problem.rank)
        return number, digest(fallback) if fallback else _NO_FALLBACK

    def _record(self, problem: Problem, text: int, template: int, fallback: int) -> None:
        self.positions.append(problem.position)
        self.kinds.append(problem.kind)
        self.texts.append(text)
        self.template_digests.append(template)
        self._fallbacks.append(fallback)

    def _templates_or_fallbacks(self) -> "array[int]":
        """A problem goes by its fallback where that is some problem's own template."""
        in_use = (set(self._fallbacks) - {_NO_FALLBACK}).intersection(self.template_digests)
        pairs = with_checkpoints(zip(self.template_digests, self._fallbacks, strict=True))
        return array("q", (fallback if fallback in in_use else own for own, fallback in pairs))

    def _without_half_grouped_items(self, groups: "array[int]") -> "array[int]":
        """An item is in all of its groups or in none, so that one count says what is missing."""
        left_out = set(compress(self.positions, (group == NO_GROUP for group in groups)))
        pairs = zip(self.positions, groups, strict=True)
        return array("q", (NO_GROUP if at in left_out else group for at, group in pairs))


def text_hash(problem: Problem) -> int:
    return hash((problem.kind, problem.text, problem.detail))
