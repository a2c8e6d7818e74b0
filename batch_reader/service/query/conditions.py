"""Reading a condition: comparisons, joined by `and` and `or`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from batch_reader.service.arguments.splitting import is_quoted, outline, unquoted
from batch_reader.service.errors import InvalidRequest, Unfit
from batch_reader.service.query import comparisons
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.query.comparisons import Comparison
from batch_reader.service.query.functions import OPENING
from batch_reader.service.query.operators import ANY_OPERATOR, EQUALS, OPERATORS, operator_of

MAX_COMPARISONS = 20  # In one condition.

_JOINT = re.compile(r"(?<=\s)(?:(?P<and>and|&&)|or|\|\|)(?=\s)", re.IGNORECASE)
_NEGATED = re.compile(r"(?:\bnot|n't|!)$", re.IGNORECASE)
_SPACED_OPERATOR_AFTER_A_COMMA = re.compile(r"[,;，][^,;，]+\s$")
_FORM = (
    "column operator value, such as Risk rating = high, with one of "
    f"{', '.join(each.name for each in OPERATORS)}. A range is two conditions"
)


@dataclass(frozen=True, eq=False)
class Condition:
    """It holds if all the comparisons of one of its branches do."""

    branches: tuple[tuple[Comparison, ...], ...]

    @property
    def comparisons(self) -> list[Comparison]:
        return [comparison for branch in self.branches for comparison in branch]

    @property
    def columns(self) -> list[Column]:
        return [column for comparison in self.comparisons for column in comparison.columns]


def parse(text: str, namer: Namer) -> list[Condition]:
    """Several where `and` alone joins them, so that the cheap ones can go first."""
    try:
        whole = unquoted(text) if is_quoted(text) and text[0] not in text[1:-1] else text
        branches = [[_comparison(each, namer) for each in branch] for branch in _branches(whole)]
        if sum(map(len, branches)) > MAX_COMPARISONS:
            raise Unfit(f"join at most {MAX_COMPARISONS} conditions")
    except Unfit as why:
        raise refusal(text, why) from None
    if len(branches) == 1:
        return [Condition(((each,),)) for each in branches[0]]
    return [Condition(tuple(map(tuple, branches)))]


def refusal(condition: str, why: Unfit | str) -> InvalidRequest:
    return InvalidRequest("where", "valid conditions", f"In `{condition[:80]}`, {why}")


def _branches(text: str) -> list[list[str]]:
    """`a = 1 and b = 2 or c = 3` gives `[["a = 1", "b = 2"], ["c = 3"]]`."""
    branches, start = [list[str]()], 0
    for joint in _joints(outline(text, OPENING)):
        branches[-1].append(text[start : joint.start()].strip())
        start = joint.end()
        if not joint["and"]:
            branches.append([])
    branches[-1].append(text[start:].strip())
    return branches


def _joints(blanked: str) -> Iterator[re.Match[str]]:
    """An `and` or `or` joins only where a whole condition follows: `life or death` is a phrase."""
    operators = list(ANY_OPERATOR.finditer(blanked))
    for earlier, later in pairwise(operators):
        joints = list(_JOINT.finditer(blanked, earlier.end(), later.start()))
        if not joints:
            continue
        if not blanked[joints[-1].end() : later.start()].strip():
            raise Unfit("name the column in each condition: Cost > 5 and Cost < 8")
        yield joints[-1]


def _comparison(text: str, namer: Namer) -> Comparison:
    blanked = outline(text, OPENING)
    found = ANY_OPERATOR.search(blanked)
    if found is None or not (left := text[: found.start()].strip()):
        raise Unfit(f"write {_FORM}")
    right, operator = text[found.end() :].strip(), operator_of(found)
    if operator.name == EQUALS and text.startswith(("<", ">"), found.end()):
        raise Unfit(f"write {text[found.end()]}=")
    if _NEGATED.search(left) or left.lower().startswith("not "):
        raise Unfit("to negate, write !=, not contains, not has word or not starts with")
    if left.startswith("(") and left.count("(") > left.count(")"):
        raise Unfit("leave out the brackets. `and` binds first, and all entries of where must hold")
    if not right:
        raise Unfit('the value is missing. For no value, write ""')
    _refuse_a_second_comparison(blanked[found.end() :], is_a_search=operator.is_a_search)
    return comparisons.parse(text, left, operator, right, namer)


def _refuse_a_second_comparison(value: str, *, is_a_search: bool) -> None:
    """A value may hold an operator, as `A>B` does, but not a list in which only a later one has."""
    first, _, others = value.partition("|")
    later = ANY_OPERATOR.search(others)
    is_in_a_list = later is not None and (
        not ANY_OPERATOR.search(first) or " " in others[later.start() - 1 : later.start()]
    )
    inner = ANY_OPERATOR.search(value)
    is_after_a_comma = inner and _SPACED_OPERATOR_AFTER_A_COMMA.search(value, 0, inner.start())
    if is_in_a_list or (is_after_a_comma and not is_a_search):
        raise Unfit(
            "join whole conditions with `or` or `and`: Risk = high or Cost > 5. A value that holds "
            "an operator goes in double quotes"
        )
