"""Statuses that a later host may have added."""

from typing import Any

from django.db.models import QuerySet

from batch_reader.service import arguments


def require_status(argument: arguments.Choice, status: str, rows: QuerySet[Any]) -> None:
    """A status that we do not know is a later host's if some row has it, and else a typo."""
    if status not in argument.values and not rows.filter(status=status).exists():
        raise argument.refusal()
