"""A shortcut for a report that is one flat JSON object, as a table's row is.

Only the wanted member matters there, and a few labels fill a column of 100,000 rows. So each
different member is read once, by the usual rules.
"""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from batch_reader.service.reports.names import Name
from batch_reader.service.reports.scanner import Report
from batch_reader.service.values.choices.reading import may_repeat_its_subject
from batch_reader.service.values.fields import mentions_in
from batch_reader.service.values.mentions import Mention

_FLAT_OBJECT = msgspec.json.Decoder(dict[str, str | int | float | bool | None])
_LABEL_CHARS = 40  # A longer value seldom repeats.


def mentions_if_flat(report: Report, names: Sequence[Name]) -> tuple[Mention, ...] | None:
    """None where the shortcut does not apply."""
    text = report.text
    if len(names) > 1 or text[:1] != "{" or text[-1] != "}" or report.is_cut:
        return None
    try:
        members = _FLAT_OBJECT.decode(text)
    except (msgspec.DecodeError, UnicodeError):
        return None
    key = _key_for(names[0], tuple(members))
    if key is None or text.count(f'"{key}"') != 1:  # Decoding hides a repeated key.
        return None
    value = members[key]
    if not isinstance(value, str) or len(value) > _LABEL_CHARS:
        return None
    return _of_one_member(names[0], key, value)


@lru_cache(maxsize=256)
def _key_for(name: Name, keys: tuple[str, ...]) -> str | None:
    named = list(filter(name.is_spelled, keys))
    return named[0] if len(named) == 1 else None


@lru_cache(maxsize=1_024)
def _of_one_member(name: Name, key: str, value: str) -> tuple[Mention, ...] | None:
    mentions = mentions_in(Report(msgspec.json.encode({key: value}).decode()), [name])
    needs_the_items_key = any(may_repeat_its_subject(mention.choice) for mention in mentions)
    return None if needs_the_items_key else mentions
