"""The different templates of one batch, in little memory."""

import hashlib
import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import msgspec

MAX_TEMPLATE_CHARS = 400  # A longer one is neither kept nor joined with another.

_PAGE_TEMPLATES = 500  # Compressed together. Those of one cause differ little, so they shrink well.
_FASTEST_COMPRESSION = 1
_decode_page = msgspec.msgpack.Decoder(dict[int, str]).decode


def digest(template: str) -> int:
    """Returns the number that stands for a template, the same in every process."""
    return _remembered(template) if len(template) <= MAX_TEMPLATE_CHARS else _digest(template)


def _digest(template: str) -> int:
    return int.from_bytes(hashlib.blake2b(template.encode(), digest_size=8).digest(), signed=True)


_remembered = lru_cache(maxsize=2_048)(_digest)


class TemplateStore:
    def __init__(self) -> None:
        # By digest: 0 for an error, and for a criterion its earliest place in any item's list.
        self._ranks: dict[int, int] = {}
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
        """Yields each template's digest, text and rank, in the order in which they were added."""
        for page in self._pages():
            for number, template in page.items():
                yield number, template, self._ranks[number]

    def sample_by_rank(self, size: int) -> dict[int, list[str]]:
        """Takes the lowest digests: a fair sample, and the same in any order of the items."""
        chosen = set(heapq.nsmallest(size, self._ranks))
        samples = defaultdict(list)
        for number, template, rank in self:
            if number in chosen:
                samples[rank].append(template)
        return samples

    def _pages(self) -> Iterator[dict[int, str]]:
        for page in self._full_pages:
            yield _decode_page(zlib.decompress(page))
        yield self._open_page
