"""The words around a phrase that was looked for."""

from collections.abc import Iterable, Sequence

from batch_reader.service.text.folding import as_shown
from batch_reader.service.text.phrases import Phrase

PASSAGE_CHARS_BEFORE = 60
PASSAGE_CHARS_AFTER = 140


def passage(phrases: Sequence[Phrase], texts: Iterable[str]) -> str | None:
    """Around the first phrase of the first text that has one."""
    for text in (form for stored in texts for form in (stored, as_shown(stored))):
        if spans := list(filter(None, (next(phrase.spans(text), None) for phrase in phrases))):
            start, end = min(spans)
            start, end = max(0, start - PASSAGE_CHARS_BEFORE), end + PASSAGE_CHARS_AFTER
            before, after = "…" if start > 0 else "", "…" if end < len(text) else ""
            return before + " ".join(text[start:end].split()) + after
    return None
