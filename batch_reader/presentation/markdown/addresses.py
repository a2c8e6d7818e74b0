"""Where a web address in running text starts and ends."""

import re
from collections.abc import Iterator

# Thai, kana, Han and Hangul, whose words follow an address without a space.
_UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_WIDE_PUNCTUATION = "，。；：！？、…“”（）「」『』【】《》"
_CANDIDATE = re.compile(
    rf"""https?:// (?:
        (?<=[=/]) https?://  # An archive or a redirect holds a second address.
        | (?! https?:// | \*\* ) [^\s<>()\[\]"`{_WIDE_PUNCTUATION}]
        | \( [^\s<>()]{{0,200}}+ \)
        | (?: \[ [^\s<>\[\]]{{0,200}}+ \] ){{1,5}}+ (?=[=/&])  # At the end, these are citations.
    )++""",
    re.VERBOSE,
)
_DOMAIN_OR_FILE_BEFORE_WORDS = re.compile(rf"\.[A-Za-z][A-Za-z0-9]{{1,4}}(?::\d+)?(?={_UNSPACED})")
_ASCII_BEFORE_WORDS = re.compile(rf"[!-~]++(?<=[A-Za-z0-9])(?={_UNSPACED})")
_UNSPACED_PROSE = re.compile(f"{_UNSPACED}|[{_WIDE_PUNCTUATION}]")
_UNSPACED_LETTER = re.compile(_UNSPACED)
_CLOSING_PUNCTUATION = ".,:;!?'*"


def split_at_addresses(text: str) -> Iterator[tuple[str, bool]]:
    """All of the text, in parts that are addresses or not."""
    done = 0
    for candidate in _CANDIDATE.finditer(text):
        address = _without_words(candidate).rstrip(_CLOSING_PUNCTUATION)
        if not address.endswith("://"):
            yield text[done : candidate.start()], False
            yield address, True
            done = candidate.start() + len(address)
    yield text[done:], False


def _without_words(candidate: re.Match[str]) -> str:
    """Chinese may be a part of the address, as in `/wiki/2024年`, or the rest of its sentence."""
    text, (start, end) = candidate.string, candidate.span()
    follows_a_word = start > 0 and _UNSPACED_LETTER.match(text, start - 1)
    is_in_a_sentence = follows_a_word or _UNSPACED_PROSE.match(text, end)
    if is_in_a_sentence and (address := _ASCII_BEFORE_WORDS.match(text, start, end)):
        return address[0]
    if name := _DOMAIN_OR_FILE_BEFORE_WORDS.search(text, start, end):
        return text[start : name.end()]
    return candidate[0]
