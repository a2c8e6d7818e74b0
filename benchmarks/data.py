"""Batches to measure on. Reports are Markdown of seeded random words, with some non-ASCII."""

import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.test import Client

from batch_reader.demo import suppliers
from batch_reader.demo.rows import hex_id, verdict
from batch_reader.models import OwnerLink
from tests.support.factories import SCOPE
from tests.support.hosts import HostDatabase
from tests.support.sites import signed_in

NewHost = Callable[[], HostDatabase]

RARE_PHRASE = "settling tank overflow"

_WORDS = """
the of and a to in is that for with as on was by at from this were which district pressure meter
supply network leakage survey reading valve pump reservoir annual estimate source figure night flow
station tank setting overall inspection contractor customer tariff 12% 2025 1,400 “quoted” café
""".split()  # noqa: SIM905
_NOW = datetime.now(UTC)


@cache
def report(length: int, seed: int = 0) -> str:
    choose = random.Random(seed)
    paragraphs = (
        f"## Section {n}\n\n{' '.join(choose.choices(_WORDS, k=80)).capitalize()}.\n\n"
        for n in range(length // 300 + 1)
    )
    labels = f"**Risk rating:** {choose.choice(('low', 'high'))}\nAnnual revenue: ${seed}M\n\n"
    return (labels + "".join(paragraphs))[:length]


def item(n: int, report_chars: int) -> dict[str, Any]:
    """Of 20 items, one fails, two miss a criterion and five have one that is not checked."""
    key = f"site-{n}"
    checks = {
        f"file:outputs/{key}.md non-empty": True,
        f"tests_passed:pytest checks -k {key}": n % 10 != 3,
        "Every figure cites a source": None if n % 4 == 0 else True,
    }
    usage = {"input_tokens": 30_000 + n, "output_tokens": n % 5_000, "total_tokens": 35_000 + n}
    row = {
        "item_key": key,
        "acceptance_criteria": list(checks),
        "token_usage": usage,
        "started_at": _NOW,
        "completed_at": _NOW,
    }
    if n % 20 == 11:
        return row | {"status": "failed", "error": f"HTTP 429 for {key} (request {hex_id(n)})"}
    text = report(report_chars, n % (200 if report_chars < 100_000 else 2))
    return row | {
        "result": text,
        "result_preview": text[:2_000],
        "acceptance_verdict": verdict(checks),
    }


def add_batch(host: HostDatabase, size: int, report_chars: int, **batch: str) -> str:
    """The report before the last ends with the rare phrase."""
    batch_id = host.add_batch(*(item(n, report_chars) for n in range(size)), **batch)
    host.update_item(batch_id, size - 2, result=f"{report(report_chars)} {RARE_PHRASE.title()}")
    return batch_id


def add_reviews(
    host: HostDatabase,
    title: str,
    *,
    chinese: bool = False,
    run: int = 1,
    is_untidy: bool = False,
    size: int = 5_000,
) -> str:
    """The demo's supplier reviews, of 10,000 characters each."""
    options = {
        "run": run,
        "chars": 10_000,
        "chinese_share": chinese,
        "is_untidy": is_untidy,
        **vars(SCOPE),
    }
    return suppliers.write_batch(host, title, size, start=_NOW - timedelta(days=2), **options)


def traceback(n: int) -> str:
    """Of 4,000 characters or more. Every other one is cut before its end, as the host cuts it."""
    choose = random.Random(n % 20)
    frames = "".join(
        f'  File "/app/{a}/{b}.py", line {n % 900}, in {a}_{b}\n    return self.{b}(site_{n})\n'
        for a, b in (choose.sample(_WORDS[20:45], 2) for _ in range(60))
    )
    text = f"Traceback (most recent call last):\n{frames}ValueError: bad row {n} in /data/{n}.csv"
    return text[:4_000] if n % 2 else text


def settle(host: HostDatabase) -> None:
    """As a host is some time after a batch. DeerFlow never analyzes its SQLite file."""
    if host.is_sqlite:
        host.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    else:
        host.connection.autocommit = True
        host.execute("VACUUM ANALYZE")
        host.execute("CHECKPOINT")


@cache
def client() -> Client:
    """Both an admin and the batches' owner."""
    user = User.objects.create_superuser("root")
    OwnerLink.objects.create(user=user, host_user_id=SCOPE.user_id)
    return signed_in(user)
