"""Tags for the templates that the owners' pages and the admin share."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.template import Context
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from batch_reader.presentation.links import Links
from batch_reader.presentation.markdown import MAX_RENDERED_CHARS, render_report

register = template.Library()

_WORDS = {
    "does_not_hold": "does not hold",
    "unverified": "UNVERIFIED",
    "no_criteria": "no criteria",
}
# The sign and the word carry the meaning. The tone only adds colour.
_SIGNS = {"good": "✓", "bad": "✕", "doubt": "?", "busy": "▸", "quiet": "–"}
_TONES = {
    **dict.fromkeys(("succeeded", "completed", "holds"), "good"),
    **dict.fromkeys(("failed", "does_not_hold"), "bad"),
    **dict.fromkeys(("leased", "running"), "busy"),
    **dict.fromkeys(("pending", "queued", "paused", "cancelled", "no_criteria"), "quiet"),
}


@register.filter
def words(name: str) -> str:
    """The host's words for an outcome. A status stays as stored."""
    return _WORDS.get(name, name)


@register.filter
def badge(name: str) -> SafeString:
    tone = _TONES.get(name, "doubt")
    return format_html(
        '<span class="br-badge br-{}"><span aria-hidden="true">{}</span> {}</span>',
        tone,
        _SIGNS[tone],
        words(name),
    )


@register.filter
def number(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else "–"


@register.filter
def moment(value: datetime | None) -> str:
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S %Z}" if value else "–"


@register.filter
def shares(counts: Mapping[str, int]) -> list[dict[str, Any]]:
    """The counts above zero, each with its stretch of a bar that is 100 wide."""
    total, start, found = sum(counts.values()), 0.0, []
    for name, count in counts.items():
        if count:
            width = 100 * count / total
            place = {"start": f"{start:.2f}", "width": f"{max(width, 0.5):.2f}"}
            found.append({"name": name, "count": count, "tone": _TONES.get(name, "doubt")} | place)
            start += width
    return found


@register.inclusion_tag("batch_reader/parts/report.html")
def report(text: str) -> dict[str, Any]:
    shown = MAX_RENDERED_CHARS if len(text) > MAX_RENDERED_CHARS else None
    return {"text": text, "html": render_report(text), "only_first": shown}


@register.simple_tag(takes_context=True)
def item_url(context: Context, batch_id: str, position: int, item_id: str = "") -> str:
    links: Links = context["links"]
    return links.item(batch_id, position, item_id)


@register.simple_tag(takes_context=True)
def items_url(context: Context, batch_id: str, name: str = "", value: str = "") -> str:
    links: Links = context["links"]
    return links.items(batch_id, **({name: value} if name else {}))


@register.simple_tag(takes_context=True)
def export_url(context: Context, batch_id: str, extension: str) -> str:
    """With the filters of the page, if it has any."""
    links: Links = context["links"]
    return links.export(batch_id, extension, **context.get("filters") or {})
