"""Reading a condition: comparisons, joined by `and` and `or`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from batch_reader.service.arguments.splitting import is_quoted, outline, unquoted
from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column
from batch_reader.service.db.scan import Chunk
from batch_reader.service.errors import InvalidRequest, Unfit
from batch_reader.service.language import comparisons, naming
from batch_reader.service.language.comparisons import Comparison, Verdict
from batch_reader.service.language.operators import (
    ANY_OPERATOR,
    BY_NAME,
    EQUALS,
    OPERATORS,
    operator_of,
)
from batch_reader.service.language.typed import OPENING

MAX_COMPARISONS = 20  # In one condition.

_JOINT = re.compile(r"(?<=\s)(?:(and|&&)|or|\|\|)(?=\s)", re.IGNORECASE)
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

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [comparison for branch in self.branches for comparison in branch]

    @cached_property
    def columns(self) -> list[Column]:
        return [column for comparison in self.comparisons for column in comparison.columns]

    @property
    def reads_reports(self) -> bool:
        return any(column.reads_reports for column in self.columns)

    @property
    def needs_an_answer(self) -> bool:
        return any(column.depends_on(built_in.REPLY) for column in self.columns)

    def verdicts(self, chunk: Chunk) -> Sequence[Verdict]:
        if len(self.comparisons) == 1:
            return self.comparisons[0].verdicts(chunk)
        branches = [
            map(_all, zip(*(each.verdicts(chunk) for each in branch), strict=True))
            for branch in self.branches
        ]
        return list(map(_any, zip(*branches, strict=True)))


def _all(verdicts: Sequence[Verdict]) -> Verdict:
    if False in verdicts:
        return False
    return None if None in verdicts else True


def _any(verdicts: Sequence[Verdict]) -> Verdict:
    if True in verdicts:
        return True
    return None if None in verdicts else False


def shorthand(name: str, value: str) -> Condition:
    column = built_in.GROUP if name == naming.GROUP else built_in.BY_KEY[name]
    return Condition(((comparisons.with_values(column, BY_NAME[EQUALS], [value]),),))


def parse(text: str, namer: naming.Namer) -> list[Condition]:
    """Several where `and` alone joins them, so that the cheap ones can go first."""
    try:
        whole = unquoted(text) if is_quoted(text) and text[0] not in text[1:-1] else text
        branches = [[_comparison(each, namer) for each in branch] for branch in _branches(whole)]
        if sum(map(len, branches)) > MAX_COMPARISONS:
            raise Unfit(f"join at most {MAX_COMPARISONS} conditions")
    except Unfit as why:
        raise refusal(f"In `{text[:80]}`, {why}") from None
    if len(branches) == 1:
        return [Condition(((each,),)) for each in branches[0]]
    return [Condition(tuple(map(tuple, branches)))]


def renamed(text: str, rename: Callable[[str], str]) -> str:
    """The condition with other names for its columns. It stays as it is if none changes."""
    try:
        branches = _branches(text)
    except Unfit:
        return text
    changed = [[_renamed(each, rename) for each in branch] for branch in branches]
    return text if changed == branches else " or ".join(map(" and ".join, changed))


def _renamed(comparison: str, rename: Callable[[str], str]) -> str:
    if (found := ANY_OPERATOR.search(outline(comparison, OPENING))) is None:
        return comparison
    left, right = comparison[: found.start()].strip(), comparison[found.end() :].strip()
    is_a_column = naming.is_baselines(right) or naming.is_baselines(rename(right))
    sides = rename(left), rename(right) if is_a_column else right
    return comparison if sides == (left, right) else f"{sides[0]} {found[0]} {sides[1]}"


def refusal(why: str) -> InvalidRequest:
    return InvalidRequest("where", "valid conditions", why)


def _branches(text: str) -> list[list[str]]:
    branches, start = [list[str]()], 0
    for joint in _joints(outline(text, OPENING)):
        branches[-1].append(text[start : joint.start()].strip())
        start = joint.end()
        if not joint[1]:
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


def _comparison(text: str, namer: naming.Namer) -> Comparison:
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
    _refuse_a_second_comparison(blanked[found.end() :], is_a_search=operator.name[0].isalpha())
    return comparisons.parse(left, operator, right, namer)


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
