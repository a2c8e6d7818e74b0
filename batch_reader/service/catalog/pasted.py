"""The words to look for in what somebody pasted, such as `(mailto:ann@example.com).`"""

import re
import unicodedata

from batch_reader.service.arguments.splitting import is_quoted, split, unquoted

_LABEL_OF_AN_ID = re.compile(r"\bthread (?=\S*[\d…])")  # As the list of batches prints it.
_SEPARATORS = re.compile(r"mailto:|[()\[\]{}<>（）【】,;]", re.IGNORECASE)
_PART_OF_AN_ID = "-_@"


def words_in(text: str) -> list[str]:
    """Words in quotation marks stay together and as they are. Others lose their punctuation."""
    words = []
    for part in split(_LABEL_OF_AN_ID.sub("", text), " "):
        if is_quoted(part):
            words.append(unquoted(part))
        else:
            words += map(_without_punctuation, _SEPARATORS.sub(" ", part).split())
    return [word for word in dict.fromkeys(words) if word] or text.split()


def _without_punctuation(word: str) -> str:
    marks = [
        character
        for character in word
        if unicodedata.category(character).startswith("P") and character not in _PART_OF_AN_ID
    ]
    return word.strip("".join(marks) + "`")
