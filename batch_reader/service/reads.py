"""The reads behind our own adapters, which parse their arguments first. They are not public."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from batch_reader.service import arguments, batches, owners
from batch_reader.service.access import Access
from batch_reader.service.batches import BatchFilter, BatchInfo, BatchPage
from batch_reader.service.documents import windows
from batch_reader.service.documents.items import ItemDetail, get_item, position_of
from batch_reader.service.errors import NotFound
from batch_reader.service.queries import across_batches, listing, search
from batch_reader.service.queries.across_batches import Place, Stretch
from batch_reader.service.queries.exports import Export
from batch_reader.service.queries.field_names import ReportField, offered_fields
from batch_reader.service.queries.finder import Finder
from batch_reader.service.queries.query import Query
from batch_reader.service.queries.selection import select
from batch_reader.service.queries.table import PageRequest, Table, page_of
from batch_reader.service.reading import Reading, scanning
from batch_reader.service.scopes import Viewer, Visible
from batch_reader.service.summary import progress, timeline
from batch_reader.service.summary.summary import Summary, summarize
from batches.sqlite.idle import idle


@dataclass(frozen=True)
class Neighbours:
    """An item's place in a list."""

    index: int
    total: int
    previous_position: int | None
    next_position: int | None


@dataclass(frozen=True)
class Reads:
    _access: Access
    _viewer: Viewer

    def ping(self) -> None:
        """Raises `Unavailable` if the host does not answer, and keeps no idle connection."""
        try:
            self._access.rows(self._viewer, lambda visible: visible.batches().exists())
        finally:
            idle.close_all()

    def batch(self, batch_id: str) -> BatchInfo:
        return self._access.rows(self._viewer, lambda it: batches.get_batch(it, batch_id))

    def batches_by_id(self, batch_ids: Iterable[str]) -> list[BatchInfo]:
        return self._access.rows(self._viewer, partial(batches.get_batches, batch_ids=[*batch_ids]))

    def batches(self, only: BatchFilter, before: str | None, limit: int) -> BatchPage:
        read = partial(batches.list_batches, only=only, before=before, limit=limit)
        return self._access.rows(self._viewer, read)

    def counted_batches(
        self, only: BatchFilter, order: str = "-created_at", offset: int = 0, limit: int = 0
    ) -> tuple[int, list[BatchInfo]]:
        read = partial(batches.counted_batches, only=only, order=order, offset=offset, limit=limit)
        return self._access.rows(self._viewer, read)

    def standings(self, listed: Sequence[BatchInfo]) -> list[progress.Standing]:
        def read(visible: Visible) -> list[progress.Standing]:
            with scanning(visible) as scan:
                seen = {it.id: it for it in batches.get_batches(visible, [b.id for b in listed])}
                readings = (Reading(visible, scan, seen[it.id]) for it in listed if it.id in seen)
                return list(map(progress.standing_of, readings))

        return self._access.rows(self._viewer, read)

    def report_fields(self, batch_id: str) -> tuple[ReportField, ...]:
        return self._access.batch(self._viewer, batch_id, offered_fields)

    def summary(self, batch_id: str) -> Summary:
        return self._access.batch(self._viewer, batch_id, summarize)

    def timeline(self, batch_id: str) -> list[timeline.Period]:
        return self._access.batch(self._viewer, batch_id, timeline.timeline)

    def table(self, batch_id: str, query: Query, request: PageRequest) -> Table:
        return self._access.query(
            self._viewer, batch_id, query, lambda finder: page_of(finder, select(finder), request)
        )

    def export(
        self, batch_id: str, query: Query, on_progress: Callable[[int], None] = lambda _: None
    ) -> Export:
        return Export(
            query, partial(self._access.query, self._viewer, batch_id, query), on_progress
        )

    def items(
        self, batch_id: str, query: Query, *, after: int, limit: int, preview_chars: int
    ) -> listing.ItemPage:
        read = partial(listing.list_items, after=after, limit=limit, preview_chars=preview_chars)
        try:
            return self._access.query(self._viewer, batch_id, query, read)
        except NotFound:
            if after > arguments.MAX_POSITION:  # The host refuses that before it looks.
                raise arguments.AFTER_POSITION.refusal() from None
            raise

    def items_at(
        self, batch_id: str, positions: Sequence[int], chars: int
    ) -> list[listing.ItemRow]:
        read = partial(listing.items_at, positions=positions, preview_chars=chars)
        return self._access.batch(self._viewer, batch_id, read)

    def search(
        self, batch_id: str, text: str, query: Query, *, after: int, limit: int
    ) -> search.MatchPage:
        read = partial(search.search, text=text, after=after, limit=limit)
        return self._access.query(self._viewer, batch_id, query, read)

    def item(self, batch_id: str, position: int) -> ItemDetail:
        return self._access.batch(self._viewer, batch_id, partial(get_item, position=position))

    def position_of(self, batch_id: str, name: str) -> int:
        """Of the item with this key, `#position`, position or id, in that order."""
        return self._access.batch(self._viewer, batch_id, partial(position_of, name=name))

    def window(self, batch_id: str, request: windows.WindowRequest) -> windows.Window:
        return self._access.rows(
            self._viewer, lambda it: windows.read_window(it, batch_id, request)
        )

    def neighbours(self, batch_id: str, query: Query, position: int) -> Neighbours | None:
        """None if the query no longer lists the item."""

        def read(finder: Finder) -> Neighbours | None:
            positions = select(finder).positions
            if position not in positions:
                return None
            index = positions.index(position)
            before = positions[index - 1] if index else None
            after = positions[index + 1] if index + 1 < len(positions) else None
            return Neighbours(index, len(positions), before, after)

        return self._access.query(self._viewer, batch_id, query, read)

    def locate(self, item_id: str) -> Place:
        return self._access.rows(self._viewer, lambda it: across_batches.locate(it, item_id))

    def across_batches(
        self, id_or_key: str | None, status: str | None, after: Place | None, chars: int
    ) -> Stretch:
        return self._access.rows(
            self._viewer,
            lambda it: across_batches.across_batches(it, id_or_key, status, after, chars),
        )

    def addresses(self, user_ids: Collection[str]) -> dict[str, str]:
        return self._access.rows(self._viewer, lambda it: owners.addresses_of(it, user_ids))

    def owners_with_address(self, part: str) -> dict[str, str]:
        return self._access.rows(self._viewer, lambda it: owners.owners_with_address(it, part))
