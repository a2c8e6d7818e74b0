"""Every argument of a read. The service and all adapters take their rules from here."""

from collections.abc import Iterable, Mapping
from typing import Any

from batch_reader.service.arguments.kinds import (
    MAX_QUESTION_CHARS as MAX_QUESTION_CHARS,
    MAX_SEARCH_CHARS as MAX_SEARCH_CHARS,
    MAX_STORED_INTEGER as MAX_STORED_INTEGER,
    Argument as Argument,
    BatchId,
    Choice as Choice,
    Entries,
    FileName,
    Filter as Filter,
    Flag,
    Integer as Integer,
    SearchText,
    Sort,
    Token as Token,
    Words as Words,
    is_absent as is_absent,
)
from batch_reader.service.arguments.unknown import (
    given_in_vain as given_in_vain,
    ignored as ignored,
)
from batches.statuses import BatchStatus, ItemStatus
from batches.verdicts import Outcome

# The host's highest *possible* batch size, so lowering its configured cap hides no stored item.
MAX_POSITION = 99_999
MAX_WINDOW_CHARS = 8_192  # The host's.
MAX_PREVIEW_CHARS = 2_000  # As long as the host's own previews.


def parse_all(arguments: Iterable[Argument[Any]], given: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: each.parse(given.get(each.name)) for each in arguments}


def from_a_url(arguments: Iterable[Argument[Any]], query: Any) -> dict[str, Any]:
    """From a `QueryDict`, in which a list repeats its name."""
    return {
        each.name: each.parse(
            (query.getlist if isinstance(each, Entries) else query.get)(each.name)
        )
        for each in arguments
    }


BATCH_ID = BatchId("batch_id")
POSITION = Integer("position", 0, MAX_POSITION, default=0, open_ended=True)
ITEM_KEY = Words("item_key", verbatim=True)
SECTION = Words("section")
OFFSET = Integer("offset", 0, None, default=0)
MAX_CHARS = Integer("max_chars", 1, MAX_WINDOW_CHARS, default=4_000)
EXPECTED_REVISION = Token(
    "expected_revision",
    "the revision of the previous window (64 lower-case hex digits); any offset above 0 needs it",
    "[0-9a-f]{64}",
)

AFTER_POSITION = Integer("after_position", -1, MAX_POSITION, default=-1, open_ended=True)
BEFORE = Token("before", "the next_before of the previous page")
PAGE_SIZE = Integer("limit", 1, 200, default=50)
PREVIEW_CHARS = Integer("preview_chars", 0, MAX_PREVIEW_CHARS, default=0)
TEXT = SearchText("text")

THREAD = Token("thread_id", "a thread id", verbatim=True)
TITLE = Filter("title")
BATCH_STATUS = Choice.of("status", BatchStatus, open_ended=True)
STATUS = Choice.of("status", ItemStatus, open_ended=True)
ACCEPTANCE = Choice.of("acceptance", Outcome)
TRUNCATED = Choice("truncated", ("true", "false"))
GROUP = Token("group", "the id of a group in the batch's summary", "[0-9a-f]{16}")
WHERE = Entries("where", 20, '["status = failed", "Risk rating = high"]')
BASELINE = Token("baseline_batch_id", "the id of another batch")

COLUMNS = Entries("columns", 20, '["item_key", "Risk rating"]', splits_at_commas=True, spare=24)
GROUP_BY = Entries("group_by", 3, '["Risk rating"]', splits_at_commas=True)
SORT = Sort("sort")
SAMPLE = Integer("sample", 0, MAX_POSITION + 1, default=0)
ROW_LIMIT = Integer("limit", 1, 500, default=500)
CELL_CHARS = Integer("cell_chars", 1, 8_000, default=400)

FIELDS = Entries("fields", 10, '["Risk rating"]', splits_at_commas=True)
AGAINST = Words("against")

QUESTION = Words("question", most_chars=MAX_QUESTION_CHARS)
FILL = Words("fill")
MANY = Flag("many")
CHOICES = Entries("choices", 50, '["yes", "no"]', keeps_none=True)
SAVE_AS = FileName("save_as", ("xlsx", "csv", "jsonl"))
SAVE_BRIEF_AS = FileName("save_as", ("html", "xlsx"))

# Each stands for the condition `name = value`.
SHORTHANDS = (STATUS, ACCEPTANCE, TRUNCATED, GROUP)
FILTERS: tuple[Argument[Any], ...] = (*SHORTHANDS, WHERE)
TABLE: tuple[Argument[Any], ...] = (COLUMNS, GROUP_BY, SORT, SAMPLE, BASELINE, *FILTERS)
SUMMARY: tuple[Argument[Any], ...] = (FIELDS, BASELINE, AGAINST)
WINDOW: tuple[Argument[Any], ...] = (
    POSITION,
    ITEM_KEY,
    SECTION,
    OFFSET,
    MAX_CHARS,
    EXPECTED_REVISION,
)
