"""A provider's run: its outputs, errors, shards and retries, as one batch."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from batch_reader.loader.contents import NO_TOKENS, Contents
from batch_reader.loader.database import RepeatedKey, TemporaryDatabase
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.formats import providers
from batch_reader.loader.formats.providers import NO_REPLY, ResultLine
from batch_reader.loader.formats.requests import request_keys
from batch_reader.loader.item import Item
from batch_reader.loader.records import JsonFile

NO_RESULT = "The request has no result."

_SEVERAL_REPLIES = "Only the first of several replies is read in {}."
_NO_KEY = "For want of a key, the file and the line name {}."


class Worth(IntEnum):
    """Of two lines for one key, the one that is worth more is the item."""

    FAILED = 0
    EMPTY = 1
    CUT = 2
    WHOLE = 3


class _Replaceable(NamedTuple):
    worth: Worth
    status: str
    lacks: list[str]


class AnsweredTwice(ValueError):
    """Two lines have whole replies for one key, so they are of separate runs."""


class Run(Contents):
    def __init__(self, database: TemporaryDatabase, path: Path, title: str) -> None:
        super().__init__(database, path, title)
        self.not_whole: dict[str, _Replaceable] = {}  # By key. A retry may replace these.
        self._unknown_form: str | None = None

    def add_results(self, file: JsonFile, name: str) -> None:
        """`name` tells the file from the run's others."""
        first = file.first or {}
        provider = providers.provider_of(first)
        if other := providers.what_else_it_holds(first):
            raise ValueError(f"expected a model's replies, but these are {other} from {provider}.")
        for line in file.records(ResultLine, providers.converted):
            key, lacks = line.item_key, []
            if key is None:  # Vertex asks for none.
                if line.reply is None and not line.status:
                    raise ValueError("expected a result with a key, such as custom_id.")
                key, lacks = f"{name}:{file.place.number}", [_NO_KEY]
            item = providers.item_of(key, line)
            if item.status == "succeeded":
                lacks += _lacks_of(item, line)
            elif item.error == NO_REPLY and not self._unknown_form:
                self._unknown_form = f"{file.place.path} has results from {provider}"
            self._add_or_merge(item, lacks)

    def add(self, item: Item) -> None:
        self.database.add_reply(self.id, item)
        self.count(item.status, 1)

    def _add_or_merge(self, item: Item, lacks: list[str]) -> None:
        key, worth = item.item_key, _worth_of(item)
        try:
            self.add(item)
        except RepeatedKey as repeated:
            earlier = self.not_whole.get(key)
            if earlier is None and worth is Worth.WHOLE:
                raise AnsweredTwice(repeated) from None
            item.attempt = self.database.count_an_attempt(self.id, key)
            if earlier is None or worth < earlier.worth:
                return
            self._remove(key)
            self.add(item)
        if lacks:
            self.lacking.update(lacks)
        if worth is not Worth.WHOLE:
            self.not_whole[key] = _Replaceable(worth, item.status, lacks)

    def _remove(self, key: str) -> None:
        earlier = self.not_whole.pop(key)
        self.database.remove_item(self.id, key)
        self.count(earlier.status, -1)
        self.lacking.subtract(earlier.lacks)

    def require_a_known_form(self) -> None:
        """A few lines without a reply are failures. With no reply at all, we cannot read them."""
        if self._unknown_form and not self.statuses["succeeded"]:
            raise UnreadableExport(
                f"{self._unknown_form}, but no reply in a form that is known: a chat completion, "
                "a response, or a message of Anthropic, Gemini or Bedrock's Converse."
            )

    def add_requests(self, file: JsonFile) -> None:
        """After all results. A request that has none becomes a failed item."""
        self.request_files.append(file.place.path)
        self.count("failed", self.database.add_missing(self.id, request_keys(file), NO_RESULT))


def _worth_of(item: Item) -> Worth:
    if item.status != "succeeded":
        return Worth.FAILED
    if item.result is None:
        return Worth.EMPTY
    return Worth.CUT if item.result_truncated or item.stop_reason else Worth.WHOLE


def _lacks_of(item: Item, line: ResultLine) -> list[str]:
    lacks, reply = [], line.reply
    if not item.token_usage or None in item.token_usage.values():
        lacks.append(NO_TOKENS)
    if reply is not None and len(reply.choices or reply.candidates or ()) > 1:
        lacks.append(_SEVERAL_REPLIES)
    return lacks
