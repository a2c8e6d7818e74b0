"""A name that repeats for several things, such as the severity of each finding, is one list."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from batch_reader.service.reports.entries import SECTIONS, Entry, Place
from batch_reader.service.reports.headings import Section
from batch_reader.service.reports.names import name_key
from batch_reader.service.reports.nesting import neighbours_of
from batch_reader.service.reports.scanner import MAX_ENTRIES, Report
from batch_reader.service.text.folding import loosely
from batch_reader.service.values.lists import entries_of
from batch_reader.service.values.mentions import Found, Mention, mention_of

_DEEP_LEVEL = 3  # From here on, headings name the parts of one section.
_NUMBERED = re.compile(r"(\D++)\d")


def with_records_as_lists(
    report: Report, found: list[Found], sections: Sequence[Section]
) -> list[Found]:
    """Differing values in the elements of a list, or in a run of labels, become one list."""
    alike = defaultdict(list)
    for index, (entry, _) in enumerate(found):
        nesting = entry.parents if entry.is_data else len(entry.parents)
        if entry.is_in_a_list or not (entry.is_data or entry.place in (*SECTIONS, Place.ROW)):
            is_a_paragraph = not (entry.is_data or report.before_on_its_line(entry))
            alike[name_key(entry.name), entry.place, nesting, is_a_paragraph].append(index)
    kept = dict(enumerate(found))
    for indexes in alike.values():
        records = [found[index] for index in indexes]
        if _differ(records) and _are_records(report, records, [sections[it] for it in indexes]):
            for index in indexes:
                del kept[index]
            kept[indexes[-1]] = _as_one_list(records)
    return [kept[index] for index in sorted(kept)]


def _differ(records: Sequence[Found]) -> bool:
    def meaning(entry: Entry, mention: Mention) -> object:
        if mention.amount and mention.amount.leads:
            return mention.amount.number, mention.amount.unit
        return loosely(entry.value if entry.is_data or mention.is_a_list else mention.choice)

    return len({meaning(*record) for record in records}) > 1


def _are_records(report: Report, records: Sequence[Found], sections: Sequence[Section]) -> bool:
    """Alone, a repeated label restates an answer. So does one in a section of its own rank."""
    entries = [entry for entry, _ in records]
    if entries[0].is_in_a_list:
        return True
    if entries[0].place >= Place.SENTENCE:
        return False
    wheres = [mention.where for _, mention in records]
    paths = {where.section for where in wheres}
    if len(paths) > 1:
        if any(where.is_revised or where.is_concluding for where in wheres):
            return False
        titles = {section.name for section in sections}
        if len(titles) == 1 and name_key(entries[0].name) in titles.pop():  # It is reviewed again.
            return False
        stems = {(numbered := _NUMBERED.match(path)) and numbered[1] for path in paths}
        if len(stems) == 1 and None not in stems:  # As `Finding 1` and `Finding 2`.
            return True
        are_parts = all(section.level >= _DEEP_LEVEL for section in sections)
        if not (are_parts or entries[0].parents):
            return False
    text = report.layout.prose_and_data
    if text.find("\n", entries[0].start, entries[-1].start) < 0:
        return False
    neighbours = (neighbours_of(text, entry.start, entry.end) for entry in entries)
    return any(name != name_key(entries[0].name) for _, name in set.intersection(*neighbours))


def _as_one_list(records: Sequence[Found]) -> Found:
    entries: list[str] = []
    for entry, mention in records:
        if mention.entries is not None:
            entries += mention.entries
        elif mention.is_a_list:
            entries += entries_of(entry.value)
        else:
            entries.append(mention.choice)
    last, where = records[-1].entry, records[0].mention.where
    value = "\n".join(
        entry.value if mention.is_a_list else f"- {entry.value}" for entry, mention in records
    )
    is_whole = len(records) < MAX_ENTRIES  # With more, the cell is empty and a note says so.
    mention = replace(
        mention_of(value, where),
        choice="",
        amount=None,
        day=None,
        entries=tuple(dict.fromkeys(entries)) if is_whole else None,
        is_a_list=True,
        is_of_records=True,
    )
    return Found(replace(last, value=value), mention)
