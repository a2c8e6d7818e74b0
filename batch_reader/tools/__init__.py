"""LangChain tools that give an agent small, exact, resumable views of its batches."""

from batch_reader.tools.batches import ListBatches
from batch_reader.tools.items import ListBatchItems
from batch_reader.tools.read import ReadBatchResult
from batch_reader.tools.search import SearchBatchResults
from batch_reader.tools.summary import SummarizeBatch
from batch_reader.tools.toolkit import BatchReaderToolkit

__all__ = [
    "GUIDANCE",
    "BatchReaderToolkit",
    "list_batch_items",
    "list_batches",
    "read_batch_result",
    "search_batch_results",
    "summarize_batch",
]

GUIDANCE = BatchReaderToolkit().guidance

list_batches = ListBatches()
summarize_batch = SummarizeBatch()
list_batch_items = ListBatchItems()
search_batch_results = SearchBatchResults()
read_batch_result = ReadBatchResult()
