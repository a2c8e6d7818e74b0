"""SQL over stored text that means the same on SQLite and PostgreSQL.

SQLite's text functions stop at a NUL and fold ASCII only; PostgreSQL's depend on the locale.
"""

import re
from functools import cache, lru_cache
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import BinaryField, BooleanField, Func, IntegerField
from django.db.models.sql.compiler import SQLCompiler
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from batches.fields import HostTextField

# printf stops at a NUL, and finds one several times faster than instr does.
_SQLITE_HAS_NUL = "length(CAST(printf('%%s', {0}) AS BLOB)) < length(CAST({0} AS BLOB))"
WHITE_SPACE = " \t\r\n\v\f\xa0\u3000"
_MATCHED_BYTES = 65_536
# PostgreSQL would send `bytea` as digits. This is a type of text that no column of the host has.
_UNDECODED_TYPE = "bpchar"
RAREST_FIRST = "zqxjkvbywgpfmucdlhrsnioate "  # Of the letters, in English.


class _OfColumn(Func):
    """An expression over one column, written out for each database."""

    arity = 1

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        raise NotImplementedError

    def postgresql(self, column: str) -> tuple[str, list[Any]]:
        raise NotImplementedError

    def as_sql(
        self, compiler: SQLCompiler, connection: BaseDatabaseWrapper, *args: Any, **kwargs: Any
    ) -> Any:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        sql, params = (self.sqlite if connection.vendor == "sqlite" else self.postgresql)(column)
        return f"({sql})", tuple(params)


class ByteLength(_OfColumn):
    """The size in UTF-8, 0 for NULL. PostgreSQL knows it without reading the text."""

    output_field = IntegerField()

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        return f"coalesce(length(CAST({column} AS BLOB)), 0)", []

    def postgresql(self, column: str) -> tuple[str, list[Any]]:
        return f"coalesce(octet_length({column}), 0)", []


class HasText(Func):
    """For `> ''`, PostgreSQL would unpack the whole text. For this, its length is enough."""

    arity = 1
    template = "(%(expressions)s <> '')"
    output_field = BooleanField()


class Undecoded(_OfColumn):
    """The text's UTF-8, on a cursor that `allow_undecoded` has prepared."""

    output_field = BinaryField()

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        return f"CAST({column} AS BLOB)", []

    def postgresql(self, column: str) -> tuple[str, list[Any]]:
        return f"CAST({column} AS {_UNDECODED_TYPE})", []


class _AsSent(Loader):
    def load(self, data: Buffer) -> bytes:
        return bytes(data)


def allow_undecoded(cursor: CursorWrapper) -> None:
    if cursor.db.vendor == "postgresql":
        cursor.adapters.register_loader(_UNDECODED_TYPE, _AsSent)


class Start(_OfColumn):
    """At least the first `length` characters: SQLite gives a text that holds a NUL whole."""

    output_field = HostTextField()

    def __init__(self, column: str, length: int) -> None:
        super().__init__(column)
        self.length = length

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        has_nul = _SQLITE_HAS_NUL.format(column)
        return f"CASE WHEN {has_nul} THEN {column} ELSE substr({column}, 1, %s) END", [self.length]

    def postgresql(self, column: str) -> tuple[str, list[Any]]:
        return f"substr({column}, 1, %s)", [self.length]


class Trimmed(_OfColumn):
    """The text without the white space around it, and the empty text for NULL."""

    output_field = HostTextField()

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        return f"trim(coalesce({column}, ''), %s)", [WHITE_SPACE]

    def postgresql(self, column: str) -> tuple[str, list[Any]]:
        return f"btrim(coalesce({column}, ''), %s)", [WHITE_SPACE]


class MayContain(_OfColumn):
    """True wherever `re.IGNORECASE` would find `text`, and seldom elsewhere.

    Matching can cost the column's length times the text's, and cannot be interrupted. So keep the
    text short. A long column passes unread.
    """

    output_field = BooleanField()

    def __init__(self, column: str, text: str) -> None:
        super().__init__(column)
        self.spellings = [spellings(character) for character in text]

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        # GLOB is quick only when a plain character follows its `*`, best a rare ASCII one. So start
        # at the best of the first half, with one pattern for each of its cases.
        early = self.spellings[: (len(self.spellings) + 1) // 2]
        start = early.index(min(early, key=_cost_to_find))
        first, *rest = self.spellings[start:]
        tail = "".join(map(_glob_class, rest))
        patterns = [f"*{_glob_class(character)}{tail}*" for character in first]
        # With a precision, printf also stops where a column gets long.
        readable = f"length(CAST(printf('%%.{_MATCHED_BYTES}s', {column}) AS BLOB))"
        tests = [f"{readable} < length(CAST({column} AS BLOB))"]
        tests += [f"CAST({column} AS TEXT) GLOB %s"] * len(patterns)
        return f"CASE WHEN {' OR '.join(tests)} THEN 1 ELSE 0 END", patterns

    def postgresql(self, column: str) -> tuple[str, list[Any]]:
        pattern = "".join(
            f"(?:{'|'.join(each)})" if len(each) > 1 else re.escape(each) for each in self.spellings
        )
        is_long = f"octet_length({column}) > {_MATCHED_BYTES}"
        return f"CASE WHEN {is_long} THEN true ELSE {column} ~ %s END", [pattern]


class Contains(MayContain):
    """Exact, for a short column such as a title. SQLite reads it only as far as a NUL."""

    def sqlite(self, column: str) -> tuple[str, list[Any]]:
        return f"CAST({column} AS TEXT) GLOB %s", [f"*{''.join(map(_glob_class, self.spellings))}*"]


def _cost_to_find(cases: str) -> tuple[bool, int]:
    return not cases.isascii(), RAREST_FIRST.find(cases[-1])


def _glob_class(characters: str) -> str:
    return f"[{characters}]" if len(characters) > 1 or characters in "*?[" else characters


@lru_cache(maxsize=4096)
def spellings(character: str) -> str:
    """Every character that `re.IGNORECASE` takes for this one."""
    return "".join(re.findall(re.escape(character), _cased(), re.IGNORECASE)) or character


@cache
def _cased() -> str:
    # Unicode has no cased letter past its first two planes.
    characters = map(chr, range(0x20000))
    return "".join(each for each in characters if each.lower() != each or each.upper() != each)
