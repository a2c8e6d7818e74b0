"""The e-mail addresses behind owners' ids, for an operator. The host does not verify them."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext

from django.db import DatabaseError, connections, transaction

from batch_reader.service.db.visible import Visible
from batch_reader.service.scopes import Operator

MAX_OWNERS_FOUND = 100


def addresses_of(visible: Visible, user_ids: Collection[str]) -> dict[str, str]:
    marks = ", ".join(["%s"] * len(user_ids))
    return _accounts(visible, f"id IN ({marks})", list(user_ids)) if user_ids else {}


def owners_with_address(visible: Visible, part: str) -> dict[str, str]:
    pattern = f"%{connections[visible.database].ops.prep_for_like_query(part)}%"
    condition = f"lower(email) LIKE lower(%s) ESCAPE '\\' ORDER BY email LIMIT {MAX_OWNERS_FOUND}"
    return _accounts(visible, condition, [pattern])


def _accounts(visible: Visible, condition: str, params: Sequence[str]) -> dict[str, str]:
    """Empty where the table is missing, or the role may not read it."""
    if not isinstance(visible.viewer, Operator):
        return {}
    connection = connections[visible.database]
    savepoint = (
        transaction.atomic(visible.database) if connection.in_atomic_block else nullcontext()
    )
    try:
        # Not a model: a Django project has the batch tables mapped, and nothing else of the host.
        with savepoint, connection.cursor() as cursor:
            cursor.execute(f"SELECT id, email FROM users WHERE {condition}", params)  # noqa: S608
            return dict(cursor.fetchall())
    except DatabaseError:
        return {}
