"""What there is to explain about an item: its error, and the criteria that it did not meet."""

from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from hashlib import sha256

import msgspec

from batch_reader.service.causes import folding, tracebacks
from batch_reader.service.db.scan import Chunk
from batch_reader.service.query import built_in
from batch_reader.service.query.stored import sources_of
from batch_reader.service.text.shortening import abridge
from batches.statuses import ENDED_ITEM, ItemStatus
from batches.stored import decode_json
from batches.verdicts import Outcome, Verdict, leaves_of

MAX_CRITERION_CHARS = 500  # The host's.

# The host's error for an item that depends on one which failed or was capped.
_PREREQUISITE_FAILED = "A prerequisite did not complete successfully"
_SHORT_TRACEBACK_CHARS = 200
_SHORT_KEY_CHARS = 3
_FAILED, _SUCCEEDED = ItemStatus.FAILED.value, ItemStatus.SUCCEEDED.value
_NOTHING_UNMET = frozenset({Outcome.HOLDS.value, Outcome.NO_CRITERIA.value})
_DIGITS = frozenset("0123456789")

_EVIDENCE = (built_in.ITEM_KEY, built_in.STATUS, built_in.ERROR, built_in.ACCEPTANCE)
SOURCES = sources_of(_EVIDENCE)


class ProblemKind(StrEnum):
    ERROR = "error"
    CONSEQUENCE = "consequence"  # The item never ran, because of another one.
    UNFINISHED = "unfinished"  # The error of an item that has not ended.
    DOES_NOT_HOLD = "does_not_hold"
    UNVERIFIED = "unverified"


ERROR_KINDS = frozenset({ProblemKind.ERROR, ProblemKind.CONSEQUENCE, ProblemKind.UNFINISHED})


class Problem(msgspec.Struct, gc=False):
    position: int
    item_key: str
    kind: str
    text: str
    detail: str = ""
    rank: int = 0  # Of a criterion among its item's.

    def shortened(self) -> "Problem":
        if self.kind in ERROR_KINDS:
            return msgspec.structs.replace(self, text=cause_of(self.text))
        text, detail = (abridge(each, MAX_CRITERION_CHARS) for each in (self.text, self.detail))
        return msgspec.structs.replace(self, text=text, detail=detail)


def problems_in(chunk: Chunk) -> Iterator[Problem]:
    evidence = (each.values(chunk) for each in (*_EVIDENCE, built_in.CRITERIA, built_in.VERDICT))
    for position, key, status, error, outcome, criteria, verdict in zip(
        chunk.positions, *evidence, strict=True
    ):
        if status == _FAILED and error == _PREREQUISITE_FAILED:
            yield Problem(position, key, ProblemKind.CONSEQUENCE, error)
        elif status == _FAILED:
            yield Problem(position, key, ProblemKind.ERROR, error or "")
        elif error and status not in ENDED_ITEM:
            yield Problem(position, key, ProblemKind.UNFINISHED, error)
        if outcome in _NOTHING_UNMET:
            continue
        # A missing verdict is a problem only where the item succeeded: no other gets one.
        if (judged := isinstance(verdict, Verdict)) or status == _SUCCEEDED:
            leaves = verdict.leaves if judged else leaves_of(decode_json(criteria), verdict)
            for rank, leaf in enumerate(leaves):
                if not (leaf.checked and leaf.holds):
                    yield Problem(position, key, leaf.outcome, leaf.criterion, leaf.detail, rank)


def cause_of(error: str, length: int = MAX_CRITERION_CHARS) -> str:
    """Returns the error as an example of its cause. Of a long traceback, that is only its end."""
    if len(error) > _SHORT_TRACEBACK_CHARS and (exception := tracebacks.final_exception(error)):
        error = f"…{exception}"
    return abridge(error, length)


def templates(problem: Problem) -> tuple[str, str | None]:
    """Returns the problem's template, which is its text with what varies blanked, and a fallback.

    The fallback takes its place if it is another problem's template. Templates that differ in one
    name are joined later, but only if their first lines are equal.
    """
    key, kind, text, detail = problem.item_key, problem.kind, problem.text, problem.detail
    if kind == ProblemKind.CONSEQUENCE:
        return f"{kind}\n", None
    if kind in ERROR_KINDS:
        if (gist := folding.gist(text)) is None:
            return _of_frames(kind, tracebacks.frames(text[: 2 * folding.HOST_ERROR_CHARS]))
        text, fold = gist, _of_an_error
    else:
        text, detail = text[:MAX_CRITERION_CHARS], detail[:MAX_CRITERION_CHARS]
        fold = _of_a_criterion
    folded = folding.without_key(text, key)
    template = fold(kind, folded, detail and folding.without_key(detail, key))
    # An item keyed "limit" stands in "rate limit reached" only by coincidence, so the text with
    # the key left in is the fallback.
    may_be_a_word = folded != text and (len(key) <= _SHORT_KEY_CHARS or _DIGITS.isdisjoint(key))
    return template, fold(kind, text, detail) if may_be_a_word else None


def _of_an_error(kind: str, text: str, detail: str) -> str:
    return f"{kind}\n{folding.template(text)}"


@lru_cache(maxsize=2_048)
def _of_a_criterion(kind: str, text: str, detail: str) -> str:
    # The detail says why the criterion was missed, so it goes on the line that is never joined.
    return f"{kind} {folding.template(detail)}\n{folding.criterion_template(text)}"


@lru_cache(maxsize=128)
def _of_frames(kind: str, frames: tuple[bytes, ...]) -> tuple[str, str | None]:
    """Returns the templates of a traceback that lost its exception to the host's cut.

    The cut may fall one frame later in one traceback than in another of the same cause, so the
    fallback leaves the last frame out.
    """
    names = [frame.rpartition(b"/")[2] for frame in frames]  # Its folder may be a temporary one.
    whole, but_the_last = (sha256(b" ".join(each)).hexdigest() for each in (names, names[:-1]))
    return f"{kind} {whole}\n", f"{kind} {but_the_last}\n" if frames[1:] else None
