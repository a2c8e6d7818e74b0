"""The demo's large batches: two runs of a supplier review, and one that stalled."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from batch_reader.demo.host import Host
from batch_reader.demo.research import THREAD_ID, USER_ID
from batch_reader.demo.reviews import Supplier, review, supplier
from batch_reader.demo.rows import batch_row, hex_id, item_row, verdict

FIRST_TITLE = "Supplier review, first run"
SECOND_TITLE = "Supplier review, second run"
STALLED_TITLE = "Supplier review, new vendors"

_SECONDS_APART = 4
_FRAMES = "".join(
    f'  File "/app/{module}.py", line {40 + 17 * n}, in {function}\n    return self.step(state)\n'
    for n, (module, function) in enumerate(
        [("agent/loop", "run"), ("agent/tools", "call"), ("tools/filings", "parse")] * 3
    )
)


def write_batches(host: Host, size: int) -> None:
    now = datetime.now(UTC)
    write_batch(host, FIRST_TITLE, size, start=now - timedelta(days=30))
    write_batch(host, SECOND_TITLE, size, run=2, start=now - timedelta(days=2))
    write_batch(
        host, STALLED_TITLE, size // 5, run=3, done=size // 12, start=now - timedelta(hours=22)
    )


def write_batch(
    host: Host,
    title: str,
    size: int,
    *,
    start: datetime,
    run: int = 1,
    done: int | None = None,
    chars: int = 0,
    chinese_share: float = 0.1,
    is_untidy: bool = True,
    **batch: Any,
) -> str:
    """`done` items have ended, or all. Reports have about `chars` characters, or vary."""
    end = start + timedelta(seconds=_SECONDS_APART * (done or size) + 600)
    row = batch_row(
        **{"id": f"subagent-batch-{hex_id(title)}", "user_id": USER_ID, "thread_id": THREAD_ID}
        | batch,
        title=title,
        status="running" if done else "completed",
        total_items=size,
        created_at=start,
        updated_at=end,
        completed_at=None if done else end,
    )

    def item(position: int) -> dict[str, Any]:
        of, random = supplier(position, run), Random(f"{run} {position}")  # noqa: S311
        began = start + timedelta(seconds=_SECONDS_APART * position)
        criteria = [f"file:outputs/{of.key}.md non-empty", "Every figure cites a source"]
        criteria = criteria[: 1 + (position % 25 == 3)]
        if done and position >= done:
            ending = _unfinished(position - done, began)
        elif error := _error(of, random, storm=0.40 < position / size + run / 10 < 0.45):
            ending = {"status": "failed", "attempt": 3, "error": error} | _work(random, began)
        else:
            chinese = random.random() < chinese_share
            length = chars or random.randint(2_000, 12_000)
            text = review(
                of,
                length,
                chinese=chinese,
                as_json=not chars and position % 50 == 9,
                is_untidy=is_untidy,
            )
            ending = _success(text, criteria, random) | _work(random, began)
        given = {"item_key": of.key, "acceptance_criteria": criteria, "created_at": start}
        return item_row(batch_id=row["id"], position=position, **given, **ending)

    host.insert("subagent_batches", [row])
    host.insert("subagent_batch_items", map(item, range(size)))
    return str(row["id"])


def _error(of: Supplier, random: Random, *, storm: bool) -> str | None:
    if random.random() < (0.6 if storm else 0.002):
        used, wait = random.randint(25_000, 30_000), f"{random.uniform(1, 60):.1f}s"
        body = {"message": f"Rate limit reached: used {used} of 30000. Retry in {wait}"}
        return f"LLM request failed: Error code: 429 - {body | {'id': hex_id(of.key)[:20]}}"
    site = f"{of.key}.example"
    errors = {
        f"Client error '403 Forbidden' for url 'https://{site}/investors?year=2025'": 13,
        f"[Errno 2] No such file or directory: '/mnt/user-data/uploads/{of.name} accounts.pdf'": 7,
        f"Execution timed out after {random.choice((900, 1800))} seconds": 9,
        f"Cannot connect to host www.{site}:443": 5,
        "Reached max_turns=150": 4,
        f"Traceback (most recent call last):\n{_FRAMES}KeyError: 'fiscal_year'": 2,
        None: 960,
    }
    return random.choices(list(errors), list(errors.values()))[0]


def _success(text: str, criteria: list[str], random: Random) -> dict[str, Any]:
    luck = random.random()
    if luck < 0.001:
        text = "No response generated"
    capped = 0.001 <= luck < 0.016
    endings: list[bool | str] = [True, "file does not exist", "file is empty"]
    written = random.choices(endings, [96, 3, 1])[0]
    return {
        "result": text[: len(text) // 2] if capped else text,
        "stop_reason": "turn_capped" if capped else None,
        "attempt": 1 + (luck > 0.95),
        "acceptance_verdict": verdict(dict(zip(criteria, (written, None), strict=False))),
    }


def _work(random: Random, began: datetime) -> dict[str, Any]:
    ended = began + timedelta(seconds=random.triangular(30, 600, 120))
    read, written = random.randint(15_000, 60_000), random.randint(1_500, 5_000)
    usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    return {"started_at": began, "completed_at": ended, "updated_at": ended, "token_usage": usage}


def _unfinished(index: int, began: datetime) -> dict[str, Any]:
    if index < 4:
        return {"status": "running", "started_at": began, "updated_at": began}
    if index < 9:
        return {"status": "queued", "error": "Previous worker lease expired; retrying"}
    return {"status": "pending", "attempt": 0}
