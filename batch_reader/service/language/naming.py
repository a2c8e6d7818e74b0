"""From a column's name, as it was typed, to the column."""

import re
from typing import Any

from batch_reader.service.columns import built_in
from batch_reader.service.columns.built_in import Column, Kind
from batch_reader.service.columns.comparing import as_text
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.reports.fields import Field
from batch_reader.service.reports.names import Name, name_key

_PREFIX = re.compile(r"\s*(baseline|report)\.(?=\s*\S)", re.IGNORECASE)
_ALTERNATIVE = re.compile(r'\s*+(?:"[^"]*+"\s*+(?![^|])|[^|]*+)')
_QUOTES = ('""', "''", "“”")
_NEEDS_QUOTES = re.compile(
    r"""[|,=<>!()≠≤≥]|^[-+'`]|\b(?:contains|has word|starts with)\b|\s(?:asc|desc)$""", re.I
)
_SPECIAL = (built_in.MATCH, built_in.TEXT, built_in.GROUP)
_MAX_ALTERNATIVES = 10

# Whether the baseline has an item's key.
IN_BASELINE = Column(
    "baseline.position", Kind.NUMBER, (built_in.ITEM_KEY,), in_baseline=built_in.POSITION
)


def is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] + text[-1] in _QUOTES


def unquoted(text: str) -> str:
    return text[1:-1] if is_quoted(text) else text


def alternatives(text: str) -> list[str]:
    """The parts of `a | "b|c"`, still in their quotes."""
    parts, start = [], 0
    while start <= len(text) and (part := _ALTERNATIVE.match(text, start)):
        parts.append(part[0].strip())
        start = part.end() + 1
    return parts


def report_names(text: str, argument: str) -> tuple[Name, ...]:
    """The names in `Conclusion|结论`."""
    spellings = (unquoted(_without(each, "report")) for each in alternatives(text))
    names = tuple(map(Name, spellings))
    if len(names) > _MAX_ALTERNATIVES or not all(name.key for name in names):
        raise InvalidRequest(
            argument,
            f"named by words, with at most {_MAX_ALTERNATIVES} around |, such as Conclusion|结论. "
            f"Got: {text[:60]}",
        )
    return names


def as_column_name(spelling: str) -> str:
    """How a query has to spell a name that stands in a report."""
    name = f'"{spelling}"' if _NEEDS_QUOTES.search(spelling) else spelling
    key = name_key(spelling)
    clashes = key in built_in.BY_KEY or key in _SPECIAL or _PREFIX.match(spelling)
    return f"report.{name}" if clashes else name


def is_baselines(text: str) -> bool:
    return _without(text, "baseline") != text


def _without(text: str, prefix: str) -> str:
    match = _PREFIX.match(text)
    return text[match.end() :].strip() if match and match[1].lower() == prefix else text


class Namer:
    """Gives one query one `Column` for each name, so that none is worked out twice."""

    def __init__(self, *, has_baseline: bool) -> None:
        self.match: Column | None = None  # Set by the first condition that looks for a passage.
        self.named: dict[tuple[str, ...], Column] = {}
        self.spellings: dict[str, str] = {}
        self._has_baseline = has_baseline

    def column(self, text: str, argument: str) -> Column:
        column = self._resolve(text.strip(), argument)
        self.spellings.setdefault(column.name, text.strip())
        return column

    def _resolve(self, text: str, argument: str) -> Column:
        if is_quoted(text) and is_baselines(unquoted(text)):
            text = unquoted(text)
        if is_baselines(text):
            return self._of_the_baseline(text, argument)
        parts = alternatives(text)
        keys = tuple(name_key(unquoted(part)) for part in parts)
        if keys == (built_in.MATCH,) and self.match:
            return self.match
        if len(keys) == 1 and keys[0] in _SPECIAL:
            raise InvalidRequest(argument, _why_not(keys[0]))
        if not any(key in built_in.BY_KEY for key in keys):
            return self._of_the_report(text, argument)
        if len(parts) == 1:
            return built_in.BY_KEY[keys[0]]
        either = tuple(self.column(part, argument) for part in parts)
        return self.named.setdefault(("either", *keys), Column(text, Kind.TEXT, either, _first))

    def _of_the_report(self, text: str, argument: str) -> Column:
        names = report_names(text, argument)
        found = Column(
            text, Kind.TEXT, (built_in.PARSED,), lambda it: it and (it.find(names) or False)
        )
        shown = unquoted(text) if len(names) == 1 else text
        column = Column(shown, Kind.TEXT, (found,), _value, found=found)
        return self.named.setdefault(("report", *(name.key for name in names)), column)

    def _of_the_baseline(self, text: str, argument: str) -> Column:
        if not self._has_baseline:
            raise InvalidRequest("baseline_batch_id", f"given, since {argument} has {text[:60]}")
        rest = "|".join(_without(each, "baseline") for each in alternatives(text))
        inner = Namer(has_baseline=False).column(rest, argument)
        name = f"baseline.{inner.name}"
        needs = (built_in.ITEM_KEY,)
        if inner.found:
            found = Column(name, Kind.TEXT, needs, in_baseline=inner.found)
            column = Column(name, Kind.TEXT, (found,), _value, found=found)
        else:
            column = Column(name, inner.kind, needs, choice=inner.choice, in_baseline=inner)
        return self.named.setdefault(("baseline", name_key(inner.name)), column)


def _value(field: Field | None) -> str | None:
    return field.value if field else None


def _first(*values: Any) -> str | None:
    return next(filter(None, map(as_text, values)), None)


def _why_not(special: str) -> str:
    if special == built_in.MATCH:
        use = "used beside a condition with contains or has word, if it names match"
    else:
        use = f"without {special}, which serves only in a condition"
    return f"{use}. For a label of that name in the reports, write report.{special}"
