"""The owner's pages on 5,000 reports of 10,000 characters: the first time, and again."""

from functools import partial

from batch_reader.service.db.snapshot import answers
from benchmarks import data
from benchmarks.timing import faster, interleaved

FILTERED = "where=Risk rating = high&q=has sued&columns=Conclusion&sort=-Annual revenue"
# The first request, and the one that follows it.
PAGES = {
    "Batch page": ("", ""),
    "Item list, then its second page": ("items/", "items/?offset=50"),
    "Filtered list, then its second page": (f"items/?{FILTERED}", f"items/?{FILTERED}&offset=50"),
    "Filtered list, then an item in it": (f"items/?{FILTERED}", f"items/572/?{FILTERED}"),
    "Groups": ("items/?group_by=Risk rating",) * 2,
}


def run(new_host: data.NewHost) -> None:
    host = new_host()
    batch_id = data.add_reviews(host, "Reviews")
    data.settle(host)

    def get(route: str, *, afresh: bool = False) -> None:
        if afresh:
            answers.forget()
        url = f"/api/batches/{batch_id}/{route}"
        assert data.client().get(url, headers={"Accept": "text/html"}).status_code == 200

    for label, (first, then) in PAGES.items():
        slow, quick = interleaved(partial(get, first, afresh=True), partial(get, then), rounds=5)
        faster(label, quick, slow)
