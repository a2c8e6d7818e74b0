"""Tags for the templates that the owners' pages and the admin share."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import template
from django.template import Context
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import slugify
from django.utils.timesince import timesince

from batch_reader.presentation.agreement_wording import about_accuracy, as_percent, scores_by_value
from batch_reader.presentation.pages.batch import CAUSES_SHOWN
from batch_reader.presentation.pages.links import without_empty_values
from batch_reader.presentation.pages.previews import preview_of, readable
from batch_reader.presentation.run_wording import (
    models_of,
    replies_at_the_limit,
    tokens_of,
    why_incomplete,
)
from batch_reader.presentation.wording import label_of, rounded, source_of, words
from batch_reader.service.query.spelling import equal_to
from batch_reader.service.text.shortening import abridge, counted

register = template.Library()
register.filter(words)
register.filter(label_of)
register.filter(source_of)
register.filter(models_of)
register.filter(tokens_of)
register.filter(replies_at_the_limit)
register.filter(why_incomplete)
register.filter(about_accuracy)
register.filter(as_percent)
register.filter(scores_by_value)
register.filter(readable)
register.filter(equal_to)
register.filter(counted)
register.filter(abridge)
register.filter("preview", preview_of)

# The sign and the word carry the meaning. The tone only adds colour.
_SIGNS = {"good": "✓", "bad": "✕", "doubt": "?", "busy": "▸", "quiet": "–"}
_TONES = {
    **dict.fromkeys(("succeeded", "completed", "holds"), "good"),
    **dict.fromkeys(("failed", "does_not_hold", "stalled"), "bad"),
    **dict.fromkeys(("leased", "running"), "busy"),
    **dict.fromkeys(("pending", "queued", "paused", "cancelled", "no_criteria"), "quiet"),
}


@register.filter
@lru_cache(maxsize=64)
def badge(name: str) -> SafeString:
    tone = _TONES.get(name, "doubt")
    return format_html(
        '<span class="br-badge br-{}"><span aria-hidden="true">{}</span> {}</span>',
        tone,
        _SIGNS[tone],
        words(name),
    )


@register.filter
def row_id(item: Any) -> str:
    return f"item-{slugify(item.batch_id)}-{item.position}"


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def number(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else "–"


@register.filter
def cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return format_html('<span class="br-figure">{}</span>', moment(value))
    if isinstance(value, int | float):
        return format_html('<span class="br-figure">{}</span>', f"{rounded(value):,}")
    return "–" if value is None else format_html("<bdi>{}</bdi>", value)


@register.filter
def moment(value: datetime | None) -> str:
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S %Z}" if value else "–"


@register.filter
def minute(value: datetime) -> str:
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"


@register.filter
def ago(value: datetime) -> SafeString:
    now = datetime.now(UTC)
    age = "a moment" if now - value < timedelta(minutes=1) else timesince(value, now, depth=1)
    return format_html(
        '<time datetime="{}" title="{}">{} ago</time>', value.isoformat(), moment(value), age
    )


@register.filter
def percent(part: int, whole: int) -> str:
    share = 100 * part / (whole or 1)
    if 0 < share < 1:
        return "<1%"
    return ">99%" if 99 < share < 100 else f"{share:.0f}%"


@register.filter
def extent(part: int, whole: int) -> str:
    """Returns the length of a bar, at which the least count can still be seen."""
    return f"{max(100 * part / (whole or 1), 0.5) if part else 0:.2f}%"


@register.filter
def pairs(parameters: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Lists the parameters as a form sends them: a list repeats its name."""
    return parse_qsl(urlencode(parameters, doseq=True))


@register.filter
def get(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping.get(key)


@register.filter
def shares(counts: Mapping[str, int]) -> list[dict[str, Any]]:
    """Lists the counts above zero, each with its start and width in a bar that is 100 wide."""
    total, start, found = sum(counts.values()), 0.0, []
    for name, count in counts.items():
        if count:
            width = 100 * count / total
            place = {"start": f"{start:.2f}", "width": f"{max(width, 0.5):.2f}"}
            found.append({"name": name, "count": count, "tone": _TONES.get(name, "doubt")} | place)
            start += width
    return found


@register.inclusion_tag("batch_reader/parts/causes.html", takes_context=True)
def causes(context: Context, groups: Sequence[Any], name: str) -> dict[str, Any]:
    shared = {"links": context["links"], "batch": context["batch"], "name": name}
    shown = len(groups) if context.get("is_a_brief") else CAUSES_SHOWN  # Paper does not unfold.
    return shared | {"largest": groups[:shown], "rest": groups[shown:]}


@register.simple_tag(takes_context=True)
def link(context: Context, page: str, *args: object, **query: str) -> str:
    """`page` names a method of `Links`."""
    method = getattr(context["links"], page)
    given = without_empty_values(query)
    return str(method(*args, given) if given else method(*args))
