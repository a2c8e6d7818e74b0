"""The functions that overrule how a column is read, such as `number(X)`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from batch_reader.service.arguments.splitting import outline, split, unquoted
from batch_reader.service.errors import Unfit
from batch_reader.service.values.choices.given import Choices, choice_key
from batch_reader.service.values.lists import domains_of, entries_of, part_of
from batch_reader.service.values.numbers import units

MAX_CHOICES = 50

# Each with its forms, and the numbers of arguments that may follow the column.
_FUNCTIONS = {
    "number": ("number(Cost) or number(Cost, $)", range(2)),
    "date": ("date(Founded)", range(1)),
    "choice": ("choice(Risk) or choice(Size, small, medium|mid, large)", range(MAX_CHOICES + 2)),
    "text": ("text(Risk)", range(1)),
    "unit": ("unit(Cost)", range(1)),
    "each": ("each(Tags)", range(1)),
    "domains": ("domains(report)", range(1)),
    "part": ("part(item_key, /, 1)", range(2, 3)),
    "extract": ('extract(report, "answer is (\\w+)"), with \\" for a quote in it', range(1, 2)),
}
LISTED = ", ".join(f"{name}()" for name in _FUNCTIONS)
OPENING = re.compile(rf"\b({'|'.join(_FUNCTIONS)})\(", re.IGNORECASE)


@dataclass(frozen=True)
class Function:
    name: str
    arguments: tuple[str, ...] = ()

    @property
    def sets_the_kind(self) -> bool:
        """Whether it has a say in which of a report's values counts."""
        return self.name in ("number", "date") or (self.name == "choice" and bool(self.arguments))

    @property
    def takes_whole_texts(self) -> bool:
        return self.name in ("each", "domains", "part")

    def __call__(self, text: str) -> tuple[str, ...]:
        """For one that takes whole texts."""
        if self.name == "part":
            separator, number = self.arguments
            return part_of(text, separator, int(number))
        return domains_of(text) if self.name == "domains" else entries_of(text)


NUMBER, DATE, CHOICE, TEXT, EACH = map(Function, ("number", "date", "choice", "text", "each"))


def parse(text: str) -> tuple[Function | None, str]:
    """And the column that it reads."""
    if (opening := OPENING.match(text)) is None:
        return None, text
    name = opening[1].lower()
    forms, counts = _FUNCTIONS[name]
    if not re.fullmatch(r"\w+\(_*\)", outline(text)):
        raise Unfit(f"close the bracket at its end, with any | inside it: {forms}")
    inner, *rest = split(text[opening.end() : -1], ",")
    if not inner or len(rest) not in counts:
        raise Unfit(f"write {forms}")
    if name == "extract":
        pattern = unquoted(rest[0][1:] if rest[0].startswith(('r"', "r'")) else rest[0])
        if not pattern:
            raise Unfit(f"write {forms}")
        return Function(name, (pattern,)), inner
    if name == "choice" and rest:
        if rest[0].startswith("[") and rest[-1].endswith("]"):  # As a list, or each in brackets.
            rest = [choice.strip("[] ") for choice in rest]
        parse_choices(tuple(rest))
        return Function(name, tuple(rest)), inner
    rest = [unquoted(argument) for argument in rest]
    if not all(rest) or (name == "part" and not re.fullmatch(r"-?[1-9][0-9]{0,3}", rest[1])):
        raise Unfit(f"write {forms}")
    return Function(name, tuple(map(units.named, rest) if name == "number" else rest)), inner


@lru_cache(maxsize=64)
def parse_choices(texts: Sequence[str]) -> Choices:
    choices = [[unquoted(each).strip() for each in split(text, "|")] for text in texts]
    keys = [key for spellings in choices for key in set(map(choice_key, spellings))]
    if not all(keys) or len(keys) > len(set(keys)) or len(choices) > MAX_CHOICES:
        raise Unfit(f"give 1 to {MAX_CHOICES} choices, each once, as in choice(Size, small, large)")
    if len(choices) == 1 and len(keys) > 1:
        raise Unfit("put commas between choices, as in choice(Size, small, medium|mid, large)")
    return Choices(choices)
