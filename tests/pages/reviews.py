"""A small batch whose counts can be worked out by hand."""

from tests.support.hosts import failed

RISKS = ("low", "low", "low", "medium - two lawsuits", "🔴 High")


def review(n):
    """Of 20, 12 are low, 4 medium and 4 high. The costs run from $1M to $20M."""
    return {"result": f"Risk: {RISKS[n % 5]}\nCost: about ${n + 1}M [1]\n\nSite {n} is dry."}


def add_reviews(host, **batch):
    """Then come a report without the fields, and a failure."""
    items = [*map(review, range(20)), {"result": "Nothing to say."}, failed("Timed out")]
    return host.add_batch(*items, **{"id": "b"} | batch)
