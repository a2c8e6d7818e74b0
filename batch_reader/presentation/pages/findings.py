"""What the reports found, as a batch's page opens with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.remarks import Way
from batch_reader.presentation.pages.table_notes import doubts_of
from batch_reader.presentation.wording import compact
from batch_reader.service.session import Session
from batch_reader.service.summary.histograms import Bin
from batch_reader.service.summary.profile import FieldProfile, Portion, Profile, profile_of
from batch_reader.service.summary.report_fields import ReportField

_SIGNS_BEFORE = ("$", "€", "£", "¥", "₹", "₩")


@dataclass(frozen=True)
class FindingBar:
    label: str
    items: int
    url: str


@dataclass(frozen=True, kw_only=True)
class FindingCard:
    name: str
    choices: list[FindingBar]
    figures: dict[str, str]  # Of a number or a date: its range and median.
    bins: list[FindingBar]
    lacking: FindingBar
    doubts: list[str]

    @property
    def tallest(self) -> int:
        return max(bar.items for bar in self.bins)


@dataclass(frozen=True)
class FieldToRead:
    field: ReportField
    url: str
    with_others: Way | None  # Together with the names that other reports have in its place.


@dataclass(frozen=True)
class Findings:
    profile: Profile
    cards: list[FindingCard]
    others: list[FieldToRead]

    @classmethod
    def read(cls, session: Session, links: Links, batch_id: str) -> Self:
        profile = session.read_batch(batch_id, profile_of)
        cards = [_card(links, batch_id, each) for each in profile.fields]
        return cls(profile, cards, list(_to_read(links, batch_id, profile)))


def _to_read(links: Links, batch_id: str, profile: Profile) -> Iterator[FieldToRead]:
    """A name that is offered together with a commoner one gets no entry of its own."""
    offered = set[str]()
    for field in profile.uncounted:
        if field.name in offered:
            continue
        with_others = None
        if names := profile.names_instead.get(field.name):
            offered.update(names)
            url = links.items(batch_id, {"columns": "|".join([field.name, *names])})
            with_others = Way(", ".join(names), url)
        yield FieldToRead(field, links.items(batch_id, {"columns": field.column}), with_others)


def _card(links: Links, batch_id: str, profile: FieldProfile) -> FindingCard:
    field, spread = profile.field, profile.spread

    def bar(label: str, portion: Portion, **view: Any) -> FindingBar:
        url = links.items(batch_id, {"where": portion.where, **view})
        return FindingBar(label, portion.items, url)

    figures, bins = {}, []
    if spread:
        are_days = isinstance(spread.median, date)
        first, last = ("Earliest", "Latest") if are_days else ("Least", "Greatest")
        values = {first: spread.least, "Median": spread.median, last: spread.greatest}
        figures = {name: _figure(value, spread.unit) for name, value in values.items()}
        bins = [bar(_stretch(it, spread.unit), portion) for it, portion in spread.bins]
    return FindingCard(
        name=field.name,
        choices=[bar(choice, portion) for choice, portion in profile.choices.items()],
        figures=figures,
        bins=bins,
        lacking=bar("", profile.lacking, columns=field.name),  # To see what they have instead.
        doubts=doubts_of(profile.doubts, field.column, field.name),
    )


def _stretch(stretch: Bin, unit: str) -> str:
    bounds = []
    if stretch.start is not None:
        bounds.append(f"from {_figure(stretch.start, unit)}")
    if stretch.end is not None:
        word = "before" if isinstance(stretch.end, date) else "under"
        bounds.append(f"{word} {_figure(stretch.end, unit)}")
    return " to ".join(bounds) or "all values"


def _figure(value: float | date, unit: str) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if unit in _SIGNS_BEFORE:
        return f"{'-' if value < 0 else ''}{unit}{compact(abs(value))}"
    return f"{compact(value)}{unit}" if unit in ("", "%") else f"{compact(value)} {unit}"
