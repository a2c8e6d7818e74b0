"""LangChain tools that give an agent small, exact, resumable views of its batches."""

from batch_reader.specs import SPECS, guidance
from batch_reader.tools.tool import BatchTool
from batch_reader.tools.toolkit import BatchReaderToolkit

__all__ = [
    "GUIDANCE",
    "BatchReaderToolkit",
    "list_batch_items",
    "list_batches",
    "read_batch_result",
    "search_batch_results",
    "summarize_batch",
    "tabulate_batch",
]

GUIDANCE = guidance()

list_batches = BatchTool.of(SPECS["list_batches"])
summarize_batch = BatchTool.of(SPECS["summarize_batch"])
tabulate_batch = BatchTool.of(SPECS["tabulate_batch"])
list_batch_items = BatchTool.of(SPECS["list_batch_items"])
search_batch_results = BatchTool.of(SPECS["search_batch_results"])
read_batch_result = BatchTool.of(SPECS["read_batch_result"])
