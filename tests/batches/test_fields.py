from datetime import UTC, datetime

import pytest

from batches.models import Batch, BatchItem
from batches.stored import TokenUsage, decode_token_usage
from batches.verdicts import Malformed
from tests.support.hosts import Verbatim, reading

# In New York this wall-clock time happens twice.
MOMENT = datetime(2026, 11, 1, 6, 30, tzinfo=UTC)


@pytest.mark.parametrize("use_tz", [True, False])
@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/New_York"])
def test_timestamps_do_not_depend_on_the_projects_time_zone(host, settings, zone, use_tz):
    host.add_batch(created_at=MOMENT)
    settings.TIME_ZONE, settings.USE_TZ = zone, use_tz
    with reading(host.url):
        assert Batch.objects.get(created_at=MOMENT).created_at.isoformat() == MOMENT.isoformat()


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("null", None),
        ("42", 42),
        ('"42"', "42"),
        ('["a\\u0000b"]', ["a\0b"]),
        ('["\\ud800", "\\ud83c\\udf0d", "\\\\ud800"]', ["\ufffd", "🌍", "\\ud800"]),
    ],
)
def test_json_columns_read_alike_on_both_databases(host, stored, expected):
    host.add_batch({"acceptance_criteria": Verbatim(stored)})
    assert BatchItem.objects.get().acceptance_criteria == expected


@pytest.mark.parametrize("stored", ["{not json", "[" * 100_000], ids=["broken", "deep"])
def test_what_is_not_json_stays_text(sqlite_host, stored):
    text = Verbatim(stored)
    sqlite_host.add_batch({"acceptance_criteria": text, "acceptance_verdict": text})
    item = BatchItem.objects.get()
    assert (item.acceptance_criteria, item.acceptance_verdict) == (stored, Malformed.VERDICT)


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ('{"input_tokens": 3, "output_tokens": null, "total_tokens": true}', TokenUsage(3)),
        ("[1]", TokenUsage()),
        (7, TokenUsage()),
    ],
)
def test_token_counts_that_are_no_numbers_are_absent(stored, expected):
    assert decode_token_usage(stored) == expected
