"""Answers in a Django cache, so that none is paid for twice."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.cache import BaseCache, caches
from django.core.cache.backends.locmem import LocMemCache

from batch_reader.conf import get_settings
from batch_reader.service.answers.respondent import Failure
from batch_reader.service.table.replies import Reply

# The oldest tenth goes when it is full.
in_the_process = LocMemCache(
    "batch-reader-answers", {"OPTIONS": {"MAX_ENTRIES": 20_000, "CULL_FREQUENCY": 10}}
)

Outcome = Reply | Failure


def key_of(owner: str, model: Sequence[str], choices: Sequence[str], messages: object) -> str:
    """The messages hold the report, the question and the prompt."""
    digest = hashlib.sha256(json.dumps([owner, model, choices, messages]).encode())
    return f"batch-reader-answer-{digest.hexdigest()}"


@dataclass(frozen=True)
class AnswerMemory:
    cache: BaseCache | None = None

    def recall(self, keys: Sequence[str]) -> dict[str, Outcome]:
        return {key: _outcome(stored) for key, stored in self._cache.get_many(keys).items()}

    def keep(self, key: str, outcome: Outcome) -> None:
        self._cache.set(key, _stored(outcome), timeout=None)

    def recall_positions(self, key: str) -> list[int]:
        return list(self._cache.get(key) or ())

    def keep_positions(self, key: str, positions: Sequence[int]) -> None:
        self._cache.set(key, list(positions), timeout=None)

    def forget(self, key: str) -> bool:
        """Whether it was there."""
        return self._cache.delete(key)

    @property
    def _cache(self) -> BaseCache:
        alias = get_settings().ASK_CACHE
        return self.cache or (caches[alias] if alias else in_the_process)


def _stored(outcome: Outcome) -> Any:
    """A failure is its cause. A reply is its answer, its quote and whether it is cut short."""
    if isinstance(outcome, Failure):
        return {"passing": outcome.cause} if outcome.is_passing else outcome.cause
    if len(outcome.answers) > 1:
        return list(outcome)
    return ["".join(outcome.answers) or None, "".join(outcome.quotes) or None, outcome.is_cut_short]


def _outcome(stored: Any) -> Outcome:
    if isinstance(stored, str):
        return Failure(stored)
    if isinstance(stored, dict):
        return Failure(stored["passing"], is_passing=True)
    answer, quote, is_cut_short = stored
    if isinstance(answer, str):
        return Reply((answer,), (quote or "",), is_cut_short)
    return Reply(tuple(answer or ()), tuple(quote or ()), is_cut_short)
