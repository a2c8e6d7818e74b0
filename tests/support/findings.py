"""5,000 supplier reviews of 10,000 characters, and scripts that ask what they found."""

from datetime import UTC, datetime, timedelta

from batch_reader.demo import suppliers
from tests.support.factories import SCOPE

SIZE = 5_000


def write_two_runs(host, size=SIZE, **options):
    """The ids of the earlier run and of the later."""
    now = datetime.now(UTC)
    return [
        suppliers.write_batch(
            host,
            f"Run {run}",
            size,
            run=run,
            start=now - timedelta(days=9 - run),
            chars=10_000,
            **vars(SCOPE),
            **options,
        )
        for run in (1, 2)
    ]


def _start():
    """The newest batch, the one before it, and the newest's summary."""
    listing = yield "list_batches", {}
    newest, before = ({"batch_id": each["batch_id"]} for each in listing["batches"])
    return newest, before, (yield "summarize_batch", newest)


def _field(summary, word):
    return next(it["column"] for it in summary["report_fields"] if word in it["name"].lower())


def how_many_are_high_risk():
    batch, _, summary = yield from _start()
    answer = yield "tabulate_batch", batch | {"group_by": [_field(summary, "risk")]}
    return next(items for value, items in answer["rows"] if str(value).lower() == "high")


def which_high_risk_are_sued():
    batch, _, summary = yield from _start()
    where = [f"{_field(summary, 'risk')} = high", "report has word sued"]
    answer = yield "tabulate_batch", batch | {"columns": ["item_key"], "where": where}
    return [key for (key,) in answer["rows"]]


def _without_a_summary(**asked):
    listing = yield "list_batches", {}
    return (yield "tabulate_batch", {"batch_id": listing["batches"][0]["batch_id"], **asked})


def which_were_capped():
    answer = yield from _without_a_summary(columns=["item_key"], where=['stop_reason != ""'])
    return [key for (key,) in answer["rows"]]


def which_were_slowest():
    answer = yield from _without_a_summary(
        columns=["item_key", "seconds"], sort="-seconds", limit=5
    )
    return [key for key, _ in answer["rows"]]


def which_were_dearest():
    columns = ["item_key", "total_tokens"]
    answer = yield from _without_a_summary(columns=columns, sort="-total_tokens", limit=5)
    return [key for key, _ in answer["rows"]]


def the_rate_limited_keys():
    batch, _, summary = yield from _start()
    group = next(it["group"] for it in summary["errors"] if "429" in it["error"])
    answer = yield (
        "tabulate_batch",
        batch | {"columns": ["item_key"], "where": [f"group = {group}"]},
    )
    return [key for (key,) in answer["rows"]]


def what_newly_failed():
    listing = yield "list_batches", {}
    newest, before = (each["batch_id"] for each in listing["batches"])
    where = ["status = failed", "baseline.status = succeeded"]
    asked = {"batch_id": newest, "baseline_batch_id": before, "columns": ["item_key"]}
    answer = yield "tabulate_batch", asked | {"where": where}
    return [answer["total"], [key for (key,) in answer["rows"]][:100]]


def what_10_to_29_concluded():
    batch, _, summary = yield from _start()
    columns = ["position", f"{_field(summary, 'conclusion')}|结论"]
    where = ["position >= 10", "position <= 29"]
    answer = yield "tabulate_batch", batch | {"columns": columns, "where": where}
    return [conclusion for _, conclusion in answer["rows"]]


SCRIPTS = (
    how_many_are_high_risk,
    which_high_risk_are_sued,
    which_were_capped,
    which_were_slowest,
    which_were_dearest,
    the_rate_limited_keys,
    what_newly_failed,
    what_10_to_29_concluded,
)
