"""Answers in a Django cache, so that none is paid for twice."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.cache import BaseCache, caches
from django.core.cache.backends.locmem import LocMemCache

from batch_reader.conf import get_settings
from batch_reader.service.table.replies import Reply

# An entry has at most 1,000 characters. The oldest tenth goes when it is full.
in_the_process = LocMemCache(
    "batch-reader-answers",
    {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 20_000, "CULL_FREQUENCY": 10}},
)

ReplyOrCause = Reply | str  # A text is the cause of a failure.


def key_of(owner: str, model: Sequence[str], choices: Sequence[str], messages: object) -> str:
    """The messages hold the report, the question and the prompt."""
    digest = hashlib.sha256(json.dumps([owner, model, choices, messages]).encode())
    return f"batch-reader-answer-{digest.hexdigest()}"


@dataclass(frozen=True)
class AnswerMemory:
    cache: BaseCache | None = None

    def recall(self, keys: Sequence[str]) -> dict[str, ReplyOrCause]:
        stored = self._cache.get_many(keys)
        return {key: it if isinstance(it, str) else Reply(*it) for key, it in stored.items()}

    def keep(self, key: str, outcome: ReplyOrCause) -> None:
        self._cache.set(key, outcome if isinstance(outcome, str) else list(outcome))

    @property
    def _cache(self) -> BaseCache:
        alias = get_settings().ASK_CACHE
        return self.cache or (caches[alias] if alias else in_the_process)
