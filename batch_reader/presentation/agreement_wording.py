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
    text = f"Accuracy covers all {counted(found.items, 'key')} with a value in the baseline."
    if found.empty and (answered := found.agree + found.differ):
        text += (
            f" A missing answer counts as wrong. Of the {answered:,} that were answered, "
            f"{as_percent(found.agree / answered)} agree."
        )
    if unread := found.unread_in_baseline:
        text += f" Left out: {counted(unread, 'key')} whose cell in the baseline could not be read."
    return text


def scores_by_value(found: Agreement) -> list[tuple[str, int, list[str]]]:
    """Lists each of the baseline's values, with its items and its precision, recall and F1."""
    return [
        (value, scores["items"], [as_percent(scores[name]) for name in _SCORES])
        for value, scores in found.values.items()
        if scores["items"]
    ]
