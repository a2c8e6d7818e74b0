"""What the reader may have meant, where a list is empty or names what no report has."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from batch_reader.presentation.pages.links import Link
from batch_reader.presentation.pages.notices import Notice
from batch_reader.presentation.pages.view import View
from batch_reader.service import InvalidRequest
from batch_reader.service.arguments.splitting import unquoted
from batch_reader.service.query.query import Query
from batch_reader.service.query.spelling import as_value
from batch_reader.service.summary.report_fields import ReportField
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.shortening import clipped

_SHOWN_CHARS = 80
_MOST_WORDS = 6  # More are a sentence, which is meant as one.
_SEARCH = re.compile(r"(?P<start>.+?(?<! not) (?:contains|has word)) (?P<phrase>[^|]+)")


def is_a_condition(text: str) -> bool:
    try:
        return bool(Query.parse({"where": [text]}).conditions)
    except InvalidRequest:
        return False


def for_an_empty_list(view: View, fields: Sequence[ReportField]) -> Iterator[Notice]:
    yield from _about_names(view, fields)
    for condition in (*view.search, *view.where):
        if search := _SEARCH.fullmatch(condition):
            yield from _about_a_phrase(view, condition, search["start"], unquoted(search["phrase"]))


def _about_names(view: View, fields: Sequence[ReportField]) -> Iterator[Notice]:
    """`Scor` is found in a heading such as Scoring, so the table does not call it misspelt."""
    known = {loosely(field.name): field.column for field in fields}
    for column in view.query.counted:
        name = loosely(column.name)
        if not column.names or name in known or column.spelling in known.values():
            continue
        nearest = [key for key in known if name in key] or get_close_matches(name, known, 1, 0.75)
        if nearest and (links := replacing(view, column.name, known[nearest[0]])):
            yield Notice(f"“{column.name}” is none of the usual fields of these reports.", links)


def _about_a_phrase(view: View, condition: str, start: str, phrase: str) -> Iterator[Notice]:
    def instead(*conditions: str) -> str:
        others = [other for other in view.where if other != condition]
        search = None if condition in view.search else view.parameters.get("q")
        return view.url(q=search, where=[*others, *conditions])

    shown, words = clipped(phrase, _SHOWN_CHARS), phrase.split()
    if is_a_condition(phrase):
        link = Link("Use it as a condition", instead(phrase))
        yield Notice(f"“{shown}” was searched for as text.", [link])
    elif 1 < len(words) <= _MOST_WORDS:
        url = instead(*(f"{start} {as_value(word)}" for word in words))
        link = Link("Find these words in any order", url)
        yield Notice(f"“{shown}” was searched for as one phrase.", [link])


def replacing(view: View, old: str, new: str) -> list[Link]:
    """Returns a link to the view with `new` in place of `old`, unless that changes nothing."""
    suggested = _replaced(view, old, new)
    if suggested.parameters == view.parameters:  # Then it is about the search box's condition.
        suggested = _replaced(view.changed(q=None, where=(*view.search, *view.where)), old, new)
    try:
        is_changed = suggested.query.given != view.query.given
    except InvalidRequest:
        return []
    return [Link(f"Use {clipped(new, _SHOWN_CHARS)}", suggested.url())] if is_changed else []


def _replaced(view: View, old: str, new: str) -> View:
    """Replaces `old` where it is a whole column, and else wherever it stands as a word."""
    lists = {
        "columns": view.chosen,
        "group_by": view.group_by,
        "where": view.where,
        "sort": (view.parameters.get("sort", ""),),
    }
    text = re.escape(old)
    pattern = re.compile(rf"(?:^|(?<=^-)){text}$")
    if not any(pattern.search(entry) for entries in lists.values() for entry in entries):
        pattern = re.compile(rf'"{text}"|(?<!\w){text}(?!\w)')
    changed = {
        name: tuple(pattern.sub(lambda _: new, entry) for entry in entries)
        for name, entries in lists.items()
    }
    (sort,) = changed.pop("sort")
    return view.changed(**changed, sort=sort)
