"""Every tool, page and export, against the ways in which PostgreSQL is run."""

from contextlib import closing

import pytest
from django.contrib.auth.models import User
from django.db import connections
from django.test import Client

from batch_reader.service import Operator, Unavailable
from batch_reader.service.session import Session
from batch_reader.tools import BatchReaderToolkit
from tests.support import corpus as recorded, postgres
from tests.support.docs import example
from tests.support.hosts import HostDatabase, call, needed_by, reading
from tests.support.programs import cli
from tests.support.sites import HTML, ROUTES, body, signed_in

BATCH = recorded.BATCHES["reports"]
WRITE = "UPDATE subagent_batches SET title = 'written'"
READER = "batch_reader:change-me"

pytestmark = pytest.mark.usefixtures("our_database")


def load_corpus(server, preamble=""):
    with closing(HostDatabase(server.url)) as host:
        host.run_script(preamble + (recorded.FOLDER / "postgres.sql").read_bytes().decode())


def assert_everything_works(url, schema=""):
    login = {"username": recorded.ANALYST["email"], "password": recorded.ANALYST["password"]}
    with reading(url, schema=schema):
        for tool in BatchReaderToolkit().get_tools():
            needed = needed_by(tool, batch_id=BATCH["id"], text="a")
            answer = call(tool.name, scope=recorded.scope_of(BATCH), **needed)
            assert answer["status"] == "ok", tool.name
        owner, admin = Client(), signed_in(User.objects.create_superuser("root"))
        owner.post("/accounts/login/", login)
        pages = [
            (Client(headers=recorded.bearer(BATCH)), "/api/batches/"),
            *((owner, f"/api/batches/{BATCH['id']}/{route}") for route in ROUTES),
            *(
                (admin, f"/admin/batches/batch/{rest}")
                for rest in ("?q=a", f"{BATCH['id']}/change/")
            ),
            *((admin, f"/admin/batches/batchitem/{rest}") for rest in ("", f"of/{BATCH['id']}/0/")),
        ]
        for client, page in pages:
            response = client.get(page, headers=HTML)
            assert (response.status_code, bool(body(response))) == (200, True), page
    done = cli("check", DATABASE_URL=url, DATABASE_SCHEMA=schema)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_role_with_only_the_documented_grants(server):
    load_corpus(server)
    postgres.sql(server.url, example("operators.md", "CREATE ROLE"))
    url = postgres.with_parts(server.url, login=READER)
    assert_everything_works(url)
    with reading(url):
        client, export = (
            Client(headers=recorded.bearer(BATCH)),
            f"/api/batches/{BATCH['id']}/results.jsonl",
        )
        assert b'"result_artifact"' not in body(client.get(export))
        postgres.sql(server.url, example("operators.md", "(result_artifact)"))
        assert b'"result_artifact"' in body(client.get(export))
    with pytest.raises(Exception, match="permission denied"):
        postgres.sql(url, "SELECT prompt FROM subagent_batch_items")
    postgres.sql(server.url, "REVOKE SELECT (error) ON subagent_batch_items FROM batch_reader")
    assert "GRANT SELECT (error) ON subagent_batch_items" in cli("check", DATABASE_URL=url).stderr


def test_a_schema_of_its_own(server):
    load_corpus(server, 'CREATE SCHEMA "Deer flow"; SET search_path = "Deer flow";')
    assert_everything_works(server.url, schema="Deer flow")


def test_a_hot_standby(server):
    load_corpus(server)
    with postgres.cluster(standby_of=server) as standby:
        assert postgres.sql(standby.url, "SELECT pg_is_in_recovery()") == [(True,)]
        assert_everything_works(standby.url)


def test_a_server_that_requires_tls():
    with postgres.cluster(tls_only=True) as server:
        load_corpus(server)
        verified = f"{server.url}?ssl=verify-full&sslrootcert={server.data}/server.crt"
        assert "TLS:               yes" in assert_everything_works(verified)
        assert "pg_hba" in cli("check", DATABASE_URL=f"{server.url}?sslmode=disable").stderr


def test_tls_that_was_asked_for_is_never_dropped(server):
    done = cli("check", DATABASE_URL=f"{server.url}?ssl=require")
    assert (done.returncode, "SSL was required" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "setting", ["", "ignore_startup_parameters = options"], ids=["refuses", "drops"]
)
def test_pgbouncer_in_transaction_mode(server, setting):
    load_corpus(server)
    postgres.sql(server.url, example("operators.md", "CREATE ROLE"))
    postgres.sql(
        server.url, "ALTER DATABASE postgres SET timezone = 'Asia/Tokyo'"
    )  # Django sets UTC.
    with postgres.pgbouncer(server, {"batch_reader": "change-me", "postgres": ""}, setting) as port:
        url = postgres.with_parts(server.url, login=READER, port=port)
        everything = (
            "SELECT name, setting FROM pg_settings UNION SELECT name, statement FROM pg_cursors "
            "UNION SELECT name, statement FROM pg_prepared_statements ORDER BY 1"
        )
        before = postgres.sql(url, everything)
        assert "Statement timeout: 15s" in assert_everything_works(url)
        assert postgres.sql(url, everything) == before

        # Even on the host's own role, whose server connection it shares, nothing leaks.
        hosts_url = postgres.with_parts(server.url, port=port)
        with reading(hosts_url) as alias, pytest.raises(Unavailable):
            Session(Operator()).read(lambda _: connections[alias].cursor().execute(WRITE))
        postgres.sql(hosts_url, WRITE)
        assert postgres.sql(hosts_url, "SHOW statement_timeout") == [("0",)]


def test_a_schema_behind_pgbouncer(server):
    load_corpus(server, 'CREATE SCHEMA "Deer %flow"; SET search_path = "Deer %flow";')
    with postgres.pgbouncer(server, {"postgres": ""}) as port:
        done = cli(
            "check",
            DATABASE_URL=postgres.with_parts(server.url, port=port),
            DATABASE_SCHEMA="Deer %flow",
        )
    assert (done.returncode, "Batches:           9" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize("column", ["disabled", "system_role"])
def test_a_role_that_may_not_read_who_is_kept_out_lets_nobody_in(
    server, column, tmp_path, monkeypatch
):
    load_corpus(server)
    postgres.sql(server.url, example("operators.md", "CREATE ROLE"))
    postgres.sql(server.url, "ALTER TABLE users ADD COLUMN disabled boolean DEFAULT false")
    postgres.sql(server.url, example("operators.md", "(disabled)"))
    (tmp_path / "config.yaml").write_text("models: []")
    monkeypatch.setenv("BATCH_READER_DEERFLOW", str(tmp_path))
    url, script = (
        postgres.with_parts(server.url, login=READER),
        Client(headers=recorded.bearer(BATCH)),
    )
    with reading(url):
        assert script.get("/api/batches/").status_code == 200
        postgres.sql(server.url, f"REVOKE SELECT ({column}) ON users FROM batch_reader")
        assert script.get("/api/batches/").status_code == 503
    done = cli("check", DATABASE_URL=url, DEERFLOW=tmp_path)
    assert (done.returncode, f"GRANT SELECT ({column}) ON users" in done.stderr) == (1, True)
    postgres.sql(server.url, "REVOKE ALL ON users FROM batch_reader")  # A role for the tools alone.
    assert cli("check", DATABASE_URL=url).returncode == 0
