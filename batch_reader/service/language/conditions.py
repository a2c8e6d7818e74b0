"""Reading `column operator value`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from batch_reader.service import arguments
from batch_reader.service.columns import built_in
from batch_reader.service.columns.built_in import Column
from batch_reader.service.db.scan import Chunk
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language import naming, operators
from batch_reader.service.language.operators import Unfit
from batch_reader.service.reports.names import name_key
from batch_reader.service.reports.phrases import Phrase

MAX_PHRASES = 20  # In one condition. Each costs a pass over the reports.

_OPERATOR = re.compile(
    r"""(?:^|(?<=[|.]))\s*+"[^"]*+"
      | (?P<symbol> [=!<>]=|=[<>]|<>|[=<>≠≤≥＝＜＞] )
      | (?<=[\s"]) (?P<words> contains|has[ _]++word|starts[ _]*+with ) (?=[\s"]|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_SPELLINGS = {
    **{"==": "=", "＝": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "＜": "<", "＞": ">"},
    **{"hasword": "has word", "startswith": "starts with"},
}
_NEGATED = re.compile(r"(?:\bnot|n't|!)$", re.IGNORECASE)
_JOINED = re.compile(
    r"\s(?:and|or|&&)\s[^=<>]{1,60}?(?:[=<>]|\s(?:contains|has word|starts with)\s)", re.IGNORECASE
)
_IN_QUOTES = re.compile(r'"[^"]*+"')
_FORM = (
    "column operator value, such as Risk rating = high, with one of = != < <= > >= contains, "
    "has word, starts with"
)


@dataclass(frozen=True, kw_only=True)
class Condition:
    columns: tuple[Column, ...]
    test: Callable[..., bool]  # It takes one value of each column.
    words: tuple[str, ...] = ()  # What a choice column is compared with.
    phrases: tuple[Phrase, ...] = ()  # What `contains` or `has word` looks for.
    numeric: bool = False
    positions: tuple[float, float] | None = None  # No item outside this range meets it.

    @property
    def reads_reports(self) -> bool:
        return any(column.reads_reports for column in self.columns)

    def mask(self, chunk: Chunk) -> list[bool]:
        return list(map(self.test, *(column.values(chunk) for column in self.columns)))


@dataclass(frozen=True)
class InGroups:
    """A condition on `group`. The summary's scan decides it."""

    ids: tuple[str, ...]
    negated: bool = False
    must_exist: bool = True


def shorthand(name: str, value: str) -> Condition | InGroups:
    if name == built_in.GROUP:
        return InGroups((value,), must_exist=False)
    return _with_values(built_in.BY_KEY[name], "=", [value])


def split(text: str) -> tuple[str, str, str]:
    """The column, the operator in its usual spelling, and the value."""
    found = next((each for each in _OPERATOR.finditer(text) if each.lastgroup), None)
    if found is None or not (left := text[: found.start()].strip()):
        raise Unfit(f"write {_FORM}")
    name = re.sub(r"[ _]", "", found[0].lower())
    if name in ("=<", "=>"):
        raise Unfit(f"write {name[::-1]}")
    if _NEGATED.search(left):
        raise Unfit("only != negates")
    return left, _SPELLINGS.get(name, name), text[found.end() :].strip()


def parse(text: str, namer: naming.Namer) -> Condition | InGroups:
    try:
        return _parse(text, namer)
    except Unfit as why:
        raise InvalidRequest("where", f"valid conditions. In `{text[:80]}`, {why}") from None


def _parse(text: str, namer: naming.Namer) -> Condition | InGroups:
    if naming.is_quoted(text) and text[0] not in text[1:-1]:
        text = naming.unquoted(text)
    left, name, right = split(text)
    if not right:
        raise Unfit('the value is missing. For no value, write ""')
    if _JOINED.search(_IN_QUOTES.sub("", right)):
        raise Unfit("send each condition as an entry of its own, and write a | b for either value")
    texts = [_value(each, name) for each in naming.alternatives(right)]
    special = name_key(naming.unquoted(left))
    if special == built_in.GROUP:
        return _in_groups(name, texts)
    if special == built_in.TEXT:
        return _anywhere(name, texts)
    column = namer.column(left, "where")
    names_itself = name_key(f"baseline.{right}") == name_key(column.name)
    if naming.is_baselines(right) or names_itself:
        compare = operators.between_columns(name)
        return Condition(
            columns=(column, namer.column(right, "where"), naming.IN_BASELINE),
            test=lambda ours, theirs, shared: shared is not None and compare(ours, theirs),
        )
    return _with_values(column, name, texts)


def _value(text: str, operator: str) -> str:
    if not text:
        raise Unfit('a value beside | is missing. To look for a | itself, write "a | b"')
    if operator in ("=", "!=") and text.lower() == "null":
        return ""
    return naming.unquoted(text).strip()


def _in_groups(name: str, ids: Sequence[str]) -> InGroups:
    if name not in ("=", "!=") or not all(re.fullmatch(arguments.GROUP.pattern, it) for it in ids):
        raise Unfit(
            "group takes = or != and the id of a group in the summary, such as "
            "group = 3fa85f6457174562. For a label in the reports, write report.Group"
        )
    return InGroups(tuple(ids), negated=name == "!=")


def _anywhere(name: str, texts: Sequence[str]) -> Condition:
    if "" in texts:
        raise Unfit('text takes a value. For items without a report, write report = ""')
    on_one = _with_values(built_in.REPORT, name, texts)
    combine = all if name == "!=" else any
    return replace(
        on_one, columns=built_in.SEARCHED, test=lambda *it: combine(map(on_one.test, it))
    )


def _with_values(column: Column, name: str, texts: Sequence[str]) -> Condition:
    if name in ("=", "!="):
        return _equality(column, texts, negated=name == "!=")
    if name in operators.ORDERINGS:
        bounds: list[Any] = [operators.bound_of(column, text) for text in texts]
        span = None
        if column is built_in.POSITION:
            span = (min(bounds), float("inf")) if ">" in name else (float("-inf"), max(bounds))
        return Condition(
            columns=(column,),
            test=operators.is_ordered(name, bounds),
            numeric=not isinstance(bounds[0], datetime),
            positions=span,
        )
    if len(texts) > MAX_PHRASES:
        raise Unfit(f"{name} takes at most {MAX_PHRASES} values")
    phrases = operators.phrases_of(name, texts)
    if name in operators.SEARCHES:
        return Condition(columns=(column,), test=operators.holds_a_phrase(phrases), phrases=phrases)
    return Condition(columns=(column,), test=operators.starts_with(phrases))


def _equality(column: Column, texts: Sequence[str], *, negated: bool) -> Condition:
    # To a model, "none" is no value. In a report it may also be the value.
    if any(text.lower() == "none" for text in texts) and not column.found:
        texts = ["" if text.lower() == "none" else text for text in texts]
    equals = operators.equals(column, texts)
    return Condition(
        columns=(column,),
        test=(lambda value: not equals(value)) if negated else equals,
        words=tuple(filter(None, texts)) if column.choice else (),
    )
