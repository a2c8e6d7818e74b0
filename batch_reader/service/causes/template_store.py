"""The different templates of one batch, held in little memory."""

import hashlib
import heapq
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec

MAX_TEMPLATE_CHARS = 400  # A longer one is neither held nor joined with another.

_PAGE_TEMPLATES = 500  # Compressed together. Those of one cause differ little, so they shrink well.
_FASTEST_COMPRESSION = 1
_decode_page = msgspec.msgpack.Decoder(dict[int, str]).decode


def digest(template: str) -> int:
    """The number that stands for a template, the same in every process."""
    return _remembered(template) if len(template) <= MAX_TEMPLATE_CHARS else _digest(template)


def _digest(template: str) -> int:
    return int.from_bytes(hashlib.blake2b(template.encode(), digest_size=8).digest(), signed=True)


_remembered = lru_cache(maxsize=2_048)(_digest)


class RankedTemplate(NamedTuple):
    text: str
    rank: int  # 0 for an error. For a criterion, the earliest place it has in any item's list.


class TemplateStore:
    def __init__(self) -> None:
        self._ranks: dict[int, int] = {}  # By digest.
        self._full_pages: list[bytes] = []
        self._open_page: dict[int, str] = {}

    def add(self, template: str, rank: int) -> int:
        """Returns the template's digest."""
        number = digest(template)
        if number in self._ranks:
            self._ranks[number] = min(rank, self._ranks[number])
        elif len(template) <= MAX_TEMPLATE_CHARS:
            self._ranks[number] = rank
            self._open_page[number] = template
            if len(self._open_page) == _PAGE_TEMPLATES:
                page = msgspec.msgpack.encode(self._open_page)
                self._full_pages.append(zlib.compress(page, _FASTEST_COMPRESSION))
                self._open_page = {}
        return number

    def __iter__(self) -> Iterator[tuple[int, str, int]]:
        """Each template's digest, text and rank, in the order in which they were added."""
        for page in self._pages():
            for number, template in page.items():
                yield number, template, self._ranks[number]

    def sample(self, size: int) -> list[RankedTemplate]:
        """Those with the lowest digests: a fair sample, and the same in any order of the items."""
        chosen = set(heapq.nsmallest(size, self._ranks))
        return [RankedTemplate(text, rank) for number, text, rank in self if number in chosen]

    def _pages(self) -> Iterator[dict[int, str]]:
        for page in self._full_pages:
            yield _decode_page(zlib.decompress(page))
        yield self._open_page
