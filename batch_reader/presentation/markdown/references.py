"""Lines such as `[1]: https://example.com`, and the references that lead to them.

CommonMark hides every line of that shape. In a report it is a list of sources or a finding, such
as `[Status]: FAILED`, so the parser is kept from seeing any, and asks here where a reference leads.
"""

import re
from collections.abc import Callable

from batch_reader.presentation.markdown.addresses import split_at_addresses
from batch_reader.presentation.markdown.stand_ins import FILLER
from batch_reader.service.reports.blocks import find_blocks

_SPARE_ADDRESS_CHARS = 10_000  # One long address, cited thousands of times, would make gigabytes.
_DEFINITION = re.compile(
    r"^(?P<opening>[ \t>]*+(?:[-*+] +)?\[(?P<label>[^\[\]^\n][^\[\]\n]*+))\]:"
    r"(?=\s*+<?(?P<address>https?://\S++))",
    re.MULTILINE,
)
_END_OF_A_LABEL = re.compile(r"(?P<footnote>\[\^[^\s\[\]\\]++\]:)|\]:")
_TWO_LABELS = re.compile(r"\[(?P<first>[^\[\]]++)\](?=\[(?P<second>[^\[\]]++)\])")
_NUMBERS_OR_FOOTNOTE = re.compile(r"[\d\s,;–-]+|\^.+")


class References:
    def __init__(self, text: str, restored: Callable[[str], str]) -> None:
        self._addresses: dict[str, set[str]] = {}
        self._chars_left = len(text) + _SPARE_ADDRESS_CHARS
        for definition in _DEFINITION.finditer(_prose_of(text)):
            parts = split_at_addresses(restored(definition["address"]))
            if address := next((part for part, is_an_address in parts if is_an_address), None):
                self._addresses.setdefault(_key(definition["label"]), set()).add(address)

    def shielded(self, text: str) -> str:
        """Text in which the parser finds no definition, and `[1][2]` is two references."""
        text = _DEFINITION.sub(rf"\g<opening>{FILLER}]:", text)  # Or it would refer to itself.
        text = _END_OF_A_LABEL.sub(lambda end: end["footnote"] or f"]{FILLER}:", text)
        return _TWO_LABELS.sub(self._kept_apart, text)

    def address_of(self, label: str) -> str | None:
        addresses = self._addresses.get(_key(label), set())
        if len(addresses) != 1:  # No link is better than one to the wrong source.
            return None
        (address,) = addresses
        self._chars_left -= len(address)
        return address if self._chars_left >= 0 else None

    def _kept_apart(self, labels: re.Match[str]) -> str:
        first, second = _key(labels["first"]), _key(labels["second"])
        names_a_source = first in self._addresses and first != second
        if names_a_source or _NUMBERS_OR_FOOTNOTE.fullmatch(first):
            return labels[0] + FILLER
        return labels[0]


def _key(label: str) -> str:
    return " ".join(label.split()).casefold()


def _prose_of(text: str) -> str:
    parts, done = [], 0
    for block in find_blocks(text, 0, len(text)):
        parts.append(text[done : block.start])
        done = block.end
    return "".join([*parts, text[done:]])
