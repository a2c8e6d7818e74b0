"""The table of columns. Whatever is listed here can be shown, filtered, sorted and grouped."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from operator import attrgetter
from typing import Any

from batch_reader.service import arguments
from batch_reader.service.db.scan import POSITION as POSITION_SOURCE, Chunk, Source
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import name_key
from batches.stored import RawJSON, decode_json, decode_moment, decode_token_usage
from batches.verdicts import StoredVerdict, Verdict, decode_verdict, outcome_of


class Kind(Enum):
    NUMBER = auto()
    TIME = auto()
    NAME = auto()  # Text whose digits are no amount, such as a key.
    TEXT = auto()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    needs: tuple["Source | Column", ...]
    # From one item's `needs` to its value. Without it, the value is the one need.
    derive: Callable[..., Any] | None = None
    choice: arguments.Choice | None = None  # For a column that holds one of a few words.
    # For a report column, what was found: a `Field`, False for none, or None without a report.
    found: "Column | None" = None
    in_baseline: "Column | None" = None  # For `baseline.X`: X. A join supplies the values.

    def values(self, chunk: Chunk) -> Sequence[Any]:
        if self not in chunk:
            inputs = [
                need.values(chunk) if isinstance(need, Column) else chunk.columns[need]
                for need in self.needs
            ]
            chunk.columns[self] = list(map(self.derive, *inputs)) if self.derive else inputs[0]
        return chunk.columns[self]

    def parts(self) -> Iterator["Source | Column"]:
        """Itself, and all that it is worked out from."""
        yield self
        for need in self.needs:
            yield from need.parts() if isinstance(need, Column) else [need]

    @property
    def reads_reports(self) -> bool:
        return any(
            part is _RESULT or (isinstance(part, Column) and _joins_reports(part))
            for part in self.parts()
        )


def _joins_reports(column: Column) -> bool:
    return column.in_baseline is not None and column.in_baseline.reads_reports


def sources_of(columns: Iterable[Column]) -> list[Source]:
    return [part for column in columns for part in column.parts() if isinstance(part, Source)]


def _acceptance(raw_criteria: RawJSON, verdict: StoredVerdict) -> str:
    criteria = None if isinstance(verdict, Verdict) else decode_json(raw_criteria)
    return outcome_of(criteria, verdict)


def _seconds(started: datetime | None, completed: datetime | None) -> float | None:
    return round((completed - started).total_seconds(), 3) if started and completed else None


def _stored(name: str, kind: Kind, derive: Callable[..., Any] | None = None, **more: Any) -> Column:
    return Column(name, kind, (Source(name),), derive, **more)


def _tokens(name: str) -> Column:
    return Column(name, Kind.NUMBER, (_USAGE,), attrgetter(name))


_RESULT = Source("result", texts=("result",))
_USAGE = _stored("token_usage", Kind.TEXT, decode_token_usage)
_STOP_REASONS = arguments.Choice(
    "stop_reason", ("token_capped", "turn_capped", "loop_capped"), open_ended=True
)

# Steps toward other columns, which a query cannot name.
CRITERIA = _stored("acceptance_criteria", Kind.TEXT)
VERDICT = _stored("acceptance_verdict", Kind.TEXT, decode_verdict)
PARSED = Column("parsed", Kind.TEXT, (_RESULT,), lambda text: Report(text) if text else None)

POSITION = Column("position", Kind.NUMBER, (POSITION_SOURCE,))
ITEM_KEY = _stored("item_key", Kind.NAME)
STATUS = _stored("status", Kind.NAME, choice=arguments.STATUS)
ACCEPTANCE = Column("acceptance", Kind.NAME, (CRITERIA, VERDICT), _acceptance, arguments.ACCEPTANCE)
STOP_REASON = _stored("stop_reason", Kind.NAME, choice=_STOP_REASONS)
TRUNCATED = Column("truncated", Kind.NAME, (Source("result_truncated"),), bool, arguments.TRUNCATED)
ATTEMPT = _stored("attempt", Kind.NUMBER)
TOKENS = tuple(map(_tokens, ("input_tokens", "output_tokens", "total_tokens")))
STARTED_AT = _stored("started_at", Kind.TIME, decode_moment)
COMPLETED_AT = _stored("completed_at", Kind.TIME, decode_moment)
ERROR = Column("error", Kind.NAME, (Source("error", texts=("error",)),))
REPORT = Column("report", Kind.TEXT, (_RESULT,))

BUILT_IN = (
    POSITION,
    ITEM_KEY,
    STATUS,
    ACCEPTANCE,
    STOP_REASON,
    TRUNCATED,
    ATTEMPT,
    _stored("model_name", Kind.NAME),
    *TOKENS,
    Column("seconds", Kind.NUMBER, (STARTED_AT, COMPLETED_AT), _seconds),
    STARTED_AT,
    COMPLETED_AT,
    ERROR,
    REPORT,
    Column("report_chars", Kind.NUMBER, (_RESULT,), lambda it: None if it is None else len(it)),
)
BY_KEY = {name_key(column.name): column for column in BUILT_IN}

DEFAULT_COLUMNS = (POSITION, ITEM_KEY, STATUS)
SEARCHED = (REPORT, ERROR, ITEM_KEY)  # What `text` stands for.
CUT_SHORT = Column(
    "cut_short", Kind.NAME, (STOP_REASON, TRUNCATED), lambda reason, cut: bool(reason or cut)
)

# These have a meaning of their own: see `naming` and `conditions`.
MATCH, TEXT, GROUP = "match", "text", "group"
