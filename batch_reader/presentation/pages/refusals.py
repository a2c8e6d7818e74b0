"""A request that the service refused, in words for a person."""

import re

from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.submission import without_the_baseline
from batch_reader.presentation.pages.view import View
from batch_reader.service import InvalidRequest, Unavailable, arguments

_SUBJECTS = {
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
}
_QUOTED_CHARS = 60  # A refusal quotes at least so much of the entry that it is about.
_CODE = re.compile("`([^`]*)`")


def in_words(error: InvalidRequest) -> str:
    subject = _SUBJECTS.get(error.argument, f"“{error.argument}” in the address")
    sentence = f"{subject} cannot be used. {error.why}" if error.why else ""
    if not error.accepts.startswith("valid "):  # That would add nothing to the reason.
        sentence = f"{subject} must be {error.accepts}"
    return _CODE.sub(r"“\1”", sentence) + "."


def outage(error: Unavailable) -> Remark:
    """For an owner, who cannot read the log."""
    sentence = str(error).replace("The log has the cause", "If it goes on, tell this site's admin")
    return Remark(sentence, [Way("Try again", "")])


def refusal_of(view: View, error: InvalidRequest) -> Remark:
    """With a link to the same view without what was refused."""
    if error.argument == arguments.BASELINE.name:
        return Remark(
            "This view names another batch's columns, but no batch to compare with is chosen.",
            [Way("Leave those columns out", without_the_baseline(view).url())],
        )
    given = view.parameters.get(error.argument)
    entries = given if isinstance(given, tuple) else ()
    if named := [entry for entry in entries if entry[:_QUOTED_CHARS] in str(error)]:
        culprit = max(named, key=len)
        rest = [entry for entry in entries if entry != culprit]
        way = Way("Leave it out", view.url(**{error.argument: rest}))
    elif given:
        subject = _SUBJECTS.get(error.argument, "it").lower()
        way = Way(f"Leave {subject} out", view.url(**{error.argument: None}))
    else:
        way = Way("Clear the search", view.url(q=None))
    return Remark(in_words(error), [way])
