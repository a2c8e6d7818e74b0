"""LangChain tools that give an agent small, exact, resumable views of its batches."""

from batch_reader.specs import guidance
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

list_batches = BatchTool.named("list_batches")
summarize_batch = BatchTool.named("summarize_batch")
tabulate_batch = BatchTool.named("tabulate_batch")
list_batch_items = BatchTool.named("list_batch_items")
search_batch_results = BatchTool.named("search_batch_results")
read_batch_result = BatchTool.named("read_batch_result")
