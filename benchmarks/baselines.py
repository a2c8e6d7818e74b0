"""The same work on the bare driver, over a connection that is already open."""

import hashlib
import json
from typing import Any

from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from batch_reader.service.items.document import DOCUMENT_COLUMNS
from tests.support.hosts import HostDatabase

_JSON_COLUMNS = ("acceptance_criteria", "acceptance_verdict", "token_usage")
_OF_BATCH = "FROM subagent_batch_items WHERE batch_id = %s"


def _query(host: HostDatabase, sql: str, *params: object) -> Any:
    return host.connection.execute(sql.replace("%s", "?") if host.is_sqlite else sql, params)


def _record(host: HostDatabase, names: Any, row: Any) -> dict[str, Any]:
    record = dict(zip(names, row, strict=True))
    if host.is_sqlite:  # psycopg decodes JSON by itself.
        record |= {name: json.loads(record[name]) for name in _JSON_COLUMNS}
    return record


def hosts_window(host: HostDatabase, batch_id: str, position: int, offset: int) -> str:
    """For every window: the batch row, its counts, and the item row serialized and hashed."""
    _query(host, "SELECT * FROM subagent_batches WHERE id = %s", batch_id).fetchall()
    _query(host, f"SELECT status, count(*) {_OF_BATCH} GROUP BY status", batch_id).fetchall()
    cursor = _query(host, f"SELECT * {_OF_BATCH} AND position = %s", batch_id, position)
    item = _record(host, [column[0] for column in cursor.description], cursor.fetchall()[0])
    content = {name: item[name] for name in DOCUMENT_COLUMNS}
    document = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    hashlib.sha256(document.encode()).hexdigest()
    return document[offset : offset + 4_000]


def hosts_whole_read(host: HostDatabase, batch_id: str, position: int) -> None:
    offset = 0
    while len(hosts_window(host, batch_id, position, offset)) == 4_000:
        offset += 4_000


def probe(host: HostDatabase, batch_id: str, position: int) -> None:
    _query(host, f"SELECT updated_at {_OF_BATCH} AND position = %s", batch_id, position).fetchall()


def summary_loop(host: HostDatabase, batch_id: str) -> None:
    """It only fetches. JSON stays text on both databases."""
    as_text = ", ".join(f"CAST({name} AS text)" for name in _JSON_COLUMNS)
    columns = f"position, item_key, status, attempt, result_truncated, error, {as_text}"
    fetch(host, batch_id, columns)


def fetch(host: HostDatabase, batch_id: str, columns: str) -> None:
    for _ in _query(host, f"SELECT {columns} {_OF_BATCH}", batch_id):
        pass


def own_scan(host: HostDatabase, batch_id: str, phrase: str) -> None:
    like = "LIKE" if host.is_sqlite else "ILIKE"
    sql = f"SELECT position {_OF_BATCH} AND result {like} %s"
    assert len(_query(host, sql, batch_id, f"%{phrase}%").fetchall()) == 1


def export_loop(host: HostDatabase, batch_id: str) -> None:
    sql = f"SELECT {', '.join(PUBLIC_FIELDS)} {_OF_BATCH} ORDER BY position"
    for row in _query(host, sql, batch_id):
        json.dumps(_record(host, PUBLIC_FIELDS, row), default=str).encode()
