"""What there is to explain about an item: its error, and the criteria that it did not meet."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from batch_reader.service.db.scan import Chunk
from batch_reader.service.queries import columns
from batch_reader.service.queries.columns import sources_of
from batch_reader.service.summary import folding, tracebacks
from batches.statuses import ENDED_ITEM, ItemStatus
from batches.stored import decode_json
from batches.verdicts import Outcome, Verdict, leaves_of

_MAX_CRITERION_CHARS = 500  # The host's.
_SHORT_KEY_CHARS = 3
_FAILED, _SUCCEEDED = ItemStatus.FAILED.value, ItemStatus.SUCCEEDED.value
_NOTHING_UNMET = frozenset({Outcome.HOLDS.value, Outcome.NO_CRITERIA.value})
_NO_DIGITS = dict.fromkeys(map(ord, "0123456789"))

_EVIDENCE = (columns.ITEM_KEY, columns.STATUS, columns.ERROR, columns.ACCEPTANCE)
SOURCES = sources_of(_EVIDENCE)


class Kind(StrEnum):
    ERROR = "error"
    UNFINISHED = "unfinished"  # The error of an item that has not ended.
    DOES_NOT_HOLD = "does_not_hold"
    UNVERIFIED = "unverified"


class Finding(NamedTuple):
    position: int
    item_key: str
    kind: str
    text: str
    detail: str = ""
    rank: int = 0  # Of a criterion among its item's.


def findings(chunk: Chunk) -> Iterator[Finding]:
    evidence = (each.values(chunk) for each in (*_EVIDENCE, columns.CRITERIA, columns.VERDICT))
    for position, key, status, error, outcome, criteria, verdict in zip(
        chunk.positions, *evidence, strict=True
    ):
        if status == _FAILED:
            yield Finding(position, key, Kind.ERROR, error or "")
        elif error and status not in ENDED_ITEM:
            yield Finding(position, key, Kind.UNFINISHED, error)
        if outcome in _NOTHING_UNMET:
            continue
        # That an item which failed or has yet to run has no verdict needs no group to explain it.
        if (judged := isinstance(verdict, Verdict)) or status == _SUCCEEDED:
            leaves = leaves_of(None if judged else decode_json(criteria), verdict)
            for rank, leaf in enumerate(leaves):
                if not (leaf.checked and leaf.holds):
                    yield Finding(position, key, leaf.outcome, leaf.criterion, leaf.detail, rank)


def templates(finding: Finding) -> tuple[str, str | None]:
    """Its template, and another that takes its place if some other finding has that one."""
    _, key, kind, text, detail, _ = finding
    if kind in (Kind.ERROR, Kind.UNFINISHED):
        if (gist := folding.gist(text)) is None:
            return _of_frames(kind, text, key)
        text, fold = gist, _of_an_error
    else:
        text, detail = text[:_MAX_CRITERION_CHARS], detail[:_MAX_CRITERION_CHARS]
        fold = _of_a_criterion
    folded = folding.without_key(text, key)
    template = fold(kind, folded, detail and folding.without_key(detail, key))
    # An item keyed "limit" stands in "rate limit reached" only by coincidence.
    may_be_a_word = folded != text and (
        len(key) <= _SHORT_KEY_CHARS or key.translate(_NO_DIGITS) == key
    )
    return template, fold(kind, text, detail) if may_be_a_word else None


def _of_an_error(kind: str, text: str, detail: str) -> str:
    return f"{kind}\n{folding.template(text)}"


def _of_a_criterion(kind: str, text: str, detail: str) -> str:
    # The detail stands with the kind, where nothing is joined: it is the cause of the miss.
    return f"{kind} {folding.template(detail)}\n{folding.criterion_template(text)}"


def _of_frames(kind: str, error: str, key: str) -> tuple[str, str | None]:
    """The cut may fall one frame later in one traceback than in another of the same cause."""
    frames = tracebacks.frames(folding.without_key(error, key))
    names = [f"{file.rpartition('/')[2]} {function}" for file, function in frames]
    return f"{kind} {' '.join(names)}\n", f"{kind} {' '.join(names[:-1])}\n" if frames[1:] else None
