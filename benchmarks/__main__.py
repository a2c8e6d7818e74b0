import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from django.core.management import call_command

from benchmarks import (
    admin,
    asking,
    causes,
    crowd,
    dense,
    files,
    heavy,
    pages,
    questions,
    reads,
    scale,
    scans,
    tables,
)
from benchmarks.timing import missed
from tests.support import postgres
from tests.support.hosts import HostDatabase, as_the_host, open_host

SUITES = {
    suite.__name__.rpartition(".")[2]: suite
    for suite in (
        reads,
        scans,
        causes,
        tables,
        dense,
        crowd,
        heavy,
        scale,
        pages,
        admin,
        asking,
        questions,
        files,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--suite", action="append", choices=SUITES)
    parser.add_argument("--database", action="append", choices=["sqlite", "postgres"])
    options = parser.parse_args()
    call_command("migrate", verbosity=0)
    for vendor in options.database or ["sqlite", "postgres"]:
        print(f"\n{vendor}")
        with ExitStack() as servers:
            url = None
            if vendor == "postgres":
                url = (
                    os.getenv("TEST_POSTGRES_URI") or servers.enter_context(postgres.cluster()).url
                )
            for name in options.suite or SUITES:
                run_suite(name, url)
    print(f"\nMissed: {'; '.join(missed)}" if missed else "\nEvery goal is met.")


def run_suite(name: str, postgres_url: str | None) -> None:
    with ExitStack() as stack:

        def new_host() -> HostDatabase:
            if postgres_url:
                location = stack.enter_context(postgres.new_database(postgres_url))
            else:
                location = Path(stack.enter_context(tempfile.TemporaryDirectory()), "deerflow.db")
            host = stack.enter_context(open_host(location))
            stack.enter_context(as_the_host(host.alias))
            return host

        SUITES[name].run(new_host)


main()
