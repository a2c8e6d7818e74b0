"""The built-in columns. Whatever is listed here can be shown, filtered, sorted and grouped."""

from collections.abc import Callable
from datetime import datetime
from operator import attrgetter
from typing import Any

from batch_reader.service import arguments
from batch_reader.service.db.scan import POSITION as POSITION_SOURCE, Source
from batch_reader.service.query.stored import BuiltIn
from batch_reader.service.reports.headings import first_heading
from batch_reader.service.reports.names import name_key
from batch_reader.service.reports.scanner import Report
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.stored import FLAG, NAME, NUMBER, TIME, CauseIds, Numbers, Statuses
from batch_reader.service.values.texts import STORED_TEXT, TEXT
from batches.statuses import LENGTH_LIMIT
from batches.stored import RawJSON, decode_json, decode_moment, decode_token_usage
from batches.verdicts import StoredVerdict, Verdict, decode_verdict, leaves_of, outcome_of


def _acceptance(raw_criteria: RawJSON, verdict: StoredVerdict) -> str:
    criteria = None if isinstance(verdict, Verdict) else decode_json(raw_criteria)
    return outcome_of(criteria, verdict)


def _unmet(raw_criteria: RawJSON, verdict: StoredVerdict) -> str | None:
    leaves = leaves_of(decode_json(raw_criteria), verdict)
    unmet = (leaf for leaf in leaves if not (leaf.checked and leaf.holds))
    return "\n".join(f"{leaf.criterion} ({leaf.detail})" for leaf in unmet) or None


def _seconds(started: datetime | None, completed: datetime | None) -> float | None:
    return round((completed - started).total_seconds(), 3) if started and completed else None


def _heading(report: str | None) -> str | None:
    return first_heading(Report(report).layout) if report else None


def _stored(name: str, kind: Kind, derive: Callable[..., Any] | None = None) -> BuiltIn:
    return BuiltIn(name, kind, (Source(name),), derive)


def _tokens(name: str) -> BuiltIn:
    return BuiltIn(name, NUMBER, (_USAGE,), attrgetter(name))


_USAGE = _stored("token_usage", TEXT, decode_token_usage)
_STOP_REASONS = arguments.Choice(
    "stop_reason", ("token_capped", "turn_capped", "loop_capped", LENGTH_LIMIT), open_ended=True
)

# Steps toward other columns, which a query cannot name.
CRITERIA = _stored("acceptance_criteria", TEXT)
VERDICT = _stored("acceptance_verdict", TEXT, decode_verdict)

POSITION = BuiltIn("position", NUMBER, (POSITION_SOURCE,))
ITEM_KEY = _stored("item_key", NAME)
STATUS = _stored("status", Statuses(arguments.STATUS))
ACCEPTANCE = BuiltIn("acceptance", Statuses(arguments.ACCEPTANCE), (CRITERIA, VERDICT), _acceptance)
UNMET = BuiltIn("unmet_criteria", NAME, (CRITERIA, VERDICT), _unmet)
STOP_REASON = _stored("stop_reason", Statuses(_STOP_REASONS))
TRUNCATED = BuiltIn("truncated", FLAG, (Source("result_truncated"),), bool)
ATTEMPT = _stored("attempt", NUMBER)
TOKENS = tuple(map(_tokens, ("input_tokens", "output_tokens", "total_tokens")))
STARTED_AT = _stored("started_at", TIME, decode_moment)
COMPLETED_AT = _stored("completed_at", TIME, decode_moment)
ERROR = BuiltIn("error", STORED_TEXT, (Source("error", texts=("error",), is_a_whole_text=True),))
REPORT = BuiltIn(
    "report", STORED_TEXT, (Source("result", texts=("result",), is_a_whole_text=True),)
)

TEXTS = (REPORT, ERROR)  # The long ones.

BUILT_IN = (
    POSITION,
    ITEM_KEY,
    STATUS,
    ACCEPTANCE,
    UNMET,
    STOP_REASON,
    TRUNCATED,
    ATTEMPT,
    _stored("model_name", NAME),
    *TOKENS,
    BuiltIn("seconds", Numbers("seconds"), (STARTED_AT, COMPLETED_AT), _seconds),
    STARTED_AT,
    COMPLETED_AT,
    ERROR,
    REPORT,
    BuiltIn("report_chars", NUMBER, (REPORT,), lambda text: None if text is None else len(text)),
    BuiltIn("heading", NAME, (REPORT,), _heading),
)
BY_KEY = {name_key(column.name): column for column in BUILT_IN}

DEFAULT_COLUMNS = (POSITION, ITEM_KEY, STATUS)
IDENTIFYING = (*DEFAULT_COLUMNS, ACCEPTANCE)  # What every row of a page starts with.
SEARCHED = (REPORT, ERROR, ITEM_KEY)  # What `text` stands for.

# No row holds these.
GROUP = BuiltIn("group", CauseIds())
MATCH = BuiltIn("match", STORED_TEXT)
ANSWER = BuiltIn("answer", TEXT)  # A model's, to a question about the report.
REPLIED = BuiltIn("replied", FLAG)  # Whether there is a usable reply at all.
QUOTE = BuiltIn("quote", STORED_TEXT)
