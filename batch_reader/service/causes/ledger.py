"""Findings in groups, one for each cause. The summary and the `group` filter share them."""

import hashlib
import heapq
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from batch_reader.service.causes.findings import SOURCES, Finding, findings, templates
from batch_reader.service.causes.joining import MAX_TEMPLATE_CHARS, Joiner
from batch_reader.service.db.scan import Chunk
from batch_reader.service.db.snapshot import Snapshot

MAX_TEMPLATES = 5_000  # Joining learns from this many. Counts are exact however many there are.


def _numbers(code: str = "q") -> "array[int]":
    return array(code)


def _digest(template: str) -> int:
    return int.from_bytes(hashlib.blake2b(template.encode(), digest_size=8).digest(), signed=True)


_remembered_digest = lru_cache(maxsize=2_048)(_digest)


def digest(template: str) -> int:
    return (_remembered_digest if len(template) <= MAX_TEMPLATE_CHARS else _digest)(template)


def group_id(number: int) -> str:
    return number.to_bytes(8, signed=True).hex()


@dataclass
class Ledger:
    """Four numbers for each finding, and no text but a bounded sample of the templates."""

    snapshot: Snapshot
    positions: "array[int]" = field(default_factory=_numbers)
    texts: "array[int]" = field(default_factory=_numbers)  # Hashes, to count variants by.
    _templates: "array[int]" = field(default_factory=_numbers)
    _fallbacks: "array[int]" = field(default_factory=_numbers)
    _held: dict[int, tuple[str, int]] = field(default_factory=dict)
    _holds_all: bool = True

    def add(self, chunk: Chunk) -> None:
        seen: dict[tuple[int, int], tuple[int, int]] = {}  # Most texts repeat word for word.
        for finding in findings(chunk):
            text, key = text_hash(finding), finding.item_key
            if key in finding.text or key in finding.detail:
                template, fallback = self._digests(finding)
            else:
                alike = text, finding.rank
                template, fallback = seen.get(alike) or seen.setdefault(
                    alike, self._digests(finding)
                )
            self.positions.append(finding.position)
            self.texts.append(text)
            self._templates.append(template)
            self._fallbacks.append(fallback)
        if len(self._held) > 2 * MAX_TEMPLATES:
            self._thin_out()

    def groups(self) -> "array[int]":
        """The group of each finding."""
        self._thin_out()
        joiner = Joiner(self._held.values())
        joined: dict[int, int] = {}
        for template, rank in self._all_templates() if joiner else ():
            self.snapshot.scan.call.check()
            if (pattern := joiner.join(template, rank)) != template:
                own, group = digest(template), digest(pattern)
                joined[own] = min(group, joined.get(own, group))  # The same in any order.
        known = set(self._templates)
        pairs = zip(self._templates, self._fallbacks, strict=True)
        chosen = (fallback if fallback in known else own for own, fallback in pairs)
        return array("q", (joined.get(each, each) for each in chosen))

    def _digests(self, finding: Finding) -> tuple[int, int]:
        template, fallback = templates(finding)
        number = digest(template)
        held = self._held.get(number)
        if (held is None or finding.rank < held[1]) and len(template) <= MAX_TEMPLATE_CHARS:
            self._held[number] = template, finding.rank
        return number, digest(fallback) if fallback else 0

    def _thin_out(self) -> None:
        """Keeps the lowest digests: a fair sample, and the same in any order of the items."""
        if len(self._held) > MAX_TEMPLATES:
            self._held = dict(heapq.nsmallest(MAX_TEMPLATES, self._held.items()))
            self._holds_all = False

    def _all_templates(self) -> Iterator[tuple[str, int]]:
        if self._holds_all:
            yield from self._held.values()
            return
        for chunk in self.snapshot.scan.whole(self.snapshot.items, SOURCES):
            yield from {(templates(finding)[0], finding.rank) for finding in findings(chunk)}


def text_hash(finding: Finding) -> int:
    return hash((finding.kind, finding.text, finding.detail))
