"""The downloads of an item list."""

from collections.abc import Iterator

from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.remarks import Way
from batch_reader.presentation.pages.view import View


def downloads_of(links: Links, batch_id: str, view: View, *, is_chosen: bool) -> Iterator[Way]:
    """The table as it is shown. Where it has no columns to speak of, the items whole."""
    table = view.table_arguments | {"titled": "true"}
    files = {
        "Excel": ("table.xlsx", table),
        "CSV": ("table.csv", table),
        "JSONL": ("table.jsonl", table),
    }
    if not view.is_grouped and not (is_chosen and view.columns):
        texts = (*table["columns"], "error", "report")
        files["Excel"] = ("table.xlsx", table | {"columns": texts})
    if not view.is_grouped and not view.columns:
        whole = {name: value for name, value in table.items() if name != "columns"}
        files |= {"CSV": ("results.csv", whole), "JSONL": ("results.jsonl", whole)}
    for label, (name, query) in files.items():
        yield Way(label, links.export(batch_id, name, query))
