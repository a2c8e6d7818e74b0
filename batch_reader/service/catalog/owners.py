"""The e-mail addresses behind owners' ids, for an operator. The host does not verify them."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext

from django.db import DatabaseError, connections, transaction
from django.db.models import Q
from django.db.models.expressions import RawSQL

from batch_reader.service.db.visible import Visible
from batch_reader.service.scopes import Operator

MAX_OWNERS_FOUND = 100

_HAS_THE_PART = "lower(email) LIKE lower(%s) ESCAPE '\\' ORDER BY email"


def addresses_of(visible: Visible, user_ids: Collection[str]) -> dict[str, str]:
    marks = ", ".join(["%s"] * len(user_ids))
    return _accounts(visible, f"id IN ({marks})", list(user_ids)) if user_ids else {}


def owners_with_address(visible: Visible, part: str) -> dict[str, str]:
    return _accounts(visible, f"{_HAS_THE_PART} LIMIT {MAX_OWNERS_FOUND}", [_like(visible, part)])


def of_owners_with_address(visible: Visible, part: str) -> Q:
    """For batches, and of all such owners. It names the table only where that can be read."""
    owners = RawSQL(f"SELECT id FROM users WHERE {_HAS_THE_PART}", [_like(visible, part)])  # noqa: S608, S611
    return Q(user_id__in=owners if owners_with_address(visible, part) else [])


def _like(visible: Visible, part: str) -> str:
    return f"%{connections[visible.database].ops.prep_for_like_query(part)}%"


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
