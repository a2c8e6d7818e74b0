"""The built-in columns. Whatever is listed here can be shown, filtered, sorted and grouped."""

from collections.abc import Callable
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import Case, Q, When

from batch_reader.service import arguments
from batch_reader.service.columns.column import RESULT, Column
from batch_reader.service.columns.kinds import (
    FLAG,
    NAME,
    NUMBER,
    TEXT,
    TIME,
    CauseIds,
    Kind,
    Statuses,
)
from batch_reader.service.db.scan import POSITION as POSITION_SOURCE, Source
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import name_key
from batches.stored import RawJSON, decode_json, decode_moment, decode_token_usage
from batches.verdicts import StoredVerdict, Verdict, decode_verdict, outcome_of


def _acceptance(raw_criteria: RawJSON, verdict: StoredVerdict) -> str:
    criteria = None if isinstance(verdict, Verdict) else decode_json(raw_criteria)
    return outcome_of(criteria, verdict)


def _seconds(started: datetime | None, completed: datetime | None) -> float | None:
    return round((completed - started).total_seconds(), 3) if started and completed else None


def _stored(name: str, kind: Kind, derive: Callable[..., Any] | None = None) -> Column:
    return Column(name, kind, (Source(name),), derive)


def _tokens(name: str) -> Column:
    return Column(name, NUMBER, (_USAGE,), attrgetter(name))


_USAGE = _stored("token_usage", TEXT, decode_token_usage)
_STOP_REASONS = arguments.Choice(
    "stop_reason", ("token_capped", "turn_capped", "loop_capped"), open_ended=True
)

_IS_CUT_SHORT = Case(When(Q(result_truncated=True) | Q(stop_reason__gt=""), then=1), default=0)

# Steps toward other columns, which a query cannot name.
CRITERIA = _stored("acceptance_criteria", TEXT)
VERDICT = _stored("acceptance_verdict", TEXT, decode_verdict)
PARSED = Column("parsed", TEXT, (RESULT,), lambda text: Report(text) if text else None)

POSITION = Column("position", NUMBER, (POSITION_SOURCE,))
ITEM_KEY = _stored("item_key", NAME)
STATUS = _stored("status", Statuses(arguments.STATUS))
ACCEPTANCE = Column("acceptance", Statuses(arguments.ACCEPTANCE), (CRITERIA, VERDICT), _acceptance)
STOP_REASON = _stored("stop_reason", Statuses(_STOP_REASONS))
TRUNCATED = Column("truncated", FLAG, (Source("result_truncated"),), bool)
ATTEMPT = _stored("attempt", NUMBER)
TOKENS = tuple(map(_tokens, ("input_tokens", "output_tokens", "total_tokens")))
STARTED_AT = _stored("started_at", TIME, decode_moment)
COMPLETED_AT = _stored("completed_at", TIME, decode_moment)
ERROR = Column("error", NAME, (Source("error", texts=("error",)),))
REPORT = Column("report", TEXT, (RESULT,))

BUILT_IN = (
    POSITION,
    ITEM_KEY,
    STATUS,
    ACCEPTANCE,
    STOP_REASON,
    TRUNCATED,
    ATTEMPT,
    _stored("model_name", NAME),
    *TOKENS,
    Column("seconds", NUMBER, (STARTED_AT, COMPLETED_AT), _seconds),
    STARTED_AT,
    COMPLETED_AT,
    ERROR,
    REPORT,
    Column("report_chars", NUMBER, (RESULT,), lambda it: None if it is None else len(it)),
)
BY_KEY = {name_key(column.name): column for column in BUILT_IN}

DEFAULT_COLUMNS = (POSITION, ITEM_KEY, STATUS)
IDENTIFYING = (*DEFAULT_COLUMNS, ACCEPTANCE)  # What every row of a page starts with.
SEARCHED = (REPORT, ERROR, ITEM_KEY)  # What `text` stands for.
CUT_SHORT = Column("cut_short", FLAG, (Source(_IS_CUT_SHORT),))
HAS_THE_KEY = Column("baseline.position", NUMBER, (ITEM_KEY,), in_baseline=POSITION)

# No row holds these. The matcher supplies their values by position.
GROUP = Column("group", CauseIds(), (POSITION,))
REPLY = Column("reply", TEXT, (POSITION,))  # A model's, to a question about the report.
