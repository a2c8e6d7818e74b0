"""The demo's batches: a study of night buses, with everything that can happen to an item.

The text is model-written, and every figure in it is made up.
"""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from batch_reader.demo.host import Host
from batch_reader.demo.rows import batch_row, hex_id, item_row, verdict

USER_ID = "0b6f3c1e-5a2d-4e8b-9c47-d1e0a7f25b38"
THREAD_ID = "6d94e2a7-13c8-4f5b-a0d6-7be3c5918f42"
BATCH_ID = f"subagent-batch-{hex_id('night buses')}"

_CITIES = (
    *("athens", "osaka", "lisbon", "cairo", "kyiv", "tallinn", "pune", "bogota"),
    *("oslo", "nairobi", "lyon", "porto", "santiago", "hanoi", "gdansk", "turin"),
    *("accra", "quito", "leeds", "busan", "graz", "perth", "izmir", "malmo"),
)
_RATE_LIMITED = {2, 7, 13, 18}
_TIMED_OUT = {9, 16}
_FIGURES_DO_NOT_ADD_UP = {4, 8, 11, 14, 19}
_UNFINISHED = {21: "cancelled", 22: "running", 23: "pending"}

_LOCAL_NOTICES = {
    "athens": "Η Αθήνα αυξάνει τα νυχτερινά δρομολόγια από τον Μάρτιο.",
    "osaka": "大阪市は三月から深夜バスを増便します。",
    "cairo": "تزيد القاهرة رحلات الحافلات الليلية اعتباراً من مارس.",
    "kyiv": "Київ збільшує кількість нічних рейсів із березня.",
    "pune": "पुणे में मार्च से रात की बसें बढ़ेंगी।",
}
_PASSAGE = (
    "The overhead wires on the harbour line carry the buses' charging load at night, which "
    "spared the operator a second substation."
)

_OBSERVATIONS = (
    "Boardings after midnight rose by {n}% once the interval fell to twenty minutes.",
    "Battery range dropped by {n}% on the coldest nights, so a spare bus waits at the depot.",
    "Shift workers make {n}% of the trips, most of them to the hospital and the freight yard.",
    "Missed connections fell by {n}% after departures were timed to the last trains.",
    "Energy cost per kilometre is {n}% below diesel, before the chargers are paid for.",
    "Drivers report that {n}% of the stops have no working light.",
)


def write_batches(host: Host) -> None:
    """A running study, and before it a small pilot."""
    now = datetime.now(UTC)
    pilot_id = f"subagent-batch-{hex_id('pilot')}"
    for batch_id, title, status, cities, start in (
        (pilot_id, "Night buses: pilot", "completed", _CITIES[:2], now - timedelta(days=9)),
        (
            BATCH_ID,
            "Electric night buses in 24 cities",
            "running",
            _CITIES,
            now - timedelta(minutes=95),
        ),
    ):
        batch = batch_row(
            id=batch_id,
            user_id=USER_ID,
            thread_id=THREAD_ID,
            title=title,
            status=status,
            total_items=len(cities),
            created_at=start,
            completed_at=start + timedelta(minutes=11) if status == "completed" else None,
        )
        host.insert("subagent_batches", [batch])
        items = (_item(batch_id, position, city, start) for position, city in enumerate(cities))
        host.insert("subagent_batch_items", items)


def retry(host: Host, position: int) -> None:
    """What the host does to an item on a manual retry."""
    host.update_item(
        BATCH_ID, position, status="pending", attempt=0, result=None, acceptance_verdict=None
    )


def _item(batch_id: str, position: int, city: str, start: datetime) -> dict[str, Any]:
    checks: dict[str, bool | None] = {
        f"file:outputs/{city}.md non-empty": True,
        f"tests_passed:pytest checks/test_figures.py -k {city}": position
        not in _FIGURES_DO_NOT_ADD_UP,
    }
    if position % 5 == 3:
        checks["Every figure cites a source"] = None
    if position in (6, 12):
        checks = {}
    row: dict[str, Any] = {"acceptance_criteria": list(checks) or None}
    if position in _UNFINISHED:
        status = _UNFINISHED[position]
        error = "Cancelled by user" if status == "cancelled" else None
        row |= {"status": status, "attempt": int(status != "pending"), "error": error}
        if status == "running":
            now = datetime.now(UTC)
            row |= {"started_at": now - timedelta(minutes=3), "updated_at": now}
    else:
        row |= _timings(position, start) | _ending(position, city, checks)
    return item_row(batch_id=batch_id, position=position, item_key=city, created_at=start, **row)


def _ending(position: int, city: str, checks: dict[str, bool | None]) -> dict[str, Any]:
    if position in _RATE_LIMITED:
        request = f"req_{hex_id(city)[:12]}"
        error = f"LLM request failed: Error code: 429 - rate limit reached (request {request})"
        return {"status": "failed", "attempt": 3, "error": error}
    if position in _TIMED_OUT:
        error = "Execution timed out after 900 seconds"
        return {"status": "failed", "attempt": 3, "error": error}
    text = _report(city, routes=60 if city == "tallinn" else 24)
    cut = position == 10
    return {
        "result": text[:6_000] if cut else text,
        "result_truncated": cut,
        "stop_reason": "token_capped" if cut else None,
        "attempt": 2 if position % 7 == 1 else 1,
        "acceptance_verdict": verdict(checks) if checks else None,
    }


def _timings(position: int, start: datetime) -> dict[str, Any]:
    began = start + timedelta(minutes=4 * position)
    ended = began + timedelta(seconds=190 + 13 * position)
    read, written = 31_400 + 1_377 * position, 2_900 + 83 * position
    usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    return {"started_at": began, "completed_at": ended, "updated_at": ended, "token_usage": usage}


def _report(city: str, routes: int) -> str:
    random = Random(city)  # noqa: S311 - sample data
    name = city.title()
    share = random.randint(35, 90)
    parts = [
        f"# Night buses in {name}",
        f"**{share}% of {name}'s night kilometres are electric.** The network has {routes} routes, "
        "and what limits it is charging time at the depot rather than the size of the fleet.",
        "| Year | Night boardings | Electric share |\n|---|---|---|\n"
        + "\n".join(
            f"| {year} | {random.randint(400, 900)},000 | {share - 9 * (2025 - year)}% |"
            for year in (2023, 2024, 2025)
        ),
    ]
    if city in _LOCAL_NOTICES:
        parts += ["The operator's own notice says:", f"> {_LOCAL_NOTICES[city]}"]
    for route in range(1, routes + 1):
        findings = (
            text.format(n=random.randint(4, 38)) for text in random.sample(_OBSERVATIONS, 4)
        )
        parts += [f"## Route N{route}", "\n".join(f"- {finding}" for finding in findings)]
        if city == "tallinn" and route == routes - 2:
            parts.append(_PASSAGE)
    parts += ["## Sources", f"1. [Operator's annual report](https://example.com/{city}/annual)"]
    return "\n\n".join(parts) + "\n"
