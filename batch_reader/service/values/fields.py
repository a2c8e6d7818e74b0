"""What one report says under a field's names: its entries, each read as a mention."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from batch_reader.service.reports.entries import SECTIONS, Entry, Place
from batch_reader.service.reports.headings import Section, first_heading, section_at
from batch_reader.service.reports.names import Name, name_key, spelling_of
from batch_reader.service.reports.scanner import Report
from batch_reader.service.text.emphasis import opening_in_bold
from batch_reader.service.values.choices.reading import (
    is_short,
    may_repeat_its_subject,
    without_its_subject,
)
from batch_reader.service.values.choices.scales import is_a_step
from batch_reader.service.values.mentions import Found, Mention, Setting, Where, mention_of
from batch_reader.service.values.own_verdicts import score_after_the_reasons, verdict_in_data
from batch_reader.service.values.records import with_records_as_lists
from batch_reader.service.values.revisions import (
    with_a_brief_section_as_a_label,
    with_only_true_finals,
    without_the_outdated,
)

_MAX_MENTIONS = 50  # Of one name, once its records are one list. The outermost are kept.
_BOLD_CHARS = 120
_REVISES = re.compile(
    r"\b(?:final|revised|corrected|updated|follow up|re review)\b|最终|最終|修正|复审|최종"
)
_CONCLUDES = re.compile(r"\b(?:overall|conclusion|verdict|summary)|结论|总结|总体|综合")


def mentions_in(
    report: Report, names: Sequence[Name], *, with_doubtful: bool = True
) -> tuple[Mention, ...]:
    """For each name in the report's order."""
    return tuple([mention for _, mention in found_in(report, names, with_doubtful=with_doubtful)])


def found_in(report: Report, names: Sequence[Name], *, with_doubtful: bool = True) -> list[Found]:
    """Where a label gives a plain value, prose under the same name is passed over."""
    found: list[Found] = []
    if all(map(report.lacks, names)):
        return found
    for index, name in enumerate(names):
        if entries := report.entries(name):
            found += _read(report, entries, name, index)
    if any(is_plain(mention, report) for _, mention in found):
        return found if len(found) == 1 else [it for it in found if not _is_prose(it.mention)]
    for index, name in enumerate(names if with_doubtful else ()):
        if entries := report.doubtful_entries(name):
            found += _read(report, entries[-_MAX_MENTIONS:], name, index)
    return found


def is_plain(mention: Mention, report: Report) -> bool:
    """Whether it is so clearly the value that no sentence need be read."""
    if mention.where.place in SECTIONS or mention.where.place >= Place.ROW:
        return False
    if mention.amount or mention.day or mention.is_unstated or is_a_step(mention.choice):
        return True
    return is_short(mention.choice) and not report.searched.has(b"[[")  # `My verdict is [[A]]`


def _is_prose(mention: Mention) -> bool:
    has_a_value = (
        mention.choice or mention.shorter or mention.amount or mention.day or mention.is_a_list
    )
    return mention.where.place in SECTIONS and not has_a_value


def _read(report: Report, entries: Sequence[Entry], name: Name, index: int) -> list[Found]:
    sections = [section_at(report.layout, entry.start, entry.level) for entry in entries]
    if len(entries) == 1:
        return [_found(report, entries[0], name, index, sections[0].name)]
    entries = with_a_brief_section_as_a_label(entries)
    pairs = zip(entries, _names_of(report, entries, sections), strict=True)
    found = [_found(report, entry, name, index, section) for entry, section in pairs]
    found = with_records_as_lists(report, *without_the_outdated(found, sections))
    found = with_only_true_finals(found)
    if len(found) > _MAX_MENTIONS:
        outermost = sorted(found, key=lambda it: -it.mention.where.depth)[-_MAX_MENTIONS:]
        found = sorted(outermost, key=lambda it: it.entry.start)
    return found


def _names_of(report: Report, entries: Sequence[Entry], sections: Sequence[Section]) -> list[str]:
    """Two sections get different names, even where their headings are the same."""
    last_starts = {section.name: section.start for section in sections}
    titles = list(map(report.title_over, entries))
    are_rivals = len(set(titles) - {""}) > 1  # As under `Plan A:` and `Plan B:`.
    names = []
    for (name, start, _), title in zip(sections, titles, strict=True):
        if start != last_starts[name]:
            name = f"{name} {start}"
        names.append(f"{name} {name_key(title)}".strip() if are_rivals else name)
    return names


def _found(report: Report, entry: Entry, name: Name, index: int, section: str) -> Found:
    mention = mention_under(section, report, entry, name, index)
    return Found(entry, without_the_subject(mention, report))


def mention_under(section: str, report: Report, entry: Entry, name: Name, index: int) -> Mention:
    """`index` says which of a column's names it is."""
    text, start, end = report.layout.text, entry.start, entry.end
    where, setting = _surroundings(
        name,
        index,
        section,
        entry.place,
        entry.name,
        entry.parents,
        entry.level,
        entry.header,
        entry.is_data,
    )
    if text.find("**", start, end) >= 0:
        bold = opening_in_bold(text[start : min(end, start + _BOLD_CHARS)])
        setting = replace(setting, bold=bold)
    if verdict := verdict_in_data(entry):
        setting = replace(setting, verdict=verdict)
    elif "\n" in entry.value and (score := score_after_the_reasons(entry)):
        setting = replace(setting, score=score)
    if entry.value[0] in "+-" and report.before_on_its_line(entry):
        setting = replace(setting, is_inline=True)
    if report.is_cut and text.find("\n", start) < 0 and not text[end:].strip():
        setting = replace(setting, is_cut=True)
    entry.value = entry.value.replace("\r\n", "\n")
    mention = mention_of(entry.value, where, setting)
    if entry.items is not None:
        mention = replace(mention, entries=entry.items, is_a_list=True)
    elif entry.is_in_a_list and not mention.is_a_list:
        mention = replace(mention, entries=(entry.value,))
    return mention


def without_the_subject(mention: Mention, report: Report) -> Mention:
    if not may_repeat_its_subject(mention.choice):
        return mention
    subject = f"{report.key} {first_heading(report.layout) or ''}"
    kept = without_its_subject(mention.choice, subject)
    if is_a_step(kept) or kept.isupper() or kept == mention.choice:
        return replace(mention, choice=kept)
    return replace(mention, shorter=kept)  # It may as well be a first name.


@lru_cache(maxsize=4_096)
def _surroundings(
    name: Name,
    index: int,
    section: str,
    place: Place,
    label: str,
    parents: tuple[str, ...],
    level: int,
    header: str,
    is_data: bool,
) -> tuple[Where, Setting]:
    """Thousands of reports have a field in the same place, so this is remembered."""
    asked, written = name.spelling, spelling_of(label)
    qualifier = "" if asked.bracket else written.bracket
    path = " / ".join(filter(None, [section, *map(name_key, parents), qualifier]))
    where = Where(
        place=place,
        name=index,
        section=path,
        is_final=written.prefix != asked.prefix,
        is_qualified=bool(qualifier),
        depth=level if place in SECTIONS else len(parents),
        is_revised=not asked.prefix and bool(_REVISES.search(section)),
        is_concluding=bool(_CONCLUDES.search(path)),
        is_in_prose=not is_data,
    )
    return where, Setting(name=label, beside=f"{written.bracket} {header}")
