"""Real PostgreSQL and PgBouncer servers on loopback, in temporary folders."""

import atexit
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg

from tests.support.programs import find, free_port, is_listening, wait_until

# Neither server runs as root.
_AS_USER = {"user": "nobody"} if os.geteuid() == 0 else {}


@contextmanager
def _servers_folder():
    with tempfile.TemporaryDirectory(prefix="batch-reader-pg-") as folder:
        if _AS_USER:
            shutil.chown(folder, **_AS_USER)
        yield Path(folder)


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def run(self, program, *words, check=True):
        command = [find(program), *map(str, words)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **_AS_USER)
        assert not (check and done.returncode), done.stdout + done.stderr

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off -c autovacuum=off"
        self.run("pg_ctl", "-D", self.data, "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self.run("pg_ctl", "-D", self.data, "-m", "immediate", "-w", "stop", check=False)


@cache
def _initialised():
    """A data folder to copy, which is several times quicker than `initdb`."""
    stack = ExitStack()
    atexit.register(stack.close)
    model = Cluster(stack.enter_context(_servers_folder()))
    options = ("-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
    model.run("initdb", "-D", model.data, *options)
    return model.data


@contextmanager
def cluster(*, standby_of=None, tls_only=False):
    """`postgres` logs in without a password, and every other role with one."""
    with _servers_folder() as folder:
        server = Cluster(folder)
        if standby_of:
            server.run("pg_basebackup", "-d", standby_of.url, "-D", server.data, "-R", "-c", "fast")
        else:
            server.run("cp", "-Rp", _initialised(), server.data)
            kind = "hostssl" if tls_only else "host"
            (server.data / "pg_hba.conf").write_text(
                f"{kind} all,replication postgres 127.0.0.1/32 trust\n"
                f"{kind} all all 127.0.0.1/32 scram-sha-256\nlocal all postgres trust\n"
            )
        if tls_only:
            server.run(
                *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"),
                *(
                    "-subj",
                    "/CN=127.0.0.1",
                    "-keyout",
                    "data/server.key",
                    "-out",
                    "data/server.crt",
                ),
            )
            with (server.data / "postgresql.conf").open("a") as configuration:
                configuration.write("ssl = on\n")
        try:
            server.start()
            yield server
        finally:
            server.stop()


def with_parts(url, *, database=None, login=None, port=None):
    parts = urlsplit(url)
    old_login, _, place = parts.netloc.rpartition("@")
    place = f"{parts.hostname}:{port}" if port else place
    login = login or old_login
    netloc = f"{login}@{place}" if login else place
    path = f"/{database}" if database else parts.path
    return f"{parts.scheme}://{netloc}{path}" + (f"?{parts.query}" if parts.query else "")


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def new_database(server_url):
    """The URL of an empty one."""
    name = f"batch_reader_{uuid4().hex}"
    sql(server_url, f"CREATE DATABASE {name}")
    try:
        yield with_parts(server_url, database=name)
    finally:
        sql(server_url, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def pgbouncer(server, users, *extra_settings):
    """In transaction mode, with one server connection that all clients of a role share."""
    port = free_port()
    with _servers_folder() as folder:
        (folder / "users").write_text("".join(f'"{u}" "{p}"\n' for u, p in users.items()))
        lines = (
            *("[databases]", f"* = host=127.0.0.1 port={server.port}", "[pgbouncer]"),
            *("listen_addr = 127.0.0.1", f"listen_port = {port}", "unix_socket_dir ="),
            *("auth_type = trust", "auth_file = users", "pool_mode = transaction"),
            *("default_pool_size = 1", *extra_settings),
        )
        (folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        command = [find("pgbouncer"), "-q", "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder, **_AS_USER) as process:
            try:
                wait_until(lambda: is_listening(port))
                yield port
            finally:
                process.kill()
