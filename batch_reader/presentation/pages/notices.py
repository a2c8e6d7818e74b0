"""A sentence to the reader, with links to what they can do about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from batch_reader.presentation.pages.links import Link
from batch_reader.service import InvalidRequest, Unavailable

ARGUMENTS_IN_WORDS = {
    "where": "The conditions",
    "columns": "The columns",
    "group_by": "The grouping",
    "sort": "The order",
    "status": "The status",
    "acceptance": "The acceptance",
    "group": "The cause",
    "q": "The search",
    "offset": "The first row's number",
    "batch": "The batch",
    "fields": "The column of this batch",
    "against": "The column of the other",
}
_CODE = re.compile("`([^`]*)`")


@dataclass(frozen=True)
class Notice:
    sentence: str
    links: Sequence[Link] = ()


def in_words(error: InvalidRequest) -> str:
    """Words a refusal for a person, who has filled in a form and knows no argument's name."""
    subject = ARGUMENTS_IN_WORDS.get(error.argument, f"“{error.argument}” in the address")
    if error.accepts.startswith("valid "):  # "must be valid" would add nothing to the reason.
        sentence = f"{subject} cannot be used. {error.why}"
    else:
        sentence = f"{subject} must be {error.accepts}"
    return _CODE.sub(r"“\1”", sentence) + "."


def outage(error: Unavailable) -> Notice:
    """Words an outage for an owner, who cannot read the log."""
    sentence = str(error).replace("The log has the cause", "If it goes on, tell this site's admin")
    return Notice(sentence, [Link("Try again", "")])
