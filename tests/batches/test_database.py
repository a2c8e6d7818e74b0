from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connections

from batches.locations import parse_location
from tests.support.hosts import HostDatabase, read, reading


@pytest.mark.parametrize(
    "scheme", ["postgres", "postgresql", "postgresql+asyncpg", "postgresql+psycopg"]
)
def test_every_postgres_scheme_keeps_an_escaped_password(scheme):
    assert parse_location(f" {scheme}://me:p%40ss%2F%23w@db:5433/flow\n") == {
        "user": "me",
        "password": "p@ss/#w",
        "host": "db",
        "port": "5433",
        "dbname": "flow",
    }


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("/flow?host=/run/postgresql", {"host": "/run/postgresql"}),
        ("%2Frun%2FPG/flow", {"host": "/run/PG"}),
        ("[::1]:6432/flow", {"host": "::1", "port": "6432"}),
        ("me:a?b#c@db/flow", {"password": "a?b#c"}),
        ("db/flow?ssl=true", {"sslmode": "require"}),
        (
            "db/flow?ssl=verify-full&sslrootcert=/ca",
            {"sslmode": "verify-full", "sslrootcert": "/ca"},
        ),
        ("db/flow?ssl=require&sslmode=require", {"sslmode": "require"}),
        ("db/flow?prepared_statement_cache_size=0&timeout=3", {"connect_timeout": "3"}),
        *(
            (f"db/flow?sslmode={mode}", {"sslmode": mode})
            for mode in ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
        ),
    ],
)
def test_options_survive(rest, expected):
    assert parse_location(f"postgresql://{rest}").items() >= expected.items()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://u:s3cret@db/flow?ssl=require&sslmode=disable", "conflicting TLS"),
        ("postgresql://u:s3cret@db/flow?sslmode=require&sslmode=prefer", "conflicting TLS"),
        ("postgresql://u:s3cret@db/flow?ssl=", "ssl must be one of"),
        ("postgresql://u:s3cret@db/flow?sslmod=require", "unknown option"),
        ("postgresql://u:x@s3cret@db/flow", "percent-encoded"),
        ("postgresql://u:s3cret/x@db/flow", "percent-encoded"),
        ("postgresql://u:s3cret%zz@db/flow", "percent-encoded"),
        ("postgresql://u:s3cret@db", "names no database"),
        ("'postgresql://u:s3cret@db/flow'", "cannot be read"),
        ("host=db password=s3cret", "cannot be read"),
        ("mysql://u:s3cret@db/flow", "not supported"),
        ("sqlite://deerflow.db", "sqlite:///relative"),
        ("sqlite:///:memory:", "names no file"),
    ],
)
def test_a_bad_url_is_refused_by_cause_and_never_quoted(url, cause):
    with pytest.raises(ImproperlyConfigured, match=cause) as refusal:
        parse_location(url)
    assert "s3cret" not in str(refusal.value)


def test_the_url_can_change_the_timeout_and_cannot_turn_read_only_off(postgres_host):
    options = quote("-c default_transaction_read_only=off -c statement_timeout=3s")
    url = f"{postgres_host.url}{'&' if '?' in postgres_host.url else '?'}options={options}"
    with reading(url) as alias, connections[alias].cursor() as cursor:
        for name, value in {"transaction_read_only": "on", "statement_timeout": "3s"}.items():
            cursor.execute(f"SHOW {name}")
            assert cursor.fetchone() == (value,)


@pytest.mark.parametrize("form", ["{}", "sqlite:///{}", "sqlite+aiosqlite:///{}?mode=rwc"])
def test_a_path_may_hold_spaces_and_hashes(tmp_path, form):
    path = tmp_path / "my data #2 ü.db"
    with closing(HostDatabase(path)) as host:
        host.create_tables()
        batch_id = host.add_batch({})
    with reading(form.format(path)):
        assert read(batch_id)["status"] == "ok"


def test_a_relative_path_is_fixed_at_once():
    assert parse_location("sqlite:///data/flow.db") == Path.cwd() / "data/flow.db"
