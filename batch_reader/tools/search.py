from typing import Any

from batch_reader.service import Scope
from batch_reader.service.arguments import AFTER_POSITION, MAX_SEARCH_CHARS, TEXT
from batch_reader.service.search import Match
from batch_reader.tools import wording
from batch_reader.tools.base import LIMIT, THE_BATCH, BatchTool
from batch_reader.tools.responses import encode, fit_page

_CURSOR = (
    "One call scans a bounded amount, so an empty page with a next_after_position is not the "
    "end: pass that as after_position until it is null."
)


class SearchBatchResults(BatchTool):
    name: str = "search_batch_results"
    description: str = (
        "Find literal text, in any letter case, in a batch's reports, errors and item keys. Each "
        "matching item has a snippet, offsets and a revision: call read_batch_result with its "
        "position, offset=one of the offsets and expected_revision=revision to read on from the "
        f"match. {_CURSOR} {wording.STATUSES} {wording.NO_POLLING} {wording.UNTRUSTED}"
    )
    guidance = (
        "Find a passage with search_batch_results, whose offsets and revision take a read "
        f"straight to it. {_CURSOR}"
    )
    # Not `query`: DeerFlow's loop detector would compare that alone, and stop the paging.
    arguments = THE_BATCH | {
        TEXT: f"The exact text, up to {MAX_SEARCH_CHARS} characters. No wildcards or operators.",
        AFTER_POSITION: "next_after_position from the previous call.",
        LIMIT: "The most items to return.",
    }

    def answer(
        self, scope: Scope, budget: int, batch_id: str, text: str, after_position: int, limit: int
    ) -> str:
        page = self.reader.search(scope, batch_id, text, after=after_position, limit=limit)

        def present(count: int, chars: int) -> str:
            shown = page.matches[:count]
            cursor = page.next_after_position if count == len(page.matches) else shown[-1].position
            matches = [_entry(match, chars) for match in shown]
            return encode({"status": "ok", "matches": matches, "next_after_position": cursor})

        longest = max((len(match.snippet) for match in page.matches), default=0)
        return fit_page(present, len(page.matches), longest, budget)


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
