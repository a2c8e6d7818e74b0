"""The excerpts that a report cites, which DeerFlow 2.2 and later store in `result_artifact`.

That column is no field of `BatchItem`, since every query would then fail on an older host.
"""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from batches.columns import readable_columns
from batches.fields import HostJSONField

ARTIFACT = "result_artifact"

_MAX_EXCERPTS = 100  # The host's.


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """The fields of a source that the host shows to its owner."""

    id: str
    provider: str | None
    dataset_id: str | None
    document_id: str | None
    chunk_id: str | None
    dataset_name: str | None
    document_name: str | None
    text: str
    pages: tuple[int, ...]
    truncated: bool

    @property
    def address(self) -> str:
        """Returns the address by which a report links to it."""
        return f"#knowledge-{self.id}"


def artifact_column(items: QuerySet[Any]) -> RawSQL | None:
    """Returns the column as an expression, or None if the host lacks it or the role the grant."""
    # Not remembered, since the host can be upgraded while we run.
    if not readable_columns(items.db, items.model._meta.db_table).get(ARTIFACT):
        return None
    return RawSQL("CAST(result_artifact AS TEXT)", (), output_field=HostJSONField())


def excerpts_in(artifact: Any) -> tuple[Excerpt, ...]:
    """Returns the sources that have an id and a text. Any other mistyped field reads as empty."""
    sources = _member(_member(artifact, "knowledge_sources", dict), "sources", list) or []
    return tuple(
        _excerpt(source)
        for source in sources[:_MAX_EXCERPTS]
        if _member(source, "id", str) and _member(source, "text", str)
    )


def omitted_excerpts(artifact: Any) -> int:
    """Returns how many further sources the host says that it did not keep."""
    count: int = _member(_member(artifact, "knowledge_sources", dict), "omitted_count", int) or 0
    return max(count, 0)


def _excerpt(source: dict[str, Any]) -> Excerpt:
    pages = [page for page in _member(source, "pages", list) or [] if type(page) is int]
    return Excerpt(
        id=source["id"],
        provider=_member(source, "provider", str),
        dataset_id=_member(source, "dataset_id", str),
        document_id=_member(source, "document_id", str),
        chunk_id=_member(source, "chunk_id", str),
        dataset_name=_member(source, "dataset_name", str),
        document_name=_member(source, "document_name", str),
        text=source["text"],
        pages=tuple(sorted({page for page in pages if page > 0})),
        truncated=bool(source.get("truncated")),
    )


def _member(container: Any, name: str, kind: type) -> Any:
    value = container.get(name) if isinstance(container, dict) else None
    return value if type(value) is kind else None
