"""How pages, briefs and commands put an agreement into words."""

from batch_reader.service.summary.agreement import Agreement
from batch_reader.service.text.shortening import counted

_SCORES = ("precision", "recall", "f1")


def as_percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "–"
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{min(max(share, 0.001), 0.999):.1%}"


def about_accuracy(found: Agreement) -> str:
    text = (
        f"Accuracy is over all {counted(found.items, 'key')} that the other batch has a value for."
    )
    if found.empty:
        text += " Those without a value here count against it."
    if unread := found.unread_in_baseline:
        text += f" Left out: {counted(unread, 'key')} whose text there gives no such value."
    return text


def scores_by_value(found: Agreement) -> list[tuple[str, int, list[str]]]:
    """Lists each of the baseline's values, with its items and its precision, recall and F1."""
    return [
        (value, scores["items"], [as_percent(scores[name]) for name in _SCORES])
        for value, scores in found.values.items()
        if scores["items"]
    ]
