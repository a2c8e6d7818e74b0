"""Writing the language: how a query has to spell a name or a value that it was shown."""

import re
from typing import Any

from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.query import built_in, columns
from batch_reader.service.reports.names import name_key
from batch_reader.service.values.mentions import KEPT_CHARS

_LONGEST_VALUE = KEPT_CHARS
_NEEDS_QUOTES = re.compile(
    r"""[|,=<>!()≠≤≥]|^[-+'`]|\b(?:contains?|has word|starts with|and|or|as)\b"""
    r"|\s(?:asc|desc|not)$"
    r"|^not |^(?:none|null)$",
    re.IGNORECASE,
)
_PLAIN_VALUE = re.compile(r"(?!baseline\.)\w[\w .%$/-]*+", re.IGNORECASE)


def as_column_name(spelling: str) -> str:
    """For a name that stands in a report."""
    name = f'"{spelling}"' if _NEEDS_QUOTES.search(spelling) else spelling
    key = name_key(spelling)
    clashes = key in built_in.BY_KEY or key in columns.SPECIAL or columns.PREFIX.match(spelling)
    return f"report.{name}" if clashes else name


def as_label(column: str) -> str:
    """For people: a field's names, without the quotes and the prefix that a query needs."""
    names = columns.alternatives(column)
    return " or ".join(unquoted(columns.without(name, "report")) for name in names)


def as_value(text: str) -> str:
    """Loosely compared, one kind of quote is as good as another."""
    if _PLAIN_VALUE.fullmatch(text) and not _NEEDS_QUOTES.search(text):
        return text[:_LONGEST_VALUE]
    return '"' + text.replace('"', "'").replace("\0", " ")[:_LONGEST_VALUE] + '"'


def equal_to(column: str, value: Any) -> str:
    """The condition that lists the items of a group."""
    text = "" if value is None else str(value)
    operator = "starts with" if len(text) > _LONGEST_VALUE else "="
    return f"{column} {operator} {as_value(text)}"
