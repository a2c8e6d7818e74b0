"""Reading `number(X)`, `date(X)` and `choice(X, a, b)`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from batch_reader.service.arguments.splitting import outline, split, unquoted
from batch_reader.service.columns.of_reports import AS_A_DATE, AS_A_NUMBER, Reading, as_a_choice
from batch_reader.service.errors import Unfit
from batch_reader.service.reports.choices import Choices, choice_key

MAX_CHOICES = 50

FORMS = "number(Revenue), date(Founded) or choice(Risk, low, medium|moderate, high)"
OPENING = re.compile(r"\b(number|date|choice)\(", re.IGNORECASE)

_READINGS = {"number": AS_A_NUMBER, "date": AS_A_DATE}


class Typed(NamedTuple):
    inner: str  # The column that it reads, as that was typed.
    reading: Reading
    signature: tuple[str, ...]  # The same for two that read alike.


def parse_typed(text: str) -> Typed | None:
    """None unless the text starts as a typed column does."""
    if (opening := OPENING.match(text)) is None:
        return None
    function = opening[1].lower()
    if not re.fullmatch(r"\w+\(_*\)", outline(text)):
        raise Unfit(f"close the bracket at its end, with any | inside it: {FORMS}")
    inner, *rest = split(text[opening.end() : -1], ",")
    if not inner or bool(rest) != (function == "choice"):
        raise Unfit(f"write {FORMS}")
    if not rest:
        return Typed(inner, _READINGS[function], (function,))
    if rest[0].startswith("[") and rest[-1].endswith("]"):  # As a list, or each in its brackets.
        rest = [each.strip("[] ") for each in rest]
    choices = parse_choices(rest)
    return Typed(inner, as_a_choice(choices), (function, *rest))


def parse_choices(texts: Sequence[str]) -> Choices:
    choices = [[unquoted(each).strip() for each in split(text, "|")] for text in texts]
    keys = [key for spellings in choices for key in set(map(choice_key, spellings))]
    if not all(keys) or len(keys) > len(set(keys)) or len(choices) > MAX_CHOICES:
        raise Unfit(f"give 1 to {MAX_CHOICES} choices, each once, as in choice(Risk, low, high)")
    if len(choices) == 1 and len(keys) > 1:
        raise Unfit("put commas between choices, as in choice(Risk, low, medium|moderate, high)")
    return Choices(choices)
