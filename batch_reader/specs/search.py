from typing import Any

from batch_reader.service.arguments import AFTER_POSITION, MAX_SEARCH_CHARS, SHORTHANDS, TEXT, WHERE
from batch_reader.service.items.search import Match, search
from batch_reader.service.query.query import Query
from batch_reader.specs.responses import CursorPage
from batch_reader.specs.spec import LIMIT, THE_BATCH, Spec, ToolCall


def answer(
    call: ToolCall, batch_id: str, text: str, after_position: int, limit: int, **filters: Any
) -> str:
    query = Query.parse(filters)
    found = call.session.read(search, batch_id, query, text, after=after_position, limit=limit)
    longest = max((len(match.snippet) for match in found.matches), default=0)
    page = CursorPage(found.matches, found.next_after_position, "matches", hint=found.hint)
    return page.fitted(_entry, longest, call.ok, call.budget)


def _entry(match: Match, chars: int) -> dict[str, Any]:
    fits = len(match.snippet) <= chars
    return {
        "position": match.position,
        "item_key": match.item_key,
        "field": match.field,
        "count": match.count,
        "snippet": match.snippet if fits else (match.matched + match.after)[:chars],
        "offsets": match.offsets,
        "revision": match.revision,
    }


SPEC = Spec(
    name="search_batch_results",
    purpose=(
        "Find literal text, in any case, in a batch's reports, errors and keys. Read on from a "
        "match with its offset and revision. A page with a next_after_position is not the end, "
        "even if empty. For counts and loose matches, use the batch's table."
    ),
    guidance=(
        "Find an exact passage with search_batch_results, whose offsets and revision take a read "
        "straight to it. One call scans a bounded amount, so an empty page with a "
        "next_after_position is not the end."
    ),
    # Not `query`: DeerFlow's loop detector would compare that alone, and stop the paging.
    arguments=THE_BATCH
    | {
        TEXT: f"1 to {MAX_SEARCH_CHARS} characters.",
        AFTER_POSITION: "The last next_after_position.",
        LIMIT: "Items.",
        WHERE: 'Conditions such as "status = failed".',
    },
    unlisted=SHORTHANDS,
    answer=answer,
)
