"""A sentence to the reader, and what they can do about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Way(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True)
class Remark:
    sentence: str
    ways: Sequence[Way] = ()
