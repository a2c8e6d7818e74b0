"""The acceptance verdict, and the one definition of an item's outcome."""

from contextlib import suppress
from enum import Enum, StrEnum
from typing import Annotated, Any

import msgspec

from batches.stored import RawJSON, decode_json

MAX_LEAVES = 20  # The host's ceiling on criteria; it reads a longer verdict as malformed.


class Outcome(StrEnum):
    HOLDS = "holds"
    DOES_NOT_HOLD = "does_not_hold"
    UNVERIFIED = "unverified"
    NO_CRITERIA = "no_criteria"


# A scan asks for these 100,000 times, and an enum is slow to look them up.
_HOLDS, _DOES_NOT_HOLD, _UNVERIFIED, _NO_CRITERIA = Outcome


class Leaf(msgspec.Struct, frozen=True, gc=False):
    criterion: str
    family: str
    checked: bool
    holds: bool
    detail: str

    @property
    def outcome(self) -> Outcome:
        if not self.checked:
            return _UNVERIFIED
        return _HOLDS if self.holds else _DOES_NOT_HOLD


class Verdict(msgspec.Struct, frozen=True, gc=False):
    """A valid verdict. Types are strict, and unknown keys are dropped at both levels."""

    source: str
    requirement: str
    leaves: Annotated[tuple[Leaf, ...], msgspec.Meta(max_length=MAX_LEAVES)]
    unchecked: tuple[str, ...]
    all_hold: bool


class Malformed(Enum):
    """Something is stored that is no verdict. Its content is never passed on."""

    VERDICT = "malformed"


StoredVerdict = Verdict | Malformed | None

_decode = msgspec.json.Decoder(Verdict).decode


def decode_verdict(raw: RawJSON) -> StoredVerdict:
    if raw is None or raw == "null":
        return None
    if isinstance(raw, str):
        try:
            return _decode(raw)
        except (msgspec.MsgspecError, RecursionError):
            pass  # The host's parser is laxer: it takes repeated keys and lone surrogates.
    with suppress(msgspec.ValidationError):
        value = decode_json(raw)
        return None if value is None else msgspec.convert(value, Verdict)
    return Malformed.VERDICT


def verdict_as_json(verdict: StoredVerdict) -> Any:
    """The verdict as the host publishes it: null unless it is valid."""
    return msgspec.to_builtins(verdict) if isinstance(verdict, Verdict) else None


def outcome_of(criteria: Any, verdict: StoredVerdict) -> Outcome:
    """An item's acceptance outcome. Its execution status has no say."""
    if not isinstance(verdict, Verdict):
        return _NO_CRITERIA if criteria in (None, [], "", {}) else _UNVERIFIED
    outcome = _HOLDS if verdict.all_hold and verdict.leaves else _UNVERIFIED
    for leaf in verdict.leaves:
        if not leaf.checked:
            outcome = _UNVERIFIED
        elif not leaf.holds:
            return _DOES_NOT_HOLD
    return outcome


def leaves_of(criteria: Any, verdict: StoredVerdict) -> tuple[Leaf, ...]:
    """What is known about each criterion. Without a valid verdict, none was checked."""
    if isinstance(verdict, Verdict):
        return verdict.leaves
    if outcome_of(criteria, verdict) is Outcome.NO_CRITERIA:
        return ()
    detail = "no verdict is stored" if verdict is None else "the stored verdict is malformed"
    return tuple(
        Leaf(_as_text(criterion), family="", checked=False, holds=False, detail=detail)
        for criterion in (criteria if isinstance(criteria, list) else [criteria])
    )


def _as_text(criterion: Any) -> str:
    return criterion if isinstance(criterion, str) else msgspec.json.encode(criterion).decode()


def criteria_without_a_leaf(criteria: Any, verdict: StoredVerdict) -> tuple[Leaf, ...]:
    """The stored criteria of which a valid verdict says nothing."""
    judged = {leaf.criterion.strip() for leaf in leaves_of(criteria, verdict)}
    return tuple(
        msgspec.structs.replace(leaf, detail="the verdict does not cover it")
        for leaf in leaves_of(criteria, None)
        if leaf.criterion.strip() not in judged
    )
