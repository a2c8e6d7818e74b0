"""A project that has DeerFlow's tables in its own, writable database."""

from contextlib import nullcontext

import pytest
from django.db import connections, transaction

from batch_reader.service import Operator, Unavailable
from batch_reader.service.session import Session
from batches import database
from batches.locations import parse_location
from tests.support.hosts import alias_of, as_the_host, call


@pytest.fixture(params=["autocommit", "in a transaction"])
def project(request, host):
    """Its connection."""
    host.add_batch({}, id="b")
    entry = {"ENGINE": "django.db.backends.sqlite3", "NAME": host.url}
    if not host.is_sqlite:
        entry = database.postgres_database(parse_location(host.url))
    with alias_of(entry) as alias, as_the_host(alias):
        connections[alias].ensure_connection()
        with nullcontext() if request.param == "autocommit" else transaction.atomic(alias):
            yield connections[alias]


def run(connection, statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_our_reads_cannot_write_and_the_project_still_can(project):
    run(project, "UPDATE subagent_batches SET title = 'before'")
    with pytest.raises(Unavailable):
        Session(Operator()).read(lambda _: run(project, "DELETE FROM subagent_batch_items"))
    summary = call("summarize_batch", batch_id="b")
    assert (summary["title"], summary["counts"]["succeeded"]) == ("before", 1)
    run(project, "UPDATE subagent_batches SET title = title || ' and after'")
    assert run(project, "SELECT title FROM subagent_batches") == [("before and after",)]


@pytest.mark.parametrize("vendor", ["postgres"], indirect=True)
def test_our_reads_are_timed_and_the_projects_are_not(project):
    show = "SHOW statement_timeout"
    assert Session(Operator()).read(lambda _: run(project, show)) == [("15s",)]
    assert run(project, show) == [("0",)]
