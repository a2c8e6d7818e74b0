"""Host databases that serve one test after another. Making one costs more than most tests do."""

import shutil
from collections import defaultdict
from contextlib import ExitStack, contextmanager

import psycopg

from tests.support import postgres
from tests.support.hosts import fill

_TABLES = ("users", "personal_access_tokens", "subagent_batches", "subagent_batch_items")
# What a test can change besides rows: tables, columns, indexes, grants and statistics.
_SHAPE = """
SELECT relname, relacl::text, attname, atttypid, attacl::text, (SELECT count(*) FROM pg_statistic)
FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = 'public'::regnamespace ORDER BY relname, attnum
"""
_DISCONNECT_OTHERS = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND pid != pg_backend_pid()
"""


class SQLiteFiles:
    def __init__(self, tmp_path_factory):
        self._new_folder = tmp_path_factory.mktemp
        self._originals = {}

    @contextmanager
    def filled_by(self, script):
        if script not in self._originals:
            self._originals[script] = self._new_folder("original") / "deerflow.db"
            fill(self._originals[script], script)
        path = self._new_folder("host") / "deerflow.db"
        yield shutil.copyfile(self._originals[script], path)
        shutil.rmtree(path.parent)


class PostgresDatabases(ExitStack):
    """Leaving it drops them all."""

    def __init__(self, server_url):
        super().__init__()
        self._server_url = server_url
        self._free = defaultdict(list)

    @contextmanager
    def filled_by(self, script):
        free = self._free[script]
        url, shape = free.pop() if free else self._create(script)
        yield url
        with psycopg.connect(url) as connection:
            connection.execute(_DISCONNECT_OTHERS)
            if connection.execute(_SHAPE).fetchall() == shape:
                connection.execute(f"TRUNCATE {', '.join(_TABLES)}")
                for table in _TABLES:
                    connection.execute(f"INSERT INTO {table} TABLE at_first.{table}")
                free.append((url, shape))

    def _create(self, script):
        url = self.enter_context(postgres.new_database(self._server_url))
        fill(url, script)
        with psycopg.connect(url) as connection:
            connection.execute("CREATE SCHEMA at_first")
            for table in _TABLES:
                connection.execute(f"CREATE TABLE at_first.{table} AS TABLE {table}")
            return url, connection.execute(_SHAPE).fetchall()
