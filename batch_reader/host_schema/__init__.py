"""The host's DDL, for databases that we make ourselves: the demo's, and that of loaded exports."""

from datetime import UTC, datetime
from importlib.resources import files
from typing import Literal


def ddl(vendor: Literal["sqlite", "postgres"]) -> str:
    return (files(__name__) / f"{vendor}.sql").read_text()


def sqlite_time(moment: datetime) -> str:
    """As the host stores an aware time: in UTC, with no zone and six decimals."""
    return moment.astimezone(UTC).isoformat(" ", "microseconds").removesuffix("+00:00")
