"""One reader for each kind of file. No other code knows a format."""

from typing import Any

from batch_reader.loader.contents import Contents
from batch_reader.loader.formats.deerflow import DeerFlowExport
from batch_reader.loader.formats.providers import AnthropicResults, OpenAIResults

_UNKNOWN = (
    "expected results in DeerFlow's, OpenAI's or Anthropic's form: an item_key, or a custom_id "
    'with a response or a result. From pandas, save them unflattened, with orient="records".'
)


def format_of(first: dict[str, Any]) -> type[Contents]:
    """By the keys of a file's first record. Raises `ValueError` with what else it is."""
    if isinstance(first.get("item_key", first.get("custom_id")), dict | list):
        raise ValueError(_UNKNOWN)  # It is a column of keys.
    if "item_key" in first:
        return DeerFlowExport
    if "custom_id" in first and "result" in first:
        return AnthropicResults
    if "custom_id" in first and first.keys() & {"response", "error"}:
        return OpenAIResults
    if first.keys() & {"body", "params", "messages"}:
        raise ValueError("expected a batch's results, but these are requests.")
    raise ValueError(_UNKNOWN)
